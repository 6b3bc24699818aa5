"""`sql` and the named queries."""

import io
import json
import os
import select
import subprocess
import time
from collections import Counter

import duckdb
import pyarrow.parquet
import pytest
from rich.console import Console

import corpusdb
from corpusdb.store import queries

import brute
from helpers import COMMAND, ROOT, jsonl, put, random_texts

DEMO = [json.loads(line) for line in (ROOT / "data" / "demo.jsonl").read_text().splitlines()]


def picked(db, name, key, value, **parameters):
    keys = key.split()
    return {tuple(row[k] for k in keys): row[value] for row in db.query(name, parameters).rows}


@pytest.mark.parametrize("name", queries.names())
def test_every_named_query_runs_and_its_sql_works_in_plain_duckdb(demo, run, name):
    if name.startswith("condition_"):
        demo.ingest([{"text": demo.sql("FROM texts").rows[0]["text"], "of": "E1", "rating": 3}], "demo")
    rows = json.loads(run("query", name, "--format", "json").stdout)
    sql = run("query", name, "--show").stdout
    query = queries.named(name)
    assert rows and query.about and all(f"-- ${key} (" in sql for key in query.parameters)
    with duckdb.connect(str(demo.path), read_only=True) as connection:
        assert len(connection.execute(sql, query.bind(query.sql(), {"corpus": "demo"})).fetchall()) == len(rows)


@pytest.mark.slow
def test_the_queries_of_study_1_agree_with_the_api(demo):
    found = demo.compare("demo", all_pairs=True)
    rates = {(m.metric,): m.average_rate for m in found.metrics}
    for name in ("average_rates", "rates_by_length", "rates_by_meta"):
        assert picked(demo, name, "metric", "average_rate") == rates
    assert {row["value"] for row in demo.query("rates_by_meta").rows} == {"museum label"}
    assert picked(demo, "sign_test_counts", "a b", "lower") == {(t.a, t.b): t.lower for t in found.sign_tests}

    def rate(name, metric):
        return brute.mean(demo.show("demo", name, orderer=f"E{e}", metrics=metric).metrics[0].rate for e in range(4))

    each = picked(demo, "text_rates", "text metric", "rate")
    [top] = demo.query("metric_differences", {"limit": 1}).rows
    assert (top["rate_a"], top["rate_b"]) == pytest.approx((rate(top["text"], "M.NOCB"), rate(top["text"], "M.BFP")))
    assert abs(top["difference"]) == max(abs(each[t["id"], "M.NOCB"] - each[t["id"], "M.BFP"]) for t in DEMO)


@pytest.mark.slow
def test_the_queries_of_study_2_agree_with_the_api(demo):
    found = demo.agreement("demo")
    assert picked(demo, "tau_matrix", "a b", "tau") == pytest.approx(
        {(p.a, p.b): p.tau for p in found.tau_matrix}, abs=1e-13
    )
    cells, taus = (
        picked(demo, "anova_cells", "text condition", "tau", without="E3"),
        picked(demo, "expert_metric_tau", "expert metric", "tau"),
    )
    for condition in found.conditions:
        assert brute.mean(cells[t["id"], condition.name] for t in DEMO) == pytest.approx(condition.tau)
    for condition in found.conditions[1:]:
        assert brute.mean(taus[e, condition.name] for e in ("E0", "E1", "E2")) == pytest.approx(condition.tau)
    apart = sorted(corpusdb.kendall_tau(t["orderings"]["E0"], t["orderings"]["E2"]) for t in DEMO)
    assert list(picked(demo, "expert_differences", "text", "tau", experts="E2,E0").values()) == pytest.approx(
        apart[:10]
    )


def test_the_descriptive_queries_agree_with_the_file(demo):
    counts, firsts = Counter(), Counter()
    for record in DEMO:
        facts = {unit["id"]: unit["fact"].rstrip(")").replace("(", ", ").split(", ") for unit in record["units"]}
        for who, order in record["orderings"].items():
            counts.update((who, step.name) for step in corpusdb.transitions([facts[unit][1:] for unit in order]))
            firsts[facts[order[0]][0],] += 1
    assert picked(demo, "transition_frequencies", "orderer transition", "count") == counts
    assert +Counter(picked(demo, "first_predicates", "predicate", "times_first")) == firsts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tau_matri"], "Did you mean 'tau_matrix'"),
        (["tau_matrix", "--param", "corps=demo"], "Did you mean 'corpus'"),
        (["tau_matrix", "--param", "corpus=x'; DROP VIEW tau; --"], "no corpus"),
        (["average_rates", "--param", "metrics=M.NOBC"], "Did you mean 'M.NOCB'"),
        (["anova_cells", "--param", "without=E9"], "no orderer"),
    ],
)
def test_a_misspelt_name_is_not_an_empty_table(demo, run, arguments, message):
    assert message in run("query", *arguments, code=1).stderr


def test_sql_comes_from_an_argument_a_file_or_standard_input(demo, run):
    query = "-- how many\nSELECT count(*) AS n FROM texts WHERE corpus = $c;"
    put("q.sql", query.encode("utf-8-sig"))
    for arguments, stdin in [
        ([query], None),
        (["q.sql"], None),
        (["--file", "q.sql"], None),
        ([], query),
        (["-"], query),
    ]:
        assert json.loads(run("sql", "--format", "json", "--param", "c=demo", *arguments, stdin=stdin).stdout) == [
            {"n": 16}
        ]


@pytest.mark.parametrize(
    "query",
    [
        "COPY texts TO 'corpus.duckdb'", "SELECT 1; COPY texts TO 'x.csv'", "EXPLAIN ANALYZE COPY texts TO 'x.csv'",
        "/* explain select */ EXPLAIN ANALYZE COPY texts TO 'x.csv'", "EXPLAIN (ANALYZE) COPY texts TO 'x.csv'",
        "COPY (PIVOT texts ON units USING count(*)) TO 'x.csv'", "EXPORT DATABASE 'x'", "ATTACH 'x.duckdb'",
        "DELETE FROM base_orderings", "DROP VIEW tau", "CREATE TABLE x AS SELECT 1", "LOAD json",
        "SET profiling_output = 'x.json'", "FROM enable_logging(storage = 'file', storage_path = 'x')",
        "FROM query('FROM enable_logging(storage = ''file'', storage_path = ''x'')')",
    ],
)  # fmt: skip
def test_sql_only_reads(demo, run, query):
    before = demo.path.read_bytes()
    assert "only reads" in run("sql", query, code=1).stderr
    assert demo.path.read_bytes() == before and os.listdir() == ["corpus.duckdb"]


@pytest.mark.parametrize(
    "query",
    [
        "PIVOT transitions ON transition USING count(*) GROUP BY orderer",
        "DESCRIBE tau",
        "EXPLAIN SELECT 1",
        "SHOW TABLES",
        "SELECT 'COPY x TO y'",
    ],
)
def test_sql_runs_whatever_reads(demo, query):
    assert demo.sql(query).rows


def test_a_mistake_gets_duckdbs_hint(demo, run):
    assert 'Did you mean "texts"' in run("sql", "SELECT * FROM textz", code=1).stderr


def test_any_value_can_be_printed(demo, run):
    query = (
        "SELECT 1 AS a, 2 AS a, 'nan'::DOUBLE AS n, 1.5 AS d, now() AS t, {'k': [1]} AS s, NULL AS z, 'x'::BLOB AS b"
    )
    [row] = json.loads(run("sql", query, "--format", "json").stdout, parse_constant=pytest.fail)
    assert (row["a"], row["a_2"], row["n"], row["d"], row["s"]) == (1, 2, "NaN", 1.5, {"k": [1]})
    for format in ("table", "csv", "markdown", "latex"):
        assert "1.5" in run("sql", query, "--format", format).stdout


def test_a_pipe_or_a_file_gets_every_row(demo, run):
    assert run("sql", "FROM range(3000)").stdout.count("\n") == 3002
    run("sql", "FROM cf_lists", "--output", "x.parquet")
    assert pyarrow.parquet.read_table("x.parquet").to_pylist() == demo.sql("FROM cf_lists").rows


@pytest.mark.slow
def test_the_prompt_completes_remembers_cuts_and_blocks_nobody(demo, tmp_path):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = subprocess.Popen([*COMMAND, "sql"], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def expect(typed, *wanted):
        os.write(ours, typed.encode())
        seen, deadline = "", time.monotonic() + 60
        for piece in wanted:
            while piece not in seen:
                assert time.monotonic() < deadline, seen
                if select.select([ours], [], [], 0.1)[0]:
                    seen += os.read(ours, 65536).decode(errors="replace")
            seen = seen.partition(piece)[2]

    try:
        expect("", "sql>")
        expect("SELECT 40 + count(*) AS n\rFROM cf_li\t", "sts")
        expect(";\r", "136", "sql>")
        expect("SELECT nothing_such;\r", "Binder Error", "sql>")
        assert demo.remove("demo", texts="cup", yes=True).texts == 1
        expect("FROM range(1000);\r", "Cut after 50 rows", "sql>")
        os.write(ours, b"\x04")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours), os.close(theirs)
    assert "FROM cf_lists;" in (tmp_path / "state/corpusdb/sql_history").read_text()


def test_rows_too_wide_for_a_terminal_are_set_in_parts(demo):
    console = Console(file=(screen := io.StringIO()), width=80)
    console.print(demo.sql("FROM classification WHERE metric = 'M.BFP' LIMIT 2"))
    lines = screen.getvalue().splitlines()
    headers = {word for line in lines if line.startswith("corpus") for word in line.split()}
    assert headers == set(demo.sql("FROM classification LIMIT 0").columns) and max(map(len, lines)) <= 80


@pytest.mark.slow
def test_a_named_query_uses_what_is_stored_and_says_what_it_lacks(db):
    db.ingest(jsonl(*(r | {"meta": {"genre": "g"}} for r in random_texts(8, 2, sizes=(4, 6)))), "c")
    assert "8 of 8 texts are not stored" in db.query("average_rates").warnings[0]
    study = db.compare("c", metrics=["M.KP", "M.NOCB"], exact_up_to=5, samples=300, seed=4)
    for name in ("average_rates", "rates_by_meta"):
        found = db.query(name)
        rates = {row["metric"]: (row["texts"], row["average_rate"]) for row in found.rows}
        assert rates == {row.metric: (8, row.average_rate) for row in study.metrics}
        assert not found.warnings and "samples:300" in found.signature and "seed=4" in found.notes[0]
    asked = db.query("average_rates", {"samples": 5000})
    assert asked.rows[0]["texts"] == 8 - study.sampled and f"{study.sampled} of 8 texts" in asked.warnings[0]

    study = db.agreement("c", start="free", random_orders="all")
    cells = db.query("anova_cells")
    assert len(cells.rows) == 6 * study.texts and not cells.warnings
    with pytest.raises(corpusdb.NotFoundError, match="Did you mean 'genre'"):
        db.query("rates_by_meta", {"field": "gnere"})


@pytest.mark.slow
def test_only_the_top_of_meta_makes_a_corpus_synthetic(db):
    for name, meta in (("real", {"distractors": {"synthetic": True}}), ("made", {"synthetic": True})):
        db.ingest(jsonl(*(record | {"meta": meta} for record in random_texts(1, 0))), name)
    assert {corpus.corpus: corpus.synthetic for corpus in db.list().corpora} == {"real": False, "made": True}
    assert not db.compare("real").notes


@pytest.mark.slow
def test_a_learnt_metric_is_flagged_on_either_side_of_a_comparison(db):
    db.ingest(jsonl(*random_texts(12, 1, seed=1)), "train")
    db.ingest(jsonl(*random_texts(12, 1, seed=2)), "other")
    db.fit("train", "learnt")
    [warning] = db.compare("other", against="train", metrics="learnt").warnings
    assert "fitted on 12 of these 12 texts in train" in warning


def test_the_list_has_one_line_for_each_query_that_users_want(demo, run):
    lines = run("query").stdout.splitlines()
    listed = [query for query in demo.query().queries if query.summary]
    assert [line.split(None, 1) for line in lines[2 : 2 + len(listed)]] == [[q.name, q.summary] for q in listed]
    assert "text_rates" in "".join(lines) and "staged_rates" not in "".join(lines)
    assert "staged_rates" in run("query", "--format", "csv").stdout


@pytest.mark.parametrize("exact_up_to", [0, 5, 6, 16])
def test_sql_reads_the_method_that_python_uses(demo, exact_up_to):
    options = {"metrics": ["M.NOCB", "M.KP"], "exact_up_to": exact_up_to}
    in_python = {(each.metric, each.method) for each in demo.show("demo", "cup", samples=50, **options).metrics}
    assert {(row["metric"], row["method"]) for row in demo.query("estimates", options).rows} == in_python
