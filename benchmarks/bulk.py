"""Getting a large corpus in and out, against DuckDB doing the least that the job could need."""

from pathlib import Path

from benchmarks import corpora
from benchmarks.bench import CORPUS, Bench, Run, python

TEXTS, BUDGET = 100_000, 0.3  # in a file; and gigabytes in CORPUSDB_MEMORY
DUCKDB = """
import sys, duckdb
with duckdb.connect(sys.argv[1], config={"threads": 1}) as connection:
    connection.execute(sys.argv[2])
"""
STORE = """CREATE TABLE units AS
           SELECT id, generate_subscripts(sentences, 1) AS place, unnest(sentences) AS sentence FROM {}"""
WRITE = "COPY (SELECT id, list(sentence ORDER BY place) AS sentences FROM units GROUP BY id) TO '{}'"


def _report(work: str, run: Run, baseline: Run, aim: str) -> None:
    ratio = run.processor_seconds / baseline.processor_seconds
    ours, theirs = (f"{one.processor_seconds:.2f} s in {one.gigabytes:.2f} GB" for one in (run, baseline))
    print(f"{work}, in processor time: {ours}; DuckDB: {theirs}; {ratio:.1f}× as long (aim: {aim})", flush=True)


def _ingest(bench: Bench, files: list[Path], *options: str, tries: int = 1) -> tuple[Run, Run]:
    """Our best run and DuckDB's. Each makes a new database."""
    ours, theirs = bench.folder / "stories.duckdb", bench.folder / "bare.duckdb"
    runs, baselines = [], []
    for _ in range(tries):
        ours.unlink(missing_ok=True)
        theirs.unlink(missing_ok=True)
        command = ("-m", "corpusdb", "ingest", *files, "--corpus", CORPUS, *options, "--db", ours)
        runs.append(python(*command, gigabytes=BUDGET))
        baselines.append(python("-c", DUCKDB, theirs, STORE.format(f"read_json({list(map(str, files))})")))
    return min(runs, key=lambda run: run.processor_seconds), min(baselines, key=lambda run: run.processor_seconds)


def _export(bench: Bench) -> tuple[Run, Run]:
    """Of the databases that `_ingest` has made."""
    output = bench.folder / "exported.jsonl"
    run = bench.command(bench.folder / "stories.duckdb", "export", "--output", output, gigabytes=BUDGET)
    return run, python("-c", DUCKDB, bench.folder / "bare.duckdb", WRITE.format(output))


def _stories(bench: Bench, part: int = 0, with_orderings: bool = False) -> Path:
    numbers = range(part * TEXTS, (part + 1) * TEXTS)
    return corpora.write(bench.folder / f"stories-{part}.jsonl", corpora.stories(numbers, with_orderings))


def ingest(bench: Bench) -> None:
    _report(f"ingest, {TEXTS:,} stories", *_ingest(bench, [_stories(bench)], tries=3), "at most 8× and 0.5 GB")
    runs = _ingest(bench, [_stories(bench, with_orderings=True)], "--as", "model", tries=2)
    _report("the same, each with a system's ordering", *runs, "at most 0.5 GB")


def export(bench: Bench) -> None:
    _ingest(bench, [_stories(bench)])
    _report(f"export, {TEXTS:,} stories", *_export(bench), "at most 0.5 GB")


def million(bench: Bench) -> None:
    files = [_stories(bench, part) for part in range(10)]
    _report("ingest, a million stories in ten files", *_ingest(bench, files), "little over 0.5 GB")
    _report("export of them", *_export(bench), "little over 0.5 GB")


PARTS = (ingest, export, million)
