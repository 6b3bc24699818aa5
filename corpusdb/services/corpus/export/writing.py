"""Writing a corpus out."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import Content, StrPath, format_of, pieces, write_file
from corpusdb.formats import EXPORTS, jsonl
from corpusdb.formats.tables import table_export
from corpusdb.garbage import gc_paused
from corpusdb.judgements import KINDS, Judgement
from corpusdb.model import ORIGINAL, Ordering, PairScores, Text, TextMeasures
from corpusdb.settings import Settings, check_choice
from corpusdb.store import contents, corpora
from corpusdb.store.selection import Selection
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted

TABLES = ("units", "orderings", "relations", "scores", *(kind.name for kind in KINDS))
_IN_ONE_FILE = ("units", "orderings")  # the tables that one CSV or TSV file can hold together
_AT_ONCE = 10_000  # texts that are loaded together

Contents = Mapping[str, Content]  # by the name, without its ending, that each gets in a folder


@dataclass(frozen=True)
class Exported(Result):
    """`content` is the export itself, if it was not written to `files`. `assignments` has each person's texts."""

    corpus: str
    format: str
    texts: int
    orderings: int
    files: list[str]
    content: str | None
    assignments: dict[str, list[str]] = field(default_factory=dict)


class StoredText(NamedTuple):
    """A text with all that is stored about it."""

    text: Text
    source: str | None
    orderings: list[Ordering]
    scores: list[PairScores]
    judgements: list[Judgement]
    labels: Mapping[str, str] = {}  # of its numbered entities
    measures: TextMeasures | None = None


def write_corpus(
    workspace: Workspace, name: str, to: str | None, output: StrPath | None, table: str | None, settings: Settings
) -> Exported:
    if to == "html":
        raise UsageError("--to html makes pages on which people order texts. Add --blank, or use `report`.")
    if to == "batch":
        raise UsageError("--to batch makes prompts for a language model. Add --blank and --orderer MODEL.")
    to = choose_format(to, output, EXPORTS, default="csv" if table else "jsonl")
    if table is not None:
        check_choice("table", table, TABLES)
        if to == "jsonl":
            raise UsageError("--table needs --to csv, tsv or xlsx.")
    folder, counts = is_folder(output), Counter[str]()

    def counted(stored: Iterable[StoredText]) -> Iterator[StoredText]:
        for one in stored:
            counts["texts"] += 1
            counts["orderings"] += len(one.orderings)
            yield one

    with gc_paused(), workspace.store.reading() as session:
        corpus = Selection(session, name, settings).corpus
        written, notes = render(counted(_stored_texts(session, corpus)), corpus.centering, to, table, folder)
        files = destinations(written, to, output, folder)
        write_all(files, workspace)
        content = None if files else as_text(written)
    return Exported(
        corpus=name,
        format=to,
        texts=counts["texts"],
        orderings=counts["orderings"] if table in (None, "orderings") else 0,
        files=list(map(str, files)),
        content=content,
        notes=notes,
    )


def _stored_texts(session: Session, corpus: corpora.Corpus) -> Iterator[StoredText]:
    ids = corpora.text_ids(session, corpus)
    for start in range(0, len(ids), _AT_ONCE):
        yield from _load(session, corpus._replace(only=tuple(ids[start : start + _AT_ONCE])))


def _load(session: Session, corpus: corpora.Corpus) -> list[StoredText]:
    rows = corpora.text_rows(session, corpus).values()
    ids = [row.id for row in rows]
    texts, orderings = contents.load_texts(session, ids), contents.load_orderings(session, ids, partial=True)
    scores, judgements = contents.load_pair_scores(session, ids), contents.load_judgements(session, ids)
    labels, measures = contents.load_labels(session, ids), contents.load_measures(session, ids)
    stored = []
    for row in rows:
        given = [ordering for ordering in orderings[row.id] if ordering.orderer != ORIGINAL]
        about = scores[row.id], judgements[row.id], labels[row.id], measures.get(row.id)
        stored.append(StoredText(texts[row.id], row.source, given, *about))
    return stored


def render(
    all_stored: Iterable[StoredText], centering: Mapping[str, str], to: str, table: str | None, folder: bool
) -> tuple[Contents, list[str]]:
    """The files of an export, and notes on what their format cannot hold.

    JSON Lines is made as it is written, a text at a time. A table's columns depend on all texts.
    """
    if to == "jsonl":
        return {"corpus": (_json_line(one, centering) for one in all_stored)}, []

    stored = list(all_stored)
    texts = [one.text for one in stored]
    orderings = [ordering for one in stored for ordering in one.orderings]
    scores = [feature for one in stored for feature in one.scores]
    judged = {kind: [(j, one.text) for one in stored for j in one.judgements if j.kind is kind] for kind in KINDS}
    in_one_file = not (table or folder or to == "xlsx")
    meta, other_fields = table_export.meta_columns(texts, orderings if in_one_file else ())
    rows_of: dict[str, Callable[[], table_export.Rows]] = {
        "units": lambda: table_export.unit_rows(texts, meta, {one.text.id: one.labels for one in stored if one.labels}),
        "orderings": lambda: table_export.ordering_rows(orderings),
        "relations": lambda: table_export.relation_rows(texts),
        "scores": lambda: table_export.score_rows(texts, scores),
        **{kind.name: partial(table_export.judgement_rows, kind, judged[kind]) for kind in KINDS},
    }
    has_rows = (True, orderings, any(text.relations for text in texts), scores, *judged.values())
    names = [table] if table else list(compress(TABLES, has_rows))

    notes = []
    if in_one_file and (apart := [name for name in names if name not in _IN_ONE_FILE]):
        names = [name for name in names if name in _IN_ONE_FILE]
        notes.append(f"One {to} file cannot hold the {listing(apart)}. Give a folder as --output, or --to xlsx.")
    lost = _beyond_tables(texts, orderings, centering, other_fields)
    if any(one.measures for one in stored):
        lost.append("measures of fluency")
    if lost:
        notes.append(f"Tables hold no {listing(lost, 10, last='or')}. JSON Lines holds all.")

    if folder and to != "xlsx":
        return {name: table_export.write({name: rows_of[name]()}, to) for name in names}, notes
    whole = table_export.write({name: rows_of[name]() for name in names}, to)
    return {"corpus" if len(names) > 1 else names[0]: whole}, notes


def _json_line(one: StoredText, centering: Mapping[str, str]) -> str:
    return jsonl.write(
        one.text, one.orderings, centering, one.source, one.scores, one.judgements, one.labels, one.measures
    )


def _beyond_tables(
    texts: list[Text], orderings: list[Ordering], centering: Mapping[str, str], meta_fields: list[str]
) -> list[str]:
    """What this corpus has, and no table has a place for."""
    units = [unit for text in texts for unit in text.units]
    wordings = [unit.sentence for unit in units] + [ordering.note for ordering in orderings]
    wordings += [ordering.raw_answer for ordering in orderings]
    has = {
        "mentions and roles": any(unit.mentions for unit in units),
        "Centering parameters": centering,
        "documents of pieces": any(text.document for text in texts),
        "mark of model-labelled CF lists": any(text.annotator for text in texts),
        "record of which raters' rows gave metadata": any(text.field_raters for text in texts),
        "empty lists of relations": any(text.relations == () for text in texts),
        "record of how a system was made": any(ordering.provenance for ordering in orderings),
        "spaces around a sentence or a note": any(wording != wording.strip() for wording in wordings if wording),
        "NUL characters (`ingest` refuses them)": any("\0" in wording for wording in wordings if wording),
        f"meta such as {listing(map(quoted, meta_fields), 3)}": meta_fields,
    }
    return [what for what, present in has.items() if present]


def choose_format(to: str | None, output: StrPath | None, choices: Sequence[str], default: str) -> str:
    """The format that --to names, or else the output's ending."""
    if to is None:
        to = default if is_folder(output) else format_of(output, [default, *choices], "--to")
    check_choice("to", to, choices)
    if to == "xlsx" and output is None:
        raise UsageError("--to xlsx needs --output FILE.")
    return to


def is_folder(output: StrPath | None) -> bool:
    return output is not None and (os.path.isdir(output) or os.fspath(output).endswith(("/", os.sep)))


def destinations(written: Contents, to: str, output: StrPath | None, folder: bool) -> dict[Path, Content]:
    """Where each file goes. A folder is made if it is missing."""
    if output is None:
        return {}
    if not folder:
        [content] = written.values()
        return {Path(output): content}
    with suppress(OSError):  # writing will say what is wrong
        Path(output).mkdir(exist_ok=True)
    return {Path(output) / f"{name}.{to}": content for name, content in written.items()}


def as_text(written: Contents) -> str:
    return "".join(str(piece) for content in written.values() for piece in pieces(content))


def write_all(files: Mapping[Path, Content], workspace: Workspace) -> None:
    for path, content in files.items():
        write_file(path, content, workspace.store.path)
