"""Learning a metric: a table for each feature that needs one, and then the weights of all features.

A table fits its own training texts far better than it will fit others. So the weights are chosen on values that each
text gets from tables which were learnt without its fold.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

from corpusdb.coherence.features import FEATURES
from corpusdb.coherence.features.cues import tokens
from corpusdb.coherence.features.feature import Feature, Model
from corpusdb.coherence.layers import FACTS, SENTENCES
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import NEXT, WHOLE
from corpusdb.models.learning import folds
from corpusdb.models.learning.candidates import Candidates, Sampler, values_of
from corpusdb.models.learning.examples import Example
from corpusdb.models.learning.precedence import PrecedenceLearner
from corpusdb.models.learning.weights import Weigher
from corpusdb.models.learning.wording import NeighboursLearner, WordsLearner
from corpusdb.search import memory
from corpusdb.search.space import Space
from corpusdb.settings import Settings
from corpusdb.words import count, listing

MOST_UNITS = 60_000  # that tables are learnt from
_MOST_WEIGHED = 600  # texts, which settle a few weights well enough where each needs tables of its own
_BYTES_PER_WORD, _BYTES_PER_FACT = 1200, 6000  # while tables are learnt, as measured


class TableLearner(Protocol):
    """A learner is made from all examples once, and then learns a table from any of them, given by number."""

    def learn(self, texts: Sequence[int]) -> Model: ...


TABLE_LEARNERS: dict[str, Callable[[Iterable[Example]], TableLearner]] = {
    "precedence": PrecedenceLearner,
    "words": WordsLearner,
    "neighbours": NeighboursLearner,
}


def given_metric(features: Sequence[Feature]) -> Metric:
    """The features that need no learning, as a metric, which is how the search is told what a text's content is."""
    given = tuple(feature for feature in features if not feature.load)
    return Metric("given", (tuple((feature.name, 1) for feature in given),), own=given)


def within_limit(examples: Sequence[Example]) -> Sequence[Example]:
    """The first texts, up to MOST_UNITS."""
    ends = np.cumsum([example.size for example in examples])
    return examples[: int(np.searchsorted(ends, MOST_UNITS, "right"))]


class Learner:
    """Learns from any folds of `examples`, which must be in an order that is as good as random."""

    def __init__(
        self, examples: Sequence[Example], features: Sequence[Feature], objective: str, settings: Settings
    ) -> None:
        self._objective = objective
        self._given = [feature for feature in features if not feature.load]
        self._to_learn = [feature for feature in features if feature.load]
        by_pairs = any(feature.scope != NEXT for feature in features)
        self._sampler = Sampler(given_metric(features), by_pairs, objective, settings)
        self._numbers = {example: number for number, example in enumerate(examples)}
        self._table_texts = within_limit(examples)
        self.bytes_needed = _bytes_needed(self._table_texts, self._to_learn)
        work = f"Learning {listing(f.name for f in self._to_learn)} from {count(len(self._table_texts), 'text')}"
        memory.require(self.bytes_needed, work, "Choose fewer texts with --where, or other --features.")
        self._table_learners: list[TableLearner] = []
        self._tables: dict[tuple[int, ...], list[Feature]] = {}

    def prepare(self, advance: Callable[[float], None]) -> None:
        """Find every text's cues. Call this first. `advance` hears of the progress, in shares that add up to 1."""

        def texts() -> Iterator[Example]:
            for example in self._table_texts:
                yield example
                advance(1 / (len(self._table_texts) * len(self._to_learn)))

        self._table_learners = [TABLE_LEARNERS[feature.name](texts()) for feature in self._to_learn]
        if not self._to_learn:
            advance(1)

    def learn(self, training: Sequence[Sequence[Example]], name: str, advance: Callable[[float], None]) -> Metric:
        """A metric from the texts of some folds."""
        examples = sorted((example for fold in training for example in fold), key=self._numbers.__getitem__)
        candidates: Callable[[Example], list[Candidates]] = self._sampler.candidates
        weighed = examples
        if self._to_learn:
            weighed = examples[:_MOST_WEIGHED]
            # Where these are the caller's folds, its other calls need the same tables, which are learnt once.
            parts = training if len(training) > 1 else folds.split(examples)
            candidates = self._with_held_out_tables(parts, weighed, lambda share: advance(0.8 * share))
        weigher = Weigher([*self._given, *self._to_learn], candidates, self._objective)
        part = weigher.weigh(folds.split(weighed))

        used = dict(part)
        scorers = [feature for feature in self._given if feature.name in used and _is_scorer(feature)]
        learnt = [feature for feature in self._learnt(examples) if feature.name in used]
        advance(0.2 if self._to_learn else 1)
        return Metric(name, (part,), own=(*learnt, *scorers))

    def _learnt(self, examples: Sequence[Example]) -> list[Feature]:
        """The features that need tables, each with the table learnt from these texts."""
        numbers = tuple(sorted(n for n in map(self._numbers.__getitem__, examples) if n < len(self._table_texts)))
        if numbers not in self._tables:
            learners = zip(self._to_learn, self._table_learners, strict=True)
            self._tables[numbers] = [feature.learnt(learner.learn(numbers)) for feature, learner in learners]
        return self._tables[numbers]

    def _with_held_out_tables(
        self, parts: Sequence[Sequence[Example]], weighed: Sequence[Example], advance: Callable[[float], None]
    ) -> Callable[[Example], list[Candidates]]:
        """A function from a text to its candidates, with columns from tables that were learnt without its part."""
        wanted = set(weighed)
        columns = {}
        for part in parts:
            features = self._learnt([example for other in parts if other is not part for example in other])
            for example in filter(wanted.__contains__, part):
                space = Space(example.evidence)
                columns[example] = [values_of(space, features, c.orders) for c in self._sampler.candidates(example)]
                advance(1 / len(weighed))

        def candidates(example: Example) -> list[Candidates]:
            both = zip(self._sampler.candidates(example), columns[example], strict=True)
            return [given._replace(values=np.hstack([given.values, learnt])) for given, learnt in both]

        return candidates


def _is_scorer(feature: Feature) -> bool:
    return feature.scope == WHOLE and feature.name not in FEATURES


def _bytes_needed(examples: Sequence[Example], to_learn: Sequence[Feature]) -> int:
    need = 0
    if any(FACTS in feature.needs for feature in to_learn):
        need += _BYTES_PER_FACT * sum(example.size for example in examples)
    if any(SENTENCES in feature.needs for feature in to_learn):
        sentences = (sentence for example in examples for sentence in example.evidence.sentences or ())
        need += _BYTES_PER_WORD * sum(len(tokens(sentence)) for sentence in sentences)
    return need
