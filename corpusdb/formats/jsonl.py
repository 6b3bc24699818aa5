"""Our JSON Lines: one text a line. It is the one format that loses nothing."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.intake import Found, FoundOrdering, Intake
from corpusdb.formats.names import clean, parse_cf, parse_fact, parse_ordering
from corpusdb.formats.source import Source
from corpusdb.model import CENTERING, HUMAN, ROLES, SYSTEM, Fact, Mention, Ordering, Text, Unit, is_split, meta_json
from corpusdb.words import listing, quoted

_ORDERING_KEYS = frozenset({"id", "orderings", "orderers"})
_TEXT_KEYS = _ORDERING_KEYS | {"units", "ordered", "first", "page_focus", "meta", "document", "centering", "source"}
_UNIT_KEYS = frozenset(Unit._fields)
_TYPES = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def recognise(head: list[str]) -> bool:
    """Also JSON that is not ours, and ours under a stray first line, which so get a message that fits."""
    return bool(re.match(r"\s*(\{|\[\s*(\{|$))", head[0])) or "".join(head[1:2]).startswith('{"')


def read(source: Source, intake: Intake) -> None:
    lines = source.lines()
    if next(line for line in lines if line.strip()).strip() in ("{", "["):
        raise source.error("this is indented JSON, not JSON Lines. Put each text on one line.", 1)
    for number, line in enumerate(lines, 1):
        if line.strip():
            with intake.record("text", source.name, number):
                _Line(intake, source.name, number).read(parse(line))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {quoted(key)} is repeated in one object. Keep one of them.")
    return value


_decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode


def parse(line: str) -> Any:
    """Any JSON value that can be stored, or our own error."""
    try:
        value = _decode(line.lstrip("\ufeff"))
        if _SURROGATE.search(line):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        problem = f"broken JSON at column {error.colno} ({cause}). Mend the line."
        raise InputError(problem, line=error.lineno if "\n" in line else None) from None
    except UnicodeEncodeError:
        raise InputError("a \\u escape stands for half a character. Write the whole one.") from None
    except ValueError:
        raise InputError("a number is too long to read. Put it in quotes.") from None
    except RecursionError:
        raise _too_deep() from None
    return value


def _too_deep() -> InputError:
    return InputError(f"the JSON is nested deeper than the limit of {limits.NESTING}. Flatten it.")


def _typed(value: Any, kind: type, what: str) -> Any:
    if type(value) is not kind:
        raise InputError(f"{what} must be {_TYPES[kind]}, and is {_shown(value)}. Correct it.")
    return value


def _shown(value: Any) -> str:
    return "missing" if value is None else _TYPES[type(value)] if type(value) in (list, dict) else quoted(value)


def _optional(record: dict[str, Any], key: str, kind: type, default: Any = None) -> Any:
    return default if record.get(key) is None else _typed(record[key], kind, f"`{key}`")


def _name(value: Any, what: str) -> str:
    if type(value) is float and value.is_integer():
        value = int(value)
    name = clean(str(value) if type(value) is int else _typed(value, str, what))
    if not name:
        raise InputError(f"{what} is empty. Fill it in.")
    return name


def _names(value: Any, what: str) -> list[str]:
    return [_name(item, f"an item of {what}") for item in _typed(value, list, what)]


def _meta(record: dict[str, Any]) -> str:
    level = [meta := _optional(record, "meta", dict, {})]
    for _ in range(limits.NESTING if meta else 0):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        if not (level := [value for values in inner for value in values if isinstance(value, dict | list)]):
            break
    if meta and level:
        raise _too_deep()
    try:
        return meta_json(meta)
    except ValueError:
        raise InputError("`meta` holds NaN or Infinity, which JSON does not have. Write null.") from None


class _Line:
    def __init__(self, intake: Intake, file: str, number: int) -> None:
        self.intake, self.place = intake, (file, number)

    def _known(self, record: Any, keys: Iterable[str], what: str) -> dict[str, Any]:
        for key in sorted(_typed(record, dict, what).keys() - keys):
            self.intake.left_out[f"unknown key {quoted(key)} in {what}"] += 1
        return record

    def read(self, record: Any) -> None:
        if isinstance(record, list):
            raise InputError("this is a JSON list, not JSON Lines. Put each text on a line of its own.")
        self._known(record, _TEXT_KEYS, "a text")
        text_id = _name(record.get("id"), "the text's `id`")
        if record.get("units") is not None:
            self._text(text_id, record)
        elif record.get("orderings") is None or not _ORDERING_KEYS.issuperset(record.keys() & _TEXT_KEYS):
            raise InputError(
                f"the text {quoted(text_id)} has no `units`. Add them; a line that only adds to a known text "
                "has just `id`, `orderings` and `orderers`."
            )
        described = {clean(name): about for name, about in _optional(record, "orderers", dict, {}).items()}
        for orderer, units in _optional(record, "orderings", dict, {}).items():
            with self.intake.record("ordering", *self.place):
                self._ordering(text_id, _name(orderer, "an orderer's name"), units, described)

    def _text(self, text_id: str, record: dict[str, Any]) -> None:
        for name, value in _optional(record, "centering", dict, {}).items():
            if not (is_split(value) if name == "split" else value in CENTERING.get(name, ())):
                raise InputError(f"`centering` has {quoted(name)}: {_shown(value)}, which is unknown. Remove it.")
            self.intake.apply(name, value)
        first, focus, document = (
            None if record.get(key) is None else _name(record[key], f"`{key}`")
            for key in ("first", "page_focus", "document")
        )
        units = tuple([self._unit(unit) for unit in _typed(record["units"], list, "`units`")])
        text = Text(text_id, units, _optional(record, "ordered", bool, True), first, focus, _meta(record), document)
        self.intake.add(Found(text, *self.place, own=True, source=_optional(record, "source", str)))

    def _unit(self, record: Any) -> Unit:
        self._known(record, _UNIT_KEYS, "a unit")
        unit_id = _name(record.get("id"), "a unit's `id`")
        fact = None if record.get("fact") is None else self._fact(record["fact"])
        mentions = tuple([self._mention(mention) for mention in _optional(record, "mentions", list, ())])
        cf = fact.cf if fact else None
        if (given := record.get("cf")) is not None:
            cf = self.intake.cf(parse_cf(given) if isinstance(given, str) else _names(given, "`cf`"))
        elif mentions and not fact:
            ranked = sorted(mentions, key=lambda mention: ROLES.index(mention.role or "X"))
            cf = tuple(dict.fromkeys(mention.entity for mention in ranked))
        return Unit(unit_id, cf, fact, _optional(record, "sentence", str) or None, mentions)

    def _fact(self, value: Any) -> Fact:
        if isinstance(value, str):
            return parse_fact(value)
        self._known(value, Fact._fields, "a fact")
        predicate = _name(value.get("predicate"), "a fact's `predicate`")
        return Fact(predicate, tuple(_names(value.get("args"), "a fact's `args`")))

    def _mention(self, record: Any) -> Mention:
        self._known(record, Mention._fields, "a mention")
        role = _optional(record, "role", str)
        if role is not None and role not in ROLES:
            raise InputError(f"a mention has the role {quoted(role)}. Use {listing(ROLES, last='or')}.")
        return Mention(_name(record.get("entity"), "a mention's `entity`"), role, _optional(record, "form", str))

    def _ordering(self, text_id: str, orderer: str, units: Any, described: dict[str, Any]) -> None:
        about = self._known(described.get(orderer, {}), ("kind", "anonymous"), "an orderer")
        kind = _optional(about, "kind", str)
        if kind not in (None, HUMAN, SYSTEM):
            raise InputError(f"the orderer {quoted(orderer)} has the kind {quoted(kind)}. Use human or system.")
        if isinstance(units, str):
            units = parse_ordering(units)
        else:  # whatever a system made of the ids is kept, to be judged with the rest of its ordering
            items = _typed([] if units is None else units, list, f"the ordering by {quoted(orderer)}")
            units = tuple([clean(u) or '""' if type(u) is str else _odd_id(u) for u in items])
        found = FoundOrdering(text_id, orderer, units, *self.place, kind, _optional(about, "anonymous", bool))
        self.intake.orderings.append(found)


def _odd_id(value: Any) -> str:
    if type(value) is float and value.is_integer():
        return str(int(value))
    return _shown(value) if isinstance(value, list | dict) else json.dumps(value)


def write(text: Text, orderings: Iterable[Ordering], centering: Mapping[str, str], source: str | None) -> str:
    """One line, with its line break."""
    record: dict[str, Any] = {
        "id": text.id,
        "ordered": None if text.ordered else False,
        "first": text.first,
        "page_focus": text.page_focus,
        "document": text.document,
        "meta": json.loads(text.meta) or None,
        "centering": dict(centering) or None,
        "source": source,
        "units": [_unit_record(unit) for unit in text.units],
    }
    for ordering in orderings:
        record.setdefault("orderings", {})[ordering.orderer] = ordering.units
        about = {"kind": ordering.kind, "anonymous": ordering.anonymous or None}
        record.setdefault("orderers", {})[ordering.orderer] = _present(about)
    return json.dumps(_present(record), ensure_ascii=False) + "\n"


def _present(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


def _unit_record(unit: Unit) -> dict[str, Any]:
    return _present(
        {
            "id": unit.id,
            "fact": unit.fact._asdict() if unit.fact else None,
            "cf": None if unit.fact and unit.fact.cf == unit.cf else unit.cf,
            "sentence": unit.sentence,
            "mentions": [_present(mention._asdict()) for mention in unit.mentions] or None,
        }
    )
