"""Classification rates on news reports: the whole of `compare`, its sampler, its exact counts, and `fit`."""

import os
import time
from pathlib import Path
from unittest import mock

from benchmarks import baseline, corpora
from benchmarks.bench import Bench, python, report
from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.model import Evidence
from corpusdb.settings import COMPARE_METRICS

# What a repeated `compare` cannot do without.
IMPORTS = "import click, duckdb, rich.console, rich.table, corpusdb.cli, statsmodels.stats.multitest, scipy.stats"
STORIES = Path(__file__).parents[1] / "data/plain/stories.txt"
WEIGHTY = "997*nocb + 331*salience + 101*cheapness + 37*coherence - shared"


def compare(bench: Bench) -> None:
    projected = sum(map(baseline.projected_seconds, bench.news_texts))
    first = bench.afresh(bench.news, "compare", "--jobs", 2, tries=5)
    report("compare, 2 jobs", first, "the baseline, projected", projected, "450× faster")
    again = min(bench.command(bench.copy, "compare") for _ in range(5))
    report("compare again", again, "its imports", min(python("-c", IMPORTS) for _ in range(5)).seconds)


def first_compare(bench: Bench) -> None:
    """The README's example. An empty cache of kernels makes the installation a new one."""
    db, _ = bench.ingest("stories", STORIES, "--layout", "lines")
    firsts = []
    for attempt in range(3):
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(bench.folder / f"cache{attempt}")):
            firsts.append(bench.afresh(db, "compare"))
    later = bench.afresh(db, "compare", tries=3)
    report("the README's compare, newly installed", min(firsts), "with compiled kernels", later.seconds, "at most 3×")


def sampler(bench: Bench) -> None:
    from corpusdb.search import sampled
    from corpusdb.search.space import Space

    for units in (10, 30, 100):
        text = corpora.news(units, units)
        slow, fast = [], []
        for _ in range(3):
            slow.append(baseline.seconds_each(text, baseline.shuffles(text), 100_000 // units))
            began = time.perf_counter()
            space = Space(Evidence(text))
            tables = [space.costs(BUILT_IN[name]) for name in COMPARE_METRICS]
            sampled.classify(space, tables, [table.score([range(units)]).tolist() for table in tables], 0, 10**6, 0)
            fast.append((time.perf_counter() - began) / 10**6)
        rates = f"{1 / min(fast):,.0f} orderings/s; the baseline: {1 / min(slow):,.0f}/s"
        print(f"sampler, {units} units: {rates}; {min(slow) / min(fast):,.0f}× faster", flush=True)


def exact(bench: Bench) -> None:
    for number, text in enumerate((text for text in bench.news_texts if len(text) == 21), 1):
        db, _ = bench.ingest("long", [corpora.text("t", text)])
        projected = baseline.projected_seconds(text)
        for metric in ("M.NOCB", "M.BFP"):
            run = bench.command(db, "compare", "--exact-up-to", 21, "--metric", metric)
            report(f"21 units, text {number}, {metric}", run, "the baseline's samples, projected", projected)


def formula(bench: Bench) -> None:
    """A formula with thousands of different scores, on the report of 16 units and on a generated one."""
    texts = {"a report": next(text for text in bench.news_texts if len(text) == 16), "generated": corpora.news(16, 16)}
    for name, text in texts.items():
        db, _ = bench.ingest("weighty", [corpora.text("t", text)])
        run = bench.afresh(db, "compare", "--metric", f"weighty={WEIGHTY}")
        report(f"{WEIGHTY}, 16 units, {name}", run, "M.BFP", bench.afresh(db, "compare", "--metric", "M.BFP").seconds)


def fit(bench: Bench) -> None:
    train = bench.public("grids/earthquakes/train")
    db = bench.ingest("train", train, "--ties", "row", "--skip-bad")[0] if train else bench.news
    run = bench.afresh(db, "fit", "--name", "learnt", tries=2)
    report("fit", run, "compare", bench.afresh(db, "compare", tries=2).seconds)


PARTS = (compare, first_compare, sampler, exact, formula, fit)
