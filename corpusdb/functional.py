"""The computations on one text that need no database."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from corpusdb.centering.transitions import Transition, follow, infer_page_focus
from corpusdb.errors import InputError, LimitError, NotFoundError
from corpusdb.metrics.formulas import BUILT_IN, Metric, parse_formula
from corpusdb.model import FIXED, ROLES, Evidence
from corpusdb.settings import EXACT_LIMITS, Settings, check_range
from corpusdb.words import quoted, suggestion

if TYPE_CHECKING:
    from corpusdb.search.space import Costs, Space

Lists = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Classification:
    """How many orderings, or samples, score better than, equal to and worse than the listed one."""

    better: int
    equal: int
    worse: int
    rate: float
    rate_low: float
    rate_high: float
    method: str
    score: tuple[int, ...]


@dataclass(frozen=True)
class BestOrders:
    """`orders` holds the first of the `count` best orderings, as indices into the CF lists.

    `before[a][b]` is the share of all of them that put a before b, and `tau` their mean τ with the listed order.
    """

    count: int
    score: tuple[int, ...]
    orders: list[tuple[int, ...]]
    before: list[list[float]]
    tau: float | None


def _annotation(cf_lists: Lists, page_focus: str | None, roles: Lists | None = None) -> Evidence:
    if not len(cf_lists) or any(cf is None or isinstance(cf, str) or len(set(cf)) < len(cf) for cf in cf_lists):
        raise InputError("Give one CF list per unit, each a list of entities without repeats: [['a', 'b'], ['b']].")
    if roles is not None and (
        list(map(len, roles)) != list(map(len, cf_lists)) or not set(ROLES).issuperset(r for own in roles for r in own)
    ):
        raise InputError("`roles` must hold S, O or X for each entity of each CF list.")
    return Evidence(cf_lists, infer_page_focus(cf_lists) if page_focus is None else page_focus, roles)


def _prepare(annotation: Evidence, spec: str) -> tuple["Space", "Costs"]:
    from corpusdb.search.space import Space

    if spec.upper() not in BUILT_IN and "." in spec[:3] and not spec[0].isdigit():
        raise NotFoundError(f"There is no metric {quoted(spec)}. {suggestion(spec, BUILT_IN)}")
    metric = BUILT_IN.get(spec.upper()) or Metric(spec, parse_formula(spec.rpartition("=")[2]))
    if metric.uses_roles and annotation.roles is None:
        raise InputError("The grid_ features need roles. Pass `roles`, with S, O or X for each entity.")
    space = Space(annotation)
    return space, space.costs(metric)


def transitions(cf_lists: Lists, *, page_focus: str | None = None) -> list[Transition]:
    """How each unit after the first follows the one before it."""
    return follow(cf_lists, _annotation(cf_lists, page_focus).focus)


def classify(
    cf_lists: Lists,
    metric: str = "M.NOCB",
    *,
    start: str = FIXED,
    page_focus: str | None = None,
    roles: Lists | None = None,
    exact_up_to: int = Settings.exact_up_to,
    samples: int = Settings.samples,
    seed: int = Settings.seed,
) -> Classification:
    """Where the listed order stands in its search space. `metric` is a built-in name or a formula."""
    from corpusdb.search import estimators
    from corpusdb.stats.intervals import rate_interval

    Settings(start=start, exact_up_to=exact_up_to, samples=samples, seed=seed)
    space, costs = _prepare(_annotation(cf_lists, page_focus, roles), metric)
    own = costs.score([range(space.size)]).tolist()
    [[counts]] = estimators.classify(space, [costs], [own], 0 if start == FIXED else None, exact_up_to, samples, seed)
    rate, is_exact = float(estimators.rate(counts)), space.size <= exact_up_to
    interval = (rate, rate) if is_exact else rate_interval(*counts[:2], samples)
    return Classification(*counts, rate, *interval, "exact" if is_exact else "sampled", costs.parts(own[0]))


def best_orders(
    cf_lists: Lists,
    metric: str = "M.NOCB",
    *,
    start: str = FIXED,
    page_focus: str | None = None,
    roles: Lists | None = None,
    limit: int = 1000,
) -> BestOrders:
    """The orderings with the best score, exactly. `limit` is how many of them to spell out."""
    from corpusdb.search import best
    from corpusdb.search.merged_space import MergedSpace

    Settings(start=start)
    check_range("limit", limit, 0, 10**6)
    if len(cf_lists) > EXACT_LIMITS[start]:
        raise LimitError(f"BestOrders are exact up to {EXACT_LIMITS[start]} units. For longer texts use `order`.")
    space, costs = _prepare(_annotation(cf_lists, page_focus, roles), metric)
    merged, n = MergedSpace(costs, 0 if start == FIXED else None), space.size
    score, number, mean_signs = best.summary(merged)
    orders = [order for _, order in best.top(merged, min(limit, number), space.by_content(), 0)[1]] if limit else []
    before, rest = [[0.0] * n for _ in range(n)], iter(mean_signs.tolist())
    for a in range(n):
        for b, lean in zip(range(a + 1, n), rest, strict=False):
            before[a][b], before[b][a] = (1 + lean) / 2, (1 - lean) / 2
    return BestOrders(number, costs.parts(score), sorted(orders), before, float(mean_signs.mean()) if n > 1 else None)


def kendall_tau(a: Sequence[Hashable], b: Sequence[Hashable]) -> float:
    """Kendall's τ between two orderings of the same units. They are lists of units, not of positions."""
    place = {unit: at for at, unit in enumerate(b)}
    if len(a) < 2 or not len(a) == len(b) == len(place) or set(a) != place.keys():
        raise InputError("τ needs two orderings of the same units, at least two, each listed once.")
    places, pairs = [place[unit] for unit in a], len(a) * (len(a) - 1) // 2
    inversions = sum(later < own for at, own in enumerate(places) for later in places[at + 1 :])
    return (pairs - 2 * inversions) / pairs
