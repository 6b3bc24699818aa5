"""Names, lists of names and facts, as people type them in one string."""

import ast
import functools
import json
import re
import sys
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress

from corpusdb.errors import InputError
from corpusdb.model import Fact
from corpusdb.words import quoted

# How R, pandas and databases write that a value is missing.
MISSING = frozenset({"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"})

_QUOTED = r'"(?:[^"]|"")*+"'
_SPECIAL = re.compile(r'[|,()\[\]"]')
_FACT = re.compile(rf'\s*+({_QUOTED}|[^"()]*+)\s*+\((.*)\)\s*', re.DOTALL)
_ITEM = {mark: re.compile(rf"\s*+({_QUOTED}(?=\s*+(?:[{mark}]|\Z))|[^{mark}]*+)\s*+([{mark}]|\Z)") for mark in "|,"}
_WORD = re.compile(rf"{_QUOTED}(?!\S)|\S+")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"|' r"'(?:[^'\\]|\\.)*+'")
_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)*+\]")
_NUMPY_STRING = re.compile(rf"np\.str_\(({_STRING.pattern})\)|({_STRING.pattern})")
# A list in NumPy's, R's or a tuple's brackets. One string in round brackets is only a remark in a text.
_OTHER_LIST = re.compile(
    r"(?:np\.)?(?:array|list)\(\s*+\[(.*)\](?:,\s*+dtype=[^()]*+)?\)|(?:c|list)\((.*)\)|"
    r"\((?=.*[\"')],)(.*)\)|\[(.*)\]",
    re.DOTALL,
)
_CUT_SHORT = re.compile(rf"(?:{_STRING.pattern}|[\s,])*+(?:\.\.\.|…)(?:{_STRING.pattern}|[\s,])*+")
_WRAPPER = re.compile(r"(?:\b(?:np\.\w+|array|tensor|list|c))?\(|,\s*(?:dtype|device)=[^)]*|[)\[\]{}\"']")
_BETWEEN = re.compile(r"(?:->|=>|[\s,;|>→/]|(?<=\w)\s*-\s*(?=\w))+")
_INVISIBLE = "\u200b\ufeff"  # spaces that `str.strip` does not know


@functools.lru_cache(maxsize=4096)  # a corpus has the same few ids and entities again and again
def clean(name: str) -> str:
    """A name in NFC, without no-break spaces or any space at its ends. It is interned, to save memory."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).replace("\u00a0", " ")
        name = name.strip(_INVISIBLE + "".join(filter(str.isspace, set(name))))
    return sys.intern(name.strip())


@functools.lru_cache(maxsize=256)
def plain(column: str) -> str:
    """A column's name in lower case, with an underscore between its words."""
    return re.sub(r"[\s_-]+", "_", clean(column).lower())


def _split_outside_quotes(text: str, mark: str) -> list[str]:
    if '"' not in text:
        return text.split(mark)
    items, at, more = [], 0, True
    while more and (item := _ITEM[mark].match(text, at)):
        items.append(item[1])
        at, more = item.end(), bool(item[2])
    return items


def _unquote(item: str) -> str | None:
    item = item.strip()
    return item[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, item) else None


def _checked_name(item: str, whole: str, form: str) -> str:
    special = _SPECIAL.search(item)
    inner = _unquote(item) if special else item
    if special and inner is None:
        raise InputError(
            f"{quoted(whole)} has {special[0]!r} in a name. Write {form}, and put a name that holds "
            "|, a comma, a bracket or a quote in double quotes."
        )
    if not (name := clean(inner or "")):
        raise InputError(f"{quoted(whole)} has an empty name. Write {form}.")
    return name


def parse_cf(text: str) -> list[str]:
    if not _SPECIAL.search(text.replace("|", "")):
        return list(filter(None, map(clean, text.split("|"))))
    items = _split_outside_quotes(text, "|")
    return [_checked_name(item, text, "entities split by |") for item in items if item.strip()]


def parse_fact(text: str) -> Fact:
    form = "a fact as predicate(argument, argument)"
    if not (fact := _FACT.fullmatch(text)):
        raise InputError(f"{quoted(text)} is not a fact. Write {form}.")
    args = _split_outside_quotes(fact[2], ",") if fact[2].strip() else []
    return Fact(_checked_name(fact[1], text, form), tuple([_checked_name(item, text, form) for item in args]))


def parse_ordering(text: str) -> tuple[str, ...]:
    """Unit ids split by |, or else by commas, or else by spaces."""
    unquoted = re.sub(_QUOTED, "", text) if '"' in text else text
    mark = "|" if "|" in unquoted else "," if "," in unquoted else None
    if '"' not in text:
        return tuple(filter(None, map(clean, text.split(mark))))
    items = _split_outside_quotes(text, mark) if mark else _WORD.findall(text)
    return tuple(clean(_unquote(item) or "") or clean(item) for item in items if clean(item))


def parse_loosely(text: str) -> tuple[str, ...]:
    """Unit ids or numbers as programs and models write them: (2, 0, 1), array([2 0 1]), 2 -> 0 -> 1, [2] > [0]."""
    bare = _WRAPPER.sub(" ", text)
    return tuple(name for item in _BETWEEN.split(bare) if (name := clean(item.removesuffix("."))))


def parse_list(text: str) -> list[str] | None:
    """The strings of a list as JSON, Python, NumPy or R prints one, or None if the text is no such list."""
    if not text.endswith(("]", ")")):
        return None
    if not _LIST.fullmatch(text):
        items = _items_of_list(text)
        if not items or not _LIST.fullmatch(text := f"[{items}]"):
            return None
    with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):  # about unknown escapes
        strings = [_string_value(literal) for literal in _STRING.findall(text)]
        "".join(strings).encode()  # an escape may stand for half a character
        return strings
    return None


def is_list_cut_short(text: str) -> bool:
    """Whether this is a list as NumPy or pandas prints a long one, with dots for its middle or its end."""
    if text.endswith("..."):
        return text.startswith(("['", '["', "[np.str_("))
    items = _items_of_list(text) if text.endswith(("]", ")")) else None
    return bool(items and _STRING.match(items.lstrip()) and _CUT_SHORT.fullmatch(items))


def _items_of_list(text: str) -> str | None:
    """What stands between the brackets of a list, with NumPy's strings as plain ones."""
    listed = _OTHER_LIST.fullmatch(text)
    return listed and _NUMPY_STRING.sub(lambda string: string[1] or string[2], listed[listed.lastindex or 0])


def _string_value(literal: str) -> str:
    with suppress(ValueError):
        return json.loads(literal)
    return ast.literal_eval(literal)


def without_decimals(name: str) -> str:
    """A spreadsheet's 1.0 as 1."""
    return name.partition(".")[0] if name.endswith("0") and re.fullmatch(r"[0-9]+\.0+", name) else name


def _spell(name: str, needs_quotes: bool = False) -> str:
    return '"' + name.replace('"', '""') + '"' if needs_quotes or _SPECIAL.search(name) else name


def spell_cf(cf: Iterable[str]) -> str:
    return " | ".join(_spell(name, name == "?" or name in MISSING or ";" in name) for name in cf)


def spell_fact(fact: Fact) -> str:
    return f"{_spell(fact.predicate)}({', '.join(map(_spell, fact.args))})"


def spell_ordering(units: Iterable[str]) -> str:
    return " ".join(_spell(unit, len(unit.split()) != 1) for unit in units)
