"""Whole documents: refined rates, ordering and showing one text, and the memory that they are allowed."""

import json
import random
import shutil
from itertools import chain
from pathlib import Path

import corpusdb
from benchmarks import corpora
from benchmarks.bench import CORPUS, Bench, report

BUDGET = 2  # gigabytes


def precision(bench: Bench) -> None:
    db = bench.documents
    run = bench.afresh(db, "compare", "--precision", 0.1, tries=2)
    plain = bench.afresh(db, "compare", tries=2)
    report("compare --precision 0.1, 62 documents", run, "plain compare", plain.seconds, "at most 10×, toward 3×")


def order(bench: Bench) -> None:
    metric = bench.folder / "learnt.json"
    metric.write_text(json.dumps(corpora.precedence_metric()))
    for units in (100, 300):
        db, _ = bench.ingest("facts", [corpora.ordered_facts(0, units, ["E0"], random.Random(units))])
        run = bench.afresh(db, "order", "t0", "--metric", f"@{metric}", tries=2)
        plain = bench.afresh(db, "order", "t0", "--metric", "M.NOCB", tries=2)
        report(f"order with a precedence table, {units} units", run, "M.NOCB", plain.seconds, "at most 3×")


def _order_all(bench: Bench, db: Path, metric: str, aim: str) -> None:
    """The baseline is the local search alone, which is all that `order` does at an effort of 0."""
    arguments = ("--all", "--as", "best", f"--metric={metric}", "--format", "json", "--output", bench.folder / "o.json")
    lengths = {row["text"]: row["units"] for row in corpusdb.connect(db).sql("SELECT text, units FROM texts").rows}
    runs, unproven = [], []
    for effort in (0, 1):
        (bench.folder / "o.json").unlink(missing_ok=True)
        runs.append(bench.afresh(db, "order", *arguments, "--effort", effort))
        unproven.append([lengths[gap["text"]] for gap in json.loads((bench.folder / "o.json").read_text())["gaps"]])
    baseline = f"local search alone, {len(lengths) - len(unproven[0])} proven"
    work = f"order --all, {metric}, {len(lengths) - len(unproven[1])} of {len(lengths)} proven"
    report(work, runs[1], baseline, runs[0].seconds, aim)
    if unproven[1]:
        print(f"  those not proven have {', '.join(map(str, sorted(unproven[1])))} units", flush=True)


def proofs(bench: Bench) -> None:
    for metric in ("-word_overlap", "M.NOCB"):
        _order_all(bench, bench.documents, metric, "all proven, at most 8×")


def proofs_before(bench: Bench) -> None:
    db = bench.folder / "noisy.duckdb"
    shutil.copy(bench.documents, db)
    query = "SELECT text, list(unit ORDER BY position) AS units FROM cf_lists GROUP BY text"
    tables = (corpora.noisy_before(row["text"], row["units"]) for row in corpusdb.connect(db).sql(query).rows)
    corpusdb.connect(db).ingest(corpora.write(bench.folder / "noisy.jsonl", chain.from_iterable(tables)), corpus=CORPUS)
    _order_all(bench, db, "-noisy", "all of up to 60 units proven, toward 100")


def proofs_transitions(bench: Bench) -> None:
    for metric in ("M.KP", "M.BFP"):
        _order_all(bench, bench.documents, metric, "")


def show(bench: Bench) -> None:
    db, _ = bench.ingest("document", [corpora.text("t", corpora.document(300, 0))])
    run = bench.afresh(db, "show", "t", tries=2)
    report("show, 300 units", run, "compare", bench.afresh(db, "compare", tries=2).seconds, "at most 2×")


def memory(bench: Bench) -> None:
    aim = f"under {BUDGET} GB"
    db, _ = bench.ingest("facts", corpora.experts(1, 100))
    run = bench.afresh(db, "agreement", "--random-orders", 10**6, gigabytes=BUDGET)
    report("agreement --random-orders 1000000, 100 units", run, "10 orders", bench.afresh(db, "agreement").seconds, aim)
    db, _ = bench.ingest("facts", corpora.experts(80, 300))
    few = ("--samples", 10_000)  # more cost time and no memory
    run = bench.afresh(db, "fit", "--name", "learnt", "--objective", "rate", *few, gigabytes=BUDGET)
    report("fit, 80 texts of 300 facts", run, "compare", bench.afresh(db, "compare", *few).seconds, aim)


PARTS = (precision, order, proofs, proofs_before, proofs_transitions, show, memory)
