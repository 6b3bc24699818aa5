"""An order of a text's units that owes nothing to how they were listed or named. Seeded draws start from it."""

from collections.abc import Callable, Sequence

from corpusdb.arrays import Array
from corpusdb.coherence.features import FUSED
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import CF
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import WHOLE, Evidence

Content = list[tuple[object, ...]]


def by_content(text: Evidence, metric: Metric | None, table_of: Callable[[Feature], Array]) -> list[int]:
    """CF lists decide first, unless the metric does not use them: its results must not change when they are added."""
    keys: list[Sequence[object]] = []
    if metric is None or CF in metric.needs:
        keys.append([tuple(cf) for cf in text.cf_lists])
        keys.append([tuple(roles or ()) for roles in text.roles or ()])
        keys.append(text.predicates or ())
    keys += [text.sentences or (), text.predicates or (), [tuple(args) for args in text.arguments or ()]]
    content: Content = list(zip(*filter(None, keys), strict=True)) or [()] * text.size
    if metric is not None and len(set(content)) < len(content):
        for name, feature in sorted(metric.features.items()):
            if name not in FUSED and feature.scope != WHOLE:
                content = _told_apart(content, table_of(feature))
    return sorted(range(len(content)), key=content.__getitem__)


def _told_apart(content: Content, table: Array) -> Content:
    """Units that read alike may still differ in their pair scores or relations."""
    rows, columns = table.tolist(), table.T.tolist()
    keys = [(own, sorted(zip(content, rows[unit], columns[unit], strict=True))) for unit, own in enumerate(content)]
    ranked = sorted(keys)
    return [(ranked.index(own),) for own in keys]
