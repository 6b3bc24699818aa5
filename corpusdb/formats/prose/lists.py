"""Finding the items of a list in a text. Their numbers are no part of a unit, and would give its place away."""

import re
from typing import NamedTuple

from corpusdb.formats.intake import Intake

_NUMBERED = r"""(?: (?i:step|sentence) [ ]+ (?P<step>[0-9]{1,3}) (?: [ ]*[.:)–—-] | (?=\s+[A-Z]) )
                  | [(\[]? (?P<number>[0-9]{1,3}) (?: \.\)? | [)\]:、] | [ ][-–—](?![ ]*[0-9]) )
                  | \(? (?P<letter>[a-zA-Z]) [.)] )"""
# The space after a marker may be missing, as in "1.Boil", and Markdown may set the marker in bold.
_MARKER = rf"(?:\*\*)? {_NUMBERED} (?:\*\*)? (?: \s++(?=\S) | (?<=[0-9][.)])(?=[A-Z][a-z]) | (?<=、) )"
_ON_ITS_LINE = re.compile(rf"^[ \t]*+ (?: {_MARKER} | [-*+•‣◦▪●] [ \t]++ (?=\S) )", re.MULTILINE | re.VERBOSE)
_IN_A_LINE = re.compile(rf"(?<!\S) {_MARKER}", re.VERBOSE)
_BULLET_IN_A_LINE = re.compile(r"(?<!\S)[•‣◦▪●] ++(?=\S)")
_MAY_BEGIN_A_LIST = re.compile(r"[ \t]*+(?:\*\*)?(?:[(\[]?[0-9]|\(?a[.)]|(?i:step|sentence) +[0-9])")
_AFTER_AN_INTRODUCTION = re.compile(r"[:.!?] +(?:Step 1|1[.)])")
_PLAIN_NUMBER = re.compile(r"\s*[0-9]+[.)]\s+")
_REFERENCE = re.compile(r"\b(?:Figs?|Eqs?|No|Sec|Ch|Vol|pp?)\. $")  # as in "Fig. 2. It shows"
_AT_THE_START = re.compile(rf"{_MARKER}(?=\S)", re.VERBOSE)
_TAKEN_OFF = "Items of lists, which were read without their numbers or bullets: {n}."


class _Marker(NamedTuple):
    """What stands before an item. `number` is None for a bullet."""

    start: int
    end: int
    number: int | None = None
    is_letter: bool = False


def without_numbers(sentences: list[str], intake: Intake) -> list[str]:
    """Sentences without the numbers that begin them, if those count up from the first or second sentence."""
    if len(sentences) < 2 or not _AT_THE_START.match(sentences[1]):
        return sentences
    found = {at: _marker(start) for at, start in enumerate(map(_AT_THE_START.match, sentences)) if start}
    numbers = [marker.number or 0 for marker in found.values()]
    first = 1 if found[1].is_letter else numbers[0]  # letters count from a, unlike the initials of two authors
    if len(numbers) < 2 or numbers != list(range(first, first + len(numbers))):
        return sentences
    intake.remarks[_TAKEN_OFF] += len(found)
    return [sentence[found[at].end :] if at in found else sentence for at, sentence in enumerate(sentences)]


def parts(text: str, intake: Intake) -> list[str]:
    """The stretches of a text between the markers of its lists."""
    markers = _on_their_lines(text) if "\n" in text else []
    if len(markers) < 2 and (_MAY_BEGIN_A_LIST.match(text) or _AFTER_AN_INTRODUCTION.search(text)):
        markers = _in_a_line(text) or markers
    if not markers and not text.isascii():
        markers = _bullets_in_a_line(text)
    if not markers:
        return [text]
    intake.remarks[_TAKEN_OFF] += len(markers)
    starts, ends = [0, *(marker.end for marker in markers)], [*(marker.start for marker in markers), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _marker(found: re.Match[str]) -> _Marker:
    if letter := found["letter"]:
        return _Marker(*found.span(), number=ord(letter.lower()) - ord("a") + 1, is_letter=True)
    digits = found["step"] or found["number"]
    return _Marker(*found.span(), number=int(digits) if digits else None)


def _on_their_lines(text: str) -> list[_Marker]:
    """A wrapped line may begin with a number, an initial or a dash by chance, so a marker needs another like it."""
    found = [_marker(marker) for marker in _ON_ITS_LINE.finditer(text)]
    bullets = sum(marker.number is None for marker in found)
    numbers = {(marker.is_letter, marker.number) for marker in found}

    def is_marker(marker: _Marker) -> bool:
        if marker.number is None:
            return bullets > 1
        if marker.is_letter:  # they must count up from a, unlike the initials of two authors
            return all((True, number) in numbers for number in range(1, max(marker.number, 2) + 1))
        if (False, marker.number - 1) in numbers or (False, marker.number + 1) in numbers:
            return True
        # The other items may be in other paragraphs.
        return _is_plain_number(text, marker) and _is_after(text, marker, ".!?:" if marker.number == 1 else ".!?")

    return list(filter(is_marker, found))


def _in_a_line(text: str) -> list[_Marker]:
    """Numbers that count up from the text's start or from an introduction, and each begin a sentence."""
    markers: list[_Marker] = []
    lacks_stops = not re.search(r"\D[.!?](?!\S)", text.rstrip()[:-1])  # then only a number shows where an item ends
    for marker in map(_marker, _IN_A_LINE.finditer(text)):
        is_reference = _REFERENCE.search(text, max(marker.start - 8, 0), marker.start)
        begins_sentence = _is_after(text, marker, ".!?") and not is_reference
        if not markers:
            is_introduced = _is_after(text, marker, ":") or (begins_sentence and text[marker.start] != "[")
            is_item = _is_after(text, marker, "") or (marker.number == 1 and is_introduced)
        else:
            is_next = marker.number == (markers[-1].number or 0) + 1 and marker.is_letter == markers[-1].is_letter
            is_item = is_next and (begins_sentence or (lacks_stops and text[marker.end : marker.end + 1].isupper()))
        if is_item:
            markers.append(marker)
    if len(markers) == 1 and not (_is_after(text, markers[0], "") and _is_plain_number(text, markers[0])):
        return []
    return markers


def _bullets_in_a_line(text: str) -> list[_Marker]:
    markers = [_Marker(*found.span()) for found in _BULLET_IN_A_LINE.finditer(text)]
    return markers if len(markers) > 1 and _is_after(text, markers[0], ".!?:") else []


def _is_plain_number(text: str, marker: _Marker) -> bool:
    """Whether a marker is one even on its own. "(1) says that" and "Step 1: a start" may well be sentences."""
    return bool(_PLAIN_NUMBER.fullmatch(text, marker.start, marker.end))


def _is_after(text: str, marker: _Marker, stops: str) -> bool:
    """Whether one of the stops comes before a marker, or nothing does."""
    before = text[max(marker.start - 40, 0) : marker.start].rstrip().rstrip("\"'”’)")
    return not before or before[-1] in stops
