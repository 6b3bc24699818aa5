"""`agreement`: metrics between the experts and chance, and each person among the others."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from calibration import data
from calibration.simulation import Simulation, Trial
from corpusdb.arrays import Array
from corpusdb.stats import anova, bounds, crowds
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.significance import t_test
from corpusdb.stats.verdict import Method, Verdict

UNITS = 6
Dealer = Callable[[Generator], tuple[Array, Array]]  # who orders each text, as [text, slot], and each text's batch


def at_random(people: int, each: int, cover: int, random: Generator) -> tuple[Array, Array]:
    """Rounds in which everyone gets one text, as far as the people go into the texts."""
    dealt = np.concatenate([random.permutation(people)[: people - people % cover] for _ in range(each)])
    return dealt.reshape(-1, cover), np.arange(len(dealt) // cover)


def in_teams(people: int, each: int, cover: int, team: int, random: Generator) -> tuple[Array, Array]:
    """Each team shares a batch."""
    dealt = np.vstack([at_random(team, each, cover, random)[0] + first for first in range(0, people, team)])
    return dealt, dealt[:, 0] // team


def own_batches(people: int, each: int, random: Generator) -> tuple[Array, Array]:
    """Each person orders a batch, and each of its texts goes to one other person too."""
    first = np.repeat(np.arange(people), each // 2)
    return np.column_stack([first, (first + random.integers(1, people, len(first))) % people]), first


def _with_others(vectors: Array) -> Array:
    """From [text, slot, coordinate]: each one's mean correlation with the others of its text."""
    return ((vectors * vectors.sum(axis=1, keepdims=True)).mean(axis=2) - 1) / (vectors.shape[1] - 1)


def _answers(dealt: Array, places: Array) -> crowds.Answers:
    text = np.repeat(np.arange(len(dealt)), dealt.shape[1])
    rho = _with_others((places - (UNITS - 1) / 2) / np.arange(UNITS).std())
    tau = _with_others(data.signs(places))
    return crowds.Answers(text, dealt.ravel(), tau.ravel(), rho.ravel(), np.full(dealt.size, UNITS))


def flags(dealer: Dealer, unequal: float, random: Generator, effect: float) -> Trial:
    """Batches differ in difficulty. With an effect, the first person answers at random."""
    dealt, batch = dealer(random)
    skill = 1.25 * np.exp(unequal * random.normal(size=batch.max() + 1))[batch, None] * np.ones(dealt.shape)
    answers = _answers(dealt, data.orderings(random, np.where(dealt == 0, 1 - effect, 1) * skill, UNITS, fixed=True))
    verdicts = [each.below_others for each in crowds.standings(answers, dealt.max() + 1, True)]
    if not effect:
        return Trial(verdicts)
    own, others = answers.tau[answers.person == 0], answers.tau[answers.person != 0]
    return Trial(verdicts, _one_sided(own, others.mean(), -1) * len(verdicts))


def above_chance(dealer: Dealer, fixed: bool, random: Generator, effect: float) -> Trial:
    dealt, _ = dealer(random)
    answers = _answers(dealt, data.orderings(random, np.full(dealt.shape, effect), UNITS, fixed))
    verdicts = [each.above_chance for each in crowds.standings(answers, dealt.max() + 1, fixed)]
    return Trial(
        verdicts, _one_sided(answers.tau[answers.person == 0], fixed * 2 / UNITS, 1) * len(verdicts) if effect else None
    )


def _one_sided(values: Array, expected: float, side: int) -> float:
    gap = side * (values.mean() - expected)
    return t_test(gap, values.std(ddof=1) / np.sqrt(len(values)) + 1e-9, len(values) - 1) / 2 if gap > 0 else 1.0


def _conditions(random: Generator, skill: Array, metrics: list[Array]) -> Array:
    """τ as [text, slot, condition], for EXP, metrics of these skills, and RB with 10 orderings."""
    people = data.signs(data.orderings(random, skill, UNITS))
    sources = [data.signs(data.orderings(random, own, UNITS)) for own in metrics]
    sources.append(data.signs(data.orderings(random, np.zeros((len(skill), 10)), UNITS)).mean(axis=1))
    return np.stack([_with_others(people), *((people * own[:, None]).mean(axis=2) for own in sources)], axis=2)


def panel(shape: data.Shape, claim: str, random: Generator, effect: float) -> Trial:
    """Three experts order every text. Without an effect, four metrics are all random, or all like the experts."""
    like_experts = claim == "below"
    skills = [(0.8 * like_experts + 0.3 * shape.noise(random)) for _ in range(7)]
    skills[3] += -effect if like_experts else effect
    skill = np.column_stack(skills[:3]) + 0.8 * (not like_experts)
    cells = _conditions(random, skill, skills[3:]).mean(axis=1)
    tests = bounds.against_bounds(bounds.IndependentTexts(cells, shape.clusters()), "abcd")
    tukey = anova.analyse("EabcdR", cells) if effect else None
    textbook = None if tukey is None else float(not tukey.is_above(*((0, 1) if like_experts else (1, 5))))
    return Trial([each.below_experts if like_experts else each.above_chance for each in tests], textbook)


def standing_alone(experts: int, texts: int, random: Generator, effect: float) -> Trial:
    """The rule has no p of its own, so it is given 0 where it sets someone apart, and 1 where it does not."""
    skill = 1.25 * np.exp(0.5 * random.normal(size=(texts, 1))) * np.where(np.arange(experts) == 0, 1 - effect, 1)
    signs, (a, b) = data.signs(data.orderings(random, skill, UNITS, fixed=True)), np.triu_indices(experts, 1)
    step = anova.analyse(list(map(str, a)), (signs[:, a] * signs[:, b]).mean(axis=2))
    p = 0.0 if anova.stand_alone(experts, step) else 1.0
    return Trial([Verdict(method=Method.PERSON_BELOW_OTHERS, estimate=None, p=p, independent={"text": texts})])


def crowd(dealer: Dealer, unequal: float, of_mean: bool, random: Generator, effect: float) -> Trial:
    """People differ in skill. Without an effect, a metric is like a new person on each text."""
    dealt, _ = dealer(random)
    skill, metric = (0.7 * np.exp(unequal * random.normal(size=size)) for size in (dealt.max() + 1, len(dealt)))
    values = _conditions(random, skill[dealt], [metric * (1 - effect)])
    model = Crowd(values.reshape(-1, 3), np.repeat(np.arange(len(dealt)), dealt.shape[1]), dealt.ravel())
    if of_mean:
        return Trial([model.mean(0)])
    return Trial([model.difference(0, 1)], data.t_test((values[..., 0] - values[..., 1]).mean(axis=1)))


def simulations() -> Iterator[Simulation]:
    for shape in (data.texts(40), data.texts(12), data.EVEN):
        for claim, effect in (("above", 0.2), ("below", 0.35)):
            name = f"{claim} {'chance' if claim == 'above' else 'the experts'}, {shape.name}"
            yield Simulation(
                "Metrics against a panel", name, partial(panel, shape, claim), effect, 600, shape.size == 40
            )
    for people, each, cover, unequal in (
        (40, 10, 2, 0),
        (40, 10, 2, 0.7),
        (40, 10, 4, 0.7),
        (8, 30, 3, 0.7),
        (5, 30, 3, 0.7),
    ):
        dealer = partial(at_random, people, each, cover)
        name = f"{people} {'unequal' if unequal else 'equal'} people, {cover} a text"
        yield Simulation(
            "Metrics against a crowd", name, partial(crowd, dealer, unequal, False), 0.3, 1000, not unequal
        )
        yield Simulation("A mean's interval", f"EXP, {name}", partial(crowd, dealer, unequal, True), 0.3, 500)
    for experts, texts in ((4, 16), (3, 8)):
        name = f"{experts} experts, {texts} texts"
        yield Simulation("A stand-alone expert", name, partial(standing_alone, experts, texts), 1, 500)
    designs: list[tuple[str, Dealer, float]] = [
        ("20 people, 4 a text", partial(at_random, 20, 10, 4), 0.3),
        ("21 people with 5 texts, 3 a text", partial(at_random, 21, 5, 3), 0.3),
        ("4 people on all 16 texts", partial(at_random, 4, 16, 4), 0.3),
        ("teams of 3 with unequal batches", partial(in_teams, 18, 10, 3, 3), 0.8),
        ("20 people, 2 a text", partial(at_random, 20, 10, 2), 0.3),
        ("fixed pairs with unequal batches", partial(in_teams, 20, 10, 2, 2), 0.8),
        ("2 a text, teams of 6 with unequal batches", partial(in_teams, 24, 12, 2, 6), 0.8),
        ("2 a text, a batch for each person", partial(own_batches, 20, 12), 0.8),
    ]
    for at, (name, deal, unequal) in enumerate(designs):
        yield Simulation("A flag", name, partial(flags, deal, unequal), 1, 500, independent=at == 0)
    for (name, deal, _), fixed in zip(designs[1:5], (True, False, True, False), strict=True):
        yield Simulation("A person above chance", name, partial(above_chance, deal, fixed), 0.5, 500, not fixed)
