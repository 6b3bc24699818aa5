"""What a thread or a cluster's worker runs. It needs no database."""

import threading
from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import UsageError
from corpusdb.scoring.planning import BatchTask, TextTask
from corpusdb.settings import Settings
from corpusdb.store import scores
from corpusdb.store.session import Row
from corpusdb.version import __version__

if TYPE_CHECKING:
    import pyarrow

Rows = dict[str, list["pyarrow.Table"]]  # by the table that they go into

# Short texts run one at a time: threads that take turns at the GIL every few microseconds only slow each other.
_SHORT_TEXTS = threading.Lock()


def run(tasks: list[TextTask] | BatchTask, metrics: Mapping[int, Metric], settings: Settings, version: str) -> Rows:
    """The rows that a batch or some tasks need. Several tasks come together only if all of them are quick."""
    if version != __version__:
        raise UsageError(f"A worker has corpusdb {__version__} and the client {version}. Install the same on all.")
    if isinstance(tasks, BatchTask):
        from corpusdb.scoring.batch_rows import BatchSearch

        parts: Rows = {}
        with _SHORT_TEXTS if tasks.evidence else nullcontext():  # its features are worked out in Python
            for table, part in BatchSearch(tasks, metrics, settings).rows():
                parts.setdefault(table, []).append(part)
        return parts
    from corpusdb.scoring.rows import TextSearch

    rows: dict[str, list[Row]] = {}
    with _SHORT_TEXTS if len(tasks[0].text.unit_ids) <= min(8, settings.exact_up_to) else nullcontext():
        for task in tasks:
            for table, row in TextSearch(task, metrics, settings).rows():
                rows.setdefault(table, []).append(row)
    return {table: [scores.as_table(table, own)] for table, own in rows.items()}
