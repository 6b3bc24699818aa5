"""Writing a corpus out."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from corpusdb.errors import UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.formats import EXPORTS, jsonl, table_export
from corpusdb.model import ORIGINAL, Ordering, PairScores, Rating, Text
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings, check_choice
from corpusdb.store import contents, corpora
from corpusdb.store.selection import Selection
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted

TABLES = ("units", "orderings", "relations", "scores", "ratings")
_IN_ONE_FILE = ("units", "orderings")

Contents = Mapping[str, str | bytes]  # by the name, without its ending, that each gets in a folder


@dataclass(frozen=True)
class Exported(Finding):
    """`content` is the export itself, if it was not written to `files`. `assignments` has each person's texts."""

    corpus: str
    format: str
    texts: int
    orderings: int
    files: list[str]
    content: str | None
    assignments: dict[str, list[str]] = field(default_factory=dict)


class _Stored(NamedTuple):
    """A text with all that is stored about it."""

    text: Text
    source: str | None
    orderings: list[Ordering]
    scores: list[PairScores]
    ratings: list[Rating]


def export(
    workspace: Workspace, name: str, to: str | None, output: StrPath | None, table: str | None, settings: Settings
) -> Exported:
    if to == "html":
        raise UsageError("--to html makes pages on which people order texts. Add --blank, or use `report`.")
    to = choose_format(to, output, EXPORTS, default="csv" if table else "jsonl")
    if table is not None:
        check_choice("table", table, TABLES)
        if to == "jsonl":
            raise UsageError("--table needs --to csv, tsv or xlsx.")
    with workspace.store.reading() as session:
        corpus = Selection(session, name, settings).corpus
        stored = _load(session, corpus)

    written: Contents
    notes: list[str] = []
    if to == "jsonl":
        lines = (jsonl.write(s.text, s.orderings, corpus.centering, s.source, s.scores, s.ratings) for s in stored)
        written = {"corpus": "".join(lines)}
    else:
        written, notes = _as_tables(stored, corpus, to, table, is_folder(output))
    files = destinations(written, to, output, is_folder(output))
    write_all(files, workspace)
    return Exported(
        corpus=name,
        format=to,
        texts=len(stored),
        orderings=sum(len(one.orderings) for one in stored) if table in (None, "orderings") else 0,
        files=list(map(str, files)),
        content=None if files else "".join(map(str, written.values())),
        notes=notes,
    )


def _load(session: Session, corpus: corpora.Corpus) -> list[_Stored]:
    rows = corpora.text_rows(session, corpus).values()
    ids = [row.id for row in rows]
    texts, orderings = contents.load_texts(session, ids), contents.load_orderings(session, ids)
    scores, ratings = contents.load_pair_scores(session, ids), contents.load_ratings(session, ids)
    stored = []
    for row in rows:
        given = [ordering for ordering in orderings[row.id] if ordering.orderer != ORIGINAL]
        stored.append(_Stored(texts[row.id], row.source, given, scores[row.id], ratings[row.id]))
    return stored


def _as_tables(
    stored: list[_Stored], corpus: corpora.Corpus, to: str, only: str | None, folder: bool
) -> tuple[Contents, list[str]]:
    """The files, and notes on what they lack."""
    texts = [one.text for one in stored]
    meta, other_fields = table_export.meta_columns(texts)
    makers: dict[str, Callable[[], table_export.Rows]] = {
        "units": lambda: table_export.unit_rows(texts, meta),
        "orderings": lambda: table_export.ordering_rows(each for one in stored for each in one.orderings),
        "relations": lambda: table_export.relation_rows(texts),
        "scores": lambda: table_export.score_rows(texts, (each for one in stored for each in one.scores)),
        "ratings": lambda: table_export.rating_rows(each for one in stored for each in one.ratings),
    }
    notes = []
    names = [only] if only else _tables_with_rows(stored)
    if not (only or folder or to == "xlsx") and (apart := [name for name in names if name not in _IN_ONE_FILE]):
        names = [name for name in names if name in _IN_ONE_FILE]
        notes.append(f"One {to} file cannot hold the {listing(apart)}. Give a folder as --output, or --to xlsx.")
    if lost := _beyond_tables(stored, corpus, other_fields):
        notes.append(f"Tables hold no {listing(lost, last='or')}. JSON Lines holds all.")

    if folder and to != "xlsx":
        return {name: table_export.write({name: makers[name]()}, to) for name in names}, notes
    whole = table_export.write({name: makers[name]() for name in names}, to)
    return {"corpus" if len(names) > 1 else names[0]: whole}, notes


def _tables_with_rows(stored: list[_Stored]) -> list[str]:
    has = {
        "units": True,
        "orderings": any(one.orderings for one in stored),
        "relations": any(one.text.relations for one in stored),
        "scores": any(one.scores for one in stored),
        "ratings": any(one.ratings for one in stored),
    }
    return [name for name in TABLES if has[name]]


def _beyond_tables(stored: list[_Stored], corpus: corpora.Corpus, meta_fields: list[str]) -> list[str]:
    """What this corpus has, and no table has a place for."""
    texts = [one.text for one in stored]
    has = {
        "mentions and roles": any(unit.mentions for text in texts for unit in text.units),
        "Centering parameters": corpus.centering,
        "documents of pieces": any(text.document for text in texts),
        "mark of model-labelled CF lists": any(text.annotator for text in texts),
        "empty lists of relations": any(text.relations == () for text in texts),
        "record of how a system was made": any(each.provenance for one in stored for each in one.orderings),
        f"meta such as {listing(map(quoted, meta_fields), 3)}": meta_fields,
    }
    return [what for what, found in has.items() if found]


def choose_format(to: str | None, output: StrPath | None, choices: Sequence[str], default: str) -> str:
    """The format that --to names, or else the output's ending."""
    if to is None:
        ending = Path(output or "").suffix.lower()[1:]
        to = ending if ending in (*choices, *EXPORTS) else default
    check_choice("to", to, choices)
    if to == "xlsx" and output is None:
        raise UsageError("--to xlsx needs --output FILE.")
    return to


def is_folder(output: StrPath | None) -> bool:
    return output is not None and (os.path.isdir(output) or os.fspath(output).endswith(("/", os.sep)))


def destinations(written: Contents, to: str, output: StrPath | None, folder: bool) -> dict[Path, str | bytes]:
    """Where each file goes. A folder is made if it is missing."""
    if output is None:
        return {}
    if not folder:
        [content] = written.values()
        return {Path(output): content}
    with suppress(OSError):  # writing will say what is wrong
        Path(output).mkdir(exist_ok=True)
    return {Path(output) / f"{name}.{to}": content for name, content in written.items()}


def write_all(files: Mapping[Path, str | bytes], workspace: Workspace) -> None:
    for path, content in files.items():
        write_file(path, content, workspace.store.path)
