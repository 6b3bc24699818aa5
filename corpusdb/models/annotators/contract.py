"""What every annotator promises: from a text's sentences, one layer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.feature import RESOLUTION
from corpusdb.errors import InputError
from corpusdb.model import NEXT, PairScores, Text, TextMeasures
from corpusdb.models.annotators.loading import first_line
from corpusdb.words import quoted

Advance = Callable[[float], None]


def ignore(_amount: float) -> None:
    """An `Advance` for when nobody is watching."""


class Annotation(NamedTuple):
    """What a model made of one text: the text with new CF lists, a table of pair scores, or measures of the whole.

    `too_long` counts the sentences of which the model could read only the beginning.
    """

    layer: Text | PairScores | TextMeasures
    too_long: int


class Annotator(ABC):
    """A loaded model. It needs a sentence for every unit, and gives CF lists, a feature or fluency, as `gives` says.

    The listed order is usually the answer to a study, so a model whose layer scores orderings sees the sentences
    sorted by their wording, and never an id. Every model sees one text at a time: the last digits of its output depend
    on what shares its batch, and a text's values must not depend on the texts around it.
    """

    gives: str
    version: str | None = None  # the model's revision and precision, if its values depend on them
    extra: ClassVar[str]  # the optional dependencies that it needs
    default_model: ClassVar[str]

    def __init__(self, model: str, producer: str, memory: int) -> None:
        """Load `model`, which may take `memory` bytes. `producer` is what the layers will call it."""
        self.producer = producer

    @abstractmethod
    def annotate(self, text: Text, centering: Mapping[str, str], advance: Advance = ignore) -> Annotation:
        """`centering` has the corpus's parameters of Centering. `advance` is told of the `work` as it is done."""

    @staticmethod
    def work(units: int) -> int:
        """How long a text of so many units takes, relative to other texts."""
        return units

    @staticmethod
    def full_name(model: str) -> str:
        """The name under which the hub has the model that a user means."""
        return model

    @contextmanager
    def reporting_failure(self, text: Text) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, IndexError, ValueError) as error:  # a full GPU, or a token that the weights lack
            raise InputError(
                f"The model {quoted(self.producer)} failed on the text {quoted(text.id)} ({first_line(error)}). The "
                "texts before it are stored. Give another --model, or a smaller one if memory ran out."
            ) from error

    @staticmethod
    def rounded(values: Array) -> Array:
        """Further digits differ from one processor to another, and would only change the signature."""
        if not np.isfinite(values).all():
            raise ValueError("it gave NaN or infinity")
        return (values * RESOLUTION).round() / RESOLUTION + 0.0  # never -0.0


class PairAnnotator(Annotator):
    """A model that scores each sentence after each other one. `gives` is the name of the feature."""

    scope = NEXT

    @abstractmethod
    def table(self, sentences: list[str], advance: Advance) -> tuple[Array, int]:
        """The value of each pair [a, b], and how many of the sentences were too long."""

    def annotate(self, text: Text, centering: Mapping[str, str], advance: Advance = ignore) -> Annotation:
        by_id = [unit.sentence or "" for unit in sorted(text.units, key=lambda unit: unit.id)]
        with self.reporting_failure(text):
            table, too_long = self.table(sorted(by_id), advance)
            values = from_content_order(self.rounded(table), by_id)
        scores = PairScores(text.id, self.gives, self.scope, values.ravel().tolist(), self.producer, self.version)
        return Annotation(scores, too_long)


def from_content_order(table: Array, contents: Sequence[Any]) -> Array:
    """Turn a table over the sorted contents into one over the units as `contents` lists them, with a diagonal of 0.

    Only their ids could tell units of equal content apart, so they all get the values of the first.
    """
    first_place: dict[Any, int] = {}
    for place, content in enumerate(sorted(contents)):
        first_place.setdefault(content, place)
    places = [first_place[content] for content in contents]
    a, b = np.meshgrid(places, places, indexing="ij")
    second_copy = np.minimum(b + 1, len(contents) - 1)
    values = table[a, np.where(a == b, second_copy, b)]
    np.fill_diagonal(values, 0)
    return values
