"""Where an ordering is cut into sentences: as sizes in a cell, or as a plan with `<SNT>` tags or a line a sentence."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats.found import Listed
from corpusdb.formats.names import MISSING, parse_list
from corpusdb.formats.orderings.answer_lists import LIST_MARK
from corpusdb.model import Sizes, Text
from corpusdb.words import quoted

_TAG = re.compile(r"</?SNT>", re.I)
_BETWEEN_SENTENCES = re.compile(r"</SNT>\s*<SNT>", re.I)
_SENTENCE_LABEL = re.compile(r"\W*sentence [0-9]+\W*?[:.]\**", re.I)
_LEAD_IN = re.compile(r"^[\w ]{1,30}:\s")
_SIZE = re.compile(r"0*([1-9][0-9]{0,8})(?:\.0|L)?")
_WRAPPER = re.compile(r"""^(?:c|array)(?=\()|[\[\](){}"']""")


def parse_sizes(value: object) -> Sizes | None:
    """The sizes in a list, or in a cell such as `2 1 3`, `2,1,3`, `2|1|3` or `[2, 1, 3]`. None if it is empty."""
    cell = "" if value is None else str(value)
    if cell in MISSING:
        return None
    sizes = [_SIZE.fullmatch(item) for item in re.split(r"[\s,;|+]+", _WRAPPER.sub(" ", cell)) if item]
    if not all(sizes) or cell.count("[") > 1:
        raise InputError(
            f"`sentence_sizes` is {quoted(cell)}. Write how many units each sentence has, as whole numbers from 1 up, "
            "such as 2 1 3."
        )
    return tuple([int(size[1]) for size in sizes if size]) or None


class Cuts(NamedTuple):
    """`line_sizes` says how many units each line has, whether or not the lines are sentences."""

    sentence_sizes: Sizes | None = None
    line_sizes: Sizes | None = None


def cuts_of(given: Listed, units: Sequence[str], text: Text, units_of: Callable[[Listed], Sequence[str]]) -> Cuts:
    """The sentences of an answer whose ordering is `units`. `units_of` reads one sentence of it."""
    # Units that a plan cannot tell apart were drawn by lot, and a sentence that is read alone would draw again.
    alike = {unit.id: unit.fact.predicate if unit.fact else unit.sentence or unit.id for unit in text.units}

    def sizes_of(sentences: Sequence[Listed]) -> Sizes | None:
        contents = [tuple(alike.get(unit, "") for unit in units_of(sentence)) for sentence in sentences]
        return _last_run(contents, [alike[unit] for unit in units])

    if has_tags(given):
        return Cuts(sizes_of(between_tags(given)))
    if any(unit.fact for unit in text.units):
        if sizes := sizes_of(_labelled_sentences(str(given))):
            return Cuts(sizes)
    elif any(unit.sentence for unit in text.units) and re.search(r"[^\W\d]{3}", str(given)):
        return Cuts()  # where units are sentences, lines with words are paragraphs or remarks
    sizes = sizes_of(_lines_of(str(given)))
    # All the units on one line, or each on its own, are how any ordering is written.
    return Cuts(sizes if 1 < len(sizes or ()) < len(units) else None, sizes)


def has_tags(given: Listed) -> bool:
    return bool(_TAG.search(given if isinstance(given, str) else " ".join(given)))


def without_tags(given: Listed) -> Listed:
    if isinstance(given := _as_tokens(given), str):
        return _TAG.sub(" ", _BETWEEN_SENTENCES.sub(" ", given)).strip()
    return tuple(item for item in given if not _TAG.fullmatch(item))


def between_tags(given: Listed) -> list[Listed]:
    """What each sentence of a plan holds. WebNLG has empty sentences, which do not count."""
    if isinstance(given := _as_tokens(given), str):
        return [part.strip() for part in _TAG.split(given) if re.search(r"\w", part)]
    return [tuple(items) for is_tag, items in groupby(given, lambda item: bool(_TAG.fullmatch(item))) if not is_tag]


def _as_tokens(given: Listed) -> Listed:
    """The items of a list in which each tag is an item, and otherwise one string."""
    items = parse_list(given) if isinstance(given, str) else given
    if items is None:
        return given
    return tuple(items) if any(map(_TAG.fullmatch, items)) else " ".join(items)


def _last_run(contents: Sequence[tuple[str, ...]], order: Sequence[str]) -> Sizes | None:
    """The sizes of the last run of sentences whose `contents` spell `order`."""
    for last in reversed(range(len(contents))):
        first, left = last + 1, len(order)
        while first and (own := contents[first - 1]) and own == tuple(order[max(left - len(own), 0) : left]):
            first, left = first - 1, left - len(own)
        if not left:
            return tuple(map(len, contents[first : last + 1]))
    return None


def _labelled_sentences(answer: str) -> list[str]:
    """What follows each label such as "Sentence 1:"."""
    return [line[label.end() :].strip() for line in answer.splitlines() if (label := _SENTENCE_LABEL.match(line))]


def _lines_of(answer: str) -> list[str]:
    """What each line holds. A list that has merely been wrapped has no lines that mean anything."""
    lines = [line.strip() for line in answer.splitlines() if re.search(r"\w", line)]
    is_wrapped = len(lines) > 1 and all(line.endswith((",", ">", "→")) for line in lines[:-1])
    return [] if is_wrapped or _is_one_list(answer) else [_LEAD_IN.sub("", LIST_MARK.sub("", line)) for line in lines]


def _is_one_list(answer: str) -> bool:
    """Whether a bracket opens on one line and closes on another, as in a long list that NumPy or JSON prints."""
    return any(line.count("[") != line.count("]") for line in answer.splitlines())
