"""One text under one metric: its best orderings, and any ordering spelt out unit by unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corpusdb.centering.transitions import follow
from corpusdb.formats.table_export import wording
from corpusdb.metrics.formulas import Metric
from corpusdb.model import FIXED, FREE, Text, digest
from corpusdb.settings import EXACT_LIMITS, Settings
from corpusdb.store.corpora import Scorable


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


def why_unscorable(text: Text, scorable: Scorable, metric: Metric) -> str | None:
    """A cause, as `text_status` names it."""
    if any(unit.cf is None for unit in text.units):
        return "not_annotated"
    if metric.uses_roles and scorable.evidence.roles is None:
        return "no_roles"
    return "no_facts" if metric.uses_predicates and scorable.evidence.predicates is None else None


class Search(NamedTuple):
    """The lowest orderings found, as (score, unit ids). A heuristic search has a `bound` and no `best_orders`."""

    orderings: list[tuple[tuple[int, ...], list[str]]]
    best_orders: int | None
    bound: tuple[int, ...] | None

    @property
    def proven(self) -> bool:
        return self.bound is None or self.bound == self.orderings[0][0]


def search(text: Scorable, metric: Metric, first_id: str | None, limit: int, settings: Settings) -> Search:
    from corpusdb.search import best, heuristic
    from corpusdb.search.merged_space import MergedSpace
    from corpusdb.search.space import Space

    space = Space(text.evidence)
    costs, seed = space.costs(metric), digest("order", settings.seed, text.name)
    first = None if first_id is None else text.unit_ids.index(first_id)
    number = bound = None
    if space.size <= min(settings.exact_up_to, EXACT_LIMITS[FREE if first is None else FIXED]):
        number, found = best.top(MergedSpace(costs, first), limit, space.by_content(), seed)
    else:
        found = heuristic.search(space, costs, first, limit, seed)
        bound = costs.parts(heuristic.lower_bound(costs, first)) if space.size > 1 else costs.parts(0)
    orderings = [(costs.parts(score), [text.unit_ids[unit] for unit in order]) for score, order in found]
    return Search(orderings, number, bound)
