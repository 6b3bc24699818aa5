"""The file that a page saves, or `collect` writes: one person's answers to one task, as JSON."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import blanks
from corpusdb.formats.found import FoundAnswer, FoundJudgement, FoundOrdering, FoundSide
from corpusdb.formats.intake import Intake
from corpusdb.formats.pages import latest
from corpusdb.formats.pages.seals import unseal
from corpusdb.formats.pages.trials import MOST_POINTS, ORDER, PREFER, RATE, TASKS, Task
from corpusdb.formats.source import Source
from corpusdb.judgements import ATTENTION_CHECKS, PREFERENCES, RATINGS
from corpusdb.model import HUMAN, Text
from corpusdb.words import quoted

MARK, VERSION = "corpusdb_answers", 1

_RECORD = {ORDER: "ordering", RATE: RATINGS.noun, PREFER: PREFERENCES.noun}
_CHECK = ATTENTION_CHECKS.noun
_UNDATED = datetime.min.replace(tzinfo=UTC)  # for a file without the key `saved`
_SAVE_AGAIN = "Ask the person to save the answers again; their page keeps them."


class _File(NamedTuple):
    """What holds for all the answers in a file."""

    name: str
    corpus: str
    person: str
    task: Task
    saved: datetime


def header(corpus: str, person: str, task: Task, start: str) -> dict[str, Any]:
    """How a file begins. `saved` and `answers` follow."""
    about = {MARK: VERSION, "corpus": corpus, "orderer": person, "task": task.name, "start": start}
    if task.name != ORDER:
        about["scale"] = task.scale
    if task.name == RATE:
        about["points"] = task.points
    return about


def recognise(head: list[str]) -> bool:
    lines = head if head[0].strip() == "{" else head[:1]  # JSON Lines must not be searched to its end
    return head[0].lstrip().startswith("{") and any(re.search(rf'(?<!\\)"{MARK}"\s*:', line) for line in lines)


def read(source: Source, intake: Intake) -> None:
    try:
        saved = json.loads(source.text())
    except (ValueError, RecursionError) as error:
        problem = f"this answers file is cut short or damaged. {_SAVE_AGAIN}"
        raise source.error(problem, getattr(error, "lineno", None)) from None
    if _field(saved, MARK, int) != VERSION or saved.get("task", ORDER) not in TASKS:
        raise source.error("this answers file comes from a page of a later corpusdb. Upgrade corpusdb.")
    file = _File(source.name, _field(saved, "corpus", str), _field(saved, "orderer", str), _task(saved), _time(saved))
    if is_unfinished(saved) and not intake.options.unfinished:
        intake.left_out["unfinished participants, whom --unfinished takes"] += 1  # they may have withdrawn
        return
    for answer in _field(saved, "answers", list):
        with intake.record(_RECORD[file.task.name], source.name):
            intake.answers.append(_answer(answer, file))
    for check in _field(saved, "checks", list) if "checks" in saved else ():
        with intake.record(_CHECK, source.name):
            intake.answers.append(_check(check, file, intake))


def is_unfinished(saved: dict[str, Any]) -> bool:
    """Whether a file is of somebody who has not finished with `collect`. A mailed page's file is an instalment."""
    if "finished" in saved:
        return not _field(saved, "finished", bool)
    if "place" not in saved:
        return False
    # Release 0.3 gave the completion code as soon as every text and check was confirmed.
    return not all(work and _field(work, "confirmed", bool) for work in _field(saved["place"], "works", list))


def _task(saved: dict[str, Any]) -> Task:
    task = Task(saved.get("task", ORDER), scale=_free_text(saved, "scale") or "")
    if task.name != RATE:
        return task
    if not 2 <= _field(saved, "points", int) <= MOST_POINTS:
        raise _damaged("points")
    return task._replace(points=saved["points"])


def _time(saved: dict[str, Any]) -> datetime:
    if "saved" not in saved:
        return _UNDATED
    try:
        time = datetime.fromisoformat(_field(saved, "saved", str))
    except ValueError:
        raise _damaged("saved") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _answer(answer: Any, file: _File) -> FoundAnswer:
    text, note = _field(answer, "text", str), _free_text(answer, "note")
    question = _RECORD[file.task.name], file.corpus, file.task.scale, str(file.task.points)
    found = FoundAnswer(question, frozenset(), file.person, text, note, None, file.name, file.saved)
    if not _field(answer, "confirmed", bool):
        return found
    about: dict[str, Any] = {"line": None, "note": note, "seconds": _seconds(answer), "corpus": file.corpus}
    if file.task.name == ORDER:
        resolve = partial(_unit_ids, _codes(answer))
        ordering = FoundOrdering(text, file.person, (), file.name, kind=HUMAN, resolve=resolve, **about)
        return found._replace(find=ordering)

    sides, choice = tuple(map(_side, _field(answer, "seen", list))), _field(answer, "choice", str)
    if len(sides) != file.task.sides:
        raise _damaged("seen")
    if choice not in file.task.choices:
        raise _damaged("choice")
    found = found._replace(conditions=frozenset(side.orderer for side in sides))
    judge = text, file.person, file.task.scale
    if file.task.name == RATE:
        rating = FoundJudgement(RATINGS, *judge, float(choice), sides, file.name, points=file.task.points, **about)
        return found._replace(find=rating)
    return found._replace(find=FoundJudgement(PREFERENCES, *judge, choice, sides, file.name, **about))


def _side(seen: Any) -> FoundSide:
    codes = _codes(seen)
    try:
        author = unseal(_field(seen, "seal", str), codes)
    except (ValueError, RecursionError):
        raise _damaged("seal") from None
    return FoundSide(author.condition, run=author.run, resolve=partial(_unit_ids, codes))


def _check(check: Any, file: _File, intake: Intake) -> FoundAnswer:
    """An attention check, which only `collect` sets."""
    text, study = _field(check, "text", str), _field(check, "study", str)
    passed = _field(check, "passed", bool)
    find = FoundJudgement(ATTENTION_CHECKS, text, file.person, study, passed, (), file.name, None, corpus=file.corpus)
    found = FoundAnswer((_CHECK, file.corpus, study), frozenset(), file.person, text, None, find, file.name, file.saved)
    if note := _free_text(check, "note"):
        latest.pass_on(f"{quoted(file.person)} wrote {note!r} on an attention check.", found, intake)
    return found


def _codes(record: Any) -> list[str]:
    return [str(code) for code in _field(record, "units", list)]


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


def _free_text(record: dict[str, Any], key: str) -> str | None:
    text = record.get(key) or ""
    if not isinstance(text, str):
        raise _damaged(key)
    return _encodable(text).strip() or None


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
