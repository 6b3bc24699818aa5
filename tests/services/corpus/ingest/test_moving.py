"""People's work stays with the content that they saw, whatever ids an update gives to that."""

import json
import shutil

import pytest

import corpusdb

from helpers import ROOT, SAMPLES, column, dump, jsonl, put

pytestmark = pytest.mark.slow

CASES = ROOT / "tests" / "cases"
BOAT = ["Ann bought a boat.", "She painted it red.", "Then she sailed away."]
CAKE = ["Bob baked a cake.", "It burned in the oven.", "He threw it out."]
RATED = "SELECT text, sentence, rating FROM ratings JOIN cf_lists USING (corpus, text) WHERE position = 1 ORDER BY ALL"


def rows(db, query):
    return [tuple(row.values()) for row in db.sql(query).rows]


def test_work_moves_with_its_story(db):
    case = CASES / "shifted-stories"
    shutil.copy(case / "before.txt", "stories.txt")
    db.ingest(["stories.txt", case / "orderings.csv", case / "ratings.csv"], "c", layout="lines")
    before = dump(db)
    shutil.copy(case / "after.txt", "stories.txt")
    said = " ".join(str(db.ingest("stories.txt", "c", layout="lines", update=True)).split())
    assert "stories.txt:2 (moved from stories.txt:1)" in said
    assert rows(db, RATED) == [("stories.txt:2", BOAT[0], 7), ("stories.txt:3", CAKE[0], 1)]
    notes = rows(db, "SELECT text, note FROM orderings WHERE orderer = 'P1' ORDER BY ALL")
    assert notes == [("stories.txt:2", "the boat one"), ("stories.txt:3", "the cake one")] and db.check().ok
    db.undo()
    assert dump(db) == before


def test_ids_that_skipped_a_blank_line_catch_up(db):
    lines = (CASES / "blank-line-shifts-ids" / "outputs.txt").read_text()
    ratings = put("ratings.csv", "text,rating\noutputs.txt:2,1\noutputs.txt:3,5\n")
    db.ingest([put("outputs.txt", lines.replace("\n\n", "\n")), ratings], "c", layout="lines")
    db.ingest(put("outputs.txt", lines), "c", layout="lines", update=True)
    assert column(db, "SELECT text FROM texts ORDER BY text") == ["outputs.txt:1", "outputs.txt:3", "outputs.txt:4"]
    assert rows(db, RATED) == [("outputs.txt:3", "The mill shut.", 1), ("outputs.txt:4", "A cat came in.", 5)]


@pytest.fixture
def rated(db):
    boat = {"id": "a", "sentences": BOAT, "ratings": [7], "orderings": {"P": [0, 2, 1]}, "genre": "sea"}
    db.ingest(jsonl(boat, {"id": "b", "sentences": CAKE, "ratings": [1]}), "c")
    return db


def update(db, yes=False, **texts):
    return db.ingest([{"id": name, "sentences": told} for name, told in texts.items()], "c", update=True, yes=yes)


def test_texts_swap_ids_even_if_one_is_corrected_on_the_way(rated):
    update(rated, a=CAKE, b=[*BOAT[:2], "Then she sailed far away."])
    assert rows(rated, RATED) == [("a", CAKE[0], 1), ("b", BOAT[0], 7)]
    assert column(rated, "SELECT text FROM texts WHERE (meta ->> 'genre') = 'sea'") == ["b"]


def test_a_copy_takes_no_work_from_the_text_that_stays(rated):
    rated.ingest(jsonl({"id": "copy", "sentences": BOAT}), "c", update=True)
    update(rated, yes=True, b=BOAT)
    assert rows(rated, RATED) == [("a", BOAT[0], 7)]


def test_a_story_is_told_from_its_shuffle(db):
    db.ingest(
        [{"id": "a", "sentences": BOAT, "ratings": [7]}, {"id": "b", "sentences": BOAT[::-1], "ratings": [1]}], "c"
    )
    update(db, a=BOAT[::-1], b=BOAT)
    assert rows(db, RATED) == [("a", BOAT[2], 1), ("b", BOAT[0], 7)]


def test_a_correction_keeps_the_work_and_other_sentences_need_consent(rated):
    update(rated, a=["Anne bought a boat.", "She paintd it red", "Then she sailed away!"])
    assert rows(rated, RATED)[0] == ("a", "Anne bought a boat.", 7)
    other = ["Cy found a key.", "It opened a chest.", "Then she sailed away!"]
    with pytest.raises(corpusdb.InputError, match="would lose 1 human ordering and 1 rating"):
        update(rated, a=other)
    with pytest.raises(corpusdb.InputError, match="would lose 1 human ordering and 1 rating"):
        rated.ingest([{"id": "a", "sentences": other, "ratings": [7], "orderings": {"P": [0, 2, 1]}}], "c", update=True)
    update(rated, yes=True, a=other)
    assert rows(rated, RATED) == [("b", CAKE[0], 1)]


def test_other_sentences_do_not_inherit_cf_lists(db):
    db.ingest([{"id": "a", "units": [{"sentence": words, "cf": ["ann"]} for words in BOAT]}], "c")
    with pytest.raises(corpusdb.InputError, match="3 CF lists"):
        update(db, a=CAKE)


@pytest.mark.parametrize("output", ["all.jsonl", "all.xlsx"])
def test_a_judgement_of_the_original_keeps_its_order(db, output):
    case = CASES / "original-reordered"
    files = [case / f"{name}.csv" for name in ("units", "orderings", "ratings", "preferences")]
    db.ingest(files, "c")
    db.ingest(case / "sorted.csv", "c", update=True)
    assert db.ingest(files[2:], "c").ratings["unchanged"] == 2
    db.export("c", output)
    db.ingest(output, "d")
    assert rows(db, "SELECT DISTINCT rating, ordering FROM ratings ORDER BY ALL") == [
        (1, list("cba")),
        (7, list("abc")),
    ]
    assert column(db, "SELECT left_ordering FROM preferences") == [list("abc")] * 2


def test_correlate_scores_the_order_that_was_rated(db):
    chain = [{"id": at, "cf": [f"e{at}", f"e{at + 1}"]} for at in range(4)]
    orders = [(0, 1, 2, 3), (0, 1, 3, 2), (0, 2, 1, 3), (1, 3, 0, 2)] * 3
    texts = [{"id": f"t{n}", "units": [chain[at] for at in order]} for n, order in enumerate(orders)]
    db.ingest([text | {"ratings": [7 - n % 4]} for n, text in enumerate(texts)], "c")

    def taus():
        return [(row.by, row.kendall) for row in db.correlate("c", metrics="M.NOCB").correlations]

    before = taus()
    db.ingest([text | {"units": chain} for text in texts], "c", update=True)
    assert taus() == before and all(abs(tau) > 0.8 for _, tau in before)


@pytest.mark.parametrize("work", [{"orderer": "P", "ordering": "0 2 1"}, {"rater": "R", "rating": 3}])
def test_replacing_a_note_needs_update(rated, work):
    rated.ingest([{"text": "a", "note": "first"} | work], "c")
    with pytest.raises(corpusdb.InputError, match=r"another note.*update=True"):
        rated.ingest([{"text": "a", "note": "second"} | work], "c")
    rated.ingest([{"text": "a", "note": "second"} | work], "c", update=True)
    assert set(column(rated, "SELECT note FROM orderings UNION SELECT note FROM ratings")) == {None, "second"}


def test_mentions_gain_their_places_and_keep_them(db):
    db.ingest(SAMPLES / "lighthouse.conllu", "parsed")
    exported = db.export("parsed").content
    records = list(map(json.loads, exported.splitlines()))
    for mention in (one for record in records for unit in record["units"] for one in unit.get("mentions", ())):
        del mention["start"]
    db.ingest(records, "c")
    assert "the places of its mentions" in db.ingest(put("all.jsonl", exported), "c").changed_texts[0].change
    assert db.ingest(records, "c").texts["updated"] == 0 and db.export("c").content == exported


def test_a_file_s_only_text_keeps_its_work_when_the_file_grows_and_shrinks(db):
    stories = put("stories.txt", " ".join(BOAT))
    db.ingest([stories, put("ratings.csv", "text,rating\nstories.txt,7\n")], "c", layout="lines")
    db.ingest(put("stories.txt", f"{' '.join(CAKE)}\n{' '.join(BOAT)}"), "c", layout="lines", update=True)
    assert rows(db, RATED) == [("stories.txt:2", BOAT[0], 7)]
    db.ingest(put("stories.txt", " ".join(BOAT)), "c", layout="lines", update=True)
    assert rows(db, RATED) == [("stories.txt", BOAT[0], 7)]
