"""Names, lists of names and facts, as people type them in one string."""

import re
import sys
import unicodedata
from collections.abc import Iterable

from corpusdb.errors import InputError
from corpusdb.model import Fact
from corpusdb.words import quoted

_QUOTED = r'"(?:[^"]|"")*+"'
_SPECIAL = re.compile(r'[|,()\[\]"]')
_FACT = re.compile(rf'\s*+({_QUOTED}|[^"()]*+)\s*+\((.*)\)\s*', re.DOTALL)
_ITEM = {mark: re.compile(rf"\s*+({_QUOTED}(?=\s*+(?:[{mark}]|\Z))|[^{mark}]*+)\s*+([{mark}]|\Z)") for mark in "|,"}
_WORD = re.compile(rf"{_QUOTED}(?!\S)|\S+")
_INVISIBLE = "\u200b\ufeff"


def clean(name: str) -> str:
    """A name without the differences that nobody can see. Equal names share their memory."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).replace("\u00a0", " ").strip().strip(_INVISIBLE)
    return sys.intern(name.strip())


def _items(text: str, mark: str) -> list[str]:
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


def _name(item: str, whole: str, form: str) -> str:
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
    return [_name(item, text, "entities split by |") for item in _items(text, "|") if item.strip()]


def parse_fact(text: str) -> Fact:
    form = "a fact as predicate(argument, argument)"
    if not (fact := _FACT.fullmatch(text)):
        raise InputError(f"{quoted(text)} is not a fact. Write {form}.")
    args = _items(fact[2], ",") if fact[2].strip() else []
    return Fact(_name(fact[1], text, form), tuple([_name(item, text, form) for item in args]))


def parse_ordering(text: str) -> tuple[str, ...]:
    """Unit ids split by |, or else by commas, or else by spaces."""
    bare = re.sub(_QUOTED, "", text)
    items = _items(text, "|") if "|" in bare else _items(text, ",") if "," in bare else _WORD.findall(text)
    return tuple(clean(_unquote(item) or "") or clean(item) for item in items if clean(item))


def _spell(name: str, also: bool = False) -> str:
    return '"' + name.replace('"', '""') + '"' if also or _SPECIAL.search(name) else name


def spell_cf(cf: Iterable[str]) -> str:
    return " | ".join(_spell(name, name == "?") for name in cf)


def spell_fact(fact: Fact) -> str:
    return f"{_spell(fact.predicate)}({', '.join(map(_spell, fact.args))})"


def spell_ordering(units: Iterable[str]) -> str:
    return " ".join(_spell(unit, len(unit.split()) != 1) for unit in units)
