"""Features that count entities and ignore their ranking, after the entity grid (Barzilay & Lapata 2008).

    shared   an entity that is in a unit and in the one before it
    grid_so  such an entity that was the subject and is now an object; likewise for every two of s, o and x (other)

`search/kernels/tables.py` counts them together with those of `centering.py`.
"""

from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import CF, ROLES
from corpusdb.model import NEXT

ROLE_FEATURES = [Feature(f"grid_{before}{now}", NEXT, (CF, ROLES)) for before in "sox" for now in "sox"]
FEATURES = [Feature("shared", NEXT, (CF,)), *ROLE_FEATURES]
