"""Telling a user what shape their JSON has, where it is not a record for each text and `--query` must reshape it."""

from collections.abc import Collection
from typing import Any

from corpusdb.formats.records import columns, gathering, nested
from corpusdb.words import quoted

_OURS = columns.ALL | nested.KEYS
_RECIPES = "See Other layouts in docs/formats.md."
LISTS = (
    "this JSON has lists where records with named fields would be. Name them with --query, in which "
    f"read_json(FILE, records = false) gives each list as the column `json`. {_RECIPES}"
)


def is_foreign(record: dict[str, Any], theirs: Collection[str] = ()) -> bool:
    """Whether no key is one of ours, or one that --column names."""
    if any(gathering.fits(key, pattern) for pattern in theirs for key in record):
        return False
    return _OURS.union(map(columns.plain, theirs)).isdisjoint(map(columns.plain, record))


def advice(record: dict[str, Any], is_whole_file: bool) -> str:
    """Sentences that name the shape of a file's first record and the remedy, or '' for an ordinary record."""
    lists = [key for key, value in record.items() if key not in _OURS and _holds_objects(value)]
    objects = [key for key, value in record.items() if key not in _OURS and isinstance(value, dict)]
    sentences = record.get("sentences")
    if is_whole_file and _is_keyed_by_id(record):
        remedy = "This JSON is one object keyed by id. Make records of it with --query and json_each."
    elif is_whole_file and isinstance(record.get("id", record.get("text")), list | dict):
        remedy = "This JSON has a key for each column. Save a record for each row, or make them with --query."
    elif is_whole_file and lists:
        key = quoted(max(lists, key=lambda key: len(record[key])))
        remedy = f"This JSON has a list of records nested under {key}. Take them out with --query and unnest."
    elif isinstance(sentences, list) and any(isinstance(item, list | dict) for item in sentences[:1]):
        remedy = "--query can make text of each sentence, as in [s.text FOR s IN sentences]."
    elif lists or objects:
        key = quoted([*lists, *objects][0])
        remedy = (
            f"This JSON has objects nested under {key}. --query can take fields out of them, and join two as an id."
        )
    else:
        return ""
    return f"{remedy} {_RECIPES}"


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and (isinstance(value[0], dict) or _holds_objects(value[0]))


def _is_keyed_by_id(record: dict[str, Any]) -> bool:
    kinds = set(map(type, record.values()))
    if len(kinds) != 1 or not is_foreign(record):
        return False
    has_digits = all(any(map(str.isdecimal, key)) for key in record)
    if kinds == {str}:
        are_texts = len(record) > 1 and all(". " in value for value in record.values())
        return (has_digits or are_texts) and not gathering.proposal(record, only_if_sure=True)
    return kinds == {dict} or (kinds == {list} and (has_digits or not any(map(_holds_objects, record.values()))))
