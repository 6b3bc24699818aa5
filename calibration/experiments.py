"""`experiment`: conditions that people rate or prefer, where people and texts each have leanings of their own."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from calibration.simulation import Simulation, Trial, estimate_of
from corpusdb.arrays import Array
from corpusdb.stats.clusters import CandidateField, Clusters
from corpusdb.stats.conditions import Ratings, Strengths
from corpusdb.stats.significance import sign_test
from corpusdb.stats.verdict import adjusted


class Design(NamedTuple):
    """The person and the text of each judgement. `leaning` is how far each favours one condition over another.

    Texts come in `domains`, if there are any, and these have leanings too.
    """

    name: str
    person: Array
    text: Array
    conditions: int
    leaning: float
    domains: int = 0

    def clusters(self) -> Clusters:
        fields = {"domain": CandidateField(self._domain, list(map(str, range(self.domains))))} if self.domains else {}
        return Clusters(len(self.person), {"person": self.person, "text": self.text}, candidates=fields)

    @property
    def _domain(self) -> Array:
        return self.text * self.domains // (self.text.max() + 1)

    def population(self) -> "Design":
        """Many judgements, of which no two share a person, a text or a domain."""
        person = np.arange(40_000)
        leaning = self.leaning * (1.5**0.5 if self.domains else 1)
        return Design("", person, np.random.default_rng(0).permutation(person), self.conditions, leaning)

    def quality(self, random: Generator, effect: float) -> Array:
        """For each judgement, how good each condition seems."""
        ways = [self.person, self.text, self._domain] if self.domains else [self.person, self.text]
        own = (random.normal(size=(labels.max() + 1, self.conditions))[labels] for labels in ways)
        return self.leaning * sum(own) + effect * (np.arange(self.conditions) == 0)


def crossed(people: int, texts: int, conditions: int, leaning: float = 0.5) -> Design:
    person, text = np.indices((people, texts)).reshape(2, -1)
    return Design(f"{people} people × {texts} texts", person, text, conditions, leaning)


def crowd() -> Design:
    """A few people do most of the work."""
    loads = [60, 40, 20, 10, *[4] * 16]
    text = np.concatenate([(3 * at + np.arange(load)) % 60 for at, load in enumerate(loads)])
    return Design("a crowd with unequal loads", np.repeat(np.arange(len(loads)), loads), text, 3, 0.5)


def rated(design: Design, random: Generator, effect: float) -> Trial:
    condition = (design.person + design.text) % design.conditions
    generosity = design.leaning * random.normal(size=design.person.max() + 1)[design.person]
    seen = design.quality(random, effect)[np.arange(len(condition)), condition]
    values = np.clip(np.round(4 + seen + generosity + random.normal(size=len(seen))), 1, 7)
    fit = Ratings(condition, values, design.clusters())
    tests = [fit.difference(a, b) for a, b in itertools.combinations(range(design.conditions), 2)]
    return Trial(adjusted(tests), float(stats.ttest_ind(values[condition == 0], values[condition == 1]).pvalue))


def mean_rating(design: Design, random: Generator, effect: float) -> Trial:
    values = np.round(4 + design.quality(random, effect)[:, 0] + random.normal(size=len(design.text)))
    return Trial([Ratings(np.zeros(len(values), int), values, design.clusters()).mean(0)])


def preferred(design: Design, random: Generator, effect: float) -> Trial:
    """A tenth of the answers are ties."""
    pairs = np.array(list(itertools.combinations(range(design.conditions), 2)))
    left, right = pairs[(design.person + design.text) % len(pairs)].T
    quality, every = design.quality(random, effect), np.arange(len(left))
    won = random.random(len(left)) < special.expit(quality[every, left] - quality[every, right])
    won = np.where(random.random(len(left)) < 0.1, 0.5, won)
    fit, direct = Strengths(left, right, won, design.clusters()), won[(left == 0) & (right == 1)]
    textbook = sign_test("a", "b", int((direct == 1).sum()), int((direct == 0).sum()), 0).p
    return Trial(adjusted([fit.difference(a, b) for a, b in pairs]), textbook)


def simulations() -> Iterator[Simulation]:
    plain = crossed(30, 30, 2, leaning=0)._replace(name="30 people × 30 texts, all alike")
    in_domains = crossed(20, 48, 2)._replace(name="20 people × 48 texts in 8 domains", domains=8)
    for design in (
        plain,
        crossed(20, 24, 4),
        crossed(6, 30, 3),
        crossed(40, 6, 2),
        crossed(4, 4, 2),
        crowd(),
        in_domains,
    ):
        for claim, draw in (("Two conditions' ratings", rated), ("Two conditions' strengths", preferred)):
            effect, truth = 0.2 if design is plain else 1.0, estimate_of(partial(draw, design.population()))
            yield Simulation(claim, design.name, partial(draw, design), effect, 500, design is plain, truth)
    for design in (crossed(20, 24, 1), crowd()):
        name, draw_mean = f"ratings, {design.name}", partial(mean_rating, design)
        yield Simulation("A mean's interval", name, draw_mean, 1.0, 500, truth=lambda _, effect: 4 + effect)
