"""Study 2 through the database, against brute force."""

import collections
import itertools
import json
import random
import re

import numpy as np
import pytest
from scipy import stats

from corpusdb import LimitError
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_demo_has_one_expert_who_stands_alone(demo):
    found, kept = demo.agreement("demo"), demo.agreement("demo", keep_stand_alone=True)
    assert found.stand_alone == kept.stand_alone == ["E3"]
    assert [step.expert for step in found.steps.random] == [None, "E3"]
    assert found.conditions == demo.agreement("demo", orderers=["E0", "E1", "E2"]).conditions
    assert kept.conditions[0].tau == pytest.approx(brute.mean(pair.tau for pair in kept.tau_matrix))
    upper, *metrics, lower = found.conditions
    gap = found.critical_difference["0.05"]
    assert found.paper_best == [m.name for m in metrics if m.tau - lower.tau > gap >= upper.tau - m.tau] != []


def test_each_expert_is_set_against_their_own_tau_with_the_random_baseline(demo):
    found = demo.agreement("demo")
    rows = demo.query("expert_metric_tau", {"corpus": "demo"}).rows
    expected = {f"{row['expert']}-RB": row["tau"] for row in rows if row["metric"] == "RB"}
    steps = [step.analysis for step in found.steps.random]
    means = {name: mean for step in steps for name, mean in zip(step.conditions, step.means, strict=True)}
    assert {name: means[name] for name in expected} == pytest.approx(expected)


@pytest.mark.slow
def test_the_papers_rule_names_no_metric_if_none_is_below_the_experts(demo):
    found = demo.agreement("demo", metrics="PF.BFP")
    assert (found.above_random, found.below_experts, found.paper_best) == (["PF.BFP"], [], [])


@pytest.mark.slow
def test_the_random_baseline_is_seeded_and_tends_to_its_expectation(demo):
    taus = [
        demo.agreement("demo", **options).conditions[-1].tau
        for options in ({}, {}, {"seed": 1}, {"random_orders": 5000})
    ]
    assert taus[0] == taus[1] != taus[2]
    assert taus[3] == pytest.approx(2 / 6, abs=0.005)


@pytest.mark.slow
def test_texts_are_left_out_by_cause_and_the_filter_is_shown(db):
    records = random_texts(5, 3)
    apart = text("apart", AMPHORA, {"E0": range(6), "E1": range(5, -1, -1)})
    long = random_texts(1, 3, sizes=(9,))[0] | {"id": "long"}
    bare = records[0] | {"id": "bare", "units": [{"id": unit["id"]} for unit in records[0]["units"]]}
    two = random_texts(1, 2)[0] | {"id": "two"}
    db.ingest(jsonl(*records, apart, long, bare, two, text("single", AMPHORA, {"E0": range(6)})), "c")
    found = db.agreement("c", start="fixed", exact_up_to=8, keep_stand_alone=True)
    assert (found.texts, found.expert_texts, found.steps.experts.texts) == (6, 8, 7)
    assert found.left_out == dict.fromkeys(
        ["different_first_units", "fewer_than_two_references", "not_annotated", "too_long"], 1
    )
    every = [itertools.combinations(orders_of(r).values(), 2) for r in (*records, apart, long, bare, two)]
    assert found.all_texts.tau == pytest.approx(brute.mean(brute.mean(itertools.starmap(brute.tau, p)) for p in every))
    assert "--start free" in " ".join(str(found).split())


@pytest.mark.slow
def test_anonymous_orderers_skip_the_first_three_steps(db):
    anonymous = {"orderers": {f"E{at}": {"anonymous": True} for at in range(3)}}
    db.ingest(jsonl(*(record | anonymous for record in random_texts(6, 3))), "c")
    found = db.agreement("c")
    assert (found.experts, found.tau_matrix, found.stand_alone, found.texts) == (None, None, None, 6)


SAME = {"E0": range(6), "E1": range(6), "E2": range(6)}


@pytest.mark.slow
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
            "No metric could be studied",
        ),
    ],
)
def test_what_cannot_run_is_said_and_the_rest_is_printed(db, run, records, reason):
    db.ingest(jsonl(*records), "c")
    assert reason in " ".join(run("agreement", "c", "--random-orders", "all", "--full").stdout.split())
    for found in (db.agreement("c"), db.compare("c"), db.evaluate("c")):
        for format in ("table", "json", "csv", "latex"):
            assert not re.search(r"\b(nan|inf|infinity)\b", found.render(format), re.I)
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
        "paper_best",
    }
    assert json.loads(run("agreement", "c", "--format", "json").stdout).keys() >= keys
    run("report", "c", "--output", "page.html")


@pytest.mark.slow
@pytest.mark.parametrize("experts", [5, 7, 14])
def test_many_experts_with_long_names_fit_80_columns(db, experts):
    records = [
        r | {"orderings": {f"annotator-{k}": v for k, v in r["orderings"].items()}} for r in random_texts(6, experts)
    ]
    db.ingest(jsonl(*records), "c")
    shown = str(db.agreement("c", metrics="all"))
    assert max(map(len, shown.splitlines())) <= 80
    assert "…" not in shown and f"annotator-E{experts - 1}" in shown


def crowd(texts_of, random_people=(), seed=0):
    """Six-unit texts. Careful people swap one or two neighbours; `texts_of` has each person's texts."""
    chance, orders = random.Random(seed), collections.defaultdict(dict)
    for person, own in texts_of.items():
        for number in own:
            order = list(range(1, 6))
            for at in chance.sample(range(4), chance.choice([0, 1, 2])):
                order[at : at + 2] = order[at + 1], order[at]
            orders[number][person] = [0, *(chance.sample(order, 5) if person in random_people else order)]
    return [text(f"t{number:03d}", brute.random_cfs(chance, 6), own) for number, own in sorted(orders.items())]


def words(found):
    return " ".join(str(found).split())


@pytest.mark.slow
def test_a_random_expert_is_flagged_though_few_texts_are_complete(db):
    texts_of = {"A": range(20), "B": range(15), "C": range(8, 20), "D": range(20), "E": range(20)}
    records = crowd(texts_of, ["D"])
    db.ingest(jsonl(*records), "c")
    found = db.agreement("c", metrics="M.NOCB")
    assert (found.stand_alone, found.flagged) == ([], ["D"])
    assert [expert.p_chance < 0.05 for expert in found.experts] == [True, True, True, False, True]
    assert words(found).count("D is flagged") == 1
    found = db.agreement("c", metrics="M.NOCB", full=True)
    assert "Nobody stands alone" not in words(found) and words(found).count("D is flagged") == 2
    assert words(found).count("Only on the 7 of 20 texts that all experts ordered") == 2

    third, own = found.experts[2], [orders_of(record) for record in records[8:]]
    pairs = [itertools.combinations([o for who, o in orders.items() if who != "C"], 2) for orders in own]
    assert third.others == pytest.approx(brute.mean(brute.mean(itertools.starmap(brute.tau, p)) for p in pairs))
    assert (third.texts, third.chance) == (12, pytest.approx(1 / 3))
    assert db.agreement("c", metrics="M.NOCB", start="free").experts[2].chance == 0

    honest = db.agreement("c", metrics="M.NOCB", without="D", full=True)
    assert honest.flagged == [] and "Nobody stands alone" in words(honest) and "Nobody is flagged" in words(honest)


@pytest.mark.slow
def test_anonymous_orderers_beside_named_ones_count_only_in_the_last_step(db):
    records = [record | {"orderers": {"E2": {"anonymous": True}}} for record in random_texts(6, 3)]
    db.ingest(jsonl(*records), "c")
    found, named = db.agreement("c", metrics="M.NOCB"), db.agreement("c", metrics="M.NOCB", without="E2")
    assert found.experts == named.experts and found.tau_matrix == named.tau_matrix
    assert found.conditions[0].tau == pytest.approx(
        np.mean([cells(r, "fixed", ["E0", "E1", "E2"])[0] for r in records])
    )


@pytest.mark.slow
def test_a_large_crowd_gets_a_short_report_that_agrees_with_the_named_queries(db):
    chance = random.Random(0)
    records = crowd({f"p{person}": chance.sample(range(100), 8 + person % 2) for person in range(60)}, ["p7", "p30"])
    db.ingest(jsonl(*records), "c")
    found = db.agreement("c", metrics="M.NOCB")
    assert found.flagged == ["p7", "p30"] and len(str(found).splitlines()) < 120
    assert (len(found.to_dataframe("experts")), len(found.to_dataframe("tau_matrix"))) == (60, len(found.tau_matrix))
    for expert in found.experts[:2]:
        own = [orders for orders in map(orders_of, records) if expert.name in orders and len(orders) > 1]
        taus = [brute.mean(brute.tau(o[expert.name], o[who]) for who in o if who != expert.name) for o in own]
        assert (expert.tau, expert.texts) == (pytest.approx(brute.mean(taus)), len(taus))
        assert min(taus) <= expert.low < expert.tau < expert.high <= max(taus)

    parameters = {"corpus": "c", "metrics": "M.NOCB"}
    matrix = {frozenset((row["a"], row["b"])): row["tau"] for row in db.query("tau_matrix", parameters).rows}
    assert {frozenset((pair.a, pair.b)): pair.tau for pair in found.tau_matrix} == pytest.approx(matrix)
    cells = np.array([row["tau"] for row in db.query("anova_cells", parameters).rows]).reshape(-1, 3)
    assert [condition.tau for condition in found.conditions] == pytest.approx(cells.mean(axis=0))

    difference = found.crossed.differences[0]
    assert (found.crossed.people, difference.a, difference.b) == (60, "EXP", "M.NOCB")
    assert difference.difference == pytest.approx(np.mean(cells[:, 0] - cells[:, 1]))
    assert difference.high - difference.difference > 1.96 * stats.sem(cells[:, 0] - cells[:, 1])


@pytest.mark.slow
@pytest.mark.parametrize("design", ["demo", "crowd"])
def test_a_batch_for_each_text_changes_nothing(demo, monkeypatch, design):
    demo.ingest(jsonl(*crowd({f"p{person}": range(person, person + 4) for person in range(6)})), "crowd")
    whole = str(demo.agreement(design, metrics="M.NOCB"))
    monkeypatch.setattr("corpusdb.store.taus._BATCH_BYTES", 1)
    assert str(demo.agreement(design, metrics="M.NOCB")) == whole


@pytest.mark.slow
def test_a_verdict_that_rests_on_a_few_peoples_taste_is_qualified(db):
    # Two teams share out the texts. One follows the chain of entities, which M.NOCB finds, and one does not.
    chain = [[str(at), str(at + 1)] for at in range(6)]
    records = []
    for number in range(40):
        team, order = ("AB", [0, 1, 2, 3, 4, 5]) if number < 20 else ("CD", [0, 4, 2, 5, 1, 3])
        other = [*order[:4], order[5], order[4]] if number % 2 else order
        records.append(text(f"t{number}", chain, dict(zip(team, [order, other], strict=True))))
    db.ingest(jsonl(*records), "c")
    found = db.agreement("c", metrics="M.NOCB", random_orders="all")
    assert found.above_random == ["M.NOCB"]
    [verdict] = [each.above_chance for each in found.verdicts]
    assert verdict.independent == {"text": 40, "person": 4} and not verdict.significant
    assert "and chance could have been missed" in words(found)


def test_the_verdicts_write_the_closing_sentence_and_the_papers_rule_keeps_its_answer(demo):
    found = demo.agreement("demo")
    assert (found.paper_best, found.best) == (["PF.BFP", "PF.NOCB", "PF.KP"], [])
    assert "No metric is best" in words(found) and "would name PF.BFP, PF.NOCB and PF.KP" in words(found)
    assert found.verdicts[0].above_chance.independent == {"text": 16, "person": 3}
    assert "and PF.KP above chance for these 3 people, but that is not shown for people in general" in words(found)


CHAIN = [[str(at), str(at + 1)] for at in range(6)]


def swapped(chance, swaps):
    """The chain of entities, which M.NOCB finds, after some swaps of neighbours behind the first unit."""
    order = list(range(6))
    for at in chance.choices(range(1, 5), k=swaps):
        order[at : at + 2] = order[at + 1], order[at]
    return order


def test_a_metric_is_best_only_if_it_is_above_chance_and_every_other(db):
    chance = random.Random(0)
    orderings = [{f"E{e}": swapped(chance, 2) for e in range(6)} for _ in range(20)]
    db.ingest(jsonl(*(text(f"t{at}", CHAIN, own) for at, own in enumerate(orderings))), "c")
    found = db.agreement("c", metrics=["-nocb", "M.NOCB"])
    assert found.best == ["M.NOCB"] and "M.NOCB is best" in words(found)
    assert [(test.a, test.b, test.winner) for test in found.leads] == [("-nocb", "M.NOCB", "M.NOCB")]
    assert db.agreement("c", metrics=["-nocb", "M.NOCB", "twin=2*nocb"]).best == []
    assert db.agreement("c", metrics="-nocb").best == []


def test_one_careless_expert_does_not_set_a_metric_apart_from_experts_in_general(db):
    chance = random.Random(0)
    orderings = [{"A": swapped(chance, 0), "B": swapped(chance, 1), "C": swapped(chance, 5)} for _ in range(100)]
    db.ingest(jsonl(*(text(f"t{at}", CHAIN, own) for at, own in enumerate(orderings))), "c")
    found = db.agreement("c", metrics="M.NOCB", keep_stand_alone=True)
    assert stats.ttest_rel(found.text_values["EXP"], found.text_values["M.NOCB"]).pvalue < 0.001
    assert not found.verdicts[0].below_experts.significant


def test_agreement_and_consensus_find_their_clusters_and_name_them(db):
    chance, records = random.Random(0), []
    for at in range(64):  # people follow the chain in five topics, and avoid it in three
        order = [0, 1, 2, 3, 4, 5] if at % 8 < 5 else [0, 5, 4, 3, 2, 1]
        orderings = {"A": order, "B": order if at % 8 < 5 else swapped(chance, 9), "C": order}
        records.append(text(f"t{at}", CHAIN, orderings, meta={"topic": f"topic {at % 8}"}))
    db.ingest(jsonl(*(record | {"orderers": {who: {"anonymous": True} for who in "ABC"}} for record in records)), "c")
    found = db.agreement("c", metrics="M.NOCB")
    assert (db.agreement("c", metrics="M.NOCB", cluster="none").best, found.best) == (["M.NOCB"], [])
    for each in (found, db.consensus("c")):
        assert each.clusters == {"topic": 8} and "allow for clusters: 8 values of topic" in words(each)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_kendalls_w_is_the_mean_over_texts_of_friedmans_statistic(db, start):
    records = random_texts(6, 3, sizes=(4, 6))
    db.ingest(jsonl(*records), "c")
    each = []
    for record in records:
        places = [sorted(range(len(order)), key=order.__getitem__) for order in orders_of(record).values()]
        moving = [own for own in zip(*places, strict=True) if start == "free" or any(own)]
        each.append(stats.friedmanchisquare(*moving).statistic / 3 / (len(moving) - 1))
    found = db.agreement("c", metrics="M.NOCB", start=start)
    assert (found.kendall_w, found.kendall_w_chance) == pytest.approx((brute.mean(each), 1 / 3))


def test_plain_text_is_scored_by_what_it_supports(db):
    sentences = ["Ann bought a boat.", "The boat had a sail.", "The sail tore in a storm.", "The storm passed."]
    orderings = [{"A": [0, 1, 2, 3], "B": [0, 1, 3, 2] if number % 2 else [0, 2, 1, 3]} for number in range(4)]
    db.ingest([{"id": f"t{at}", "sentences": sentences, "orderings": o} for at, o in enumerate(orderings)], "c")
    found = db.agreement("c")
    assert [(c.name, c.tau) for c in found.conditions[:2]] == [
        ("EXP", pytest.approx(2 / 3)),
        ("-word_overlap", pytest.approx(5 / 6)),
    ]


@pytest.mark.slow
def test_a_matrix_that_does_not_fit_in_memory_is_refused(db, monkeypatch):
    db.ingest(jsonl(*crowd({f"p{person}": [0] for person in range(400)})), "c")
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.1")
    with pytest.raises(LimitError, match="τ matrix of 400 people"):
        db.agreement("c", metrics="M.NOCB")


def test_a_text_whose_pairs_do_not_fit_in_memory_is_refused(db, monkeypatch):
    units = [{"id": str(unit)} for unit in range(300)]
    orderings = {f"P{person}": [unit["id"] for unit in units] for person in range(30)}
    db.ingest([{"id": "t", "units": units, "orderings": orderings}], "c")
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.1")
    with pytest.raises(LimitError, match="references of the largest text"):
        db.agreement("c")


def beginning_differently(number):
    """Twenty texts, of which the first `number` have an expert who begins with another unit."""
    records = random_texts(20, 3)
    for record in records[:number]:
        record["orderings"]["E1"].reverse()
    return [record | {"meta": {"half": at // 10}} for at, record in enumerate(records)]


def test_just_under_nine_texts_in_ten_are_too_few_for_a_fixed_start(db):
    db.ingest(jsonl(*beginning_differently(2)[:19]), "c")
    assert db.evaluate("c").start == "free"


@pytest.mark.parametrize(("different", "start", "texts"), [(2, "fixed", 18), (3, "free", 20)])
def test_the_start_is_fixed_only_if_that_keeps_nine_texts_in_ten(db, different, start, texts):
    db.ingest(jsonl(*beginning_differently(different)), "c")
    found = db.agreement("c", metrics="M.NOCB", exact_up_to=21)
    assert (found.start, found.texts) == (start, texts) and f"start {start}" in words(found)
    assert db.agreement("c", metrics="M.NOCB", start="fixed").texts == 20 - different
    assert [group.start for group in db.agreement("c", metrics="M.NOCB", by="half").groups] == [start, start]
    for other in (found, db.consensus("c"), db.order_all("c", "x"), db.evaluate("c")):
        assert f"start:{start}" in other.signature
