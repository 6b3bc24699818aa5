"""What needs consent, what `--patch` changes, and what a command says when it is interrupted."""

import os
import signal

import pytest
from sqlalchemy import String

import corpusdb
from corpusdb import journal
from corpusdb.render.document import Document
from corpusdb.store import changes
from corpusdb.store.schema import DECLARED, metadata

from helpers import ROOT, SAMPLES, column, dump, put

CASE = ROOT / "tests" / "cases" / "correcting-cf-lists"
SENTENCES = ["Ann rows the boat.", "The boat has an oar.", "She drops it.", "It sinks."]
CF_LISTS = [["ann", "boat"], ["boat", "oar"], ["ann", "oar"], ["oar"]]
# Columns of text that hold only our own words, or copies of what another table declares.
NOT_TYPED = {
    "centering", "first", "page_focus", "unit", "entity", "role", "cf", "roles", "a", "b", "layer", "scope", "kind",
    "units", "needs", "time", "added", "changed", "removed", "run", "table_name", "part", "saved", "failure_cause",
    "choice", "left_units", "right_units",
}  # fmt: skip


def test_every_table_declares_what_it_holds():
    assert DECLARED.keys() == metadata.tables.keys()
    for name, table in metadata.tables.items():
        declared = DECLARED[name]
        identities = [column for content in declared.contents for column in content.identity]
        named = {*declared.slot, *declared.person, *declared.free_text, *identities}
        assert named | {declared.owner} - {None} <= set(table.columns.keys()), name
        if not declared.derived:
            texts = {c.name for c in table.columns if isinstance(getattr(c.type, "item_type", c.type), String)}
            assert texts - NOT_TYPED <= {*declared.person, *declared.free_text}, name
            assert declared.owner or "text_id" not in table.columns, name


def test_every_table_of_a_database_is_declared(demo):
    tables = column(demo, "SELECT table_name FROM duckdb_tables() WHERE table_name <> 'alembic_version'")
    assert set(tables) == DECLARED.keys()


@pytest.fixture
def annotated(db):
    db.ingest(CASE / "units.csv", "c")
    return db


def units(db):
    return [list(row.values()) for row in db.sql("SELECT sentence, cf FROM cf_lists ORDER BY text, position").rows]


def expected(**corrected):
    cf_lists = [corrected.get(f"u{at}", cf) for at, cf in enumerate(CF_LISTS, 1)]
    return [list(unit) for unit in zip(SENTENCES, cf_lists, strict=True)]


@pytest.mark.slow
def test_corrected_cf_lists_leave_every_sentence_with_its_id(annotated):
    annotated.ingest([{"id": "t1", "orderings": {"P": list("1324")}}], "c")
    assert annotated.ingest(CASE / "all-rows.csv", "c", update=True).gone == {}
    assert units(annotated) == expected(u1=["ann"], u3=["ann", "boat"])


@pytest.mark.slow
def test_corrected_facts_leave_every_sentence_with_its_id(db):
    db.ingest(put("a.csv", "text,unit,fact,sentence\nt,1,p(a),One.\nt,2,q(b),Two.\n"), "c")
    db.ingest(put("b.csv", "text,unit,fact\nt,1,r(c)\nt,2,p(a)\n"), "c", update=True)
    assert units(db) == [["One.", ["c"]], ["Two.", ["a"]]]


@pytest.mark.slow
def test_one_corrected_row_stops_an_update_and_is_a_patch(annotated, run):
    arguments = ["ingest", CASE / "one-row.csv", "--corpus", "c"]
    assert "--patch" in run(*arguments, code=1).stderr
    refusal = run(*arguments, "--update", code=1).stderr
    assert "3 annotated sentences and 3 CF lists" in refusal and "--patch" in refusal
    assert "3 units, 3 sentences and 3 CF lists" in run(*arguments, "--update", "--dry-run").stdout
    run(*arguments, "--patch")
    assert units(annotated) == expected(u3=["ann", "boat"]) and annotated.log().changes[0].command == "ingest --patch"


@pytest.mark.slow
@pytest.mark.parametrize(
    "cells",
    [
        "text,unit,cf,sentence,page_focus\nt1,4,,It floats.,\nt1,2,[],,oar\n",
        "Text;Unit;Position;Sentence;CF;Page focus\nt1;4;4;It floats.;;oar\nt1;2;2;;[];\n",
        '{"id": "t1", "page_focus": "oar", "units": [{"id": 4, "sentence": "It floats."}, {"id": 2, "cf": []}]}',
    ],
)
def test_a_patch_changes_only_the_cells_that_it_fills(annotated, cells):
    annotated.ingest([{"text": "t1", "a": 1, "b": 2, "relation": "cause"}, {"id": "t1", "genre": "tale"}], "c")
    annotated.ingest(put("patch", cells), "c", patch=True)
    assert units(annotated) == [*expected(u2=[])[:3], ["It floats.", ["oar"]]]
    [row] = annotated.sql(
        "SELECT page_focus, meta ->> 'genre', source, (SELECT count(*) FROM relations) FROM texts"
    ).rows
    assert list(row.values()) == ["oar", "tale", "units.csv", 1] and annotated.check().ok


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("text,unit,cf\nt1,9,ann\n", "line 2: .*no unit '9'"),
        ("text,unit,cf\nt2,1,ann\n", "no text 't2' to patch"),
        ("text,sentence\nt1,Other words.\n", "which units"),
        ('{"id": "t1", "units": [{"cf": ["x"]}]}', "which units"),
        ("text,unit,cf\nt1,1,?\n", "would lose 1 CF list"),
    ],
)
def test_a_patch_that_could_mean_something_else_is_refused(annotated, cells, message):
    with pytest.raises(corpusdb.InputError, match=message):
        annotated.ingest(put("patch", cells), "c", patch=True)
    assert units(annotated) == expected()


def record(sentences=SENTENCES, **more):
    given = [{"id": at, "cf": cf, "sentence": s} for at, (s, cf) in enumerate(zip(sentences, CF_LISTS, strict=True), 1)]
    return {"id": "t1", "units": given, **more}


def rows(*sentences):
    return [{"text": "t1", "unit": at, "sentence": sentence} for at, sentence in enumerate(sentences, 1)]


LOSSES = {
    "4 annotated sentences": lambda db, **yes: db.ingest([record([None] * 4)], "c", update=True, **yes),
    "empty 3 CF lists": lambda db, **yes: db.ingest(
        put("blank.csv", "text,unit,cf\nt1,1,ann\nt1,2,\nt1,3,\nt1,4,\n"), "c", update=True, **yes
    ),
    "1 annotated sentence and 1 CF list": lambda db, **yes: db.ingest(
        rows(*SENTENCES[1:], "Quite other words."), "c", update=True, **yes
    ),
    "4 annotated sentences and 4 CF lists": lambda db, **yes: db.ingest(
        [{"id": "other", "sentences": ["A."]}], "c", replace=True, **yes
    ),
    "4 CF lists": lambda db, **yes: db.remove("c", **yes),
}


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES)
def test_losing_annotation_needs_consent(annotated, loss):
    before = dump(annotated)
    with pytest.raises(corpusdb.InputError, match=f"{loss}.*`yes=True` goes on"):
        LOSSES[loss](annotated)
    assert dump(annotated) == before
    LOSSES[loss](annotated, yes=True)
    assert dump(annotated) != before


@pytest.mark.slow
def test_annotation_that_follows_its_sentence_to_another_id_is_not_lost(annotated):
    assert annotated.ingest(rows("A new start.", *SENTENCES[:3], "It sinks!"), "c", update=True).gone == {}
    assert units(annotated) == [["A new start.", None], *expected()[:3], ["It sinks!", CF_LISTS[3]]]


@pytest.mark.slow
def test_losing_mentions_relations_or_a_note_needs_consent(db):
    db.ingest(SAMPLES / "lighthouse.conllu", "parsed")
    [name, *_] = column(db, "SELECT text FROM texts")
    given = db.sql("SELECT unit AS id, cf, sentence FROM cf_lists WHERE text = $t ORDER BY position", {"t": name}).rows
    with pytest.raises(corpusdb.InputError, match=r"would lose \d+ mentions"):
        db.ingest([{"id": name, "units": [dict(unit) for unit in given]}], "parsed", update=True)
    [mentions] = column(db, "SELECT count(*) FROM mentions WHERE text = $t AND unit = $u", t=name, u=given[0]["id"])
    corrected = db.ingest([{"text": name, "unit": given[0]["id"], "cf": "quite | other"}], "parsed", patch=True)
    assert corrected.gone == {"mentions": mentions}

    ordered = record(orderings={"P": list("1234")})
    db.ingest([ordered | {"orderers": {"P": {"note": "hard"}}, "relations": [{"a": 1, "b": 2, "relation": "r"}]}], "c")
    with pytest.raises(corpusdb.InputError, match="would lose 1 note and 1 relation"):
        db.ingest([ordered], "c", replace=True)


@pytest.mark.slow
def test_a_corrected_annotation_of_a_model_is_people_s_work(db):
    db.ingest([record(annotator="tagger")], "c")
    assert db.remove("c", dry_run=True).warnings == []
    db.ingest(CASE / "one-row.csv", "c", patch=True)
    assert column(db, "SELECT producer FROM layers WHERE layer = 'cf'") == ["tagger+corrections"]
    for command in (lambda: db.remove("c"), lambda: db.annotate("c", "entities")):
        with pytest.raises(corpusdb.InputError, match="`yes=True` goes on"):
            command()


def interrupt(*_arguments, **_options):
    raise KeyboardInterrupt


@pytest.mark.slow
def test_an_interruption_after_a_commit_says_that_the_change_is_made(annotated, run, monkeypatch):
    annotated.ingest(CASE / "one-row.csv", "c", patch=True)
    monkeypatch.setattr(Document, "close", interrupt)  # every receipt is laid out after its commit
    said = run("undo", code=130).stderr
    assert "Change 2 (ingest --patch) was undone" in said and "does the rest" not in said
    assert "Change 2 (ingest --patch) was redone" in run("redo", code=130).stderr
    assert "(rename c --to d) was stored" in run("rename", "c", "--to", "d", code=130).stderr
    assert "It had written 1 file: d.jsonl" in run("export", "d", "--output", "d.jsonl", code=130).stderr
    assert "(remove --purge) was stored" in run("remove", "d", "--purge", "--yes", code=130).stderr


def test_an_interruption_before_a_commit_says_that_nothing_changed(annotated, run, monkeypatch):
    monkeypatch.setattr(changes, "sweep", interrupt)
    assert "Nothing in the database was changed" in run("undo", code=130).stderr
    assert units(annotated) == expected()


def test_ctrl_c_waits_until_a_commit_is_noted(request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores Ctrl-C
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    with journal.kept() as done, pytest.raises(KeyboardInterrupt), journal.storing("It is done."):
        os.kill(os.getpid(), signal.SIGINT)
    assert done.outcomes == ["It is done."]
