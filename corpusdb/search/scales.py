"""Whole numbers for a user's scores, whatever their scale.

The search compares whole numbers, so that sums which are equal tie, as 0.1 + 0.2 and 0.3 do. A user's scores may be
tiny, huge or far from 0, so no fixed number of decimals serves. Each text gets as many as its scores have and as fit.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array

_TABLE_DIGITS = 15  # a float has no more that are certain
_TOTAL_DIGITS = 13  # a sum of floats has noise in the last ones
_MOST_PLACES = 290  # a float cannot hold a much higher power of ten
_MOST_LEVELS, _MOST_PARTS_OF_A_GAP = 1000, 60


class DecimalTable:
    """The scores of pairs of units, as `digits` / 10 ** `places`, with the fewest places that lose nothing."""

    def __init__(self, table: Array) -> None:
        self._is_pair = ~np.eye(len(table), dtype=bool)
        self.places = min(_TABLE_DIGITS - 1 - _decade(abs(table).max()), _MOST_PLACES)
        self.digits = np.rint(table * 10.0**self.places).astype(np.int64)
        self._step = None if (self.digits % 10 == 0).all() else _common_step(self.digits[self._is_pair])
        if not self.digits.any():
            self.places = 0
        while self.digits.any() and (self.digits % 10 == 0).all():
            self.digits, self.places = self.digits // 10, self.places - 1

    def times(self, factor: Fraction) -> Array:
        """The scores times a factor, rounded to whole numbers."""
        factor /= Fraction(10) ** self.places
        if self._step:
            lowest = int(self.digits[self._is_pair].min())
            steps = np.rint((self.digits - lowest) / self._step).astype(np.int64)
            return (round(lowest * factor) + steps * round(Fraction(self._step) * factor)) * self._is_pair
        if factor.denominator == 1 and self.digits.any():
            return self.digits * int(factor)
        return np.rint(self.digits * float(factor)).astype(np.int64)


def _decade(value: float) -> int:
    return math.floor(math.log10(value)) if value else 0


def _common_step(digits: Array) -> float | None:
    """The step of a grid on which the values lie, if there is one.

    Thirds have no end in decimals. Rounded one by one, 1/3 + 1/3 would no longer tie with 2/3, as it does in steps.
    """
    levels = np.unique(digits - digits.min())
    gaps = np.diff(levels)
    gaps = gaps[gaps > 2]  # smaller ones are noise
    if not len(gaps) or len(levels) > _MOST_LEVELS:
        return None
    steps = np.rint(np.outer(np.arange(1, _MOST_PARTS_OF_A_GAP + 1), levels / gaps.min()))
    sizes = levels[-1] / steps[:, -1]
    fits = (abs(steps * sizes[:, None] - levels).max(axis=1) <= 2) & (sizes > 1e10)
    return float(sizes[fits.argmax()]) if fits.any() else None


class FloatingCode(NamedTuple):
    """Whole numbers that keep the order of a scorer's values, whose range nobody knows beforehand.

    Values are rounded to `digits` significant digits, and never more finely than 10 ** `exponent`. So a total that
    should be 0 ties with one that is.
    """

    digits: int
    exponent: int

    @classmethod
    def within(cls, width: int, examples: Array) -> "FloatingCode":
        """A code of at most `width` numbers, with room for values at least 50 decades above the usual example."""
        digits = min(_decade(width / 100), _TOTAL_DIGITS)
        usual = float(np.median(abs(examples[examples != 0]))) if examples.any() else 0
        exponent = _decade(usual) + 1 - digits if usual else -2 * digits
        return cls(digits, max(exponent, -_MOST_PLACES))

    @property
    def _decade_size(self) -> int:
        return 9 * 10 ** (self.digits - 1)

    def encode(self, values: Array) -> Array:
        sizes = abs(values)
        decades = np.floor(np.log10(np.maximum(sizes, 10.0 ** (self.exponent + self.digits - 1))))
        above = np.maximum(decades - (self.exponent + self.digits - 1), 0)
        codes = np.rint(sizes / 10.0 ** (self.exponent + above)) + above * self._decade_size
        return (np.sign(values) * codes).astype(np.int64)

    def decode(self, code: int) -> float:
        above = max((abs(code) - 10 ** (self.digits - 1)) // self._decade_size, 0)
        return math.copysign(float(f"{abs(code) - above * self._decade_size}e{self.exponent + above}"), code)
