"""Two versions of one text: what the new one takes over from the stored one, and how they differ."""

import json
from operator import attrgetter
from typing import Any

from corpusdb.formats.found import Found
from corpusdb.model import CORRECTED, Relation, Text, Unit, meta_json
from corpusdb.services.corpus.ingest.merging import successors
from corpusdb.words import listing, quoted


def completed(found: Found, old: Text, update: bool) -> Text:
    """A text with what its file does not say taken from the stored one."""
    text, silent = found.text, found.silent
    if _has_other_sentences(text, old):
        old = old._replace(relations=None)  # nothing that was said of the old sentences holds for these
    elif old.annotator and all(unit.cf is None for unit in text.units):
        text = _with_annotation(text, old)
    elif silent & {"cf", "fact", "mentions", "sentence"}:
        text = text._replace(units=_completed_units(text, old, silent))
        if "annotator" in silent:
            text = text._replace(annotator=annotator_after_edit(text, old))
    placed = {_without_places(unit): unit for unit in old.units if unit.mentions}
    text = text._replace(units=tuple(placed.get(unit, unit) for unit in text.units))
    for name in silent & {"ordered", "first", "page_focus", "document"}:
        text = text._replace(**{name: getattr(old, name)})
    if text.first is not None and text.first not in text.unit_ids:
        text = text._replace(first=None)
    # Only a record's own `meta` is all of it. Other files say nothing of fields that were added later.
    if not (update and found.own and "meta" not in silent):
        text = with_fields(text, old, text.meta, text.field_raters)
    if text.relations is None and old.relations is not None:
        text = text._replace(relations=_carried_relations(old.relations, text, old))
    return text


def _has_other_sentences(text: Text, old: Text) -> bool:
    """Whether most sentences of each version are not in the other, as they are in a text that grew or was cut short."""
    if successors.shared_wording(text, old) is not successors.sentence:
        return False
    kept = successors.of_units(text, old)
    return successors.is_replaced(old, kept) and successors.is_replaced(text, kept)


def _without_places(unit: Unit) -> Unit:
    """A unit as a file gives it that does not say where its mentions start."""
    return unit._replace(mentions=tuple(mention._replace(start=None) for mention in unit.mentions))


def _carried_relations(relations: tuple[Relation, ...], text: Text, old: Text) -> tuple[Relation, ...] | None:
    """Relations follow their units' wording, and else stay with their ids. They go if it is unclear where they hold."""
    kept = successors.of_units(text, old)
    if successors.shared_wording(text, old) and len(kept) == len(old.units) == len(text.units):
        return tuple(sorted(Relation(kept[a], kept[b], name) for a, b, name in relations))
    return relations if set(text.unit_ids) == set(old.unit_ids) and not moved(text, old) else None


def is_annotated_by_people(text: Text) -> bool:
    return text.annotator is None or text.annotator.endswith(CORRECTED)


def annotator_after_edit(new: Text, old: Text) -> str | None:
    """A model's CF lists count as people's work from their first correction on, so that no model overwrites it."""
    before, came_from = {unit.id: unit.cf for unit in old.units}, _came_from(new, old)
    is_corrected = any(unit.cf not in (None, before.get(came_from.get(unit.id, unit.id))) for unit in new.units)
    return f"{old.annotator}{CORRECTED}" if is_corrected and not is_annotated_by_people(old) else old.annotator


def _with_annotation(text: Text, old: Text) -> Text:
    """A model's entities stay while the sentences do. It saw them together, so one change outdates all."""
    before = {unit.id: unit for unit in old.units}
    if before.keys() != set(text.unit_ids):
        return text
    if any(unit.sentence and not _same_words(unit, before[unit.id]) for unit in text.units):
        return text
    return text._replace(units=tuple(before[unit.id] for unit in text.units), annotator=old.annotator)


def _came_from(new: Text, old: Text) -> dict[str, str]:
    """The former id of each unit whose sentence has moved. A CF list or a fact may be what is being corrected."""
    if successors.shared_wording(new, old) is not successors.sentence:
        return {}
    return {has: had for had, has in successors.of_units(new, old).items() if has != had}


def _completed_units(text: Text, old: Text, silent: frozenset[str]) -> tuple[Unit, ...]:
    by_id = {unit.id: unit for unit in old.units}
    came_from = _came_from(text, old)
    taken = set(came_from.values())
    units = []
    for unit in text.units:
        before = None if unit.id in taken else by_id.get(unit.id)
        if unit.id in came_from:  # the annotation follows its sentence
            before = by_id[came_from[unit.id]]
        units.append(_completed_unit(unit, before, silent) if before else unit)
    return tuple(units)


def _completed_unit(unit: Unit, before: Unit, silent: frozenset[str]) -> Unit:
    fact = before.fact if "fact" in silent else unit.fact
    cf = before.cf if "cf" in silent and fact == before.fact else unit.cf
    dropped = set(before.cf or ()) - set(cf or ())
    mentions = tuple(mention for mention in before.mentions if mention.entity not in dropped)
    sentence = before.sentence if "sentence" in silent or _same_words(unit, before) else unit.sentence
    return Unit(unit.id, fact.cf if cf is None and fact else cf, fact, sentence, mentions)


def _same_words(a: Unit, b: Unit) -> bool:
    return successors.sentence(a) == successors.sentence(b)


def with_fields(text: Text, old: Text, meta: str, raters: tuple[tuple[str, str], ...]) -> Text:
    """A text with the metadata of `old` and the further `meta`, some of which came only from these raters' rows.

    A field counts as its raters' until a row without a rater gives it too, or until it gets another value.
    """
    joined = _joined_meta(old.meta, meta)
    if not (raters or old.field_raters):
        return text._replace(meta=joined)
    before, given, after = map(json.loads, (old.meta, meta, joined))
    changed = {field for field in given if field not in before or before[field] != after[field]}
    anyones = (given.keys() - dict(raters).keys()) | (before.keys() - dict(old.field_raters).keys() - changed)
    pairs = {*raters, *((field, rater) for field, rater in old.field_raters if field not in changed)}
    return text._replace(meta=joined, field_raters=tuple(sorted(pair for pair in pairs if pair[0] not in anyones)))


def _joined_meta(old: str, new: str) -> str:
    """The fields of both. A stored value stays where the new one only spells it otherwise, as a table does."""
    if old == new or new == "{}":
        return old
    fields = json.loads(old)
    for name, value in json.loads(new).items():
        if name not in fields or not _same_value(fields[name], value):
            fields[name] = value
    return meta_json(fields)


def _same_value(a: Any, b: Any) -> bool:
    if isinstance(a, str) == isinstance(b, str):
        return a == b
    text, other = (a, b) if isinstance(a, str) else (b, a)
    return text.lower() == json.dumps(other)


def moved(new: Text, old: Text) -> dict[str, str]:
    """For each unit that seems to have what another id had, that id. The surest sign in both versions decides."""
    content = successors.shared_wording(new, old) or attrgetter("cf")
    before, after = ({unit.id: content(unit) for unit in text.units} for text in (old, new))
    lost = {had: unit for unit, had in before.items() if had and after.get(unit) != had}
    return {unit: lost[has] for unit, has in after.items() if has in lost and before.get(unit) != has}


def gains(new: Text, old: Text) -> list[str]:
    """What the new version has and the stored one lacks. That needs no --update."""
    fields = sorted(json.loads(new.meta).keys() - json.loads(old.meta).keys())
    found = [f"the new field {quoted(name)}" for name in fields]
    if old.relations is None and new.relations is not None:
        found.append("new relations")
    if {_without_places(unit) for unit in set(new.units) - set(old.units)} & set(old.units):
        found.append("the places of its mentions")
    return found


def differences(new: Text, old: Text) -> list[str]:
    """What the new version changes or takes away."""
    found = []
    if set(new.unit_ids) != set(old.unit_ids):
        found.append("its units")
    else:
        if new.unit_ids != old.unit_ids:
            found.append("the order of its units")
        before = {unit.id: unit for unit in old.units}
        if changed := [quoted(unit.id) for unit in new.units if before[unit.id] not in (unit, _without_places(unit))]:
            found.append(f"unit{'s' if len(changed) > 1 else ''} {listing(changed, 3)}")
    for name in ("ordered", "first", "page_focus", "document", "annotator"):
        if getattr(new, name) != getattr(old, name):
            found.append(f"`{name}`")
    fields = json.loads(new.meta)
    for name, value in json.loads(old.meta).items():
        if name not in fields or json.dumps(fields[name]) != json.dumps(value):
            found.append(f"the field {quoted(name)} of `meta`")
    if old.relations is not None and new.relations != old.relations:
        found.append("`relations`")
    return found
