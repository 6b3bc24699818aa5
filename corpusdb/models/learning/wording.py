"""What references teach about wording: which sentences come late, and which follow each other."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from corpusdb.coherence.features.cues import Joins, sentence_cues
from corpusdb.coherence.features.neighbours import Neighbours
from corpusdb.coherence.features.words import Words
from corpusdb.models.learning.contrasts import Contrasts, Ranker
from corpusdb.models.learning.examples import Example

_PAIRS_PER_UNIT = 6
_RIVALS = 6  # of a join, besides its reverse


class WordsLearner:
    def __init__(self, examples: Iterable[Example]) -> None:
        self._ranker = Ranker(map(_lateness_contrasts, examples), data_weight=3.5)

    def learn(self, texts: Sequence[int]) -> Words:
        return Words(self._ranker.learn(texts))


class NeighboursLearner:
    def __init__(self, examples: Iterable[Example]) -> None:
        self._ranker = Ranker(map(_join_contrasts, examples), data_weight=0.2)

    def learn(self, texts: Sequence[int]) -> Neighbours:
        return Neighbours(self._ranker.learn(texts))


def _lateness_contrasts(example: Example) -> Contrasts:
    """A sentence should be later than each that the references put before it. A text weighs its number of joins."""
    a, b, a_first = example.pairs(_PAIRS_PER_UNIT)
    higher, lower, shares = np.append(b, a), np.append(a, b), np.append(a_first, 1 - a_first)
    weights, seen = shares * (example.size - 1) / len(a), shares > 0
    return Contrasts(sentence_cues(example.evidence.sentences or ()), higher[seen], lower[seen], weights[seen])


def _join_contrasts(example: Example) -> Contrasts:
    """A join that a reference has should cost less than its reverse, and than any that changes one of its ends."""
    size, references = example.size, example.references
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
    joins = Joins(example.evidence.sentences or ())
    return Contrasts([joins.cues(a, b) for a, b in rows], np.array(higher), np.array(lower), np.array(weights))
