"""--where, --without and --by."""

import pytest
from scipy.stats import kruskal

import corpusdb

from helpers import TORC, column, jsonl, random_texts, text

GENRES = ["bio", "news", "it's"]
RECORDS = [
    record | {"meta": {"genre": GENRES[at % 3], "year": str(1995 + at), "source": "web"}}
    for at, record in enumerate(random_texts(18, 3, sizes=(4, 5, 6), seed=2))
]


@pytest.fixture
def db(db):
    db.ingest(jsonl(*RECORDS), "c")
    return db


def figures(result):
    found = result if isinstance(result, dict) else result.to_dict()
    found["metrics"] = [row | {"corpus": None} for row in found.get("metrics") or ()]
    return {key: value for key, value in found.items() if key not in ("corpus", "signature", "notes", "value")}


def test_a_study_with_where_equals_that_of_a_corpus_of_just_those_texts(db):
    db.order_all("c", "system")
    condition = "genre <> 'bio' and (units <= 5 or year > 2008) -- a comment"
    kept = [r for r in RECORDS if r["meta"]["genre"] != "bio" and (len(r["units"]) <= 5 or r["meta"]["year"] > "2008")]
    db.ingest(jsonl(*kept), "part")
    db.order_all("part", "system")
    for study in (db.compare, db.agreement, db.evaluate, db.show):
        selected, part = study("c", where=condition), study("part")
        assert figures(selected) == figures(part) and selected.texts == len(kept)
        assert selected.signature.split()[0] == part.signature.split()[0] and f"where:{condition}" in selected.signature


def test_texts_that_nobody_ordered_fall_back_on_their_original_order_when_they_alone_are_kept(db):
    db.ingest(jsonl(text("new", TORC, meta={"genre": "fresh"})), "c")
    assert db.compare("c").left_out == {"no_reference": 1}
    found = db.compare("c", where="genre = 'fresh'")
    assert (found.references, found.texts) == (["original"], 1)


def test_a_selection_reuses_stored_scores(db):
    db.score("c")
    assert set(db.score("c", where="year < 2000", without="E0").computed.values()) == {0}


def test_without_equals_choosing_the_others(db):
    for study in (db.compare, db.agreement):
        found = study("c", without="E1")
        assert figures(found) == figures(study("c", orderers=["E0", "E2"])) and "without:E1" in found.signature
    with pytest.raises(corpusdb.NotFoundError, match="no orderer 'E7'"):
        db.compare("c", without="E7")
    with pytest.raises(corpusdb.InputError, match="no reference"):
        db.compare("c", without=["E0", "E1", "E2"])


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("genr = 'bio'", "unknown field 'genr'.*genre, source and year"),
        ("genre = 'Bio'", "keeps no text.*'bio', 'it''s' or 'news'"),
        ("units > 99", "keeps no text.*units is 4, 5 or 6"),
        ("source = 'web'", "meta.source"),
        ("genre = ", "not one SQL condition"),
        ("true) FROM texts; DELETE FROM base_texts; SELECT (true", "not one SQL condition"),
        ("true) FROM texts; COPY texts TO 'out.csv'; SELECT (true", "not one SQL condition"),
        ("exists (FROM enable_logging())", "only reads"),
    ],
)
def test_a_faulty_condition_gets_a_message_with_what_exists(db, condition, message):
    before = db.path.read_bytes()
    with pytest.raises(corpusdb.CorpusDBError, match=message):
        db.compare("c", where=condition)
    assert db.path.read_bytes() == before and not db.path.with_name("out.csv").exists()


def test_by_runs_the_study_for_each_value_and_tests_between_them(db):
    db.order_all("c", "system")
    for study in (db.compare, db.agreement, db.evaluate):
        found = study("c", by="genre")
        groups = found.to_dict()["groups"]
        assert [group["value"] for group in groups] == sorted(GENRES) and "by:genre" in found.signature
        assert figures(groups[1]) == figures(study("c", where="genre = 'it''s'"))
        assert list(found.to_dataframe()["texts"]) == [6, 6, 6] and "Kruskal-Wallis" in str(found)

    rates = """SELECT list(rate) FROM (SELECT text, round(avg(rate), 9) AS rate FROM classification
                                       WHERE metric = 'M.KP' GROUP BY text)
               JOIN texts USING (text) GROUP BY meta ->> 'genre'"""
    [test] = [test for test in db.compare("c", by="genre").tests if test.name == "M.KP"]
    assert (test.h, test.p) == pytest.approx(kruskal(*column(db, rates))) and test.p_holm > test.p


def test_by_takes_a_column_and_keeps_texts_without_a_value(db):
    db.ingest(jsonl(text("bare", TORC, {"E0": range(4)})), "c")
    assert [(group.value, group.texts) for group in db.compare("c", by="genre").groups][-1] == (None, 1)
    assert [group.value for group in db.compare("c", by="units", where="units > 4").groups] == [5, 6]
    groups = db.show("c", by="genre").transition_groups
    assert sum(groups[0].transitions.values()) == sum(3 * (len(r["units"]) - 1) for r in RECORDS[::3])
    with pytest.raises(corpusdb.NotFoundError, match="Did you mean 'genre'"):
        db.compare("c", by="genr")
