"""What a part returns: tables, printed as the Markdown that docs/findings.md holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [_line(self.header), "|" + "---|" * len(self.header), *map(_line, self.rows)]
        return f"{self.title}\n\n" + "\n".join(lines)


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def rate(value: float) -> str:
    return f"{value:.2f}"


def share(value: float | None) -> str:
    """A τ, a κ or a proportion, without its leading zero."""
    if value is None:
        return "undefined"
    return f"{value:.3f}".replace("0.", ".", 1).replace("-", "−")


def p_value(p: float | None) -> str:
    return "< .001" if p is not None and p < 0.001 else share(p)


def counts(test: Any) -> str:
    """Of a sign test."""
    return f"{test.lower} / {test.greater} / {test.ties}"


def estimate(figure: Any) -> str:
    """One of `evaluate`'s means, with its 95% interval."""
    return f"{share(figure.mean)} [{share(figure.low)}, {share(figure.high)}]"


T = TypeVar("T")


def of_kind(kind: type[T], result: object) -> T:
    """The result of a command that returns another kind for each of its objectives."""
    assert isinstance(result, kind)
    return result


def ran(part: T | None) -> T:
    """A part of a result, which is None only if its step could not run."""
    assert part is not None
    return part
