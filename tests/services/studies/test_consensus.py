"""`consensus` against brute force."""

import itertools
import json
import random

import pytest

from corpusdb import InputError, UsageError

import brute
from helpers import column, jsonl, orders_of, random_texts, text


def nearest(references, first=None):
    """The best orderings, and their mean τ."""
    taus = {order: brute.mean(brute.tau(order, r) for r in references) for order in brute.space(references[0], first)}
    best = max(taus.values())
    return [order for order, tau in taus.items() if tau == best], best


@pytest.mark.parametrize(("people", "alike"), [(2, False), (3, False), (4, True), (5, False)])
def test_the_consensus_equals_brute_force(db, people, alike):
    records = random_texts(6, people, sizes=(3, 4, 5), seed=people, alike=alike)
    db.ingest(jsonl(*records), "c")
    found = db.consensus("c")
    for order, record in zip(found.orders, records, strict=True):
        references = list(orders_of(record).values())
        best, tau = nearest(references)
        assert tuple(map(int, order.units)) in best
        assert (order.count, order.tau) == (len(best), pytest.approx(tau))
        held_out = [
            brute.mean(brute.tau(own, other) for other in nearest(references[:at] + references[at + 1 :])[0])
            for at, own in enumerate(references)
        ]
        assert order.held_out_tau == pytest.approx(brute.mean(held_out))
        pairs = itertools.combinations(references, 2)
        assert order.experts_tau == pytest.approx(brute.mean(itertools.starmap(brute.tau, pairs)))
    assert found.mean_tau == pytest.approx(brute.mean(order.tau for order in found.orders))


def test_a_named_first_unit_stays_first_unless_the_start_is_free(db):
    orders = {"A": [1, 0, 2, 3], "B": [1, 2, 0, 3], "C": [3, 1, 2, 0]}
    db.ingest(jsonl(text("t", [[]] * 4, orders, first="0")), "c")
    assert db.consensus("c", start="fixed").orders[0].units == ["0", "1", "2", "3"]
    assert db.consensus("c", start="free").orders[0].units == ["1", "2", "0", "3"]


@pytest.mark.slow
def test_ties_owe_nothing_to_the_ids_or_the_listed_order(db):
    forwards, backwards = list(range(6)), list(range(5, -1, -1))
    db.ingest(jsonl(text("t", [[]] * 6, {"A": forwards, "B": backwards})), "c")
    db.ingest(jsonl(text("t", [[]] * 6, {"A": backwards, "B": forwards})), "d")
    drawn = [[db.consensus(corpus, seed=seed).orders[0] for corpus in "cd"] for seed in range(3)]
    assert all([5 - int(unit) for unit in a.units] == list(map(int, b.units)) for a, b in drawn)
    assert drawn[0][0].count == 720 and len({tuple(a.units) for a, _ in drawn}) == 3


@pytest.mark.slow
def test_a_long_text_is_exact_where_people_differ_only_nearby_and_else_proven(db):
    swapped = [unit ^ 1 for unit in range(60)]
    divided = {who: random.Random(who).sample(range(8), 8) for who in "ABCD"}
    db.ingest(jsonl(text("long", [[]] * 60, {"A": range(60), "B": swapped}), text("wild", [[]] * 8, divided)), "c")
    found, exact = db.consensus("c", exact_up_to=3), db.consensus("c", "wild")
    assert [order.count for order in found.orders] == [2**30, None]
    assert found.orders[1].tau == pytest.approx(exact.orders[0].tau)
    assert all(order.proven and order.gap == 0 for order in found.orders) and "may exist" not in str(found)


def test_a_consensus_that_is_not_proven_has_its_gap(db):
    """Three majorities of two to one form a cycle. So τ is 1/9, where the pairs allow 1/3."""
    db.ingest(jsonl(text("t", [[]] * 3, {"A": [0, 1, 2], "B": [1, 2, 0], "C": [2, 0, 1]})), "c")
    guessed, solved = (db.consensus("c", exact_up_to=0, effort=effort) for effort in (0, 1))
    assert [(order.tau, order.gap, order.proven) for order in (*guessed.orders, *solved.orders)] == [
        (pytest.approx(1 / 9), pytest.approx(2 / 9), False),
        (pytest.approx(1 / 9), 0, True),
    ]
    assert "a better ordering may exist" in " ".join(str(guessed).split())


@pytest.mark.slow
def test_the_most_divided_texts_are_printed_first_and_the_rest_are_counted(db, run):
    db.ingest(jsonl(*random_texts(14, 3), text("single", [[]] * 3, {"E0": range(3)})), "c")
    found = json.loads(run("consensus", "c", "--format", "json").stdout)
    assert (found["texts"], found["left_out"]) == (14, {"fewer_than_two_references": 1})
    ranked = [order["text"] for order in sorted(found["orders"], key=lambda order: order["experts_tau"])]
    assert [word for word in run("consensus", "c").stdout.split() if word in ranked] == ranked[:10]
    with pytest.raises(InputError, match="does not have two references"):
        db.consensus("c", "single")


@pytest.mark.slow
def test_a_stored_consensus_gets_no_verdict_from_evaluate(demo, run):
    systems = "SELECT count(*) FROM orderings WHERE kind = 'system'"
    assert "would be stored" in " ".join(run("consensus", "demo", "--as", "all4", "--dry-run").stdout.split())
    assert column(demo, systems) == [0]
    stored = demo.consensus("demo", name="all4")
    found = demo.evaluate("demo")
    assert found.all.rows[0].tau.mean == pytest.approx(stored.mean_tau)
    assert "saw the references" in found.warnings[0] and found.leader is None
    assert {test.winner for test in (*found.all.tests, *found.leave_one_out.tests)} == {None}

    with pytest.raises(InputError, match="update=True"):
        demo.consensus("demo", name="all4", orderers=["E0", "E3"])
    demo.consensus("demo", stored.orders[0].text, name="all4", orderers=["E0", "E3"], update=True)
    assert column(demo, systems) == [16]
    with pytest.raises(InputError, match="a person's"):
        demo.consensus("demo", name="E0")
    with pytest.raises(UsageError, match="`name`"):
        demo.consensus("demo", dry_run=True)
