"""`ingest --patch`: the cells that an input fills, put into the stored text. A unit is known by its id alone."""

from corpusdb.errors import InputError
from corpusdb.formats.found import Found
from corpusdb.model import Text, Unit
from corpusdb.services.corpus.ingest.merging import versions
from corpusdb.words import quoted, suggestion


def patched(found: Found, old: Text) -> Text:
    cells = found.text
    if "unit" in found.silent and cells.unit_ids != old.unit_ids:
        raise InputError(
            f"nothing says which units of the text {quoted(old.id)} to patch. Give each unit's id, in a column `unit`."
        )
    units = {unit.id: unit for unit in old.units}
    for unit in cells.units:
        if unit.id not in units:
            raise InputError(
                f"the text {quoted(old.id)} has no unit {quoted(unit.id)} to patch. {suggestion(unit.id, units)} "
                "To add a unit, give the whole text with --update."
            )
        has_cf = "cf" not in found.silent and unit.id not in found.without_cf
        units[unit.id] = _patched_unit(units[unit.id], unit, has_cf)
    text = versions.with_fields(old._replace(units=tuple(units.values())), old, cells.meta, cells.field_raters)
    text = text._replace(annotator=versions.annotator_after_edit(text, old))
    for name in ("ordered", "first", "page_focus", "document", "relations", "annotator"):
        if name not in found.silent and getattr(cells, name) is not None:
            text = text._replace(**{name: getattr(cells, name)})
    return text


def _patched_unit(old: Unit, cells: Unit, has_cf: bool) -> Unit:
    # A CF list that only repeated the fact's arguments follows the fact, and one that someone ranked stays.
    follows_fact = cells.fact and old.cf in (None, old.fact and old.fact.cf)
    cf = cells.cf if has_cf or follows_fact or (cells.mentions and not cells.fact) else old.cf
    dropped = set(old.cf or ()) - set(cf or ())
    mentions = cells.mentions or tuple(mention for mention in old.mentions if mention.entity not in dropped)
    return Unit(old.id, cf, cells.fact or old.fact, cells.sentence or old.sentence, mentions)
