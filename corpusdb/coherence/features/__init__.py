"""What a metric can count or measure in an ordering, with one module for each family of features."""

import re

from corpusdb.coherence.features import (
    centering,
    entity_graph,
    grid,
    neighbours,
    precedence,
    relations,
    stored,
    word_overlap,
    words,
)
from corpusdb.coherence.features.feature import Feature
from corpusdb.errors import InputError
from corpusdb.words import quoted

# To add a feature, write its module and list it here.
_LISTED = [
    *centering.FEATURES,
    *grid.FEATURES,
    *precedence.FEATURES,
    *words.FEATURES,
    *neighbours.FEATURES,
    *word_overlap.FEATURES,
    *stored.FEATURES,
    *relations.FEATURES,
    *entity_graph.FEATURES,
]
FEATURES = {feature.name: feature for feature in _LISTED}

# The columns of the kernel that counts Centering's features and the grid's in one pass.
FUSED = tuple(feature.name for feature in (*centering.FEATURES, *grid.FEATURES))
_GROUPS = ("all", "centering", "grid")  # what `fit --features` calls several at once


def named(name: str) -> Feature:
    """A listed feature, or else a user's stored one."""
    return FEATURES.get(name) or stored.stored(name)


def own_name(name: str) -> str:
    """The name under which formulas know a user's feature. Like theirs, it has no letter case."""
    if not re.fullmatch(r"[^\W\d]\w{0,99}", name):
        raise InputError(
            f"{quoted(name)} cannot name a feature in a formula. Use letters, digits and _, beginning with a letter."
        )
    if name.lower() in FEATURES or name.lower() in _GROUPS:
        raise InputError(f"{quoted(name)} is the name of a built-in feature. Give yours another, such as my_{name}.")
    return name.lower()
