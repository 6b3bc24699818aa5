"""Ratings of orderings, preferences and attention checks, as the database keeps them."""

import pytest

import corpusdb

from helpers import column, dump, jsonl, put

STORY = ["Ann untied the boat.", "She rowed out.", "The rain began."]
RATINGS = "text,rater,of,rating,ordering,note\ns,Miriam,gpt,2,,\ns,Miriam,Original,6,,fine\ns,Ola,RB,1,1 0 2,\n"
PREFERENCES = "Text;Rater;Left;Right;Preferred\ns;Miriam;gpt;original;Original\ns;Ola;RB;gpt;TIE\nt;Ola;gpt;RB;\n"


@pytest.fixture
def ordered(db):
    systems = {"orderings": {"gpt": ["2", "1", "0"]}, "orderers": {"gpt": {"kind": "system"}}}
    db.ingest(jsonl(*({"id": name, "sentences": STORY} | systems for name in "st")), "c")
    return db


@pytest.fixture
def judged(ordered):
    checks = put("checks.csv", "text,rater,attention_check,study\ns,Miriam,passed,pilot\nt,Ola,failed,\n")
    found = ordered.ingest([put("ratings.csv", RATINGS), put("preferences.csv", PREFERENCES), checks], "c")
    assert found.left_out == {"preferences that are not filled in": 1}
    return ordered


def rows(db, query):
    return [tuple(row.values()) for row in db.sql(query).rows]


def stored(db, corpus="c"):
    views = ("ratings", "preferences", "attention_checks")
    return [rows(db, f"SELECT * EXCLUDE corpus FROM {view} WHERE corpus = '{corpus}' ORDER BY ALL") for view in views]


@pytest.mark.slow
def test_the_profile_counts_them(judged):
    assert "3 ratings and 2 preferences" in " ".join(str(judged.show("c")).split())


@pytest.mark.slow
def test_each_keeps_the_ordering_that_was_judged(judged):
    assert rows(judged, 'SELECT rater, "of", rating, ordering, note FROM ratings ORDER BY rating') == [
        ("Ola", "RB", 1, ["1", "0", "2"], None),
        ("Miriam", "gpt", 2, ["2", "1", "0"], None),
        ("Miriam", "original", 6, None, "fine"),
    ]
    assert rows(judged, 'SELECT "left", "right", preferred, left_ordering FROM preferences ORDER BY rater') == [
        ("gpt", "original", "original", ["2", "1", "0"]),
        ("RB", "gpt", "tie", None),
    ]
    before = stored(judged)
    judged.ingest([{"text": "s", "orderer": "gpt", "ordering": [0, 2, 1]}], "c", update=True)
    again = judged.ingest(["ratings.csv", "preferences.csv"], "c")
    assert (again.ratings["unchanged"], again.preferences["unchanged"]) == (3, 2)
    assert stored(judged) == before and judged.check().ok


@pytest.mark.slow
@pytest.mark.parametrize("output", ["all.jsonl", "all.xlsx", "folder/"])
def test_they_come_back_from_an_export(judged, output):
    judged.export("c", output, to="csv" if output.endswith("/") else None)
    assert not judged.ingest(output, "d").left_out
    assert stored(judged, "d") == stored(judged)


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ("text,orderer,kind,ordering,rating\ns,t5,system,1 2 0,1", {}, (None, "t5", ["1", "2", "0"])),
        ("text,rater,ordering,rating\ns,Ola,1 2 0,1", {"name": "t5"}, ("Ola", "t5", ["1", "2", "0"])),
        ("text,orderer,ordering,rating\ns,Ola,1 2 0,1", {}, ("Ola", "original", None)),
        ("text,model,rating\ns,gpt,1", {"columns": {"of": "model"}}, (None, "gpt", ["2", "1", "0"])),
        ("id,sentences,of,rating\nu,One. Two.,gpt,1", {}, (None, "original", None)),
    ],
)
def test_what_a_rating_is_of(ordered, table, options, expected):
    assert not ordered.ingest(put("rated.csv", table), "c", **options).warnings
    assert rows(ordered, 'SELECT rater, "of", ordering FROM ratings') == [expected]


def test_a_system_that_is_taken_for_a_rater_gets_a_warning(ordered):
    [warning] = ordered.ingest(put("rated.csv", "text,orderer,rating\ns,gpt,1"), "c").warnings
    assert "--column of=orderer" in warning


def test_the_columns_are_metadata_unless_they_stand_together(ordered):
    ordered.ingest(put("meta.csv", "text,left,right,preferred\ns,a,b,c"), "c")
    assert column(ordered, "SELECT meta ->> 'preferred' FROM texts WHERE text = 's'") == ["c"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,of,rating\ns,gtp,1", "line 2.*no orderer 'gtp'.*gpt"),
        ("text,of,rating,ordering\ns,RB,1,0 0 1", "repeats the unit"),
        ("text,rater,of,rating,ordering\nt,Ola,RB,1,0 2 1\nt,Ola,RB,2,2 0 1", "name each `run`"),
        ("text,rater,attention_check\nt,Ola,passed", "another `rater` or `study`"),
        ("text,rater,left,right,preferred\ns,Ola,gpt,RB,t5", "Write 'gpt', 'RB' or 'tie'"),
        ("text,rater,left,right,preferred\ns,Ola,gpt,gpt,tie", "are both 'gpt'"),
        ("text,rater,left,right,preferred\ns,,gpt,RB,RB", "`rater` cell is empty"),
        ("text,rater,left,right,preferred\ns,Ola,RB,gpt,RB", "differs from the stored one"),
        ("text,rater,left,right,preferred\nt,Ola,RB,gpt,RB\nt,Ola,RB,gpt,tie", "given otherwise on line 2"),
    ],
)
def test_a_bad_judgement_is_refused(judged, table, message):
    with pytest.raises(corpusdb.InputError, match=message):
        judged.ingest(put("bad.csv", table), "c")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (lambda db, **yes: db.remove("c", orderers="gpt", **yes), "1 rating and 2 preferences"),
        (lambda db, **yes: db.remove("c", orderers="Ola", **yes), "1 rating, 1 preference and 1 attention check"),
        (
            lambda db, **yes: db.ingest([{"id": "s", "sentences": STORY[:2]}], "c", update=True, **yes),
            "2 ratings and 1 preference|2 ratings and 2 preferences",
        ),
    ],
)
def test_losing_them_needs_consent_and_can_be_undone(judged, change, lost):
    before = dump(judged)
    with pytest.raises(corpusdb.InputError, match=lost):
        change(judged)
    change(judged, yes=True)
    after = stored(judged)
    judged.undo("c", yes=True)
    assert dump(judged) == before
    judged.redo("c")
    assert stored(judged) == after and judged.check().ok


@pytest.mark.slow
def test_rename_and_purge_reach_every_column(judged):
    judged.rename("c", "planner", orderer="gpt")
    assert "gpt" not in str(stored(judged))
    assert judged.ingest("preferences.csv", "c").preferences["unchanged"] == 2
    judged.remove("c", orderers="Miriam", purge=True, yes=True)
    assert [len(table) for table in stored(judged)] == [1, 1, 1]
    assert b"Miriam" not in judged.path.read_bytes()
