"""The file that an ordering page saves: one person's answers, as JSON."""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import blanks
from corpusdb.formats.found import FoundOrdering
from corpusdb.formats.intake import Intake
from corpusdb.formats.source import Source
from corpusdb.model import HUMAN, Text
from corpusdb.words import quoted

MARK, VERSION = "corpusdb_answers", 1

_SAVE_AGAIN = "Ask the person to save the answers again; their page keeps them."


def recognise(head: list[str]) -> bool:
    lines = head if head[0].strip() == "{" else head[:1]  # JSON Lines must not be searched to its end
    return head[0].lstrip().startswith("{") and any(re.search(rf'(?<!\\)"{MARK}"\s*:', line) for line in lines)


def read(source: Source, intake: Intake) -> None:
    try:
        saved = json.loads(source.text())
    except (ValueError, RecursionError) as error:
        problem = f"this answers file is cut short or damaged. {_SAVE_AGAIN}"
        raise source.error(problem, getattr(error, "lineno", None)) from None
    if _field(saved, MARK, int) != VERSION:
        raise source.error("this answers file comes from a page of a later corpusdb. Upgrade corpusdb.")
    corpus, orderer = _field(saved, "corpus", str), _field(saved, "orderer", str)
    for answer in _field(saved, "answers", list):
        with intake.record("ordering", source.name):
            text, note = _field(answer, "text", str), _note(answer)
            if not _field(answer, "confirmed", bool):
                intake.left_out["orderings that are not confirmed"] += 1
                if note:
                    message = f"{quoted(orderer)} did not confirm {quoted(text)}, and wrote {quoted(note)}."
                    intake.warn("comment without an ordering", message, source.name, None)
                continue
            units = _field(answer, "units", list)
            ordering = FoundOrdering(
                text=text,
                orderer=orderer,
                units=(),
                file=source.name,
                line=None,
                kind=HUMAN,
                note=note,
                seconds=_seconds(answer),
                resolve=partial(_unit_ids, [str(code) for code in units]),
                corpus=corpus,
            )
            intake.orderings.append(ordering)


def _damaged(key: str) -> InputError:
    return InputError(f"`{key}` is missing from this answers file, or is not as the page wrote it. {_SAVE_AGAIN}")


def _field(record: Any, key: str, kind: type) -> Any:
    value = record.get(key) if isinstance(record, dict) else None
    if not isinstance(value, kind) or (isinstance(value, str) and not (value.strip() and _encodable(value) == value)):
        raise _damaged(key)
    return value


def _encodable(text: str) -> str:
    """The text with ? for each lone surrogate. A browser can save half of an emoji, which DuckDB cannot store."""
    return text.encode(errors="replace").decode()


def _note(answer: dict[str, Any]) -> str | None:
    note = answer.get("note") or ""
    if not isinstance(note, str):
        raise _damaged("note")
    return _encodable(note).strip() or None


def _seconds(answer: dict[str, Any]) -> float | None:
    seconds = answer.get("seconds")
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 <= seconds < 1e9:
        raise _damaged("seconds")
    return float(seconds)


def _unit_ids(codes: Sequence[str], text: Text) -> tuple[str, ...]:
    unit_of = {code: unit for unit, code in blanks.codes(text).items()}
    if sorted(codes) != sorted(unit_of):
        raise InputError(blanks.mismatch_message(text.id))
    return tuple(unit_of[code] for code in codes)
