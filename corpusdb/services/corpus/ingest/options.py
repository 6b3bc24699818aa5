"""What `ingest` can be asked, and which values make no sense."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from corpusdb.errors import UsageError
from corpusdb.formats import FORMATS, LAYOUTS
from corpusdb.formats.intake import ReadOptions
from corpusdb.formats.records import columns, gathering, nested
from corpusdb.model import CENTERING, HUMAN, SYSTEM, is_split
from corpusdb.settings import check_choice
from corpusdb.words import listing, quoted, suggestion


@dataclass(frozen=True, kw_only=True)
class IngestOptions:
    query: str | None = None
    format: str | None = None
    update: bool = False
    replace: bool = False
    yes: bool = False
    dry_run: bool = False
    skip_bad: bool = False
    kind: str | None = None
    unordered: bool = False
    prefix: str = ""
    centering: Mapping[str, str] = field(default_factory=dict)
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if len(self._modes) > 1:
            raise UsageError(f"{listing(self._modes)} exclude each other. Give one.")
        choices = {"from": FORMATS, "kind": (HUMAN, SYSTEM), "layout": LAYOUTS, **CENTERING}
        given = {"from": self.format, "kind": self.kind, "layout": self.reading.layout, **self.centering}
        for name, value in given.items():
            if name != "split" and value is not None:
                check_choice(name, value, choices[name])
            elif name == "split" and value != "none" and not is_split(value):
                raise UsageError(f"--split is {quoted(value)}. Give paragraph, a number of units from 2 up, or none.")
        if self.kind == HUMAN and self.reading.run is not None:
            raise UsageError("--run tells a system's runs apart, and --kind is human. Leave one out.")
        _check_reading(self.reading)

    @property
    def _modes(self) -> list[str]:
        given = {"--update": self.update, "--patch": self.reading.patch, "--replace": self.replace}
        return [flag for flag, is_given in given.items() if is_given]

    @property
    def command(self) -> str:
        """How the history calls this ingest. A query follows it there, where the files would."""
        return " ".join(["ingest", *self._modes, *(["--query"] if self.query is not None else [])])


def _check_reading(options: ReadOptions) -> None:
    if options.index_base not in (None, 0, 1):
        raise UsageError(f"--index-base is {options.index_base}. Give 0 or 1.")
    if options.separator == "":
        raise UsageError("--separator is empty. Give what stands between two sentences.")
    if options.orderer is not None and not (options.orderer and options.orderer.isprintable()):
        raise UsageError("--as needs a name of printable text.")
    if options.run is not None and not (options.run and options.run.isprintable()):
        raise UsageError("--run needs a name of printable text.")
    known = sorted(columns.ALL.union(nested.KEYS, columns.OUTPUT_COLUMNS, columns.JUDGEMENT_COLUMNS))
    for ours in options.columns:
        if ours not in known:
            hint = suggestion(ours, known, most=len(known))
            raise UsageError(f"--column takes OURS=THEIRS, and {quoted(ours)} is none of our columns. {hint}")
    for ours, pattern in gathering.patterns(options.columns).items():
        if pattern.count("*") > 1 and pattern.strip("*"):
            raise UsageError(f"--column {ours}={pattern} has several stars. Put one where the columns' names differ.")
