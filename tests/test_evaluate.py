"""`evaluate` against brute force."""

import random

import numpy as np
import pytest
from scipy import stats

from corpusdb.services.studies import measures

import brute
from helpers import jsonl, orders_of, random_texts, text


def summary(order, references):
    tau, perfect, accuracy, lcs = np.array([brute.measures(order, other) for other in references]).T
    return np.array([tau.mean(), tau.max(), perfect.max(), accuracy.mean(), lcs.mean()])


def without(references, at):
    return references[:at] + references[at + 1 :]


def left_out_in_turn(order, references):
    return brute.mean(summary(order, without(references, at)) for at in range(len(references)))


def by_chance(rule, references, start):
    spaces = [brute.space(references[0], order[0] if start == "fixed" else None) for order in references]
    return brute.mean(brute.mean(rule(order, references) for order in space) for space in spaces)


def figures(scope):
    return {row.name: [getattr(row, measure).mean for measure in measures.MEASURES] for row in scope.rows}


@pytest.fixture
def corpus(db):
    """Two systems, of which `weak` fails on the first text and skips the second."""
    records, chance = random_texts(7, 3, sizes=(3, 4), alike=False), random.Random(0)
    orders = [
        {name: chance.sample(range(len(r["units"])), len(r["units"])) for name in ("good", "weak")} for r in records
    ]
    orders[0]["weak"] = [0, 0]
    del orders[1]["weak"]
    db.ingest(jsonl(*records), "c")
    db.ingest(
        jsonl(*({"id": r["id"], "orderings": o} for r, o in zip(records, orders, strict=True))), "c", kind="system"
    )
    del orders[0]["weak"]
    return [list(orders_of(record).values()) for record in records], orders


@pytest.mark.parametrize("start", ["fixed", "free"])
def test_every_figure_equals_brute_force(db, corpus, start):
    found, texts = db.evaluate("c", start=start), list(zip(*corpus, strict=True))
    assert [(s.name, s.valid, s.failed, s.missing) for s in found.systems] == [("good", 7, 0, 0), ("weak", 5, 1, 1)]
    for scope, rule, chosen in [
        (found.all, summary, texts),
        (found.valid, summary, texts[2:]),
        (found.leave_one_out, left_out_in_turn, texts),
    ]:
        assert scope.texts == len(chosen)
        for name in ("good", "weak", "RB"):
            each = (rule(own[name], refs) if name in own else by_chance(rule, refs, start) for refs, own in chosen)
            assert figures(scope)[name] == pytest.approx(brute.mean(each), abs=1e-12)
    humans = brute.mean(brute.mean(summary(refs[at], without(refs, at)) for at in range(3)) for refs, _ in texts)
    assert figures(found.leave_one_out)["humans"] == pytest.approx(humans)

    taus = [[summary(own[name], refs)[0] for refs, own in texts[2:]] for name in ("good", "weak")]
    [test] = [t for t in found.valid.tests if (t.measure, t.family) == ("tau", "systems")]
    assert test.p == test.p_holm == pytest.approx(stats.ttest_rel(*taus).pvalue)
    assert all(row.tau.low <= row.tau.mean <= row.tau.high for row in found.all.rows[:2])
    assert max(map(len, str(found).splitlines())) <= 80


@pytest.mark.parametrize("start", ["fixed", "free"])
def test_chance_on_long_texts_agrees_with_enumeration(db, corpus, monkeypatch, start):
    db.ingest(
        jsonl(text("twins", [[]] * 4, {"E0": range(4), "E1": range(4), "E2": [0, 2, 1, 3], "good": range(4)})), "c"
    )
    exact = db.evaluate("c", start=start)
    monkeypatch.setattr(measures, "_ENUMERATED", 0)
    drawn = db.evaluate("c", start=start)
    for scope in ("all", "leave_one_out"):
        ours, theirs = (np.array(figures(getattr(found, scope))["RB"]) for found in (drawn, exact))
        assert ours[[0, 2, 3]] == pytest.approx(theirs[[0, 2, 3]], abs=1e-12)
        assert ours == pytest.approx(theirs, abs=0.02)
