"""The linear relaxation of a programme in zeros and ones, and what it proves.

HiGHS works in floating point, within tolerances that may exceed the difference between two scores. So none of its
verdicts is believed. Any multipliers for the constraints give a valid bound, and HiGHS only suggests good ones: the
bound is then worked out in whole numbers (Neumaier & Shcherbina 2004). A poor answer can cost a proof, but cannot make
a false one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from corpusdb.arrays import Array
from corpusdb.search import progress

TOLERANCE = 1e-6  # within which a value counts as whole
BROKEN = 1e-4  # by which a constraint must be exceeded to be worth adding
_LARGEST_COST = 2**27  # that HiGHS is given; larger costs are scaled down
# Work is counted such that a unit takes some nanoseconds.
_SET_UP_WORK = 1_000_000  # for a relaxation, however small it is
_ENTRY_WORK = 40  # for each of its variables and coefficients
_PIVOT_WORK = 4  # for each of its variables and constraints, in each pivot
_SOLVED, _INFEASIBLE = 0, 2


class Constraints(NamedTuple):
    """Constraints in whole numbers: `matrix @ x` equals `limits`, or is at most that."""

    matrix: sparse.csr_array
    limits: Array

    @classmethod
    def of(cls, rows: Array, columns: Array, values: Array | int, limits: Array, width: int) -> "Constraints":
        """From the row, the column and the value of each coefficient."""
        entries = np.broadcast_to(values, rows.shape).astype(np.int64)
        return cls(sparse.csr_array((entries, (rows, columns)), (len(limits), width)), limits.astype(np.int64))

    @classmethod
    def each(cls, rows: Sequence[tuple[Array, Array]], limits: Array, width: int) -> "Constraints":
        """From the columns and the values of each row."""
        columns, values = np.hstack([np.zeros((2, 0), np.int64), *rows])
        return cls.of(np.repeat(np.arange(len(rows)), [len(own) for own, _ in rows]), columns, values, limits, width)

    @classmethod
    def stack(cls, blocks: Sequence["Constraints"], width: int) -> "Constraints":
        """Several blocks as one. A narrower block is of the first variables."""
        matrices = [sparse.csr_array((0, width), dtype=np.int64)]
        matrices += [sparse.csr_array((m.data, m.indices, m.indptr), (m.shape[0], width)) for m, _ in blocks]
        limits = [np.zeros(0, np.int64), *(block.limits for block in blocks)]
        return cls(sparse.vstack(matrices, "csr"), np.concatenate(limits))

    def only(self, kept: Array) -> "Constraints":
        return Constraints(self.matrix[np.flatnonzero(kept)], self.limits[kept])


class Region(NamedTuple):
    """The solutions that keep to some `cuts`, with each variable between its `lower` and `upper` value.

    HiGHS is given only the `active` variables. The others stay at `lower` until they would lower the cost.
    """

    lower: Array
    upper: Array
    cuts: Constraints
    active: Array


class Certificate(NamedTuple):
    """Every solution in a region costs at least `total / scale`.

    It costs `abs(reduced) / scale` more for each variable that is 1 though `reduced` is positive, or 0 though that is
    negative.
    """

    total: int
    reduced: Array
    scale: int

    @property
    def bound(self) -> int:
        return -(-self.total // self.scale)

    def narrowed(self, region: Region, most: int) -> Region:
        """The region with those variables settled that have one value in all its solutions that cost up to `most`."""
        room = min(most * self.scale - self.total, 2**62)
        settled = (region.lower < region.upper) & (abs(self.reduced) > room)
        lower, upper = region.lower | (settled & (self.reduced < 0)), region.upper & ~(settled & (self.reduced > 0))
        return region._replace(lower=lower, upper=upper)


def certify(costs: Array, rows: Constraints, multipliers: Array, region: Region) -> Certificate:
    """The bound that follows from any multipliers, of which those of inequalities must not be positive."""
    largest = float((abs(costs) + abs(rows.matrix).T @ (abs(multipliers) + 1)).max())
    if not largest < 2**61:
        multipliers, largest = np.zeros(len(multipliers)), float(abs(costs).max())
    largest = max(largest, abs(multipliers).max(initial=1))
    scale = 2 ** max(0, 61 - math.ceil(math.log2(largest)))  # as fine as can be without overflow
    whole = np.rint(multipliers * scale).astype(np.int64)
    reduced = costs * scale - rows.matrix.T @ whole
    total = sum(multiplier * limit for multiplier, limit in zip(whole.tolist(), rows.limits.tolist(), strict=True))
    total += sum(reduced[np.where(reduced < 0, region.upper, region.lower)].tolist())
    return Certificate(total, reduced, scale)


class Budget:
    """The work that is left. It is counted from the relaxations' sizes and pivots, so no clock decides a result."""

    def __init__(self, work: int) -> None:
        self.work, self.spent = work, 0

    @property
    def left(self) -> int:
        return self.work - self.spent

    def spend(self, work: int) -> None:
        self.spent += work
        progress.advance(work / self.work)


class Relaxed(NamedTuple):
    """A relaxation's best `values`.

    They are None if the active variables cannot meet the constraints. `certificate` is then for costs of 0, so that a
    bound above 0 shows the whole region to be empty.
    """

    values: Array | None
    certificate: Certificate


def relax(costs: Array, equations: Constraints, region: Region, budget: Budget) -> Relaxed | None:
    """Solve a region's relaxation. None says that the budget is spent, or that HiGHS has failed."""
    rows = Constraints.stack([equations, region.cuts], len(costs))
    free = np.flatnonzero(region.active & (region.lower < region.upper))
    matrix, room = rows.matrix[:, free], rows.limits - rows.matrix @ region.lower.astype(np.int64)
    status, values, multipliers = _highs(costs[free], matrix, room, len(equations.limits), budget)
    if status == _SOLVED:
        solution = region.lower.astype(float)
        solution[free] = values
        return Relaxed(solution, certify(costs, rows, multipliers, region))
    if status != _INFEASIBLE:
        return None
    # One more variable, which alone meets every constraint, and of which as little as possible is used.
    matrix = sparse.hstack([matrix, sparse.csr_array(room[:, None])], "csr")
    status, _, multipliers = _highs(np.append(np.zeros(len(free)), 1), matrix, room, len(equations.limits), budget)
    return Relaxed(None, certify(np.zeros_like(costs), rows, multipliers, region)) if status == _SOLVED else None


def _highs(
    costs: Array, matrix: sparse.csr_array, limits: Array, equations: int, budget: Budget
) -> tuple[int | None, Array, Array]:
    """The status, the values and the multipliers. The first rows are equations."""
    nothing = np.zeros(0)
    budget.spend(_SET_UP_WORK + _ENTRY_WORK * (matrix.nnz + len(costs)))
    if budget.left <= 0:
        return None, nothing, nothing
    if not len(costs):
        is_met = not limits[:equations].any() and (limits[equations:] >= 0).all()
        return _SOLVED if is_met else _INFEASIBLE, nothing, np.zeros(len(limits))
    unit = max(1.0, abs(costs).max() / _LARGEST_COST)
    pivot_work = _PIVOT_WORK * sum(matrix.shape)
    answer = linprog(
        costs / unit,
        A_eq=matrix[:equations],
        b_eq=limits[:equations],
        A_ub=matrix[equations:],
        b_ub=limits[equations:],
        bounds=(0, 1),
        method="highs-ds",
        options={"maxiter": min(budget.left // pivot_work + 1, 2**31 - 1), "presolve": False},
    )
    budget.spend(answer.nit * pivot_work)
    if answer.status != _SOLVED:
        return answer.status, nothing, nothing
    return _SOLVED, answer.x, unit * np.append(answer.eqlin.marginals, np.minimum(answer.ineqlin.marginals, 0))
