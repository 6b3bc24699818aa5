"""What a feature is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from corpusdb.model import Evidence

RESOLUTION = 10_000  # the real values of our own features are rounded to four places


class Model(Protocol):
    """What `fit` has learnt for one feature. It is a frozen value, and goes into the metric's file."""

    @property
    def needs(self) -> tuple[str, ...]: ...

    @property
    def real(self) -> bool: ...

    def table(self, text: Evidence) -> Any: ...

    def to_record(self) -> Any: ...


@dataclass(frozen=True)
class Feature:
    """Something that a formula can weigh.

    Attributes:
        name: what formulas call it.
        scope: `next` sums a table [a, b] over neighbours, and `before` over all pairs with a anywhere before b.
            `whole` is any function of the ordering. None says that the stored table knows its scope.
        needs: the layers that a text must have.
        values: for `next` and `before`, takes a text and gives its table, as an array or nested lists. For
            `whole`, also takes an array with a row per ordering, and gives a value for each. It is None for
            Centering's features, which one kernel counts together.
        terms: takes some texts and an ordering of each, and gives for each the values that add up to its total. It is
            only for speed: without it, they are read from the whole table.
        tables: takes texts of one length, and gives their tables as one array. It too is only for speed.
        real: its values are not just small whole numbers.
        any_scale: its values are a user's, and may be of any size. They are kept as floats until a metric weighs them.
        leak: how the original order may have got into its values, for reports to say.
        load: for a feature that `fit` learns, makes its model from the record in a metric's file.
        model: that model, once the feature is part of a learnt metric.
    """

    name: str
    scope: str | None
    needs: tuple[str, ...]
    values: Callable[..., Any] | None = field(default=None, compare=False)
    real: bool = False
    any_scale: bool = False
    leak: str | None = None
    load: Callable[[Any], Model] | None = field(default=None, compare=False)
    model: Model | None = field(default=None, hash=False)
    terms: Callable[..., Iterable[Sequence[float]]] | None = field(default=None, compare=False)
    tables: Callable[[Sequence[Evidence]], Any] | None = field(default=None, compare=False)

    @property
    def resolution(self) -> int:
        """What its values are multiplied by to give whole numbers. Those of `any_scale` stay as they are."""
        return RESOLUTION if self.real and not self.any_scale else 1

    def learnt(self, model: Model) -> "Feature":
        return replace(self, needs=model.needs, values=model.table, real=model.real, model=model)


def real_value(total: float, divisor: int) -> float:
    """What a total stands for, without the noise that adding floats leaves in their last digits."""
    if isinstance(total, float):
        return float(f"{total / divisor:.14g}")
    return int(total) if divisor == 1 else int(total) / divisor
