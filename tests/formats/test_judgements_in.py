"""Pair scores and ratings on their way in, and what an update does to all that a corpus holds."""

import json
import shutil

import pytest
from reading import EVERYTHING, WORDS, merged

import corpusdb
from corpusdb import InputError
from corpusdb.formats import jsonl as json_lines
from corpusdb.model import PairScores, Text

from helpers import ROOT, column, jsonl, put, text

STORY = {"id": "t", "sentences": WORDS}
HEADER = "text,feature,a,b,before\n"


def test_pair_scores_fill_a_table_and_missing_pairs_are_counted():
    merge = merged(jsonl(STORY), put("s.csv", HEADER + 't,BERT,0,2,"1,5"\nt,bert,2,1,-2e-1\nt,BERT,1,1,NaN\n'))
    assert merge.changes.scores == [PairScores("t", "bert", "before", [0, 0, 1.5, 0, 0, 0, 0, -0.2, 0])]
    assert merge.scores.missing_pairs == 4 and merge.intake.left_out == {"scores of a unit with itself": 1}
    from_one = merged(jsonl(STORY, {"text": "t", "feature": "f", "a": 3, "b": 1, "next": 7}), index_base=1)
    assert from_one.changes.scores == [PairScores("t", "f", "next", [0, 0, 0, 0, 0, 0, 7, 0, 0])]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t,f,1,0,NaN", "finite"),
        ("t,f,1,0,-inf", "finite"),
        ("t,f,1,0,1e999", "finite"),
        ("t,f,1,0,", "empty"),
        ('t,f,1,0,"1,500"', "decimals or thousands"),
        ("t,f,1,0,1e120", "beyond the limit"),
        ("t,f,1,7,1", "unknown unit '7'"),
        ("t,f,0,1,1", "twice, here and on line 2"),
        ("t,nocb,0,1,1", "built-in"),
        ("t,cosine,0,1,1", "built-in"),
        ("t,my-score,0,1,1", "cannot name a feature"),
        ("u,f,0,1,1", "no text 'u'"),
    ],
)
def test_a_bad_score_gets_one_message_and_leaves_no_half_table(row, cause):
    files = jsonl(STORY), put("s.csv", f"{HEADER}t,f,0,1,1\n{row}\n")
    with pytest.raises(InputError, match=f"^s.csv, line 3: .*{cause}"):
        merged(*files)
    assert len(merged(*files, skip_bad=True).changes.scores) == (not row.startswith("t,f,"))


def test_a_feature_has_one_scope():
    with pytest.raises(InputError, match="a feature of its own"):
        merged(jsonl(STORY, STORY | {"id": "u"}), put("s.csv", "text,feature,a,b,next,before\nt,f,0,1,1,\nu,f,0,1,,1"))


def test_ratings_with_and_without_their_text():
    story = " ".join(WORDS)
    rows = f"id;sentences;rater;rating;system\nt;{story};P;3,5;m\nt;{story};Q;4;m\nt;{story};R;;m\n"
    merge = merged(put("a.csv", rows), put("b.csv", "text,rating,scale\nt,2,fluency\n"))
    given = [(rating.rater, rating.topic, rating.answer) for rating in merge.changes.judgements]
    assert given == [("P", "", 3.5), ("Q", "", 4), ("", "fluency", 2)]
    assert merge.intake.left_out == {"ratings that are not filled in": 1} and merge.texts.fields == {"system"}
    with pytest.raises(InputError, match=r"d.csv, line 2: .*column `rater`"):
        merged("a.csv", put("c.csv", "text,rating\nt,2\n"), put("d.csv", "text,rating\nt,3\n"))


@pytest.fixture(scope="module")
def full_file(tmp_path_factory):
    database = corpusdb.connect(tmp_path_factory.mktemp("full") / "full.duckdb")
    database.ingest([EVERYTHING], "c")
    return database.path


@pytest.fixture
def full(db, full_file):
    shutil.copy(full_file, db.path)
    return db


def exported(db):
    return json.loads(db.export("c").content)


@pytest.mark.slow
def test_json_lines_lose_nothing(full):
    assert exported(full) == EVERYTHING
    again = full.ingest(put("out.jsonl", full.export("c").content), "c")
    unchanged = [part["unchanged"] for part in (again.texts, again.orderings, again.pair_scores, again.ratings)]
    assert unchanged == [1, 2, 1, 2]


@pytest.mark.parametrize("update", [False, True])
def test_the_plain_text_again_keeps_all_that_was_added_to_it(full, update):
    assert full.ingest([STORY], "c", update=update).texts["unchanged"] == 1
    assert exported(full) == EVERYTHING


def test_new_metadata_touches_nothing_else(full):
    full.ingest([{"id": "t", "year": 1999}], "c")
    assert exported(full) == EVERYTHING | {"meta": {"genre": "tale", "year": 1999}}


def test_a_changed_sentence_drops_what_models_made_of_it_and_says_so(full):
    result = full.ingest([{"id": "t", "sentences": [*WORDS[:2], WORDS[2][:-1] + " now."]}], "c", update=True)
    assert result.dropped_pair_scores == {"cosine": ["t"]} and "lose a model's entities" in str(result)
    assert [changed.text for changed in result.changed_texts] == ["t"]
    assert EVERYTHING.keys() - exported(full).keys() == {"annotator", "pair_scores"}


@pytest.mark.slow
def test_orderings_and_relations_follow_their_sentences_to_other_ids(full):
    full.ingest([{"id": "t", "sentences": [WORDS[1], WORDS[0] + "..", WORDS[2]]}], "c", update=True)
    now = exported(full)
    assert now["orderings"] == {"P": ["1", "2", "0"], "best": ["1", "0", "2"]}
    assert now["relations"] == [{"a": "0", "b": "1", "relation": "result"}]
    assert [rating["ordering"] for rating in now["ratings"]] == [["1", "0", "2"]] * 2


def test_cf_lists_that_seem_to_move_between_ids_need_consent(db):
    db.ingest([text("t", [["a"], ["b"], ["c"]], {"P": [0, 2, 1]})], "c")
    with pytest.raises(InputError, match=r"unit '0' has what '1' had.*yes=True"):
        db.ingest([text("t", [["b"], ["a"], ["c"]])], "c", update=True)


@pytest.mark.slow
def test_a_changed_rating_needs_update_and_consent(full):
    for options, remedy in (({}, "update=True"), ({"update": True}, "yes=True")):
        with pytest.raises(InputError, match=remedy):
            full.ingest([{"id": "t", "rating": 1}], "c", **options)
    assert full.ingest([{"id": "t", "rating": 1}], "c", update=True, yes=True).ratings["updated"] == 1
    assert column(full, "SELECT rating FROM ratings ORDER BY 1") == [1, 2]


def test_a_change_of_kind_is_an_update(full):
    result = full.ingest([{"id": "t", "orderings": {"P": [0, 2, 1]}}], "c", kind="system", update=True)
    assert result.orderings["updated"] == 1 and "P (now system)" in str(result)
    assert exported(full)["orderers"]["P"] == {"kind": "system", "note": "unsure", "seconds": 12.5}


def test_no_absolute_path_is_stored_or_exported(db):
    db.ingest([ROOT / "data" / "samples" / "storm.grid", jsonl(STORY, name="in/a.jsonl").resolve()], "c")
    assert column(db, "SELECT source FROM texts ORDER BY 1") == ["in/a.jsonl", "storm.grid"]
    for released in ("/home/me/a.csv", "C:\\Users\\me\\a.csv"):
        assert json.loads(json_lines.write(Text("t", ()), [], {}, released))["source"] == "a.csv"
