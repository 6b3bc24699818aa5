"""What all the objectives of `fit` share: the request, and the storing of what was learnt."""

from collections.abc import Sequence
from typing import NamedTuple

from corpusdb.coherence.features.scorer import Scorer
from corpusdb.coherence.metrics import files as metric_files
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.workspace import Workspace
from corpusdb.files import StrPath, write_file
from corpusdb.settings import Settings
from corpusdb.store import checkpoints, metrics


class Request(NamedTuple):
    """The arguments of `fit`. `name` is free, and `export` can be written unless it is the folder of a `model`."""

    corpus: str
    name: str
    settings: Settings
    features: Sequence[str | Scorer]
    objective: str | None
    fold_by: str | None
    export: StrPath | None
    model: str | None
    epochs: int | None
    scale: str | None


def store_metric(workspace: Workspace, metric: Metric, export: StrPath | None, job: int | None = None) -> list[str]:
    """Store and export the metric, and clear the checkpoints of its `job`. A note says if its name meant another."""
    with workspace.store.writing() as session:
        metrics.check_name_is_free(session, metric.name)
        _, old = metrics.current(session).get(metric.name, (None, None))
        metrics.define(session, metric)
        if job is not None:
            checkpoints.clear(session, job)
        session.outcome = f"The metric {metric.name} was stored."
    if export is not None:
        write_file(export, metric_files.to_file(metric), workspace.store.path)
    if old is None or old == metrics.to_definition(metric):
        return []
    return [f"It takes the place of the earlier {metric.name}, which was {old.formula}."]
