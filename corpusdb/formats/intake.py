"""What the readers of one ingest have found, and what they left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.pieces import pieces
from corpusdb.model import CENTERING, Provenance, Text
from corpusdb.words import quoted


class Found(NamedTuple):
    """A text and where it stands."""

    text: Text
    file: str
    line: int | None
    own: bool = False  # in one of our formats, where one id is one text
    source: str | None = None  # where it first came from, if not from `file`
    silent: frozenset[str] = frozenset()  # fields that its format could not have given


class FoundOrdering(NamedTuple):
    """An ordering and where it stands. `kind` and `anonymous` are None where the file does not say.

    A file that names units in a way of its own gives `resolve`. It is called with the text as it is about to be
    stored, and returns the unit ids in place of `units`, or raises `InputError`.
    """

    text: str
    orderer: str
    units: tuple[str, ...]
    file: str
    line: int | None
    kind: str | None = None
    anonymous: bool | None = None
    fault: InputError | None = None  # why some units have no place; an error unless the orderer is a system
    note: str | None = None
    seconds: float | None = None
    provenance: Provenance | None = None
    resolve: Callable[[Text], tuple[str, ...]] | None = None
    corpus: str | None = None  # the corpus that the file says it was made for


class Doubt(NamedTuple):
    """Something that was read in one way and may have been meant in another."""

    kind: str
    message: str
    file: str
    line: int | None


class Skipped(NamedTuple):
    record: str  # a file, a text or an ordering
    error: InputError


@dataclass
class Intake:
    """Centering's `parameters` as asked for, those `inherited` from the corpus, and those `applied` to some text."""

    parameters: Mapping[str, str] = field(default_factory=dict)
    skip_bad: bool = False
    inherited: Mapping[str, str] = field(default_factory=dict)
    texts: list[Found] = field(default_factory=list)
    orderings: list[FoundOrdering] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)  # sentences, in which {n} stands for the count
    applied: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)

    def parameter(self, name: str) -> str:
        return self.apply(name, self.parameters.get(name) or self.inherited.get(name) or CENTERING[name][0])

    def apply(self, name: str, value: str) -> str:
        """Record what a text was made with. One corpus has one value of each parameter."""
        other = self.applied.get(name) or self.parameters.get(name) or value
        if other != value:
            raise InputError(
                f"this text was made with --{name} {value}, and the corpus uses --{name} {other}. "
                "Ingest it into a corpus of its own."
            )
        self.applied[name] = value
        return value

    @contextmanager
    def record(self, kind: str, file: str, line: int | None = None) -> Iterator[None]:
        """Read one record. An error in it gets this place if it has none; --skip-bad then drops the record."""
        texts, orderings, doubts = len(self.texts), len(self.orderings), len(self.doubts)
        before = (self.left_out.copy(), self.remarks.copy(), dict(self.applied)) if kind == "file" else None
        try:
            yield
        except InputError as error:
            del self.texts[texts:], self.orderings[orderings:], self.doubts[doubts:]
            if before:
                self.left_out, self.remarks, self.applied = before
            self.reject(kind, error if error.file else InputError(error.problem, file, error.line or line))

    def reject(self, kind: str, error: InputError) -> None:
        if not self.skip_bad:
            hint = "" if "--skip-bad" in error.problem else f" With --skip-bad the {kind} is left out."
            raise InputError(error.problem + hint, error.file, error.line) from None
        self.skipped.append(Skipped(kind, error))

    def warn(self, kind: str, message: str, file: str, line: int | None = None) -> None:
        """Voice a doubt. The user sees the first message of each kind, with its place, and how many there were."""
        self.doubts.append(Doubt(kind, message, file, line))

    def warnings(self) -> list[str]:
        times = Counter(doubt.kind for doubt in self.doubts)
        shown: dict[str, str] = {}
        for kind, message, file, line in self.doubts:
            if kind not in shown:
                more = f" ({times[kind] - 1:,} more like it.)" if times[kind] > 1 else ""
                shown[kind] = f"{InputError(message, file, line)}{more}"
        return list(shown.values())

    def cf(self, entities: list[str]) -> tuple[str, ...]:
        """A CF list as a file gave it, in which each entity keeps its first place."""
        cf = tuple(dict.fromkeys(entities))
        if len(cf) < len(entities):
            self.left_out["repeats of an entity in a CF list"] += len(entities) - len(cf)
        return cf

    def add(self, found: Found, paragraphs: frozenset[str] | None = None) -> None:
        """Take a text, or its pieces. `paragraphs` holds the ids of the units that begin one."""
        text = found.text
        ids = text.unit_ids
        if not ids:
            raise InputError(f"the text {quoted(text.id)} has no units. Give it some, or remove it.")
        if len(set(ids)) < len(ids):
            repeated = quoted(Counter(ids).most_common(1)[0][0])
            raise InputError(f"the text {quoted(text.id)} repeats the unit id {repeated}. Rename one of them.")
        if text.first is not None and text.first not in ids:
            raise InputError(f"`first` is {quoted(text.first)}, which is no unit of the text. Name one that is.")
        if any(len(unit.cf or ()) > limits.ENTITIES for unit in text.units):
            raise InputError(f"a CF list has more than the limit of {limits.ENTITIES:,} entities. Shorten it.")
        if text.page_focus and not any(text.page_focus in (unit.cf or ()) for unit in text.units):
            self.remarks["Texts whose page focus is in none of their CF lists: {n}. Check its spelling."] += 1
        split = self.parameters.get("split") or (None if found.own else self.inherited.get("split"))
        whole = split is None or split == "none"
        for piece in [text] if whole else pieces(text, self.apply("split", str(split)), paragraphs):
            if len(piece.units) > limits.UNITS:
                raise InputError(
                    f"the text {quoted(piece.id)} has {len(piece.units):,} units, over the limit of "
                    f"{limits.UNITS:,}. Cut it into pieces with --split."
                )
            self.texts.append(found if piece is text else found._replace(text=piece))
