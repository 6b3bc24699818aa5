"""A user's SQL may read anything, and writes nothing."""

import os
from pathlib import Path

import duckdb
import pytest

import corpusdb
from corpusdb.store import user_sql

from helpers import column, jsonl, put, text

ARGUMENTS = "(format = 'json', save_location = 'mine.json')"
WRITER = f"enable_profiling{ARGUMENTS}"
SPACES = "\u00a0\u2003\u200b\u202f\u205f\u2060\u3000\ufeff"
TABLES_THAT_WRITE = [
    f"FROM{SPACES}{WRITER}",
    "SELECT json_serialize_plan('EXPORT DATABASE ''folder''')",
    f"FROM enable_profiling{SPACES}{ARGUMENTS}",
    f'FROM system.main."Enable_Profiling" -- why\n{ARGUMENTS}',
    f"FROM enable_profiling /* a /* nested */ comment */ {ARGUMENTS}",
    f"WITH a AS (SELECT (SELECT 1 FROM range(1), LATERAL (FROM\u00a0{WRITER}))) FROM a",
    "FROM\u00a0query('FROM enable_' || 'profiling(format = ''json'', save_location = ''mine.json'')')",
]
STATEMENTS = [
    "SELECT 1; {}; SELECT 2", "EXPLAIN ANALYZE {}", "EXPLAIN\u00a0ANALYZE\u00a0{}", "SUMMARIZE {}",
    "PIVOT (SELECT 1 AS a FROM ({})) ON a", "PIVOT texts ON units; {}; SELECT 2", "PRAGMA version; {}; SELECT 2",
    "PIVOT texts ON units IN (SELECT 2 FROM ({}))",
]  # fmt: skip


@pytest.fixture
def db(db):
    db.ingest(jsonl(text("t", [["a"], ["a"]], meta={"query": "checkpoint (old)"})), "c")
    put("mine.json", "[1]")
    yield db
    assert Path("mine.json").read_text() == "[1]"
    assert sorted(os.listdir()) == ["corpus.duckdb", "in.jsonl", "mine.json"]


def test_the_function_in_these_tests_does_overwrite_a_file():
    put("mine.json", "[1]")
    with duckdb.connect() as connection:
        connection.execute(f"FROM\u00a0{WRITER}; SELECT 1").fetchall()
    assert Path("mine.json").read_text() != "[1]"


@pytest.mark.parametrize("statement", ["{}", *(pytest.param(sql, marks=pytest.mark.slow) for sql in STATEMENTS)])
def test_sql_refuses_a_function_that_writes_however_it_is_spelt(db, statement):
    with db._workspace.store.reading() as session:
        for table in TABLES_THAT_WRITE:
            with pytest.raises(corpusdb.InputError, match=r"not run (enable_profiling|query|json_serialize_plan)\("):
                user_sql.run(session, statement.format(table), None, None)


@pytest.mark.slow
def test_the_command_and_where_use_the_guard(db, run):
    table = f"FROM\u00a0{WRITER}"
    assert "only reads" in run("sql", f"{table}; SELECT 1", code=1).stderr
    assert "only reads" in run("sql", table, "--output", "out.parquet", code=1).stderr
    for condition in (f"EXISTS ({table})", f"EXISTS (PIVOT (SELECT 1 AS a FROM ({table})) ON a)"):
        assert "only reads" in run("export", "c", "--where", condition, code=1).stderr
    assert db.export("c", where="query = 'checkpoint (old)' AND units IN (FROM\u00a0range(3))").texts == 1


@pytest.mark.slow
def test_only_queries_run(db):
    for statement in [
        "EXPLAIN\u00a0ANALYZE\u00a0COPY texts TO 'mine.json'",
        "EXPLAIN (ANALYZE) COPY texts TO 'mine.json'",
        "EXPLAIN ANALYZE COPY (PIVOT texts ON units) TO 'mine.json'",
        "CREATE TEMP TABLE x AS PIVOT texts ON units; SELECT 1",
        f"\u00a0CREATE TEMP MACRO m() AS TABLE FROM {WRITER}; SELECT 1",
        "CREATE TEMP MACRO m() AS 1; SELECT m()",
        f"CALL {WRITER}",
        "PRAGMA enable_profiling",
        "PRAGMA profiling_output = 'mine.json'",
    ]:
        with pytest.raises(corpusdb.InputError, match="only reads"):
            db.sql(statement)
    with pytest.raises(corpusdb.InputError):
        db.sql(f"FROM query_table($${WRITER}$$); SELECT 1")


@pytest.mark.slow
def test_a_query_too_deep_for_pythons_json_is_still_checked(db):
    deep = "SELECT " + " + ".join(["1"] * 600)
    with db._workspace.store.reading() as session:
        user_sql.check(session, deep)
        with pytest.raises(corpusdb.InputError, match="only reads"):
            user_sql.check(session, f"{deep} FROM\u00a0{WRITER}")


@pytest.mark.slow
def test_whatever_reads_still_runs(db):
    for query in [
        "FROM\u00a0read_json('mine.json')",
        "FROM 'mine.json', read_text('mine.json'), json_each(content), unnest([1]), query_table('texts')",
        "FROM histogram(texts, units)",
        "PRAGMA table_info('texts')",
        "PRAGMA show_tables",
        "/* é */ EXPLAIN ANALYZE (SELECT 1) UNION (FROM range(2))",
        "SELECT 1; PIVOT (SELECT 'query (' AS query, 1 AS \"checkpoint (n)\" FROM range(1)) ON query -- checkpoint()",
        "UNPIVOT (SELECT 1 AS a) ON a",
    ]:
        assert db.sql(query).rows, query
    with pytest.raises(corpusdb.InputError, match="Did you mean 'read_csv'"):
        db.sql("FROM read_cvs('mine.json')")


def test_a_macro_in_the_database_runs_if_it_only_reads(db):
    with duckdb.connect(db.path) as connection:
        connection.execute("CREATE MACRO upto(n) AS TABLE FROM range(n)")
        connection.execute(f"CREATE MACRO profile() AS TABLE FROM {WRITER}")
        connection.execute("CREATE MACRO two() AS TABLE FROM upto(2)")
    assert column(db, "FROM two()") == [0, 1]
    for query in ("FROM profile(); SELECT 1", "PIVOT (SELECT 1 AS a FROM profile()) ON a"):
        with pytest.raises(corpusdb.InputError, match=r"does not run enable_profiling\(\)"):
            db.sql(query)
