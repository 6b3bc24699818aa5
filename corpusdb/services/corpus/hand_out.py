"""Handing texts to people, as sheets to fill in or as pages for a browser."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath, portable_stems
from corpusdb.formats import blanks, table_export
from corpusdb.formats.blanks import BLANKS, Blank
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.reading import read_source
from corpusdb.formats.source import Source
from corpusdb.metrics.built_in import RESERVED
from corpusdb.model import FIXED, HUMAN, ORIGINAL, SYSTEM, Ordering, Text, digest
from corpusdb.services.corpus.assignment import assign
from corpusdb.services.corpus.export import Exported, choose_format, destinations, is_folder, write_all
from corpusdb.services.study import Study
from corpusdb.services.workspace import Workspace
from corpusdb.settings import Settings, as_list, check_range
from corpusdb.store import contents, corpora, metrics
from corpusdb.words import count, listing, quoted

_HOW_TO = {
    "sheet": "The expert numbers each text's rows in the column `position`. `ingest` takes the file as it is.",
    "page": "Each person opens their page in a browser, and sends back the file that it saves. `ingest` takes that.",
}


@dataclass(frozen=True, kw_only=True)
class HandOut:
    """The options of `export --blank`. `instructions` is the text itself, or a file that holds it."""

    orderers: Sequence[str]
    to: str | None = None
    output: StrPath | None = None
    per_orderer: int | None = None
    instructions: StrPath | None = None


class _Offer(NamedTuple):
    """A text that can be handed out, the unit that stays first, and the people who have ordered it."""

    text: Text
    first: str | None
    ordered_by: list[str]


def hand_out(workspace: Workspace, corpus: str, options: HandOut, settings: Settings) -> Exported:
    people = _people(options.orderers)
    to = choose_format(options.to, options.output, BLANKS, default="csv")
    folder = _check_options(options, to, people)
    instructions = _instructions(options.instructions)
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [])
        _check_names(study, people)
        offers = _offers(study)

    notes: list[str] = []
    if to == "html" or options.per_orderer is not None:
        offers = _reorderable(offers, notes)
    assignments = _assignments(offers, people, options.per_orderer, settings.seed, notes)
    handed = {
        person: [blanks.shuffled(offers[text].text, offers[text].first, person, settings.seed) for text in texts]
        for person, texts in assignments.items()
    }
    if to == "html":
        written = _pages(corpus, handed, instructions, settings.seed)
    else:
        written = _sheets(handed, to, apart=folder and len(people) > 1)
    if to != "html" and len(people) > 1 and not folder:
        notes.append("This one sheet has everybody's rows. With a folder as --output, each person gets a file.")

    files = destinations(written, to, options.output, folder)
    for path, content in files.items():
        _refuse_filled_sheet(path)
        if to != "html" and isinstance(content, str) and not content.isascii():
            files[path] = f"\ufeff{content}"  # the byte-order mark makes Excel read UTF-8
    write_all(files, workspace)
    given = [offers[text] for text in set().union(*assignments.values())]
    return Exported(
        corpus=corpus,
        format=to,
        texts=len(given),
        orderings=0,
        files=list(map(str, files)),
        content=None if files else "".join(map(str, written.values())),
        assignments=assignments,
        notes=[*notes, *_free_start_notes(given, settings), _HOW_TO["page" if to == "html" else "sheet"]],
        warnings=_warnings(given, assignments),
    )


def _people(names: Sequence[str]) -> list[str]:
    if not names:
        raise UsageError("--blank needs --orderer NAME, once for each person.")
    for name in names:
        if not clean(name) or not clean(name).isprintable():
            raise UsageError(f"--orderer is {quoted(name)}. Give a name of printable text.")
    return as_list(map(clean, names))


def _check_options(options: HandOut, to: str, people: list[str]) -> bool:
    """Refuse options that do not go together, and say whether the output is a folder."""
    output = options.output
    if options.per_orderer is not None:
        check_range("per-orderer", options.per_orderer, 1, 1_000_000)
    if options.instructions is not None and to != "html":
        raise UsageError("--instructions is for pages, and a sheet has no place for it. Give --to html.")
    folder = is_folder(output)
    if output is not None and (to == "html" or len(people) > 1):
        folder = folder or not (Path(output).suffix or os.path.exists(output))
    if to == "html" and len(people) > 1 and not folder:
        raise UsageError("Each person gets a page of their own. Give a folder as --output, such as pages/.")
    return folder


def _instructions(given: StrPath | None) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str) or os.path.isfile(given) or re.fullmatch(r"\S+\.(txt|md)", given):
        return Source.open(Path(given)).text().strip()
    return given.strip()


def _check_names(study: Study, people: list[str]) -> None:
    """Refuse a name that `ingest` would refuse, before anybody has done the work."""
    known = corpora.orderers(study.session, study.corpus)
    taken = RESERVED | set(metrics.current(study.session)) | {o.name for o in known.values() if o.kind == SYSTEM}
    for name in people:
        if name in taken:
            raise InputError(f"The orderer's name {name!r} is reserved, or is a metric's or a system's. Give another.")


def _offers(study: Study) -> dict[str, _Offer]:
    texts = contents.load_texts(
        study.session, [row.id for row in corpora.text_rows(study.session, study.corpus).values()]
    )
    orderings = contents.load_orderings(study.session, list(texts), partial=True)
    offers = {}
    for number, text in texts.items():
        people = [o for o in orderings[number] if o.kind == HUMAN and o.orderer != ORIGINAL]
        offers[text.id] = _Offer(text, _fixed_first(study, text, people), [ordering.orderer for ordering in people])
    return offers


def _fixed_first(study: Study, text: Text, people: list[Ordering]) -> str | None:
    """The unit that stays first, or None. `people` are the text's human orderings so far."""
    if study.settings.start != FIXED or any(ordering.valid for ordering in people):
        return study.fixed_first(text, people)
    # Nobody has ordered all of this text. Its first unit must not depend on whether people have ordered others since.
    listed = text.units[0].id if text.ordered else None
    if study.references == [ORIGINAL]:
        return listed or text.first
    return text.first or listed


def _reorderable(offers: dict[str, _Offer], notes: list[str]) -> dict[str, _Offer]:
    """The texts that have at least two units that may move."""
    kept = {}
    for name, offer in offers.items():
        movable = len(offer.text.units) - (offer.first is not None)
        if movable > 1:
            kept[name] = offer
    if not kept:
        raise InputError("No text has two units that a person could exchange. Add longer texts, or give --start free.")
    if len(kept) < len(offers):
        notes.append(f"Texts left out, since they have only one possible ordering: {len(offers) - len(kept):,}.")
    return kept


def _assignments(
    offers: dict[str, _Offer], people: list[str], per_orderer: int | None, seed: int, notes: list[str]
) -> dict[str, list[str]]:
    """Each person's texts, in the corpus's order."""
    if per_orderer is None:
        return {person: list(offers) for person in people}
    assigned = assign({name: offer.ordered_by for name, offer in offers.items()}, people, per_orderer, seed)
    if not any(assigned.values()):
        raise InputError(f"No text is left that {listing(people, 4, 'or')} has not ordered. Name other people.")
    if short := [f"{person} ({len(texts):,})" for person, texts in assigned.items() if len(texts) < per_orderer]:
        notes.append(f"Fewer than {count(per_orderer, 'text')} were left to order for {listing(short)}.")
    handed = Counter(text for texts in assigned.values() for text in texts)
    orderers_per_text = [len(offer.ordered_by) + handed[name] for name, offer in offers.items()]
    span = count(max(orderers_per_text), "human ordering")
    if min(orderers_per_text) < max(orderers_per_text):
        span = f"{min(orderers_per_text):,} to {max(orderers_per_text):,} human orderings"
    notes.append(f"Once all have answered, each of the {count(len(offers), 'text')} will have {span}.")
    if max(orderers_per_text) < 2:
        notes.append("No text will have two people, as `agreement` needs. Give more people or more texts each.")
    place = {name: at for at, name in enumerate(offers)}
    return {person: sorted(texts, key=place.__getitem__) for person, texts in assigned.items() if texts}


def _free_start_notes(given: list[_Offer], settings: Settings) -> list[str]:
    free = sum(offer.first is None for offer in given)
    if settings.start != FIXED or not free:
        return []
    return [f"Texts with no fixed first unit, since they name none and no references agree on one: {free:,}."]


def _warnings(given: list[_Offer], assignments: dict[str, list[str]]) -> list[str]:
    warnings = []
    if unworded := sorted(offer.text.id for offer in given if not all(map(blanks.wording, offer.text.units))):
        warnings.append(f"Some units have no sentence, fact or CF list to show, in {listing(unworded, 4)}.")
    ordered_by = {offer.text.id: offer.ordered_by for offer in given}
    if again := [person for person, texts in assignments.items() if any(person in ordered_by[t] for t in texts)]:
        warnings.append(
            f"Some of these texts were ordered before by {listing(again)}. --per-orderer hands out only the others."
        )
    return warnings


def _pages(corpus: str, handed: dict[str, list[Blank]], instructions: str | None, seed: int) -> dict[str, str | bytes]:
    from corpusdb.formats import ordering_page

    pages: dict[str, str | bytes] = {}
    for person, stem in zip(handed, portable_stems(handed), strict=True):
        # Practice and fatigue must not fall on the same texts for everybody.
        own_order = sorted(handed[person], key=lambda blank: digest(seed, person, blank.text))
        pages[stem] = ordering_page.write(corpus, person, own_order, instructions, f"answers-{stem}.json")
    return pages


def _sheets(handed: dict[str, list[Blank]], to: str, apart: bool) -> dict[str, str | bytes]:
    if not apart:
        return {"sheet": table_export.write({"sheet": table_export.sheet_rows(handed)}, to)}
    return {
        stem: table_export.write({"sheet": table_export.sheet_rows({person: handed[person]})}, to)
        for person, stem in zip(handed, portable_stems(handed), strict=True)
    }


def _refuse_filled_sheet(path: Path) -> None:
    intake = Intake(skip_bad=True)
    if path.is_file():
        with suppress(InputError):
            read_source(Source.open(path), intake, "table")
    if intake.orderings or intake.skipped or any(doubt.kind == "note without ordering" for doubt in intake.doubts):
        raise InputError("this sheet has been filled in, and a blank one would wipe it. Name another file.", str(path))
