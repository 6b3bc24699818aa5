"""Many short texts, which is what most of the field's corpora hold."""

import compileall
import io
import itertools
import json
import math
import re
import subprocess
import tarfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import baseline, corpora
from benchmarks.bench import Bench, report
from corpusdb.coherence.features.word_overlap import FUNCTION_WORDS

TEXTS = 50_000
_TIMED = 5_000  # of the texts, from which the time of plain Python is projected
_RELEASE = "3b75a32"  # version 0.3.0, which took each text through Python alone


def _projected(work: Callable[[corpora.Record], object], records: Iterable[corpora.Record]) -> float:
    lines = [json.dumps(record) for record in itertools.islice(records, _TIMED)]
    began = time.perf_counter()
    for line in lines:
        work(json.loads(line))
    return (time.perf_counter() - began) * TEXTS / _TIMED


def _papers_protocol(record: corpora.Record) -> list[tuple[int, int]]:
    """The experts all begin alike, so the orderings are scored once, and each expert's is set against them."""
    cfs = {unit["id"]: re.split(r"[(), ]+", unit["fact"])[1:-1] for unit in record["units"]}
    references = [[cfs[unit] for unit in ordering] for ordering in record["orderings"].values()]
    by_metric = list(zip(*map(baseline.scores, baseline.permutations(references[0])), strict=True))
    return [
        (sum(score < own for score in scores), scores.count(own))
        for reference in references
        for scores, own in zip(by_metric, baseline.scores(reference), strict=True)
    ]


def _try_all_orderings(record: corpora.Record) -> tuple[int, ...]:
    words = [set(re.findall(r"\w+", sentence.lower())) - FUNCTION_WORDS for sentence in record["sentences"]]
    overlap = [[len(a & b) / math.sqrt(len(a) * len(b) or 1) for b in words] for a in words]
    orders = itertools.permutations(range(len(words)))
    return max(orders, key=lambda order: sum(overlap[a][b] for a, b in itertools.pairwise(order)))


def _release(bench: Bench) -> Bench:
    """A bench whose commands are those of the earlier release, which it takes from git."""
    folder = bench.folder / "release"
    if not folder.exists():
        archive = subprocess.run(
            ["git", "archive", _RELEASE], cwd=Path(__file__).parents[1], capture_output=True, check=True
        )
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        compileall.compile_dir(folder / "corpusdb", quiet=1)
    release = Bench(folder, source=folder)
    release.python("-c", "from corpusdb.search import loading; loading.compile_all()")
    return release


def short_facts(bench: Bench) -> None:
    release = _release(bench)
    its_db, _ = release.ingest("experts", corpora.experts(TEXTS))
    compared_before, agreed_before = release.afresh(its_db, "compare"), release.command(release.copy, "agreement")
    db, _ = bench.ingest("experts", corpora.experts(TEXTS))
    compared, agreed = bench.afresh(db, "compare", tries=3), bench.command(bench.copy, "agreement")
    protocol = _projected(_papers_protocol, corpora.experts(TEXTS))
    report("compare, six facts", compared, "the papers' protocol", protocol, "at most 0.2×, in 0.8 GB")
    report("compare, six facts", compared, "version 0.3.0", compared_before.seconds)
    report("agreement after it", agreed, "version 0.3.0", agreed_before.seconds, "at most 0.33×")


def short_stories(bench: Bench) -> None:
    release, stories = _release(bench), range(TEXTS)
    db, _ = bench.ingest("stories", corpora.stories(stories))
    ordered = bench.afresh(db, "order", "--all", "--as", "system", "--metric=-word_overlap", tries=3)
    script = _projected(_try_all_orderings, corpora.stories(stories))
    report("order --all, five sentences", ordered, "a script that stores nothing", script, "at most 1.43×")
    its_db, _ = release.ingest("stories", corpora.stories(stories))
    for command, aim in (("compare", "at most 0.33×"), ("measure", "at most 0.5×")):
        before = release.afresh(its_db, command, tries=2)
        report(f"{command}, five sentences", bench.afresh(db, command, tries=3), "version 0.3.0", before.seconds, aim)


def short_tenfold(bench: Bench) -> None:
    runs = [bench.afresh(bench.ingest("experts", corpora.experts(n))[0], "compare") for n in (TEXTS, 10 * TEXTS)]
    report("compare, ten times the texts", runs[1], f"{TEXTS:,} texts", runs[0].seconds, "at most 12×")


PARTS = (short_facts, short_stories, short_tenfold)
