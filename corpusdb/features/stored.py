"""Features whose tables are stored: a user's own pair scores, and those that `annotate` makes.

cosine     the cosine of two neighbouring sentences' embeddings
surprisal  -log₂ P(b after a) + log₂ P(b alone), by a language model
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from corpusdb import layers
from corpusdb.features.feature import Feature
from corpusdb.model import NEXT, Evidence

LARGEST = 1e9  # of a stored value, whatever its sign


def _table(name: str, text: Evidence) -> list[Sequence[float]]:
    assert text.scores is not None
    values = text.scores[name].values
    return [values[start : start + text.size] for start in range(0, len(values), text.size)]


def stored(name: str, scope: str | None = None) -> Feature:
    return Feature(name, scope, (layers.of_scores(name),), partial(_table, name), real=True)


FEATURES = [replace(stored("cosine", NEXT), similarity=True), stored("surprisal", NEXT)]
