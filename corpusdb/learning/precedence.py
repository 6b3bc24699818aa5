"""How strongly people put one predicate before another.

A *lean* runs from -1 (a never comes before b) to 1 (always). A pair's lean is its observed mean, shrunk
toward the difference of two least-squares *lateness* scores, which is all that an unseen pair has.
"""

import numpy as np

from corpusdb.arrays import Array

_PRIOR = 1.0  # texts' worth of weight that the back-off has in a pair's lean
_RIDGE = 1.0  # the same for the middle, in a predicate's lateness


class Leans:
    """Learnt from observations: each is one text's mean lean of predicate `a` before predicate `b`."""

    def __init__(self, predicates: int, a: Array, b: Array, observed: Array) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import spsolve

        self._size = predicates
        a, b, observed = (values[a != b] for values in (a, b, observed))
        self._keys, which = np.unique(self._key(a, b), return_inverse=True)
        self._sums, self._texts = np.bincount(which, observed * np.sign(b - a)), np.bincount(which)
        rows = np.arange(len(a))
        design = sparse.csc_array(
            (np.repeat([1.0, -1.0], len(a)), (np.tile(rows, 2), np.concatenate([b, a]))), (len(a), predicates)
        )
        normal = sparse.csc_matrix(design.T @ design + _RIDGE * sparse.eye_array(predicates))
        self.lateness = np.atleast_1d(spsolve(normal, design.T @ observed))

    def _key(self, a: Array, b: Array) -> Array:
        return np.minimum(a, b) * self._size + np.maximum(a, b)

    @property
    def pairs(self) -> tuple[Array, Array]:
        """The pairs that were observed."""
        return np.divmod(self._keys, self._size)

    def of(self, a: Array, b: Array, without: Array | None = None) -> Array:
        """The leans of some pairs; `without` takes one observation of each away again."""
        prior = np.clip(self.lateness[b] - self.lateness[a], -1, 1)
        if not len(self._keys):
            return prior
        at = np.minimum(np.searchsorted(self._keys, self._key(a, b)), len(self._keys) - 1)
        seen = self._keys[at] == self._key(a, b)
        sums, texts = seen * self._sums[at] * np.sign(b - a), seen * self._texts[at]
        if without is not None:
            sums, texts = sums - seen * without, texts - seen
        return (sums + _PRIOR * prior) / (texts + _PRIOR)
