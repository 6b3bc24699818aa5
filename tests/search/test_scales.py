"""A score's scale does not matter. The oracle adds exact fractions over every ordering."""

import random
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

import pytest

import corpusdb

import brute
from helpers import ROOT, column

UNITS = 5
# Each makes a score of a small whole number, so that many orderings tie.
SCALES = {
    "plain": lambda k: Fraction(k, 10),
    "tiny": lambda k: Fraction(k, 10**41),
    "huge": lambda k: Fraction(k * 10**30),
    "offset": lambda k: 10**6 + Fraction(k, 10**6),
    "thirds": lambda k: Fraction(k, 3 * 10**7),
    "binary": lambda k: Fraction(k, 2**60),
}


def pairs_of(order, scope):
    return pairwise(order) if scope == "next" else combinations(order, 2)


def make(db, scale, scope, texts=4, corpus="c"):
    """Store texts with CF lists, two people's orderings and the feature `own`. Gives each one's CF lists and table."""
    chance, records, rows, made = random.Random(1), [], [], {}
    for name in map(str, range(texts)):
        cfs = brute.random_cfs(chance, UNITS)
        table = {(a, b): scale(chance.randint(-4, 4) - 2 * (b == a + 1)) for a, b in permutations(range(UNITS), 2)}
        units = [{"id": str(at), "cf": cf, "sentence": f"Unit {at} of {name}."} for at, cf in enumerate(cfs)]
        records.append({"id": name, "units": units, "orderings": {"P": list("01234"), "Q": list("01243")}})
        rows += [{"text": name, "feature": "own", "a": a, "b": b, scope: float(v)} for (a, b), v in table.items()]
        made[name] = cfs, table
    db.ingest(records, corpus)
    db.ingest(rows, corpus)
    return made


def check(db, metric, scores_by_text):
    """The counts, the BestOrders and every ordering's score."""
    db.score("c", metrics=[metric], start="free")
    counts = db.sql("FROM classification JOIN best_orders USING (text) WHERE orderer = 'P'").rows
    assert len(counts) == len(scores_by_text)
    for row in counts:
        scores = scores_by_text[row["text"]]
        own, lowest = scores[tuple(range(UNITS))], min(scores.values())
        better, equal = (sum(test(score, own) for score in scores.values()) for test in (tuple.__lt__, tuple.__eq__))
        assert (row["better"], row["equal"], row["worse"]) == (better, equal, len(scores) - better - equal)
        assert row["orders"] == list(scores.values()).count(lowest)
        assert row["real_score"] == pytest.approx(list(map(float, lowest)), rel=1e-9, abs=0)
    listed = db.sql("SELECT units, real_score FROM permutation_scores WHERE text = '0'").rows
    assert len(listed) == 120
    for row in listed:
        expected = list(map(float, scores_by_text["0"][tuple(map(int, row["units"]))]))
        assert row["real_score"] == pytest.approx(expected, rel=1e-9, abs=abs(float(lowest[-1])) * 1e-9)


def scored(made, scope, formula):
    """`formula` takes an ordering's NOCBs and its total of the feature, and gives the parts of its score."""
    return {
        name: {
            order: formula(brute.features(cfs, order)["nocb"], sum(table[pair] for pair in pairs_of(order, scope)))
            for order in permutations(range(UNITS))
        }
        for name, (cfs, table) in made.items()
    }


def test_tiny_probabilities_have_their_rate(db):
    stored = db.ingest(ROOT / "tests/cases/tiny-pair-scores", "c")
    found = db.compare("c", metrics="-prob", start="free")
    assert column(db, "SELECT rate FROM classification") == [pytest.approx(100 / 12)]
    assert "round" not in " ".join(stored.warnings + found.warnings)
    assert "-1.1e-05" in db.order("c", "t", metrics="-prob", start="free").render("table")


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "scope"), [*product(SCALES, ["next"]), ("offset", "before"), ("thirds", "before")])
def test_pair_scores_of_any_scale_after_a_count(db, scale, scope):
    made = make(db, SCALES[scale], scope)
    check(db, "M=nocb, 0.000000003*own", scored(made, scope, lambda nocb, own: (nocb, own * Fraction(3, 10**9))))


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "weight"), [("plain", "0.000000001"), ("tiny", "1" + "0" * 41), ("offset", "1")])
def test_pair_scores_added_to_a_count(db, scale, weight):
    made = make(db, SCALES[scale], "next")
    check(db, f"M=nocb + {weight}*own", scored(made, "next", lambda nocb, own: (nocb + Fraction(weight) * own,)))


@pytest.mark.slow
@pytest.mark.parametrize("scale", SCALES)
def test_a_scorer_of_any_scale(db, scale):
    made = make(db, SCALES[scale], "next")

    def total(units):
        table = made[units[0].split()[-1].rstrip(".")][1]
        return sum(float(table[pair]) for pair in pairwise(int(unit.split()[1]) for unit in units))

    scorer = corpusdb.Scorer("mine", lambda orderings: list(map(total, orderings)))
    check(db, scorer, scored(made, "next", lambda _, own: (own,)))


@pytest.mark.slow
def test_a_scorer_whose_values_span_a_hundred_decades(db):
    made = make(db, SCALES["plain"], "next")

    def value(order):
        return Fraction(10) ** (-5 * sum(abs(place - unit) * (unit + 1) for place, unit in enumerate(order)) // 2)

    def function(orderings):
        return [-float(value([int(unit.split()[1]) for unit in units])) for units in orderings]

    scores = {order: (-value(order),) for order in permutations(range(UNITS))}
    db.compare("c", metrics=[corpusdb.Scorer("mine", function)], start="free")
    assert column(db, "SELECT better + equal FROM classification WHERE orderer = 'P'") == [1] * len(made)
    rank = sorted(scores.values()).index(scores[0, 1, 2, 4, 3])
    assert column(db, "SELECT better FROM classification WHERE orderer = 'Q'") == [rank] * len(made)


@pytest.mark.slow
def test_studies_and_fit_find_the_same_at_every_scale(db):
    found = []
    for name in ("plain", "tiny", "huge", "offset"):
        make(db, SCALES[name], "next", texts=30, corpus=name)
        db.agreement(name, metrics="own", start="free")
        db.fit(name, name=f"F{name}", features=["own", "nocb"], start="free")
        db.compare(name, metrics=f"F{name}", start="free")
        taus = column(db, "SELECT avg(tau) FROM tau WHERE corpus = $c AND a = 'own' AND b = 'P'", c=name)
        rates = column(db, "SELECT avg(rate) FROM classification WHERE metric = $m", m=f"F{name}")
        found.append(taus + rates)
    assert found[0][0] > 0 and found[0][1] < 30
    assert all(other == pytest.approx(found[0]) for other in found[1:])
