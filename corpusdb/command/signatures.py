"""A result's signature: one line with everything that its figures depend on. Corpora appear by hash, not by name."""

from collections.abc import Iterator, Mapping, Sequence

from corpusdb.coherence import layers
from corpusdb.coherence.metrics.metric import ORDERING, Metric
from corpusdb.model import CENTERING, digest
from corpusdb.store import contents, corpora
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.version import __version__

_PROBED = 200  # texts on which a scorer's values are hashed


def ordered_parameters(centering: dict[str, str]) -> dict[str, str]:
    return {name: centering[name] for name in (*CENTERING, "split") if name in centering}


def signature(
    session: Session,
    studied: Sequence[Corpus],
    metrics: Sequence[Metric] = (),
    needs: Sequence[str] = (),
    options: Mapping[str, object] | None = None,
) -> str:
    """The signature of a study of these corpora. `needs` are the layers that it used."""
    fields = []
    for label, corpus in zip(("content", "against"), studied, strict=False):
        fields.append(f"{label}:{corpora.content_hash(session, corpus)}")
        fields += [f"{name}:{value}" for name, value in ordered_parameters(corpus.centering).items()]
        fields += _layers(session, corpus, needs)
    for metric in metrics:
        name = "" if metric.name == metric.formula else f"{metric.name}="
        formula = metric.formula.replace(" ", "") if metric.kind == ORDERING else metric.kind
        fields.append(f"{name}{formula}{_own_features(session, studied[0], metric)}")
    for name, value in (options or {}).items():
        fields.append(f"{name.replace('_', '-')}:{' '.join(str(value).splitlines())}")
    return " | ".join([*fields, f"corpusdb:{__version__}"])


def _layers(session: Session, corpus: Corpus, needs: Sequence[str]) -> Iterator[str]:
    """The models behind the layers, and a hash of those that the content's hash does not cover."""
    held = corpora.layers(session, corpus) if needs else {}
    for layer in layers.in_order(held.keys() & needs):
        producers, feature = ",".join(held[layer].producers), layers.stored_feature(layer)
        if feature or layer == layers.RELATIONS:
            yield f"{feature or layer}:{producers}#{held[layer].hash}"
        elif producers and layer == layers.CF:
            yield f"entities:{producers}"


def _own_features(session: Session, corpus: Corpus, metric: Metric) -> str:
    """A hash of what was learnt, and of the values that scorers give."""
    content = [feature.model.to_record() for feature in metric.own if feature.model]
    if metric.weights:
        content.append({cue: f"{weight:.4e}" for cue, weight in metric.weights.items()})
    if metric.call:
        content.append(probe(session, corpus, metric, _PROBED))
    return f"#{digest(*content) >> 31:08x}" if content else ""


def probe(session: Session, corpus: Corpus, metric: Metric, texts: int) -> list[list[str]]:
    """The values of a metric's scorers on a few orderings of some texts. Code has no hash, so these identify it."""
    from corpusdb.search import sampled
    from corpusdb.search.space import Space

    rows = sorted(corpora.text_rows(session, corpus).items())
    ids = [row.id for _, row in rows if row.units > 2][:texts]
    values = []
    for text in contents.load_scorable(session, ids, ()).values():
        space = Space(text.evidence)
        orders = sampled.draw(space, None, 4, 0)
        scorers = [feature for feature in metric.own if not feature.model]
        # Further digits differ from one processor to another.
        values += [[f"{total:.4e}" for total in space.totals(scorer, orders)] for scorer in scorers]
    return sorted(values)
