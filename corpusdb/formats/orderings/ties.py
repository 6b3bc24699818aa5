"""Orderings with inner structure: ties as inner lists or as `a = b`, and lists that stand in a JSON object."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any

from corpusdb.formats.names import clean, parse_list, parse_loosely, without_decimals
from corpusdb.model import Ordering

Groups = list[list[str]]  # the items at each position

_NUMPY = re.compile(r"""np\.\w+\(("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\d.]+)\)""")
_BARE_WORD = re.compile(r"[^\s,\[\](){}]+")
_EQUALS = re.compile(r"(?<![=<>])[=~](?![=>])")
_POSITION_KEYS = ("position", "rank", "place")
_UNIT_KEYS = ("sentence", "text", "fact", "triple", "unit", "id", "index", "sentence_id", "sentence_index")
_FACT_KEYS = (
    *(("subject", middle, "object") for middle in ("predicate", "relation", "property")),
    ("head", "relation", "tail"),
    ("s", "p", "o"),
)
_ANSWER_KEY = re.compile(
    r"order|answer|final|rank|sequence|permut|result|output|plan|sort|sentences|facts|triples", re.I
)
_FINAL_KEY = re.compile(r"final|correct|answer|re_?order|ordered|predict|sorted|new", re.I)
_REPLY_KEY = re.compile(r"response|content|completion|generat\w+|reply|text", re.I)
_OTHER_KEY = re.compile(
    r"input|given|shuffl|scrambl|initial|draft|reason|expla|alternat|confid|score|ranks|positions", re.I
)


def nested(ordering: Ordering) -> list[str | list[str]]:
    """An ordering as we write it, with an inner list for each tie."""
    return [group[0] if len(group) == 1 else group for group in ordering.groups]


def parse_value(text: str) -> Any:
    """The list or object that a text spells, as JSON or Python does or without quotes. Otherwise None."""
    if (strings := parse_list(text)) is not None:  # first, since Python would join the strings that NumPy prints
        return strings
    if not text.startswith(("[", "{", "(")):
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    spellings = [_NUMPY.sub(r"\1", text)]
    if not re.search(r"""["':|]|\w\(|[^\s,\[({]\s+[^\s,\])}]""", text):
        spellings.append(_BARE_WORD.sub(lambda word: repr(word[0]), text.replace("{", "[").replace("}", "]")))
    for spelling in spellings:
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),  # about unknown escapes
        ):
            value = ast.parse(spelling, mode="eval").body
            if isinstance(value, ast.Set):  # an inner set is a tie, but braces around the whole keep its order
                value = ast.List(value.elts)
            return json.loads(json.dumps(ast.literal_eval(value), default=sorted))
    return None


def answer_in(value: dict[str, Any]) -> Any:
    """The member of an object that holds its ordering, or None. Of several, it is the last that is called final."""
    lists = [key for key, member in value.items() if isinstance(member, list | dict)]
    named = [key for key, member in value.items() if _ANSWER_KEY.search(key) and isinstance(member, list | dict | str)]
    replies = [key for key, member in value.items() if _REPLY_KEY.fullmatch(key) and isinstance(member, str)]
    keys = [key for key in named or lists or replies if not _OTHER_KEY.search(key)]
    if _has_no_answer(value):  # its other lists repeat the question
        keys = [key for key in keys if _FINAL_KEY.search(key) or "order" in key.lower()]
    if not keys:
        return None
    member = value[max(reversed(keys), key=_rank_of_key)]
    if isinstance(member, list) and len(member) == 1 and isinstance(member[0], dict) and "choices" in value:
        member = member[0]  # a chat API's whole response
    return answer_in(member) if isinstance(member, dict) else member


def _has_no_answer(value: dict[str, Any]) -> bool:
    is_null = any(value.get(key, "") is None for key in ("order", "ordering", "answer"))
    return is_null or bool(value.get("error") or value.get("refusal"))


def _rank_of_key(key: str) -> tuple[bool, bool, bool]:
    return bool(_FINAL_KEY.search(key)), "order" in key.lower(), "original" not in key.lower()


def of_list(value: list[Any]) -> Groups:
    """An inner list is a tie. Objects that each have a position stand in the order of those."""
    for key in _POSITION_KEYS:
        if value and all(isinstance(item, dict) and type(item.get(key)) is int for item in value):
            ranked = sorted(value, key=itemgetter(key))
            return [list(map(_item, tied)) for _, tied in groupby(ranked, itemgetter(key))]
    return [list(map(_item, item)) if isinstance(item, list) else [_item(item)] for item in value if item != []]


def _item(value: Any) -> str:
    if isinstance(value, dict):
        for keys in _FACT_KEYS:
            if all(key in value for key in keys):
                return _item([value[key] for key in keys])
        return next((_item(value[key]) for key in _UNIT_KEYS if key in value), "an object")
    if isinstance(value, list):
        return " | ".join(map(_item, value))  # a fact
    spelt = value if isinstance(value, str) else without_decimals(json.dumps(value))
    return clean(spelt.encode(errors="replace").decode()) or '""'


def of_chain(text: str) -> Groups | None:
    """The groups of `2 > 0 = 1`, or None if the text has no such tie."""
    first, *others = (parse_loosely(part) for part in _EQUALS.split(text))
    if not others or not first or not all(others):
        return None
    groups = [[item] for item in first]
    for tied, *rest in others:
        groups[-1].append(tied)
        groups += [[item] for item in rest]
    return groups


def spell_list(items: Iterable[str | None]) -> str:
    return json.dumps(list(items), ensure_ascii=False)
