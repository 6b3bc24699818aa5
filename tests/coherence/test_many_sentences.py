"""The words of many texts are counted together, and each text must get what a plain count of its own words gives."""

import math
import random
import unicodedata
from itertools import pairwise, permutations

import pytest

from corpusdb.coherence import measures
from corpusdb.services.studies.shared import ordered

PIECES = [
    "Kiln", "kiln", "KILN's", "clay", "pot_2", "42", "the", "The", "don't", "café", "cafe\u0301", "CAFÉ", "ΟΔΟΣ",
    "οδος", "हिन्दी", "陶器", "“glaze”", "glaze", "fire—smoke", "fire", "…", "?!", "clay,pot",
]  # fmt: skip
FUNCTION_WORDS = {"the", "s", "don", "t"}


def words(sentence):
    plain = unicodedata.normalize("NFC", sentence).lower()
    return "".join(c if c == "_" or unicodedata.category(c)[0] in "LNM" else " " for c in plain).split()


def overlap(sentences):
    """In ten-thousandths, as each step is rounded."""
    sets = [set(words(sentence)) - FUNCTION_WORDS for sentence in sentences]
    return sum(round(len(a & b) / math.sqrt(len(a) * len(b)) * 10_000) for a, b in pairwise(sets) if a and b)


@pytest.fixture
def texts(db):
    chance, texts = random.Random(5), {"wordless": ["?!", "…"], "repeats": ["fire fire fire", "fire fire"]}
    for number in range(120):
        pieces = chance.sample(PIECES, chance.randint(2, 12))
        sizes = [chance.randint(1, 6) for _ in range(chance.randint(1, 5))]
        texts[f"t{number}"] = [chance.choice([" ", "\u00a0"]).join(chance.choices(pieces, k=size)) for size in sizes]
    db.ingest([{"id": name, "sentences": sentences} for name, sentences in texts.items()], "c")
    return texts


@pytest.mark.parametrize(("most_units", "most_keys"), [(1, 2**63), (40, 1), (25_000, 2**63)])
def test_each_text_is_measured_as_if_alone_whatever_the_batches(db, texts, monkeypatch, most_units, most_keys):
    monkeypatch.setattr(measures, "_MOST_KEYS", most_keys)
    monkeypatch.setattr(ordered, "_BATCH_UNITS", most_units)
    monkeypatch.setattr(ordered, "_PAGE_UNITS", 150)
    rows = db.measure("c").rows
    assert sorted(row["text"] for row in rows) == sorted(texts)
    for row in rows:
        sentences = texts[row["text"]]
        own = [word for sentence in sentences for word in words(sentence)]
        trigrams = [tuple(own[at : at + 3]) for at in range(len(own) - 2)]
        assert row["word_overlap"] == overlap(sentences) / 10_000
        assert (row["sentences"], row["words_per_sentence"]) == (len(sentences), len(own) / len(sentences))
        assert row["log_words"] == math.log(len(own) or 1)
        assert row["distinct_words"] == (len(set(own)) / len(own) if own else 1)
        assert row["distinct_trigrams"] == (len(set(trigrams)) / len(trigrams) if trigrams else 1)


def test_counts_by_word_overlap_equal_brute_force(db, texts):
    db.score("c", metrics="-word_overlap", start="free")
    rows = db.sql("FROM classification").rows
    assert len(rows) > 80
    for row in rows:
        own, scores = overlap(texts[row["text"]]), list(map(overlap, permutations(texts[row["text"]])))
        assert (row["better"], row["equal"]) == (sum(score > own for score in scores), scores.count(own))


def test_a_corpus_without_a_word_is_measured_and_scored(db):
    db.ingest([{"id": "t", "sentences": ["?", "!", "…"]}], "c")
    [row] = db.measure("c").rows
    assert (row["word_overlap"], row["distinct_words"], row["distinct_trigrams"]) == (0, 1, 1)
    assert db.compare("c").metrics[0].average_rate == 50
