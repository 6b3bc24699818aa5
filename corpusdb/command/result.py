"""The base class of what every command returns, and how a command says what it looks like."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from corpusdb.arguments import checked
from corpusdb.errors import UsageError
from corpusdb.files import StrPath, format_of, write_file
from corpusdb.render.data import jsonable, write_csv, write_json
from corpusdb.render.document import SCREEN_ROWS, Document, Plot, as_record
from corpusdb.words import listing, quoted

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

F = TypeVar("F", bound=Callable[..., Any])

FORMATS = ("table", "json", "csv", "markdown", "latex", "html")
_NOTEBOOK_ROWS = 200


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """What a command found. Each command has a subclass, whose fields are the keys of its JSON.

    It prints as text, with Rich and in a notebook. `notes` qualify it, and `warnings` say that it may not mean what it
    seems to. `advice` says how to run corpusdb differently, so LaTeX and pages leave it out.

    A study's result has the `command` line that gives it again. It prints its answer, or with `full` every table.
    """

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    command: str | None = field(default=None, compare=False)
    full: bool = field(default=False, repr=False, compare=False)

    # `@layout`, `@figure` and `@page` set these three.
    _layout: ClassVar[Callable[[Any], Document]]
    _figures: ClassVar[tuple[Plot, ...]] = ()
    _page: ClassVar[Callable[[Any], str] | None] = None
    _is_wide: ClassVar[bool] = False  # a file or a pipe gets each row on one line

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]  # or `@dataclass` would write its own

    @cached_property
    def _whole(self) -> Document:
        """Every table with all its rows."""
        document = self._layout()
        return replace(document, command=self.command, is_in_full=document.is_in_full or self.full)

    @property
    def _document(self) -> Document:
        """What a page, LaTeX and Markdown hold: every table, but only the top of a long list."""
        return self._whole if self.full else self._whole.abridged()

    @property
    def _answer(self) -> Document:
        """What a terminal, a notebook and plain text hold."""
        return self._whole if self.full else self._whole.in_brief().abridged()

    @property
    def tables(self) -> list[str]:
        """The names that `table` can take, the main one first.

        Example:
            >>> db.compare("demo").tables
            ['metrics', 'sign_tests', 'leads', 'texts']
        """
        return list(self._whole.data)

    @checked
    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, as plain dicts, lists, strings and numbers.

        Example:
            >>> db.compare("demo").to_dict()["metrics"][0]["metric"]
            'M.NOCB'
        """
        return jsonable(self._record())

    def _record(self) -> dict[str, Any]:
        record = as_record(self)
        remarks = {key: record.pop(key) for key in ("notes", "warnings", "advice")}
        if "signature" not in record and self.command is None:  # only studies have a command
            del record["command"]
        return record | remarks

    def _json(self) -> Any:
        return self._record()

    @checked
    def to_dataframe(self, table: str | None = None) -> "pandas.DataFrame":
        """One table at full precision. The signature is in its `attrs`.

        Args:
            table: One of `tables`; by default the first.

        Example:
            >>> db.compare("demo").to_dataframe("sign_tests")[["a", "b", "p"]]
        """
        import pandas

        name = self._whole.choose(table)
        frame = pandas.DataFrame(list(self._whole.data[name]), columns=self._whole.columns.get(name))
        frame.attrs["signature"] = self._whole.signature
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
            return write_json(list(self._whole.data[self._whole.choose(table)]))
        if format == "json":
            return write_json(self._json())
        if format == "csv":
            return write_csv(self._whole, table)
        if format == "html" and table is None and self._page is not None:
            return self._page()
        from corpusdb.render import console, latex, markdown, pages

        if table is not None:
            document = self._whole.only(table)
        else:
            document = self._answer if format == "table" and not self._is_wide else self._document
        if format == "html":
            kind = re.sub(r"\B(?=[A-Z])", " ", type(self).__name__).capitalize()  # as in "Metric list"
            return pages.plain(document, self._whole.title or self.command or f"corpusdb: {kind}")
        if format == "latex":
            return latex.write(document, subject=self._whole.title)
        if format == "markdown":
            return markdown.write(document)
        return console.write_wide(document) if self._is_wide else console.write(document)

    @checked
    def save(self, path: StrPath, format: str | None = None, table: str | None = None) -> None:
        """Write the result to a file, whole or not at all.

        Args:
            path: The file. Its ending chooses the format: .txt, .json, .csv, .md, .tex or .html.
            format: A format of `render`, whatever the file's ending.
            table: Only this one of `tables`.

        Example:
            >>> db.compare("demo").save("rates.tex", table="metrics")
        """
        write_file(path, self._render(format or format_of(path, FORMATS), table))

    @checked
    def plot(self, name: str | None = None) -> "Figure":
        """A Matplotlib figure of a study. A notebook shows it, and its `savefig` writes it to a file.

        Args:
            name: Which figure, if the study has several; by default the main one.

        Example:
            >>> db.compare("demo").plot().savefig("rates.pdf")
            >>> db.agreement("demo").plot("experts").axes[0].set_title("Our experts")
        """
        from corpusdb.render import figures

        return figures.one(self._figures, self, name)

    def __repr__(self) -> str:
        from corpusdb.render import console

        return console.write(self._answer, SCREEN_ROWS).rstrip("\n")

    def __rich_console__(self, _console: Any, options: Any) -> Iterator[Any]:
        from corpusdb.render import console

        return console.renderables(self._answer, options.max_width)

    def _repr_html_(self) -> str:
        from corpusdb.render import html

        return html.write(self._answer.first_rows(_NOTEBOOK_ROWS))


@dataclass(frozen=True, kw_only=True)
class Receipt(Result):
    """The result of a command that writes a corpus. After a `dry_run` it tells what would have changed."""

    dry_run: bool = False


def layout(result: type[Result]) -> Callable[[F], F]:
    """Declare the function that lays a result out as a `Document`, from which every format is written."""

    def declare(function: F) -> F:
        result._layout = function
        return function

    return declare


def figure(result: type[Result], name: str, caption: str, after: str = "") -> Callable[[F], F]:
    """Declare a function that draws one of a result's figures. The first that is declared is the main one."""

    def declare(function: F) -> F:
        result._figures += (Plot(name, function, caption, after),)
        return function

    return declare


def page(result: type[Result]) -> Callable[[F], F]:
    """Declare the function that writes a result's HTML page, if its `Document` is not enough."""

    def declare(function: F) -> F:
        result._page = function
        return function

    return declare
