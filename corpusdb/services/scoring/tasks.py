"""The search on one text, as a task that needs no database and can run anywhere."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from corpusdb.errors import UsageError
from corpusdb.metrics.metric import Metric
from corpusdb.settings import Settings
from corpusdb.store.contents import Scorable
from corpusdb.store.scores import Need
from corpusdb.version import __version__

Row = tuple[Any, ...]
Rows = dict[str, list[Row]]  # by table

_ONE_LIGHT = threading.Lock()  # threads that take turns at the GIL every few microseconds only slow each other


class Task(NamedTuple):
    text_id: int
    text: Scorable
    needs: list[Need]


def run(tasks: Sequence[Task], metrics: Mapping[int, Metric], settings: Settings, version: str) -> Rows:
    """The rows that some tasks need. Several come together only if all of them are quick."""
    if version != __version__:
        raise UsageError(f"A worker has corpusdb {__version__} and the client {version}. Install the same on all.")
    from corpusdb.services.scoring.rows import TextSearch  # loads the kernels, which a cluster's client can do without

    rows: Rows = {}
    with _ONE_LIGHT if len(tasks[0].text.unit_ids) <= min(8, settings.exact_up_to) else nullcontext():
        for task in tasks:
            for table, row in TextSearch(task, metrics, settings).rows():
                rows.setdefault(table, []).append(row)
    return rows
