"""The metadata and the migrations agree, and every released format still opens whole."""

import gzip
import json
import os
import shutil
import subprocess
import sys

import duckdb
import pytest

import corpusdb
from corpusdb.store import revisions

from helpers import ROOT, TORC, column, dump, jsonl, put, text
from released import FOLDER


def alembic(*arguments, folder=ROOT):
    return subprocess.run([sys.executable, "-m", "alembic", *arguments], cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
def test_the_metadata_and_the_migrations_agree():
    done = alembic("check")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_alembic_numbers_a_new_revision_and_notices_a_difference(tmp_path):
    shutil.copy(ROOT / "alembic.ini", tmp_path)
    shutil.copytree(ROOT / "migrations", tmp_path / "migrations")
    assert alembic("revision", "-m", "add a column", folder=tmp_path).returncode == 0
    [new] = (tmp_path / "migrations/versions").glob(f"{len(revisions.revisions()) + 1:04d}_add_a_column.py")
    new.write_text(new.read_text().replace("pass", "op.add_column('base_units', sa.Column('extra', sa.String))"))
    assert "extra" in alembic("check", folder=tmp_path).stdout


RELEASED = sorted(path.name[:4] for path in FOLDER.glob("*.duckdb.gz"))

# An upgrade fills in the order in which a text stood when it was judged as written.
JUDGED_ORDERS = [("ratings", "of", "ordering"), *(("preferences", s, f"{s}_ordering") for s in ("left", "right"))]


def test_only_the_newest_format_can_be_unreleased():
    assert RELEASED in (revisions.revisions(), revisions.revisions()[:-1])


@pytest.mark.slow
@pytest.mark.parametrize("revision", RELEASED)
def test_a_released_database_opens_whole(db, revision):
    put(db.path, gzip.decompress((FOLDER / f"{revision}.duckdb.gz").read_bytes()))
    views = json.loads(gzip.decompress((FOLDER / f"{revision}.views.json.gz").read_bytes()))
    listed = {(o["corpus"], o["text"]): o["units"] for o in views["orderings"] if o["orderer"] == "original"}
    for view, side, seen in JUDGED_ORDERS:
        for row in views.get(view, ()):
            if row.get(side) == "original":
                row[seen] = listed[row["corpus"], row["text"]]
    for _ in ("as it is", "upgraded"):
        for view, rows in views.items():
            # The metric `real` weighs pair scores in sevenths. What came from their rounded values is dropped.
            names = [(row.get("metric"), row.get("a"), row.get("b")) for row in rows]
            kept = [row for row, own in zip(rows, names, strict=True) if "real" not in own]
            assert db.sql(f"SELECT {', '.join(map(json.dumps, rows[0]))} FROM {view} ORDER BY ALL").rows == kept
        assert db.check().ok
        db.upgrade()
    assert db.compare("facts", metrics="learnt", start="free").warnings

    # Samples and digests are part of the format: computed anew, the same settings give the same numbers.
    db.export("parsed", "again.jsonl")
    db.ingest("again.jsonl", "again")
    old, new = (db.compare(name, metrics="roles", exact_up_to=0, samples=500, seed=3) for name in ("parsed", "again"))
    assert (old.signature, old.metrics[0].average_rate) == (new.signature, new.metrics[0].average_rate)


@pytest.mark.slow
def test_an_upgrade_keeps_every_stored_score(db):
    put(db.path, gzip.decompress((FOLDER / "0001.duckdb.gz").read_bytes()))
    assert set(db.score("facts", metrics="learnt", start="free", store_permutations=3).computed.values()) == {0}
    assert set(db.score("mixed", metrics=["PF.BFP", "own"]).computed.values()) == {0}
    assert set(db.score("parsed", metrics="roles", exact_up_to=0, samples=500, seed=3).computed.values()) == {0}


@pytest.mark.slow
def test_the_history_of_a_released_database_can_still_be_undone(db):
    put(db.path, gzip.decompress((FOLDER / "0002.duckdb.gz").read_bytes()))
    before = dump(db)["orderings"]
    while not all(change.undone for change in db.log().changes):
        db.undo()
    assert db.list().corpora == [] and db.check().ok
    for _ in db.log().changes:
        db.redo()
    assert dump(db)["orderings"] == before
    db.undo("stories"), db.undo("stories")
    assert db.show("plain").texts == 12 and db.check().ok
    assert db.compare("plain", metrics="worded", orderers="original").warnings


JUDGED = """SELECT rater, rating, ordering FROM ratings WHERE corpus = 'judged' AND "of" = 'original'
            UNION ALL SELECT rater, NULL, left_ordering FROM preferences ORDER BY ALL"""


def judged(db):
    return [(row["rater"], row["rating"], "".join(row["ordering"])) for row in db.sql(JUDGED).rows]


@pytest.mark.slow
def test_released_judgements_name_their_order_through_undo_and_redo(db):
    put(db.path, gzip.decompress((FOLDER / "0003.duckdb.gz").read_bytes()))
    db.redo("judged")
    assert judged(db) == [("R1", 6, "012"), ("R2", None, "01"), ("R3", 5, "01")]
    whole, undone = db.export("judged").content, 2
    db.undo("judged"), db.undo("judged")
    assert judged(db) == [("R1", 7, "012"), ("R2", None, "01")]
    while column(db, "SELECT text FROM texts WHERE corpus = 'judged'"):
        db.undo("judged")
        undone += 1
    for _ in range(undone):
        db.redo("judged")
    assert db.export("judged").content == whole and db.check().ok


@pytest.mark.slow
def test_an_upgrade_finds_the_order_of_the_time_in_the_history(db):
    put(db.path, gzip.decompress((FOLDER / "0003.duckdb.gz").read_bytes()))
    with duckdb.connect(str(db.path)) as connection:  # a later change reverses the units of a text that was rated
        connection.execute(
            """CREATE TEMP VIEW kiln AS SELECT text_id FROM base_texts WHERE name = 'kiln';
               INSERT INTO base_changes SELECT * REPLACE (999 AS change_id, 999 AS step) FROM base_changes LIMIT 1;
               INSERT INTO base_undo SELECT 999, 'base_units', text_id, '', to_json(u) FROM base_units u
                                     WHERE text_id IN (FROM kiln);
               UPDATE base_units SET position = 4 - position WHERE text_id IN (FROM kiln)"""
        )
    assert judged(db)[0] == ("R1", 6, "012")


def test_a_change_to_a_corpus_keeps_the_columns_that_a_later_format_adds(demo, second_format):
    demo.ingest(jsonl(text("new", TORC)), "demo")
    assert column(demo, "SELECT licence FROM base_corpora") == ["unknown"]


@pytest.fixture
def older(demo, request):
    """The demo's database and its views, once corpusdb has moved on by a format."""
    views = dump(demo)
    request.getfixturevalue("second_format")
    return demo, views


@pytest.mark.slow
def test_reading_an_older_database_leaves_it_as_it_is(older):
    db, views = older
    before = db.path.read_bytes()
    assert dump(db) == views and db.compare("demo").texts == 16
    assert column(db, "SELECT licence FROM base_corpora") == ["unknown"]
    assert db.path.read_bytes() == before and os.listdir() == ["corpus.duckdb"]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["upgrade", "ingest"])
def test_writing_backs_up_and_then_migrates(older, run, command):
    db, views = older
    before = db.path.read_bytes()
    result = run(command, *([jsonl(text("t", TORC)), "--corpus", "c"] if command == "ingest" else []))
    [backup] = db.path.parent.glob("*.backup")
    assert backup.read_bytes() == before and backup.name in result.stderr
    assert db.upgrade().before == "9000" and db.check().ok
    assert [row for row in dump(db)["orderings"] if row["corpus"] == "demo"] == views["orderings"]


def test_a_migration_that_fails_changes_nothing(demo, second_format):
    second_format.write_text(second_format.read_text() + "    op.execute('SELECT error(''stop'')')\n")
    with pytest.raises(corpusdb.DatabaseError, match="could not be upgraded"):
        demo.upgrade()
    with duckdb.connect(str(demo.path)) as connection:
        assert connection.execute("FROM alembic_version").fetchall() == [(revisions.revisions()[-2],)]
        assert "licence" not in connection.table("base_corpora").columns
