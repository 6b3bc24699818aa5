"""Cutting a long document into texts that can be ordered."""

import itertools

from corpusdb.errors import InputError
from corpusdb.model import Text
from corpusdb.words import quoted


def pieces(text: Text, split: str, paragraphs: frozenset[str] | None) -> list[Text]:
    """The paragraphs of a text, or its runs of `split` units. The last run holds what remains."""
    size = len(text.units)
    if split != "paragraph":
        starts = list(range(0, size, int(split)))
    elif paragraphs is not None:
        starts = [at for at, unit in enumerate(text.units) if at == 0 or unit.id in paragraphs]
    elif text.document is None:
        raise InputError(f"the text {quoted(text.id)} has no paragraph marks. Give --split a number of units.")
    else:
        starts = [0]
    document = text.document or text.id
    if len(starts) == 1:
        return [text._replace(document=document)]
    if not text.ordered:
        raise InputError(f"the text {quoted(text.id)} has no order to cut along. Ingest it without --split.")
    cut = []
    for number, (start, end) in enumerate(itertools.pairwise([*starts, size]), 1):
        piece = text._replace(id=f"{text.id}#{number}", units=text.units[start:end], document=document)
        if text.relations is not None:
            inside = set(piece.unit_ids)
            piece = piece._replace(relations=tuple(r for r in text.relations if r.a in inside and r.b in inside))
        cut.append(piece if text.first in piece.unit_ids else piece._replace(first=None))
    return cut
