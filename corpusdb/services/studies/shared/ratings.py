"""People's ratings on one scale, as the studies take them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError, NotFoundError
from corpusdb.model import Rating
from corpusdb.services.studies.shared.scales import choose_scale
from corpusdb.store import ratings
from corpusdb.store.ratings import Rated
from corpusdb.store.selection import Selection
from corpusdb.words import quoted, suggestion


def chosen_ratings(selection: Selection, scale: str | None, without: list[str]) -> tuple[str, list[Rating]]:
    """The scale, and its ratings."""
    scales, name = ratings.scales(selection.session, selection.corpus), quoted(selection.corpus.name)
    if not scales:
        which = "The corpus" if selection.corpus.only is None else "The part that --where keeps of"
        raise InputError(f"{which} {name} has no ratings. `ingest` a table with the columns `text` and `rating`.")
    scale = choose_scale(scale, scales, name, "ratings")
    rated = ratings.on_scale(selection.session, selection.corpus, scale)
    raters = sorted({rating.rater for rating in rated} - {""})
    for rater in without:
        if rater not in raters:
            raise NotFoundError(f"These ratings of {name} have no rater {quoted(rater)}. {suggestion(rater, raters)}")
    return scale, [rating for rating in rated if rating.rater not in without]


def of_written_texts(rated: list[Rating], corpus: str) -> tuple[list[Rating], list[str]]:
    """The ratings that a number for a whole text can be set against, and a note if there are others."""
    kept = [rating for rating in rated if rating.is_as_written]
    if not (others := len(rated) - len(kept)):
        return kept, []
    if not kept:
        raise InputError(
            f"All ratings of {quoted(corpus)} are of other orderings than the written ones, and fields and models of "
            "ratings judge texts as they were written. Use `correlate` with metrics of orderings alone."
        )
    return kept, [f"Ratings left out, since they are of other orderings than the written ones: {others:,}."]


class Rater(NamedTuple):
    """One rater's ratings of the texts that someone else rated too, beside the mean of those others."""

    texts: Array
    own: Array
    others: Array


def by_text(rated: list[Rated], texts: Sequence[str]) -> tuple[Array, list[Rater]]:
    """Each text's mean rating, and the raters who have a name and share a text."""
    values: dict[str, list[float]] = defaultdict(list)
    for rating in rated:
        values[rating.text].append(rating.rating)
    totals, number = {text: math.fsum(own) for text, own in values.items()}, {text: at for at, text in enumerate(texts)}
    shared = defaultdict(list)
    for text, rater, value in rated:
        if rater and len(values[text]) > 1:
            shared[rater].append((number[text], value, (totals[text] - value) / (len(values[text]) - 1)))
    raters = [Rater(*map(np.array, zip(*rows, strict=True))) for _, rows in sorted(shared.items())]
    return np.array([totals[text] / len(values[text]) for text in texts]), raters
