"""Where orderings are cut into sentences: reading that, and keeping it through every change."""

import json
from pathlib import Path

import pytest
from reading import merged

import corpusdb
from corpusdb import InputError

FACTS = ["lies(Mill, Vale)", "built(Mill, 1802)", "part(Vale, North)", "part(Vale, Shire)"]
UNITS = [{"id": name, "fact": fact} for name, fact in zip("abcd", FACTS, strict=True)]
A, B, C, D = FACTS
XML = """<benchmark><entries><entry category="Mill" eid="Id1" size="3"><modifiedtripleset>
<mtriple>m | a | x</mtriple><mtriple>m | b | y</mtriple><mtriple>y | c | z</mtriple></modifiedtripleset>
<lex lid="Id1"><sortedtripleset><sentence/><sentence><striple>m | a | x</striple></sentence><sentence/>
<sentence><striple>m | b | y</striple><striple>y | c | z</striple></sentence></sortedtripleset></lex>
<lex lid="Id2"><sortedtripleset><striple>m | b | y</striple><striple>y | c | z</striple><striple>m | a | x</striple>
</sortedtripleset></lex></entry></entries></benchmark>"""


def put(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def read(ordering, units=UNITS, **more):
    record = {"id": "t", "units": units, "ordering": ordering, **more}
    [found] = merged(put("t.jsonl", record), orderer="planner").changes.orderings
    return found.failure_cause or "".join(found.units), found.sentence_sizes


def sizes(db, corpus="c"):
    select = f"SELECT orderer, sentence_sizes FROM orderings WHERE corpus = '{corpus}' AND kind <> 'original'"
    return {row["orderer"]: row["sentence_sizes"] for row in json.loads(db.sql(select).render("json"))}


def table(cell, order="a b c d", name="o.csv"):
    return put(name, f'text,orderer,ordering,sentence_sizes\nt,Ann,{order},"{cell}"\n')


@pytest.mark.parametrize("cell", ["1 3", "1,3", "[1, 3]", "1|3", "1; 3", "c(1L, 3L)", "[1.0 3.0]"])
def test_sizes_are_read_as_people_type_them(cell):
    [found] = merged(put("t.jsonl", {"id": "t", "units": UNITS}), table(cell)).changes.orderings
    assert found.sentence_sizes == (1, 3)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("2 1", "add up to 3, and 4 units"), ("13", "add up to 13")]
    + [(cell, "whole numbers from 1 up") for cell in ("0 4", "-1 5", "1.3", "two 2", "[[1], [3]]")],
)
def test_bad_sizes_are_refused_with_their_line(db, cell, cause):
    with pytest.raises(InputError, match=rf"o\.csv.*2.*{cause}"):
        db.ingest([put("t.jsonl", {"id": "t", "units": UNITS}), table(cell)], "c")


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("<SNT> b </SNT> <SNT> a c d </SNT>", (1, 3)),
        ("<SNT> b, a </SNT> <SNT> </SNT> <SNT> c </SNT><SNT>d</SNT>", (2, 1, 1)),
        (["<SNT>", "b", "a", "</SNT>", "<SNT>", "c", "d", "</SNT>"], (2, 2)),
        (json.dumps(["<SNT>", "b", "a", "c", "d", "</SNT>"]), (4,)),
        (f"Here is my plan:\n<snt> {B} {A} </snt>\n<snt> {C} {D} </snt>", (2, 2)),
        (f"<SNT> <TRIPLE> Mill built 1802 </TRIPLE> </SNT> <SNT> {A} {C} {D} </SNT>", (1, 3)),
        ("b a\nc d", (2, 2)),
        (f"{B}\n{A}; {C}; {D}", (1, 3)),
        (f"Plan:\n1. {B}, {A}\n2. {C}\n3. {D}", (2, 1, 1)),
        (f"Sentence 1: {B}; {A}; {C}\nSentence 2: {D}", (3, 1)),
        ("\n".join(f"Sentence {at}: {fact}" for at, fact in enumerate([B, A, C, D], 1)), (1, 1, 1, 1)),
        (f"Sentence 1: {B}; {A}; {C}; {D}", (4,)),
        ("b a c d", None),
        ("b\na\nc\nd", None),
        ("b, a,\nc, d", None),
        ("[b a c\n d]", None),
    ],
)
def test_a_plan_has_the_sizes_that_its_marks_give(plan, expected):
    assert read(plan) == ("bacd", expected)


@pytest.mark.parametrize(("plain", "expected"), [(1, [(2, 2), (1, 1, 1, 1), (4,)]), (20, [(2, 2), None, None])])
def test_a_planner_is_known_by_its_other_plans_and_one_odd_answer_makes_none(plain, expected):
    answers = ["b a\nc d", "b\na\nc\nd", *["b a c d"] * plain]
    lines = [json.dumps({"id": at, "units": UNITS, "ordering": answer}) for at, answer in enumerate(answers)]
    found = merged(put("t.jsonl", "\n".join(lines)), orderer="planner").changes.orderings
    assert [each.sentence_sizes for each in found[:3]] == expected


def test_a_plan_of_predicates_keeps_its_cuts_where_lots_decide_its_order():
    order, found = read("<SNT> part lies </SNT> <SNT> built </SNT> <SNT> part </SNT>")
    assert order in ("cabd", "dabc") and found == (2, 1, 1)
    assert read("<SNT> part lies </SNT> <SNT> built </SNT>") == ("omitted_unit", None)


def test_paragraphs_of_sentences_are_no_plan_and_a_column_must_agree_with_a_plan():
    story = [
        {"id": name, "sentence": words} for name, words in zip("abc", ["It rained.", "We ran.", "Home."], strict=True)
    ]
    assert read("We ran. It rained.\nHome.", story) == ("bac", None)
    with pytest.raises(InputError, match="written as a plan of"):
        read("b a\nc d", sentence_sizes=[1, 3])


def test_webnlg_and_deepnlg_give_sizes_without_their_empty_sentences(db):
    db.ingest(put("w.xml", XML), "c")
    assert sizes(db) == {"Id1": [1, 2], "Id2": None}
    source = ["<TRIPLE>", "m", "p", "x", "</TRIPLE>", "<TRIPLE>", "m", "p", "y", "</TRIPLE>"]
    plans = {"Id1": "<SNT> p p </SNT> <SNT> </SNT>", "Id3": "<SNT> p </SNT> <SNT> p </SNT>"}
    targets = [{"lid": lid, "comment": "good", "output": plan.split()} for lid, plan in plans.items()]
    item = {"eid": "Id1", "category": "Mill", "size": "2", "source": source, "targets": targets}
    assert db.ingest(put("test.json", [item, item]), "d").texts["added"] == 2
    assert sizes(db, "d") == {"Id1": [2], "Id3": [1, 1]}


@pytest.mark.parametrize("to", ["jsonl", "csv", "tsv", "xlsx"])
def test_sizes_survive_an_export(db, to):
    runs = [{"orderer": "model", "run": "1", "kind": "system", "ordering": list("abcd"), "sentence_sizes": [4]}]
    db.ingest([put("t.jsonl", {"id": "t", "units": UNITS, "runs": runs}), table("1 3")], "c")
    db.export("c", output=f"out.{to}")
    other = corpusdb.connect("other.duckdb")
    other.ingest(f"out.{to}", "c")
    assert sizes(other) == {"Ann": [1, 3], "model": [4]}


def test_a_second_ingest_adds_sizes_unasked_and_only_consent_changes_them(db):
    texts = put("t.jsonl", {"id": "t", "units": UNITS})
    db.ingest([texts, table("")], "c")
    before = db.compare("c").signature
    counted = db.sql("SELECT count(*) AS n FROM base_counts").render("csv")
    assert db.ingest(table("1 3"), "c").orderings["updated"] == 1
    assert db.sql("SELECT count(*) AS n FROM base_counts").render("csv") == counted != "n\n0\n"
    assert db.compare("c").signature != before
    db.undo("c")
    assert sizes(db) == {"Ann": None}
    db.redo("c")
    for options in ({}, {"update": True}, {"replace": True}):
        db.ingest([texts, table("")], "c", **options)
    with pytest.raises(InputError, match="other `sentence_sizes` than the stored"):
        db.ingest(table("2 2"), "c")
    with pytest.raises(InputError, match="would lose 1 grouping"):
        db.ingest(table("2 2"), "c", update=True)
    assert sizes(db) == {"Ann": [1, 3]}
    db.ingest(table("2 2"), "c", update=True, yes=True)
    assert sizes(db) == {"Ann": [2, 2]}


def test_sizes_survive_a_correction_a_rename_and_the_purge_of_another(db):
    units = [{"id": name, "sentence": f"This is the wording of unit {name * 9}."} for name in "abcd"]
    record = {"id": "t", "units": units, "orderings": {"Bob": list("dcba")}}
    db.ingest([put("t.jsonl", record), table("1 3")], "c")
    units[0]["sentence"] = units[0]["sentence"].replace("wording", "wordings")
    db.ingest(put("t.jsonl", record), "c", update=True, yes=True)
    db.rename("c", "Eve", orderer="Ann")
    db.remove("c", orderers="Bob", purge=True, yes=True)
    assert sizes(db) == {"Eve": [1, 3]} and not db.check().problems
