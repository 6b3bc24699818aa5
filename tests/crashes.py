"""Running one call of the API in a process that dies, or whose disk fills, at a chosen moment."""

import multiprocessing
import os
import resource
import signal
import sys
import threading
import time
from pathlib import Path

import corpusdb
from corpusdb.scoring import planning
from corpusdb.scoring import score as scoring
from corpusdb.store import revisions

REFUSED = 3
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "crashes",
        "pandas",
        "pyarrow",
        "corpusdb.store.migrate",
        "corpusdb.store.keys",
        "corpusdb.services.corpus.ingest.transaction",
        "corpusdb.search.estimators",
        "corpusdb.search.best",
        "corpusdb.search.heuristic",
    ]
)


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _child(path, method, arguments, options, fate, amount, migrations, report):
    revisions.MIGRATIONS = Path(migrations)
    scoring.FLUSH_SECONDS, planning.CHUNK_SECONDS = 0, 1e-9
    calls = 0

    def watch(_frame, event, function):  # every call into DuckDB is a moment
        nonlocal calls
        if (
            event == "c_call"
            and function.__name__ in ("execute", "commit", "close")
            and "duckdb" in (function.__module__ or "")
        ):
            calls += 1
            if fate == "killed at call" and calls == amount:
                _die()
            if fate == "killed after call" and calls == amount[0]:
                threading.Timer(amount[1], _die).start()

    if fate in ("disk full", "killed in a write"):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN if fate == "disk full" else signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (amount, amount))
    sys.setprofile(watch)
    try:
        getattr(corpusdb.connect(path), method)(*arguments, **options)
    except corpusdb.CorpusDBError as error:
        report.send(str(error))
        os._exit(REFUSED)
    report.send(calls)
    time.sleep(0.05 * (fate == "killed after call"))
    os._exit(0)


def start(path, method, arguments=(), options=None, fate=None, amount=None):
    """Returns a function that waits for the exit code, and for the message or the number of calls."""
    ours, theirs = _CONTEXT.Pipe(False)
    details = (path, method, arguments, options or {}, fate, amount, revisions.MIGRATIONS, theirs)
    process = _CONTEXT.Process(target=_child, args=details, daemon=True)
    process.start()

    def outcome():
        process.join(120)
        return process.exitcode, ours.recv() if process.exitcode in (0, REFUSED) else None

    return outcome
