"""What a thread or a cluster's worker runs. It needs no database."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import UsageError
from corpusdb.scoring.planning import Task
from corpusdb.settings import Settings
from corpusdb.store.session import Row
from corpusdb.version import __version__

Rows = dict[str, list[Row]]  # by table

# Short texts run one at a time: threads that take turns at the GIL every few microseconds only slow each other.
_SHORT_TEXTS = threading.Lock()


def run(tasks: Sequence[Task], metrics: Mapping[int, Metric], settings: Settings, version: str) -> Rows:
    """The rows that some tasks need. Several come together only if all of them are quick."""
    if version != __version__:
        raise UsageError(f"A worker has corpusdb {__version__} and the client {version}. Install the same on all.")
    from corpusdb.scoring.rows import TextSearch

    rows: Rows = {}
    with _SHORT_TEXTS if len(tasks[0].text.unit_ids) <= min(8, settings.exact_up_to) else nullcontext():
        for task in tasks:
            for table, row in TextSearch(task, metrics, settings).rows():
                rows.setdefault(table, []).append(row)
    return rows
