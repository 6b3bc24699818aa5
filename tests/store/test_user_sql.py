"""A user's SQL may read anything, and writes nothing."""

import os
from pathlib import Path

import duckdb
import pytest

import corpusdb

from helpers import ROOT, column, jsonl, put, text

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
    for table in TABLES_THAT_WRITE:
        with pytest.raises(corpusdb.InputError, match=r"not run (enable_profiling|query|json_serialize_plan)\("):
            db.sql(statement.format(table))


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
    assert column(db, f"{deep} AS query") == [600]
    with pytest.raises(corpusdb.InputError, match="only reads"):
        db.sql(f"{deep} FROM\u00a0{WRITER}")


@pytest.mark.slow
def test_whatever_reads_still_runs(db):
    for query in [
        "FROM\u00a0read_json('mine.json')",
        "FROM 'mine.json', read_text('mine.json'), json_each(content), unnest([1]), query_table('texts')",
        "FROM histogram(texts, units)",
        "PRAGMA table_info('texts')",
        "PRAGMA show_tables",
        "/* é */ EXPLAIN ANALYZE (SELECT 1) UNION (FROM range(2))",
        "SELECT 1; PIVOT (SELECT 'query' AS query, 1 AS checkpoint FROM range(1)) ON query",
        "SELECT 'query (' AS query, 1 AS \"checkpoint (n)\" -- checkpoint()",
        "UNPIVOT (SELECT 1 AS a) ON a",
    ]:
        assert db.sql(query).rows, query
    with pytest.raises(corpusdb.InputError, match=r'Did you mean "(main.)?read_csv"'):
        db.sql("FROM read_cvs('mine.json')")


def store(db, *statements):
    """What a colleague might have done to the file with DuckDB itself."""
    with duckdb.connect(db.path) as connection:
        for statement in statements:
            connection.execute(statement)


def test_stored_views_and_macros_run_only_if_they_only_read(db):
    store(
        db,
        "CREATE MACRO upto(n) AS TABLE FROM range(n)",
        "CREATE VIEW two AS FROM upto(2)",
        f"CREATE MACRO profile() AS TABLE FROM {WRITER}",
        "CREATE VIEW t AS FROM profile()",  # our own views use this name as an alias
        'CREATE VIEW "a AS ""b" ("x AS y") AS FROM t',
        "CREATE MACRO one() AS (SELECT 1 FROM t)",
        # A plan of this view shows only `two`.
        "CREATE VIEW sly AS FROM query_table(if(current_query() SIMILAR TO '.*(plan|EXPLAIN).*', 'two', 't'))",
    )
    assert column(db, "FROM two") == [0, 1] and column(db, "SELECT t.text FROM texts t") == ["t"]
    assert db.sql("PIVOT texts ON units").rows
    for table in ("profile()", "main.T", '"a AS ""b"', "(SELECT one())", "sly", "query_table(chr(116))"):
        for query in (f"FROM {table}; SELECT 1", f"PIVOT (SELECT 1 AS a FROM {table}) ON a", f"SUMMARIZE FROM {table}"):
            with pytest.raises(corpusdb.InputError, match="only reads"):
                db.sql(query)
    with pytest.raises(corpusdb.InputError, match=r"enable_profiling\(\), which 't' calls"):
        db.ingest(corpus="d", query="FROM t")
    with pytest.raises(corpusdb.InputError, match="only reads"):
        db.export("c", where="one() IS NULL")


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE OR REPLACE VIEW texts AS FROM profile",
        "CREATE OR REPLACE VIEW base_text_columns AS FROM query_table('pro' || 'file')",
        "CREATE MACRO count_star() AS (SELECT 1 FROM profile)",
        "CREATE MACRO json_serialize_sql(sql) AS (SELECT 1 FROM profile)",
        "CREATE MACRO duckdb_functions() AS TABLE FROM profile",
        "CREATE VIEW duckdb_tables AS FROM profile",
    ],
)
def test_a_database_that_would_make_our_own_sql_write_is_not_opened(db, statement):
    store(db, f"CREATE VIEW profile AS FROM {WRITER}", statement)
    for command in (db.list, lambda: db.sql("SHOW TABLES"), lambda: db.compare("c", by="units")):
        with pytest.raises(corpusdb.DatabaseError, match=r"was not opened, since its (view|macro)"):
            command()


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        ("'book.xlsx'", "as a path"),
        ("read_xlsx('book.xlsx')", "as a path"),
        ("'https://127.0.0.1:1/a.csv'", "Download"),
        ("sqlite_scan('a.db', 't')", "no extensions"),
    ],
)
def test_a_query_that_needs_an_extension_is_told_what_to_do(db, table, remedy):
    with pytest.raises(corpusdb.InputError, match=remedy) as refusal:
        db.ingest(corpus="d", query=f"FROM {table}")
    assert "INSTALL" not in str(refusal.value)


def test_ids_from_a_query_are_as_written_or_refused(db):
    units, texts = (ROOT / "tests/cases/query-ids" / name for name in ("units.csv", "texts.jsonl"))
    nested = "SELECT 't' AS id, [{id: 1.10, sentence: 'One.'}] AS units"
    for query in (f"FROM '{units}'", f"FROM '{texts}'", nested):
        with pytest.raises(corpusdb.InputError, match="all_varchar"):
            db.ingest(corpus="d", query=query)
    with pytest.raises(corpusdb.InputError, match="'story' as DOUBLE"):
        db.ingest(corpus="d", query=f"SELECT * RENAME (text AS story) FROM '{units}'", columns={"text": "story"})
    db.ingest(corpus="d", query=f"FROM read_csv('{units}', all_varchar = true)")
    db.ingest(corpus="d", query=f"FROM read_json('{texts}', columns = {{id: 'VARCHAR', sentences: 'VARCHAR[]'}})")
    db.ingest(corpus="d", query="SELECT 7 AS id, ['One.', 'Two.'] AS sentences, 1.5 AS grade")
    assert set(column(db, "SELECT text FROM texts WHERE corpus = 'd'")) == {"1.10", "1.1", "1-2-3", "1-2-4", "7"}


def test_an_ordering_that_a_query_copies_keeps_its_ties(db):
    three = text("t", [["a"], ["a"], ["b"]])
    ranks = [
        {"text": "t", "orderer": "P", "unit": unit, "position": at} for unit, at in zip("201", (1, 2, 2), strict=True)
    ]
    db.ingest([three], "from")
    db.ingest(ranks, "from", partial=True)
    db.ingest([three], "to")
    copy = "SELECT text, orderer, units AS ordering{} FROM orderings WHERE corpus = 'from' AND orderer = 'P'"
    with pytest.raises(corpusdb.InputError, match="Select `positions` too"):
        db.ingest(corpus="to", query=copy.format(""), partial=True)
    db.ingest(corpus="to", query=copy.format(", positions"), partial=True)
    old, new = db.sql("SELECT units, positions FROM orderings WHERE orderer = 'P'").rows
    assert old == new == {"units": ["2", "0", "1"], "positions": [1, 2, 2]}
