"""`agreement` and `consensus` where people omit or tie units, against SciPy's τ-b."""

import itertools
import random

import pytest

import brute
from helpers import jsonl, text


def mean(values):
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None


def singles(order):
    return [[unit] for unit in order]


def among(references):
    return mean(brute.tau_b(a, b) for a, b in itertools.combinations(references, 2))


@pytest.fixture
def people(db):
    chance = random.Random(3)
    given = [{who: brute.random_groups(chance, 4) for who in "ABC"} for _ in range(12)]
    given.append({"A": [[0], [1]], "B": [[1], [2]], "C": [[2], [3]]})  # no two share a pair
    chain = [["a"], ["a", "b"], ["b", "c"], ["c"]]
    db.ingest(
        jsonl(*(text(f"t{at:02}", chain) | {"orderings": own} for at, own in enumerate(given))), "c", partial=True
    )
    return given


@pytest.mark.slow
def test_agreement_takes_tau_b_over_the_shared_units(db, people):
    found = db.agreement("c", start="free", metrics="M.NOCB", random_orders="all", keep_stand_alone=True)
    for pair in found.tau_matrix:
        assert pair.tau == pytest.approx(mean(brute.tau_b(own[pair.a], own[pair.b]) for own in people))
    each = [among(own.values()) for own in people]
    assert (found.texts, found.left_out) == (
        len(each) - each.count(None),
        {"fewer_than_two_references": each.count(None)},
    )
    assert [row.tau for row in found.conditions] == pytest.approx([mean(each), 0, 0], abs=1e-12)  # chains run both ways
    assert "nan" not in str(found).lower() and db.check().ok


@pytest.mark.slow
def test_a_metrics_tau_with_a_partial_reference_is_the_mean_tau_b_of_its_best_orders(db):
    references = {"A": [[0], [2, 1], [3]], "B": [[0], [3], [1]]}
    db.ingest(jsonl(text("t", [["a"], ["a", "b"], ["b", "c"], ["c"]]) | {"orderings": references}), "c", partial=True)
    found = db.agreement("c", metrics="M.NOCB", random_orders="all")
    space = [(0, *rest) for rest in itertools.permutations([1, 2, 3])]
    expected = [
        mean(brute.tau_b(singles(o), r) for o in orders for r in references.values()) for orders in (space[:1], space)
    ]
    assert [row.tau for row in found.conditions[1:]] == pytest.approx(expected)


@pytest.mark.slow
def test_in_a_consensus_an_omitted_or_tied_pair_casts_no_vote(db, people):
    def votes(order, references):
        place = {unit: at for at, unit in enumerate(order)}
        pairs = (
            pair
            for groups in references
            for x, y in itertools.combinations(groups, 2)
            for pair in itertools.product(x, y)
        )
        return sum(1 if place[a] < place[b] else -1 for a, b in pairs)

    def best(references):
        scores = {order: votes(order, references) for order in itertools.permutations(range(4))}
        return [order for order, score in scores.items() if score == max(scores.values())]

    found = db.consensus("c")
    assert found.orders[-1].units == list("0123") and found.orders[-1].experts_tau is None and str(found)
    for order in found.orders:
        references = [groups for groups in people[int(order.text[1:])].values() if len(groups) > 1]
        own = tuple(map(int, order.units))
        assert own in best(references) and order.count == len(best(references))
        assert order.tau == pytest.approx(mean(brute.tau_b(singles(own), groups) for groups in references))
        assert order.experts_tau == pytest.approx(among(references))
        rest = [(one, references[:at] + references[at + 1 :]) for at, one in enumerate(references)]
        held_out = mean(mean(brute.tau_b(singles(o), one) for o in best(others)) for one, others in rest)
        assert order.held_out_tau == pytest.approx(held_out)
