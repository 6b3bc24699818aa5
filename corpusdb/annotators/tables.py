"""Getting a table of pair scores from code that must not learn the units' listed order or their ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from corpusdb.arrays import Array


def from_content_order(table: Array, contents: Sequence[Any]) -> Array:
    """Turn a table over the sorted contents into one over the units as `contents` lists them, with a diagonal of 0.

    Only their ids could tell units of equal content apart, so they all get the values of the first.
    """
    first_place: dict[Any, int] = {}
    for place, content in enumerate(sorted(contents)):
        first_place.setdefault(content, place)
    places = [first_place[content] for content in contents]
    a, b = np.meshgrid(places, places, indexing="ij")
    second_copy = np.minimum(b + 1, len(contents) - 1)
    values = table[a, np.where(a == b, second_copy, b)]
    np.fill_diagonal(values, 0)
    return values
