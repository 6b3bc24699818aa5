"""What readers find in files. Each value knows its place, so that a later fault can point at it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from corpusdb.errors import InputError
from corpusdb.judgements import Kind
from corpusdb.model import Provenance, Relation, Text, TextMeasures

Listed = str | tuple[str, ...]  # a list, or a cell that spells one
NONE: frozenset[str] = frozenset()  # for texts to share, since even an empty set takes 200 bytes


class Found(NamedTuple):
    """A text and where it stands."""

    text: Text
    file: str
    line: int | None
    own: bool = False  # in one of our formats, where one id is one text
    source: str | None = None  # where it first came from, if not from `file`
    silent: frozenset[str] = NONE  # fields that its format could not have given
    without_cf: frozenset[str] = NONE  # the units whose `cf` it could have given, and left blank


class FoundOrdering(NamedTuple):
    """An ordering and where it stands. `kind` and `anonymous` are None where the file does not say.

    A file that names units in a way of its own gives `resolve`. It is called with the text as it is about to be
    stored, and returns the unit ids in place of `units`, or raises `InputError`. A file that gives each unit a
    position has those in `positions`, where equal ones are ties. --partial allows its `gaps`.
    """

    text: str
    orderer: str
    units: Listed
    file: str
    line: int | None
    kind: str | None = None
    anonymous: bool | None = None
    faults: tuple[InputError, ...] = ()  # why some units have no place; errors unless the orderer is a system
    note: str | None = None
    seconds: float | None = None
    provenance: Provenance | None = None
    resolve: Callable[[Text], tuple[str, ...]] | None = None
    corpus: str | None = None  # the corpus that the file says it was made for
    shown: Listed | None = None  # the units as the orderer saw them; numbers in `units` count into these
    positions: tuple[int, ...] | None = None
    gaps: tuple[InputError, ...] = ()  # like `faults`, for ties and for units that were given no position
    run: str | None = None
    sentence_sizes: tuple[int, ...] | None = None
    prompt: str | None = None  # the `custom_id` of the prompt that it answers, which numbered the units from 1
    # What `export` writes of a stored ordering, so that it comes back the same whatever the options.
    partial: bool = False
    raw_answer: str | None = None
    failure_cause: str | None = None


class FoundRanks(NamedTuple):
    """One person's row of a table with a column for each unit. Only the texts can tell which columns those are.

    `ordering` has no units yet. Where it has no text either, the columns are named TEXT_UNIT.
    """

    ordering: FoundOrdering
    cells: Mapping[str, str]
    prefix: str = ""  # that the texts' ids have in the corpus, and lack here


class Pair(NamedTuple):
    a: str
    b: str
    value: float
    line: int | None


class FoundScores(NamedTuple):
    """One feature's scores for pairs of one text's units."""

    text: str
    feature: str
    scope: str
    pairs: Sequence[Pair]
    file: str
    line: int | None
    producer: str | None = None
    producer_version: str | None = None


class FoundMeasures(NamedTuple):
    text: str
    measures: TextMeasures
    file: str
    line: int | None


class FoundSide(NamedTuple):
    """An ordering that a person judged: whose it is, and its `units` if the file has them.

    A page has codes for the units, so its answers give `resolve`, as in `FoundOrdering`.
    """

    orderer: str = ""
    units: Listed | None = None
    run: str | None = None
    resolve: Callable[[Text], tuple[str, ...]] | None = None


class FoundJudgement(NamedTuple):
    """A judgement and where it stands. Most fields are those of `Judgement`.

    A text may have several judgements without a rater. `nth` tells them apart where rows repeat them, as those of the
    text's units do. Where it is None, each is a further one.

    A side without an orderer is the text as written, unless the orderer `beside` it turns out to be a system.
    """

    kind: Kind
    text: str
    rater: str
    topic: str
    answer: Any
    sides: tuple[FoundSide, ...]
    file: str
    line: int | None
    note: str | None = None
    seconds: float | None = None
    points: int | None = None
    corpus: str | None = None  # the corpus that the file says it was made for
    nth: int | None = None
    beside: FoundSide | None = None
    rater_is_orderer: bool = False  # the table has a column of orderers, and none of raters
    chosen_as: str | None = None  # the cell that named the side which was preferred


class FoundDetails(NamedTuple):
    """Metadata or relations for a text whose units are given elsewhere."""

    text: str
    file: str
    line: int | None
    meta: str = "{}"
    relations: tuple[Relation, ...] | None = None
    field_raters: tuple[tuple[str, str], ...] = ()  # as in `Text`


class FoundAnswer(NamedTuple):
    """What one file of a page says about one text. `find` is None if the person did not confirm it.

    Answers to the same `question` and `conditions` are versions of each other, and `saved` tells which is the later.
    """

    question: tuple[str, ...]
    conditions: frozenset[str]
    person: str
    text: str
    note: str | None
    find: Any
    file: str
    saved: datetime


def place_of(found: Any) -> str:
    """Where a find stands, for a message. An answer from a page has no line."""
    return f"in {found.file}" if found.line is None else f"on line {found.line} of {found.file}"
