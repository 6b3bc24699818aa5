"""Formulas, such as '2*nocb - 0.5*cosine, salience': sums of weighted features, compared left to right."""

import re
from decimal import Decimal
from fractions import Fraction

from corpusdb.coherence import features
from corpusdb.errors import InputError
from corpusdb.words import quoted

MAX_WEIGHT = 1_000_000
MAX_PARTS = 20
MAX_PLACES = 6

Weight = int | Fraction
Part = tuple[tuple[str, Weight], ...]  # one sum: features by name, with their weights

_TERM = re.compile(r"\s*([+-]?)\s*(?:([0-9]{1,320}(?:\.[0-9]{1,320})?|\.[0-9]{1,320})\s*\*?\s*)?([^\W\d]\w*)\s*")


def parse_formula(formula: str) -> tuple[Part, ...]:
    """A formula's parts. Whether its features exist is not checked here."""
    sums = formula.replace("\N{MINUS SIGN}", "-").split(",")
    if len(sums) > MAX_PARTS:
        raise InputError(f"The formula {quoted(formula)} has over {MAX_PARTS} parts. Use fewer.")
    return tuple(_parse_sum(text, formula) for text in sums)


def _parse_sum(text: str, formula: str) -> Part:
    weights: dict[str, Fraction] = {}
    at = 0
    while at < len(text) or not weights:
        term = _TERM.match(text, at)
        if term is None or (weights and not term[1]):
            where = f"at {quoted(text[at:].strip())}" if text[at:].strip() else "where a part is empty"
            raise InputError(
                f"The formula {quoted(formula)} cannot be read {where}. Write sums of weighted features, split by "
                "commas, such as '2*nocb - 0.5*shared, salience'."
            )
        sign, weight, feature = term[1], term[2], term[3].lower()
        weights[feature] = weights.get(feature, 0) + Fraction(sign + (weight or "1"))
        if not features.named(feature).any_scale:  # a user's scores may need any weight to count beside others
            _check_weight(weights[feature], formula)
        at = term.end()
    return tuple((name, simplest(weight)) for name, weight in weights.items())


def simplest(weight: Fraction) -> Weight:
    return int(weight) if weight.denominator == 1 else weight


def _check_weight(weight: Fraction, formula: str) -> None:
    if abs(weight) > MAX_WEIGHT:
        raise InputError(
            f"The formula {quoted(formula)} has a weight above {MAX_WEIGHT:,}. To let one feature "
            "outrank another, put a comma between them."
        )
    if (weight * 10**MAX_PLACES).denominator > 1:
        raise InputError(f"The formula {quoted(formula)} has a weight with over {MAX_PLACES} decimals. Round it.")


def spell_formula(parts: tuple[Part, ...]) -> str:
    """The one spelling of a formula."""
    return ", ".join(_spell_sum(part) for part in parts)


def _spell_sum(part: Part) -> str:
    spelt = ""
    for name, weight in part:
        if spelt:
            spelt += " - " if weight < 0 else " + "
        elif weight < 0:
            spelt = "-"
        if abs(weight) != 1:
            spelt += f"{Decimal(abs(weight.numerator)) / weight.denominator:f}*"
        spelt += name
    return spelt
