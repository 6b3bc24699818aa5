"""Features whose tables are stored: a user's own pair scores, and those that `annotate` makes.

cosine     the cosine of two neighbouring sentences' embeddings
surprisal  -log₂ P(b after a) + log₂ P(b alone), by a language model
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from corpusdb import layers
from corpusdb.features.feature import Feature
from corpusdb.model import NEXT, Evidence
from corpusdb.words import advice, count

LARGEST = 1e9  # of a stored value, whatever its sign
TINY = 0.00005  # real values are rounded to four places, so one up to this size counts as 0


def _table(name: str, text: Evidence) -> list[Sequence[float]]:
    assert text.scores is not None
    values = text.scores[name].values
    return [values[start : start + text.size] for start in range(0, len(values), text.size)]


def stored(name: str, scope: str | None = None) -> Feature:
    return Feature(name, scope, (layers.of_scores(name),), partial(_table, name), real=True)


def encoder_name(digest: str) -> str:
    """The feature of an encoder that `fit` has fine-tuned."""
    return f"encoder_{digest[:8]}"


def is_encoder(name: str) -> bool:
    return re.fullmatch("encoder_[0-9a-f]{8}", name) is not None


def rounding_warning(name: str, texts: Sequence[tuple[int, int]]) -> list[str]:
    """A warning if a tenth of a feature's scores round to 0, or all of some text's do.

    `texts` has for each text the number of its scores that are tiny, and of all its scores that are not 0.
    """
    lost, scores = sum(tiny for tiny, _ in texts), sum(total for _, total in texts)
    flat = sum(0 < tiny == total for tiny, total in texts)
    if not lost or (10 * lost < scores and not flat):
        return []
    ties = f", so that all orderings of {count(flat, 'text')} tie" if flat else ""
    return [
        f"Scores are rounded to four places, and {lost:,} of the {scores:,} scores of {name} round to 0{ties}."
        + advice(" If they are probabilities, ingest their logarithms; otherwise scale them up.")
    ]


FEATURES = [replace(stored("cosine", NEXT), similarity=True), stored("surprisal", NEXT)]
