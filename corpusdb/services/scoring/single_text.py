"""One text under one metric: its best orderings, and any ordering spelt out unit by unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.centering.transitions import follow
from corpusdb.formats.table_export import wording
from corpusdb.metrics.metric import Metric
from corpusdb.model import Text, digest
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


def steps(text: Text, order: Sequence[str], focus: str | None) -> list[Step]:
    by_id = {unit.id: unit for unit in text.units}
    units = [by_id[unit] for unit in order]
    annotated = all(unit.cf is not None for unit in units)
    transitions = [None, *follow([unit.cf or () for unit in units], focus)] if annotated else [None] * len(units)
    return [
        Step(
            unit.id,
            wording(unit) if unit.sentence or unit.fact else None,
            None if unit.cf is None else list(unit.cf),
            {mention.entity: mention.form for mention in reversed(unit.mentions) if mention.form},
            found.cb if found else None,
            found.name if found else None,
            list(found.violations) if found else [],
        )
        for unit, found in zip(units, transitions, strict=True)
    ]


class Search(NamedTuple):
    """The lowest orderings found, as (score, unit ids). Only an exact search knows the number of `best_orders`."""

    orderings: list[tuple[tuple[float, ...], list[str]]]
    best_orders: int | None
    bound: tuple[float, ...] | None
    proven: bool


def search(text: Scorable, metric: Metric, first_id: str | None, limit: int, settings: Settings) -> Search:
    from corpusdb.search import best_orders
    from corpusdb.search.space import Space

    space = Space(text.evidence)
    scoring, seed = space.scoring(metric), digest("order", settings.seed, text.name)
    first = None if first_id is None else text.unit_ids.index(first_id)
    found = best_orders.lowest(space, scoring, first, limit=limit, exact_up_to=settings.exact_up_to, seed=seed)
    orderings = [(scoring.parts(score), [text.unit_ids[unit] for unit in order]) for score, order in found.orderings]
    bound = None if found.bound is None else scoring.parts(found.bound)
    return Search(orderings, found.best_orders, bound, found.proven)
