"""`collect`: serving a task at one link. The database is read once, before the server starts."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats.pages.trials import Task
from corpusdb.services.collecting import ordering_page
from corpusdb.services.collecting.collection import MOST_SEATS, Collection, Rules, check_minutes
from corpusdb.services.collecting.design import Design, load
from corpusdb.services.collecting.places import Place
from corpusdb.settings import Settings, check_range
from corpusdb.words import count, natural

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Serving:
    output: StrPath
    consent: str | None
    host: str
    port: int
    stop_after: float | None

    def __post_init__(self) -> None:
        check_range("port", self.port, 0, 65_535)
        if self.stop_after is not None:
            check_minutes("stop-after", self.stop_after)
        if not self.host.strip():  # to a socket, that would mean every address
            raise UsageError("--host is empty. Give an address, or leave it out.")


@dataclass(frozen=True)
class Participant:
    participant: str
    finished: bool
    answers: int
    failed_checks: int


@dataclass(frozen=True)
class Collected(Result):
    """All that the folder holds, from earlier runs too."""

    corpus: str
    task: str
    output: str
    finished: int
    unfinished: int
    answers: int
    participants: list[Participant]


def collect(
    workspace: Workspace,
    corpus: str,
    task: Task,
    rules: Rules,
    serving: Serving,
    settings: Settings,
    announce: Callable[[str], None],
) -> Collected:
    try:
        from corpusdb.services.collecting import folder, server
    except ModuleNotFoundError as error:
        remedy = "Install corpusdb with its extra: pip install '.[collect]'"
        raise InputError(f"`collect` needs the package {error.name}. {remedy}") from None
    design = load(workspace, corpus, task, settings)
    design.keep_reorderable()
    design.remark_on(list(design.offers))
    each = _texts_each(design, rules)
    with folder.opened(serving.output, design) as opened:
        collection = Collection(opened, rules)
        page = ordering_page.served(task, serving.consent, opened.key)
        app = server.application(collection, page, workspace.monitor.tell)
        with server.serving(app, serving.host, serving.port) as link, suppress(KeyboardInterrupt):
            for message in [*design.notes, *(f"Warning: {warning}" for warning in _warnings(design, serving))]:
                workspace.monitor.tell(message)
            announce(_announcement(link, collection, each))
            _wait(serving.stop_after)
    people = [_participant(collection.places[person]) for person in sorted(collection.places, key=natural)]
    finished = sum(person.finished for person in people)
    return Collected(
        corpus=corpus,
        task=task.name,
        output=os.fspath(serving.output),
        finished=finished,
        unfinished=len(people) - finished,
        answers=sum(person.answers for person in people),
        participants=people,
    )


def _texts_each(design: Design, rules: Rules) -> int:
    each = min(rules.per_orderer or len(design.offers), len(design.offers))
    if each > MOST_SEATS:
        raise UsageError(f"Each person would get {each:,} texts, over the limit of {MOST_SEATS}. Give --per-orderer.")
    if rules.attention_checks > each:
        raise UsageError(f"--attention-checks is more than the {count(each, 'text')} that a person gets. Give fewer.")
    return each


def _warnings(design: Design, serving: Serving) -> list[str]:
    warnings = list(design.warnings)
    if not serving.consent:
        warnings.append("The page asks for no consent. Give your text with --consent.")
    if serving.host not in _LOOPBACK:
        warnings.append("Other machines can reach this server by plain HTTP. See docs/collecting.md for HTTPS.")
    return warnings


def _announcement(link: str, collection: Collection, each: int) -> str:
    design = collection.design
    lines = [
        f"Serving at {link}",
        f"Each person gets {each:,} of the {count(len(design.offers), 'text')} of {design.corpus}. "
        f"The completion code is {collection.code}.",
        f"Answers go to {collection.folder.path}, which has {count(len(collection.places), 'participant')} so far. "
        "Ctrl-C stops the server.",
    ]
    return "\n".join(lines)


def _wait(minutes: float | None) -> None:
    end = time.monotonic() + (minutes or float("inf")) * 60
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 60))


def _participant(place: Place) -> Participant:
    return Participant(place.person, place.is_finished, len(place.answered()), place.failed_checks)
