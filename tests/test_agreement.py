"""Study 2 through the database, against brute force."""

import itertools
import json
import re

import numpy as np
import pytest

from corpusdb.stats import anova

import brute
from helpers import AMPHORA, cfs_of, jsonl, orders_of, random_texts, text


def cells(record, start, experts):
    orders = [order for who, order in orders_of(record).items() if who in experts]
    first = orders[0][0] if start == "fixed" else None
    sources = [brute.best(brute.scores(cfs_of(record), parts, first)) for parts in brute.METRICS.values()]
    sources.append(brute.space(orders[0], first))
    taus = [brute.mean(brute.tau(a, b) for a in orders for b in source) for source in sources]
    return [brute.mean(itertools.starmap(brute.tau, itertools.combinations(orders, 2))), *taus]


@pytest.mark.parametrize("start", ["fixed", "free"])
def test_every_tau_equals_brute_force(db, start):
    records = random_texts(9, 3, sizes=(3, 4, 5), alike=start == "fixed")
    db.ingest(jsonl(*records), "c")
    found = db.agreement("c", metrics="all", start=start, random_orders="all", keep_stand_alone=True)
    expected = np.array([cells(record, start, ["E0", "E1", "E2"]) for record in records], float)
    assert [c.name for c in found.conditions] == ["EXP", *brute.METRICS, "RB"]
    assert [c.tau for c in found.conditions] == pytest.approx(expected.mean(axis=0))
    assert found.anova.f == pytest.approx(anova.analyse("x" * 9, expected).anova.f)

    pairs = {
        (a, b): brute.mean(brute.tau(orders_of(r)[a], orders_of(r)[b]) for r in records)
        for a, b in itertools.combinations(["E0", "E1", "E2"], 2)
    }
    assert {(pair.a, pair.b): pair.tau for pair in found.tau_matrix} == pytest.approx(pairs)
    assert [e.tau for e in found.experts] == pytest.approx(
        [brute.mean(t for p, t in pairs.items() if e in p) for e in ("E0", "E1", "E2")]
    )
    [step] = found.steps.random
    assert step.analysis.means == pytest.approx([*pairs.values(), *[expected[:, -1].mean()] * 3])


def test_the_demo_has_one_expert_who_stands_alone(demo):
    found, kept = demo.agreement("demo"), demo.agreement("demo", keep_stand_alone=True)
    assert found.stand_alone == kept.stand_alone == ["E3"]
    assert [step.expert for step in found.steps.random] == [None, "E3"]
    assert found.conditions == demo.agreement("demo", orderers=["E0", "E1", "E2"]).conditions
    assert kept.conditions[0].tau == pytest.approx(brute.mean(pair.tau for pair in kept.tau_matrix))
    upper, *metrics, lower = found.conditions
    gap = found.critical_difference["0.05"]
    assert found.best == [m.name for m in metrics if m.tau - lower.tau > gap >= upper.tau - m.tau] != []


def test_no_metric_is_best_if_none_is_below_the_experts(demo):
    found = demo.agreement("demo", metrics="PF.BFP")
    assert (found.above_random, found.below_experts, found.best) == (["PF.BFP"], [], [])
    assert "cannot separate" in " ".join(str(found).split())


def test_the_random_baseline_is_seeded_and_tends_to_its_expectation(demo):
    taus = [
        demo.agreement("demo", **options).conditions[-1].tau
        for options in ({}, {}, {"seed": 1}, {"random_orders": 5000})
    ]
    assert taus[0] == taus[1] != taus[2]
    assert taus[3] == pytest.approx(2 / 6, abs=0.005)


def test_texts_are_left_out_by_cause_and_the_filter_is_shown(db):
    records = random_texts(5, 3)
    apart = text("apart", AMPHORA, {"E0": range(6), "E1": range(5, -1, -1)})
    long = random_texts(1, 3, sizes=(9,))[0] | {"id": "long"}
    bare = records[0] | {"id": "bare", "units": [{"id": unit["id"]} for unit in records[0]["units"]]}
    two = random_texts(1, 2)[0] | {"id": "two"}
    db.ingest(jsonl(*records, apart, long, bare, two, text("single", AMPHORA, {"E0": range(6)})), "c")
    found = db.agreement("c", exact_up_to=8, keep_stand_alone=True)
    assert (found.texts, found.expert_texts, found.steps.experts.texts) == (6, 8, 7)
    assert found.left_out == dict.fromkeys(
        ["different_first_units", "fewer_than_two_references", "not_annotated", "too_long"], 1
    )
    every = [itertools.combinations(orders_of(r).values(), 2) for r in (*records, apart, long, bare, two)]
    assert found.all_texts.tau == pytest.approx(brute.mean(brute.mean(itertools.starmap(brute.tau, p)) for p in every))
    assert "--start free" in " ".join(str(found).split())


def test_anonymous_orderers_skip_the_first_three_steps(db):
    anonymous = {"orderers": {f"E{at}": {"anonymous": True} for at in range(3)}}
    db.ingest(jsonl(*(record | anonymous for record in random_texts(6, 3))), "c")
    found = db.agreement("c")
    assert (found.experts, found.tau_matrix, found.stand_alone, found.texts) == (None, None, None, 6)


SAME = {"E0": range(6), "E1": range(6), "E2": range(6)}


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        (random_texts(1, 3), "at least two texts"),
        (random_texts(5, 1), "no text has two references"),
        (random_texts(5, 2), "two experts make only one pair"),
        (random_texts(4, 3, sizes=(1,)), "fewer than two possible orderings"),
        ([text(name, AMPHORA, SAME) for name in "abc"], "no variance"),
        ([text(name, AMPHORA, {name: range(6), "E0": range(6)}) for name in "abc"], "no text was ordered by all"),
        (
            [
                {"id": n, "units": [{"id": u} for u in "abc"], "orderings": {"A": list("abc"), "B": list("acb")}}
                for n in "xy"
            ],
            "Step 4 could not run",
        ),
    ],
)
def test_what_cannot_run_is_said_and_the_rest_is_printed(db, run, records, reason):
    db.ingest(jsonl(*records), "c")
    assert reason in " ".join(run("agreement", "c", "--random-orders", "all").stdout.split())
    for study in ("agreement", "compare", "evaluate"):
        for format in ("table", "json", "csv", "latex"):
            assert not re.search(r"\b(nan|inf|infinity)\b", run(study, "c", "--format", format).stdout, re.I)
    keys = {
        "signature",
        "texts",
        "left_out",
        "experts",
        "tau_matrix",
        "stand_alone",
        "conditions",
        "anova",
        "critical_difference",
        "best",
    }
    assert json.loads(run("agreement", "c", "--format", "json").stdout).keys() >= keys
    run("report", "c", "--output", "page.html")


@pytest.mark.parametrize("experts", [5, 7, 14])
def test_many_experts_with_long_names_fit_80_columns(db, experts):
    records = [
        r | {"orderings": {f"annotator-{k}": v for k, v in r["orderings"].items()}} for r in random_texts(6, experts)
    ]
    db.ingest(jsonl(*records), "c")
    shown = str(db.agreement("c", metrics="all"))
    assert max(map(len, shown.splitlines())) <= 80
    assert "…" not in shown and f"annotator-E{experts - 1}" in shown
