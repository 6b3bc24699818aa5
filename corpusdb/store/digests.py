"""The digests that tell whether a text or an ordering has changed.

Databases hold these. So each field is spelt out, and a new field of a model value changes none of them.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from json.encoder import encode_basestring_ascii as _quoted
from typing import NamedTuple

from corpusdb.coherence import layers
from corpusdb.model import Text, TextMeasures, Unit, digest, digest_of_json


def _unit(unit: Unit) -> list[object]:
    fact = [unit.fact.predicate, unit.fact.args] if unit.fact else None
    mentions = [[mention.entity, mention.role, mention.form] for mention in unit.mentions]
    return [unit.id, unit.cf, fact, unit.sentence, mentions]


def text_digest(text: Text) -> int:
    """Of all but the text's relations and annotator, which its layers cover."""
    units = [_unit(unit) for unit in text.units]
    return digest(text.id, units, text.ordered, text.first, text.page_focus, text.meta, text.document)


def ordering_digest(units: Sequence[str], positions: Sequence[int] | None, run: str | None) -> int:
    return _of_plain_ordering(tuple(units)) if positions is None and run is None else digest(units, positions, run)


_of_plain_ordering = lru_cache(maxsize=4096)(digest)  # short texts have few orderings between them


def measures_digest(measures: TextMeasures) -> int:
    return digest("measures", sorted(measures.values.items()), measures.wording)


def id_digest(text: Text) -> int:
    return digest("ids", text.id, sorted(text.unit_ids))


def of_bare_sentences(text: Text, ids: tuple[str, ...], sentences: Sequence[str]) -> tuple[int, int, dict[str, int]]:
    """`text_digest`, `id_digest` and `layers.digests` of a text that has these sentences, and no annotation.

    Large corpora consist of such texts. This spells the same JSON several times as fast, as it quotes each sentence
    once, and works out the rest once for all texts with the same unit ids.
    """
    units, sorted_ids, by_id = _frame(ids)
    name, quoted = _quoted(text.id), tuple(map(_quoted, sentences))
    about = _items(text.ordered, text.first, text.page_focus, text.meta, text.document)
    wording = ", ".join(quoted if by_id is None else [quoted[at] for at in by_id])
    of_layers = {
        layers.UNITS: digest_of_json(f'["units", {sorted_ids}, [{wording}]]'),
        layers.SENTENCES: digest_of_json(f'["sentences", {sorted_ids}, [{wording}]]'),
    }
    whole = digest_of_json(f"[{name}, [{units % quoted}], {about}]")
    return whole, digest_of_json(f'["ids", {name}, {sorted_ids}]'), of_layers


class _Frame(NamedTuple):
    units: str  # as `_unit` lists them, with %s for each sentence
    sorted_ids: str
    by_id: list[int] | None  # the units' places in the order of their ids, unless they stand in that order


@lru_cache(maxsize=256)
def _frame(ids: tuple[str, ...]) -> _Frame:
    units = ", ".join(f"[{_quoted(unit).replace('%', '%%')}, null, null, %s, []]" for unit in ids)
    by_id = sorted(range(len(ids)), key=ids.__getitem__)
    return _Frame(units, json.dumps(sorted(ids)), None if by_id == sorted(by_id) else by_id)


@lru_cache(maxsize=256)
def _items(*values: object) -> str:
    return json.dumps(values)[1:-1]
