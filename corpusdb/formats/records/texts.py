"""Texts from rows: a row for each unit, or one with all the sentences."""

from collections.abc import Mapping
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import letter_case
from corpusdb.formats.found import NONE, Found, FoundDetails
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import parse_fact
from corpusdb.formats.prose import sentences
from corpusdb.formats.records import values
from corpusdb.formats.records.columns import CF_LABELS, UNKNOWN_CF, Header
from corpusdb.formats.records.positions import Placed, by_position
from corpusdb.formats.records.rows import Row, one_value, truth
from corpusdb.model import Relation, Text, Unit
from corpusdb.words import quoted

_CONTENT = frozenset({"sentence", "fact", "cf"})
_OF_WHOLE_TEXT = frozenset({"page_focus", "ordered", "first"})


def read(rows: list[Row], fields: dict[str, Any], header: Header, intake: Intake, file: str) -> None:
    """Read the text that these rows make up. `fields` are its metadata."""
    line, without_cf = rows[0].line, NONE
    silent = sentences.unsaid_by(*header.ours)
    if header.has_units:
        if CF_LABELS in header.ours:
            intake.remarks[
                "The column `cf_labels` is only for reading. Make corrections in `cf`, which takes labels too."
            ] += 1
        if file not in intake.exports:
            _refuse_totals(rows, intake)
        units = _units(rows, header, intake, file)
        if "sentence" not in header.ours:
            silent |= {"sentence"}
        if "cf" in header.ours:
            without_cf = frozenset(row.get("unit") for row in rows if not row.get("cf")) or NONE
    else:
        units = sentence_units(_sentences(rows, header), intake, file, line)
    ordered, first, focus = True, None, None
    if not _OF_WHOLE_TEXT.isdisjoint(header.ours):
        focus = one_value(rows, "page_focus") or None
        if focus in values.MISSING and not any(focus in (unit.cf or ()) for unit in units):
            focus = None
        ordered, first = truth(rows, "ordered") is not False, one_value(rows, "first") or None
    if intake.options.patch and not one_value(rows, "ordered"):
        silent |= {"ordered"}
    text = Text(rows[0].cells["text"], units, ordered, first, focus, values.meta(fields))
    found = Found(text, file, line, "text" in header.ours, None, silent, without_cf)
    letter_case.warn_of_entities(found, intake)
    intake.add(found)


def read_relations(rows: list[Row], intake: Intake, file: str) -> None:
    relations = {Relation(row.need("a"), row.need("b"), row.need("relation")) for row in rows}
    intake.details.append(FoundDetails(rows[0].get("text"), file, rows[0].line, relations=tuple(sorted(relations))))


def sentence_units(given: Any, intake: Intake, file: str, line: int) -> tuple[Unit, ...]:
    """The units of a record's `sentences`, which is a list or a string."""
    listed = sentences.list_in(given) if isinstance(given, str) else given
    if isinstance(given, str) and listed is None:
        return sentences.as_units(sentences.cut(given, intake, file, line))
    return sentences.as_units(sentences.as_given(values.sentence_list(listed), intake, file, line))


def _sentences(rows: list[Row], header: Header) -> Any:
    """A text may be spelt out again on the row of each rater or system."""
    first = rows[0]
    if len(rows) > 1 and not (header.has_orderings or header.has_ratings or header.has_scores or header.has_relations):
        problem = f"the text id {quoted(first.get('text'))} is repeated from line {first.line}."
        raise InputError(f"{problem} Rename one, or make an id of two fields with --query.", line=rows[1].line)
    first.need("sentences")
    return one_value(rows, "sentences")


def _refuse_totals(rows: list[Row], intake: Intake) -> None:
    """A row of totals below a table would be a text of one unit, of which nothing is known."""
    if len(rows) > 1 or intake.options.patch or any(map(rows[0].get, _CONTENT)):
        return
    name, unit = rows[0].get("text"), rows[0].get("unit")
    if name.lower().endswith(("total", "totals", "sum")) or (unit.isdecimal() and unit not in ("0", "1")):
        problem = f"the text {quoted(name)} has only this row, with no sentence, fact or CF list."
        raise InputError(f"{problem} If it is a row of totals or a remark, delete it.")


def _units(rows: list[Row], header: Header, intake: Intake, file: str) -> tuple[Unit, ...]:
    annotated = not intake.options.patch and any(row.get("cf") not in ("", UNKNOWN_CF) for row in rows)
    units: dict[str, tuple[Unit, Row]] = {}
    for number, row in enumerate(rows):
        try:
            unit_id = row.need("unit") if "unit" in header.ours else str(number)
            unit = _unit(unit_id, row, annotated, intake, file)
        except InputError as error:
            raise InputError(error.problem, line=row.line) from None
        same, other = units.setdefault(unit.id, (unit, row))
        # A unit may stand once for each person who orders or rates its text.
        if other is not row and (same != unit or all(other.get(who) == row.get(who) for who in ("orderer", "rater"))):
            problem = f"the unit id {quoted(unit.id)} is repeated from line {other.line}. Rename one of them."
            raise InputError(problem, line=row.line)
    are_orderers = header.has_orderings and ("ordering" not in header.ours or any(row.get("orderer") for row in rows))
    if are_orderers or not any(row.get("position") for row in rows):  # then the positions are not the original's
        return tuple([unit for unit, _ in units.values()])
    if intake.options.patch:
        intake.left_out["positions, since --patch keeps the order of the units"] += len(units)
        return tuple([unit for unit, _ in units.values()])
    positions = [Placed(unit.id, row.get("position"), row.line) for unit, row in units.values()]
    placed, faults = by_position(rows[0].get("text"), positions)
    if faults:
        raise faults[0]
    return tuple([units[one.unit][0] for one in placed])


def _unit(unit_id: str, row: Row, annotated: bool, intake: Intake, file: str) -> Unit:
    spelt, given, sentence = row.cells.get("fact"), row.cells.get("cf", ""), row.cells.get("sentence")
    fact = parse_fact(spelt) if spelt else None
    cf = fact.cf if fact else None
    if given not in ("", UNKNOWN_CF):
        cf = values.cf(given, intake, file)
    elif annotated and not fact and not given:
        cf = ()
        intake.remarks["Blank `cf` cells read as an empty CF list: {n}. Write ? for no annotation."] += 1
    return Unit(unit_id, cf, fact, sentence or None)


def refuse_divided(texts: Mapping[str, list[Row]], file: str) -> None:
    """Refuse a table in which a slip in one row's `text` would take that unit away from its text."""
    for first, name in letter_case.alike(texts):
        fewer, more = sorted((texts[first], texts[name]), key=len)
        if len(fewer) == 1 and not any(row.get("unit") == fewer[0].get("unit") != "" for row in more):
            problem = f"this row has the text {quoted(fewer[0].get('text'))}, and others {quoted(more[0].get('text'))}."
            raise InputError(f"{problem} Spell them alike, or give this text an id of its own.", file, fewer[0].line)
