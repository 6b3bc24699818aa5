"""Finding the items of a list in a text. Their numbers are no part of a unit, and would give its place away."""

import re
from typing import NamedTuple

_NUMBERED = (
    r"(?:(?i:step|sentence) +(?P<step>[0-9]{1,3}) *[.:)–—-]"
    r"|\(?(?P<number>[0-9]{1,3})(?:\.\)?|\))"
    r"|\(?(?P<letter>[a-z])[.)])"
)
_ON_ITS_LINE = re.compile(rf"^[ \t]*+(?:{_NUMBERED}|(?P<bullet>[-*+•‣◦▪●]))[ \t]++(?=\S)", re.MULTILINE)
_IN_A_LINE = re.compile(rf"(?<!\S){_NUMBERED} ++(?=\S)")
_MAY_BEGIN_A_LIST = re.compile(r"[ \t]*+(?:\(?[0-9]|\(?a[.)]|(?i:step|sentence) +[0-9])")
_AFTER_A_COLON = re.compile(r": +(?:Step 1|1[.)])")
_REFERENCE = re.compile(r"\b(?:Figs?|Eqs?|No|Sec|Ch|Vol|pp?)\. $")  # as in "Fig. 2. It shows"


class _Marker(NamedTuple):
    """What stands before an item. `number` is None for a bullet."""

    start: int
    end: int
    number: int | None
    is_letter: bool


def parts(text: str) -> tuple[list[str], int]:
    """The stretches of a text between the markers of its lists, and the number of those markers."""
    markers = _on_their_lines(text) if "\n" in text else []
    if len(markers) < 2 and (_MAY_BEGIN_A_LIST.match(text) or _AFTER_A_COLON.search(text)):
        markers = _in_a_line(text) or markers
    if not markers:
        return [text], 0
    starts, ends = [0, *(marker.end for marker in markers)], [*(marker.start for marker in markers), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)], len(markers)


def _marker(found: re.Match[str]) -> _Marker:
    digits, letter = found["step"] or found["number"], found["letter"]
    number = int(digits) if digits else ord(letter) - ord("a") + 1 if letter else None
    return _Marker(found.start(), found.end(), number, bool(letter))


def _on_their_lines(text: str) -> list[_Marker]:
    """A wrapped line may begin with a number or a dash by chance, so a marker needs another like it."""
    found = [_marker(marker) for marker in _ON_ITS_LINE.finditer(text)]
    bullets = sum(marker.number is None for marker in found)
    numbers = {(marker.is_letter, marker.number) for marker in found}

    def is_marker(marker: _Marker) -> bool:
        if marker.number is None:
            return bullets > 1
        if any((marker.is_letter, marker.number + step) in numbers for step in (-1, 1)):
            return True
        return not marker.is_letter and _is_after(text, marker, ".!?:")

    return list(filter(is_marker, found))


def _in_a_line(text: str) -> list[_Marker]:
    """Numbers that count up from the text's start or from a colon, and each begin a sentence."""
    markers: list[_Marker] = []
    lacks_stops = not re.search(r"\D[.!?](?!\S)", text.rstrip()[:-1])  # then only a number shows where an item ends
    for marker in map(_marker, _IN_A_LINE.finditer(text)):
        if not markers:
            if _is_after(text, marker, ":" if marker.number == 1 else ""):
                markers.append(marker)
        elif marker.number == (markers[-1].number or 0) + 1 and marker.is_letter == markers[-1].is_letter:
            is_reference = _REFERENCE.search(text, max(marker.start - 8, 0), marker.start)
            if (_is_after(text, marker, ".!?") and not is_reference) or (lacks_stops and text[marker.end].isupper()):
                markers.append(marker)
    if len(markers) == 1:  # "(1) says that" and "Step 1: a start" are sentences, and a splitter makes a unit of "1."
        return markers if re.fullmatch(r"\s*[0-9]+[.)] +", text[: markers[0].end]) else []
    return markers


def _is_after(text: str, marker: _Marker, stops: str) -> bool:
    """Whether one of the stops comes before a marker, or nothing does."""
    before = text[max(marker.start - 40, 0) : marker.start].rstrip().rstrip("\"'”’)")
    return not before or before[-1] in stops
