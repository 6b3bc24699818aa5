"""Ratings of orderings, preferences and attention checks, as the database keeps them."""

import json

import pytest

import corpusdb

from helpers import ROOT, column, dump, jsonl, put

CASES = ROOT / "tests" / "cases"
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
        ("Miriam", "original", 6, ["0", "1", "2"], "fine"),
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
        ("text,orderer,ordering,rating\ns,Ola,1 2 0,1", {}, ("Ola", "original", ["0", "1", "2"])),
        ("text,orderer,rating\ns,gpt,1", {}, (None, "gpt", ["2", "1", "0"])),
        ("text,model,rating\ns,gpt,1", {"columns": {"of": "model"}}, (None, "gpt", ["2", "1", "0"])),
        ("id,sentences,of,rating\nu,One. Two.,gpt,1", {}, (None, "original", ["0", "1"])),
    ],
)
def test_what_a_rating_is_of(ordered, table, options, expected):
    assert not ordered.ingest(put("rated.csv", table), "c", **options).warnings
    assert rows(ordered, 'SELECT rater, "of", ordering FROM ratings') == [expected]


def test_the_columns_are_metadata_unless_they_stand_together(ordered):
    ordered.ingest(put("meta.csv", "text,left,right,preferred\ns,a,b,c"), "c")
    assert column(ordered, "SELECT meta ->> 'preferred' FROM texts WHERE text = 's'") == ["c"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,of,rating\ns,gtp,1", "line 2.*no orderer 'gtp'.*gpt"),
        ("text,rater,rating\ns,Cy,1\nt,Cy,#DIV/0!", "line 3.*DIV/0"),
        ("text,rater,attention_check\ns,Cy,passed\nt,Cy,#REF!", "line 3.*REF"),
        ("text,of,rating,ordering\ns,RB,1,0 0 1", "repeats the unit"),
        ("text,rater,of,rating,ordering\nt,Ola,RB,1,0 2 1\nt,Ola,RB,2,2 0 1", "name each `run`"),
        ("text,rater,attention_check\nt,Ola,passed", "another `rater` or `study`"),
        ("text,rater,left,right,preferred\ns,Ola,gpt,RB,t5", "Write 'gpt', 'RB' or 'tie'"),
        ("text,rater,left,right,preferred\ns,Ola,gpt,gpt,tie", "both sides are 'gpt'"),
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
            "3 ratings, 1 note and 2 preferences",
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


@pytest.mark.slow
def test_a_rater_s_columns_are_the_rating_s_or_are_known_to_be_theirs(db):
    db.ingest(CASES / "rater-columns", "c")
    assert rows(db, "SELECT note, seconds FROM ratings ORDER BY ALL") == [("fine", 12), ("my eyes were tired", 41)]
    db.ingest([{"text": "t1", "rater": who, "rating": 1, "batch": 3, "genre": "sea"} for who in ("B", "A")], "c")
    db.ingest([{"id": "t1", "genre": "sea"}], "c")
    db.ingest([{"text": "t1", "rater": "C", "rating": 1, "batch": 3, "genre": "sea"}], "c")
    db.ingest(put("all.jsonl", db.export("c").content), "d")
    first = json.loads(db.export("d").content.splitlines()[0])
    assert first["meta"] == {"batch": 3, "contact": "one@example.org", "genre": "sea"}
    assert first["meta_raters"] == {"batch": ["A", "B", "C"], "contact": ["rater-one"]}


def test_a_rater_s_note_is_not_that_of_the_ordering_beside_it(ordered):
    ordered.ingest(put("rated.csv", "text,rater,ordering,rating,note,seconds\ns,Ola,1 2 0,1,odd,9"), "c", name="t5")
    assert rows(ordered, "SELECT note, seconds FROM ratings") == [("odd", 9)]
    assert rows(ordered, "SELECT DISTINCT note, seconds FROM orderings") == [(None, None)]


@pytest.mark.slow
def test_codes_for_missing_ratings_are_refused_until_they_are_named(db, run):
    command = ["ingest", CASES / "rating-missing-code", "--corpus", "c"]
    assert "line 4: -99 and -999" in run(*command, code=1).stderr
    assert "--missing -999" in run(*command, "--missing", "-99", code=1).stderr
    run(*command, "--missing", "-99", "--missing", "-999.0")
    assert column(db, "SELECT rating FROM ratings ORDER BY ALL") == [1, 2, 4, 5]
    run(*command, "--missing", "none")
    assert db.ingest(put("all.jsonl", db.export("c").content), "d").ratings["added"] == 6


@pytest.mark.parametrize(
    ("ratings", "codes"),
    [
        ([1, 2, 3, 4, 5, 99], "99"),
        ([1, 2, 3, 4, 5, -9], "-9"),
        ([1, 2, 3, 4, 7, -1], "-1"),
        ([10, 55, 80, 100, -99, 999], "-99 and 999"),
        ([-3, 0, 3, -2, -99], "-99"),
        ([1, 2, 3, 99, 99, 99, 99], "99"),
        ([-99], "-99"),
        ([1, 2, 3, 4, 5, 55], "55"),
        ([1, 3, 3, 4, 5, 5, 6, 7, 45], "45"),
        ([2, 5, 8, 30, 55, 70], None),
        ([40, 70, 99, 99], None),
        ([1, 1, 1, 1, 10], None),
        ([1, 2, 9, 11], None),
        ([-3, 0, 3, -2], None),
        ([-1, 0, 1], None),
        ([-1, 1], None),
        ([-7, -4, 0, 2, 5], None),
        ([-33, -8, 0, 21, 50], None),
        ([-7, -1.5, 0.2, 2], None),
        ([1, 2, 4, 8, 16, 32, 64, 128, 256], None),
    ],
)
def test_what_looks_like_a_code(db, ratings, codes):
    # With no text to rate, the ingest stops before it makes a database.
    with pytest.raises(corpusdb.InputError, match=f": {codes} looks? like" if codes else "there is no text"):
        db.ingest([{"id": "t", "ratings": ratings}], "c")


def test_the_sides_of_a_workbook(db):
    names = {"text": "story", "rater": "WorkerId", "left": "system1", "right": "system2", "preferred": "best"}
    db.ingest(CASES / "workbook-sides", "c", columns=names)
    assert column(db, "SELECT preferred FROM preferences") == ["plan", "plan"]


@pytest.mark.slow
def test_an_orderer_s_name_comes_before_the_words_for_a_side(db):
    db.ingest([{"id": "s", "sentences": STORY, "orderings": dict.fromkeys(["TIE", "A", "left", "tie"], "2 1 0")}], "c")
    votes = [("TIE", "tie", "tie"), ("TIE", "TIE", "right"), ("TIE", "B", "right"), ("A", "A", "right")]
    votes += [("left", "left", "right"), ("tie", "neither", "tie"), ("tie", "right", "right"), ("tie", "RB", "left")]
    given = [{"text": "s", "rater": n, "left": "RB", "right": v[0], "preferred": v[1]} for n, v in enumerate(votes)]
    db.ingest(given, "c")
    for output in ("all.jsonl", "all.xlsx"):
        db.export("c", output)
        db.ingest(output, output)
    assert column(db, "SELECT choice FROM base_preferences ORDER BY text_id, rater") == [v[2] for v in votes] * 3
    for right, preferred, cause in [("TIE", "A", "on neither side"), ("TIE", "Tie", "two"), ("tie", "tie", "two")]:
        with pytest.raises(corpusdb.InputError, match=cause):
            db.ingest([{"text": "s", "rater": "R", "left": "RB", "right": right, "preferred": preferred}], "c")


def test_a_comma_in_seconds_is_refused_unless_its_column_settles_it(db):
    db.ingest([{"id": "s", "sentences": STORY}], "c")
    rows = "text;rater;rating;seconds\ns;A;3;1,200\n"
    with pytest.raises(corpusdb.InputError, match="decimals or thousands"):
        db.ingest(put("ratings.csv", rows), "c")
    db.ingest(put("ratings.csv", rows + "s;B;4;12,5\n"), "c")
    assert column(db, "SELECT seconds FROM ratings ORDER BY rater") == [1.2, 12.5]


def test_names_that_differ_only_in_case_are_pointed_out_in_any_format_and_across_ingests(db):
    def record(text, orderer, rater):
        rating = {"rater": rater, "rating": 3}
        return {"id": text, "sentences": STORY, "orderings": {orderer: "2 1 0"}, "ratings": [rating]}

    assert not db.ingest([record("s", "Ann", "Bob")], "c").warnings
    for names, pair in [(("S", "Ann", "Bob"), "'s' and 'S'"), (("t", "ann", "Bob"), "'Ann' and 'ann'"),
                        (("u", "Ann", "bob."), "'Bob' and 'bob.'"), (("v", "Ann", "Bob"), None)]:  # fmt: skip
        warnings = db.ingest([record(*names)], "c").warnings
        assert [pair in warning for warning in warnings] == ([True] if pair else [])
    assert "'mill' and 'Mill'" in db.ingest([{"units": [{"cf": ["mill"]}, {"cf": ["Mill"]}]}], "c").warnings[0]


def test_a_row_of_means_is_no_rater(db):
    db.ingest([{"id": "s", "sentences": STORY}], "c")
    with pytest.raises(corpusdb.InputError, match="line 4: the rater 'Mean'"):
        db.ingest(put("ratings.csv", "text,rater,rating\ns,A,3\ns,B,4\ns,Mean,3.5\n"), "c")
    assert db.ingest(put("means.csv", "text,rater,rating\ns,Mean,3.5\n"), "c").ratings["added"] == 1
