"""Long work: it reports progress, stops when told, says what it will cost, and keeps to its memory."""

import importlib.util
import sys
import threading
import time
import tracemalloc
import weakref
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import threadpoolctl

import corpusdb
from corpusdb.command.workspace import Monitor
from corpusdb.scoring import forecasts, planning, runners, score
from corpusdb.search import progress, sampled
from corpusdb.settings import Settings
from corpusdb.stats import orderings
from corpusdb.store import scores

from helpers import column, jsonl, put, random_texts, text


class Recorder(Monitor):
    def __init__(self):
        self.told, self.bars = [], []

    def tell(self, message):
        self.told.append(message)

    @contextmanager
    def progress(self, label, total):
        self.bars.append(shares := [])
        yield lambda amount: shares.append(amount / total)


def chain(n):
    return [[f"e{i}", f"e{i + 1}"] for i in range(n)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cfs", "options"),
    [
        (chain(17), {"exact_up_to": 17}),
        (chain(20), {"samples": 200_000}),
        (chain(12), {"exact_up_to": 0, "samples": 100, "precision": 0.1}),
    ],
    ids=["exact", "sampled", "splitting"],
)
def test_progress_moves_within_one_text(db, monkeypatch, cfs, options):
    monkeypatch.setattr(runners, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(sampled, "_SLICE_STEPS", 1 << 16)
    listen = progress._Meter.advance

    def slowly(meter, share):  # so that the main thread gets a look, however busy the machine
        time.sleep(0.0003)
        listen(meter, share)

    monkeypatch.setattr(progress._Meter, "advance", slowly)
    db.ingest(jsonl(text("t", cfs)), "c")
    recorder = Recorder()
    corpusdb.Database(db.path, recorder).compare("c", metrics="M.NOCB", **options)
    shares = recorder.bars[-1]
    assert sum(shares) == pytest.approx(1) and min(shares) >= 0
    assert sum(0 < share < 0.5 for share in shares) >= 3


def test_a_study_has_one_blas_thread_and_gives_the_others_back(db):
    blas, seen = threadpoolctl.ThreadpoolController().select(threading_layer="pthreads"), set()
    if not blas.info():
        pytest.skip("NumPy's BLAS has no threads of its own.")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    def watching(orderings):
        seen.update(threads())
        return [0] * len(orderings)

    db.ingest(random_texts(2, 1, sizes=(3,)), "c")
    with blas.limit(limits=2):
        db.compare("c", metrics=corpusdb.Scorer("watching", watching))
        assert (seen, threads()) == ({1}, {2})


def test_finished_work_is_stored_when_it_has_waited_and_not_before(db, monkeypatch):
    """Until the first result there is nothing that a kill could lose, however long that takes."""
    clock, saves, save = [0.0], [], scores.save
    finished = iter([100, 101, 101.5, 103, 103.5, 104])

    def one_by_one(function, inputs, *_):
        for number, item in enumerate(inputs):
            clock[0] = next(finished)
            yield {number: function(item)}

    monkeypatch.setattr(score, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(runners, "run_all", one_by_one)
    monkeypatch.setattr(scores, "save", lambda *arguments: (saves.append(clock[0]), save(*arguments)))
    db.ingest([text(f"t{size}", [["a"]] * size) for size in range(2, 8)], "c")
    db.compare("c", metrics="M.NOCB", start="free")
    assert saves == [103, 104]


def test_a_scorers_garbage_is_collected_while_its_text_still_runs(db, monkeypatch):
    class Cycle:
        def __init__(self):
            self.itself = self

    collected, in_time = threading.Event(), []

    def littering(orderings):
        if not in_time and threading.current_thread() is not threading.main_thread():  # which tries a scorer first
            weakref.finalize(Cycle(), collected.set)
            in_time.append(collected.wait(10))
        return [0] * len(orderings)

    monkeypatch.setattr(score, "FLUSH_SECONDS", 0.1)
    db.ingest(random_texts(1, 1, sizes=(3,)), "c")
    db.compare("c", metrics=corpusdb.Scorer("littering", littering))
    assert in_time == [True]


def test_a_search_that_nobody_waits_for_stops():
    ended = threading.Event()

    def endless(_):
        try:
            for _ in sampled.Deck.of(range(50), None, 0).batches(10**12):
                pass
        finally:
            ended.set()

    results = runners.run_all(endless, [0], Settings(), Monitor())
    assert next(results) == {} and not ended.is_set()
    results.close()
    assert ended.wait(30)


@pytest.mark.slow
def test_a_slow_count_is_announced_with_the_way_round_it(db, monkeypatch):
    [record] = random_texts(1, 1, sizes=(14,), seed=3)
    db.ingest(jsonl(record), "c")
    recorder, formula = Recorder(), "997*nocb + 331*salience + 101*cheapness - shared"
    corpusdb.Database(db.path, recorder).compare("c", metrics=f"quick={formula}")
    assert not recorder.told
    monkeypatch.setattr(forecasts, "SLOW_SECONDS", 1e-6)
    corpusdb.Database(db.path, recorder).compare("c", metrics=["M.BFP", f"slow={formula}"])
    [message] = recorder.told
    assert message.startswith("Counting slow exactly") and "--exact-up-to 13" in message


def test_the_random_baseline_is_drawn_in_batches_and_stays_the_same(monkeypatch):
    deck = sampled.baseline_deck("t", range(40), 3, 0)
    tracemalloc.start()
    sampled.mean_signs(deck, 200_000)  # 64 MB of orderings, and 156 MB of their signs
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    monkeypatch.setattr(sampled, "_BATCH_UNITS", 1)
    assert sampled.mean_signs(deck, 1000).tolist() == orderings.mean_signs(deck.draw(1000)).tolist()


def test_batches_go_on_exactly_where_a_shuffle_was_void(monkeypatch):
    deck = sampled.Deck.of(range(30_000), None, 0)  # so long that one shuffle in twenty is unfair
    monkeypatch.setattr(sampled, "_BATCH_UNITS", 1)
    batches = list(deck.batches(200))
    assert len(batches[0]) < 128 and np.array_equal(np.vstack(batches), deck.draw(200))


@pytest.mark.slow
def test_little_memory_means_smaller_pages_and_writes_and_the_same_rows(db, monkeypatch):
    records = jsonl(*random_texts(12, 2, sizes=(8,)))
    db.ingest(records, "roomy")
    db.ingest(records, "tight")
    options = {"metrics": "M.KP", "store_permutations": 8, "jobs": 1}
    db.score("roomy", **options)
    saved, save = [], scores.save
    monkeypatch.setattr(scores, "save", lambda session, batch: (saved.append(batch), save(session, batch)))
    monkeypatch.setattr(planning, "CHUNK_SECONDS", 0)
    monkeypatch.setattr(planning.memory, "available", lambda: 400_000)
    recorder = Recorder()
    corpusdb.Database(db.path, recorder).score("tight", **options)
    assert len(recorder.bars) == 2 and max(sum(map(len, batch[scores.PERMUTATIONS])) for batch in saved) <= 2
    rows = "SELECT list(scores ORDER BY t.name) FROM base_permutation_scores JOIN base_texts t USING (text_id)"
    roomy, tight = column(db, f"{rows} GROUP BY corpus_id")
    assert roomy == tight and len(roomy) == 12


KERNEL = """
from corpusdb.search.kernels.jit import kernel

@kernel("(i8,)")
def double(number):
    return 2 * number
"""


@pytest.mark.parametrize(("suffix", "content"), [("nbi", b""), ("nbc", b""), ("nbc", b"\x80\x05garbage")])
def test_a_damaged_cache_is_compiled_afresh_and_mended(tmp_path, monkeypatch, suffix, content):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    spec = importlib.util.spec_from_file_location("doubling", put(tmp_path / "doubling.py", KERNEL))

    def load():
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return sum(module.double.compiled().stats.cache_hits.values())

    assert (load(), load()) == (0, 1)
    [cached] = tmp_path.rglob(f"*.{suffix}")
    cached.write_bytes(content)
    assert (load(), load()) == (0, 1)
