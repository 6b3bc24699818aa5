"""Mentions that are marked by opening and closing brackets, as in both CoNLL formats."""

from collections import defaultdict
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.words import quoted


class Bracketed(NamedTuple):
    """From token `start` to token `end`, both included. `head` counts its words from 1, and is 0 if unknown."""

    label: str
    start: int
    end: int
    line: int
    head: int


class Brackets:
    """Pairs a closing bracket with the latest open one of its label, so mentions may nest and cross."""

    def __init__(self) -> None:
        self._open: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._depth = 0
        self._closed: list[Bracketed] = []

    def open(self, label: str, token: int, line: int, head: int = 0) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            problem = f"more than the limit of {limits.NESTING} mentions are open. Check the closing brackets."
            raise InputError(problem, line=line)
        self._open[label].append((token, line, head))

    def close(self, label: str, token: int, line: int) -> None:
        if not self._open[label]:
            problem = f"a mention of {quoted(label)} is closed and was never opened. Add or remove a bracket."
            raise InputError(problem, line=line)
        start, first_line, head = self._open[label].pop()
        self._depth -= 1
        self._closed.append(Bracketed(label, start, token, first_line, head))

    def finish(self) -> list[Bracketed]:
        """All mentions, by their start and then the longer first."""
        if self._depth:
            line, label = min((line, label) for label, starts in self._open.items() for _, line, _ in starts)
            problem = f"a mention of {quoted(label)} opens here and is never closed. Add its closing bracket."
            raise InputError(problem, line=line)
        return sorted(self._closed, key=lambda mention: (mention.start, -mention.end))
