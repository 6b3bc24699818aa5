"""The SQL views against brute force, read with plain DuckDB."""

import duckdb
import pytest

import corpusdb

import brute
from helpers import SAMPLES, VIEWS, cfs_of, jsonl, orders_of, random_texts

RECORDS = {record["id"]: record for record in random_texts(8, 2, sizes=(2, 3, 4, 5), seed=5, alike=False)}
PROMISED = {
    "entities": "corpus text entity label",
    "texts": "corpus text units first page_focus meta source",
    "facts": "corpus text unit predicate args",
    "mentions": "corpus text unit entity role form",
    "cf_lists": "corpus text unit position cf sentence",
    "orderings": "corpus text orderer kind units valid",
    "transitions": "corpus text orderer position unit cb transition",
    "permutation_scores": "corpus text start first units metric score is_best",
    "best_orders": "corpus text start first metric score orders",
    "classification": (
        "corpus text orderer metric formula start first method samples seed better equal worse rate rate_low rate_high"
    ),
    "pair_scores": "corpus text feature a b next before scope score producer",
    "relations": "corpus text a b relation",
    "ratings": "corpus text rater scale rating",
    "preferences": "corpus text rater scale left right preferred",
    "attention_checks": "corpus text rater passed",
    "layers": "corpus text layer producer digest",
    "tau": "corpus text start a a_kind b b_kind random_orders tau",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    db = corpusdb.connect(folder / "tau.duckdb")  # a file may be named like a view
    db.ingest(jsonl(*RECORDS.values(), name=folder / "in.jsonl"), "c")
    db.ingest([SAMPLES / "texts.jsonl", SAMPLES / "lighthouse.conllu"], "samples")
    extra = [
        {"id": "p", "sentences": ["One.", "Two."], "rating": 3, "relations": [{"a": 1, "b": 0, "relation": "cause"}]},
        {"text": "p", "feature": "mine", "a": 1, "b": 0, "before": 0.5},
        {"text": "p", "rater": "Kim", "left": "original", "right": "RB", "preferred": "original"},
        {"text": "p", "rater": "Kim", "attention_check": "passed"},
    ]
    for record in extra:
        db.ingest([record], "samples")
    for start in ("fixed", "free"):
        db.score("c", start=start, random_orders="all")

    def select(view, corpus="c"):
        with duckdb.connect(str(db.path), read_only=True) as connection:
            result = connection.execute(f"SELECT * FROM {view} WHERE corpus = ? ORDER BY ALL", [corpus])
            found = [dict(zip([c[0] for c in result.description], row, strict=True)) for row in result.fetchall()]
        assert found
        return found

    return select


def scores(row, metric="metric"):
    first = None if row["first"] is None else int(row["first"])
    return brute.scores(cfs_of(RECORDS[row["text"]]), brute.METRICS[row[metric]], first)


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
def test_views_have_the_promised_columns(rows, view):
    in_samples = ("facts", "mentions", "relations", "pair_scores", "ratings", "preferences", "attention_checks")
    assert rows(view, "samples" if view in in_samples else "c")[0].keys() >= set(PROMISED[view].split())


@pytest.mark.slow
def test_facts_and_mentions(rows):
    facts = {(row["text"], row["unit"]): (row["predicate"], row["args"]) for row in rows("facts", "samples")}
    assert facts["comb", "b"] == ("made_of", ["comb2", "horn, polished"])
    assert ("s1", "keeper", "S", "the keeper") in [tuple(r.values())[2:6] for r in rows("mentions", "samples")]


@pytest.mark.slow
def test_transitions_equal_the_python_ones(rows):
    found = {
        (row["text"], row["orderer"], row["position"]): (row["transition"], row["cb"]) for row in rows("transitions")
    }
    for name, record in RECORDS.items():
        for who, order in orders_of(record).items():
            steps = corpusdb.transitions([cfs_of(record)[unit] for unit in order])
            assert [found[name, who, at + 1] for at in range(len(order))] == [(None, None), *(s[:2] for s in steps)]


def test_permutation_scores_equal_brute_force(rows):
    spaces = {}
    for row in rows("permutation_scores"):
        spaces.setdefault((row["text"], row["first"], row["metric"]), []).append(row)
    for group in spaces.values():
        expected = scores(group[0])
        assert [(tuple(map(int, r["units"])), tuple(r["score"])) for r in group] == list(expected.items())
        assert [tuple(map(int, r["units"])) for r in group if r["is_best"]] == brute.best(expected)


def test_counts_and_best_orders_equal_brute_force(rows):
    for row in rows("classification"):
        counts = brute.classify(scores(row), orders_of(RECORDS[row["text"]])[row["orderer"]])
        assert (row["better"], row["equal"], row["worse"]) == counts
        assert row["rate"] == row["rate_low"] == row["rate_high"] == pytest.approx(brute.rate(counts))
    for row in rows("best_orders"):
        assert (tuple(row["score"]), row["orders"]) == (min(scores(row).values()), len(brute.best(scores(row))))


@pytest.mark.slow
def test_tau_equals_brute_force_between_any_two_sources(rows):
    def source(row, side):
        units = range(len(RECORDS[row["text"]]["units"]))
        if row[f"{side}_kind"] == "metric":
            return brute.best(scores(row, side))
        if row[side] == "RB":
            return brute.space(units, row["first"] and int(row["first"]))
        return [(orders_of(RECORDS[row["text"]]) | {"original": tuple(units)})[row[side]]]

    found = rows("tau")
    assert {row["a_kind"] for row in found} == {"human", "original", "metric", "random"}
    for row in found[::13]:
        assert row["tau"] == pytest.approx(
            brute.mean(brute.tau(a, b) for a in source(row, "a") for b in source(row, "b"))
        )


def test_pair_scores_list_every_pair_of_units(rows):
    found = [(row["a"], row["b"], row["next"], row["before"]) for row in rows("pair_scores", "samples")]
    assert found == [("0", "1", None, 0.0), ("1", "0", None, 0.5)]
