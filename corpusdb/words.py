"""Small pieces of English for messages and reports."""

import difflib
import re
from collections.abc import Iterable


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 text', '1,300 texts'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """'a, b and c', cut short after `most` items."""
    names = [str(item) for item in items]
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {last} {names[-1]}"


def quoted(value: object) -> str:
    """A user's value in quotes, short enough for a message."""
    shown = repr(value)
    return shown if len(shown) <= 80 else f"{shown[:76]}...{shown[-1]}"


def suggestion(name: str, known: Iterable[str], most: int = 8) -> str:
    """A sentence that offers the nearest known name, or else the known names."""
    names = list(known)
    if not names:
        return "There are none yet."
    by_case = {other.lower(): other for other in names}
    close = difflib.get_close_matches(name.lower()[:200], by_case, n=1, cutoff=0.7)
    if close:
        return f"Did you mean {quoted(by_case[close[0]])}?"
    return f"Choose from {listing(names, most, 'or')}."


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts E2 before E10."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name)]


def article(noun: str) -> str:
    """A noun with `a` or `an` before it."""
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
