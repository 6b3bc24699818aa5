"""What the readers of one ingest were asked, what they have found, and what they left out."""

import copy
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.found import (
    Found,
    FoundAnswer,
    FoundDetails,
    FoundJudgement,
    FoundMeasures,
    FoundOrdering,
    FoundRanks,
    FoundScores,
)
from corpusdb.formats.pieces import pieces
from corpusdb.formats.source import Doubt
from corpusdb.model import CENTERING, Text
from corpusdb.words import count, listing, quoted

_MOST_FAULTS = 100  # in one message


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How the user says that the files are to be read and merged. `columns` maps our names to theirs."""

    encoding: str | None = None
    layout: str | None = None
    separator: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    orderer: str | None = None
    kind: str | None = None  # of the orderers whose files do not say
    index_base: int | None = None
    line_numbers: bool = False
    partial: bool = False  # orderings may omit or tie units
    run: str | None = None
    missing: tuple[str, ...] = ()  # the ratings that mean no answer
    unfinished: bool = False  # take the answers of those who have not finished with `collect`
    update: bool = False
    patch: bool = False  # a text is then only the cells that are to change in a stored one
    replace: bool = False

    @property
    def may_change(self) -> bool:
        """Whether anything that is stored may change."""
        return self.update or self.patch or self.replace


class Skipped(NamedTuple):
    record: str  # a file, a text, an ordering and so on
    error: InputError


@dataclass
class Intake:
    """Centering's `parameters` as asked for, those `inherited` from the corpus, and those `applied` to some text."""

    parameters: Mapping[str, str] = field(default_factory=dict)
    skip_bad: bool = False
    inherited: Mapping[str, str] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)

    texts: list[Found] = field(default_factory=list)
    orderings: list[FoundOrdering] = field(default_factory=list)
    ranks: list[FoundRanks] = field(default_factory=list)
    scores: list[FoundScores] = field(default_factory=list)
    measures: list[FoundMeasures] = field(default_factory=list)
    judgements: list[FoundJudgement] = field(default_factory=list)
    details: list[FoundDetails] = field(default_factory=list)
    answers: list[FoundAnswer] = field(default_factory=list)  # from pages, until it is clear which are the latest

    skipped: list[Skipped] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)  # of orderings, which are reported together
    doubts: list[Doubt] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)  # sentences, in which {n} stands for the count
    applied: dict[str, str] = field(default_factory=dict)
    columns_seen: dict[str, None] = field(default_factory=dict)  # in any table, to offer for a mistyped --column
    columns_found: set[str] = field(default_factory=set)  # those of ours that --column names, and some table has
    exports: set[str] = field(default_factory=set)  # the files that `export` wrote, in which nothing is a typist's slip
    sentences: int = 0  # that came as running text or in lists
    doubtful: list[InputError] = field(default_factory=list)  # what looks wrong in each of those that do

    def fork(self) -> "Intake":
        """An intake with the same finds, whose messages are its own."""
        other = copy.copy(self)
        other.take_messages_of(self)
        return other

    def take_messages_of(self, other: "Intake") -> None:
        for name in ("skipped", "faults", "doubts", "left_out", "remarks"):
            setattr(self, name, getattr(other, name).copy())

    def forget_texts(self) -> None:
        """Free the memory of the texts and orderings, here and in every fork."""
        self.texts.clear()
        self.orderings.clear()

    def parameter(self, name: str) -> str:
        chosen = self.parameters.get(name) or self.applied.get(name) or self.inherited.get(name)
        return self.apply(name, chosen or CENTERING[name][0])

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

    def record(self, kind: str, file: str, line: int | None = None) -> "_Record":
        """Read one record. An error in it gets this place if it has none; --skip-bad then drops the record."""
        return _Record(self, kind, file, line)

    def reject(self, kind: str, error: InputError) -> None:
        """Refuse a record. A bad ordering does not stop the reading, so that a sheet is mended in one go."""
        if self.skip_bad:
            self.skipped.append(Skipped(kind, error))
        elif kind == "ordering":
            self.faults.append(error)
        else:
            hint = _skipping([error], f" With --skip-bad the {kind} is left out.")
            raise InputError(error.problem + hint, error.file, error.line) from None

    def raise_faults(self) -> None:
        """Stop with every fault of the orderings, if there is any."""
        if not self.faults:
            return
        first, *others = sorted(self.faults, key=lambda fault: (fault.file or "", fault.line or 0))
        if not others:
            hint = _skipping([first], " With --skip-bad the ordering is left out.")
            raise InputError(first.problem + hint, first.file, first.line)
        lines = [first.problem, *map(str, others[: _MOST_FAULTS - 1])]
        total = count(len(self.faults), "fault")
        if len(self.faults) > _MOST_FAULTS:
            total = f"the first {_MOST_FAULTS} of {total}"
        lines.append(f"These are {total}." + _skipping(self.faults, " With --skip-bad their orderings are left out."))
        raise InputError("\n".join(lines), first.file, first.line)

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
        if self.options.patch:
            _check_ids(text)
            self.texts.append(found)
            return
        check_text(text)
        if text.page_focus and not any(text.page_focus in (unit.cf or ()) for unit in text.units):
            self.remarks["Texts whose page focus is in none of their CF lists: {n}. Check its spelling."] += 1
        split = self.parameters.get("split") or (None if found.own else self.inherited.get("split"))
        cut = [text]
        if split is not None and split != "none":
            cut = pieces(text, self.apply("split", split), paragraphs)
            if across := len(text.relations or ()) - sum(len(piece.relations or ()) for piece in cut):
                self.left_out["relations between pieces of a document"] += across
        for piece in cut:
            if len(piece.units) > limits.UNITS:
                raise InputError(
                    f"the text {quoted(piece.id)} has {len(piece.units):,} units, over the limit of "
                    f"{limits.UNITS:,}. Cut it into pieces with --split."
                )
            self.texts.append(found if piece is text else found._replace(text=piece))

    def about_texts(self) -> list[list[Any]]:
        """The finds that name a text by its id."""
        return [self.orderings, self.scores, self.measures, self.judgements, self.details]

    def rename_texts(self, new_id: Callable[[str, str], str]) -> None:
        """Point all that refers to a text at the id that `new_id` gives for its file and its present id."""
        for finds in self.about_texts():
            finds[:] = [found._replace(text=new_id(found.file, found.text)) for found in finds]

    def drop_texts(self, places: set[tuple[str, int | None, str]]) -> None:
        """Forget the texts with these files, lines and ids, and all that came in one record with them."""
        self.texts = [found for found in self.texts if (found.file, found.line, found.text.id) not in places]
        for finds in self.about_texts():
            finds[:] = [found for found in finds if (found.file, found.line, found.text) not in places]


class _Record:
    """The context of `Intake.record`. It is entered several times for each text, and a generator would be slow."""

    __slots__ = ("file", "intake", "kind", "lengths", "line", "lists", "tallies")

    def __init__(self, intake: Intake, kind: str, file: str, line: int | None) -> None:
        self.intake, self.kind, self.file, self.line = intake, kind, file, line

    def __enter__(self) -> None:
        intake = self.intake
        self.lists: Sequence[list[Any]] = ()
        self.lengths: Sequence[int] = ()
        if intake.skip_bad or self.kind == "ordering":  # any other error ends the ingest, so nothing is taken back
            self.lists = [intake.texts, intake.ranks, intake.doubts, intake.doubtful, *intake.about_texts()]
            self.lengths = tuple(map(len, self.lists))
        if self.kind == "file":
            self.tallies = intake.left_out.copy(), intake.remarks.copy(), dict(intake.applied)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if error is None or not isinstance(error, InputError):
            return False
        intake = self.intake
        for finds, length in zip(self.lists, self.lengths, strict=True):
            del finds[length:]
        if self.kind == "file":
            intake.left_out, intake.remarks, intake.applied = self.tallies
        intake.reject(self.kind, error if error.file else InputError(error.problem, self.file, error.line or self.line))
        return True


def _skipping(errors: list[InputError], hint: str) -> str:
    """The hint at --skip-bad, unless the errors name it already, or are of sound answers that only need consent."""
    return "" if all("--skip-bad" in error.problem or "--yes" in error.problem for error in errors) else hint


def _check_ids(text: Text) -> None:
    ids = text.unit_ids
    if not ids:
        raise InputError(f"the text {quoted(text.id)} has no units. Give it some, or remove it.")
    if len(set(ids)) < len(ids):
        repeated = quoted(Counter(ids).most_common(1)[0][0])
        raise InputError(f"the text {quoted(text.id)} repeats the unit id {repeated}. Rename one of them.")


def check_text(text: Text) -> None:
    _check_ids(text)
    if text.first is not None and text.first not in text.unit_ids:
        raise InputError(f"`first` is {quoted(text.first)}, which is no unit of the text. Name one that is.")
    for unit in text.units:
        if unit.cf and len(unit.cf) > limits.ENTITIES:
            raise InputError(f"a CF list has more than the limit of {limits.ENTITIES:,} entities. Shorten it.")
    check_relations(text)


def check_relations(text: Text) -> None:
    if not text.relations:
        return
    known = set(text.unit_ids)
    for a, b, relation in text.relations:
        which = f"the relation {quoted(relation)} in the text {quoted(text.id)}"
        if unknown := [quoted(unit) for unit in (a, b) if unit not in known]:
            raise InputError(f"{which} has the unknown unit {listing(unknown)}. Check `a` and `b`.")
        if a == b:
            raise InputError(f"{which} joins the unit {quoted(a)} to itself. Remove it.")
