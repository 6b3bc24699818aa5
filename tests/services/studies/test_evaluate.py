"""`evaluate` against brute force."""

import itertools
import math
import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from corpusdb.services.studies.evaluate.measures import POOLED

import brute
from helpers import column, jsonl, orders_of, put, random_texts, text

RELEASED = ("tau", "tau_best", "perfect_match", "position_accuracy", "lcs")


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


def holm(ps):
    return multipletests(ps, method="holm")[1]


def figures(scope):
    return {row.name: [getattr(row, measure).mean for measure in RELEASED] for row in scope.rows}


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


@pytest.mark.slow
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
    exact = stats.permutation_test(taus, lambda a, b: np.mean(a - b), permutation_type="samples")
    assert test.p == test.p_holm == pytest.approx(exact.pvalue)
    against_chance = [t for t in found.all.tests if (t.measure, t.family) == ("lcs", "RB")]
    assert [t.p_holm for t in against_chance] == pytest.approx(holm([t.p for t in against_chance]))
    for row in found.valid.rows[:2]:
        sizes = [len(refs[0]) for refs, _ in texts[2:]]
        pooled = np.average([summary(own[row.name], refs)[3:] for refs, own in texts[2:]], axis=0, weights=sizes)
        assert [row.position_accuracy_pooled.mean, row.lcs_pooled.mean] == pytest.approx(pooled)
    estimates = [getattr(row, name) for row in found.all.rows for name in (*RELEASED, *POOLED)]
    assert all(each.low - 1e-9 <= each.mean <= each.high + 1e-9 for each in estimates)
    assert max(map(len, str(found).splitlines())) <= 80


def expected_lcs(n):
    """By the Robinson-Schensted correspondence: the first row of a diagram, weighted by its tableaux squared."""

    def shapes(left, widest):
        if not left:
            yield ()
        for row in range(min(left, widest), 0, -1):
            yield from ((row, *rest) for rest in shapes(left - row, row))

    def hooks(shape):
        return math.prod(
            row - j + sum(lower > j for lower in shape[i + 1 :]) for i, row in enumerate(shape) for j in range(row)
        )

    return sum(shape[0] * math.factorial(n) / hooks(shape) ** 2 for shape in shapes(n, n))


def test_chance_with_one_reference_depends_on_the_length_alone(db):
    db.ingest(jsonl(text("long", [[]] * 14, {"E0": random.Random(0).sample(range(14), 14)})), "c")
    free, fixed = (figures(db.evaluate("c", start=start).all)["RB"] for start in ("free", "fixed"))
    assert free[:4] == pytest.approx([0, 0, 1 / math.factorial(14), 1 / 14], abs=1e-14)
    assert fixed[:4] == pytest.approx([2 / 14, 2 / 14, 1 / math.factorial(13), 2 / 14], abs=1e-14)
    assert [free[4], fixed[4]] == pytest.approx([expected_lcs(14) / 14, (1 + expected_lcs(13)) / 14], abs=0.001)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_sampled_chance_is_near_the_whole_space_and_owes_nothing_to_unit_ids(db, monkeypatch, start):
    chance = random.Random(1)
    orders = [chance.sample(range(8), 8) for _ in range(2)]
    orders = dict(zip(["E0", "E1", "E2"], [*orders, orders[0]], strict=True))
    renamed = {who: [(3 * unit + 5) % 8 for unit in order] for who, order in orders.items()}
    db.ingest(jsonl(text("t", [[]] * 8, orders)), "c")
    db.ingest(jsonl(text("other", [[]] * 8, renamed)), "d")
    drawn, again = db.evaluate("c", start=start), db.evaluate("d", start=start)
    monkeypatch.setattr("corpusdb.stats.chance.DRAWS", math.factorial(8))
    exact = db.evaluate("c", start=start)
    for scope in ("all", "leave_one_out"):
        assert getattr(drawn, scope) == getattr(again, scope) != getattr(exact, scope)
        assert figures(getattr(drawn, scope))["RB"] == pytest.approx(figures(getattr(exact, scope))["RB"], abs=0.015)


@pytest.mark.slow
def test_small_batches_change_nothing(db, corpus, monkeypatch):
    whole = db.evaluate("c", start="fixed").to_dict()
    for name in ("store.places._CELLS", "stats.orderings.CELLS", "stats.chance.CELLS"):
        monkeypatch.setattr(f"corpusdb.{name}", 5)
    assert db.evaluate("c", start="fixed").to_dict() == whole


def unrelated(db, **systems):
    """Thirty texts of four units that share nothing. Each system is a function from a text's number to its ordering."""
    db.ingest(jsonl(*(text(f"t{t}", [[f"{t}-{unit}"] for unit in range(4)]) for t in range(30))), "c")
    if systems:
        outputs = [{name: order for name, system in systems.items() if (order := system(t))} for t in range(30)]
        records = [{"id": f"t{t}", "orderings": output} for t, output in enumerate(outputs) if output]
        db.ingest(jsonl(*records), "c", kind="system")


def opening(found):
    """The conclusion and its caveats."""
    return " ".join(block.text for block in found._whole.blocks[:2])


def winners(found):
    scopes = filter(None, (found.all, found.valid, found.leave_one_out))
    return {test.winner for scope in scopes for test in scope.tests} - {None}


TAILS = list(itertools.permutations([1, 2, 3]))


def given_first(t):
    return [0, *TAILS[t % 6]]


def fair(t):
    return [[1, 0, 2, 3], [1, 0, 3, 2], [1, 2, 0, 3]][t % 3]  # a mean τ of 4/9, below the chance of a fixed start


@pytest.mark.slow
def test_a_system_that_was_given_the_first_unit_gets_no_verdict_against_a_free_start(db):
    unrelated(db)
    db.order_all("c", name="x")
    found = db.evaluate("c", start="free")
    assert (winners(found), found.leader) == (set(), None)
    assert "significantly above" not in " ".join(str(found).split())
    assert "x was given the first unit of 30" in found.warnings[0]
    assert (db.evaluate("c").start, db.evaluate("c").warnings) == ("fixed", [])
    db.order_all("c", name="y", start="free")
    mixed = db.evaluate("c")
    assert (mixed.start, mixed.highest["tau"], winners(mixed)) == ("free", ["y"], set())
    assert "x" not in winners(db.evaluate("c", start="fixed"))


@pytest.mark.slow
def test_a_system_from_elsewhere_that_always_begins_right_must_beat_the_chance_of_a_fixed_start(db):
    unrelated(db, blind=given_first, oracle=lambda t: [0, 1, 2, 3] if t % 9 else [0, 1, 3, 2])
    assert (db.evaluate("c").start, winners(db.evaluate("c"))) == ("fixed", {"oracle"})
    found = db.evaluate("c", start="free")
    assert [(t.a, t.winner) for t in found.all.tests if (t.measure, t.family) == ("tau", "RB")] == [
        ("blind", None),
        ("oracle", "oracle"),
    ]
    assert len(found.warnings) == 2 and "no verdict on blind" in opening(found)


@pytest.mark.parametrize("start", [None, "fixed"])
def test_a_system_that_always_or_mostly_fails_never_leads(db, start):
    unrelated(db, broken=lambda t: [0, 0], rare=lambda t: [0, 1, 2, 3] if t < 2 else None, fair=fair)
    found = db.evaluate("c", start=start)
    assert (found.start, found.leader) == (("fixed", None) if start else ("free", "fair"))
    assert not winners(found) & {"broken", "rare"}
    assert opening(found).startswith("fair leads with τ .444" if start is None else "fair reaches τ .444")
    assert ("significantly above chance" in opening(found)) == (start is None)
    assert "rare (28 " in str(found) and "no verdict on broken" in opening(found)


def test_among_many_blind_systems_the_adjustment_leaves_no_winner(db):
    chance = random.Random(0)
    unrelated(db, **{f"s{number}": lambda t: chance.sample(range(4), 4) for number in range(8)})
    found = db.evaluate("c")
    tests = [test for test in found.all.tests if test.measure == "tau"]
    assert min(test.p for test in tests) < 0.05 and {test.winner for test in tests} == {None}
    assert "does not differ significantly from chance" in opening(found)
    assert found.leader is None and "leads" not in opening(found)


def test_a_system_above_chance_does_not_lead_without_a_significant_gap_to_its_rival(db):
    unrelated(db, a=lambda t: fair(t) if t else [0, 1, 2, 3], b=fair)
    found = db.evaluate("c")
    assert (found.highest["tau"], found.leader) == (["a"], None) and opening(found).startswith("a reaches")


@pytest.mark.parametrize("single", [2, 9])
def test_the_rows_of_the_table_for_a_paper_have_the_same_texts_and_references(db, single):
    """The system copies one of two people who never agree, so it matches the other as seldom as a person does."""
    both = {"A": [0, 1, 2, 3], "B": [1, 0, 2, 3]}
    db.ingest(jsonl(*(text(f"t{t}", [[]] * 4, both if t >= single else {"A": both["A"]}) for t in range(12))), "c")
    db.ingest([{"text": f"t{t}", "ordering": both["A"]} for t in range(12)], "c", name="copy")
    found = db.evaluate("c")
    rows = {row.name: (row.texts, row.perfect_match) for row in found.to_dataframe("paper").itertuples()}
    if single == 2:
        assert rows == {"copy": (10, 0.5), "RB": (10, pytest.approx(1 / 24)), "humans": (10, 0)}
    else:
        assert rows.keys() == {"copy", "RB"} and rows["copy"] == (12, 1)
    assert "the humans reach .667; copy has .833" in opening(found)


@pytest.mark.parametrize(("anonymous", "partial"), [(False, False), (False, True), (True, False)])
def test_one_careless_person_does_not_set_a_system_above_people_in_general(db, anonymous, partial):
    chance = random.Random(0)

    def swapped(swaps):
        order = list(range(6))
        for at in chance.choices(range(5), k=swaps):
            order[at : at + 2] = order[at + 1], order[at]
        return order[:-1] if partial else order

    def rows(name, swaps):
        # Someone who orders only one text is as good as anonymous.
        return [{"text": f"t{t}", "orderer": name + str(t) * anonymous, "ordering": swapped(swaps)} for t in range(60)]

    db.ingest(jsonl(*(text(f"t{t}", [[]] * 6) for t in range(60))), "c")
    db.ingest([*rows("A", 0), *rows("B", 1), *rows("C", 15)], "c", kind="human", partial=partial)
    db.ingest([{"text": f"t{t}", "ordering": swapped(1)} for t in range(60)], "c", name="x", partial=partial)
    found = db.evaluate("c")
    [test] = [each for each in found.leave_one_out.tests if (each.measure, each.b) == ("tau", "humans")]
    said = "is significantly above" if anonymous else "does not differ significantly from"
    assert f"and {said} them." in opening(found)
    assert test.difference > 0.05 and test.winner == ("x" if anonymous else None)
    assert test.verdict.independent == ({"text": 60} if anonymous else {"text": 60, "person": 3})


def test_a_long_name_wraps_and_leaves_the_table_for_a_paper_in_one_piece(db):
    unrelated(db, **{"a model with a long name (5-shot)": fair, "blind": lambda t: [3, *(n - 1 for n in TAILS[t % 6])]})
    source = db.evaluate("c").render("latex", "paper")
    assert source.count(r"\toprule") == 1 and "Bold: the highest" in source and "{*}" not in source


def test_a_lead_that_rests_on_a_few_topics_is_no_lead(db):
    db.ingest(jsonl(*(text(f"t{t}", [[]] * 4, meta={"topic": f"topic {t % 8}"}) for t in range(160))), "c")
    orders = [[0, 1, 2, 3] if t % 8 < 5 else [3, 2, 1, 0] for t in range(160)]
    db.ingest([{"text": f"t{t}", "ordering": order} for t, order in enumerate(orders)], "c", name="x")
    found = db.evaluate("c")
    assert (db.evaluate("c", cluster="none").leader, found.leader, found.clusters) == ("x", None, {"topic": 8})
    assert "8 values of topic" in opening(found)


def test_a_system_below_chance_is_said_to_be(db):
    unrelated(db, backwards=lambda t: fair(t)[::-1])
    found = db.evaluate("c")
    assert winners(found) == {"RB"} and "significantly below chance" in opening(found)


@pytest.mark.slow
def test_content_that_changed_after_ordering_gets_a_warning(db):
    unrelated(db)
    db.order_all("c", name="x")
    db.ingest(jsonl(text("t3", [["a"], ["a"], ["b"], ["b"]])), "c", update=True)
    found = db.evaluate("c")
    assert found.systems[0].changed == 1 and "1 of x's 30 texts has changed" in found.warnings[0]
    assert db.evaluate("c", where="text <> 't3'").warnings == []


@pytest.mark.slow
def test_a_metric_that_was_fitted_on_the_texts_gets_a_warning(demo):
    demo.fit("demo", name="own", features=["nocb", "cheapness"])
    demo.order_all("demo", name="x", metrics="own")
    found = demo.evaluate("demo")
    assert "fitted on 16 of these 16 texts" in found.warnings[0] and "fitted on these texts" in opening(found)
    assert (found.leader, found.all.tests[0].withheld) == (None, "fitted")
    experts = demo.agreement("demo", metrics=["own", "M.NOCB"])
    assert [each.above_chance.withheld for each in experts.verdicts] == ["fitted", None]
    assert "no verdict on own" in opening(experts)


@pytest.mark.parametrize("ties", ["earlier", "frequent"])
def test_the_papers_ties_withhold_only_the_verdicts_on_metrics_that_use_the_ranking(db, ties):
    for number in range(8):
        put(f"grids/t{number}.grid", f"MILL S S - -\nRIVER X X X -\nWHEEL - X S S\nSTONE{number} X - - X\n")
    db.ingest("grids", "c", ties=ties)
    for name, metric in {"ranked": "M.BFP", "unranked": "M.NOCB"}.items():
        db.order_all("c", name, metrics=metric, start="free")
    orders = {"A": "s1 s2 s3 s4", "B": "s1 s2 s4 s3"}
    texts = column(db, "SELECT text FROM texts")
    db.ingest(
        [{"text": t, "orderer": who, "ordering": order} for t in texts for who, order in orders.items()],
        "c",
        kind="human",
    )
    leak = "leak" if ties == "earlier" else None
    assert [test.withheld for test in db.evaluate("c").all.tests if test.measure == "tau"] == [leak, leak, None]
    found = db.agreement("c", metrics=["M.BFP", "M.NOCB"])
    assert [each.above_chance.withheld for each in found.verdicts] == [leak, None] and found.leads[0].withheld == leak


@pytest.mark.slow
def test_where_and_without_equal_a_corpus_of_just_that(db):
    records = [r | {"orderers": {"E3": {"kind": "system"}}} for r in random_texts(9, 4, alike=False)]
    db.ingest(jsonl(*records), "c")
    part = [r | {"orderings": {k: v for k, v in r["orderings"].items() if k != "E1"}} for r in records[:5]]
    db.ingest(jsonl(*part), "d")
    chosen, alone = db.evaluate("c", where="text < 't005'", without="E1"), db.evaluate("d")
    assert (chosen.all, chosen.leave_one_out, chosen.systems) == (alone.all, alone.leave_one_out, alone.systems)


@pytest.mark.slow
def test_a_language_models_orderings_of_stories_score_as_published(db, corpora):
    [path] = (corpora / "roc-llm").glob("*.csv")
    columns = {"id": "story_id", "sentences": "gold", "ordering": "model_reordered"}
    db.ingest(path, "c", columns=columns, separator=" | ", name="model")
    found = db.evaluate("c")
    assert found.start == "free"
    assert [round(value, 4) for value in figures(found.all)["model"][:3]] == [0.7253, 0.7253, 0.4321]


@pytest.mark.slow
def test_texts_that_share_a_value_count_once_with_cluster(db):
    db.ingest(jsonl(*(text(f"t{t}", [[]] * 4) | {"meta": {"story": t % 3}} for t in range(30))), "c")
    db.ingest(jsonl(*({"id": f"t{t}", "orderings": {"x": fair(t)}} for t in range(30))), "c", kind="system")
    assert db.evaluate("c", cluster="none").all.tests[0].winner == "x"
    found = db.evaluate("c", cluster="story")
    assert (found.clusters, found.all.tests[0].p, found.all.tests[0].winner) == ({"story": 3}, 0.25, None)
    assert "cluster:story" in found.signature and "only 3 values of story" in opening(found)
