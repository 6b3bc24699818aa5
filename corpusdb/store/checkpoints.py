"""What a long command has finished so far, so that the same command can go on after an interruption.

A job is a digest of all that the work depends on, such as its signature. Results are JSON.
"""

import json
from collections.abc import Mapping
from typing import Any

from corpusdb.store.session import Session


def load(session: Session, job: int) -> dict[str, Any]:
    rows = session.rows("SELECT item, result FROM base_checkpoints WHERE job = $job", job=job)
    return {item: json.loads(result) for item, result in rows}


def save(session: Session, job: int, results: Mapping[str, Any]) -> None:
    session.insert("base_checkpoints", "job item result", [(job, item, json.dumps(r)) for item, r in results.items()])


def clear(session: Session, job: int) -> None:
    session.rows("DELETE FROM base_checkpoints WHERE job = $job", job=job)
