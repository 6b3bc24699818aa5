"""Short texts are scored together, and must get what brute force and the search of one text get."""

import os
import random
import subprocess
import sys

import pytest

import corpusdb
from corpusdb.search import enumeration, sampled

import brute
from helpers import ROOT, cfs_of, dump, orders_of, random_texts

WORDS = ["kiln", "clay", "pot", "glaze", "fire"]
METRICS = [
    "M.BFP",
    "PF.KP",
    "roles=grid_so - 2*grid_xs - 0.5*shared, cheapness",
    "words=-word_overlap, coherence",
    "mixed=0.3*early + nocb",
]


@pytest.fixture
def mixed(db):
    """Texts of 2 to 7 units with roles, sentences and pair scores, whose references begin differently."""
    chance, records = random.Random(1), random_texts(18, 2, sizes=range(2, 8), alike=False)
    for record in records:
        for unit in record["units"]:
            unit["mentions"] = [{"entity": entity, "role": chance.choice("SOX")} for entity in unit["cf"]]
            unit["sentence"] = " ".join(chance.sample(WORDS, 2))
        ids = [unit["id"] for unit in record["units"]]
        early = {a: {b: chance.randint(-3, 3) / 10 for b in ids if b != a} for a in ids}
        record["pair_scores"] = {"early": {"before": early}}
    db.ingest(records, "c")
    return db


@pytest.mark.parametrize("start", ["fixed", "free"])
def test_counts_and_best_orders_equal_brute_force(db, start):
    records = random_texts(25, 2, sizes=(3, 4, 5, 6), alike=False)
    db.ingest(records, "c")
    db.score("c", metrics=["M.KP", "M.BFP"], start=start)
    by_id = {record["id"]: record for record in records}
    counts, best = db.sql("FROM classification").rows, db.sql("FROM best_orders").rows
    assert len(counts) == 25 * 2 * 2 and len(best) >= 25 * 2
    for row in [*counts, *best]:
        record = by_id[row["text"]]
        scores = brute.scores(cfs_of(record), brute.METRICS[row["metric"]], row["first"] and int(row["first"]))
        if "orders" in row:
            assert row["orders"] == len(brute.best(scores))
        else:
            expected = brute.classify(scores, orders_of(record)[row["orderer"]])
            assert (row["better"], row["equal"], row["worse"]) == expected


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_every_stored_result_equals_that_of_one_text_at_a_time(mixed, start):
    """A metric of whole orderings sends all of a study's texts the other way."""
    alone = corpusdb.connect("alone.duckdb")
    alone.path.write_bytes(mixed.path.read_bytes())
    options = {"start": start, "store_permutations": 4}
    mixed.score("c", metrics=METRICS, **options)
    alone.score("c", metrics=[*METRICS, "whole=graph_u"], **options)
    together, expected = dump(mixed), dump(alone)
    for view in ("classification", "best_orders", "permutation_scores", "tau"):
        rows = [row for row in expected[view] if "whole" not in row.values()]
        assert rows and together[view] == rows


@pytest.mark.parametrize("random_orders", [10, 300, "all"])
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_the_random_baseline_equals_that_of_one_text_at_a_time(db, monkeypatch, start, random_orders):
    def baselines(corpus):
        db.ingest(random_texts(12, 3, sizes=(3, 4, 5), alike=False), corpus)
        db.score(corpus, metrics="M.NOCB", start=start, random_orders=random_orders)
        query = f"SELECT * EXCLUDE (corpus) FROM tau WHERE corpus = '{corpus}' AND 'RB' IN (a, b) ORDER BY ALL"
        return db.sql(query).rows

    monkeypatch.setattr(sampled, "_SLICE_STEPS", 1000)
    together = baselines("together")
    monkeypatch.setattr(enumeration, "LONGEST", 0)
    assert together and together == baselines("alone")


@pytest.mark.slow
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_ordering_all_texts_draws_what_ordering_each_draws(mixed, metric, start):
    mixed.order_all("c", "system", metrics=metric, start=start, seed=3)
    rows = mixed.sql("SELECT text, units FROM orderings WHERE orderer = 'system'").rows
    assert len(rows) >= 17  # one text has no entity, and so no roles
    for row in rows:
        assert row["units"] == mixed.order("c", row["text"], metrics=metric, start=start, seed=3).orderings[0].units


def test_scores_that_do_not_fit_are_refused(db):
    db.ingest(random_texts(3, 1, sizes=(6,)), "c")
    with pytest.raises(corpusdb.LimitError, match="do not fit"):
        db.compare("c", metrics=", ".join(["999999*shared + nocb"] * 4))


@pytest.mark.slow
def test_the_readmes_first_compare_compiles_nothing(tmp_path):
    path, cache = tmp_path / "stories.duckdb", tmp_path / "cache"
    corpusdb.connect(path).ingest(ROOT / "data/plain/stories.txt", corpus="stories", layout="lines")
    done = subprocess.run(
        [sys.executable, "-m", "corpusdb", "compare", "stories", "--db", path],
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "9.72" in done.stdout and "Compiling" not in done.stderr
    assert not list(cache.rglob("*.nbc"))


@pytest.mark.parametrize("metrics", [["-word_overlap"], ["early"], ["-word_overlap", "early", "M.NOCB"]])
def test_a_text_that_a_metric_cannot_score_changes_nothing_for_the_others(db, metrics):
    chance, records = random.Random(2), random_texts(9, 2, sizes=(4,))
    for record in records[1::2]:
        for unit in record["units"]:
            unit["sentence"] = " ".join(chance.sample(WORDS, 2))
        ids = [unit["id"] for unit in record["units"]]
        record["pair_scores"] = {"early": {"before": {a: {b: chance.random() for b in ids if b != a} for a in ids}}}
    db.ingest(records, "all")
    db.ingest(records[1::2], "able")
    found = {}
    for corpus in ("all", "able"):
        db.score(corpus, metrics=metrics)
        found[corpus] = [mean.tau for mean in db.agreement(corpus, metrics=metrics).conditions]
    assert found["all"] == found["able"]
