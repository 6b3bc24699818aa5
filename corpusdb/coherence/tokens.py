"""Splitting sentences into words, one sentence at a time or many at once. Stored results depend on the rule."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Array

if TYPE_CHECKING:
    import pyarrow

# In ASCII, words can be split at everything that is no letter, digit or underscore, which is quicker than a search.
_TO_SPACES = re.sub(rb"\W", b" ", bytes(range(256))).lower()


def words_of(sentence: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    plain = unicodedata.normalize("NFC", sentence).lower()
    if plain.isascii():
        return plain.encode().translate(_TO_SPACES).decode().split()
    # Vowel signs, as in Hindi, belong to their word.
    marks = "".join(sorted(char for char in set(plain) if unicodedata.category(char).startswith("M")))
    return re.findall(rf"[\w{marks}]+", plain)


class Tokens(NamedTuple):
    """For each word of some sentences in turn, the number of its `sentence`, and of the `word` in `vocabulary`."""

    sentence: Array
    word: Array
    vocabulary: "pyarrow.Array"


@lru_cache(maxsize=1)  # word overlap and the plain measures ask for the same sentences in turn
def tokens_of(sentences: tuple[str, ...]) -> Tokens:
    """`words_of` for many sentences at once."""
    import pyarrow
    import pyarrow.compute as pc

    spaced = [
        sentence.encode().translate(_TO_SPACES) if sentence.isascii() else " ".join(words_of(sentence))
        for sentence in sentences
    ]
    pieces = pc.ascii_split_whitespace(pyarrow.array(spaced, pyarrow.large_string()))
    words = pieces.flatten().dictionary_encode()
    numbers = words.indices.to_numpy().astype(np.int64)
    is_word = numbers != pc.index(words.dictionary, "").as_py()  # a space at either end leaves an empty piece
    return Tokens(pc.list_parent_indices(pieces).to_numpy()[is_word], numbers[is_word], words.dictionary)
