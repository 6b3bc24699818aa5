"""The one kind of object that every command returns."""

from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpusdb.errors import UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.reports import FORMATS
from corpusdb.reports.data import jsonable, write_csv, write_json
from corpusdb.reports.document import Document
from corpusdb.reports.layouts import lay_out
from corpusdb.words import listing, quoted

if TYPE_CHECKING:
    import pandas

_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".parquet": "parquet"}
_NOTEBOOK_ROWS = 200


def format_of(path: StrPath | None) -> str:
    """The format that a file's name asks for."""
    return _SUFFIXES.get(Path(path or "").suffix.lower(), "table")


class Result:
    """What a command found. Its attributes are the keys of the command's JSON.

    It prints as text, with Rich and in a notebook.
    """

    def __init__(self, finding: Any) -> None:
        self._finding = finding

    @cached_property
    def _document(self) -> Document:
        return lay_out(self._finding)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in dir(self):
            raise AttributeError(f"This result has no {name!r}.")
        return getattr(self._finding, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(field.name for field in fields(self._finding))]

    @property
    def tables(self) -> list[str]:
        """The names that `table` can take, the main one first."""
        return list(self._document.data)

    def to_dict(self) -> dict[str, Any]:
        found = asdict(self._finding)
        remarks = {key: found.pop(key) for key in ("notes", "warnings")}
        return jsonable(found | remarks)

    def to_dataframe(self, table: str | None = None) -> "pandas.DataFrame":
        """One table at full precision. The signature is in its `attrs`."""
        import pandas

        name = self._document.choose(table)
        frame = pandas.DataFrame(self._document.data[name], columns=self._document.columns.get(name))
        frame.attrs["signature"] = self._document.signature
        return frame

    def render(self, format: str = "table", table: str | None = None) -> str:
        """As the command prints it: as a table, json, csv, markdown or latex."""
        from corpusdb.reports import console, latex, markdown

        is_answer = hasattr(self._finding, "rows")
        if format == "json" and table is not None:
            return write_json(self._document.data[self._document.choose(table)])
        if format == "json":
            return write_json(self._finding.rows if is_answer else self.to_dict())
        if format == "csv":
            return write_csv(self._document, table)
        writers = {
            "table": console.write_wide if is_answer else console.write,
            "markdown": markdown.write,
            "latex": latex.write,
        }
        if format not in writers:
            raise UsageError(f"This result has no format {quoted(format)}. Give {listing(FORMATS, last='or')}.")
        return writers[format](self._document.only(table))

    def save(self, path: StrPath, format: str | None = None, table: str | None = None) -> None:
        """Write a file, whole or not at all. The format follows from its name, unless given."""
        write_file(path, self.render(format or format_of(path), table))

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def __rich_console__(self, _console: Any, options: Any) -> Iterator[Any]:
        from corpusdb.reports import console

        return console.renderables(self._document, options.max_width)

    def _repr_html_(self) -> str:
        from corpusdb.reports import html

        rows = getattr(self._finding, "rows", ())
        if len(rows) > _NOTEBOOK_ROWS:
            return html.write(lay_out(replace(self._finding, rows=rows[:_NOTEBOOK_ROWS], complete=False)))
        return html.write(self._document)
