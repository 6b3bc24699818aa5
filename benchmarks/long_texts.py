"""Whole documents: refined rates, ordering and showing one text, and the memory that they are allowed."""

import json
import random

from benchmarks import corpora
from benchmarks.bench import Bench, report

BUDGET = 2  # gigabytes


def precision(bench: Bench) -> None:
    db, _ = bench.ingest("documents", bench.public("gum") or corpora.documents())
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


PARTS = (precision, order, show, memory)
