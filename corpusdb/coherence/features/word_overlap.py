"""How many words two neighbouring sentences share."""

import math
from collections.abc import Sequence
from itertools import accumulate, combinations, pairwise

import numpy as np

from corpusdb.arrays import Array, distinct
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.layers import SENTENCES
from corpusdb.coherence.tokens import tokens_of, words_of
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


def _overlaps(sentences: Sequence[str], furthest: int) -> Array:
    """The overlap of each of many sentences with each of the next few, as [distance - 1, sentence]."""
    import pyarrow
    import pyarrow.compute as pc

    tokens, size = tokens_of(tuple(sentences)), len(sentences)
    is_function_word = pc.is_in(tokens.vocabulary, pyarrow.array(FUNCTION_WORDS)).to_numpy(zero_copy_only=False)
    # Two keys are within `furthest` of each other only if they are of one word. They then differ by the distance.
    stride = size + furthest
    keys = distinct((tokens.word * stride + tokens.sentence)[~is_function_word[tokens.word]])
    sentence = keys % stride
    shared = np.zeros((furthest, size))
    for step in range(1, furthest + 1):
        distance = keys[step:] - keys[:-step]
        near = np.flatnonzero(distance <= furthest)
        np.add.at(shared, (distance[near] - 1, sentence[near]), 1)
    words = np.maximum(np.bincount(sentence, minlength=stride), 1)
    return shared / np.sqrt(words[:size] * words[np.arange(size) + np.arange(1, furthest + 1)[:, None]])


def _tables(texts: Sequence[Evidence]) -> Array:
    size = texts[0].size
    overlaps = _overlaps([sentence for text in texts for sentence in text.sentences or ()], size - 1)
    tables, (a, b) = np.zeros((len(texts), size, size)), np.triu_indices(size, 1)
    tables[:, a, b] = tables[:, b, a] = overlaps[b - a - 1, size * np.arange(len(texts))[:, None] + a]
    return tables


def _of_neighbours(texts: Sequence[Evidence], orders: Sequence[Sequence[int]]) -> list[list[float]]:
    sentences = [(text.sentences or ())[unit] for text, order in zip(texts, orders, strict=True) for unit in order]
    [overlaps] = _overlaps(sentences, 1).tolist()
    return [overlaps[start : stop - 1] for start, stop in pairwise(accumulate(map(len, orders), initial=0))]


FEATURES = [Feature("word_overlap", NEXT, (SENTENCES,), word_overlap, real=True, terms=_of_neighbours, tables=_tables)]
