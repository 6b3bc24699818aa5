"""The base class of what every command returns."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from corpusdb.arguments import checked
from corpusdb.errors import UsageError
from corpusdb.files import StrPath, write_file
from corpusdb.reports import FORMATS, Part, load
from corpusdb.reports.data import jsonable, write_csv, write_json
from corpusdb.reports.document import SCREEN_ROWS, Document, as_record
from corpusdb.words import listing, quoted

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html", ".parquet": "parquet"}
_NOTEBOOK_ROWS = 200


def format_of(path: StrPath | None) -> str:
    """The format that a file's name asks for."""
    return _SUFFIXES.get(Path(path or "").suffix.lower(), "table")


class Plot(NamedTuple):
    """`draw` takes the finding and gives a figure, or None if there is nothing to show.

    In the report the figure follows the table `after`.
    """

    name: str
    draw: Part
    caption: str
    after: str = ""


class Result:
    """What a command found. Its attributes are the keys of the command's JSON.

    It prints as text, with Rich and in a notebook. Each method returns a subclass, which names its attributes' types.
    """

    _layout: ClassVar[Part]
    _figures: ClassVar[Sequence[Plot]]
    _methods: ClassVar[Part | None]
    _measure: ClassVar[str]
    _bounds: ClassVar[tuple[float, float] | None]
    _is_answer: ClassVar[bool] = False  # to a query, so that its JSON is only its rows
    _is_wide: ClassVar[bool] = False  # a file or a pipe gets each row on one line

    def __init_subclass__(
        cls,
        *,
        layout: Part | None = None,
        figures: Sequence[Plot] = (),
        methods: Part | None = None,
        measure: str = "",
        bounds: tuple[float, float] | None = None,
    ) -> None:
        """Declare how a finding is shown.

        Args:
            layout: Takes the finding and gives its `Document`.
            figures: Its figures, the main one first.
            methods: Takes the finding and the report's `Overview`, and gives sentences for the methods paragraph.
            measure: What the finding's `text_values` are, for the tables and figures of `by`.
            bounds: The least and the most that those values can be.
        """
        if layout is not None:  # a subclass without one is shown as its parent is
            cls._layout, cls._figures, cls._methods = layout, figures, methods
            cls._measure, cls._bounds = measure, bounds

    def __init__(self, finding: Any) -> None:
        self._finding = finding

    def __reduce__(self) -> tuple[type["Result"], tuple[Any]]:
        return type(self), (self._finding,)

    @classmethod
    def _lay_out(cls, finding: Any) -> Document:
        return load(cls._layout, "layouts")(finding)

    @cached_property
    def _document(self) -> Document:
        return self._lay_out(self._finding)

    if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt attribute

        def __getattr__(self, name):
            if name.startswith("_") or not hasattr(self._finding, name):
                raise AttributeError(f"This result has no {name!r}.")
            return getattr(self._finding, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(field.name for field in fields(self._finding))]

    @property
    def tables(self) -> list[str]:
        """The names that `table` can take, the main one first.

        Example:
            >>> db.compare("demo").tables
            ['metrics', 'sign_tests']
        """
        return list(self._document.data)

    @checked
    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, as plain dicts, lists, strings and numbers.

        Example:
            >>> db.compare("demo").to_dict()["metrics"][0]["metric"]
            'M.NOCB'
        """
        return jsonable(self._record())

    def _record(self) -> dict[str, Any]:
        record = as_record(self._finding)
        remarks = {key: record.pop(key) for key in ("notes", "warnings")}
        return record | remarks

    @checked
    def to_dataframe(self, table: str | None = None) -> "pandas.DataFrame":
        """One table at full precision. The signature is in its `attrs`.

        Args:
            table: One of `tables`; by default the first.

        Example:
            >>> db.compare("demo").to_dataframe("sign_tests")[["a", "b", "p"]]
        """
        import pandas

        name = self._document.choose(table)
        frame = pandas.DataFrame(self._document.data[name], columns=self._document.columns.get(name))
        frame.attrs["signature"] = self._document.signature
        return frame

    @checked
    def render(self, format: str = "table", table: str | None = None) -> str:
        """The result as the command prints it.

        Args:
            format: table, json, csv, markdown, latex or html.
            table: Only this one of `tables`. CSV holds one table, by default the first.

        Example:
            >>> print(db.compare("demo").render("latex", "sign_tests"))
        """
        return self._render(format, table)

    def _render(self, format: str, table: str | None) -> str:
        if format not in FORMATS:
            raise UsageError(f"This result has no format {quoted(format)}. Give {listing(FORMATS, last='or')}.")
        if format == "json" and table is not None:
            return write_json(self._document.data[self._document.choose(table)])
        if format == "json":
            return write_json(self._finding.rows if self._is_answer else self._record())
        if format == "csv":
            return write_csv(self._document, table)
        if format == "html":
            return self._page() if table is None else self._plain_page(table)
        from corpusdb.reports import console, latex, markdown

        document = self._document.only(table)
        if format == "latex":
            return latex.write(document, subject=self._document.title)
        if format == "markdown":
            return markdown.write(document)
        return console.write_wide(document) if self._is_wide else console.write(document)

    @checked
    def save(self, path: StrPath, format: str | None = None, table: str | None = None) -> None:
        """Write the result to a file, whole or not at all.

        Args:
            path: The file. Its ending chooses the format: .json, .csv, .md, .tex or .html, and else plain text.
            format: A format of `render`, whatever the file's ending.
            table: Only this one of `tables`.

        Example:
            >>> db.compare("demo").save("rates.tex", table="metrics")
        """
        write_file(path, self._render(format or format_of(path), table))

    @checked
    def plot(self, name: str | None = None) -> "Figure":
        """A Matplotlib figure of a study. A notebook shows it, and its `savefig` writes it to a file.

        Args:
            name: Which figure, if the study has several; by default the main one.

        Example:
            >>> db.compare("demo").plot().savefig("rates.pdf")
            >>> db.agreement("demo").plot("experts").axes[0].set_title("Our experts")
        """
        from corpusdb.reports import figures

        return figures.one(self, name)

    def __repr__(self) -> str:
        from corpusdb.reports import console

        return console.write(self._document, SCREEN_ROWS).rstrip("\n")

    def __rich_console__(self, _console: Any, options: Any) -> Iterator[Any]:
        from corpusdb.reports import console

        return console.renderables(self._document, options.max_width)

    def _page(self) -> str:
        return self._plain_page(None)

    def _plain_page(self, table: str | None) -> str:
        from corpusdb.reports import text_page

        return text_page.plain(self._document.only(table))

    def _repr_html_(self) -> str:
        from corpusdb.reports import html

        return html.write(self._document.first_rows(_NOTEBOOK_ROWS))
