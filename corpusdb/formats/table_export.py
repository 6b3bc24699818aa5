"""A corpus as the rows of our tables, and the blank sheet that an expert fills in."""

import hashlib
from collections.abc import Iterable, Mapping

from corpusdb.formats.names import spell_cf, spell_fact, spell_ordering
from corpusdb.formats.table import EMPTY_CF, ORDERING_COLUMNS, SHEET_COLUMNS, STAYS_FIRST, UNIT_COLUMNS, UNKNOWN_CF
from corpusdb.model import Ordering, Text, Unit, digest

Rows = list[list[object]]

_CONSONANTS = "bcdfghjkmnpqrstvwxz"  # neither words nor numbers come of these


def _cf_cell(unit: Unit) -> str | None:
    if unit.fact and unit.cf == unit.fact.cf:
        return None
    return UNKNOWN_CF if unit.cf is None else spell_cf(unit.cf) or EMPTY_CF


def unit_rows(texts: Iterable[Text]) -> Rows:
    rows: Rows = [list(UNIT_COLUMNS)]
    for text in texts:
        about = [text.page_focus, text.first, str(text.ordered).lower()]
        for unit in text.units:
            rows.append([text.id, unit.id, unit.fact and spell_fact(unit.fact), _cf_cell(unit), unit.sentence, *about])
    return rows


def ordering_rows(orderings: Iterable[Ordering]) -> Rows:
    rows: Rows = [[o.text, o.orderer, o.kind, str(o.anonymous).lower(), spell_ordering(o.units)] for o in orderings]
    return [list(ORDERING_COLUMNS), *rows]


def joined(units: Rows, orderings: Rows) -> Rows:
    """Both tables under one header, for a single file. They share only the first column."""
    gap, tail = [None] * (len(units[0]) - 1), [None] * (len(orderings[0]) - 1)
    rows: Rows = [[*row, *tail] for row in units[1:]]
    return [units[0] + orderings[0][1:], *rows, *([row[0], *gap, *row[1:]] for row in orderings[1:])]


def code(text: str, unit: str) -> str:
    """The id that a unit has on a blank sheet. Sheets may be out for months, so this must never change."""
    return "".join(_CONSONANTS[byte % 19] for byte in hashlib.blake2b(f"{text}\n{unit}".encode()).digest()[:8])


def wording(unit: Unit) -> str:
    """The best that can be shown of a unit."""
    return unit.sentence or (spell_fact(unit.fact) if unit.fact else spell_cf(unit.cf or ()))


def blank_rows(texts: Iterable[Text], firsts: Mapping[str, str | None], orderer: str, seed: int) -> Rows:
    """Each text's units in an order of the orderer's own, after the one that stays first."""
    rows: Rows = [list(SHEET_COLUMNS)]
    for text in texts:
        first = firsts.get(text.id)
        for _, _, unit in sorted((u.id != first, digest(seed, orderer, text.id, u.id), u) for u in text.units):
            fixed = [1, STAYS_FIRST] if unit.id == first else [None, None]
            rows.append([text.id, orderer, code(text.id, unit.id), wording(unit), *fixed])
    return rows
