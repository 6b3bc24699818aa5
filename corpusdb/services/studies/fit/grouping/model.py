"""A log-linear model of groupings: the probability of one grows with the sum of its cues' weights."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import Sizes, Unit
from corpusdb.services.studies.fit.grouping import search
from corpusdb.services.studies.fit.grouping.cues import (
    COUNTED_UP_TO,
    ENTITIES,
    SIZE,
    TIERS,
    WORDS,
    OrderingCues,
    count_cues,
    size_cue,
)
from corpusdb.services.studies.fit.grouping.search import Lattice

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The precision of the Gaussian prior on each tier's weights.
PENALTIES = {SIZE: 1.0, ENTITIES: 5.0, WORDS: 12.0}
_AT_ONCE = 500  # orderings whose cues are in memory together, where nothing is learnt
_DECIMALS = 4  # of a weight; further ones would differ from one processor to another


class _Batch(NamedTuple):
    """Some orderings, by their numbers. `cues` has a row for each choice in each, and a column per cue.

    Those whose `lengths` fall short of `units` are padded with sentences of one unit, which have no cues.
    """

    members: Array
    lengths: Array
    units: int
    longest: int
    cues: "csr_array"

    def scores(self, weights: Array) -> Lattice:
        rows = (self.cues @ weights).reshape(len(self.members), -1)
        by_unit, counts = np.hsplit(rows, [self.units * (1 + self.longest)])
        by_unit = by_unit.reshape(len(rows), self.units, -1)
        sentences = by_unit[:, :, 1:] + by_unit[:, :, :1]
        last_units = np.add.outer(np.arange(self.units), np.arange(1, self.longest))
        sentences[:, :, 1:][last_units >= self.lengths[:, None, None]] = -np.inf
        return Lattice(sentences, counts)

    def totals(self, taken: Lattice) -> Array:
        """How often each cue holds, if each choice is taken so often. A cut is taken with any sentence after it."""
        by_unit = np.concatenate([taken.sentences.sum(axis=2, keepdims=True), taken.sentences], axis=2)
        return np.hstack([by_unit.reshape(len(self.members), -1), taken.counts]).ravel() @ self.cues

    def keep(self, chosen: Array) -> "_Batch":
        """The batch without the orderings that a mask over all of them leaves out."""
        kept = chosen[self.members]
        rows = np.repeat(kept, self.cues.shape[0] // len(kept))
        return self._replace(members=self.members[kept], lengths=self.lengths[kept], cues=self.cues[rows])

    def tally(self, groupings: Sequence[Sequence[Sizes]]) -> Lattice:
        """How often each choice is taken in the groupings that each ordering has."""
        members, counts = len(self.members), len(count_cues(self.units))
        taken = Lattice(np.zeros((members, self.units, self.longest)), np.zeros((members, counts)))
        for row, member in enumerate(self.members.tolist()):
            for sizes in groupings[member]:
                for end, size in zip(accumulate(sizes), sizes, strict=True):
                    taken.sentences[row, end - size, size - 1] += 1
                taken.counts[row, len(sizes) % counts] += 1
        return taken


class CueTable:
    """The cues of every way to cut some orderings into sentences of up to `longest` units. Weights follow `names`."""

    def __init__(self, orderings: Sequence[Sequence[Unit]], longest: int) -> None:
        from scipy.sparse import csr_array

        self.size = len(orderings)
        lengths = np.array(list(map(len, orderings)))
        # A batch takes a step for each unit, so long orderings of about the same length share one.
        batch_of = np.where(lengths > COUNTED_UP_TO, 2 ** np.ceil(np.log2(lengths)), lengths)
        numbers: dict[str, int] = defaultdict(count().__next__)
        found = []
        for members in (np.flatnonzero(batch_of == batch) for batch in np.unique(batch_of)):
            units, columns, ends = int(lengths[members].max()), list[int](), [0]
            for member in members.tolist():
                for cues in _choices(orderings[member], units, min(longest, units)):
                    columns += map(numbers.__getitem__, cues)
                    ends.append(len(columns))
            found.append((members, units, (np.ones(len(columns)), np.array(columns, int), np.array(ends))))
        self.names = list(numbers)
        self._batches = [
            _Batch(own, lengths[own], n, min(longest, n), csr_array(cells, (len(cells[2]) - 1, len(numbers))))
            for own, n, cells in found
        ]

    def best(self, weights: Array) -> list[Sizes]:
        found: dict[int, Sizes] = {}
        for batch in self._batches:
            padded = search.best(batch.scores(weights))
            for member, padding, sizes in zip(batch.members.tolist(), batch.units - batch.lengths, padded, strict=True):
                found[member] = sizes[: len(sizes) - padding]
        return [found[number] for number in range(self.size)]

    def learn(self, groupings: Sequence[Sequence[Sizes]], chosen: Array) -> tuple[Array, Array]:
        """The weights of all cues and of sizes alone, from the groupings of the orderings that a mask has chosen.

        The words come last, and only correct what the other cues make of the data. So they take no weight from
        those, and a text whose predicates are all new is cut as if no predicate had been learnt.
        """
        from scipy.optimize import minimize

        batches = [batch.keep(chosen) for batch in self._batches if chosen[batch.members].any()]
        observed = sum((batch.totals(batch.tally(groupings)) for batch in batches), np.zeros(len(self.names)))
        writers = np.array(list(map(len, groupings)))
        tiers = np.array([next(tier for tier in TIERS if name.startswith(tier)) for name in self.names])
        penalties = np.array([PENALTIES[tier] for tier in tiers])

        def fit(start: Array, is_free: Array) -> Array:
            weights = start.copy()
            # A common cue needs far smaller steps than a rare one, and the optimiser is much quicker for knowing it.
            scale = 1 / np.sqrt(penalties + observed / 8)[is_free]

            def loss(scaled: Array) -> tuple[float, Array]:
                weights[is_free] = scaled * scale
                total, slope = weights @ (penalties * weights / 2 - observed), penalties * weights - observed
                for batch in batches:
                    log_partition, (sentences, counts) = search.probabilities(batch.scores(weights))
                    times = writers[batch.members]
                    total += times @ log_partition
                    slope += batch.totals(Lattice(sentences * times[:, None, None], counts * times[:, None]))
                return total, slope[is_free] * scale

            if is_free.any():
                found = minimize(loss, start[is_free] / scale, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
                weights[is_free] = found.x * scale
            return weights.round(_DECIMALS)

        of_sizes = fit(np.zeros(len(self.names)), tiers == SIZE)
        return fit(fit(of_sizes, tiers != WORDS), tiers == WORDS), of_sizes


def _choices(units: Sequence[Unit], padded_to: int, longest: int) -> Iterator[Iterable[str]]:
    """The cues of each row of a `_Batch`: for each unit, the cut before it and its sentences; and then the counts."""
    cues = OrderingCues(units)
    for start in range(padded_to):
        yield cues.of_cut(start) if 0 < start < len(units) else ()
        for end in range(start + 1, start + 1 + longest):
            yield cues.of_sentence(start, end) if end <= len(units) else ()
    yield from count_cues(len(units))


def best_groupings(orderings: Sequence[Sequence[Unit]], weights: Mapping[str, float]) -> list[Sizes]:
    """Each ordering's best grouping. No sentence is longer than the longest that the weights were learnt from."""
    longest = next(size for size in count(1) if size_cue(size + 1) not in weights)
    found = []
    for start in range(0, len(orderings), _AT_ONCE):
        table = CueTable(orderings[start : start + _AT_ONCE], longest)
        found += table.best(np.array([weights.get(name, 0.0) for name in table.names]))
    return found
