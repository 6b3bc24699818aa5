"""Who has taken part in a collection. This needs only the folder, so it works whether or not the server runs."""

import os
from collections import Counter
from dataclasses import dataclass, fields
from datetime import datetime

from corpusdb.command.result import Result, layout
from corpusdb.errors import InputError, NotFoundError
from corpusdb.files import StrPath
from corpusdb.formats.names import clean
from corpusdb.render.document import Column, Document, label, summary
from corpusdb.services.collecting.folder import Folder
from corpusdb.services.collecting.places import Place
from corpusdb.words import count, listing, natural, quoted, suggestion


@dataclass(frozen=True)
class Participant:
    """`status` is finished, working or abandoned. `last_seen` is when they finished, if they have. Times are in UTC."""

    participant: str
    status: str
    finished: bool
    began: str | None
    last_seen: str
    minutes: float | None
    answers: int
    failed_checks: int


@dataclass(frozen=True)
class Collected(Result):
    """All that the folder holds, from earlier runs too. `released` is the participant whom this call has released."""

    corpus: str
    task: str
    output: str
    finished: int
    unfinished: int
    answers: int
    participants: list[Participant]
    released: str | None


def status_of(
    output: StrPath, corpus: str | None, abandon_after: float | None = None, release: str | None = None
) -> Collected:
    """The folder's participants. If `release` names one, another browser may now take their place."""
    folder = Folder(output)
    if corpus not in (None, folder.corpus):
        raise InputError(f"this folder is of the corpus {quoted(folder.corpus)}. Name that, or none.", str(output))
    places = {place.person: place for place in folder.places()}
    if release is not None:
        release = clean(release)
        if release not in places:
            raise NotFoundError(f"No participant has the id {quoted(release)}. {suggestion(release, places)}")
        folder.release(places[release])
    minutes = abandon_after or folder.abandon_after
    people = [_participant(places[person], minutes) for person in sorted(places, key=natural)]
    finished = sum(person.finished for person in people)
    return Collected(
        corpus=folder.corpus,
        task=folder.task,
        output=os.fspath(output),
        finished=finished,
        unfinished=len(people) - finished,
        answers=sum(person.answers for person in people),
        participants=people,
        released=release,
    )


def _participant(place: Place, abandon_after: float) -> Participant:
    unfinished = "abandoned" if place.is_abandoned(abandon_after) else "working"
    return Participant(
        participant=place.person,
        status="finished" if place.is_finished else unfinished,
        finished=place.is_finished,
        began=place.began.isoformat(timespec="seconds") if place.began else None,
        last_seen=place.saved.isoformat(timespec="seconds"),
        minutes=round((place.saved - place.began).total_seconds() / 60, 1) if place.began else None,
        answers=sum(answer["confirmed"] for answer in place.answers()),
        failed_checks=place.failed_checks,
    )


def _time(time: str) -> str:
    return f"{datetime.fromisoformat(time):%m-%d %H:%M}"


@layout(Collected)
def _layout(found: Collected) -> Document:
    document = Document(is_in_full=True, columns={"participants": [each.name for each in fields(Participant)]})
    people = document.keep("participants", found.participants)
    document.data |= summary(found, "corpus", "task", "output", "finished", "unfinished", "answers").data
    if found.released:
        has_finished = any(each.finished and each.participant == found.released for each in found.participants)
        can = "has finished, and can now get the completion code" if has_finished else "can now go on"
        return document.close(found, f"{found.released} {can} in another browser, at the same link.")
    if people:
        columns = [  # one more would break CloudResearch's ids of 32 characters over two lines
            label("Participant", "participant"),
            Column("Status", "status", align="l"),
            Column("Began, UTC", "began", _time),
            Column("Last seen", "last_seen", _time),
            Column("Minutes", "minutes"),
        ]
        document.show("participants", "", people, *columns)
    if failed := [person.participant for person in found.participants if person.failed_checks]:
        document.say(f"Failed an attention check: {listing(failed, len(failed))}. Their answers are kept.", "note")
    states = Counter(person.status for person in found.participants)
    return document.close(
        found,
        f"{found.output} holds {count(found.answers, 'answer')}. Finished: {found.finished:,}; working: "
        f"{states['working']:,}; abandoned: {states['abandoned']:,}. `ingest` takes the finished work.",
    )
