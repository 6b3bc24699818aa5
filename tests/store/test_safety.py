"""Kills, full disks, rival writers and files that are not what they should be."""

import gzip
import os
import shutil
import sqlite3
import subprocess
import sys
import threading

import duckdb
import pytest

import corpusdb
from corpusdb.scoring import planning, tasks
from corpusdb.store.schema import metadata
from corpusdb.store.session import Session

import crashes
from helpers import TORC, column, dump, jsonl, put, random_texts, spawn, text
from released import FOLDER

COUNTS = "SELECT text, orderer, metric, better, equal FROM classification ORDER BY ALL"


def state(db):
    """A digest of every table, of whatever format, but for the times in the history."""
    with duckdb.connect(str(db.path), read_only=True) as connection:
        parts = [
            f"SELECT '{name}', count(*), sum(hash(t)) FROM (SELECT COLUMNS(lambda c: c <> 'time') FROM {name}) t"
            for (name,) in connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()
        ]
        return connection.execute(" UNION ALL ".join(parts) + " ORDER BY 1").fetchall()


def fates(calls, size):
    early = [("killed at call", at) for at in sorted({*range(2, calls, max(1, calls // 4)), calls - 1, calls})]
    late = [("killed after call", (calls - 1, delay)) for delay in (0.001, 0.006, 0.03)]
    full = [(fate, limit) for fate in ("disk full", "killed in a write") for limit in (3000, 400_000, size + 4096)]
    return early + late + full


def survivors(db, tmp_path, method, arguments, options):
    """The database after the call has ended well, and after each bad fate."""

    def after(number, *fate):
        copy = corpusdb.connect(shutil.copy(db.path, tmp_path / f"copy{number}.duckdb"))
        code, report = crashes.start(copy.path, method, arguments, options, *fate)()
        if fate[:1] == ("disk full",):
            assert code == 0 or (code == crashes.REFUSED and "could not be written" in report), report
        assert copy.check().ok, fate
        return copy, code, report

    whole, code, calls = after("whole")
    assert code == 0
    return whole, [after(number, *fate)[0] for number, fate in enumerate(fates(calls, db.path.stat().st_size))]


@pytest.mark.slow
@pytest.mark.parametrize("action", ["ingest", "replace", "remove", "undo", "redo", "purge", "upgrade"])
def test_a_kill_or_a_full_disk_leaves_the_old_state_or_the_new(demo, tmp_path, action):
    records = jsonl(*random_texts(40, 2)).resolve()
    if action == "upgrade":
        put(demo.path, gzip.decompress((FOLDER / "0001.duckdb.gz").read_bytes()))
    if action in ("undo", "redo"):
        demo.ingest(records, "demo", replace=True, yes=True)
    if action == "redo":
        demo.undo()
    call = {
        "ingest": ("ingest", (records, "demo"), {}),
        "replace": ("ingest", (records, "demo"), {"replace": True, "yes": True}),
        "remove": ("remove", ("demo",), {"orderers": "E1", "yes": True}),
        "undo": ("undo", (), {}),
        "redo": ("redo", (), {}),
        "purge": ("remove", ("demo",), {"orderers": "E1", "purge": True, "yes": True}),
        "upgrade": ("upgrade", (), {}),
    }[action]
    whole, copies = survivors(demo, tmp_path, *call)
    old, new, found = state(demo), state(whole), [state(copy) for copy in copies]
    assert old != new and old in found and new in found
    assert all(each in (old, new) for each in found)
    for backup in tmp_path.glob("*.backup"):
        assert state(corpusdb.connect(backup)) == old


@pytest.mark.slow
def test_a_killed_score_keeps_whole_batches_and_resumes(db, tmp_path):
    db.ingest(jsonl(*random_texts(6, 2, sizes=(6, 7))), "c")
    whole, copies = survivors(db, tmp_path, "score", ("c",), {"jobs": 1})
    expected, partial = whole.sql(COUNTS).rows, 0
    for copy in copies:
        kept = copy.sql(COUNTS).rows
        assert len(kept) % 14 == 0 and all(row in expected for row in kept)
        if 0 < len(kept) < len(expected):
            partial += 1
            assert copy.score("c").computed["counts"] == len(expected) - len(kept)
            assert copy.sql(COUNTS).rows == expected
    assert partial


@pytest.mark.slow
def test_ctrl_c_stores_what_is_finished(db, run, monkeypatch):
    db.ingest(jsonl(*random_texts(10, 1, sizes=(8,))), "c")
    monkeypatch.setattr(planning, "CHUNK_SECONDS", 1e-9)
    done, real = [], tasks.run

    def interrupted(chunk, **rest):
        if len(done) == 4:
            raise KeyboardInterrupt
        done.append(chunk)
        return real(chunk, **rest)

    monkeypatch.setattr(tasks, "run", interrupted)
    assert "the same command does the rest" in run("compare", "c", "--jobs", 1, code=130).stderr
    assert column(db, "SELECT count(DISTINCT text) FROM classification") == [4]


@pytest.mark.slow
def test_others_can_read_and_write_during_a_run_and_no_outdated_score_is_stored(db, monkeypatch):
    db.ingest(jsonl(text("t", TORC), text("u", TORC)), "c")
    fixed, real = [*TORC[:3], ["de379"]], tasks.run
    changes = [jsonl(text("t", fixed))]

    def meanwhile(chunk, **rest):
        while changes:
            assert (
                spawn(
                    "ingest", changes.pop(), "--corpus", "c", "--update", env=os.environ | {"CORPUSDB_WAIT": "0"}
                ).returncode
                == 0
            )
        return real(chunk, **rest)

    monkeypatch.setattr(tasks, "run", meanwhile)
    db.compare("c", metrics="M.NOCB")
    assert column(db, "SELECT rate FROM classification ORDER BY text") == pytest.approx(
        [corpusdb.classify(c).rate for c in (fixed, TORC)]
    )
    assert db.check().ok


@pytest.mark.slow
def test_writers_at_once_all_finish(db):
    files = [jsonl(*random_texts(20, 2, seed=at), name=f"{at}.jsonl").resolve() for at in range(3)]
    rivals = [crashes.start(db.path, "ingest", (file, "c"), {"prefix": file.stem}) for file in files]
    assert [outcome()[0] for outcome in rivals] == [0] * 3
    rivals = [crashes.start(db.path, "score", ("c",)) for _ in range(2)]
    assert [outcome()[0] for outcome in rivals] == [0] * 2
    assert column(db, "SELECT count(*) FROM base_counts") == [60 * 2 * 7] and db.check().ok


@pytest.mark.slow
def test_writers_that_wait_for_a_purge_lose_nothing(db):
    db.ingest(jsonl(*random_texts(5, 4)), "c")
    late = jsonl(text("t", TORC), name="late.jsonl").resolve()
    rivals = []
    for at in range(3):
        rivals.append(crashes.start(db.path, "remove", ("c",), {"orderers": f"E{at}", "purge": True, "yes": True}))
        rivals.append(crashes.start(db.path, "ingest", (late, "c"), {"prefix": str(at)}))
    assert [outcome()[0] for outcome in rivals] == [0] * 6
    assert column(db, "SELECT DISTINCT orderer FROM orderings WHERE kind = 'human'") == ["E3"]
    assert column(db, "SELECT count(*) FROM texts") == [8] and db.check().ok


def test_a_connection_to_a_file_that_was_replaced_meanwhile_is_not_used(demo, monkeypatch):
    later, connect = [shutil.copy(demo.path, "later.duckdb")], duckdb.connect
    corpusdb.connect(later[0]).rename("demo", "later")

    def overtaken(*arguments, **options):
        connection = connect(*arguments, **options)
        if later:
            os.replace(later.pop(), demo.path)
        return connection

    monkeypatch.setattr(duckdb, "connect", overtaken)
    assert column(demo, "SELECT DISTINCT corpus FROM texts") == ["later"]


def test_a_held_file_is_waited_for_and_then_its_holder_is_named(demo, run, monkeypatch):
    script = "import duckdb; held = duckdb.connect('corpus.duckdb'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        monkeypatch.setenv("CORPUSDB_WAIT", "0.1")
        assert f"(PID {holder.pid})" in run("list", code=1).stderr
        monkeypatch.delenv("CORPUSDB_WAIT")
        threading.Timer(0.2, holder.kill).start()
        assert "demo" in run("list").stdout


HOLDS = {
    "connect": lambda: duckdb.connect("corpus.duckdb"),
    "read only": lambda: duckdb.connect("corpus.duckdb", read_only=True),
    "attach": lambda: duckdb.connect().execute("ATTACH 'corpus.duckdb'"),
    "by another name": lambda: os.link("corpus.duckdb", "link.duckdb") or duckdb.connect("link.duckdb"),
}


def is_locked(path):
    script = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    return b"BlockingIOError" in subprocess.run([sys.executable, "-S", "-c", script, path], capture_output=True).stderr


@pytest.mark.parametrize("hold", HOLDS)
def test_nothing_drops_the_lock_of_a_scripts_own_connection(demo, hold):
    """Without its lock the script would overwrite what another process commits meanwhile."""
    result, other = demo.list(), corpusdb.connect("other.duckdb")
    with HOLDS[hold]():
        for call, message in [
            (demo.list, "this very process"),
            (lambda: demo.remove("demo", dry_run=True), "this very process"),
            (lambda: result.save(demo.path), "never overwrites"),
            (lambda: result.save("corpus.duckdb.wal"), "never overwrites"),
            (lambda: other.ingest(demo.path, "c"), "database"),
        ]:
            with pytest.raises(corpusdb.CorpusDBError, match=message):
                call()
            assert is_locked(demo.path), message
    assert not is_locked(demo.path) and demo.check().ok


def test_the_memory_limit_binds_the_database(demo, monkeypatch):
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.3")
    with pytest.raises(corpusdb.LimitError, match="CORPUSDB_MEMORY"):
        demo.sql("SELECT len(list(range)) FROM range(40_000_000)")


@pytest.mark.parametrize(
    "fault", ["1 / 0", "op.execute('COMMIT MAYBE')", "op.execute('FROM read_csv(\\'none.csv\\')')"]
)
def test_a_failed_migration_is_not_called_damage(demo, second_format, run, fault):
    second_format.write_text(f"{second_format.read_text()}    {fault}\n")
    before = state(demo)
    for command in ("list", "upgrade"):
        message = run(command, code=1).stderr
        assert "could not be upgraded" in message and "damaged" not in message
    assert state(demo) == before and os.listdir() == ["corpus.duckdb"]


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        -(2**63),
        0.1,
        float("inf"),
        "",
        "it's",
        "\\'; DROP TABLE t; --",
        "$a",
        "a\0\nτ",
        [],
        ["'", None],
        [[1], []],
    ],
)
def test_a_value_spelt_as_a_literal_is_the_value_that_binding_gives(value):
    with duckdb.connect() as connection:
        bound = connection.execute("SELECT $a, '$a'", {"a": value}).fetchall()
        assert Session(connection).rows("SELECT $a, '$a'", a=value) == bound == [(value, "$a")]


def tamper(db, sql):
    with duckdb.connect(str(db.path)) as connection:
        connection.execute(sql)


def foreign_duckdb(db):
    db.path.unlink()
    tamper(db, "CREATE TABLE alembic_version AS SELECT 'ab12' AS version_num")


def foreign_sqlite(db):
    db.path.unlink()
    sqlite3.connect(db.path).execute("CREATE TABLE t (a)").connection.close()


SPOILS = {
    "missing": (lambda db: db.path.unlink(), "There is no database"),
    "empty": (lambda db: put(db.path, ""), "not a corpusdb database"),
    "csv": (lambda db: put(db.path, "a,b\n1,2\n"), "not a corpusdb database"),
    "sqlite": (foreign_sqlite, "not a corpusdb database"),
    "duckdb": (foreign_duckdb, "not a corpusdb database"),
    "truncated": (lambda db: put(db.path, db.path.read_bytes()[:20_000]), "is damaged"),
    "scrambled": (
        lambda db: put(db.path, db.path.read_bytes()[:12_288] + db.path.read_bytes()[:12_287:-1]),
        "is damaged",
    ),
    "newer": (lambda db: tamper(db, "UPDATE alembic_version SET version_num = '9999'"), "newer corpusdb"),
}


@pytest.mark.parametrize("spoil", SPOILS)
def test_a_wrong_file_gets_its_own_message_and_is_never_changed(demo, run, spoil):
    SPOILS[spoil][0](demo)
    commands = [
        ["list"],
        ["compare", "demo"],
        ["check", "--repair"],
        ["upgrade"],
        ["remove", "demo", "--yes"],
        ["sql", "SELECT 1"],
    ]
    commands += [["ingest", jsonl(text("t", TORC)), "--corpus", "c"]] * (spoil != "missing")
    before = {path.name: path.read_bytes() for path in demo.path.parent.iterdir()}
    for command in commands:
        assert SPOILS[spoil][1] in run(*command, code=1).stderr
    assert {path.name: path.read_bytes() for path in demo.path.parent.iterdir()} == before


def test_a_read_only_folder_can_be_read_and_says_so_to_a_writer(demo, run, monkeypatch):
    access, before = os.access, demo.path.read_bytes()  # root may write anywhere, so permissions are simulated
    monkeypatch.setattr(
        os, "access", lambda path, mode: access(path, mode) and not (mode == os.W_OK and os.path.isdir(path))
    )
    run("compare", "demo")
    for command in (
        ["compare", "demo", "--start", "free"],
        ["remove", "demo", "--yes"],
        ["demo", "--db", "new.duckdb"],
    ):
        assert "is read-only" in run(*command, code=1).stderr
    assert demo.path.read_bytes() == before and os.listdir() == ["corpus.duckdb"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sql", "problem", "repairable"),
    [
        ("UPDATE base_counts SET inputs = 1 WHERE text_id = 1", "computed from other content", True),
        ("UPDATE base_counts SET better = better + 1 WHERE text_id = 1", "do not add up", True),
        ("UPDATE base_best_orders SET metric_id = 99 WHERE rowid = 0", "no row of base_metrics", True),
        ("INSERT INTO base_baselines FROM base_baselines LIMIT 1", "repeat a key", True),
        ("UPDATE base_orderings SET units = units[2:] WHERE text_id = 1", "no permutation", False),
        ("UPDATE base_cf_lists SET cf = ['x'] WHERE text_id = 1", "changed outside corpusdb", False),
        ("DELETE FROM base_orderers WHERE name = 'E0'", "no row of base_orderers", False),
        ("INSERT INTO base_units FROM base_units LIMIT 1", "repeat a key", False),
    ],
)
def test_check_names_what_is_wrong_and_repair_drops_only_derived_rows(demo, run, sql, problem, repairable):
    sound = dump(demo)
    tamper(demo, sql)
    assert problem in " ".join(run("check", code=1).stdout.split())
    own = [row for row in state(demo) if row[0] not in metadata.tables or not metadata.tables[row[0]].info]
    run("check", "--repair", code=0 if repairable else 1)
    assert set(own) <= set(state(demo))
    if repairable:
        demo.demo()
        assert dump(demo) == sound


@pytest.mark.slow
def test_what_does_not_fit_in_memory_goes_to_a_folder_that_is_then_removed(demo, monkeypatch):
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.2")
    query = "SELECT count(*) AS n FROM (SELECT DISTINCT i, repeat('x', 60) || i FROM range(2_000_000) t(i))"
    assert demo.sql(query).rows == [{"n": 2_000_000}]
    assert os.listdir() == ["corpus.duckdb"]
