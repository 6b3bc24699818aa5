"""Study 1 through the database, against brute force."""

import json
import math
import random
from fractions import Fraction

import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import corpusdb
from corpusdb.scoring import planning, tasks

import brute
from helpers import AMPHORA, TORC, cfs_of, column, jsonl, orders_of, random_texts, text


def text_rate(record, parts, start):
    rates = []
    for order in orders_of(record).values():
        scores = brute.scores(cfs_of(record), parts, order[0] if start == "fixed" else None)
        rates.append(brute.rate(brute.classify(scores, order)))
    return brute.mean(rates)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_rates_and_sign_tests_equal_brute_force(db, start):
    records = random_texts(14, 3, sizes=(3, 4, 5), alike=False)
    own = brute.random_formula(random.Random(1), brute.FEATURES[:10])
    db.ingest(jsonl(*records), "c")
    found = db.compare("c", metrics=["all", f"own={brute.spell(own)}"], start=start, all_pairs=True)
    rates = {
        name: [text_rate(r, parts, start) for r in records] for name, parts in (brute.METRICS | {"own": own}).items()
    }
    assert {m.metric: m.average_rate for m in found.metrics} == pytest.approx(
        {k: brute.mean(v) for k, v in rates.items()}
    )
    assert len(found.sign_tests) == 28
    for test in found.sign_tests:
        sides = [(a > b) - (a < b) for a, b in zip(rates[test.a], rates[test.b], strict=True)]
        assert (test.lower, test.greater, test.ties) == (sides.count(-1), sides.count(1), sides.count(0))
        assert test.p == pytest.approx(stats.binomtest(test.lower, 14 - test.ties).pvalue if test.ties < 14 else 1)
        assert test.p_one_sided == pytest.approx(stats.binom.cdf(min(test.lower, test.greater), 14 - test.ties, 0.5))
    assert [test.p_holm for test in found.sign_tests] == pytest.approx(
        multipletests([test.p for test in found.sign_tests], method="holm")[1]
    )
    assert {m.metric: m.mean_log_rate for m in found.metrics} == pytest.approx(
        {name: brute.mean(map(math.log10, values)) for name, values in rates.items()}
    )


@pytest.mark.slow
def test_the_winner_is_named_and_holm_can_take_it_away(db):
    db.ingest(jsonl(*(text(f"t{at}", AMPHORA) for at in range(6))), "c")
    found = db.compare("c", metrics=["M.CHEAP", "M.NOCB", "M.KP"])
    assert [(test.b, test.paper_winner, test.winner, test.p, test.p_holm) for test in found.sign_tests] == [
        (name, name, None, pytest.approx(1 / 32), pytest.approx(1 / 16)) for name in ("M.NOCB", "M.KP")
    ]
    said = " ".join(str(found).split())
    assert "2004 rule Winner" in said and ".062 M.NOCB none" in said
    assert (
        "M.NOCB has the lowest average rate (6.67, where chance is 50)" in said
        and "M.CHEAP cannot be told from M.NOCB" in said
    )
    assert "With only 6 texts, no gap between M.CHEAP and" in said
    assert "M.NOCB beats M.CHEAP." in " ".join(str(db.compare("c", metrics=["M.CHEAP", "M.NOCB"])).split())


@pytest.mark.slow
@pytest.mark.parametrize("task", ["classification", "insertion"])
def test_clusters_count_as_one_in_the_verdict_and_not_in_the_papers_test(db, task):
    db.ingest(jsonl(*(text(f"t{at}", AMPHORA, meta={"author": at % 3}) for at in range(12))), "c")
    plain, clustered = (db.compare("c", metrics=["M.NOCB", "M.CHEAP"], task=task, cluster=c) for c in (None, "author"))
    [before], [test] = plain.sign_tests, clustered.sign_tests
    assert (test.p, test.paper_winner) == (before.p, "M.NOCB") and before.verdict.p == pytest.approx(before.p)
    assert (test.verdict.p, test.winner, clustered.clusters) == (0.25, None, {"author": 3})
    assert "beats" in str(plain) and "beats" not in str(clustered)


@pytest.mark.slow
def test_sampled_texts_whose_intervals_overlap_are_counted(db):
    db.ingest(jsonl(*random_texts(16, 1, sizes=(5, 9))), "c")
    found = db.compare("c", metrics=["M.NOCB", "M.KP"], exact_up_to=5, samples=60, full=True)
    intervals = column(
        db, "SELECT list([rate_low, rate_high]) FROM classification WHERE method = 'sampled' GROUP BY text"
    )
    overlapping = sum(a[0] <= b[1] and b[0] <= a[1] for a, b in intervals)
    assert 0 < overlapping < len(intervals) == found.sampled < found.texts
    assert found.sign_tests[0].overlapping == overlapping
    assert f"sign: {overlapping} for M.NOCB vs M.KP" in " ".join(str(found).split())


@pytest.mark.slow
def test_rates_that_floats_cannot_tell_apart_are_not_ties(db):
    db.ingest(jsonl(text("t", [["a"]] * 21)), "c")
    options = {"metrics": ["M.NOCB", "M.KP"], "exact_up_to": 21}
    assert db.compare("c", **options).sign_tests[0].ties == 1
    with db._workspace.store.writing() as session:  # one ordering of 20! moves from equal to better
        session.rows("UPDATE base_counts SET better = 1, equal = equal - 1 WHERE metric_id > 1")
    assert column(db, "SELECT DISTINCT rate FROM classification") == [50.0]
    assert column(db, "SELECT DISTINCT better + equal + worse FROM classification") == [math.factorial(20)]
    assert db.compare("c", **options).sign_tests[0].lower == 1


@pytest.mark.slow
def test_references_are_the_humans_else_the_original_and_never_a_system(db):
    system = {"orderers": {"gpt": {"kind": "system"}}}
    db.ingest(jsonl(text("t", AMPHORA, {"gpt": [0, 2, 5, 1, 3, 4]}, **system), text("u", TORC)), "c")
    assert (db.compare("c").references, db.compare("c").texts) == (["original"], 2)
    db.ingest(jsonl({"id": "t", "orderings": {"E0": list("012345")}}), "c")
    found = db.compare("c")
    assert (found.references, found.texts, found.left_out) == (["E0"], 1, {"no_reference": 1})
    assert db.compare("c", orderers="original").texts == 2
    with pytest.raises(corpusdb.InputError, match="never a reference"):
        db.compare("c", orderers="gpt")


@pytest.mark.slow
def test_asking_again_computes_and_writes_nothing(demo, monkeypatch):
    demo.score("demo")
    before = demo.path.read_bytes()
    monkeypatch.setattr(tasks, "run", None)
    assert demo.compare("demo", metrics="all").texts == demo.agreement("demo", metrics="all").texts == 16
    assert not any(demo.score("demo").computed.values())
    assert demo.path.read_bytes() == before


@pytest.mark.slow
def test_numbers_depend_on_the_settings_and_not_on_what_is_stored(db, monkeypatch):
    records = random_texts(6, 2, sizes=(5, 9, 13, 18))
    db.ingest(jsonl(*records), "c")
    db.ingest(jsonl(*records[::-1]), "twin")
    options = {"exact_up_to": 8, "samples": 3000, "seed": 4}
    db.compare("c", samples=5000)
    monkeypatch.setattr(planning, "PAGE", 1)
    first, second = db.compare("c", jobs=1, **options), db.compare("twin", jobs=3, **options)
    assert first.signature == second.signature != db.compare("c", **options | {"seed": 5}).signature
    assert [m.average_rate for m in first.metrics] == [m.average_rate for m in second.metrics]
    assert first.sign_tests == second.sign_tests and first.sampled > 0
    shown = db.sql(
        "SELECT DISTINCT units <= 16 AS short, method, samples FROM classification JOIN texts USING (corpus, "
        "text) WHERE corpus = 'c' ORDER BY 1"
    )
    assert [list(row.values()) for row in shown.rows] == [[False, "sampled", 5000], [True, "exact", None]]


@pytest.mark.slow
def test_a_name_can_be_given_another_formula(demo):
    rates = [demo.compare("demo", metrics=spec).metrics[0].average_rate for spec in ("m=nocb", "m=cheapness", "m")]
    assert rates == [demo.compare("demo").metrics[at].average_rate for at in (0, 1, 1)]
    assert column(demo, "SELECT DISTINCT formula FROM classification WHERE metric = 'm'") == ["cheapness"]


@pytest.mark.slow
def test_discrimination_is_the_share_that_scores_worse(db):
    db.ingest(jsonl(text("a", AMPHORA), text("t", TORC)), "c")
    [found] = db.compare("c", metrics="overlap=-shared", task="discrimination").metrics
    counts = [brute.classify(brute.scores(cfs, [{"shared": -1}], None), range(len(cfs))) for cfs in (AMPHORA, TORC)]
    assert found.worse == pytest.approx(brute.mean(100 * c[2] / sum(c) for c in counts))
    assert found.tied == pytest.approx(brute.mean(100 * c[1] / sum(c) for c in counts))


@pytest.mark.slow
def test_two_corpora_are_paired_by_text_id(db):
    ours, theirs = random_texts(9, 1, seed=1), random_texts(8, 2, sizes=(3, 6), seed=2)
    db.ingest(jsonl(*ours), "a")
    db.ingest(jsonl(*theirs), "b")
    found = db.compare("a", against="b", metrics="M.KP")
    rates = [[text_rate(record, brute.KP, "fixed") for record in records[:8]] for records in (ours, theirs)]
    assert [m.average_rate for m in found.metrics] == pytest.approx([brute.mean(r) for r in rates])
    [test] = found.sign_tests
    assert (test.a, test.b, test.lower) == ("a", "b", sum(x < y for x, y in zip(*rates, strict=True)))
    assert found.left_out == {"not_in_both": 1} and "a against b" in str(found)


@pytest.mark.slow
def test_texts_that_say_nothing_are_counted_by_cause(db, run):
    blank = {"id": "blank", "units": [{"id": "a", "cf": []}, {"id": "b"}, {"id": "c", "cf": ["x"]}]}
    db.ingest(jsonl(text("one", [["a"]]), text("two", [["a"], ["a"]]), blank), "c")
    found = json.loads(run("compare", "c", "--format", "json").stdout)
    assert (found["texts"], found["metrics"], found["sign_tests"]) == (0, None, None)
    assert found["left_out"] == {"too_short": 2, "not_annotated": 1}
    assert "could not run" in run("compare", "c").stdout
    assert Fraction(db.compare("c", start="free").metrics[0].average_rate) == 50


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["dem"], 1, "Did you mean 'demo'"),
        (["demo", "--metric", "M.NOBC"], 1, "Did you mean 'M.NOCB'"),
        (["demo", "--metric", "m=nocb+salince"], 1, "unknown feature 'salince'. Did you mean 'salience'"),
        (["demo", "--metric", "nocb + sharde"], 1, "Did you mean 'shared'"),
        (["demo", "--metric", "m=grid_ss"], 1, "needs a corpus with roles"),
        (["demo", "--metric", "M.KP=nocb"], 1, "reserved"),
        (["demo", "--metric", "E0=nocb"], 1, "name of an orderer"),
        (["demo", "--metric", "m=nocb", "--metric", "m=shared"], 1, "Two different metrics"),
        (["demo", "--orderer", "E7"], 1, "no orderer 'E7'"),
        (["demo", "--exact-up-to", "22"], 2, "from 0 to 21"),
        (["demo", "--exact-up-to", "21", "--start", "free"], 2, "from 0 to 20"),
        (["demo", "--samples", "0"], 2, "--samples"),
        (["demo", "--task", "discrimination", "--start", "fixed"], 2, "free start"),
    ],
)
def test_bad_options_get_one_message_and_change_nothing(demo, run, arguments, code, message):
    before = demo.path.read_bytes()
    result = run("compare", *arguments, code=code)
    assert message in result.stderr and result.stderr.count("\n") == 1 and not result.stdout
    assert demo.path.read_bytes() == before
