"""Erasing a person or a corpus for good."""

import gzip
import os
import shutil
import unicodedata
from pathlib import Path

import duckdb
import pytest

import corpusdb
from corpusdb.files import descriptor_of
from corpusdb.model import Ordering, Rating
from corpusdb.store import failures
from corpusdb.store.schema import metadata
from corpusdb.store.spelling import Names

from changing import T, content, write
from helpers import SAMPLES, TORC, column, dump, jsonl, put, text
from released import FOLDER

WHO, SAID = "Zq7 Withdrawn", "kx9-said-in-confidence"


def everything(db):
    """The file's bytes, and since DuckDB compresses strings, all its rows spelt out too."""
    with duckdb.connect(str(db.path), read_only=True) as connection:
        rows = [connection.execute(f"FROM {table}").fetchall() for table in metadata.tables]
    return db.path.read_bytes().lower() + repr(rows).lower().encode()


@pytest.mark.slow
@pytest.mark.parametrize("since", ["renamed", "corpus removed", "undone"])
def test_a_purge_leaves_no_trace_whatever_happened_since(small, run, since):
    before, name = content(small), WHO
    answer = Ordering("t", WHO, ("0", "3", "2", "1"), note=SAID)
    given = {"orderers": {WHO: ("human", False)}, "command": "ingest", "files": ["back/zq7_withdrawn.csv"]}
    write(small, orderings=[answer], ratings=[Rating("a", WHO, "", 4), Rating("a", "R", "", 2)], **given)
    write(small, orderings=[answer._replace(units=tuple("0312"))], removed_orderings=[("t", WHO, None)], **given)
    small.compare("c", metrics="M.NOCB")
    if since == "renamed":
        small.rename("c", name := "Zq7 later", orderer=WHO)
    elif since == "undone":
        small.undo(), small.undo()
    else:
        small.remove("c", yes=True)
    assert b"zq7" in everything(small)
    assert "for good" in run("remove", "c", "--orderer", name, "--purge", code=1).stderr
    small.path.chmod(0o600)
    small.remove("c", orderers=name, purge=True, yes=True)
    assert b"zq7" not in everything(small) and SAID.encode() not in everything(small)
    assert os.listdir() == ["corpus.duckdb"] and small.path.stat().st_mode & 0o777 == 0o600 and small.check().ok
    assert "the purge after it" in run("undo", code=1).stderr
    for _ in range(column(small, "SELECT count(*) - 2 FROM history WHERE NOT undone")[0]):
        small.undo(yes=True)
    assert content(small) == before


@pytest.mark.slow
def test_a_purge_keeps_all_else_and_names_where_the_person_still_is(db):
    put(db.path, gzip.decompress((FOLDER / "0001.duckdb.gz").read_bytes()))
    [(corpus, who)] = [
        row.values()
        for row in db.sql("SELECT corpus, orderer FROM orderings WHERE kind = 'human' ORDER BY ALL LIMIT 1").rows
    ]
    db.ingest(jsonl(text("t", TORC, {who: range(4)})), "other")
    with duckdb.connect(str(db.path)) as connection:
        connection.execute(
            "CREATE TABLE mine AS SELECT 2::HUGEINT ** 70 AS n, 'a'::ENUM('a') AS e; CREATE VIEW my AS FROM mine"
        )
    twin = corpusdb.connect(shutil.copy(db.path, "twin.duckdb"))
    twin.remove(corpus, orderers=who, yes=True)
    result = db.remove(corpus, orderers=who, purge=True, yes=True)
    assert dump(db) == dump(twin) and db.sql("FROM my").rows == twin.sql("FROM my").rows
    assert result.backups == [f"{db.path}.0001.backup"] and any("'other' has someone" in w for w in result.warnings)
    db.ingest(jsonl({"id": "t", "orderings": {"late": list("0123")}}), "other")
    assert db.remove("other", orderers="late", purge=True, yes=True).backups == []


@pytest.mark.slow
def test_a_whole_corpus_can_be_purged(small):
    before = content(small)
    small.ingest(jsonl(text("t", [[SAID], [SAID]], {WHO: range(2)})), "d")
    small.remove("d", yes=True)
    small.remove("d", purge=True, yes=True)
    assert content(small) == before and b"zq7" not in everything(small) and SAID.encode() not in everything(small)


def answer(who=WHO, **about):
    return {"id": "t", "orderings": {who: list("0321")}, "orderers": {who: about}}


def purged(db, who=WHO, corpus="c"):
    return db.remove(corpus, orderers=who, purge=True, yes=True)


def in_a_replaced_note(db):
    db.ingest([answer("other", note=f"I sat with {WHO}.")], "c")
    db.ingest([answer("other", note="I sat alone.")], "c", update=True)


def in_a_replaced_field(db):
    db.ingest([{"id": "t", "meta": {"by": ["me", WHO.upper()]}}], "c")
    db.ingest([{"id": "t", "meta": {"by": "nobody"}}], "c", update=True)


def in_an_undone_rename(db):
    db.rename("c", "Zq7 Married", orderer=WHO)
    db.ingest([{"text": "t", "rater": "Zq7 Married", "rating": 2}], "c")
    db.undo(), db.undo()


def in_a_file_name(db):
    db.ingest(jsonl(text("new", TORC), name="batch2Zq7Withdrawn.jsonl"), "c")


def in_an_undone_ingest(db):
    db.ingest([text("new", TORC, {WHO: range(4)}), {"text": "new", "rater": WHO, "rating": 1}], "c")
    db.undo()


@pytest.mark.slow
@pytest.mark.parametrize(
    "leave_trace", [in_a_replaced_note, in_a_replaced_field, in_an_undone_rename, in_a_file_name, in_an_undone_ingest]
)
def test_a_purge_reaches_what_only_the_history_holds(small, leave_trace):
    before = content(small)
    small.ingest([answer()], "c")
    leave_trace(small)
    assert purged(small).warnings == [] and b"zq7" not in everything(small)
    if leave_trace is in_an_undone_ingest:
        assert small.redo(yes=True).change.orderers == [] and small.show("c").texts == 3
    while column(small, "SELECT count(*) FROM history WHERE NOT undone") > [2]:
        small.undo(yes=True)
        assert small.check().ok
    assert content(small) == before


@pytest.mark.slow
def test_a_name_that_only_an_undone_rename_gave_is_erased_without_its_bearer(small):
    before = content(small)
    small.rename("c", WHO, orderer="E1"), small.undo()
    purged(small)
    assert content(small) == before and b"zq7" not in everything(small)


@pytest.mark.slow
def test_a_file_name_in_decomposed_unicode_is_erased(small):
    small.ingest(jsonl(answer("Zoë"), text("new", TORC), name=unicodedata.normalize("NFD", "zoë_1.jsonl")), "c")
    purged(small, "Zoë")
    assert column(small, "SELECT source FROM texts WHERE text = 'new'") == small.log().changes[1].files == ["(erased)"]


@pytest.mark.slow
@pytest.mark.parametrize("who", ["1", "E2"])
def test_a_short_name_erases_no_unrelated_source(small, who):
    small.ingest(jsonl(text("new", TORC), name=f"study_{who}.json"), "c")
    small.ingest(jsonl(answer(who), name=f"{who}.jsonl"), "c")
    result = purged(small, who)
    assert column(small, "SELECT source FROM texts WHERE text = 'new'") == [f"study_{who}.json"]
    assert [change.files for change in small.log().changes] == [[], [f"study_{who}.json"], ["in.jsonl"]]
    assert "not searched" in result.notes[0] if who == "1" else "a text's file" in result.warnings[0]


@pytest.mark.slow
def test_a_purge_says_where_the_name_still_stands_and_can_be_repeated_once_that_is_corrected(small):
    small.ingest([answer(), answer("other", note=f"Like {WHO}.")], "c")
    small.ingest([T, answer()], "gone"), small.remove("gone", yes=True)
    small.ingest([T, answer()], "undone"), small.undo()
    *namesakes, note = purged(small).warnings
    assert [warning.split("'")[1] for warning in namesakes] == [
        "gone",
        "undone",
    ] and "a note in 'c' (1 text: t)" in note
    small.ingest([answer("other", note="Like someone.")], "c", update=True)
    purged(small, corpus="gone"), purged(small, corpus="undone")
    assert purged(small).warnings == [] and b"zq7" not in everything(small)


@pytest.mark.parametrize(
    ("name", "there", "not_there"),
    [
        ("Ann Lee", ["ann_lee.csv", "batch2ANNLEE3", "resultsAnnLee"], ["joann lee", "Ann Leeds"]),
        ("E1", ["e1.csv", "2E1"], ["E12", "sample1"]),
    ],
)
def test_a_name_is_found_however_it_is_joined_and_never_inside_a_word(name, there, not_there):
    assert [text for text in there + not_there if Names([name]).are_in(text)] == there


@pytest.mark.slow
def test_purging_the_backup_of_an_upgrade_makes_no_other_backup(db):
    put(db.path, gzip.decompress((FOLDER / "0002.duckdb.gz").read_bytes()))
    db.upgrade()
    [backup] = purged(db, "A", "stories").backups
    old, before = corpusdb.connect(backup), Path(backup).read_bytes()
    with pytest.raises(corpusdb.InputError, match="for good"):
        old.remove("stories", orderers="A", purge=True)
    assert old.path.read_bytes() == before
    assert purged(old, "A", "stories").backups == [] and len(os.listdir()) == 2 and b"unsure" not in everything(old)


@pytest.mark.slow
def test_purging_a_corpus_takes_the_metrics_that_were_learnt_from_it(db):
    put(db.path, gzip.decompress((FOLDER / "0002.duckdb.gz").read_bytes()))
    db.ingest(SAMPLES / "texts.jsonl", "plain")  # the name under which `worded` was learnt
    with pytest.raises(corpusdb.InputError, match=r"learnt from it \(worded\)"):
        db.remove("stories", purge=True)
    db.remove("stories", purge=True, yes=True)
    assert column(db, "SELECT name FROM base_metrics WHERE learnt IS NOT NULL") == ["learnt"] and db.check().ok


@pytest.mark.slow
def test_a_purge_works_where_an_open_file_cannot_be_replaced(small, monkeypatch):
    def as_on_windows(source, target, replace=os.replace):
        if descriptor_of(source) is not None or descriptor_of(target) is not None:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    small.ingest([answer()], "c")
    monkeypatch.setattr(os, "replace", as_on_windows)
    purged(small)
    assert b"zq7" not in everything(small) and os.listdir() == ["corpus.duckdb"] and small.check().ok


@pytest.mark.parametrize("cause", ["Access is denied.", "The file is being used by another process."])
def test_what_windows_refuses_is_not_reported_as_damage(cause):
    with pytest.raises(corpusdb.DatabaseError) as raised, failures.explained("x.duckdb"):
        raise duckdb.IOException(f"Cannot open file: {cause}")
    assert "damaged" not in str(raised.value)
