"""A user's own function of whole orderings, and the units as users' functions see them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.features.stored import LARGEST
from corpusdb.coherence.layers import UNITS
from corpusdb.errors import InputError, UsageError
from corpusdb.formats.names import spell_cf, spell_fact
from corpusdb.model import WHOLE, Evidence, Fact
from corpusdb.words import count, quoted

_ONE_AT_A_TIME = threading.Lock()  # texts are scored on several threads, and few models can be shared by them


class UnitView(str):
    """A unit's wording, as a string that also has its `sentence`, `cf` and `fact`.

    It has no id, since ids tend to give the original order away.
    """

    sentence: str | None
    cf: tuple[str, ...]
    fact: Fact | None

    @classmethod
    def of(cls, sentence: str | None, cf: Sequence[str] | None, fact: Fact | None) -> Self:
        view = cls(sentence or (spell_fact(fact) if fact else spell_cf(cf or ())))
        view.sentence, view.cf, view.fact = sentence, tuple(cf or ()), fact
        return view


def unit_views(text: Evidence) -> list[UnitView]:
    views = []
    for unit, cf in enumerate(text.cf_lists):
        fact = None
        if text.predicates and text.arguments:
            fact = Fact(str(text.predicates[unit]), tuple(text.arguments[unit]))
        views.append(UnitView.of(text.sentences[unit] if text.sentences else None, cf, fact))
    return views


@dataclass(frozen=True)
class Scorer:
    """A metric that is your own function of a whole ordering. Lower is better.

    Give it among `metrics=`. Formulas in the same call can use its name as a feature. Texts of up to 8 units are
    enumerated, and longer ones sampled, so choose `samples` to suit the function's speed. It is run anew in each
    call, on this machine.

    Args:
        name: what reports and formulas call it.
        function: takes a list of orderings, each a list of units, and gives a number for each. A unit is a string
            with its wording, and has `sentence`, `cf` and `fact` as well.

    Example:
        >>> def long_first(orderings):
        ...     return [sum(place * len(unit) for place, unit in enumerate(units)) for units in orderings]
        >>> db.compare("demo", metrics=[corpusdb.Scorer("long_first", long_first)], samples=1000)
    """

    name: str
    function: Callable[[list[list[UnitView]]], Any]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.function):
            raise UsageError("A Scorer takes a name and a function: Scorer('mine', function).")

    def _values(self, text: Evidence, orders: Array) -> Array:
        units = unit_views(text)
        batch = [[units[unit] for unit in order] for order in orders.tolist()]
        who = f"The scorer {quoted(self.name)}"
        try:
            with _ONE_AT_A_TIME:
                given = self.function(batch)
        except Exception as error:
            raise InputError(
                f"{who} raised {type(error).__name__} ({error}) on the text with {quoted(str(min(units)))}. It must "
                "take a list of orderings, each a list of units."
            ) from error
        try:
            values = np.asarray(given.tolist() if hasattr(given, "tolist") else list(given), float)
        except (TypeError, ValueError):
            values = np.empty(())
        if values.shape != (len(batch),):
            raise InputError(
                f"{who} was given {count(len(batch), 'ordering')}, and returned {quoted(given)}. Return one number "
                "for each."
            )
        if (wrong := values[~(abs(values) <= LARGEST)]).size:
            raise InputError(
                f"{who} returned {wrong[0]} on the text with {quoted(str(min(units)))}. Return finite numbers "
                f"between -{LARGEST:g} and {LARGEST:g}."
            )
        return values


def as_feature(scorer: Scorer, name: str) -> Feature:
    return Feature(name, WHOLE, (UNITS,), scorer._values, real=True, any_scale=True)
