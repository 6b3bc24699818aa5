"""The digests that tell whether a text or an ordering has changed.

Databases hold these. So each field is spelt out, and a new field of a model value changes none of them.
"""

from collections.abc import Sequence

from corpusdb.model import Text, Unit, digest


def _unit(unit: Unit) -> list[object]:
    fact = [unit.fact.predicate, unit.fact.args] if unit.fact else None
    mentions = [[mention.entity, mention.role, mention.form] for mention in unit.mentions]
    return [unit.id, unit.cf, fact, unit.sentence, mentions]


def text_digest(text: Text) -> int:
    """Of all but the text's relations and annotator, which its layers cover."""
    units = [_unit(unit) for unit in text.units]
    return digest(text.id, units, text.ordered, text.first, text.page_focus, text.meta, text.document)


def ordering_digest(units: Sequence[str], positions: Sequence[int] | None, run: str | None) -> int:
    return digest(units) if positions is None and run is None else digest(units, positions, run)


def id_digest(text: Text) -> int:
    return digest("ids", text.id, sorted(text.unit_ids))
