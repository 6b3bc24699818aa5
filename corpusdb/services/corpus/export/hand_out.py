"""Handing texts to people, as sheets to fill in or as pages for a browser."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath, portable_stems
from corpusdb.formats import blanks
from corpusdb.formats.blanks import BLANKS
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.pages import answers
from corpusdb.formats.pages.trials import ORDER, PREFER, RATE, Task
from corpusdb.formats.reading import read_source
from corpusdb.formats.source import Source
from corpusdb.formats.tables import table_export
from corpusdb.model import digest
from corpusdb.services.collecting.dealing import Cell, Dealer
from corpusdb.services.collecting.design import Design, load
from corpusdb.services.corpus.export.writing import (
    Contents,
    Exported,
    as_text,
    choose_format,
    destinations,
    is_folder,
    write_all,
)
from corpusdb.settings import Settings, as_list, check_range
from corpusdb.words import count, listing, quoted

_HOW_TO = {
    "sheet": "The expert numbers each text's rows in the column `position`. `ingest` takes the file as it is.",
    "page": "Each person opens their page in a browser, and sends back the file that it saves. `ingest` takes that.",
}
_ANSWER = {ORDER: "human ordering", RATE: "rating", PREFER: "preference"}

Dealt = dict[str, dict[str, Cell]]  # each person's texts, with the cell in which they see each


def hand_out(
    workspace: Workspace,
    corpus: str,
    orderers: Sequence[str],
    task: Task,
    settings: Settings,
    to: str | None,
    output: StrPath | None,
    per_orderer: int | None,
) -> Exported:
    people = _people(orderers)
    if per_orderer is not None:
        check_range("per-orderer", per_orderer, 1, 1_000_000)
    to = choose_format(to, output, BLANKS, default="csv" if task.name == ORDER else "html")
    folder = _check_options(task, to, output, people)
    design = load(workspace, corpus, task, settings)
    for name in design.taken.intersection(people):  # before anybody has done the work
        raise InputError(f"The orderer's name {name!r} is reserved, or is a metric's or a system's. Give another.")
    if to == "html" or per_orderer is not None:
        design.keep_reorderable()

    dealt = _deal(design, people, per_orderer)
    if to == "html":
        written = _pages(design, dealt, Path(output) if output and folder else None)
    else:
        written = _sheets(design, dealt, to, apart=folder and len(people) > 1)
    if to != "html" and len(people) > 1 and not folder:
        design.notes.append("This one sheet has everybody's rows. With a folder as --output, each person gets a file.")

    files = destinations(written, to, output, folder)
    for path, content in files.items():
        _refuse_filled_sheet(path)
        if to != "html" and isinstance(content, str) and not content.isascii():
            files[path] = f"\ufeff{content}"  # the byte-order mark makes Excel read UTF-8
    write_all(files, workspace)
    given = list(set().union(*dealt.values()))
    design.remark_on(given)
    return Exported(
        corpus=corpus,
        format=to,
        texts=len(given),
        orderings=0,
        files=list(map(str, files)),
        content=None if files else as_text(written),
        assignments={person: list(texts) for person, texts in dealt.items()},
        notes=[*design.notes, _HOW_TO["page" if to == "html" else "sheet"]],
        warnings=design.warnings + _warnings(design, dealt),
    )


def _people(names: Sequence[str]) -> list[str]:
    if not names:
        raise UsageError("--blank needs --orderer NAME, once for each person.")
    for name in names:
        if not clean(name) or not clean(name).isprintable():
            raise UsageError(f"--orderer is {quoted(name)}. Give a name of printable text.")
    return as_list(map(clean, names))


def _check_options(task: Task, to: str, output: StrPath | None, people: list[str]) -> bool:
    """Refuse options that do not go together, and say whether the output is a folder."""
    if task.name != ORDER and to != "html":
        raise UsageError(f"--task {task.name} is for pages, and there is no sheet for it. Give --to html.")
    if task.instructions is not None and to != "html":
        raise UsageError("--instructions is for pages, and a sheet has no place for it. Give --to html.")
    folder = is_folder(output)
    if output is not None and (to == "html" or len(people) > 1):
        folder = folder or not (Path(output).suffix or os.path.exists(output))
    if to == "html" and len(people) > 1 and not folder:
        raise UsageError("Each person gets a page of their own. Give a folder as --output, such as pages/.")
    return folder


def _deal(design: Design, people: list[str], per_orderer: int | None) -> Dealt:
    """Each person's texts in the corpus's order."""
    done, dealt = design.done_by_person(), {}
    dealer = Dealer(design.offers, design.cells, design.settings.seed)
    for seats in done.values():
        dealer.add(seats)
    for person in sorted(people, key=lambda person: digest(design.settings.seed, person)):  # not as they were listed
        seen = [text for text, _ in done.get(person, ())] if per_orderer else []
        dealt[person] = design.deal(dealer, person, per_orderer, without=seen)
        dealer.add(dealt[person].items())
    if per_orderer is not None:
        _remark_on_coverage(design, dealt, per_orderer)
    place = {name: at for at, name in enumerate(design.offers)}
    return {who: dict(sorted(dealt[who].items(), key=lambda seat: place[seat[0]])) for who in people if dealt[who]}


def _remark_on_coverage(design: Design, dealt: Dealt, per_orderer: int) -> None:
    task, notes = design.task.name, design.notes
    verb, done = ("order", "ordered") if task == ORDER else ("judge", "judged")
    if not any(dealt.values()):
        raise InputError(f"No text is left that {listing(dealt, 4, 'or')} has not {done}. Name other people.")
    if short := [f"{person} ({len(texts):,})" for person, texts in dealt.items() if len(texts) < per_orderer]:
        notes.append(f"Fewer than {count(per_orderer, 'text')} were left to {verb} for {listing(short)}.")
    handed = Counter(text for texts in dealt.values() for text in texts)
    per_text = [len(offer.done) + handed[name] for name, offer in design.offers.items()]
    span = count(max(per_text), _ANSWER[task])
    if min(per_text) < max(per_text):
        span = f"{min(per_text):,} to {max(per_text):,} {_ANSWER[task]}s"
    notes.append(f"Once all have answered, each of the {count(len(per_text), 'text')} will have {span}.")
    if task == ORDER and max(per_text) < 2:
        notes.append("No text will have two people, as `agreement` needs. Give more people or more texts each.")


def _warnings(design: Design, dealt: Dealt) -> list[str]:
    warnings = []
    if again := [person for person, texts in dealt.items() if any(person in design.offers[t].done_by for t in texts)]:
        done = "ordered" if design.task.name == ORDER else "judged"
        warnings.append(
            f"Some of these texts were {done} before by {listing(again)}. --per-orderer hands out only the others."
        )
    if own := [person for person in dealt if person in design.task.conditions]:
        warnings.append(f"These people will judge their own orderings, and may know them again: {listing(own)}.")
    return warnings


def _pages(design: Design, dealt: Dealt, folder: Path | None) -> Contents:
    from corpusdb.services.collecting import ordering_page

    pages: dict[str, str | bytes] = {}
    moved = []
    for person, own_stem in zip(dealt, portable_stems(dealt), strict=True):
        header = answers.header(design.corpus, person, design.task, design.settings.start)
        page = ordering_page.write(header, design.task, design.booklet(person, dealt[person]), own_stem)
        # A page that asks the same is a draft of this one. Any other is of an earlier batch, and stays.
        stem, batch, replaceable = own_stem, 1, (None, ordering_page.batch_of(page))
        while folder and ordering_page.batch_of(_content(folder / f"{stem}.html")) not in replaceable:
            batch += 1
            stem = f"{own_stem}~{batch}"  # no person's stem has this mark
        if stem != own_stem:
            moved.append(f"{stem}.html")
        pages[stem] = page
    if moved:
        design.notes.append(f"The pages of an earlier batch were kept, so the new ones are {listing(moved)}.")
    return pages


def _content(path: Path) -> str:
    return Source.open(path).data.decode(errors="replace") if path.is_file() else ""


def _sheets(design: Design, dealt: Dealt, to: str, apart: bool) -> Contents:
    offers, seed = design.offers, design.settings.seed
    handed = {
        person: [blanks.shuffled(offers[text].text, offers[text].first, person, seed) for text in texts]
        for person, texts in dealt.items()
    }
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
