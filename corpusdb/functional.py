"""The computations on one text that need no database."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from corpusdb.arguments import checked
from corpusdb.coherence import layers
from corpusdb.coherence.centering.transitions import Transition, follow, infer_page_focus
from corpusdb.coherence.features.scorer import Scorer
from corpusdb.coherence.metrics.specs import Known, read_specs
from corpusdb.errors import InputError, LimitError, UsageError
from corpusdb.model import FIXED, ROLES, Evidence
from corpusdb.settings import EXACT_LIMITS, Settings, check_range
from corpusdb.words import quoted

if TYPE_CHECKING:
    from corpusdb.search.costs import Scoring
    from corpusdb.search.space import Space

Lists = Sequence[Any]  # of a list for each unit, which `_are_lists` checks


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
    score: tuple[float, ...]


@dataclass(frozen=True)
class BestOrders:
    """`orders` holds the first of the `count` best orderings, as indices into the CF lists.

    `before[a][b]` is the share of all of them that put a before b, and `tau` their mean τ with the listed order.
    """

    count: int
    score: tuple[float, ...]
    orders: list[tuple[int, ...]]
    before: list[list[float]]
    tau: float | None


def _are_lists(given: Lists) -> bool:
    """Whether it holds a list of hashable items for each unit."""
    try:
        return all(not isinstance(own, str) and len(own) >= len(set(own)) for own in given)
    except TypeError:
        return False


def _evidence(cf_lists: Lists, page_focus: Any, roles: Lists | None = None) -> Evidence:
    if not len(cf_lists) or not _are_lists(cf_lists) or any(len(set(cf)) < len(cf) for cf in cf_lists):
        raise InputError("Give one CF list per unit, each a list of entities without repeats: [['a', 'b'], ['b']].")
    if roles is not None:
        roles = [list(own) if isinstance(own, str) else own for own in roles]
        fit = _are_lists(roles) and list(map(len, roles)) == list(map(len, cf_lists))
        if not fit or not set(ROLES).issuperset(role for own in roles for role in own):
            raise InputError("`roles` must hold S, O or X for each entity of each CF list.")
    lists = [list(cf) for cf in cf_lists]
    if len({isinstance(entity, str) for cf in lists for entity in cf}) > 1:
        raise InputError("The entities of the CF lists mix strings and numbers. Make them all strings.")
    return Evidence(lists, infer_page_focus(lists) if page_focus is None else page_focus, roles)


def _prepare(evidence: Evidence, spec: str | Scorer) -> tuple["Space", "Scoring"]:
    from corpusdb.search.space import Space

    metrics = read_specs([spec], Known())
    if len(metrics) > 1:
        raise UsageError(f"{quoted(spec)} names several metrics. Give one.")
    has = [layers.UNITS, layers.CF, layers.FOCUS]
    if evidence.roles is not None:
        has.append(layers.ROLES)
    lacks = layers.first_missing(metrics[0].needs, has)
    if lacks == layers.ROLES:
        raise InputError(f"{metrics[0].formula} needs roles. Pass `roles`, with S, O or X for each entity.")
    if lacks:
        raise InputError(f"{metrics[0].formula} needs {layers.describe(lacks)[0]}. Use a database: see `connect`.")
    space = Space(evidence)
    return space, space.scoring(metrics[0])


@checked
def transitions(cf_lists: Lists, *, page_focus: str | int | None = None) -> list[Transition]:
    """How each unit after the first follows the one before it.

    Args:
        cf_lists: each unit's entities, ranked, in the order of the text.
        page_focus: the entity that the text describes. By default, the one that is most often CP.

    Example:
        >>> [step.name for step in corpusdb.transitions([["ann"], ["ann", "boat"], ["boat"], ["sea"]])]
        ['continue', 'smooth_shift', 'nocb']
    """
    evidence = _evidence(cf_lists, page_focus)
    return follow(evidence.cf_lists, evidence.focus)


@checked
def classify(
    cf_lists: Lists,
    metric: str | Scorer = "M.NOCB",
    *,
    start: str = FIXED,
    page_focus: str | int | None = None,
    roles: Lists | None = None,
    exact_up_to: int = Settings.exact_up_to,
    samples: int = Settings.samples,
    seed: int = Settings.seed,
) -> Classification:
    """Where the listed order stands among all the orderings of its units.

    Args:
        cf_lists: each unit's entities, ranked, in the order of the text.
        metric: a built-in name, a formula, 'NAME=FORMULA', '@FILE' or a `Scorer`.
        start: `fixed` keeps the first unit first, and `free` does not.
        page_focus: the entity that the text describes. By default, the one that is most often CP.
        roles: S, O or X for each entity of each CF list, for the features that need them.
        exact_up_to: the most units that are counted exactly. A longer text is sampled.
        samples: how many orderings of such a text to draw.
        seed: their seed.

    Example:
        >>> counts = corpusdb.classify([["ann"], ["ann", "boat"], ["boat", "sea"], ["sea"]])
        >>> counts.better, counts.equal, counts.worse
        (0, 1, 5)
    """
    from corpusdb.search.estimators import Estimator

    settings = Settings(start=start, exact_up_to=exact_up_to, samples=samples, seed=seed)
    space, scoring = _prepare(_evidence(cf_lists, page_focus, roles), metric)
    [own] = scoring.score([range(space.size)]).tolist()
    [[estimate]] = Estimator(settings).estimate(space, [scoring], [[own]], 0 if start == FIXED else None)
    counts = (estimate.better, estimate.equal, estimate.worse)
    return Classification(*counts, float(estimate.rate), *estimate.interval, estimate.method, scoring.parts(own))


@checked
def best_orders(
    cf_lists: Lists,
    metric: str | Scorer = "M.NOCB",
    *,
    start: str = FIXED,
    page_focus: str | int | None = None,
    roles: Lists | None = None,
    limit: int = 1000,
) -> BestOrders:
    """The orderings with the best score, exactly.

    Args:
        cf_lists: each unit's entities, ranked.
        metric, start, page_focus, roles: as for `classify`.
        limit: how many of the best orderings to spell out.

    Example:
        >>> corpusdb.best_orders([["ann"], ["sea"], ["boat", "sea"], ["ann", "boat"]]).orders
        [(0, 3, 2, 1)]
    """
    from corpusdb.search import best_orders as search

    Settings(start=start)
    check_range("limit", limit, 0, 10**6)
    space, scoring = _prepare(_evidence(cf_lists, page_focus, roles), metric)
    longest = min(EXACT_LIMITS[start], scoring.metric.searched_up_to)
    if space.size > longest:
        raise LimitError(f"BestOrders are exact up to {longest} units. For longer texts use `order`.")
    first = 0 if start == FIXED else None
    best = search.summary(space, scoring, first)
    orders = []
    if limit:
        lowest = search.lowest(space, scoring, first, limit=min(limit, best.orders), exact_up_to=longest, seed=0)
        orders = sorted(order for _, order in lowest.orderings)
    tau = float(best.mean_signs.mean()) if space.size > 1 else None
    before = _shares_before(best.mean_signs.tolist(), space.size)
    return BestOrders(best.orders, scoring.parts(best.score), orders, before, tau)


def _shares_before(mean_signs: list[float], size: int) -> list[list[float]]:
    before = [[0.0] * size for _ in range(size)]
    for (a, b), sign in zip(itertools.combinations(range(size), 2), mean_signs, strict=True):
        before[a][b], before[b][a] = (1 + sign) / 2, (1 - sign) / 2
    return before


@checked
def kendall_tau(a: str | Sequence[Hashable], b: str | Sequence[Hashable]) -> float:
    """Kendall's τ between two orderings of the same units.

    Args:
        a, b: the units in order. These are lists of units, not of positions.

    Example:
        >>> corpusdb.kendall_tau("abcde", "abced")
        0.8
    """
    place = {unit: at for at, unit in enumerate(b)}
    if len(a) < 2 or not len(a) == len(b) == len(place) or set(a) != place.keys():
        raise InputError("τ needs two orderings of the same units, at least two, each listed once.")
    places, pairs = [place[unit] for unit in a], len(a) * (len(a) - 1) // 2
    inversions = sum(later < own for at, own in enumerate(places) for later in places[at + 1 :])
    return (pairs - 2 * inversions) / pairs
