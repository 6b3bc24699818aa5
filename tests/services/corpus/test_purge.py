"""Erasing a person or a corpus for good."""

import gzip
import json
import os
import shutil
import unicodedata
from pathlib import Path

import duckdb
import pytest

import corpusdb
from corpusdb.files import descriptor_of
from corpusdb.store import failures
from corpusdb.store.spelling import Names

from changing import T, content
from helpers import ROOT, SAMPLES, TORC, column, dump, jsonl, put, text
from released import FOLDER

WHO, SAID = "Zq7 Withdrawn", "kx9-said-in-confidence"


def everything(db):
    """The bytes of the file and of its log. Since DuckDB compresses strings, all its rows are spelt out too."""
    with duckdb.connect(str(db.path), read_only=True) as connection:
        tables = connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()
        rows = [connection.execute(f"FROM {table}").fetchall() for (table,) in tables]
    files = [path for path in (db.path, Path(f"{db.path}.wal")) if path.exists()]
    return b"".join(path.read_bytes().lower() for path in files) + repr(rows).lower().encode()


def holds(db, words):
    """Whether the database has the words, as they are or as JSON would escape them."""
    return any(spelt.lower().encode() in everything(db) for spelt in (words, repr(json.dumps(words))[2:-2]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("who", "since"),
    [(WHO, "renamed"), (WHO, "corpus removed"), (WHO, "undone"), ("Ǳ", "renamed"), ("李明", "replaced"), ("ћ7", "")],
)
def test_a_purge_leaves_no_trace_whatever_happened_since(small, run, who, since):
    before, name = content(small), who
    rating = {"text": "a", "rater": who, "rating": 4, "note": SAID, "contact": SAID}
    small.ingest(jsonl(answer(who, note=SAID), name=f"back/{who}.jsonl"), "c")
    small.ingest([rating], "c")
    small.compare("c", metrics="M.NOCB")
    with duckdb.connect(str(small.path)) as connection:  # as an interrupted `fit` leaves it
        connection.execute("INSERT INTO base_checkpoints VALUES (1, 'fold', $1)", [SAID])
    if since == "renamed":
        small.rename("c", name := "Zq7 later", orderer=who)
    elif since == "undone":
        small.undo(), small.undo()
    elif since == "replaced":
        small.ingest([answer(who, note="Another note.")], "c", update=True, yes=True)
    elif since:
        small.remove("c", yes=True)
    assert holds(small, who) and holds(small, SAID)
    question = run("remove", "c", "--orderer", name, "--purge", code=1).stderr
    assert "for good" in question and ("removed corpus" in " ".join(question.split())) == (since == "corpus removed")
    small.path.chmod(0o600)
    assert small.remove("c", orderers=name, purge=True, yes=True).warnings == []
    # Two bytes may stand anywhere by chance, so a name of one letter is looked for where names would be.
    assert not any(holds(small, words) for words in (SAID, "zq7", f"{who}.jsonl", f"'{who}'", f'"{who}"'))
    assert len(who) < 2 or not holds(small, who)
    assert sorted(os.listdir()) == ["back", "corpus.duckdb"] and small.path.stat().st_mode & 0o777 == 0o600
    assert small.check().ok and (since == "corpus removed" or content(small) == before)
    assert "stops at the purge" in " ".join(run("undo", "--yes", code=1).stderr.split())
    run("redo", "--yes", code=1)


@pytest.mark.slow
def test_a_short_name_does_not_come_back_from_a_corrected_note(db):
    case = ROOT / "tests/cases/short-name"
    db.ingest([case / "units.csv", case / "orderings.csv"], "c")
    db.ingest(case / "corrected.csv", "c", update=True, yes=True)
    purged(db, "甲乙丙")
    with pytest.raises(corpusdb.NotFoundError, match="stops at the purge"):
        db.undo(yes=True)
    assert not holds(db, "甲乙丙") and column(db, "SELECT note FROM orderings WHERE orderer = 'P2'") != [None]
    db.remove("c", orderers="P2", yes=True)
    assert db.undo().change.removed == {"orderings": 1}  # what follows the purge has a history again


@pytest.mark.slow
def test_metadata_goes_if_it_came_only_from_the_persons_rows(db):
    db.ingest(ROOT / "tests/cases/rater-columns", "c")
    db.ingest(
        [{"text": "t1", "rater": who, "scale": "s", "rating": 1, "batch": "x"} for who in ("rater-one", "B")], "c"
    )
    assert purged(db, "rater-one").gone == {"ratings": 2, "metadata_fields": 1}
    assert not any(holds(db, words) for words in ("rater-one", "my eyes", "one@example.org"))
    metas = column(db, "SELECT meta FROM texts ORDER BY text")
    assert list(map(json.loads, metas)) == [{"batch": "x"}, {"contact": "two@example.org"}] and db.check().ok
    db.export("c", "c.jsonl")
    db.ingest("c.jsonl", "again")
    assert db.show("c").signature.split()[0] == db.show("again").signature.split()[0]


@pytest.mark.slow
def test_the_question_counts_all_that_goes(small):
    small.ingest([answer()], "c")
    small.ingest([{"text": "t", "rater": who, "of": WHO, "rating": 3} for who in ("R", "S")], "c")
    small.ingest([{"text": "t", "rater": "R", "left": WHO, "right": "E0", "preferred": "E0"}], "c")
    small.ingest([{"text": "a", "rater": WHO, "rating": 1}], "c")
    with pytest.raises(corpusdb.InputError) as refusal:
        small.remove("c", orderers=WHO, purge=True)
    for words in ("1 ordering and 1 rating.", "too: 2 ratings and 1 preference.", "5 changes can no longer be undone"):
        assert words in str(refusal.value)
    assert purged(small).gone == {"orderings": 1, "ratings": 3, "preferences": 1}


@pytest.mark.slow
def test_a_purge_leaves_the_history_of_other_corpora(small):
    small.ingest([T], "other")
    purged(small, "E1")
    with pytest.raises(corpusdb.InputError, match="to 'other', since the purge after it"):
        small.undo()
    assert small.undo("other").corpus == "other"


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
    shutil.copy(db.path, "corpus.duckdb.mine")
    twin = corpusdb.connect(shutil.copy(db.path, "twin.duckdb"))
    twin.remove(corpus, orderers=who, yes=True)
    result = db.remove(corpus, orderers=who, purge=True, yes=True)
    assert dump(db) == dump(twin) and db.sql("FROM my").rows == twin.sql("FROM my").rows
    assert result.backups == [f"{db.path}.0001.backup", f"{db.path}.mine"]
    assert any("'other' has someone" in w for w in result.warnings)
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
    db.ingest([answer("other", note="I sat alone.")], "c", update=True, yes=True)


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
    small.ingest([answer()], "c")
    leave_trace(small)
    assert purged(small).warnings == [] and b"zq7" not in everything(small) and small.check().ok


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
    assert [change.files for change in small.log().changes] == [[], ["(erased)"], [f"study_{who}.json"], ["in.jsonl"]]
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
    small.ingest([answer("other", note="Like someone.")], "c", update=True, yes=True)
    purged(small, corpus="gone"), purged(small, corpus="undone")
    assert purged(small).warnings == [] and b"zq7" not in everything(small)


@pytest.mark.parametrize(
    ("name", "there", "not_there"),
    [
        ("Ann Lee", ["ann_lee.csv", "batch2ANNLEE3", "resultsAnnLee"], ["joann lee", "Ann Leeds"]),
        ("李明", ["和李明一起"], ["李小明"]),
        ("E1", ["e1.csv", "2E1"], ["E12", "sample1"]),
    ],
)
def test_a_name_is_found_however_it_is_joined_and_never_inside_a_word(name, there, not_there):
    assert [text for text in there + not_there if Names([name]).are_in(text)] == there


@pytest.mark.slow
def test_a_purge_lists_the_backup_of_an_upgrade_and_leaves_it_as_it_is(db):
    put(db.path, gzip.decompress((FOLDER / "0002.duckdb.gz").read_bytes()))
    old = corpusdb.connect(db.upgrade().backup)
    db.rename("stories", "Zq7", orderer="A")
    db.rename("stories", "tales")
    before = old.path.read_bytes()
    assert purged(db, "Zq7", "tales").backups == [str(old.path)] and old.path.read_bytes() == before
    assert holds(old, "unsure") and not holds(db, "unsure")
    purged(old, "A", "stories")
    assert not holds(old, "unsure") and len(os.listdir()) == 2


@pytest.mark.slow
def test_an_upgraded_database_loses_a_raters_note_and_time_and_names_the_fields_that_stay(db):
    put(db.path, gzip.decompress((ROOT / "tests/cases/rater-columns.0003.duckdb.gz").read_bytes()))
    with pytest.raises(corpusdb.InputError, match=r"2 fields of metadata\..* keep the metadata 'contact', which"):
        db.remove("c", orderers="rater-one", purge=True)
    assert "keep the metadata 'contact'" in purged(db, "rater-one").warnings[0]
    assert not holds(db, "my eyes") and holds(db, "fine") and db.check().ok
    # The question's remedy leaves nothing.
    db.ingest([{"id": "t2", "sentences": ["Bob has a mill.", "It is old."], "meta": {}}], "c", update=True, yes=True)
    assert purged(db, "rater-two").warnings == [] and not holds(db, "two@example.org")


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


@pytest.mark.slow
def test_a_new_name_is_spelt_as_ingest_would_spell_it(small):
    small.rename("c", unicodedata.normalize("NFD", "Zoë"), orderer="E1")
    assert purged(small, "Zoë").orderings == 2
