"""Features whose tables are stored: a user's own pair scores, and those that `annotate` makes.

cosine     the cosine of two neighbouring sentences' embeddings
surprisal  -log₂ P(b after a) + log₂ P(b alone), by a language model
"""

import re
from collections.abc import Sequence
from functools import partial

from corpusdb.coherence import layers
from corpusdb.coherence.features.feature import Feature
from corpusdb.model import NEXT, Evidence

LARGEST = 1e100  # of a score, whatever its sign, so that no sum or square overflows


def _table(name: str, text: Evidence) -> list[Sequence[float]]:
    assert text.scores is not None
    values = text.scores[name].values
    return [values[start : start + text.size] for start in range(0, len(values), text.size)]


def stored(name: str, scope: str | None = None) -> Feature:
    return Feature(name, scope, (layers.of_scores(name),), partial(_table, name), real=True, any_scale=True)


def encoder_name(digest: str) -> str:
    """The feature of an encoder that `fit` has fine-tuned."""
    return f"encoder_{digest[:8]}"


def is_encoder(name: str) -> bool:
    return re.fullmatch("encoder_[0-9a-f]{8}", name) is not None


FEATURES = [stored("cosine", NEXT), stored("surprisal", NEXT)]
