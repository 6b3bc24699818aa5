"""`correlate` through the database, against brute force and SciPy."""

import json
import random

import duckdb
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from corpusdb import InputError, NotFoundError, UsageError

import brute
from helpers import ROOT, cfs_of, jsonl, put, text

RATERS = ("ann", "bob", "cy")


def judged(record):
    """M.NOCB's rate and its score per step, with their signs turned."""
    scores = brute.scores(cfs_of(record), brute.METRICS["M.NOCB"], None)
    original = tuple(range(len(record["units"])))
    better, equal, worse = brute.classify(scores, original)
    return -100 * (better + equal / 2) / (better + equal + worse), -scores[original][0] / (len(original) - 1)


def scipys(x, y):
    x, y = np.round(x, 10), np.round(y, 10)
    return [test(x, y).statistic for test in (stats.kendalltau, stats.spearmanr, stats.pearsonr)]


def coefficients(found):
    return [found.kendall, found.spearman, found.pearson]


@pytest.fixture
def rated(db):
    """48 texts in 6 groups, whose ratings follow M.NOCB's score. Gives [text, rate or score] and [text, rater]."""
    chance = random.Random(0)
    records = [
        text(f"t{at:02d}", brute.random_cfs(chance, chance.choice([2, 3, 4, 5])), meta={"source": f"s{at // 8}"})
        for at in range(48)
    ]
    values = np.array([judged(record) for record in records])
    ratings = np.array([[round(4 + 3 * score + chance.gauss(0, 0.7)) for _ in RATERS] for score in values[:, 1]])
    extra = text("one", [["a"]]), text("unrated", [["a"], ["a"]])
    db.ingest(jsonl(*records, *extra), "c")
    rows = [f"t{at:02d},{RATERS[rater]},{rating}\n" for (at, rater), rating in np.ndenumerate(ratings)]
    db.ingest(put("ratings.csv", "text,rater,rating\none,ann,5\n" + "".join(rows)), "c", missing="none")
    return values, ratings


@pytest.mark.slow
def test_correlations_and_the_raters_bound_equal_scipys(db, run, rated):
    values, ratings = rated
    found = db.correlate("c", metrics=["M.NOCB", "M.BFP", "opposite=-nocb"])
    assert (found.texts, found.left_out) == (48, {"too_short": 1, "no_rating": 1})
    assert [(c.metric, c.by) for c in found.correlations][:3] == [
        ("M.NOCB", "rate"),
        ("M.NOCB", "score"),
        ("M.BFP", "rate"),
    ]
    for correlation, own in zip(found.correlations, values.T, strict=False):
        assert coefficients(correlation) == pytest.approx(scipys(own, ratings.mean(axis=1)))
        assert correlation.low < correlation.kendall < correlation.high
    each = [scipys(ratings[:, rater], np.delete(ratings, rater, axis=1).mean(axis=1)) for rater in range(3)]
    assert coefficients(found.bound) == pytest.approx(np.mean(each, axis=0))
    assert [(t.a, t.b, t.winner) for t in found.tests if t.by == "score"] == [("M.NOCB", "opposite", "M.NOCB")]
    for tests in (found.tests, found.correlations):
        assert [t.p_holm for t in tests] == pytest.approx(multipletests([t.p for t in tests], method="holm")[1])
    shown = " ".join(str(found).split())
    assert f"A rater reaches {found.bound.kendall:.3f} with the mean of the others".replace("0.", ".") in shown
    assert found.alpha == pytest.approx(1 - ratings.var(axis=1, ddof=1).mean() / ratings.var(ddof=1))
    assert "M.NOCB by score agrees significantly" in shown and "significantly negative for opposite by" in shown

    printed = json.loads(run("correlate", "c", "--metric", "M.NOCB", "--without", "cy", "--format", "json").stdout)
    assert printed["correlations"][0]["kendall"] == pytest.approx(scipys(values[:, 0], ratings[:, :2].mean(axis=1))[0])
    assert printed["signature"] != db.correlate("c", metrics="M.NOCB").signature


@pytest.mark.slow
def test_within_averages_over_groups_and_mean_by_correlates_their_means(db, rated):
    rates, ratings = rated[0][:, 0].reshape(6, 8), rated[1].mean(axis=1).reshape(6, 8)
    within, means = (db.correlate("c", metrics="M.NOCB", **{how: "source"}) for how in ("within", "mean_by"))
    assert coefficients(within.correlations[0]) == pytest.approx(np.mean(list(map(scipys, rates, ratings)), axis=0))
    assert coefficients(means.correlations[0]) == pytest.approx(scipys(rates.mean(axis=1), ratings.mean(axis=1)))
    assert (within.groups, within.correlations[0].n, means.correlations[0].n) == (6, 6, 6)
    assert means.to_dataframe("points")["rating"].tolist() == pytest.approx(ratings.mean(axis=1))
    part = db.correlate("c", metrics="M.NOCB", where="meta.source = 's2'")
    assert coefficients(part.correlations[0]) == pytest.approx(scipys(rates[2], ratings[2]))


@pytest.mark.slow
def test_rates_that_were_stored_without_their_scores_give_the_same(db, rated):
    before = db.correlate("c", metrics="M.KP").correlations
    with duckdb.connect(db.path) as connection:
        connection.execute("UPDATE base_counts SET score = NULL")
    assert db.correlate("c", metrics="M.KP").correlations == before


@pytest.mark.slow
def test_mistakes_get_a_message_and_constant_ratings_no_number(db, run, rated):
    db.ingest(put("more.csv", "text,scale,rating\n" + "".join(f"t{at:02d},fluency,3\n" for at in range(12))), "c")
    db.ingest(jsonl(text("t", [["a"], ["a"]])), "bare")
    for error, match, corpus, options in [
        (InputError, "has no ratings", "bare", {}),
        (UsageError, "several scales", "c", {}),
        (NotFoundError, "Did you mean 'fluency'", "c", {"scale": "fluncy"}),
        (NotFoundError, "no field 'genre'", "c", {"scale": "", "within": "genre"}),
        (NotFoundError, "no rater 'dee'", "c", {"scale": "", "without": "dee"}),
        (UsageError, "one of the two", "c", {"within": "source", "mean_by": "source"}),
    ]:
        with pytest.raises(error, match=match):
            db.correlate(corpus, **options)
    assert {c.kendall for c in db.correlate("c", scale="fluency").correlations} == {None}
    assert "No correlation could be computed" in run("correlate", "c", "--scale", "fluency").stdout


def summaries(db, systems=8, articles=12):
    """Systems differ in their ratings and, quite apart from that, in how often their sentences share an entity."""
    chance, records, rows = random.Random(1), [], ["text,rating\n"]
    for system, article in np.ndindex(systems, articles):
        cfs = [["a"] if chance.random() < (system + 1) / systems else [f"e{at}"] for at in range(3 + article % 3)]
        records.append(text(f"{system}-{article}", cfs, meta={"system": system, "article": f"a{article}"}))
        rows.append(f"{system}-{article},{system * 3 % systems + chance.random()}\n")
    db.ingest(jsonl(*records), "s")
    db.ingest(put("ratings.csv", "".join(rows)), "s")
    return [len(record["units"]) for record in records], [float(row.split(",")[1]) for row in rows[1:]]


@pytest.mark.slow
def test_a_field_that_both_vary_by_is_a_cluster_unasked(db):
    units, ratings = summaries(db)
    found, declared, naive = (db.correlate("s", metrics="M.NOCB", cluster=each) for each in (None, "system", "none"))
    wide, narrow = found.correlations[1], naive.correlations[1]
    assert wide.verdict == declared.correlations[1].verdict and wide.verdict.independent == {"system": 8}
    assert wide.kendall == narrow.kendall and wide.high - wide.low > 2 * (narrow.high - narrow.low)
    assert (found.clusters, naive.clusters, found.warnings) == ({"system": 8}, {}, [])
    said = " ".join(str(found).split())
    assert "allow for clusters: 8 values of system" in said and "by score and chance could have been missed" in said
    assert coefficients(found.length) == pytest.approx(scipys(-np.array(units), ratings))
    assert found.length.verdict.independent == {"text": 96}  # lengths vary by article, but the ratings do not


@pytest.mark.slow
def test_alpha_is_over_all_rated_texts_and_not_only_those_that_can_be_scored(db):
    db.ingest(sorted((ROOT / "tests/cases/alpha-over-kept-texts").iterdir()), "c")
    found = db.correlate("c")
    assert (found.texts, round(found.alpha, 3)) == (4, 0.942)


@pytest.mark.slow
def test_a_score_is_divided_by_its_number_of_terms(db):
    records = [text(f"t{size}", [["a"]] * size) for size in range(2, 7)]
    db.ingest(jsonl(*records), "c")
    db.ingest(put("ratings.csv", "text,rating\n" + "".join(f"t{size},{size}\n" for size in range(2, 7))), "c")
    pairs = [(r["id"], a["id"], b["id"]) for r in records for a in r["units"] for b in r["units"] if a is not b]
    db.ingest(put("pairs.csv", "text,a,b,feature,before\n" + "".join(f"{','.join(p)},x,3\n" for p in pairs)), "c")
    found = db.correlate("c", metrics=["x", "mixed=x + nocb"])
    assert [(each.metric, each.by) for each in found.correlations] == [("x", "rate"), ("x", "score"), ("mixed", "rate")]
    assert found.to_dataframe("points")["x by score"].tolist() == [3] * 5
    assert any("only the rate judges mixed" in note for note in found.notes)


@pytest.mark.slow
def test_within_says_when_it_weights_unequal_groups_alike(db, rated):
    found = db.correlate("c", metrics="M.NOCB", within="source", where="text >= 't05'")
    assert found.group_sizes == [3, 8] and "weights a group of 3 texts like one of 8" in " ".join(str(found).split())
    assert "weights a group" not in str(db.correlate("c", metrics="M.NOCB", within="source"))
