"""Corpora the size of a benchmark, and reports with very many lines."""

import time

from benchmarks import corpora
from benchmarks.bench import Bench, report


def agreement(bench: Bench) -> None:
    seconds = []
    for texts in (10_000, 100_000):
        db, ingest = bench.ingest("experts", corpora.experts(texts))
        run = bench.afresh(db, "agreement")
        report(
            f"agreement, {texts:,} texts", run, f"ingest, in {ingest.gigabytes:.2f} GB", ingest.seconds, "at most 2×"
        )
        print(f"  the file grows from {db.stat().st_size / 1e6:.0f} MB to {bench.copy.stat().st_size / 1e6:.0f} MB")
        seconds.append(run.seconds)
    print(f"agreement, 10× the texts: {seconds[1] / seconds[0]:.1f}× as long", flush=True)


def _kendall_loop(texts: int) -> float:
    """Seconds for SciPy to give τ for each text, once the orderings are in memory."""
    from scipy.stats import kendalltau

    orders = [[int(unit[1:]) for unit in record["orderings"]["model"]] for record in corpora.system_outputs(texts)]
    began = time.perf_counter()
    for order in orders:
        kendalltau(order, range(len(order)))
    return time.perf_counter() - began


def evaluate(bench: Bench) -> None:
    db, _ = bench.ingest("outputs", corpora.system_outputs(20_000))
    few = bench.afresh(db, "evaluate", tries=2)
    report("evaluate, 20,000 texts", few, "a loop over kendalltau", _kendall_loop(20_000), "at most 0.5×")
    db, _ = bench.ingest("outputs", corpora.system_outputs(100_000))
    report("evaluate, 100,000 texts", bench.afresh(db, "evaluate"), "20,000 texts", few.seconds, "at most 5×")


def printing(bench: Bench) -> None:
    people, _ = bench.ingest("crowd", corpora.crowd(500))
    bench.command(people, "agreement", "--format", "json")  # stores the scores
    text, _ = bench.ingest("text", [corpora.text("t", corpora.news(12, 12))])
    commands = {
        "agreement for 500 people": (people, "agreement", ()),
        "order --top 1000": (text, "order", ("t", "--top", 1000)),
    }
    for name, (db, command, arguments) in commands.items():
        table = bench.afresh(db, command, *arguments, tries=2)
        as_json = bench.afresh(db, command, *arguments, "--format", "json", tries=2)
        report(f"printing {name}", table, "as JSON", as_json.seconds, "at most 2×")


def measure(bench: Bench) -> None:
    facts, _ = bench.ingest("experts", corpora.experts(10_000))
    for name, db in {"whole documents": bench.documents, "10,000 texts of six facts": facts}.items():
        export = bench.afresh(db, "export", "--to", "csv", tries=2)
        run = bench.afresh(db, "measure", "--format", "csv", tries=2)
        report(f"measure, {name}", run, "export", export.seconds, "about 1×")


PARTS = (agreement, evaluate, printing, measure)
