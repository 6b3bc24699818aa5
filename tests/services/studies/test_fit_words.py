"""`fit` on plain sentences, and with features of every kind."""

import itertools
import json
import math
import random
from pathlib import Path

import pytest

import corpusdb
from corpusdb.coherence.features.cues import Joins, sentence_cues, tokens

import brute
from helpers import put

OPENINGS = ["first", "then", "later", "finally"]


def word(chance):
    return "".join(chance.choices("bcdfghklmnprst", k=5))


def stories(number, seed, openings=OPENINGS, chained=False):
    """Each sentence has its place's opening. If `chained`, it also takes up the thing that the last one brought in."""
    chance, records = random.Random(seed), []
    for at in range(number):
        things = [word(chance) for _ in range(len(openings) + 1)]
        sentences = [
            f"{opening} the {things[place] if chained else word(chance)} saw a {things[place + 1]}"
            for place, opening in enumerate(openings)
        ]
        records.append({"id": f"t{at}", "sentences": sentences})
    return records


@pytest.mark.slow
def test_early_and_late_words_are_learnt_and_order_new_texts(db, run):
    db.ingest(stories(30, 0), "c")
    found = db.fit("c", "L", start="free", objective="tau")
    assert (found.earliest_words[0], found.latest_words[0]) == ("first", "finally")
    assert "Earliest words: first" in found.render("markdown") and found.significant_gain
    assert [(row.metric, row.value) for row in found.cross_validated] == [("L", 1), ("-word_overlap", 0)]
    db.ingest(stories(3, 1), "new")
    assert db.order("new", "t0", metrics="L", start="free").orderings[0].units == list("0123")
    assert "finally (in front)" in run("metrics", "L").stdout
    assert "lateness -" in run("show", "new", "t0", "--metric", "L").stdout


@pytest.mark.slow
def test_neighbours_learn_which_way_a_shared_word_points(db):
    db.ingest(stories(30, 0, ["so"] * 6, chained=True), "c")
    found = db.fit("c", "L", start="free", objective="tau", features="neighbours,word_overlap")
    assert found.cross_validated[0].value == 1 and found.cross_validated[1].value == 0


@pytest.mark.slow
def test_shuffled_references_give_no_gain(db):
    """The tables can learn these texts by heart, so any of them that had seen its held-out texts would show a gain."""
    chance = random.Random(0)
    pool = [word(chance) for _ in range(300)]
    texts = [[" ".join(chance.sample(pool, 6)) for _ in range(4)] for _ in range(60)]
    db.ingest([{"id": f"t{at}", "sentences": sentences} for at, sentences in enumerate(texts)], "c")
    found = db.fit("c", "L", features="words,neighbours")
    assert not found.significant_gain and 40 < found.cross_validated[0].value < 60


@pytest.mark.slow
def test_a_table_that_only_fits_its_own_texts_is_not_trusted(db):
    chance = random.Random(0)
    pool = [word(chance) for _ in range(300)]
    texts = [[" ".join(chance.sample(pool, 6)) for _ in range(4)] for _ in range(60)]
    db.ingest([{"id": f"t{at}", "sentences": sentences} for at, sentences in enumerate(texts)], "c")
    hint = {sentence: place + chance.gauss(0, 1) for sentences in texts for place, sentence in enumerate(sentences)}
    db.add_feature("c", "hint", lambda a, b: 1e6 * (hint[a] - hint[b]), scope="before")
    found = db.fit("c", "L", start="free")
    assert found.features == ["words", "neighbours", "word_overlap", "hint"]
    assert found.formula == "hint" and found.cross_validated[0].value < 25


@pytest.mark.slow
def test_counts_equal_brute_force_on_the_exported_weights(db):
    db.ingest(stories(12, 0, chained=True), "c")
    db.fit("c", "L", export="words.json", features="words")
    db.fit("c", "N", export="neighbours.json", features="neighbours")
    record = json.loads(Path("words.json").read_text()) | json.loads(Path("neighbours.json").read_text())
    put("both.json", json.dumps(record | {"name": "both", "formula": "words + 0.25*neighbours"}))
    [new] = stories(1, 1, ["then", "first", "finally", "so", "then", "later"], chained=True)
    db.ingest([new], "new")

    def weighed(cues, feature):
        return sum(value * record[feature]["weights"].get(cue, 0) for cue, value in cues.items())

    lateness, joins = [weighed(cues, "words") for cues in sentence_cues(new["sentences"])], Joins(new["sentences"])
    steps = {
        (a, b): round(1e4 * weighed(joins.cues(a, b), "neighbours")) for a, b in itertools.permutations(range(6), 2)
    }

    def score(order, with_neighbours):
        late = sum(round(1e4 * max(0, lateness[a] - lateness[b])) for a, b in itertools.combinations(order, 2))
        return 4 * late + sum(map(steps.get, itertools.pairwise(order))) if with_neighbours else late

    for start, first in (("fixed", 0), ("free", None)):
        rates = [row.average_rate for row in db.compare("new", metrics=["L", "@both.json"], start=start).metrics]
        for rate, with_neighbours in zip(rates, (False, True), strict=True):
            scores = {order: score(order, with_neighbours) for order in brute.space(range(6), first)}
            assert rate == pytest.approx(float(brute.rate(brute.classify(scores, range(6)))), abs=1e-9)


@pytest.mark.slow
def test_listing_units_and_texts_otherwise_changes_nothing(db):
    chance, found = random.Random(0), []
    for corpus in ("as_written", "shuffled"):
        records = []
        for story in stories(12, 0, ["first", "so", "so", "then", "so", "later", "so"], chained=True):
            sentences = [*story["sentences"], story["sentences"][2]]
            ids = list("01234567") if corpus == "as_written" else chance.sample("abcdefgh", 8)
            units = [{"id": unit, "sentence": sentence} for unit, sentence in zip(ids, sentences, strict=True)]
            if corpus == "shuffled":
                chance.shuffle(units)
            orderings = {"A": ids, "B": [ids[0], *ids[:0:-1]]}
            records.append({"id": word(chance), "ordered": False, "units": units, "orderings": orderings})
        db.ingest(records, corpus)
        fitted = db.fit(corpus, corpus)
        found.append((fitted.formula, fitted.fold_formulas, fitted.cross_validated[0].value, db.metrics(corpus).cues))
    assert found[0] == found[1]


@pytest.mark.slow
def test_what_leaks_or_loses_the_exact_search_is_used_only_when_asked(db):
    records = []
    for story in stories(12, 0):
        units = [{"id": str(at), "sentence": s, "cf": s.split()[2:]} for at, s in enumerate(story["sentences"])]
        relations = [{"a": str(at + 1), "b": str(at), "relation": "elaboration"} for at in range(3)]
        records.append({"id": story["id"], "units": units, "relations": relations})
    db.ingest(records, "c")
    found = db.fit("c", "L")
    assert {"nocb", "words"} < set(found.features) and {"related", "graph_u"}.isdisjoint(found.features)
    assert {"M.NOCB", "-word_overlap"} < {row.metric for row in found.baselines} and not found.warnings
    found = db.fit("c", "L", features="related,graph_u")
    assert found.formula == "-related" and "leak" in found.warnings[0]

    opening = corpusdb.Scorer("opening", lambda orders: [not order[0].startswith("first") for order in orders])
    assert db.fit("c", "L", features=[opening, "nocb"], start="free").formula == "opening"
    assert db.compare("c", metrics=["L", opening], start="free").metrics[0].average_rate == 12.5


@pytest.mark.slow
def test_scores_that_few_texts_have_cost_no_text(db):
    db.ingest(stories(12, 0), "c")
    db.ingest([{"text": f"t{at}", "feature": "rare", "a": "0", "b": "1", "next": 1} for at in range(10)], "c")
    found = db.fit("c", "L")
    assert found.texts == 12 and "Too few texts have pair scores for rare" in found.notes[0]
    assert db.fit("c", "L", features="rare").left_out == {"no_scores": 2}


@pytest.mark.parametrize("weight", ["1", math.inf, None, 1e9])
def test_a_metric_file_with_a_bad_weight_is_refused(db, weight):
    db.ingest(stories(1, 0), "c")
    record = {"format": "corpusdb metric 1", "name": "m", "formula": "words", "words": {"weights": {"a": weight}}}
    with pytest.raises(corpusdb.InputError, match=r"m\.json"):
        db.compare("c", metrics=f"@{put('m.json', json.dumps(record))}")


def test_words_are_found_in_any_script():
    assert tokens("It’s 12.5 km—so-so!") == ["it’s", "00", ".", "0", "km", "—", "so-so", "!"]
    assert tokens("最初にA型") == ["最", "初", "に", "a", "型"]
    assert tokens("पहले किताब।") == ["पहले", "किताब", "।"]
    assert len(tokens("a" * 50_000 + "-")) == 2
