"""`agreement`: metrics between the experts and chance, and each person among the others."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from calibration import data
from calibration.simulation import Simulation, Trial, estimate_of
from corpusdb.arrays import Array
from corpusdb.stats import anova, bounds, crowds
from corpusdb.stats.crossed import Crowd
from corpusdb.stats.significance import t_test
from corpusdb.stats.verdict import Method, Verdict

UNITS = 6
ABOVE, BELOW, BEST = "above chance", "below the experts", "above the other metrics"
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


def panel(shape: data.Shape, experts: int, unequal: float, claim: str, random: Generator, effect: float) -> Trial:
    """Experts order every text, and their skills have the standard deviation `unequal`.

    Without an effect, four metrics are all random if the `claim` is that one is above chance. Otherwise each is like a
    new expert on every text. A population has new experts on every text too.
    """
    people = random.normal(size=(shape.size if shape is data.POPULATION else 1, experts))
    skill = 0.8 + unequal * people + 0.3 * np.column_stack([shape.noise(random) for _ in range(experts)])
    metrics = [0.3 * shape.noise(random) for _ in range(4)]
    if claim != ABOVE:
        metrics = [own + 0.8 + unequal * random.normal(size=shape.size) for own in metrics]
    metrics[0] += -effect if claim == BELOW else effect
    values = _conditions(random, skill, metrics)
    text, person = np.indices(skill.shape).reshape(2, -1)
    model = Crowd(values.reshape(len(text), -1), text, person, shape.clusters())
    if claim == BEST:
        verdicts = [test.verdict for test in bounds.against_each_other(model, "abcd", bounds.Advantages())]
    else:
        tests = bounds.against_bounds(model, "abcd", bounds.Advantages())
        verdicts = [each.above_chance if claim == ABOVE else each.below_experts for each in tests]
    if shape is data.POPULATION or not effect:
        return Trial(verdicts)
    tukey = anova.analyse("EabcdR", values.mean(axis=1))
    return Trial(verdicts, float(not tukey.is_above(*{ABOVE: (1, 5), BELOW: (0, 1), BEST: (1, 2)}[claim])))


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


def _strangers(cover: int, _random: Generator) -> tuple[Array, Array]:
    """A population: many texts, of which nobody orders two."""
    dealt = np.arange(40_000 * cover).reshape(-1, cover)
    return dealt, np.arange(len(dealt))


def _panels() -> Iterator[Simulation]:
    """A few experts are a small sample however many texts they order, so only twelve are held to Tukey's power."""
    for shape, experts, unequal in (
        (data.texts(40), 12, 0),
        (data.texts(40), 3, 0),
        (data.texts(12), 3, 0),
        (data.texts(16), 4, 0.3),
        (data.texts(100), 4, 0.3),
        (data.texts(100), 2, 0.3),
        (data.EVEN, 6, 0.3),
        (data.EVEN.weak(), 6, 0),
    ):
        for claim, effect in ((ABOVE, 0.2), (BELOW, 0.35), (BEST, 0.6)):
            name = f"{claim}, {experts} {'unequal' if unequal else 'equal'} experts, {shape.name}"
            draw, many = partial(panel, shape, experts), partial(panel, data.POPULATION, 2)
            draw, truth = partial(draw, unequal, claim), estimate_of(partial(many, unequal, claim))
            yield Simulation("Metrics against a panel", name, draw, effect, 600, experts == 12, truth)


def simulations() -> Iterator[Simulation]:
    yield from _panels()
    for people, each, cover, unequal in (
        (40, 10, 2, 0),
        (40, 10, 2, 0.7),
        (40, 10, 4, 0.7),
        (8, 30, 3, 0.7),
        (5, 30, 3, 0.7),
    ):
        dealer = partial(at_random, people, each, cover)
        name = f"{people} {'unequal' if unequal else 'equal'} people, {cover} a text"
        draw, many = (partial(crowd, own, unequal) for own in (dealer, partial(_strangers, cover)))
        gap, mean = estimate_of(partial(many, False)), estimate_of(partial(many, True))
        yield Simulation("Metrics against a crowd", name, partial(draw, False), 0.3, 1000, not unequal, gap)
        yield Simulation("A mean's interval", f"EXP, {name}", partial(draw, True), 0.3, 500, truth=mean)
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
