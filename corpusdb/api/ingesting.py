"""Getting data in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from corpusdb.api.base import Base
from corpusdb.arguments import checked
from corpusdb.errors import ArgumentError, UsageError
from corpusdb.files import StrPath
from corpusdb.reports.result import Result
from corpusdb.words import quoted

if TYPE_CHECKING:
    import pandas


class Ingesting(Base):
    @checked()
    def ingest(
        self,
        paths: StrPath | Iterable[StrPath] | Iterable[Mapping[str, Any]] | pandas.DataFrame,
        corpus: str,
        *,
        format: str | None = None,
        update: bool = False,
        replace: bool = False,
        yes: bool = False,
        dry_run: bool = False,
        skip_bad: bool = False,
        kind: str | None = None,
        unordered: bool = False,
        prefix: str = "",
        layout: str | None = None,
        separator: str | None = None,
        columns: Mapping[str, str] | str | Sequence[str] | None = None,
        name: str | None = None,
        index_base: int | None = None,
        encoding: str | None = None,
        rank: str | None = None,
        unit: str | None = None,
        realisation: str | None = None,
        ties: str | None = None,
        split: str | int | None = None,
    ) -> Result:
        """Add texts, orderings, scores of pairs, ratings or metadata to a corpus, in one transaction.

        Args:
            paths: Files or folders; or records, as a DataFrame or a list of dicts.
            corpus: The corpus to create or add to.
            format: The files' format, as for --from. By default each file's content tells it.
            update: Take changes to what is stored.
            replace: Make the input the whole corpus.
            yes: Go on even if people's orderings or ratings would be lost, or come to mean something else.
            dry_run: Say what would change, and change nothing.
            skip_bad: Leave out bad orderings, texts and files, and list them.
            kind: "human" or "system", for orderers whose files do not say.
            unordered: The order in which units are listed means nothing.
            prefix: Goes before each text id.
            layout: Of plain text: "sentences" (a sentence a line), "lines" (a text a line) or "prose" (a text a file).
            separator: What stands between the sentences of a line or a cell. By default a splitter cuts them.
            columns: Your names for our columns, as `{"sentences": "gold"}` or `["sentences=gold"]`.
            name: The orderer of orderings that name none, as for --as. It is a system unless `kind` says otherwise.
            index_base: 0 or 1: the number by which orderings and scores call a text's first unit.
            encoding: Of files that are neither Unicode nor Windows-1252.
            rank: "role" or "linear": how a CF list is ranked.
            unit: "sentence" or "clause".
            realisation: "direct", or "indirect" to let a bridging anaphor realise its antecedent.
            ties: "earlier" or "row": how ties in a grid are broken.
            split: "paragraph", a number of units, or "none": how documents are cut into texts.

        Example:
            >>> db.ingest([{"id": "t", "sentences": ["Ann rows.", "She rests."]}], "stories").texts["added"]
            1
            >>> db.ingest([{"id": "t", "ordering": [2, 1]}], "stories", name="gpt", index_base=1).failures
            0
        """
        from corpusdb.formats.intake import ReadOptions
        from corpusdb.services.corpus.ingest import ingest
        from corpusdb.services.corpus.ingest_options import IngestOptions

        centering = {"rank": rank, "unit": unit, "realisation": realisation, "ties": ties, "split": split}
        reading = ReadOptions(
            encoding=encoding,
            layout=layout,
            separator=separator and separator.replace("\\t", "\t").replace("\\n", "\n"),
            columns=_column_names(columns),
            orderer=name and name.strip(),
            index_base=index_base,
        )
        options = IngestOptions(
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
            reading=reading,
        )
        files, records = _files_and_records(paths)
        return Result(ingest(self._workspace, files, corpus, options, records))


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


def _files_and_records(given: Any) -> tuple[list[StrPath], list[Mapping[Any, Any]]]:
    from corpusdb.formats import objects

    if objects.is_table(given):
        return [], objects.rows_of(given)
    is_one = isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
    files: list[StrPath] = []
    records: list[Mapping[Any, Any]] = []
    for item in [given] if is_one else given:
        if isinstance(item, str | os.PathLike):
            files.append(item)
        elif isinstance(item, Mapping):
            records.append(item)
        elif objects.is_table(item):
            records += objects.rows_of(item)
        else:
            raise ArgumentError(f"`ingest` takes paths, a DataFrame or a list of dicts, and was given {quoted(item)}.")
    return files, records
