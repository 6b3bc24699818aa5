"""Run all benchmarks, or those named: python -m benchmarks [compare] [sampler] [exact] [scaling] [fit]

With CORPUSDB_TEST_CORPORA set they use the earthquake grids, and otherwise generated texts of the same lengths.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import corpusdb
from benchmarks import baseline, corpora

# What a repeated `compare` cannot do without.
IMPORTS = "import click, duckdb, rich.console, rich.table, corpusdb.cli, corpusdb.reports.layouts.compare"
# A child inherits its parent's peak memory, so a small process stands between this one and what is measured.
LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    gigabytes: float


def python(*arguments: object) -> Run:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return Run(*map(float, done.stdout.split()))


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.db = folder, folder / "news.duckdb"
        self.grids = Path(os.environ.get("CORPUSDB_TEST_CORPORA") or folder) / "grids" / "earthquakes"
        if not self.grids.is_dir():
            corpora.write_news(folder / "news.jsonl")
        source = self.grids if self.grids.is_dir() else folder / "news.jsonl"
        database = corpusdb.connect(self.db, progress=True)
        database.ingest(source, "news", skip_bad=True)
        rows = database.sql("SELECT list(cf ORDER BY position) AS cfs FROM cf_lists GROUP BY text ORDER BY text").rows
        self.texts: list[list[list[str]]] = [row["cfs"] for row in rows]
        corpusdb.classify(self.texts[0])  # compiles the kernels, if need be
        print(
            f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}; texts: {source.name}"
        )

    def command(self, db: Path, *arguments: object) -> Run:
        return python("-m", "corpusdb", *arguments, "--db", db)

    def afresh(self, db: Path, *arguments: object) -> Run:
        """A command on a copy of `db`, which so has none of its scores."""
        return self.command(Path(shutil.copy(db, self.folder / "copy.duckdb")), *arguments)

    def compare(self) -> None:
        projected = sum(map(baseline.projected_seconds, self.texts))
        cold = min(self.afresh(self.db, "compare", "news", "--jobs", 2) for _ in range(5))
        print(
            f"compare, 2 jobs: {cold.seconds:.2f} s; baseline {projected:,.0f} s (projected): "
            f"{projected / cold.seconds:,.0f}×"
        )
        again = min(self.command(self.folder / "copy.duckdb", "compare", "news") for _ in range(5))
        imports = min(python("-c", IMPORTS) for _ in range(5))
        print(
            f"compare again: {again.seconds:.2f} s; its imports {imports.seconds:.2f} s: "
            f"{again.seconds / imports.seconds:.2f}×"
        )

    def sampler(self) -> None:
        from corpusdb.metrics.formulas import BUILT_IN
        from corpusdb.model import Evidence
        from corpusdb.search import sampled
        from corpusdb.search.space import Space

        for units in (10, 30, 100):
            text = corpora.news(units, units)
            slow, fast = [], []
            for _ in range(3):
                slow.append(baseline.seconds_each(text, baseline.shuffles(text), 100_000 // units))
                began = time.perf_counter()
                space = Space(Evidence(text))
                tables = [space.costs(BUILT_IN[name]) for name in ("M.NOCB", "M.CHEAP", "M.KP", "M.BFP")]
                sampled.classify(space, tables, [t.score([range(units)]).tolist() for t in tables], 0, 10**6, 0)
                fast.append((time.perf_counter() - began) / 10**6)
            rates = f"{1 / min(fast):,.0f} orderings/s; baseline {1 / min(slow):,.0f}/s"
            print(f"sampler, {units} units: {rates}: {min(slow) / min(fast):,.0f}×")

    def exact(self) -> None:
        for number, text in enumerate(text for text in self.texts if len(text) == 21):
            path, db = self.folder / "long.jsonl", self.folder / f"long{number}.duckdb"
            path.write_text(json.dumps({"id": "t", "units": [{"id": at, "cf": cf} for at, cf in enumerate(text)]}))
            self.command(db, "ingest", path, "--corpus", "long")
            projected = baseline.projected_seconds(text)
            for metric in ("M.NOCB", "M.BFP"):
                run = self.command(db, "compare", "long", "--exact-up-to", 21, "--metric", metric)
                print(
                    f"21 units, text {number + 1}, {metric}: {run.seconds:.1f} s in {run.gigabytes:.2f} GB; a million "
                    f"baseline samples {projected:.1f} s (projected): {projected / run.seconds:.1f}×"
                )

    def scaling(self) -> None:
        seconds = []
        for texts in (10_000, 100_000):
            path, db = self.folder / "facts.jsonl", self.folder / f"facts{texts}.duckdb"
            corpora.write_ordered_facts(path, texts)
            ingest = self.command(db, "ingest", path, "--corpus", "facts")
            lean = self.afresh(db, "agreement", "facts", "--store-permutations", 0)
            size = (self.folder / "copy.duckdb").stat().st_size
            default = self.afresh(db, "agreement", "facts")
            extra = (self.folder / "copy.duckdb").stat().st_size - size
            seconds.append(ingest.seconds + lean.seconds)
            print(
                f"{texts:,} texts: ingest {ingest.seconds:.1f} s in {ingest.gigabytes:.2f} GB; agreement "
                f"{lean.seconds:.1f} s in {lean.gigabytes:.2f} GB; storing permutations {default.seconds:.1f} s in "
                f"{default.gigabytes:.2f} GB, and {extra / 1e6:.0f} MB more than {size / 1e6:.0f} MB on disk"
            )
        print(f"10× the texts: {seconds[1] / seconds[0]:.1f}× the time")

    def fit(self) -> None:
        db = self.db
        if self.grids.is_dir():
            corpusdb.connect(db := self.folder / "train.duckdb").ingest(
                self.grids / "train", "news", ties="row", skip_bad=True
            )
        compare = min(self.afresh(db, "compare", "news") for _ in range(2))
        fit = min(self.afresh(db, "fit", "news", "--name", "learnt") for _ in range(2))
        print(f"fit: {fit.seconds:.1f} s; compare {compare.seconds:.1f} s: {fit.seconds / compare.seconds:.1f}×")


def main() -> None:
    known: dict[str, Callable[[Bench], None]] = {
        job.__name__: job for job in (Bench.compare, Bench.sampler, Bench.exact, Bench.scaling, Bench.fit)
    }
    if not known.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="corpusdb-") as folder:
        bench = Bench(Path(folder))
        for name in sys.argv[1:] or known:
            known[name](bench)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
