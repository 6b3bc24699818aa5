"""Metrics: formulas over features, the seven that are built in, and precedence tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from corpusdb.errors import InputError
from corpusdb.model import EXP, ORIGINAL, RB
from corpusdb.words import quoted, suggestion

UNIT_FEATURES = (
    "nocb", "cheapness", "coherence", "salience", "continue", "retain", "smooth_shift", "rough_shift",
    "page_focus",
)  # fmt: skip
GRID_FEATURES = tuple(f"grid_{before}{now}" for before in "sox" for now in "sox")
FEATURES = (*UNIT_FEATURES, "shared", *GRID_FEATURES)
PRECEDENCE = "precedence"  # the one term that is not a feature: it needs a learnt table
MAX_WEIGHT = 1_000_000
MAX_PARTS = 20

Part = tuple[tuple[str, int], ...]

_TERM = re.compile(r"\s*([+-]?)\s*(?:([0-9]{1,30})\s*\*?\s*)?([A-Za-z_]\w*)\s*")


@dataclass(frozen=True)
class Precedence:
    """What it costs to put one predicate before another, anywhere in a text.

    `pairs[a, b]`, with a < b, is the cost of a before b, or minus the cost of b before a. Any other pair
    backs off to the difference of its `lateness`, which is 0 (the middle) for an unseen predicate.
    """

    lateness: Mapping[str, int]
    pairs: Mapping[tuple[str, str], int]

    def cost(self, before: str | None, after: str | None) -> int:
        a, b = before or "", after or ""
        sign, pair = (1, (a, b)) if a < b else (-1, (b, a))
        if pair in self.pairs:
            return max(0, sign * self.pairs[pair])
        return max(0, self.lateness.get(a, 0) - self.lateness.get(b, 0))


@dataclass(frozen=True)
class Metric:
    """Sums of weighted features, compared left to right. Lower is better.

    A learnt metric also has `seen`, the fingerprints of the texts that it was fitted on.
    """

    name: str
    parts: tuple[Part, ...]
    precedence: Precedence | None = None
    fitted_on: str | None = None
    seen: frozenset[int] = field(default=frozenset(), repr=False)

    @cached_property
    def formula(self) -> str:
        return ", ".join(_spell(part) for part in self.parts)

    @cached_property
    def features(self) -> frozenset[str]:
        return frozenset(feature for part in self.parts for feature, _ in part)

    @property
    def uses_focus(self) -> bool:
        return "page_focus" in self.features

    @property
    def uses_roles(self) -> bool:
        return not self.features.isdisjoint(GRID_FEATURES)

    @property
    def uses_predicates(self) -> bool:
        return PRECEDENCE in self.features


def _spell(part: Part) -> str:
    terms = [f"{'-' if w < 0 else '+'} {'' if abs(w) == 1 else f'{abs(w)}*'}{name}" for name, w in part]
    spelt = " ".join(terms)
    return spelt[2:] if spelt[0] == "+" else f"-{spelt[2:]}"


def parse_formula(formula: str, with_precedence: bool = False) -> tuple[Part, ...]:
    """The parts of a formula such as '2*nocb - shared, salience'."""
    known = (*FEATURES, PRECEDENCE) if with_precedence else FEATURES
    sums = formula.replace("\N{MINUS SIGN}", "-").split(",")
    if len(sums) > MAX_PARTS:
        raise InputError(f"The formula {quoted(formula)} has over {MAX_PARTS} parts. Use fewer.")
    return tuple(_parse_sum(text, formula, known) for text in sums)


def _parse_sum(text: str, formula: str, known: tuple[str, ...]) -> Part:
    weights: dict[str, int] = {}
    at = 0
    while at < len(text) or not weights:
        term = _TERM.match(text, at)
        if term is None or (weights and not term[1]):
            where = f"at {quoted(text[at:].strip())}" if text[at:].strip() else "where a part is empty"
            raise InputError(
                f"The formula {quoted(formula)} cannot be read {where}. Write sums of features with "
                "whole-number weights, split by commas, such as '2*nocb - shared, salience'."
            )
        sign, weight, feature = term[1], term[2], term[3].lower()
        if feature not in known:
            advice = suggestion(feature, known, len(known))
            raise InputError(f"The formula {quoted(formula)} has the unknown feature {feature!r}. {advice}")
        weights[feature] = weights.get(feature, 0) + int(sign + (weight or "1"))
        if abs(weights[feature]) > MAX_WEIGHT:
            raise InputError(
                f"The formula {quoted(formula)} has a weight above {MAX_WEIGHT:,}. To let one feature "
                "outrank another, put a comma between them."
            )
        at = term.end()
    return tuple(weights.items())


_BASE = {
    "NOCB": "nocb",
    "CHEAP": "cheapness",
    "KP": "nocb + cheapness + coherence + salience",
    "BFP": "-continue, -retain, -smooth_shift, -rough_shift",
}
_FORMULAS = {f"M.{name}": formula for name, formula in _BASE.items()} | {
    f"PF.{name}": f"page_focus, {_BASE[name]}" for name in ("NOCB", "KP", "BFP")
}
BUILT_IN = {name: Metric(name, parse_formula(formula)) for name, formula in _FORMULAS.items()}
RESERVED = frozenset({ORIGINAL, EXP, RB, *BUILT_IN})


def check_metric_name(name: str) -> None:
    if not name.strip() or name != name.strip() or "=" in name or name[0] == "@" or not name.isprintable():
        raise InputError(f"{quoted(name)} cannot name a metric. Use printable text without '=' or a first '@'.")
    if name in RESERVED or name == "all" or name.upper() in BUILT_IN:
        raise InputError(f"The name {name!r} is reserved. Give your metric another.")
