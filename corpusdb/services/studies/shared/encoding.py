"""Running the encoder of a `--metric @FOLDER` on the texts that lack its scores, and storing them as a layer."""

from pathlib import Path
from typing import TYPE_CHECKING

from corpusdb.coherence.metrics import files
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.coherence.metrics.specs import named_file
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.search import memory
from corpusdb.services.corpus.annotate import AnnotationJob
from corpusdb.settings import Settings, as_list
from corpusdb.store import inventory, metrics
from corpusdb.store.inventory import Holding
from corpusdb.store.selection import Selection
from corpusdb.words import count, quoted

if TYPE_CHECKING:
    from corpusdb.models.encoder.network import Network


def add_missing_scores(
    workspace: Workspace, corpora: list[str], settings: Settings, text: str | None, dry_run: bool
) -> None:
    """`corpora` are one, or two that are paired by id. The encoder is loaded only if a text lacks its scores."""
    for spec in as_list(settings.metrics):
        if not isinstance(spec, str) or not (file := named_file(spec)):
            continue
        metric, path = files.from_file(*file), Path(file[0])
        if metric.encoder is None or not path.is_dir():
            continue
        waiting = lacking(workspace, corpora, settings, metric.encoder, text)
        if not any(waiting.values()):
            continue
        if dry_run:
            raise UsageError(
                f"Some texts lack the scores of {quoted(spec)}, and a dry run stores none. Run `score` with that "
                "--metric first."
            )
        from corpusdb.models.encoder import folders

        network = folders.load(path, metric.encoder, memory.available())
        for corpus, holdings in waiting.items():
            store_scores(workspace, corpus, holdings, network, metric)
        _remember(workspace, spec)


def lacking(
    workspace: Workspace, corpora: list[str], settings: Settings, feature: str, text: str | None = None
) -> dict[str, list[Holding]]:
    """For each corpus, the chosen texts that have sentences and lack the feature."""
    with workspace.store.reading() as session:
        against = corpora[1] if len(corpora) > 1 else None
        chosen = Selection(session, corpora[0], Settings(where=settings.where), against).corpora
        held = {corpus.name: inventory.of_feature(session, corpus, feature) for corpus in chosen}
    return {
        name: [one for one in holdings if one.has_sentences and not one.has_layer and text in (None, one.name)]
        for name, holdings in held.items()
    }


def store_scores(workspace: Workspace, corpus: str, texts: list[Holding], network: "Network", metric: Metric) -> None:
    from corpusdb.models.encoder.folders import Encoder

    assert metric.encoder
    workspace.store.check_writable()
    producer = f"the encoder fine-tuned on {metric.fitted_on}"
    run = AnnotationJob(workspace, corpus, metric.encoder, metric.encoder, producer, waiting=texts)
    run.compute(Encoder(network, metric.encoder, producer))
    if run.too_long:
        workspace.monitor.tell(
            f"Of {count(run.too_long, 'long sentence')}, the encoder read the beginning and the end."
        )


def _remember(workspace: Workspace, spec: str) -> None:
    """The database keeps the metric with its fingerprints, so that a study of the scores alone can warn too."""
    with workspace.store.writing() as session:
        for metric in metrics.undefined(session, metrics.resolve(session, [spec])):
            metrics.define(session, metric)
