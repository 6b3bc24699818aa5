"""Ids for texts that have none: the file's name, and the text's number or, with --line-numbers, its line's."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from corpusdb.formats.intake import Intake
from corpusdb.words import quoted

_DOUBLE_SPACED = 4  # so many texts with equal gaps between them show a layout, and not missing texts
_REMEDY = "If other files name these texts by their lines, give --line-numbers."


def numbered_id(file_id: str, number: int, total: int) -> str:
    return f"{file_id}:{number}" if total > 1 else file_id


def counted(file_id: str, total: int) -> list[str]:
    return [file_id] if total == 1 else [f"{file_id}:{number}" for number in range(1, total + 1)]


@contextmanager
def by_line(lines: Sequence[int], blank: int | None, file: str, file_id: str, intake: Intake) -> Iterator[list[str]]:
    """Give an id for the text on each of `lines`. `blank` is the first blank line, if there is one.

    Afterwards, warn if that line has shifted an id that was used. An empty line is often a system's empty output,
    which a file of ratings counts.
    """
    by_lines = intake.options.line_numbers
    ids = [f"{file_id}:{line}" for line in lines] if by_lines else counted(file_id, len(lines))
    before = len(intake.texts)
    yield ids
    if not by_lines and (blank is None or len(lines) < 2 or blank > lines[-1]):
        return
    unnamed = {found.line for found in intake.texts[before:] if not found.own}
    if by_lines:
        intake.used.update(["line_numbers"] if unnamed else [])
    elif blank and (shifted := [at for at, line in enumerate(lines) if line > blank and line in unnamed]):
        if len(lines) >= _DOUBLE_SPACED and len({b - a for a, b in itertools.pairwise(lines)}) == 1 and blank > 1:
            intake.remarks[f"Double-spaced files, whose ids count texts and not lines: {{n}}. {_REMEDY}"] += 1
            return
        problem = (
            f"this line is blank and gets no id, so the text on line {lines[shifted[0]]} is {quoted(ids[shifted[0]])}. "
            f"Ids that are shifted: {len(shifted):,}."
        )
        intake.warn("shifted ids", f"{problem} {_REMEDY}", file, blank)


def first_gap(lines: Sequence[int]) -> int | None:
    """The first line that is not among these, if there is one before the last."""
    if not lines or lines[-1] == len(lines):
        return None
    return next(expected for expected, line in enumerate(lines, 1) if line != expected)
