"""The quick way through a table that has one whole text in each row, and at most an ordering beside it.

Large corpora come so. No rows need to be grouped, which is half of the work for any other table.
"""

from typing import Any

from corpusdb.formats import limits
from corpusdb.formats.found import Found, FoundOrdering
from corpusdb.formats.intake import Intake
from corpusdb.formats.prose import lists, sentences
from corpusdb.formats.records import metadata, texts, values
from corpusdb.formats.records.columns import Header
from corpusdb.formats.records.rows import Row
from corpusdb.garbage import drained
from corpusdb.model import Text, Unit

_COLUMNS = frozenset({"text", "sentences", "orderer", "ordering"})


def fits(rows: list[Row], header: Header, intake: Intake) -> bool:
    """Whether each row has a text of its own, and fills in all our columns."""
    if not header.has_sentences or header.shared or header.places or not _COLUMNS.issuperset(header.ours):
        return False
    if intake.options.patch or ("orderer" in header.ours and "ordering" not in header.ours):
        return False
    width = len({"text", *header.ours})
    are_filled = all(not fault and len(cells) == width and all(cells.values()) for _, cells, _, fault in rows)
    return are_filled and len({row.cells["text"] for row in rows}) == len(rows)


def read(rows: list[Row], header: Header, intake: Intake, file: str, from_cells: bool) -> None:
    by_text = {row.cells["text"]: [row] for row in rows} if header.others else {}
    fields = metadata.of_texts(by_text, header.others, intake, file, from_cells)
    left_out = metadata.not_kept(header.others, fields, rows)
    by_text.clear()
    has_id, silent = "text" in header.ours, sentences.unsaid_by(*header.ours)
    may_be_split = "split" in intake.parameters or "split" in intake.inherited
    for line, cells, _, _ in drained(rows):
        name, given = cells["text"], cells["sentences"]
        if not may_be_split and type(given) is list and _is_sound(given):
            intake.sentences += len(given)
            units = sentences.as_units(lists.without_numbers(given, intake))
            intake.texts.append(Found(_text(name, units, fields), file, line, has_id, None, silent))
        else:
            with intake.record("text", file, line):
                units = texts.sentence_units(given, intake, file, line)
                intake.add(Found(_text(name, units, fields), file, line, has_id, None, silent))
        if ordering := cells.get("ordering"):
            orderer = cells.get("orderer") or str(intake.options.orderer)
            listed = ordering if isinstance(ordering, str) else values.ordering(ordering)
            intake.orderings.append(FoundOrdering(name, orderer, listed, file, line))
    for column in left_out:
        metadata.leave_out(column, intake)


def _is_sound(given: list[Any]) -> bool:
    """Whether a list of sentences needs no trimming, and would pass every check."""
    try:
        is_trimmed = list(map(str.strip, given)) == given and all(given)
    except TypeError:  # an item is no text
        return False
    return is_trimmed and len(given) <= limits.UNITS and not sentences.may_hold_markup(given)


def _text(name: str, units: tuple[Unit, ...], fields: dict[str, dict[str, Any]]) -> Text:
    return Text(name, units, meta=values.meta(fields.pop(name))) if name in fields else Text(name, units)
