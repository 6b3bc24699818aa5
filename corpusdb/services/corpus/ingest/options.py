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
class IngestOptions(ReadOptions):
    query: str | None = None
    format: str | None = None
    yes: bool = False
    dry_run: bool = False
    skip_bad: bool = False
    unordered: bool = False
    prefix: str = ""
    centering: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self._modes) > 1:
            raise UsageError(f"{listing(self._modes)} exclude each other. Give one.")
        choices = {"from": FORMATS, "kind": (HUMAN, SYSTEM), "layout": LAYOUTS, **CENTERING}
        given = {"from": self.format, "kind": self.kind, "layout": self.layout, **self.centering}
        for option, value in given.items():
            if option != "split" and value is not None:
                check_choice(option, value, choices[option])
            elif option == "split" and value != "none" and not is_split(value):
                raise UsageError(f"--split is {quoted(value)}. Give paragraph, a number of units from 2 up, or none.")
        if self.kind == HUMAN and self.run is not None:
            raise UsageError("--run tells a system's runs apart, and --kind is human. Leave one out.")
        if self.index_base not in (None, 0, 1):
            raise UsageError(f"--index-base is {self.index_base}. Give 0 or 1.")
        if self.separator == "":
            raise UsageError("--separator is empty. Give what stands between two sentences.")
        for flag, name in (("--as", self.orderer), ("--run", self.run)):
            if name is not None and not (name and name.isprintable()):
                raise UsageError(f"{flag} needs a name of printable text.")
        _check_columns(self.columns)

    @property
    def _modes(self) -> list[str]:
        given = {"--update": self.update, "--patch": self.patch, "--replace": self.replace}
        return [flag for flag, is_given in given.items() if is_given]

    @property
    def command(self) -> str:
        """How the history calls this ingest. A query follows it there, where the files would."""
        return " ".join(["ingest", *self._modes, *(["--query"] if self.query is not None else [])])


def _check_columns(given: Mapping[str, str]) -> None:
    known = sorted(columns.ALL.union(nested.KEYS, columns.OUTPUT_COLUMNS, columns.JUDGEMENT_COLUMNS))
    for ours in given:
        if ours not in known:
            hint = suggestion(ours, known, most=len(known))
            raise UsageError(f"--column takes OURS=THEIRS, and {quoted(ours)} is none of our columns. {hint}")
    for ours, pattern in gathering.patterns(given).items():
        if pattern.count("*") > 1 and pattern.strip("*"):
            raise UsageError(f"--column {ours}={pattern} has several stars. Put one where the columns' names differ.")
