"""A user's function of pairs, stored as a feature."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from corpusdb.errors import CorpusDBError, LimitError

from helpers import column, jsonl, text

SENTENCES = ["Dogs bark.", "A cat naps on the mat.", "Eels swim far.", "Bees hum", "Cows graze at dawn."]


def score(a, b):
    return math.sin(len(a) + 3 * len(b))


def matrix(units):
    return np.array([[score(a, b) if a != b else np.nan for b in units] for a in units])


def stored(db):
    return db.sql("FROM pair_scores ORDER BY ALL").rows


@pytest.fixture
def stories(db):
    db.ingest([{"id": "short", "sentences": SENTENCES[:3]}, {"id": "long", "sentences": SENTENCES}], "c")
    return db


@pytest.mark.slow
@pytest.mark.parametrize(("scope", "batch"), [("next", False), ("before", True)])
def test_counts_equal_brute_force(stories, scope, batch):
    found = stories.add_feature("c", "Mine", matrix if batch else score, scope, batch=batch)
    assert (found.feature, found.texts, found.pairs) == ("mine", 2, 26)

    def total(order):
        pairs = itertools.pairwise(order) if scope == "next" else itertools.combinations(order, 2)
        return sum(round(score(a, b) * 10_000) for a, b in pairs)

    totals = [total(order) for order in itertools.permutations(SENTENCES)]
    stories.compare("c", metrics="mine", start="free")
    [row] = stories.sql("SELECT better, equal FROM classification WHERE text = 'long'").rows
    assert row == {"better": sum(other < totals[0] for other in totals), "equal": totals.count(totals[0])}


@pytest.mark.slow
def test_a_function_cannot_learn_the_listed_order_or_the_ids(db):
    """This one gives away the order in which it sees the units, two of which are alike."""
    sentences, chance = [*SENTENCES, SENTENCES[0]], random.Random(0)
    records = []
    for name in "abc":
        ids, listed = chance.sample("uvwxyz", 6), chance.sample(sentences, 6)
        records.append({"id": name, "units": [{"id": u, "sentence": s} for u, s in zip(ids, listed, strict=True)]})
    db.ingest(records, "c")

    def place(units):
        assert units == sorted(sentences) and not hasattr(units[0], "id")
        return np.arange(36).reshape(6, 6)

    db.add_feature("c", "place", place, batch=True)
    wording = {(record["id"], unit["id"]): unit["sentence"] for record in records for unit in record["units"]}
    values = {}
    for row in db.sql("FROM pair_scores").rows:
        values.setdefault((wording[row["text"], row["a"]], wording[row["text"], row["b"]]), set()).add(row["score"])
    assert len(values) == 21 and all(len(seen) == 1 for seen in values.values())


@pytest.mark.slow
def test_units_bring_their_cf_lists_and_texts_without_content_are_counted(db):
    db.ingest(jsonl(text("t", [["x", "y"], ["y"]]), {"id": "ids", "units": [{"id": "a"}, {"id": "b"}]}), "c")
    found = db.add_feature("c", "share", lambda a, b: Fraction(len(set(a.cf) & set(b.cf)), len(a.cf)))
    assert column(db, "SELECT score FROM pair_scores ORDER BY a") == [0.5, 1.0]
    assert "Left out 1 text: a unit has no sentence, fact or CF list" in str(found)


@pytest.mark.slow
def test_a_name_stands_for_the_latest_function_and_undo_restores_the_earlier(stories):
    stories.add_feature("c", "mine", score)
    first = stored(stories)
    assert stories.add_feature("c", "mine", lambda a, b: 2, "before", dry_run=True).dry_run
    assert stored(stories) == first
    assert stories.add_feature("c", "mine", lambda a, b: a < b, "before").replaced == 2
    assert column(stories, "SELECT DISTINCT before FROM pair_scores ORDER BY 1") == [0, 1]
    stories.undo()
    assert stored(stories) == first


@pytest.mark.slow
def test_a_bad_function_gets_one_message_and_stores_nothing(stories):
    def late(value):
        """Right for the first text, and wrong for the second."""
        return lambda a, b: value if a == "Bees hum" else 1

    cases = [
        (lambda a, b: 1 / (a != "Bees hum"), {}, "raised ZeroDivisionError .* in the text 'long'"),
        (lambda units: 0, {}, r"raised TypeError .* takes two units"),
        (late(math.nan), {}, "returned nan for 'Bees hum' then 'A cat naps on the mat.'"),
        (late(-np.inf), {}, "returned -inf"),
        (late(10**400), {}, "Return one finite number"),
        (late(None), {}, "returned None"),
        (late("1.5"), {}, "returned '1.5'"),
        (late(np.ones(2)), {}, r"returned \[1.0, 1.0\]"),
        (lambda units: np.ones((3, 3)), {"batch": True}, r"shape \(3, 3\) for 5 units"),
        (lambda units: [[1, 2, 3], [1, 2], [1]], {"batch": True}, "Return 3 rows of 3 numbers"),
        (lambda units: np.full((3, 3), np.nan), {"batch": True}, "returned nan"),
        (score, {"scope": "whole"}, "use corpusdb.Scorer"),
        (score, {"name": "NOCB"}, "built-in feature"),
        (score, {"name": "cosine"}, "built-in feature"),
        (score, {"name": "my-score"}, "cannot name a feature"),
        ("score", {}, "Give a function"),
    ]
    for function, options, message in cases:
        with pytest.raises(CorpusDBError, match=message):
            stories.add_feature("c", function=function, **{"name": "mine", **options})
    assert stored(stories) == []


@pytest.mark.slow
def test_scores_are_not_stored_for_a_text_that_changed_meanwhile(stories):
    def meddle(units):
        stories.ingest([{"id": "short", "sentences": ["One.", "Two.", "Three."]}], "c", update=True)
        return matrix(units)

    with pytest.raises(CorpusDBError, match="changed while the function ran"):
        stories.add_feature("c", "mine", meddle, batch=True)
    assert stored(stories) == []


def test_scores_that_would_not_fit_in_memory_are_refused_at_once(db, monkeypatch):
    db.ingest([{"id": "t", "sentences": [f"s{unit}" for unit in range(1500)]}], "c")
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.2")
    with pytest.raises(LimitError, match="2,250,000 pairs"):
        db.add_feature("c", "mine", score)
