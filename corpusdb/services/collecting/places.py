"""A participant's place in a collection: what they were given, and their work so far."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from corpusdb.formats.pages.trials import LONGEST_COMMENT, ORDER, Task, Trial
from corpusdb.services.collecting.dealing import Cell

Work = dict[str, Any]  # on one trial, as `work.js` keeps it

ABANDON_AFTER = 30  # minutes

_SHOWN = ("direction", "pinned", "cards", "passages")


def now() -> datetime:
    return datetime.now(UTC)


class Refusal(Exception):
    """A request that cannot be met. The message is for the participant, and `status` is HTTP's."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Place:
    """`lock` is the hash of the secret that the person's browser chose, and `key` names the work in that browser.

    `works` has an entry for each of the `trials`, which is None until the browser has sent one. `ties` are answers
    that no trial carries. `saved` is when the person was last heard from, or finished; after that nothing changes.
    Release 0.3 did not keep when they `began`.
    """

    person: str
    lock: str
    key: str
    cells: dict[str, Cell]
    trials: list[Trial]
    ties: list[dict[str, Any]]
    works: list[Work | None]
    saved: datetime
    began: datetime | None
    is_finished: bool = False

    def is_abandoned(self, minutes: float) -> bool:
        return not self.is_finished and now() - self.saved > timedelta(minutes=minutes)

    @property
    def versions(self) -> list[int]:
        return [work["version"] if work else 0 for work in self.works]

    @property
    def failed_checks(self) -> int:
        return sum(not check["passed"] for check in self.checks())

    def shown(self) -> list[Trial]:
        """What the browser gets: no text's id, no seal, and no sign of a check."""
        return [{key: trial[key] for key in _SHOWN if key in trial} for trial in self.trials]

    def answers(self) -> list[dict[str, Any]]:
        """As `saving.js` writes them for a mailed page."""
        answers = []
        for trial, work in zip(self.trials, self.works, strict=True):
            if "expected" in trial:
                continue
            answer = {"text": trial["text"], "confirmed": False, "note": work["note"] if work else ""}
            answers.append(answer)
            if work and work["confirmed"]:
                answer.update(work["answer"], confirmed=True, seconds=work["seconds"])
                if "seen" in trial:
                    answer["seen"] = trial["seen"]
                answers += trial.get("ties", ())
        return answers + self.ties

    def checks(self) -> list[dict[str, Any]]:
        return [
            {"text": trial["text"], "passed": work["answer"] == trial["expected"], "note": work["note"]}
            for trial, work in zip(self.trials, self.works, strict=True)
            if "expected" in trial and work and work["confirmed"]
        ]


def checked_work(sent: dict[str, Any], trial: Trial, task: Task) -> Work:
    """The work in a request, if the page could have sent it. So nothing is saved that `ingest` would refuse."""
    work: Work = {key: sent.get(key) for key in ("answer", "note", "seconds", "confirmed", "version")}
    is_valid = (
        type(work["confirmed"]) is bool
        and type(work["version"]) is int
        and 0 < work["version"] < 1e9
        and type(work["seconds"]) in (int, float)
        and 0 <= work["seconds"] < 1e8
        and type(work["note"]) is str
        and len(work["note"]) <= LONGEST_COMMENT
        and _is_answer(work["answer"], trial, task, work["confirmed"])
    )
    if not is_valid:
        raise Refusal("This answer is not one that the page could have given. Please reload the page.")
    return work | {"seconds": round(work["seconds"], 1)}


def _is_answer(answer: Any, trial: Trial, task: Task, is_confirmed: bool) -> bool:
    if task.name != ORDER:
        choices = [*task.choices] if is_confirmed else [*task.choices, None]
        return answer in [{"choice": choice} for choice in choices]
    if not isinstance(answer, dict) or list(answer) != ["units"] or not isinstance(answer["units"], list):
        return False
    units, codes = answer["units"], [card["code"] for card in trial["cards"]]
    return sorted(map(str, units)) == sorted(codes) and (not trial["pinned"] or units[0] == codes[0])
