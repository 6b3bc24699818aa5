"""A metric: a named formula, with what it needs of a text and how far it can be searched exactly; or a learnt model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from corpusdb.coherence import features, layers
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.formulas import Part, Weight, simplest, spell_formula
from corpusdb.model import WHOLE

# The most units for which counts are exact, whatever --exact-up-to allows.
_WHOLE_NUMBERS = 21  # 20! is the last factorial that fits in 64 bits
_REAL_VALUES = 10  # counting needs few different scores, and real values give almost every ordering its own
ENUMERATED = 8  # a feature of whole orderings must be asked about each one

# The kinds of metric, by what they score. Only the first is a formula.
ORDERING, RATING, GROUPING = "ordering", "rating", "grouping"


@dataclass(frozen=True)
class Metric:
    """Sums of weighted features, compared left to right. Lower is better.

    `own` has the features that exist only for this metric: those with a learnt model, and scorers. A learnt
    metric also has `seen`, the fingerprints of the texts that it was fitted on. A metric with a scorer has the
    `call` that brought it, since the function may be another in the next. `encoder` is the feature of the encoder
    that was fine-tuned with it.

    A metric of another `kind` has no `parts`. It is a model with `weights`, by the names of its own cues. A
    model of ratings adds them to its `intercept`, each times its measure less the mean and over the standard deviation
    in `standards`. `language_model` is the one whose measures it needs.
    """

    name: str
    parts: tuple[Part, ...]
    own: tuple[Feature, ...] = ()
    fitted_on: str | None = None
    seen: frozenset[int] = field(default=frozenset(), repr=False)
    call: str | None = None
    encoder: str | None = None
    kind: str = ORDERING
    weights: Mapping[str, float] = field(default_factory=dict, hash=False, repr=False)
    standards: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False, repr=False)
    intercept: float = 0.0
    language_model: str | None = None

    @cached_property
    def formula(self) -> str:
        return spell_formula(self.parts) if self.kind == ORDERING else f"a model of {self.kind}s"

    @cached_property
    def features(self) -> dict[str, Feature]:
        own = {feature.name: feature for feature in self.own}
        return {name: own.get(name) or features.named(name) for part in self.parts for name, _ in part}

    @cached_property
    def needs(self) -> tuple[str, ...]:
        return layers.in_order(layer for feature in self.features.values() for layer in feature.needs)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it cannot be written as tables of costs, and so is out of the dynamic programme's reach."""
        return any(feature.scope == WHOLE for feature in self.features.values())

    @cached_property
    def is_real(self) -> bool:
        return any(feature.real for feature in self.features.values())

    @cached_property
    def any_scale(self) -> tuple[bool, ...]:
        """For each part, whether it weighs a user's scores. The search then chooses its decimals text by text."""
        return tuple(any(self.features[name].any_scale for name, _ in part) for part in self.parts)

    @cached_property
    def divisors(self) -> tuple[int, ...]:
        """For each part, the least multiplier that makes all its values whole, apart from a user's scores."""
        ours = {name: feature.resolution for name, feature in self.features.items() if not feature.any_scale}
        return tuple(
            math.lcm(*(weight.denominator * ours[name] for name, weight in part if name in ours)) for part in self.parts
        )

    @cached_property
    def whole_weights(self) -> tuple[dict[str, Weight], ...]:
        """For each part, the weights that give that multiple from the features' totals."""
        return tuple(
            {name: simplest(Fraction(weight * divisor, self.features[name].resolution)) for name, weight in part}
            for part, divisor in zip(self.parts, self.divisors, strict=True)
        )

    @property
    def counted_up_to(self) -> int:
        """The most units for which its classification rate can be exact."""
        if self.is_whole:
            return ENUMERATED
        return _REAL_VALUES if self.is_real else _WHOLE_NUMBERS

    def exact_limit(self, exact_up_to: int) -> int:
        """The most units for which its rate is counted, and not sampled, under --exact-up-to."""
        return min(exact_up_to, self.counted_up_to)

    @property
    def searched_up_to(self) -> int:
        """The most units for which its BestOrders can be exact."""
        return ENUMERATED if self.is_whole else _WHOLE_NUMBERS
