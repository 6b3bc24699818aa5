"""Centering's features, which count units (Karamanis, Poesio, Mellish & Oberlander 2004).

The CB of a unit is the highest-ranked entity of the previous unit's CF list that is also in its own, and its CP
is the first of its own. After the first unit, each unit counts for:

    nocb          if it has no CB
    cheapness     if its CB is not the previous unit's CP
    coherence     if its CB differs from the previous unit's CB
    salience      if its CB is not its own CP
    continue      if it has a CB and violates neither coherence nor salience
    retain        if it violates salience only
    smooth_shift  if it violates coherence only
    rough_shift   if it violates both
    page_focus    if it has no CB and does not mention the text's page focus (our reconstruction)

`search/kernels/tables.py` counts them together with those of `grid.py`.
"""

from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import CF, FOCUS
from corpusdb.model import NEXT

_NAMES = ("nocb", "cheapness", "coherence", "salience", "continue", "retain", "smooth_shift", "rough_shift")

# The features that depend on the ranking within CF lists. A page focus that is not given is the commonest CP.
RANKED = frozenset({*_NAMES, "page_focus"} - {"nocb"})

FEATURES = [*(Feature(name, NEXT, (CF,)) for name in _NAMES), Feature("page_focus", NEXT, (CF, FOCUS))]
