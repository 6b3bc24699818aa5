"""What every annotator promises: from a text's sentences, one layer, whatever order the units are listed in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import NEXT, PairScores, Text


class Annotation(NamedTuple):
    """What a model made of one text: the text with new CF lists, or a table of pair scores.

    `too_long` counts the sentences of which the model could read only the beginning.
    """

    layer: Text | PairScores
    too_long: int


class Annotator(ABC):
    """A loaded model. It needs a sentence for every unit, and gives the layer that `gives` names.

    The listed order is usually the answer to a study, so a model sees the sentences sorted by their wording,
    and never an id. It also sees one text at a time: the last digits of a neural model's output depend on
    what shares its batch, and a text's values must not depend on the texts around it.
    """

    gives: ClassVar[str]
    extra: ClassVar[str]  # the optional dependencies that it needs
    default_model: ClassVar[str]

    def __init__(self, model: str, producer: str, memory: int) -> None:
        """Load `model`, which may take `memory` bytes. `producer` is what the layers will call it."""
        self.producer = producer

    @abstractmethod
    def annotate(self, text: Text, centering: Mapping[str, str]) -> Annotation:
        """`centering` has the corpus's parameters of Centering."""

    @staticmethod
    def work(units: int) -> int:
        """How long a text of so many units takes, relative to other texts."""
        return units


class PairAnnotator(Annotator):
    """A model that scores each sentence after each other one. `gives` is the name of the feature."""

    @abstractmethod
    def table(self, sentences: list[str]) -> tuple[Array, int]:
        """The value of each pair [a, b], and how many of the sentences were too long."""

    def annotate(self, text: Text, centering: Mapping[str, str]) -> Annotation:
        by_id = [unit.sentence or "" for unit in sorted(text.units, key=lambda unit: unit.id)]
        by_wording = sorted(by_id)
        table, too_long = self.table(by_wording)
        values = _in_order_of(by_id, by_wording, table)
        return Annotation(PairScores(text.id, self.gives, NEXT, values.ravel().tolist(), self.producer), too_long)


def _in_order_of(wanted: list[str], by_wording: list[str], table: Array) -> Array:
    """Rearrange a table over the sorted sentences. Equal sentences get the very same values."""
    first_copy = np.array([by_wording.index(sentence) for sentence in wanted])
    a, b = np.meshgrid(first_copy, first_copy, indexing="ij")
    second_copy = np.minimum(b + 1, len(wanted) - 1)
    values = table[a, np.where(a == b, second_copy, b)]
    np.fill_diagonal(values, 0)
    return values
