"""A user's own function of pairs of units, run over a text and checked."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.scorer import UnitView
from corpusdb.coherence.features.stored import LARGEST
from corpusdb.errors import InputError
from corpusdb.model import Text
from corpusdb.models.annotators.contract import from_content_order
from corpusdb.words import count, quoted


@dataclass(frozen=True)
class PairFunction:
    """`function` takes two units and gives a number; or, with `batch`, takes a text's units and gives a matrix."""

    name: str
    function: Callable[..., Any]
    batch: bool

    def table(self, text: Text) -> Array:
        """The value of each pair [a, b], over the sorted unit ids."""
        by_id = [UnitView.of(u.sentence, u.cf, u.fact) for u in sorted(text.units, key=lambda unit: unit.id)]
        units = sorted(by_id, key=_content)
        table = np.zeros((len(units), len(units)))
        matrix = self._matrix(text, units) if self.batch and len(units) > 1 else None
        for a, first in enumerate(units):
            for b, second in enumerate(units):
                if a != b:
                    given = self._call(text, first, second) if matrix is None else matrix[a, b]
                    table[a, b] = self._number(given, text, first, second)
        return from_content_order(table, [_content(unit) for unit in by_id])

    def _call(self, text: Text, *arguments: object) -> Any:
        try:
            return _plain(self.function(*arguments))
        except Exception as error:
            takes = "With batch=True it takes a list of units" if self.batch else "It takes two units, (a, b)"
            raise self._fault(f"raised {type(error).__name__} ({error})", text, f"{takes}: mend it") from error

    def _matrix(self, text: Text, units: list[UnitView]) -> Array:
        size = len(units)
        given = self._call(text, list(units))  # a copy, which the function may sort or empty
        try:
            matrix = np.array(given, dtype=object)
        except (TypeError, ValueError):
            matrix = np.empty(())
        if matrix.shape != (size, size):
            what = f"an array of shape {matrix.shape}" if matrix.ndim > 1 else quoted(given)
            remedy = f"Return {size} rows of {size} numbers, with the score of a then b in row a, column b"
            raise self._fault(f"returned {what} for {count(size, 'unit')}", text, remedy)
        return matrix

    def _number(self, given: Any, text: Text, first: UnitView, second: UnitView) -> float:
        value = _plain(given)
        number = float(value) if isinstance(value, Decimal | Fraction) else value
        if isinstance(number, int | float) and -LARGEST <= number <= LARGEST:  # NaN fails the comparison
            return float(number)
        problem = f"returned {quoted(value)} for {quoted(str(first))} then {quoted(str(second))}"
        raise self._fault(problem, text, f"Return one finite number between -{LARGEST:g} and {LARGEST:g}")

    def _fault(self, problem: str, text: Text, remedy: str) -> InputError:
        return InputError(
            f"The function for {quoted(self.name)} {problem} in the text {quoted(text.id)}. {remedy}. "
            "Nothing was stored."
        )


def _content(unit: UnitView) -> tuple[object, ...]:
    return str(unit), unit.cf, unit.fact or ()


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's values as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value
