"""Where one ordering stands in its search space under a metric, and what each unit adds to its score."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    """The orderings that score from `score` up to `up_to`. Only real values need the two to differ."""

    score: list[float]
    orderings: int
    up_to: list[float]


@dataclass(frozen=True)
class Rival:
    units: list[str]
    score: list[float]


@dataclass(frozen=True)
class Contribution:
    """What a unit `adds` to each part of the score by standing where it does, and the `features` behind that.

    A whole ordering's score does not split into units. For such a metric, `adds` is how much lower the score would
    be if the unit changed places with the one before it. `reasons` come from what the metric has learnt.
    """

    unit: str
    adds: list[float]
    features: dict[str, float]
    reasons: list[str]


@dataclass(frozen=True)
class Standing:
    """A sampled `histogram` holds only the first samples. `beaten_by` is None if nothing better was found.

    `proven` says that no ordering is better than `beaten_by`, or without it than this one. None scores below `bound`.
    `features` has each feature's total, and `steps` each unit's share of the score.
    """

    metric: str
    formula: str
    score: list[float]
    method: str
    better: int
    equal: int
    worse: int
    rate: float
    histogram: list[Bar]
    beaten_by: Rival | None
    proven: bool
    bound: list[float] | None
    rate_low: float
    rate_high: float
    features: dict[str, float]
    is_whole: bool
    steps: list[Contribution]

    @property
    def costs(self) -> list[float] | None:
        """What each unit adds to the first part of the score in which the units differ."""
        if self.is_whole:
            return None
        parts = list(zip(*(step.adds for step in self.steps), strict=True))
        return list(next((part for part in parts if len(set(part[1:])) > 1), parts[0]))
