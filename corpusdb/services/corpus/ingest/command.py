"""The command, and its options."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.errors import ArgumentError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats import FORMATS, LAYOUTS
from corpusdb.formats.objects import files_and_records
from corpusdb.model import CENTERING, HUMAN, SYSTEM
from corpusdb.services.corpus.ingest.options import IngestOptions
from corpusdb.services.corpus.ingest.result import Ingested
from corpusdb.services.corpus.ingest.transaction import read_in
from corpusdb.settings import Names
from corpusdb.words import quoted


@command(Section.EVERYDAY)
def ingest(
    workspace: Workspace,
    paths: Annotated[StrPath | Iterable[Any], Flag(metavar="PATH...")] = (),
    corpus: Annotated[str | None, Flag("--corpus", required=True)] = None,
    *,
    query: Annotated[str | None, Flag(metavar="SQL")] = None,
    format: Annotated[str | None, Flag("--from", choices=tuple(FORMATS))] = None,
    update: bool = False,
    patch: bool = False,
    replace: bool = False,
    yes: bool = False,
    dry_run: bool = False,
    skip_bad: bool = False,
    kind: Annotated[str | None, Flag(choices=(HUMAN, SYSTEM))] = None,
    unordered: bool = False,
    prefix: Annotated[str, Flag(metavar="TEXT")] = "",
    layout: Annotated[str | None, Flag(choices=LAYOUTS)] = None,
    separator: Annotated[str | None, Flag(metavar="STRING")] = None,
    columns: Annotated[Mapping[str, str] | Names, Flag("--column", "OURS=THEIRS")] = None,
    name: Annotated[str | None, Flag("--as")] = None,
    run: Annotated[str | int | None, Flag(metavar="NAME")] = None,
    partial: bool = False,
    unfinished: bool = False,
    missing: Annotated[str | float | Sequence[str | float] | None, Flag(metavar="VALUE")] = None,
    index_base: Annotated[int | None, Flag(metavar="0|1")] = None,
    line_numbers: bool = False,
    encoding: str | None = None,
    rank: Annotated[str | None, Flag(choices=CENTERING["rank"])] = None,
    unit: Annotated[str | None, Flag(choices=CENTERING["unit"])] = None,
    realisation: Annotated[str | None, Flag(choices=CENTERING["realisation"])] = None,
    ties: Annotated[str | None, Flag(choices=CENTERING["ties"])] = None,
    split: Annotated[str | int | None, Flag(metavar="paragraph|N|none")] = None,
) -> Ingested:
    """Read texts, orderings, ratings or scores into a corpus.

    It is one transaction. `rank`, `unit`, `realisation` and `ties` are by default the corpus's own, and for a new
    corpus the first of their choices.

    Args:
        paths: Files or folders. In Python also records, as a DataFrame or a list of dicts, or the texts
            themselves, as a list or Series of strings.
        corpus: The corpus to create or add to.
        query: A DuckDB query whose rows are the records, in place of `paths`. It reads files and views, as `sql`
            does.
        format: The files' format. By default each file's content tells it.
        update: Take changes to what is stored. A text in the input takes the place of the stored one.
        patch: Change only the cells that the input fills, in the units of those ids. Other units stay.
        replace: Make the input the whole corpus.
        yes: Go on even if people's work would be lost.
        dry_run: Say what would change, and change nothing.
        skip_bad: Leave out bad orderings, texts and files, and list them.
        kind: Of orderers whose files do not say. By default human, or system with `name`.
        unordered: The order in which units are listed means nothing.
        prefix: Put this before each text id.
        layout: Of plain text: "sentences" (a sentence a line), "lines" (a text a line) or "prose" (a text a file).
        separator: What stands between the sentences of a line or a cell; \\t is a tab. By default a splitter
            cuts them.
        columns: Your name for one of our columns, as "sentences=gold". A pattern, as "sentences=sentence*",
            gathers a column for each sentence, place or rater. In Python also `{"sentences": "gold"}`.
        name: The orderer of orderings that name none. It is a system unless `kind` says otherwise.
        run: The seed, prompt or sample of a system's orderings that name none.
        partial: Keep orderings that omit or tie units. Ties are equal positions, or inner lists.
        unfinished: Also take the answers of people who began with `collect` and have not finished.
        missing: A rating that means no answer, such as -99. "none" takes numbers that look so as ratings.
        index_base: The number by which orderings and scores call a text's first unit.
        line_numbers: Number a table's texts that have no id by their lines in the file, and not from its first row.
        encoding: The encoding of files that are neither Unicode nor Windows-1252.
        rank: Rank a CF list by grammatical "role", or by "linear" word order.
        unit: Take each "sentence" or each finite "clause" as a unit.
        realisation: "direct", or "indirect" to let a bridging anaphor realise its antecedent.
        ties: Break ties in a grid by the more "frequent" entity. The papers' "earlier" first mention, and the
            "row", can give the original order away.
        split: "paragraph", a number of units, or "none": how documents are cut into texts.

    Example:
        >>> db.ingest([{"id": "t", "sentences": ["Ann rows.", "She rests."]}], "stories").texts["added"]
        1
        >>> db.ingest([{"id": "t", "ordering": [2, 1]}], "stories", name="gpt", index_base=1).failures
        0
    """
    files, records = files_and_records(paths)
    if corpus is None:
        raise ArgumentError("Database.ingest(): missing a required argument: 'corpus'. Name the corpus to add to.")
    centering = {"rank": rank, "unit": unit, "realisation": realisation, "ties": ties, "split": split}
    options = IngestOptions(
        encoding=encoding,
        layout=layout,
        separator=separator and _unescaped(separator),
        columns=_column_names(columns),
        orderer=name and name.strip(),
        index_base=index_base,
        line_numbers=line_numbers,
        partial=partial,
        unfinished=unfinished,
        missing=_codes(missing),
        run=None if run is None else str(run).strip(),
        patch=patch,
        query=query,
        format=format,
        update=update,
        replace=replace,
        yes=yes,
        dry_run=dry_run,
        skip_bad=skip_bad,
        kind=kind,
        unordered=unordered,
        prefix=prefix,
        centering={key: str(value) for key, value in centering.items() if value is not None},
    )
    return read_in(workspace, files, corpus, options, records)


def _codes(missing: str | float | Sequence[str | float] | None) -> tuple[str, ...]:
    given = [missing] if isinstance(missing, str | int | float) else missing or ()
    return tuple(str(code).strip() for code in given)


def _unescaped(separator: str) -> str:
    """A backslash makes a tab of t and a line break of n. Two backslashes before either stand for one."""
    meanings = {r"\t": "\t", r"\n": "\n", r"\\t": r"\t", r"\\n": r"\n"}
    return re.sub(r"\\\\?[tn]", lambda escape: meanings[escape[0]], separator)


def _column_names(columns: Mapping[str, str] | str | Sequence[str] | None) -> dict[str, str]:
    if columns is None or isinstance(columns, Mapping):
        return dict(columns or {})
    names: dict[str, str] = {}
    for given in [columns] if isinstance(columns, str) else columns:
        ours, _, theirs = (part.strip() for part in given.partition("="))
        if not theirs:
            raise UsageError(f"--column is {quoted(given)}. Give OURS=THEIRS, as in sentences=gold.")
        if ours in names:
            raise UsageError(f"--column names {quoted(ours)} twice. Give one, and ingest again for the other.")
        names[ours] = theirs
    return names
