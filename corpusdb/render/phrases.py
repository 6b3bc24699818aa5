"""Numbers, phrases and columns that several layouts share, as the papers print them."""

from collections.abc import Mapping, Sequence
from typing import Any

from corpusdb.model import ORIGINAL
from corpusdb.render.document import Column, Record, plain
from corpusdb.words import count, listing

CAUSES = {
    "too_short": "with fewer than two possible orderings",
    "no_reference": "without a reference",
    "no_complete_reference": "without a reference that has every unit and no tie",
    "fewer_than_two_references": "with fewer than two references",
    "different_first_units": "whose references begin differently",
    "too_long": "too long for exact BestOrders",
    "not_annotated": "with a unit that has no annotation",
    "no_roles": "without roles",
    "no_facts": "without facts",
    "no_sentences": "without a sentence for every unit",
    "no_relations": "without rhetorical relations",
    "no_scores": "without the pair scores that a metric needs",
    "not_in_both": "in only one of the corpora",
    "different_units": "whose units differ between the corpora",
    "not_ordered": "without a complete ordering by this orderer",
    "no_sizes": "that no reference has cut into sentences",
    "no_rating": "without a rating",
    "no_measure": "without a value that is needed",
    "no_group": "without a value for the field that groups them",
    "no_system": "that no system ordered",
}


def whole(number: int) -> str:
    return f"{number:,}"


def percent(value: float) -> str:
    """Two decimals, or a power of ten where those would hide the number."""
    return f"{value:.1e}" if 0 < value < 0.01 else f"{value:.2f}"


def rate_or_bound(rate: float, at_most: float | None) -> str:
    """A rate in percent; or, where sampling gives no more than an upper bound, that bound."""
    if at_most is None:
        return percent(rate)
    return f"under {at_most:.2g}" if at_most < 1 else f"under {percent(at_most)}"


def unit(value: float) -> str:
    """A value between -1 and 1, without the leading zero."""
    return f"{value:z.3f}".replace("0.", ".", 1) if abs(value) < 2 else f"{value:.3f}"


def p_value(p: float) -> str:
    return "<.001" if p < 0.001 else unit(p)


def p_phrase(p: float) -> str:
    return "p < .001" if p < 0.001 else f"p = {unit(p)}"


def interval(record: Record) -> str:
    return "" if record["low"] is None else f"[{unit(record['low'])}, {unit(record['high'])}]"


def number(value: float) -> str:
    """With up to four decimals, or with four digits if it is tiny or huge."""
    if value and not 0.001 <= abs(value) < 1e15:
        return f"{value:.4g}"
    return f"{value:z.4f}".rstrip("0").removesuffix(".")


def score(parts: Sequence[float]) -> str:
    spelt = [number(part) for part in parts]
    return spelt[0] if len(spelt) == 1 else f"({', '.join(spelt)})"


def left_out(causes: Mapping[str, int], what: str = "Texts left out") -> str:
    """A sentence that counts the texts left out by cause, with a space before it; or nothing."""
    if not causes:
        return ""
    return f" {what}: {listing((f'{n:,} {CAUSES[cause]}' for cause, n in causes.items()), 20)}."


def name_references(references: Sequence[str]) -> str:
    return "the original order" if list(references) == [ORIGINAL] else listing(references) or "none"


def about_texts(finding: Any, start: bool = True) -> str:
    """The opening of a study's report: its texts, their start, and the references."""
    texts = count(finding.texts, "text") + (f", start {finding.start}" if start else "")
    return f"{texts}. References: {name_references(finding.references)}."


def are(names: Sequence[str]) -> str:
    """'a is', 'a and b are'."""
    return f"{listing(names, 12)} {'is' if len(names) == 1 else 'are'}"


def group_name(value: object) -> str:
    return "(none)" if value is None else plain(value)


PAIR = Column("Pair", None, lambda test: f"{test['a']} vs {test['b']}", "w")
DIFFERENCE = Column("Difference", "difference", unit)
INTERVAL = Column("95% interval", None, interval)
P = Column("p", "p", p_value)
HOLM = Column("Holm", "p_holm", p_value, unless_same_as="p")  # as it is for a single test
FORMULA = Column("Formula", "formula", align="w", unless_same_as="metric")
