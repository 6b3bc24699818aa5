"""Datasets as they are published: numbered columns, queries, surveys, DataFrames, and the manual's recipes."""

import json
import re
import shlex
import shutil
from decimal import Decimal

import pandas as pd
import pytest
from reading import CASES, WORDS, merged, orders, sentences, texts

from corpusdb import InputError, UsageError
from corpusdb.formats import limits, objects
from corpusdb.formats.intake import Intake

from helpers import ROOT, column, jsonl, put

BOAT = ["Ann untied the boat.", "She rowed out.", "The rain began."]
STORY = {"id": "t", "sentences": WORDS}


def case(name):
    return sorted((CASES / name).iterdir())


def states(*counts):
    return dict(zip(("added", "updated", "unchanged", "removed"), counts, strict=True))


def ratings(merge):
    return [(one.text, one.rater, one.answer) for one in merge.changes.judgements]


# Patterns


def test_columns_are_gathered_by_their_numbers_in_tables_and_json():
    row = {"id": "t", "Sent 10": "Ten.", "Sent 2": "Two.", "Sent 1": "One.", "Sent 11": "", "Sent 1 length": "4"}
    for file in (put("a.csv", f"{','.join(row)}\n{','.join(row.values())}\n"), jsonl(row), jsonl(row | {"meta": {}})):
        merge = merged(file, columns={"sentences": "sent*"})
        assert sentences(merge) == {"t": ["One.", "Two.", "Ten."]}
        assert merge.texts.fields == {"Sent 1 length"}
        assert "the numbers 1, 2, 10 and 11" in merge.intake.warnings()[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,s1,s2,s3\nt,One.,,Three.\n", "line 2: the cell 's2' is empty"),
        ("id,s1,s2,s3\nt,One.,NA,Three.\n", "line 2: the cell 's2' is empty"),
        ("id,s1,s01\nt,One.,Two.\n", "line 1: .*the same number"),
    ],
)
def test_gathered_columns_with_a_gap_or_a_tie_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        merged(put("a.csv", table), columns={"sentences": "s*"})


def test_a_word_for_a_missing_last_sentence_is_counted():
    merge = merged(put("a.csv", "id,s1,s2,s3\nt,One.,Two.,None\n"), columns={"sentences": "s*"})
    assert merge.intake.left_out == {"cells that say None at the end of a text": 1}


def test_what_may_be_no_rater_is_not_taken_for_one_silently():
    merge = merged(jsonl(STORY), put("a.csv", "id,Ann,Bo,mean\nt,2,4,3\n"), columns={"rating": "*"})
    assert ratings(merge) == [("t", "Ann", 2), ("t", "Bo", 4)]
    merge = merged(jsonl(STORY), put("a.csv", "id,r_1,r_2,r_final\nt,2,4,3\n"), columns={"rating": "r*"})
    assert ratings(merge) == [("t", "r_1", 2), ("t", "r_2", 4)]
    assert "read as raters" in merged(jsonl(STORY | {"rating": {"coherence": 3, "fluency": 5}})).intake.warnings()[0]
    with pytest.raises(InputError, match="names the rater 'P'"):
        merged(jsonl(STORY), put("a.csv", "id,rater,q1,q2\nt,P,2,4\n"), columns={"rating": "q*"})


@pytest.mark.parametrize(
    "content",
    [
        {"id": "t", "sent_1_text": "One.", "sent_2_text": "Two."},
        {"north": "We left. It rained.", "south": "We came. It shone."},
        {"id": "t", "story": {"sentences": WORDS}},
        {"id": ["t", "u"], "sentences": [WORDS, BOAT]},
        {"id": "t", "sentences": [{"text": "One."}]},
        [WORDS, BOAT],
    ],
)
def test_other_shapes_are_refused_with_the_ways_to_reshape_them(db, content):
    with pytest.raises(InputError, match="`query`"):
        db.ingest(put("a.json", json.dumps(content)), "c")


def test_a_star_may_be_part_of_a_name():
    merge = merged(put("a.csv", "id,s*,s1\nt,One. Two.,x\n"), columns={"sentences": "s*"})
    assert sentences(merge) == {"t": ["One.", "Two."]}


def test_a_column_for_each_place_or_rater():
    merge = merged(*case("answer-per-column"), orderer="model", columns={"ordering": "answer_*"})
    assert {one.text: one.units for one in merge.changes.orderings} == {"t": tuple("021"), "u": tuple("012")}
    padded = put("a.csv", "id,p0,p1,p2,p3\nt,2.0,0.0,1.0,NA\n")
    assert orders(merged(jsonl(STORY), padded, orderer="m", columns={"ordering": "p*"})) == {"m": "201"}
    merge = merged(*case("ratings-per-column"), columns={"id": "text_id", "sentences": "text", "rating": "ratingA*"})
    given = {"1": (3, 2, 3), "2": (1, 1, 2)}
    assert ratings(merge) == [(text, f"ratingA{at + 1}", given[text][at]) for text in given for at in range(3)]
    merge = merged(jsonl(STORY), put("b.csv", "id;r1;r2;r_mean\nt;2,5;;2,5\n"), columns={"rating": "r*"})
    assert ratings(merge) == [("t", "r1", 2.5)]


@pytest.mark.parametrize(
    ("name", "options", "advice"),
    [
        ("sentence-per-column/stories.csv", {}, '`columns="sentences=sentence*"`'),
        ("sentence-per-column/stories.csv", {"columns": "id=storyid"}, '`columns="sentences=sentence*"`'),
        ("answer-per-column", {"name": "model"}, "ordering=answer*"),
        ("json-keyed-by-id/keyed.json", {}, "`query`"),
        ("json-keyed-by-id/wrapped.json", {}, "`query`"),
        ("summeval-nested", {}, "`query`"),
        ("summeval-nested", {"columns": "sentences=decoded"}, "`query`"),
    ],
)
def test_a_refusal_proposes_the_option_that_reads_the_file(db, name, options, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        db.ingest(CASES / name, "c", **options)


# Ratings


def test_ratings_without_a_rater_are_different_peoples_unless_rows_repeat_them():
    three = [("t", "", 4), ("t", "", 4), ("t", "", 3)]
    for file in case("ratings-unnamed-raters"):
        assert ratings(merged(file)) == three
    assert ratings(merged(jsonl(STORY), put("a.csv", 'text,rating\nt,"[4, 4, 3]"\n'))) == three
    assert ratings(merged(put("b.csv", "text,unit,sentence,rating\nt,a,One.,4\nt,b,Two.,4\n"))) == three[:1]


@pytest.mark.slow
def test_anonymous_ratings_grow_freely_and_change_only_with_update(db):
    def stored():
        return column(db, "SELECT rating FROM ratings ORDER BY 1")

    db.ingest([STORY | {"rating": 4}], "c")
    assert db.ingest([STORY | {"rating": [4, 3, 4]}], "c").ratings == states(2, 0, 1, 0)
    with pytest.raises(InputError, match="update=True"):
        db.ingest([STORY | {"rating": [4, 3]}], "c")
    with pytest.raises(InputError, match="yes=True"):
        db.ingest([STORY | {"rating": [4, 3]}], "c", update=True)
    assert db.ingest([STORY | {"rating": [4, 3]}], "c", update=True, yes=True).ratings["removed"] == 1
    assert stored() == [3, 4]
    db.undo()
    assert stored() == [3, 4, 4]
    for name in ("all.jsonl", "all.xlsx"):
        db.export("c", output=name)
        assert db.ingest(name, "c").ratings == states(0, 0, 3, 0)


def test_missing_ratings_are_counted_and_huge_ones_refused():
    table = put("a.csv", "text,rater,rating\nt,x,NaN\nt,y,n/a\n")
    merge = merged(*case("rating-nan-json"), table)
    assert ratings(merge) == [("t", "a", 3), ("t", "c", 4)]
    assert merge.intake.left_out == {"ratings that are not filled in": 3}
    for record in ({"rating": 1.7e308}, {"ratings": [{"rating": -1.7e308}]}):
        with pytest.raises(InputError, match="beyond the limit"):
            merged(jsonl(STORY | record))


# Other files


def test_lists_as_programs_print_them():
    merge = merged(*case("sentences-list-repr"), skip_bad=True)
    assert sentences(merge) == dict.fromkeys(["np_str", "np_repr", "tuple", "r_vector"], BOAT)
    assert re.search("line 6: .*cut short", str(merge.intake.skipped[0].error))
    for cell, read in [("array(['A b.', 'C...'], dtype='<U4')", ["A b.", "C..."]), ('("Go.")', ['("Go.")'])]:
        assert sentences(merged(jsonl({"id": "t", "sentences": cell}))) == {"t": read}


def test_previews_and_spam_are_no_answers():
    merge = merged(*case("survey-previews"), columns={"orderer": "ResponseId"}, index_base=1)
    assert orders(merge) == {"R_3": "021"} and merge.intake.left_out["previews, tests and spam in a survey"] == 2
    trimmed = put("c.csv", "Status,ResponseId,t_1,t_2,t_3\nSpam,R_1,1,2,3\nIP Address,R_2,1,3,2\n")
    assert orders(merged(jsonl(STORY), trimmed, columns={"orderer": "ResponseId"}, index_base=1)) == {"R_2": "021"}
    with pytest.raises(InputError, match="Give --index-base 1"):
        merged(jsonl(STORY), trimmed, columns={"orderer": "ResponseId"})
    by_id = put("b.csv", "orderer,t_0,t_1,t_2\nP,1,3,2\n")
    assert orders(merged(jsonl(STORY), by_id, index_base=1)) == {"P": "021"}
    numeric = put("a.csv", "text,Status,ResponseId,Q\nText,Response Type,Response ID,Rate\nt,1,R_1,1\nt,0,R_2,5\n")
    assert ratings(merged(jsonl(STORY), numeric, columns={"rater": "ResponseId", "rating": "Q"})) == [("t", "R_2", 5)]


def test_a_text_a_line_may_be_named_like_a_table():
    assert list(map(len, sentences(merged(*case("tsv-name-with-separator"), separator="<eos>")).values())) == [3, 3]
    quoting = put("a.tsv", '"Go," he said. <eos> It cost 1,000.\n')
    assert sentences(merged(quoting, separator="<eos>")) == {"a.tsv": ['"Go," he said.', "It cost 1,000."]}
    for name, content in [("a.tsv", "t\tOne. <eos> Two.\n"), ("a.csv", "t,One. <eos> Two.\n")]:
        with pytest.raises(InputError, match="no header"):
            merged(put(name, content), separator="<eos>")


def test_conll_ids_with_names_and_underscores_between_them():
    [text] = texts(merged(*case("conll-id-with-link-name"))).values()
    assert [unit.cf for unit in text.units] == [("person-1-Ann_Berg", "place-2-Miller's_Bay"), ("person-1-Ann_Berg",)]
    [text] = texts(merged(*case("conll-underscore-separator"))).values()
    assert text.units[0].cf == ("1", "2")


def test_parquet_keeps_a_range_index():
    pd.DataFrame({"sentences": [WORDS, BOAT]}, pd.RangeIndex(10, 14, 2, name="id")).to_parquet("a.parquet")
    assert sentences(merged("a.parquet")) == {"10": WORDS, "12": BOAT}


def test_odd_values_matter_only_in_our_columns():
    odd = {"seconds": pd.Timedelta(1, "s"), "image": {"bytes": b"x"}, "band": pd.Interval(0, 1)}
    row = {"id": Decimal(2**53 + 1), "sentences": WORDS, "when": pd.NaT, "n": pd.NA, "genre": "tale", **odd}
    for rows in ([row], objects.files_and_records(pd.DataFrame([row]))[1], [row | {"meta": {}}]):
        objects.read(rows, intake := Intake())
        assert [(found.text.id, found.text.meta) for found in intake.texts] == [(str(2**53 + 1), '{"genre": "tale"}')]
    with pytest.raises(InputError, match="no text, number or list"):
        objects.read([{"id": "t", "sentences": b"One. Two."}], Intake())


def test_half_a_character_gets_a_message(demo):
    with pytest.raises(InputError, match=r"line 2: .*half a character"):
        merged(put("a.txt", "One.\nTwo +2AA-.\n"), layout="lines", encoding="utf-7")
    for call in (lambda: demo.compare("demo", where="text = '\ud800'"), lambda: demo.sql("SELECT '\udcff'")):
        with pytest.raises(UsageError, match="half a character"):
            call()


# Queries


def test_a_query_only_reads_and_leaves_no_database_if_it_fails(db, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_ROWS", 10)
    refusals = {
        "COPY (SELECT 1) TO 'out.csv'": "only reads",
        "FROM enable_logging()": "only reads",
        "FROM 'missing.csv'": "missing.csv",
        "SELECT 1 AS id WHERE false": "no rows",
        "SELECT 1 AS id, 2 AS id": "two columns",
        "FROM range(1e12::BIGINT)": "limit of 10 rows",
        "SELECT 't' AS id, ['One.', ''] AS sentences": "query, line 1: item 2",
    }
    for query, message in refusals.items():
        with pytest.raises(InputError, match=message):
            db.ingest(corpus="c", query=query)
    with pytest.raises(UsageError, match="in place of a path"):
        db.ingest("a.csv", "c", query="SELECT 1")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_query_reads_views_and_is_logged_until_a_purge(db):
    first = """SELECT 't' AS id, '["One.", "Two."]'::JSON AS sentences,
               '"tale"'::JSON AS genre, INTERVAL 1 DAY AS took, [{'rater': 'P7', 'rating': 4}] AS ratings"""
    db.ingest(corpus="c", query=first)
    copy = "SELECT text, unit, sentence FROM cf_lists WHERE corpus = 'c' ORDER BY unit"
    assert db.ingest(corpus="d", query=copy).texts["added"] == 1
    assert [(one.command, one.files) for one in db.log().changes] == [("ingest --query", [q]) for q in (copy, first)]
    assert column(db, "SELECT meta ->> 'genre' FROM texts WHERE corpus = 'c'") == ["tale"]
    db.remove("c", orderers="P7", purge=True, yes=True)
    assert b"P7" not in db.log().render("json").encode()


@pytest.mark.slow
def test_the_recipes_in_the_manual(run, db):
    for source, name in {
        "sentence-per-column/stories.csv": "ROCStories.csv",
        "summeval-nested/annotations.jsonl": "model_annotations.aligned.jsonl",
        "json-keyed-by-id/keyed.json": "keyed.json",
        "survey-previews/texts.jsonl": "questions.jsonl",
        "survey-previews/survey.csv": "survey.csv",
    }.items():
        shutil.copy(CASES / source, name)
    told = [[{"story_id": "45", "original_text": BOAT[at], "worker_arranged_photo_order": at}] for at in (2, 0, 1)]
    put("test.story-in-sequence.json", json.dumps({"images": [], "annotations": told}))
    section = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8").split("## Other layouts")[1].split("\n## ")[0]
    for command in re.findall(r"```sh\ncorpusdb (.*?)```", section, re.S):
        if "--as planner" not in command:  # test_raw_answers.py runs that recipe
            assert "Warning" not in run(*shlex.split(command)).output
    rows = db.sql("SELECT corpus, text, list(sentence ORDER BY unit) AS units FROM cf_lists GROUP BY ALL").rows
    read = {(row["corpus"], row["text"]): row["units"] for row in rows}
    assert read["sind", "45"] == read["keyed", "1"] == read["roc", "s1"][:3] == BOAT and len(read["roc", "s2"]) == 5
    assert column(db, "SELECT list(rating ORDER BY rating) FROM ratings GROUP BY text ORDER BY text") == [
        [4, 5],
        [1, 2],
    ]
    assert column(db, "SELECT DISTINCT orderer FROM orderings WHERE orderer <> 'original'") == ["R_3"]
