"""--where, --without and --by."""

import pickle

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
    return {
        key: value for key, value in found.items() if key not in ("corpus", "signature", "command", "notes", "value")
    }


@pytest.mark.slow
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


@pytest.mark.slow
def test_texts_that_nobody_ordered_fall_back_on_their_original_order_when_they_alone_are_kept(db):
    db.ingest(jsonl(text("new", TORC, meta={"genre": "fresh"})), "c")
    assert db.compare("c").left_out == {"no_reference": 1}
    found = db.compare("c", where="genre = 'fresh'")
    assert (found.references, found.texts) == (["original"], 1)


@pytest.mark.slow
def test_a_selection_reuses_stored_scores(db):
    db.score("c")
    assert set(db.score("c", where="year < 2000", without="E0").computed.values()) == {0}


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_by_takes_a_column_and_keeps_texts_without_a_value(db):
    db.ingest(jsonl(text("bare", TORC, {"E0": range(4)})), "c")
    assert [(group.value, group.texts) for group in db.compare("c", by="genre").groups][-1] == (None, 1)
    assert [group.value for group in db.compare("c", by="units", where="units > 4").groups] == [5, 6]
    groups = db.show("c", by="genre").transition_groups
    assert sum(groups[0].transitions.values()) == sum(3 * (len(r["units"]) - 1) for r in RECORDS[::3])
    with pytest.raises(corpusdb.NotFoundError, match="Did you mean 'genre'"):
        db.compare("c", by="genr")


def with_fields(db, **fields):
    """A corpus `f`, whose text number n has the nth value of each field."""
    values = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    db.ingest(jsonl(*(text(f"t{at}", TORC, meta=meta) for at, meta in enumerate(values))), "f")


def sizes(grouped):
    return {group.value: group.texts for group in grouped.groups}


@pytest.mark.slow
def test_3_1_and_3_10_stay_apart(db):
    with_fields(db, version=["3.1", "3.10", "3.10", "3.9", "3.9", "3.9", "3.9"])
    assert list(sizes(db.compare("f", by="version")).items()) == [("3.1", 1), ("3.9", 4), ("3.10", 2)]
    kept = {
        "version = '3.1'": 1,
        "version = 3.1": 1,
        "version = 3.10": 2,
        "version <> 3.10": 5,
        "version IN (3.1, 3.9)": 5,
        "version > 3.5": 4,
        "version::DOUBLE = 3.1": 3,
    }
    assert {condition: db.show("f", where=condition).texts for condition in kept} == kept
    for condition in ("version <= 3.1", "version = 3.1 AND version > 3"):
        with pytest.raises(corpusdb.InputError, match=r"3\.1 and 3\.10 for one number"):
            db.show("f", where=condition)


@pytest.mark.slow
@pytest.mark.parametrize("values", [["9.5", "10.5", "0.25"], ["9.50", "10.5", "0.25"]])
def test_decimal_fields_are_compared_as_numbers(db, values):
    with_fields(db, score=values)
    kept = {"score > 9.75": 1, "score >= 9.5": 2, "score = 9.5": 1, "score * 2 < 1": 1}
    assert {condition: db.show("f", where=condition).texts for condition in kept} == kept
    assert [float(value) for value in sizes(db.compare("f", by="score"))] == [0.25, 9.5, 10.5]


@pytest.mark.slow
def test_by_and_where_find_a_decimal_with_all_its_digits(db):
    with_fields(db, score=[0.9452706955539223, 0.9452706955539223, 0.5])
    assert sizes(db.compare("f", by="score")) == {0.5: 1, 0.9452706955539223: 2}
    assert db.show("f", where="score = 0.9452706955539223").texts == 2


@pytest.mark.slow
def test_fields_that_differ_only_in_case_stay_apart(db):
    with_fields(db, Genre=["a", "a", "b"], genre=["x", "y", "y"])
    assert sizes(db.compare("f", by="Genre")) == {"a": 2, "b": 1}
    assert sizes(db.compare("f", by="genre", where="Genre = 'a'")) == {"x": 1, "y": 1}
    assert db.show("f", where="""genre = 'y' AND "Genre" = 'b'""").texts == 1
    with pytest.raises(corpusdb.NotFoundError, match="could be the field Genre or genre"):
        db.compare("f", by="GENRE")


@pytest.mark.slow
def test_a_random_condition_is_drawn_once_for_the_whole_command(db):
    result = db.compare("c", where="random() < 0.5 OR text = 't000'", by="genre")
    assert sum(sizes(result).values()) == result.texts
    assert any(note.endswith(f": {result.texts} texts.") or result.texts == 1 for note in result.notes)


@pytest.mark.slow
def test_groups_stay_within_a_condition_that_has_an_or(db):
    result = db.compare("c", where="year < 1998 OR year > 2011 -- the ends", by="genre")
    assert sizes(result) == {"bio": 1, "it's": 2, "news": 1}
    for group in result.groups:  # the condition in a group's signature chooses that group again
        condition = group.signature.partition("where:")[2].partition(" | ")[0]
        assert db.show("c", where=condition).texts == group.texts


@pytest.mark.slow
def test_grouped_results_pickle(db):
    for study in (db.compare, db.agreement):
        result = study("c", by="genre", where="units < 6")
        copy = pickle.loads(pickle.dumps(result))
        assert (type(copy), copy.to_dict(), str(copy)) == (type(result), result.to_dict(), str(result))


@pytest.mark.slow
def test_report_leaves_out_someone_who_only_rated(db):
    db.ingest([{"text": r["id"], "rater": who, "rating": at % 5} for at, r in enumerate(RECORDS) for who in "ABC"], "c")
    report = db.report("c", "report.html", without=["C", "E0"], where="random() < 0.8")
    assert (report.correlate[0].raters, report.compare.references) == (2, ["E1", "E2"])
    assert report.profile.texts == report.compare.texts == report.correlate[0].texts
    with pytest.raises(corpusdb.NotFoundError, match="'D'"):
        db.report("c", "report.html", without="D")
