"""The plain, frozen values that a corpus is made of."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from corpusdb.words import listing, quoted

ROLES = ("S", "O", "X")  # subject, object, other: best first
ORIGINAL, EXP, RB = "original", "EXP", "RB"
HUMAN, SYSTEM = "human", "system"
FIXED, FREE = "fixed", "free"
LEFT, RIGHT, TIE = "left", "right", "tie"  # which of two orderings a person preferred
# What a feature's value depends on: two neighbours, one unit anywhere before another, or the whole ordering.
NEXT, BEFORE, WHOLE = "next", "before", "whole"
EXACT, SAMPLED, SPLITTING = "exact", "sampled", "splitting"  # how a rate was found
CHANCE, ZERO, REPAIR = FAILURE_RULES = "chance", "zero", "repair"  # how `evaluate` scores a failure
# Why a system's answer is a failure.
EMPTY, REFUSAL, CUT_OFF, NO_ORDERING, AMBIGUOUS = "empty", "refusal", "cut_off", "no_ordering", "ambiguous"
UNKNOWN_UNIT, REPEATED_UNIT, TIED_UNITS, OMITTED_UNIT = "unknown_unit", "repeated_unit", "tied_units", "omitted_unit"
FAILURE_CAUSES = {
    EMPTY: "is empty",
    REFUSAL: "is a refusal",
    CUT_OFF: "is cut off",
    NO_ORDERING: "holds no ordering that can be read",
    AMBIGUOUS: "could mean several orderings",
    UNKNOWN_UNIT: "has an unknown unit",
    REPEATED_UNIT: "repeats a unit",
    TIED_UNITS: "ties units",
    OMITTED_UNIT: "omits a unit",
}
PROMPTED = "a prompt"  # in place of a metric, in the provenance of a language model's orderings
CORRECTED = "+corrections"  # follows a model's name once people have changed some of its CF lists

# Centering's parameters, each with its default first. `split` is kept beside them.
CENTERING = {
    "rank": ("role", "linear"),
    "unit": ("sentence", "clause"),
    "realisation": ("direct", "indirect"),
    "ties": ("frequent", "earlier", "row"),
}


def is_split(value: object) -> bool:
    """Whether `value` is 'paragraph', or the digits of a number from 2 up."""
    return isinstance(value, str) and bool(re.fullmatch(r"paragraph|[2-9]|[1-9][0-9]{1,5}", value))


class Fact(NamedTuple):
    predicate: str
    args: tuple[str, ...]

    @property
    def cf(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.args))


class Mention(NamedTuple):
    """`start` counts the characters of the sentence that come before the `form`, apart from spaces."""

    entity: str
    role: str | None = None
    form: str | None = None
    start: int | None = None


class Unit(NamedTuple):
    """A fact, clause or sentence. `cf` is None where nobody annotated it, which is not an empty list."""

    id: str
    cf: tuple[str, ...] | None = None
    fact: Fact | None = None
    sentence: str | None = None
    mentions: tuple[Mention, ...] = ()

    @property
    def roles(self) -> tuple[str, ...] | None:
        """The best role of each entity of the CF list, or None if the unit's mentions have no roles."""
        best: dict[str, str] = {}
        for mention in self.mentions:
            if mention.role and ROLES.index(mention.role) <= ROLES.index(best.get(mention.entity, "X")):
                best[mention.entity] = mention.role
        return tuple(best.get(entity, "X") for entity in self.cf or ()) if best else None


class Relation(NamedTuple):
    """A rhetorical relation in which unit `a` is a satellite of unit `b`. Two nuclei are listed both ways."""

    a: str
    b: str
    relation: str


class Text(NamedTuple):
    """A set of units.

    `meta` is JSON, and `document` names the whole that a piece was cut from. `relations` are sorted; they are
    None where nobody annotated them. `annotator` is the model that made the CF lists, if people did not.
    `field_raters` pairs each field of `meta` that only raters' rows gave with each of those raters, and is sorted.
    """

    id: str
    units: tuple[Unit, ...]
    ordered: bool = True
    first: str | None = None
    page_focus: str | None = None
    meta: str = "{}"
    document: str | None = None
    relations: tuple[Relation, ...] | None = None
    annotator: str | None = None
    field_raters: tuple[tuple[str, str], ...] = ()

    @property
    def unit_ids(self) -> tuple[str, ...]:
        return tuple([unit.id for unit in self.units])

    @property
    def wording(self) -> int:
        """A digest of the sentences in the order in which they were written."""
        return digest("wording", [unit.sentence for unit in self.units], self.ordered)


class Provenance(NamedTuple):
    """How corpusdb made a system's ordering.

    `inputs` is the digest that the text's `layers` then had. `fitted` says that the metric had seen the
    text's references, and `fitted_cuts` says the same of the model that `group` cut it by. `metric` is empty if
    corpusdb made only the cuts.
    """

    start: str
    metric: str
    layers: tuple[str, ...]
    inputs: int
    fitted: bool
    fitted_cuts: bool = False


Sizes = tuple[int, ...]  # how many units each sentence of an ordering has


class Ordering(NamedTuple):
    """One orderer's order of one text, with their comment and the time they took.

    It is of one of three sorts. A `valid` one has each unit once, without ties. A *partial* one omits or ties units,
    and only such a one has `positions`: 1, 2, 2, 3 if its second and third units are tied. Any other is a *failure*.
    Only a system has failures, `run`s, and a `raw_answer`, which is kept unless it was a plain ordering.
    `sentence_sizes` cut the units into sentences, as 2, 1 does after the second. A failure has none.

    The store has a column for each field from `units` on, and reads and writes them by these names.
    """

    text: str
    orderer: str
    units: tuple[str, ...]
    kind: str = HUMAN
    anonymous: bool = False
    valid: bool = True
    note: str | None = None
    seconds: float | None = None
    provenance: Provenance | None = None
    run: str | None = None
    positions: tuple[int, ...] | None = None
    raw_answer: str | None = None
    failure_cause: str | None = None
    sentence_sizes: Sizes | None = None

    @property
    def key(self) -> tuple[str, str, str | None]:
        return self.text, self.orderer, self.run

    @property
    def is_partial(self) -> bool:
        return self.positions is not None

    @property
    def is_failure(self) -> bool:
        return not self.valid and not self.is_partial

    @property
    def has_ties(self) -> bool:
        return self.positions is not None and len(set(self.positions)) < len(self.units)

    @property
    def groups(self) -> list[list[str]]:
        """The units at each position."""
        groups: dict[int, list[str]] = {}
        for unit, position in zip(self.units, self.positions or range(len(self.units)), strict=True):
            groups.setdefault(position, []).append(unit)
        return list(groups.values())


class PairScores(NamedTuple):
    """A stored feature's values on one text, of scope `next` or `before`.

    `values` is the table [a, b], row after row, over the sorted unit ids. `producer` names the model, if
    `annotate` ran one, and `producer_version` has its revision and precision.
    """

    text: str
    feature: str
    scope: str
    values: Sequence[float]
    producer: str | None = None
    producer_version: str | None = None


class TextMeasures(NamedTuple):
    """A language model's measures of one text, by name. They hold for as long as the text has this `wording`."""

    text: str
    values: Mapping[str, float]
    wording: int
    producer: str
    producer_version: str | None


class Rating(NamedTuple):
    """A rating as the studies take it. `rater` and `scale` are empty where the data names none.

    It is `of` the text as written, of an orderer's ordering, or of a random one (RB). `units` is the ordering that was
    seen. It is None for the order that the text has now, and where nobody knows it.
    """

    text: str
    rater: str
    scale: str
    rating: float
    of: str = ORIGINAL
    run: str | None = None
    units: tuple[str, ...] | None = None

    @property
    def is_as_written(self) -> bool:
        return self.of == ORIGINAL and self.units is None


class Entries(NamedTuple):
    """The CF lists of many texts, as arrays with an item for each entity of each list, in the order of their ranks.

    Texts, units, ranks, entities and roles are numbered from 0.
    """

    text: Any
    unit: Any
    rank: Any
    entity: Any
    role: Any
    is_focus: Any


class Evidence(NamedTuple):
    """All that a metric can see of a text, with one entry per unit. It holds no ids and no order.

    What the text lacks is None, except that missing CF lists are empty. `relations` has (satellite, nucleus)
    as numbers of units, and `scores` each stored feature's table.
    """

    cf_lists: Sequence[Sequence[str]]
    focus: str | None = None
    roles: Sequence[Sequence[str] | None] | None = None
    predicates: Sequence[str | None] | None = None
    arguments: Sequence[Sequence[str]] | None = None
    sentences: Sequence[str] | None = None
    relations: Sequence[tuple[int, int]] | None = None
    scores: Mapping[str, PairScores] | None = None

    @property
    def size(self) -> int:
        return len(self.cf_lists)


def sentence_starts(sizes: Sequence[int] | None) -> frozenset[int]:
    """The places, counted from 0, of the units that begin a sentence. There are none without `sentence_sizes`."""
    return frozenset(accumulate(sizes[:-1], initial=0)) if sizes else frozenset()


def meta_json(meta: dict[str, object]) -> str:
    """The one spelling of a text's metadata, so that equal content has an equal digest."""
    return _encode_meta(meta) if meta else "{}"


_encode_meta = json.JSONEncoder(sort_keys=True, ensure_ascii=False, allow_nan=False).encode
_encode = json.JSONEncoder(check_circular=False).encode
_BLAKE2B = hashlib.blake2b(digest_size=8)  # to copy it is quicker than to make another


def digest(*content: object) -> int:
    """63 bits that stand for `content`. Databases hold these, so the recipe must never change."""
    return digest_of_json(_encode(content))


def digest_of_json(content: str) -> int:
    """`digest`, for content that is spelt as `json.dumps` spells a list."""
    hasher = _BLAKE2B.copy()
    hasher.update(content.encode())
    return int.from_bytes(hasher.digest()) >> 1


def failure_cause(ordering: Sequence[str], units: Sequence[str]) -> str | None:
    """The gravest fault of an ordering that should hold each of `units` once, or None."""
    if not ordering:
        return EMPTY
    if not set(units).issuperset(ordering):
        return UNKNOWN_UNIT
    if len(set(ordering)) < len(ordering):
        return REPEATED_UNIT
    return OMITTED_UNIT if len(ordering) < len(units) else None


def permutation_fault(ordering: Sequence[str], units: Sequence[str]) -> str | None:
    """What keeps `ordering` from holding each of `units` once, or None."""
    given, known = set(ordering), set(units)
    if len(ordering) == len(units) and given == known:
        return None
    faults = {
        "has the unknown unit": [unit for unit in dict.fromkeys(ordering) if unit not in known],
        "repeats the unit": [unit for unit, times in Counter(ordering).items() if times > 1],
        "is missing the unit": [unit for unit in units if unit not in given],
    }
    return " and ".join(
        f"{fault}{'s' if len(ids) > 1 else ''} {listing(map(quoted, ids), 4)}" for fault, ids in faults.items() if ids
    )
