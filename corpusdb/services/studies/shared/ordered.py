"""Texts in one given ordering each, measured a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corpusdb.coherence import measures
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.features.totals import totals
from corpusdb.store import contents, scores
from corpusdb.store.contents import Scorable
from corpusdb.store.session import Session

Column = list[float | None]  # a value for each text of a batch, or None where the text lacks what it needs

_PAGE_UNITS = 125_000  # that are in memory together
_BATCH_UNITS = 10_000  # that are measured together, since each of their words takes a place in several arrays


class Ordered(NamedTuple):
    """A text in one ordering, which `order` gives as the numbers of its units."""

    text_id: int
    text: Scorable
    orderer: str
    run: str | None
    order: list[int]


def batches(
    session: Session, ids: Sequence[int], needs: Sequence[str], orderers: Sequence[str]
) -> Iterator[list[Ordered]]:
    """Each text as the first of these orderers put it. A text that none of them ordered completely is passed over."""
    batch, size = [], 0
    for page in _pages(session, ids):
        orderings = contents.load_first_orderers(session, page, orderers)
        for text_id, text in contents.load_scorable(session, page, needs).items():
            numbers = {unit: at for at, unit in enumerate(text.unit_ids)}
            for orderer, run, units in orderings[text_id]:
                batch.append(Ordered(text_id, text, orderer, run, [numbers[unit] for unit in units]))
                size += len(units)
            if size >= _BATCH_UNITS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _pages(session: Session, ids: Sequence[int]) -> Iterable[list[int]]:
    """The texts in runs that are read at once. Each run costs a pass over the tables, so short texts come in many."""
    pages: dict[int, list[int]] = {}
    sizes, units = scores.sizes(session, ids), 0
    for text_id in ids:
        pages.setdefault(units // _PAGE_UNITS, []).append(text_id)
        units += sizes[text_id][0]
    return pages.values()


def feature_totals(batch: Sequence[Ordered], features: Sequence[Feature]) -> dict[str, Column]:
    """Each feature's totals times its resolution."""
    columns: dict[str, Column] = {feature.name: [None] * len(batch) for feature in features}
    by_layers: dict[frozenset[str], list[int]] = {}
    for at, each in enumerate(batch):
        by_layers.setdefault(frozenset(each.text.layers), []).append(at)
    for has, places in by_layers.items():
        supported = [feature for feature in features if has.issuperset(feature.needs)]
        texts, orders = [batch[at].text.evidence for at in places], [batch[at].order for at in places]
        _fill(columns, places, totals(supported, texts, orders))
    return columns


def plain_measures(batch: Sequence[Ordered]) -> dict[str, Column]:
    columns: dict[str, Column] = {name: [None] * len(batch) for name in measures.PLAIN}
    texts = {
        at: [sentences[unit] for unit in each.order]
        for at, each in enumerate(batch)
        if (sentences := each.text.evidence.sentences)
    }
    if texts:
        _fill(columns, list(texts), measures.plain(list(texts.values())))
    return columns


def _fill(columns: dict[str, Column], places: list[int], found: dict[str, list[float]]) -> None:
    for name, values in found.items():
        column = columns[name]
        for at, value in zip(places, values, strict=True):
            column[at] = value
