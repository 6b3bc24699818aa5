"""Running commands as processes of their own, and printing each figure beside its baseline."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import corpusdb
from benchmarks import corpora

CORPUS = "c"
# A child inherits its parent's peak memory, so a small process stands between this one and what is measured.
LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9)
print(usage.ru_utime + usage.ru_stime)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    processor_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:,.2f} s in {self.gigabytes:.2f} GB"


def python(*arguments: object, gigabytes: float | None = None, source: Path | None = None) -> Run:
    """`gigabytes` is the budget to give in CORPUSDB_MEMORY, and `source` a checkout to run in place of this one."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    limit = {} if gigabytes is None else {"CORPUSDB_MEMORY": str(gigabytes)}
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | limit, cwd=source)
    if done.returncode:
        sys.exit(done.stderr)
    return Run(*map(float, done.stdout.split()))


def report(work: str, run: Run, baseline: str, seconds: float, aim: str = "") -> None:
    """One line: some work, its baseline, and how they compare."""
    ratio = run.seconds / seconds
    verdict = f"{1 / ratio:,.0f}× faster" if ratio < 0.1 else f"{ratio:.2f}× as long"
    print(f"{work}: {run}; {baseline}: {seconds:,.2f} s; {verdict}{f' (aim: {aim})' if aim else ''}", flush=True)


class Bench:
    """A folder of databases, each of which holds one corpus."""

    def __init__(self, folder: Path, source: Path | None = None) -> None:
        self.folder, self.copy = folder, folder / "copy.duckdb"
        self.python = partial(python, source=source)

    def command(self, db: Path, name: str, *arguments: object, gigabytes: float | None = None) -> Run:
        return self.python("-m", "corpusdb", name, CORPUS, *arguments, "--db", db, gigabytes=gigabytes)

    def afresh(self, db: Path, name: str, *arguments: object, tries: int = 1, gigabytes: float | None = None) -> Run:
        """The best of some runs, each on a new `copy` of `db`, which so has none of their scores."""
        runs = []
        for _ in range(tries):
            shutil.copy(db, self.copy)
            runs.append(self.command(self.copy, name, *arguments, gigabytes=gigabytes))
        return min(runs)

    def ingest(self, name: str, source: Path | Iterable[corpora.Record], *options: object) -> tuple[Path, Run]:
        db = self.folder / f"{name}.duckdb"
        db.unlink(missing_ok=True)
        path = source if isinstance(source, Path) else corpora.write(self.folder / "records.jsonl", source)
        return db, self.python("-m", "corpusdb", "ingest", path, "--corpus", CORPUS, *options, "--db", db)

    def public(self, name: str) -> Path | None:
        """A folder of the public corpora, if they are there."""
        folder = Path(os.environ.get("CORPUSDB_TEST_CORPORA") or self.folder) / name
        return folder if folder.is_dir() else None

    @cached_property
    def news(self) -> Path:
        return self.ingest("news", self.public("grids/earthquakes") or corpora.news_texts(), "--skip-bad")[0]

    @cached_property
    def documents(self) -> Path:
        return self.ingest("documents", self.public("gum") or corpora.documents())[0]

    @cached_property
    def news_texts(self) -> list[list[list[str]]]:
        query = "SELECT list(cf ORDER BY position) AS cfs FROM cf_lists GROUP BY text ORDER BY text"
        return [row["cfs"] for row in corpusdb.connect(self.news).sql(query).rows]
