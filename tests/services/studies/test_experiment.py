"""`experiment`, and `correlate` on the orderings that people rated."""

import itertools
import random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import corpusdb

from helpers import cfs_of, jsonl, random_texts

CONDITIONS = {"original": 1.5, "planner": 0.7, "RB": 0.0}
PEOPLE = [f"P{number}" for number in range(9)]


@pytest.fixture
def texts(db):
    records = random_texts(12, 0, sizes=(4, 5))
    for record in records:
        ids = [unit["id"] for unit in record["units"]]
        record |= {"orderings": {"planner": [*ids[1:], ids[0]]}, "orderers": {"planner": {"kind": "system"}}}
    db.ingest(jsonl(*records), "c")
    return records


def ratings_of(texts):
    draw, rows = random.Random(1), []
    for (p, person), (t, text) in itertools.product(enumerate(PEOPLE), enumerate(texts)):
        name, ids = list(CONDITIONS)[(p + t) % 3], [unit["id"] for unit in text["units"]]
        seen = {"original": ids, "planner": text["orderings"]["planner"], "RB": draw.sample(ids, len(ids))}[name]
        rating = round(3 + 2 * CONDITIONS[name] + draw.gauss(0, 1))
        rows.append({"text": text["id"], "rater": person, "of": name, "ordering": seen, "rating": rating})
    return rows


def preferences_of(texts, strengths=CONDITIONS):
    draw, rows = random.Random(2), []
    for person, text in itertools.product(PEOPLE, texts):
        left, right = draw.sample(list(strengths), 2)
        lead = strengths[left] - strengths[right] + draw.gauss(0, 1.6)
        preferred = "tie" if abs(lead) < 0.3 else left if lead > 0 else right
        rows.append({"text": text["id"], "rater": person, "left": left, "right": right, "preferred": preferred})
    return rows


@pytest.mark.slow
def test_means_and_strengths_equal_independent_fits(db, texts):
    ratings, preferences = ratings_of(texts), preferences_of(texts)
    db.ingest(ratings, "c"), db.ingest(preferences, "c")
    found = db.experiment("c")
    assert [each.name for each in found.conditions] == list(CONDITIONS)
    for each in found.conditions:
        assert each.rating == pytest.approx(np.mean([row["rating"] for row in ratings if row["of"] == each.name]))

    design = [[(row["left"] == name) - (row["right"] == name) for name in list(CONDITIONS)[:2]] for row in preferences]
    won = [{row["left"]: 1, "tie": 0.5}.get(row["preferred"], 0) for row in preferences]
    fitted = np.append(sm.GLM(won, design, family=sm.families.Binomial()).fit(tol=1e-12).params, 0)
    assert [each.strength for each in found.conditions] == pytest.approx(fitted - fitted.mean(), abs=1e-8)
    assert all(each.strength_low < each.strength < each.strength_high for each in found.conditions)
    assert [test.winner for test in found.tests if test.by == "rating"] == ["original", "original", "planner"]
    assert "By ratings, original is significantly above planner and RB" in " ".join(str(found).split())
    assert len(found.plot().axes) == 2


def test_holm_adjusts_over_the_tests_of_ratings_and_of_preferences_together(db, texts):
    db.ingest(ratings_of(texts), "c"), db.ingest(preferences_of(texts), "c")
    tests = sorted(db.experiment("c").tests, key=lambda test: test.p)
    expected = np.maximum.accumulate([min(1, (6 - rank) * test.p) for rank, test in enumerate(tests)])
    assert len(tests) == 6 and [test.p_holm for test in tests] == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_lead_that_is_the_luck_of_a_few_domains_names_no_winner(db):
    records = [record | {"meta": {"domain": at % 8}} for at, record in enumerate(random_texts(64, 0))]
    db.ingest(jsonl(*records), "c")
    draw, leads, rows = random.Random(0), [3, 3, 3, 3, 3, -2, -2, -2], []
    for record, person in itertools.product(records, PEOPLE[:8]):
        ids = [unit["id"] for unit in record["units"]]
        for name, seen, lead in (("original", ids, leads[record["meta"]["domain"]]), ("RB", ids[::-1], 0)):
            rating = 10 + lead + draw.choice([-1, 0, 1])
            rows.append({"text": record["id"], "rater": person, "of": name, "ordering": seen, "rating": rating})
    db.ingest(rows, "c")
    found, naive = db.experiment("c"), db.experiment("c", cluster="none")
    assert (found.tests[0].winner, naive.tests[0].winner) == (None, "original")
    assert found.clusters == {"domain": 8, "person": 8} and "8 values of domain" in " ".join(str(found).split())


def test_what_could_have_been_found_is_said_on_the_ratings_own_scale(db, texts):
    draw = random.Random(3)
    db.ingest([row | {"rating": draw.randrange(101)} for row in ratings_of(texts)], "c")
    found = db.experiment("c")
    nearest = min(found.tests, key=lambda test: test.p)
    gap = nearest.verdict.detectable
    assert 10 < gap < 100
    assert f"up to {gap:.2f} in mean rating between {nearest.a} and {nearest.b}" in " ".join(str(found).split())


def test_one_persons_taste_is_no_finding(db, texts):
    """However many texts they judge, and however many others see no difference."""
    rows = [
        {"text": text["id"], "rater": person, "left": "planner", "right": "RB", "preferred": choice}
        for text in texts
        for person, choice in {"P1": "planner", "P2": "tie", "P3": "tie"}.items()
    ]
    db.ingest(rows, "c")
    [test] = db.experiment("c").tests
    assert test.difference > 0 and test.winner is None
    [alone] = db.experiment("c", without=["P2", "P3"]).tests
    assert alone.verdict.withheld == "too_few"


def test_a_strength_that_would_be_infinite_is_withheld(db, texts):
    db.ingest(preferences_of(texts, CONDITIONS | {"original": 100}), "c")
    found = db.experiment("c")
    original, planner, chance = found.conditions
    assert original.strength is None and planner.strength == pytest.approx(-chance.strength)
    assert [(test.difference, test.winner) for test in found.tests[:2]] == [(1, "original")] * 2
    assert "no finite strength for original" in str(found)


@pytest.mark.slow
def test_reports_name_who_failed_a_check_and_keep_them(db, texts):
    checks = [{"text": texts[0]["id"], "rater": name, "attention_check": name != "P3"} for name in PEOPLE]
    db.ingest(ratings_of(texts), "c"), db.ingest(checks, "c")
    found = db.experiment("c")
    assert (found.failed_checks, found.people) == (["P3"], 9) and "P3" in found.warnings[0]
    assert any("attention check" in note and "P3" in note for note in db.correlate("c", metrics="M.NOCB").notes)
    assert not db.experiment("c", without="P3").warnings
    assert db.experiment("c", conditions=["RB", "planner"]).ratings == 72
    db.ingest([{"text": texts[0]["id"], "orderer": "P3", "ordering": texts[0]["orderings"]["planner"]}], "c")
    assert any("attention check" in note for note in db.compare("c", metrics="M.NOCB").notes)


def test_ratings_of_texts_as_written_are_no_experiment(db, texts):
    db.ingest([{"text": texts[0]["id"], "rating": 3}], "c")
    with pytest.raises(corpusdb.InputError, match="no ratings of orderings"):
        db.experiment("c")


@pytest.mark.slow
def test_correlate_scores_the_ordering_that_was_rated(db, texts):
    ratings = ratings_of(texts)
    db.ingest([*ratings, {"text": texts[0]["id"], "rater": "Q", "of": "RB", "rating": 9}], "c")
    db.ingest([{"text": text["id"], "orderer": "planner", "ordering": [0]} for text in texts], "c", update=True)
    by_point = {}
    for row in ratings:
        by_point.setdefault((row["text"], row["of"], tuple(map(int, row["ordering"]))), []).append(row["rating"])
    cfs = {text["id"]: cfs_of(text) for text in texts}

    def nocbs(text, order):
        return sum(not set(cfs[text][a]) & set(cfs[text][b]) for a, b in itertools.pairwise(order))

    def rate(text, order):
        others = np.array([nocbs(text, other) for other in itertools.permutations(order)])
        return (2 * np.sum(others < nocbs(text, order)) + np.sum(others == nocbs(text, order))) / len(others)

    means = [np.mean(own) for own in by_point.values()]
    by_rate = [-rate(text, order) for text, _, order in by_point]
    by_score = [-nocbs(text, order) / (len(order) - 1) for text, _, order in by_point]
    found = db.correlate("c", metrics="M.NOCB")
    expected = [stats.kendalltau(values, means).statistic for values in (by_rate, by_score)]
    assert [each.kendall for each in found.correlations] == pytest.approx(expected)
    assert (found.texts, found.orderings, found.clusters) == (12, len(by_point), {"text": 12})
    assert any(note.endswith("lacks a unit: 1.") for note in found.notes)
    assert db.correlate("c", metrics="M.NOCB", within="of").groups == 3
    assert any("since been replaced" in note for note in db.experiment("c").notes)
