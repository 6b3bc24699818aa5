"""Single values of a record, checked and brought to the type that we keep."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import MISSING as MISSING
from corpusdb.formats.names import clean, parse_cf, parse_list
from corpusdb.model import HUMAN, SYSTEM, meta_json
from corpusdb.words import quoted

_NO_NUMBER = frozenset({"", *map(str.lower, MISSING)})

_CONTAINERS = frozenset({list, dict})
_TYPES = {str: "text", list: "a list", dict: "an object", bool: "true or false", int: "a whole number"}
_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def shown(value: Any) -> str:
    if value is None:
        return "missing"
    return _TYPES[type(value)] if type(value) in (list, dict) else quoted(value)


def typed(value: Any, kind: type, what: str) -> Any:
    if type(value) is not kind:
        raise InputError(f"{what} must be {_TYPES[kind]}, and is {shown(value)}. Correct it.")
    return value


def optional(record: dict[str, Any], key: str, kind: type, default: Any = None) -> Any:
    return default if record.get(key) is None else typed(record[key], kind, f"`{key}`")


def name(value: Any, what: str) -> str:
    if type(value) is str and (cleaned := clean(value)):
        return cleaned
    if type(value) is float and value.is_integer():
        value = int(value)
    cleaned = clean(str(value) if type(value) is int else typed(value, str, what))
    if not cleaned:
        raise InputError(f"{what} is empty. Fill it in.")
    return cleaned


def names(value: Any, what: str) -> list[str]:
    of_item = f"an item of {what}"
    return [name(item, of_item) for item in typed(value, list, what)]


def as_text(value: Any) -> str:
    """A value as a table would show it."""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    return shown(value) if isinstance(value, list | dict) else json.dumps(value)


def listed(items: Iterable[Any]) -> tuple[str, ...]:
    """An ordering's items as text. An odd item is kept, so that a system's ordering is stored as invalid."""
    return tuple([clean(item if type(item) is str else as_text(item)) or '""' for item in items])


def ordering(value: list[Any] | dict[str, Any]) -> str | tuple[str, ...]:
    """An ordering that came as JSON. One with inner lists or objects is read later, like a cell that spells it."""
    if isinstance(value, dict) or not _CONTAINERS.isdisjoint(map(type, value)):
        return json.dumps(value, ensure_ascii=False)
    return listed(value)


def number(value: Any, what: str) -> float:
    """A finite number, which may have a decimal comma."""
    spelt = value.replace("\u2212", "-") if isinstance(value, str) else as_text(value)
    if _THOUSANDS.fullmatch(spelt):
        raise InputError(f"{what} is {quoted(value)}, whose comma may mark decimals or thousands. Write a point.")
    if not _NUMBER.fullmatch(spelt) or not math.isfinite(parsed := float(spelt.replace(",", "."))):
        raise InputError(f"{what} is {'empty or NaN' if value == '' else shown(value)}. Write a finite number.")
    return parsed


def is_missing(value: Any) -> bool:
    """Whether a value that should be a number is not filled in."""
    return value is None or value != value or (isinstance(value, str) and value.strip().lower() in _NO_NUMBER)


def rating(value: Any) -> float | None:
    """A rating, or None if it is not filled in."""
    if is_missing(value):
        return None
    if abs(parsed := number(value, "`rating`")) > limits.RATING:
        raise InputError(
            f"the rating {parsed:g} is beyond the limit of ±{limits.RATING:g}. If it marks a missing answer, empty it."
        )
    return parsed


def has_decimal_comma(cells: Iterable[Any]) -> bool:
    spelt = (cell.replace("\u2212", "-") for cell in cells if type(cell) is str and "," in cell)
    return any(_NUMBER.fullmatch(cell) and not _THOUSANDS.fullmatch(cell) for cell in spelt)


def with_point(value: Any) -> Any:
    """A value from a column that has decimal commas, where 1,250 can only mean 1.25."""
    if isinstance(value, dict):
        return type(value)({key: with_point(item) for key, item in value.items()})
    if type(value) is str and _THOUSANDS.fullmatch(value.replace("\u2212", "-")):
        return value.replace(",", ".")
    return value


def kind(value: str | None) -> str | None:
    if value and value.lower() not in (HUMAN, SYSTEM):
        raise InputError(f"`kind` is {quoted(value)}. Write human or system.")
    return value.lower() if value else None


def seconds(value: Any) -> float | None:
    if value is None or (isinstance(value, str) and value.lower() in _NO_NUMBER):
        return None
    if (parsed := number(value, "`seconds`")) < 0:
        raise InputError(f"`seconds` is {quoted(value)}. Write a time from 0 up.")
    return parsed


def sentence_list(items: Any) -> list[str]:
    """Sentences that came as a list. An empty one is refused, since dropping it would shift the units' numbers."""
    for item in typed(items, list, "`sentences`"):
        if type(item) is not str:
            raise InputError(f"each of `sentences` must be text, and is {shown(item)}. --query can make text of it.")
    sentences = list(map(str.strip, items))
    if "" in sentences:
        raise InputError(f"item {sentences.index('') + 1} of `sentences` is empty. Remove it.")
    return sentences


def cf(value: Any, intake: Intake, file: str) -> tuple[str, ...]:
    """A CF list from a list, or from a cell."""
    if not isinstance(value, str):
        return intake.cf(names(value, "`cf`"))
    if (items := parse_list(value)) is not None:
        return intake.cf(names(items, "`cf`"))
    is_typed = file not in intake.exports or intake.options.update or intake.options.patch
    if is_typed and ";" in value and "|" not in value and '"' not in value:
        problem = f"the CF list {quoted(value)} has a semicolon."
        raise InputError(f"{problem} Put | between entities, or a name that holds one in double quotes.")
    return intake.cf(parse_cf(value))


def too_deep() -> InputError:
    return InputError(f"the JSON is nested deeper than the limit of {limits.NESTING}. Flatten it.")


def meta(fields: dict[str, Any]) -> str:
    """Metadata in the spelling in which it is stored."""
    if not fields:
        return "{}"
    if not _CONTAINERS.isdisjoint(map(type, fields.values())):
        _check_depth(fields)
    try:
        return meta_json(fields)
    except ValueError:
        raise InputError("`meta` holds NaN or Infinity, which JSON does not have. Write null.") from None


def _check_depth(fields: dict[str, Any]) -> None:
    level: list[Any] = [fields]
    for _ in range(limits.NESTING):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
        if not level:
            return
    raise too_deep()


def field(value: Any) -> Any:
    """A value as metadata keeps it, or None. A DataFrame with a gap turns the year 1999 into 1999.0."""
    if type(value) is str:
        return clean(value) or None
    if type(value) is float and not math.isfinite(value):
        return None
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value
