"""`fit` with a model's scores among the features."""

import itertools
import random

import pytest

import corpusdb

pytestmark = pytest.mark.slow


def add_texts(db, corpus, number, seed, signals):
    """Each feature is noise that is lower by its signal on the real joins. `model` has a scale of its own in a text."""
    chance, texts, scores = random.Random(seed), [], []
    for at in range(number):
        texts.append({"id": f"t{at}", "sentences": [f"{corpus} {at} {unit}" for unit in "abcde"]})
        for feature, signal in signals.items():
            scale = chance.lognormvariate(0, 1) if feature == "model" else 1
            for a, b in itertools.permutations(range(5), 2):
                value = scale * chance.gauss(-signal * (b == a + 1), 1)
                scores.append({"text": f"t{at}", "feature": feature, "a": str(a), "b": str(b), "next": value})
    db.ingest(texts, corpus)
    db.ingest(scores, corpus)


def rates(db, corpus, *metrics):
    return [row.average_rate for row in db.compare(corpus, metrics=metrics).metrics]


@pytest.mark.parametrize("seed", range(3))
def test_a_formula_does_not_lose_to_its_best_feature_in_another_domain(db, seed):
    """The other features tell a little about the training texts, and nothing about the new ones."""
    others = ["one", "two", "three", "four", "five"]
    add_texts(db, "old", 100, seed, {"model": 0.8} | dict.fromkeys(others, 0.22))
    add_texts(db, "new", 200, 9, {"model": 0.8} | dict.fromkeys(others, 0))
    found = db.fit("old", "L", features=["model", *others])
    learnt, alone = rates(db, "new", "L", "model")
    assert learnt < alone + 0.5
    assert "No sum of features did clearly better than model alone" in str(found)


def test_a_clear_gain_is_taken_and_a_few_wild_texts_do_not_shrink_the_score(db):
    """The best weight of `other` is found by trying them on the new texts."""
    for corpus, seed in (("old", 0), ("new", 1)):
        add_texts(db, corpus, 300, seed, {"model": 0.8, "other": 0.5})
    db.fit("old", "L", features="model,other")
    learnt, alone, *tried = rates(db, "new", "L", "model", *(f"model + {weight}*other" for weight in (0.3, 0.6, 1.2)))
    assert learnt < min(tried) + 0.5 < alone


def test_a_scorer_that_gives_all_samples_one_score_is_found(db):
    """Only the reference stands out, and 2,000 samples of 12 units never include it."""
    db.ingest([{"id": f"t{at}", "sentences": [f"{unit} {at}" for unit in "abcdefghijkl"]} for at in range(10)], "c")
    unsorted = corpusdb.Scorer("unsorted", lambda orders: [list(order) != sorted(order) for order in orders])
    assert db.fit("c", "L", features=[unsorted], samples=100).formula == "unsorted"
