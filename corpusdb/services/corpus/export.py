"""Writing a corpus out, whole or as a blank sheet for an expert."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.formats import EXPORTS, cells, jsonl, table_export
from corpusdb.formats.intake import Intake
from corpusdb.formats.reading import read_source
from corpusdb.formats.source import Source
from corpusdb.formats.table_export import Rows
from corpusdb.metrics.formulas import RESERVED
from corpusdb.model import ORIGINAL
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings, check_choice
from corpusdb.store import corpora


@dataclass(frozen=True)
class Exported(Finding):
    """`content` is the export itself, if it was not written to `files`."""

    corpus: str
    format: str
    texts: int
    orderings: int
    files: list[str]
    content: str | None


def export(
    workspace: Workspace,
    name: str,
    to: str | None,
    output: StrPath | None,
    table: str | None,
    blank_for: str | None,
    settings: Settings,
) -> Exported:
    suffix = Path(output or "").suffix.lower()[1:]
    to = to or (suffix if suffix in EXPORTS else "csv" if blank_for or table else "jsonl")
    check_choice("to", to, EXPORTS)
    if table is not None:
        check_choice("table", table, ("units", "orderings"))
    if (blank_for or table) and (to == "jsonl" or (blank_for and table)):
        raise UsageError("--blank and --table exclude each other, and need --to csv, tsv or xlsx.")
    if to == "xlsx" and output is None:
        raise UsageError("--to xlsx needs --output FILE.")
    if blank_for in RESERVED:
        raise InputError(f"The orderer's name {blank_for!r} is reserved. Give another.")

    with workspace.store.reading() as session:
        study = Study(session, name, settings, [])
        rows = list(corpora.text_rows(session, study.corpus).values())
        texts = corpora.load_texts(session, [row.id for row in rows])
        orderings = corpora.load_orderings(session, list(texts))
    own = {number: [o for o in orderings[number] if o.orderer != ORIGINAL] for number in texts}
    written = [] if blank_for or table == "units" else [ordering for found in own.values() for ordering in found]
    notes = []

    contents: dict[str, str | bytes]  # by the name that each gets in a folder
    if to == "jsonl":
        lines = (jsonl.write(texts[row.id], own[row.id], study.corpus.centering, row.source) for row in rows)
        contents = {"corpus": "".join(lines)}
    elif blank_for:
        firsts = {text.id: study.fixed_first(text, orderings[number]) for number, text in texts.items()}
        sheet = table_export.blank_rows(texts.values(), firsts, blank_for, settings.seed)
        contents = _tables({"sheet": sheet}, to, False)
        notes.append("The expert numbers each text's rows in the column `position`. `ingest` takes the file as it is.")
    else:
        tables = {"units": table_export.unit_rows(texts.values()), "orderings": table_export.ordering_rows(written)}
        chosen = {
            key: found for key, found in tables.items() if key == table or (not table and (written or key == "units"))
        }
        contents = _tables(chosen, to, _is_folder(output))
        if study.corpus.centering or any(t.meta != "{}" or any(u.mentions for u in t.units) for t in texts.values()):
            notes.append("Tables hold no mentions, roles, meta or Centering parameters. JSON Lines holds all.")

    files: dict[Path, str | bytes] = {}
    if output is not None and _is_folder(output):
        with suppress(OSError):  # writing will say what is wrong
            Path(output).mkdir(exist_ok=True)
        files = {Path(output) / f"{key}.{to}": content for key, content in contents.items()}
    elif output is not None:
        [files[Path(output)]] = contents.values()
    for path, content in files.items():
        if blank_for:
            _spare_filled_sheet(path)
        # The byte-order mark makes Excel read UTF-8.
        marked = f"\ufeff{content}" if blank_for and isinstance(content, str) and not content.isascii() else content
        write_file(path, marked, workspace.store.path)
    text = None if files else "".join(map(str, contents.values()))
    return Exported(name, to, len(texts), len(written), list(map(str, files)), text, notes=notes)


def _is_folder(output: StrPath | None) -> bool:
    return output is not None and (os.path.isdir(output) or os.fspath(output).endswith(("/", os.sep)))


def _tables(tables: dict[str, Rows], to: str, apart: bool) -> dict[str, str | bytes]:
    if to == "xlsx":
        return {"corpus" if len(tables) > 1 else next(iter(tables)): cells.write_xlsx(tables)}
    if len(tables) > 1 and not apart:
        tables = {"corpus": table_export.joined(*tables.values())}
    return {key: cells.write_delimited(rows, "," if to == "csv" else "\t") for key, rows in tables.items()}


def _spare_filled_sheet(path: Path) -> None:
    intake = Intake(skip_bad=True)
    if path.is_file():
        with suppress(InputError):
            read_source(Source.open(path), intake, "table")
    if intake.orderings or intake.skipped:
        raise InputError("this sheet has been filled in, and a blank one would wipe it. Name another file.", str(path))
