"""What references teach about wording: which sentences come late, and which follow each other."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from corpusdb.arrays import Array
from corpusdb.features.cues import Joins, sentence_cues
from corpusdb.learning.contrasts import Contrasts
from corpusdb.stats import orderings

LATENESS_FREEDOM = 3.5
JOIN_FREEDOM = 0.2
_PAIRS_PER_UNIT = 6  # beyond these a long text's pairs are sampled, so that work grows with its length alone
_RIVALS = 6  # the same for the joins that one of the references' is set against


def lateness_contrasts(sentences: Sequence[str], references: Array) -> Contrasts:
    """A sentence should be later than each that the references put before it. A text weighs its number of joins."""
    size = len(sentences)
    a, b = orderings.pairs(size)
    if len(a) > _PAIRS_PER_UNIT * size:
        chosen = np.random.default_rng(size).choice(len(a), _PAIRS_PER_UNIT * size, replace=False)
        a, b = a[chosen], b[chosen]
    places = np.argsort(references, axis=1)
    a_first = (places[:, a] < places[:, b]).mean(axis=0)
    higher, lower, shares = np.append(b, a), np.append(a, b), np.append(a_first, 1 - a_first)
    seen = shares > 0
    return Contrasts(sentence_cues(sentences), higher[seen], lower[seen], shares[seen] * (size - 1) / len(a))


def join_contrasts(sentences: Sequence[str], references: Array) -> Contrasts:
    """A join that a reference has should cost less than its reverse, and than any that changes one of its ends."""
    size = len(sentences)
    chance = np.random.default_rng(size)
    taken = Counter(join for order in references.tolist() for join in pairwise(order))
    rows: dict[tuple[int, int], int] = {}
    higher, lower, weights = [], [], []
    for (a, b), times in sorted(taken.most_common(2 * size)):
        others = [unit for unit in range(size) if unit not in (a, b)]
        rivals = [(a, unit) for unit in others] + [(unit, b) for unit in others]
        rivals = [(b, a), *(rivals[at] for at in chance.permutation(len(rivals))[:_RIVALS])]
        for rival in rivals:
            higher.append(rows.setdefault(rival, len(rows)))
            lower.append(rows.setdefault((a, b), len(rows)))
            weights.append(times / len(references) / len(rivals))
    joins = Joins(sentences)
    return Contrasts([joins.cues(a, b) for a, b in rows], np.array(higher), np.array(lower), np.array(weights))
