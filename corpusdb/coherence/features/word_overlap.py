"""How many words two neighbouring sentences share."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations, pairwise

from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import SENTENCES
from corpusdb.model import NEXT, Evidence

# English function words, and what is left of them after an apostrophe. Stored results depend on this list.
_FUNCTION_WORDS = """
    a an the this that these those some any no each every either neither both all few many much more most other
    another such i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves who whom whose which what when where why
    how there here am is are was were be been being have has had having do does did doing will would shall should
    can could may might must not and or but nor so yet if then than because while although though whether as about
    above across after against along among around at before behind below between beyond by down during for from in
    into of off on onto out over per since through to toward towards under until up upon via with within without
    also just only too very s t d m n ll re ve don doesn didn isn aren wasn weren hasn haven hadn wouldn couldn
    shouldn
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
# In ASCII, words can be split at everything that is no letter, digit or underscore, which is quicker than a search.
_TO_SPACES = bytes(code if re.match(rb"\w", bytes([code])) else ord(" ") for code in range(256))


def words_of(sentence: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    plain = unicodedata.normalize("NFC", sentence).lower()
    if plain.isascii():
        return plain.encode().translate(_TO_SPACES).decode().split()
    # Vowel signs, as in Hindi, belong to their word.
    marks = "".join({char for char in plain if unicodedata.category(char).startswith("M")})
    return re.findall(rf"[\w{marks}]+", plain)


def content_words(sentence: str) -> set[str]:
    return set(words_of(sentence)) - FUNCTION_WORDS


def word_overlap(text: Evidence) -> list[list[float]]:
    """|A ∩ B| / √(|A| |B|), where A and B are the sets of lower-cased content words of two sentences.

    This is the cosine of the two sets. It is 0 if either is empty. The choice of words is ours.
    """
    words = [content_words(sentence) for sentence in text.sentences or ()]
    table = [[0.0] * len(words) for _ in words]
    for (a, own), (b, other) in combinations(enumerate(words), 2):
        if shared := own & other:
            table[a][b] = table[b][a] = len(shared) / math.sqrt(len(own) * len(other))
    return table


def _of_neighbours(text: Evidence, order: Sequence[int]) -> list[float]:
    words = [content_words((text.sentences or ())[unit]) for unit in order]
    return [len(a & b) / math.sqrt(len(a) * len(b) or 1) for a, b in pairwise(words)]


FEATURES = [Feature("word_overlap", NEXT, (SENTENCES,), word_overlap, real=True, terms=_of_neighbours)]
