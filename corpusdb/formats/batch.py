"""The OpenAI Batch format: what a `custom_id` stands for, and what a line of a result file says.

An id is made from hashes, so that any text's fits, and it needs nothing but the text to be read. Requests may be out
for long, so these recipes must never change.
"""

import re
from typing import Any, NamedTuple

from corpusdb.errors import InputError
from corpusdb.formats import blanks
from corpusdb.formats.intake import Intake
from corpusdb.model import REFUSAL, Text, Unit, digest
from corpusdb.words import quoted

FAILED = "requests that the service failed"
MOST_RUNS = 1_000

_CUSTOM_ID = re.compile(r"t([0-9a-f]{16})-r([0-9]{1,4})-s([0-9a-f]{12})-f([0-9]{1,4})-w([0-9a-f]{12})")
_SERVICE_STOPPED = ("content_filter", "error", "abort")  # as a `finish_reason`


class Prompt(NamedTuple):
    """What a `custom_id` holds.

    Attributes:
        text: The `text_key` of the text's id.
        run: Counts from 1, and is 0 where no runs were asked for.
        shuffle: The seed of the units' order.
        first: The place in that order, from 1, of the unit that was then put first and had to stay there; or 0.
        wording: A hash of the units as they were shown.
    """

    text: str
    run: int
    shuffle: str
    first: int
    wording: str

    @classmethod
    def make(cls, text: Text, first: str | None, run: int, model: str, seed: int) -> "Prompt":
        prompt = cls(text_key(text.id), run, _short_hash(seed, model, run, text.id), 0, "")
        if first is not None:
            prompt = prompt._replace(first=[unit.id for unit in prompt.units(text)].index(first) + 1)
        return prompt._replace(wording=_wording_hash(prompt.units(text)))

    @classmethod
    def parse(cls, custom_id: str) -> "Prompt | None":
        parts = _CUSTOM_ID.fullmatch(custom_id.lower())
        return parts and cls(parts[1], int(parts[2]), parts[3], int(parts[4]), parts[5])

    @property
    def custom_id(self) -> str:
        return f"t{self.text}-r{self.run}-s{self.shuffle}-f{self.first}-w{self.wording}"

    def units(self, text: Text) -> list[Unit]:
        """The units in the prompt's order, which follows from their wording and never from their listed order."""
        code_of = blanks.codes(text)
        units = sorted(text.units, key=lambda unit: digest(self.shuffle, code_of[unit.id]))
        if 0 < self.first <= len(units):
            units.insert(0, units.pop(self.first - 1))
        return units

    def shown(self, text: Text) -> tuple[str, ...]:
        """The ids of the units as the model saw them. Raises `InputError` if the text is no longer what it saw."""
        units = self.units(text)
        if _wording_hash(units) != self.wording:
            raise InputError(
                f"the text {quoted(text.id)} does not have the wording of this prompt: it has changed since the "
                "export, or is another corpus's. Export it again, or `undo` the change and ingest the answers first."
            )
        return tuple(unit.id for unit in units)


def text_key(text_id: str) -> str:
    return f"{digest(text_id):016x}"


def line_of(unit: Unit) -> str:
    return " ".join(blanks.wording(unit).split())


def _wording_hash(units: list[Unit]) -> str:
    return _short_hash(*map(line_of, units))


def _short_hash(*content: object) -> str:
    return f"{digest(*content):016x}"[-12:]


def is_line(record: dict[str, Any]) -> bool:
    """Whether a record is a line of a file of requests, results or errors."""
    if "custom_id" not in record or not record.keys().isdisjoint({"ordering", "sentences", "units"}):
        return False
    return bool(record.get("error")) or any(isinstance(record.get(key), dict) for key in ("response", "body"))


def as_row(line: dict[str, Any], intake: Intake) -> dict[str, Any]:
    """A result as a row of orderings. It is empty if the service failed, since that says nothing of the model."""
    response = line["response"] if isinstance(line.get("response"), dict) else {}
    if not response and not line.get("error"):
        raise InputError("this is a request, and has no answer. Ingest the results that the service gives back.")
    body = response.get("body", response)  # some services give the body in place of the response
    match body:
        case {"choices": [{"message": dict(message)} as choice, *others]}:
            has_failed = line.get("error") or choice.get("finish_reason") in _SERVICE_STOPPED
        case {"choices": [_, *_]} | {"output": _}:
            raise InputError("this is no result of /v1/chat/completions. Send the requests as they are.")
        case _:
            has_failed = True
    if has_failed or response.get("status_code", 200) != 200:
        intake.left_out[FAILED] += 1
        return {}
    if others:
        intake.left_out["further choices of a result; ask for several with --runs"] += len(others)
    content = message.get("content")  # reasoning stands under other keys, or in parts of another type
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    row = {"custom_id": line["custom_id"], "ordering": content, "finish_reason": choice.get("finish_reason")}
    if message.get("refusal"):
        row |= {"ordering": "", "failure_cause": REFUSAL, "raw_answer": message["refusal"]}
    return row | {"orderer": intake.options.orderer or body.get("model")}
