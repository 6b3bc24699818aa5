"""One text: any ordering of it spelt out unit by unit, and its best orderings under a metric."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.coherence.centering.transitions import Transition, follow
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.formats.blanks import wording
from corpusdb.model import Text, Unit, digest
from corpusdb.settings import Settings
from corpusdb.store.contents import Scorable


@dataclass(frozen=True)
class Step:
    """A unit in its place. `sentence` falls back on its fact. `forms` has the words that name its entities."""

    unit: str
    sentence: str | None
    cf: list[str] | None
    forms: dict[str, str]
    cb: str | None
    transition: str | None
    violations: list[str]


def _step(unit: Unit, transition: Transition | None) -> Step:
    return Step(
        unit=unit.id,
        sentence=wording(unit) if unit.sentence or unit.fact else None,
        cf=None if unit.cf is None else list(unit.cf),
        forms={mention.entity: mention.form for mention in reversed(unit.mentions) if mention.form},
        cb=transition.cb if transition else None,
        transition=transition.name if transition else None,
        violations=list(transition.violations) if transition else [],
    )


def listed(text: Text) -> list[Step]:
    """The units as they are listed, without transitions."""
    return [_step(unit, None) for unit in text.units]


def steps(text: Text, order: Sequence[str], focus: str | None) -> list[Step]:
    by_id = {unit.id: unit for unit in text.units}
    units = [by_id[unit] for unit in order]
    if any(unit.cf is None for unit in units):
        return [_step(unit, None) for unit in units]
    transitions = [None, *follow([unit.cf or () for unit in units], focus)]
    return [_step(unit, transition) for unit, transition in zip(units, transitions, strict=True)]


class Search(NamedTuple):
    """The lowest orderings found, as (score, unit ids). The other fields are those of `search.best_orders.Lowest`."""

    orderings: list[tuple[tuple[float, ...], list[str]]]
    best_orders: int | None
    bound: tuple[float, ...] | None
    proven: bool


def gap(score: Sequence[float], bound: Sequence[float]) -> list[float]:
    """How far a score may be from the best. Only the first part that differs counts, so the others are given as 0."""
    gaps = [round(own - least, 10) for own, least in zip(score, bound, strict=True)]
    return [0 if any(gaps[:at]) else each for at, each in enumerate(gaps)]


def search_seed(text: Scorable, settings: Settings) -> int:
    return digest("order", settings.seed, text.name)


def score(text: Scorable, metric: Metric, order: Sequence[str]) -> tuple[float, ...]:
    from corpusdb.search.space import Space

    scoring = Space(text.evidence).scoring(metric)
    [packed] = scoring.score([[text.unit_ids.index(unit) for unit in order]]).tolist()
    return scoring.parts(packed)


def search(text: Scorable, metric: Metric, first_id: str | None, limit: int, settings: Settings) -> Search:
    from corpusdb.search import best_orders
    from corpusdb.search.space import Space

    space = Space(text.evidence)
    scoring, seed = space.scoring(metric), search_seed(text, settings)
    first = None if first_id is None else text.unit_ids.index(first_id)
    lowest = best_orders.lowest(
        space, scoring, first, limit=limit, exact_up_to=settings.exact_up_to, seed=seed, effort=settings.effort
    )
    orderings = [(scoring.parts(score), [text.unit_ids[unit] for unit in order]) for score, order in lowest.orderings]
    bound = None if lowest.bound is None else scoring.parts(lowest.bound)
    return Search(orderings, lowest.best_orders, bound, lowest.proven)
