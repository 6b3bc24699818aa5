"""Numbers for whole texts: `correlate --score`, the columns of `measure`, and `fit --objective rating`."""

import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from corpusdb import InputError, NotFoundError, UsageError
from corpusdb.models.learning import ridge

from helpers import put

WORDS = [f"w{number}" for number in range(40)]


def summaries(seed=0, effect=1.0, systems=8, articles=12):
    """Raters like long sentences, and some systems and articles. `judge` is a noisy view of what they like."""
    chance, records = random.Random(seed), []
    of_system, of_article = ([chance.gauss(0, 1) for _ in range(size)] for size in (systems, articles))
    for system in range(systems):
        for article in range(articles):
            length = chance.randint(3, 12)
            sentences = [" ".join(chance.choices(WORDS, k=length)) + "." for _ in range(chance.randint(1, 4))]
            quality = effect * length / 2 + of_system[system] + of_article[article]
            meta = {"system": f"s{system}", "article": f"a{article}", "judge": round(quality + chance.gauss(0, 1))}
            ratings = [{"rater": rater, "rating": round(quality + chance.gauss(0, 0.5), 2)} for rater in ("ann", "bo")]
            records.append(
                {"id": f"{seed}-{system}-{article}", "sentences": sentences, "meta": meta, "ratings": ratings}
            )
    return records


def mean_rating(record):
    return np.mean([each["rating"] for each in record["ratings"]])


def tau(records, value):
    return stats.kendalltau([value(one) for one in records], [round(mean_rating(one), 10) for one in records]).statistic


def plain(record):
    words = re.findall(r"\w+", " ".join(record["sentences"]))
    trigrams = [tuple(words[at : at + 3]) for at in range(len(words) - 2)]
    return {
        "sentences": len(record["sentences"]),
        "log_words": math.log(len(words)),
        "words_per_sentence": len(words) / len(record["sentences"]),
        "distinct_words": len(set(words)) / len(words),
        "distinct_trigrams": len(set(trigrams)) / len(trigrams),
    }


@pytest.mark.slow
def test_a_field_has_the_texts_that_it_covers_and_a_test_those_of_both(db, run):
    records = summaries()
    for record in records[::7]:
        record["meta"]["judge"] = "NA"
    db.ingest(records, "c")
    found = db.correlate("c", score="judge", metrics="-word_overlap")
    judged = [one for one in records if one["meta"]["judge"] != "NA"]
    longer = [one for one in records if len(one["sentences"]) > 1]
    rows = {row.by: row for row in found.correlations}
    assert (rows["field"].metric, rows["field"].n, rows["rate"].n) == ("judge", len(judged), len(longer))
    assert rows["field"].kendall == pytest.approx(tau(judged, lambda one: one["meta"]["judge"]))
    assert rows["field"].verdict.is_above and "judge" not in found.clusters
    assert found.texts + found.left_out["no_measure"] == len(records)

    points = {row["text"]: row for row in found.to_dataframe("points").to_dict("records")}
    both = [one for one in judged if one in longer]
    [test] = [test for test in found.tests if test.by == "rate"]
    gap = tau(both, lambda one: -points[one["id"]]["-word_overlap by rate"])
    gap -= tau(both, lambda one: points[one["id"]]["judge by field"])
    assert (test.n, test.difference, test.winner) == (len(both), pytest.approx(gap), "judge")
    assert "judge agrees significantly" in str(found) and not found.plot().axes[-1].xaxis_inverted()
    for command in ("correlate", "compare"):
        assert "as --score" in run(command, "c", "--metric=-judge", code=1).stderr


@pytest.mark.slow
def test_a_field_is_read_as_people_save_it(db):
    values = [1.25, 2.5, None, 0.75, None, 3.0, -1.5, 2.25]
    columns = {
        "point": ["" if value is None else str(value) for value in values],
        "comma": ["n/a" if value is None else f"{value:.3f}".replace(".", ",") for value in values],
        "words": ["4/5", *"1234567"],
        "blank": ["NA"] * 8,
    }
    rows = [f"t{at};It rained.;{at % 5 + 1};{';'.join(own[at] for own in columns.values())}" for at in range(8)]
    db.ingest(put("r.csv", "\n".join([f"id;sentences;rating;{';'.join(columns)}", *rows])), "c")
    expected = stats.kendalltau(*zip(*[(v, at % 5) for at, v in enumerate(values) if v is not None], strict=True))[0]
    found = db.correlate("c", score=["point", "Comma"])
    assert [(row.n, row.kendall) for row in found.correlations] == [(6, pytest.approx(expected))] * 2
    for field, message in [("words", "numeric, and in 't0' it is '4/5'"), ("blank", "is blank")]:
        with pytest.raises(InputError, match=message):
            db.correlate("c", score=field)
    with pytest.raises(NotFoundError, match="Did you mean 'point'"):
        db.correlate("c", score="pont")


def test_measure_gives_measures_ratings_and_metadata(db):
    records = summaries(systems=2, articles=3)
    records[0]["meta"]["units"] = "metric"
    db.ingest(records, "c")
    for record, row in zip(records, db.measure("c").rows, strict=True):
        expected = plain(record) | {"rating": mean_rating(record), "system": record["meta"]["system"]}
        expected |= {"units": len(record["sentences"]), "units_": record["meta"].get("units")}
        assert {key: row[key] for key in expected} == pytest.approx(expected)
    db.ingest([{"text": records[0]["id"], "scale": "ease", "rating": 2}], "c")
    assert [row["rating.ease"] for row in db.measure("c").rows[:2]] == [2, None]


@pytest.mark.slow
def test_a_learnt_rating_is_held_out_stored_and_used_on_other_texts(db, run):
    records, others = summaries(), summaries(1)
    db.ingest(records, "c")
    db.ingest(others, "d")
    found = db.fit("c", "mine", objective="rating", export="mine.json")
    learnt, shortness = found.cross_validated
    assert (found.texts, found.clusters) == (96, {"article": 12, "system": 8}) and "judge" not in found.features
    assert learnt.value > 0.45 and found.significant_gain and found.bound.value > learnt.value
    assert shortness.value == pytest.approx(tau(records, lambda one: -len(one["sentences"])))
    assert db.metrics("mine").cues[-1].cue == "words_per_sentence"

    file, rows = json.loads(Path("mine.json").read_text()), db.measure("d", metrics="@mine.json").rows
    for record, row in zip(others, rows, strict=True):
        values = plain(record) | (
            {"word_overlap": row["word_overlap"] / (row["units"] - 1)} if row["units"] > 1 else {}
        )
        terms = [file["weights"][key] * (values.get(key, m) - m) / sd for key, (m, sd) in file["standards"].items()]
        assert row["mine"] == pytest.approx(file["intercept"] + sum(terms))
    predicted = {row["text"]: row["mine"] for row in rows}
    [row] = db.correlate("d", metrics="mine").correlations
    assert (row.n, row.kendall) == (96, pytest.approx(tau(others, lambda one: predicted[one["id"]])))
    assert row.verdict.is_above

    own = db.correlate("c", metrics="mine", score="judge")
    assert own.correlations[0].withheld == own.tests[0].withheld == "fitted" and own.warnings
    for command in (["compare", "c"], ["order", "c", "--all", "--as", "s"], ["show", "c", records[0]["id"]]):
        assert "Use it in `correlate` or `measure`" in run(*command, "--metric", "mine", code=2).stderr
    put("mine.json", json.dumps(file | {"standards": {}}))
    with pytest.raises(InputError, match="Export it again"):
        db.measure("d", metrics="@mine.json")


@pytest.mark.slow
def test_fields_are_learnt_from_only_when_named_and_never_if_they_are_the_ratings(db):
    records = summaries(effect=0)
    for record in records:
        record["meta"] |= {"copy": record["ratings"][0]["rating"], "mean": 2 * float(mean_rating(record))}
    del records[0]["meta"]["judge"]
    db.ingest(records, "c")
    found = db.fit("c", "m", objective="rating", features="judge,sentences")
    assert (found.features, found.left_out) == (["judge", "sentences"], {"no_measure": 1}) and found.verdict.is_above
    assert list(found.clusters) == ["article", "system"]
    for features, message in [("copy", "repeats ratings"), ("all,mean", "repeats"), ("fluency", "annotate CORPUS")]:
        with pytest.raises(InputError, match=message):
            db.fit("c", "m", objective="rating", features=features)
    with pytest.raises(UsageError, match="has no effect"):
        db.fit("c", "m", objective="rating", epochs=2)
    with pytest.raises(UsageError, match="has no effect"):
        db.fit("c", "m", scale="ease")


@pytest.mark.slow
def test_shuffled_ratings_give_nothing_either_way(db):
    records, values = summaries(), []
    for seed in range(6):
        shuffled = random.Random(seed).sample([one["ratings"] for one in records], len(records))
        db.ingest([one | {"ratings": own} for one, own in zip(records, shuffled, strict=True)], f"c{seed}")
        found = db.fit(f"c{seed}", "m", objective="rating")
        assert not found.verdict.significant and "shows no significant agreement" in str(found)
        values.append(found.verdict.estimate)
    assert abs(np.mean(values)) < 0.08


@pytest.mark.slow
@pytest.mark.parametrize("spell", [str, "{}.0".format, "2301.1{}".format])
def test_systems_that_are_numbered_by_their_quality_are_still_clusters(db, spell):
    """Seven systems decide both the ratings and the sentences' length, which agree only as seven points may."""
    chance, records = random.Random(0), []
    for system, length in enumerate([9, 3, 13, 5, 15, 7, 11], 1):
        for at in range(8 if system == 4 else 20):
            size = length + chance.randint(0, 2)
            meta = {"system": spell(system) if at else "NA", "size": size + chance.random()}
            sentences, rating = [" ".join(chance.choices(WORDS, k=size))], system + chance.gauss(0, 0.5)
            records.append({"id": f"{system}-{at}", "sentences": sentences, "meta": meta, "ratings": [rating]})
    db.ingest(records, "c")
    found = db.correlate("c", score="size")
    assert list(found.clusters) == ["system"] and not found.correlations[0].verdict.significant
    assert list(db.fit("c", "m", objective="rating").clusters) == ["system"]


@pytest.mark.slow
def test_other_judges_scores_take_no_clusters_place(db):
    chance, records = random.Random(0), summaries(articles=25)
    for record in records:
        record["meta"]["percent"] = round(50 + 5 * mean_rating(record) + chance.gauss(0, 12))
        record["meta"]["tenths"] = f"{mean_rating(record):.1f}".replace(".", ",")
        record["meta"]["other"] = round(mean_rating(record) + chance.gauss(0, 0.5))
    db.ingest(records, "c")
    assert db.correlate("c", score="judge").correlations[-1].verdict.clusters == {"article": 25, "system": 8}
    assert db.fit("c", "m", objective="rating").clusters == {"article": 25, "system": 8}


@pytest.mark.slow
def test_ratings_of_other_orderings_are_left_out_beside_a_field(db):
    records = summaries(systems=3, articles=4)
    db.ingest(records, "c")
    longer = next(one for one in records if len(one["sentences"]) > 1)
    backwards = list(range(len(longer["sentences"])))[::-1]
    db.ingest([{"text": longer["id"], "orderer": "gpt", "ordering": backwards}], "c")
    db.ingest([{"text": longer["id"], "of": "gpt", "rater": "ann", "rating": 99}], "c")
    found = db.correlate("c", score="judge")
    assert found.correlations[-1].kendall == pytest.approx(tau(records, lambda one: one["meta"]["judge"]))
    assert "other orderings than the written ones: 1." in " ".join(found.notes)


def test_no_rating_that_shares_a_cluster_or_a_source_moves_a_prediction():
    chance = np.random.default_rng(0)
    (system, article), sources = np.indices((6, 7)).reshape(2, -1), np.arange(42)
    sources[41] = 0
    table, ratings = chance.normal(size=(2, 42, 3))
    units, related = ridge.Units([system, article], sources), (system == 0) | (article == 0) | (sources == 0)
    before, after = (
        ridge.held_out(table, own, units, np.random.default_rng(0))
        for own in (ratings[:, 0], ratings[:, 0] + 9 * related)
    )
    assert before[0] == after[0] and (before != after).any()


def test_the_weights_are_those_of_least_squares_with_a_penalty():
    chance = np.random.default_rng(0)
    table = chance.normal(size=(60, 3)) * [1, 100, 0] + 0.1
    ratings = table[:, 0] + chance.normal(size=60)
    model, standard = ridge.learn(table, ratings, ridge.Units([], np.arange(60))), stats.zscore(table[:, :2])
    solutions = [
        np.linalg.lstsq(np.vstack([standard, np.eye(2) * (60 * penalty) ** 0.5]), [*ratings, 0, 0])[0]
        for penalty in np.logspace(0, -4, 9)
    ]
    assert any(model.weights == pytest.approx([*each, 0], abs=1e-9) for each in solutions)
