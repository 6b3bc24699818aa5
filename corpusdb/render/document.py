"""What every format is written from: headings, paragraphs and tables of plain text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from corpusdb.errors import NotFoundError
from corpusdb.words import quoted, suggestion

Record = dict[str, Any]

SCREEN_ROWS = 50  # of a table, which a terminal shows

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters spelt out, so that a user's text cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def as_record(value: Any) -> Any:
    """Dataclasses as dicts, at every depth. `dataclasses.asdict` would also copy each number and string.

    A field with `repr=False` is there for a figure, and is left out. One with the metadata `last` follows the others.
    """
    if isinstance(value, str | int | float | None):
        return value
    if is_dataclass(value):
        shown = sorted((each for each in fields(value) if each.repr), key=lambda each: "last" in each.metadata)
        return {each.name: as_record(getattr(value, each.name)) for each in shown}
    if isinstance(value, dict):
        return {key: as_record(item) for key, item in value.items()}
    if isinstance(value, list | Lazy):
        return [as_record(item) for item in value]
    if type(value) is tuple:
        return tuple([as_record(item) for item in value])
    return value


class Lazy(Sequence[Any]):
    """Rows that are made when they are first read, so that a long table costs nothing unless it is asked for."""

    def __init__(self, make: Callable[[], Iterable[Any]]) -> None:
        self._make = make

    @cached_property
    def _rows(self) -> list[Any]:
        return list(self._make())

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, at: Any) -> Any:
        return self._rows[at]

    def __eq__(self, other: object) -> bool:
        return self._rows == other

    def __reduce__(self) -> tuple[type, tuple[list[Any]]]:
        return list, (self._rows,)


@dataclass(frozen=True)
class Heading:
    text: str
    is_detail: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = "plain"  # or finding, note, warning, advice, passage
    table: str | None = None  # that a note or advice is about, if it is not about the whole result
    is_detail: bool = False


class Marked(str):
    """A cell's figure, which may be bold and have `marks` and a standard deviation. The string is its plain form."""

    figure: str
    is_bold: bool
    marks: str
    sd: str

    def __new__(cls, figure: str, is_bold: bool = False, marks: str = "", sd: str = "") -> "Marked":
        cell = super().__new__(cls, figure + "*" * is_bold + marks + (f"\n±{sd}" if sd else ""))
        cell.figure, cell.is_bold, cell.marks, cell.sd = figure, is_bold, marks, sd
        return cell

    @property
    def after(self) -> str:
        """What follows the figure, on one line."""
        return self.marks + (f" ±{self.sd}" if self.sd else "")


@dataclass(frozen=True)
class Table:
    """`cells` are for reading. `align` has l or r for each column, w for one that may wrap, or e for one
    that ends in an ellipsis where the screen does.
    """

    name: str
    caption: str
    headers: Sequence[str]
    align: str
    cells: Sequence[Sequence[str]]
    is_for_paper: bool = field(default=False, kw_only=True)  # its caption says all, so LaTeX prints nothing around it
    is_detail: bool = field(default=False, kw_only=True)
    brief: "Table | None" = field(default=None, kw_only=True)  # stands for it in a terminal, unless --full is given
    most_rows: int | None = field(default=None, kw_only=True)  # that are shown without --full or --table

    def parts(self, widths: Sequence[float], room: float) -> list["Table"]:
        """The table in parts that fit the room, given the width of each column.

        Each part repeats the first column, and the second too if it helps to name the rows, as an orderer does.
        """
        names = [0, 1] if self.align[:2] == "ll" else [0]
        groups = [list(names)]
        for column in range(len(names), len(widths)):
            if groups[-1] != names and sum(widths[at] for at in (*groups[-1], column)) > room:
                groups.append(list(names))
            groups[-1].append(column)
        return [self.with_columns(group) for group in groups]

    def with_columns(self, columns: Sequence[int]) -> "Table":
        headers, *cells = ([row[at] for at in columns] for row in (self.headers, *self.cells))
        return replace(self, headers=headers, align="".join(self.align[at] for at in columns), cells=cells)


class Plot(NamedTuple):
    """`draw` takes a result and gives a figure, or None if there is nothing to show.

    In the report the figure follows the table `after`.
    """

    name: str
    draw: Callable[[Any], Any]
    caption: str
    after: str = ""


Block = Heading | Paragraph | Table


@dataclass
class Document:
    """`data` has the rows behind the tables at full precision, by name, the main table first.

    A study's blocks begin with its conclusion. A terminal prints those that are `details` only with --full.
    """

    title: str = ""
    signature: str | None = None
    blocks: list[Block] = field(default_factory=list)
    data: dict[str, Sequence[Record]] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)  # of tables in `data` that may have no rows
    is_in_full: bool = False  # its tables are of no use in part, or were asked for whole, so no screen cuts them
    command: str | None = None

    @property
    def conclusion(self) -> str:
        found = (block.text for block in self.blocks if isinstance(block, Paragraph) and block.style == "finding")
        return next(found, "")

    @contextmanager
    def details(self, when: bool = True) -> Iterator[None]:
        """Mark the blocks that are added within as details."""
        first = len(self.blocks)
        yield
        if when:
            self.blocks[first:] = [replace(block, is_detail=True) for block in self.blocks[first:]]

    def say(self, text: str, style: str = "plain") -> None:
        self.blocks.append(Paragraph(text, style))

    def advise(self, text: str, table: str | None = None) -> None:
        """A paragraph that is all about running corpusdb, and so no part of a paper."""
        self.blocks.append(Paragraph(text, "advice", table))

    def annotate(self, table: str, text: str) -> None:
        """A note on one table, unless there is nothing to say."""
        if text := text.strip():
            self.blocks.append(Paragraph(text, "note", table))

    def head(self, text: str) -> None:
        self.blocks.append(Heading(text))

    def keep(self, name: str, rows: Iterable[Any]) -> list[Record]:
        self.data[name] = records = [as_record(row) if is_dataclass(row) else row for row in rows]
        return records

    def table(self, name: str, caption: str, rows: Iterable[Any], *columns: "Column", **traits: Any) -> None:
        """Keep some rows as data, and show them through `columns`. The `traits` are keywords of `Table`."""
        self.show(name, caption, self.keep(name, rows), *columns, **traits)

    def show(self, name: str, caption: str, records: Sequence[Record], *columns: "Column", **traits: Any) -> None:
        shown = [column for column in columns if not column.repeats(records)]
        cells = Lazy(lambda: ([column.cell(record) for column in shown] for record in records))
        headers, align = [column.header for column in shown], "".join(column.align for column in shown)
        self.blocks.append(Table(name, caption, headers, align, cells, **traits))

    def close(self, finding: Any, sentence: str | None = None) -> "Document":
        """End with a finding's notes, warnings and advice, and the sentence that sums it up."""
        self.blocks += [Paragraph(note, "note") for note in finding.notes]
        self.blocks += [Paragraph("Warning: " + warning, "warning") for warning in finding.warnings]
        self.blocks += [Paragraph(advice, "advice") for advice in finding.advice]
        if sentence:
            self.say(sentence, "finding")
        return self

    def conclude(self, finding: Any, conclusion: str, caveats: str = "") -> "Document":
        """Begin with a study's conclusion and what qualifies it, and end with its notes, warnings and advice."""
        opening = [Paragraph(conclusion.strip(), "finding"), Paragraph(caveats.strip())]
        self.blocks[:0] = [paragraph for paragraph in opening if paragraph.text]
        return self.close(finding)

    def in_brief(self) -> "Document":
        """The document without its details, and with a line that names the tables among them."""
        blocks = [getattr(block, "brief", None) or block for block in self.blocks if not block.is_detail]
        shown = {block.name for block in blocks if isinstance(block, Table)}
        others = [block.name for block in self.blocks if isinstance(block, Table) and block.name not in shown]
        if others:
            blocks.append(Paragraph(f"More with --full or --table: {', '.join(dict.fromkeys(others))}.", "advice"))
        elif len(blocks) < len(self.blocks):
            blocks.append(Paragraph("More with --full.", "advice"))
        return replace(self, blocks=blocks)

    def abridged(self) -> "Document":
        """The document with each table cut to its own `most_rows`."""
        return self._cut(lambda table: table.most_rows, "--full")

    def first_rows(self, rows: int) -> "Document":
        """The document with each long table cut short, for a screen."""
        return self if self.is_in_full else self._cut(lambda _: rows, "A file or a pipe")

    def _cut(self, limit: Callable[[Table], int | None], remedy: str) -> "Document":
        blocks: list[Block] = []
        for block in self.blocks:
            if isinstance(block, Table) and (rows := limit(block)) and len(block.cells) > rows:
                caption = f"{block.caption} The first {rows} rows of {len(block.cells):,}.".strip()
                blocks.append(replace(block, caption=caption, cells=block.cells[:rows]))
                blocks.append(Paragraph(f"{remedy} gets them all.", "advice", block.name))
            else:
                blocks.append(block)
        return replace(self, blocks=blocks)

    def choose(self, name: str | None) -> str:
        """The name of a table of `data`."""
        if name is not None and name not in self.data:
            raise NotFoundError(f"This result has no table {quoted(name)}. {suggestion(name, self.data, 20)}")
        return name or next(iter(self.data))

    def only(self, name: str) -> "Document":
        """One table, with its heading and the notes that qualify it."""
        records = self.data[self.choose(name)]
        tables: list[Block] = []
        heading: list[Block] = []
        notes: list[Block] = []
        for block in self.blocks:
            if isinstance(block, Heading):
                heading = [block]
            elif isinstance(block, Table):
                if block.name == name:
                    tables, heading = [*tables, *heading, block], []
            elif block.style in ("note", "warning", "advice") and block.table in (None, name):
                notes.append(block)
        tables = tables or [plain_table(name, records, self.columns.get(name, []))]
        return Document("", self.signature, [*tables, *notes], command=self.command)


def summary(finding: Any, *keys: str) -> Document:
    """A document whose one table is a row of some of a finding's fields."""
    return Document(data={"summary": [{key: getattr(finding, key) for key in keys}]})


class Column(NamedTuple):
    """`show` takes the record's value under `key`; or, if `key` is None, the whole record.

    The column is not printed if in every record its value is that under the key `unless_same_as`.
    """

    header: str
    key: str | None
    show: Callable[[Any], str] = str
    align: str = "r"
    unless_same_as: str | None = None

    def repeats(self, records: Sequence[Record]) -> bool:
        if self.key is None or self.unless_same_as is None:
            return False
        return all(record[self.key] == record[self.unless_same_as] for record in records)

    def cell(self, record: Record) -> str:
        value = record if self.key is None else record[self.key]
        return "" if value is None else self.show(value)


def label(header: str, key: str) -> Column:
    return Column(header, key, str, "w")


def plain_table(name: str, records: Sequence[Record], columns: Sequence[str]) -> Table:
    """Any rows, under their own keys."""
    keys = list(columns or (records[0] if records else ["no rows"]))
    is_number = [all(isinstance(r[key], int | float | None) for r in records[:200]) for key in keys]
    cells = [[plain(record[key]) for key in keys] for record in records]
    return Table(name, "", keys, "".join("r" if number else "w" for number in is_number), cells)


def plain(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(plain, value))}]"
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").removesuffix(".") if 1e-3 <= abs(value) < 1e15 else f"{value:.4g}"
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
