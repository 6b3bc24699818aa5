"""Giving out places to people who come one by one, and taking their answers."""

import hashlib
import hmac
import random
import re
import secrets
import threading
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from corpusdb.errors import UsageError
from corpusdb.formats.names import clean
from corpusdb.model import digest
from corpusdb.services.collecting import attention
from corpusdb.services.collecting.dealing import Dealer
from corpusdb.services.collecting.places import Place, Refusal, checked_work
from corpusdb.settings import check_range
from corpusdb.words import quoted

if TYPE_CHECKING:  # it needs the extra
    from corpusdb.services.collecting.folder import Folder

MOST_PARTICIPANTS = 10_000
MOST_SEATS = 500  # texts for one person, whose file is written anew with each answer
MOST_MINUTES = 525_600

_ID = re.compile(r"\w[\w.@+ -]{0,63}")
_SECRET = re.compile(r"[0-9a-f]{32}")

Json = dict[str, Any]


@dataclass(frozen=True)
class Rules:
    """The options of `collect` that may change when it is started again."""

    per_orderer: int | None = None
    participants: int | None = None
    attention_checks: int = 0
    abandon_after: float = 30
    code: str | None = None

    def __post_init__(self) -> None:
        if self.per_orderer is not None:
            check_range("per-orderer", self.per_orderer, 1, MOST_SEATS)
        if self.participants is not None:
            check_range("participants", self.participants, 1, MOST_PARTICIPANTS)
        check_range("attention-checks", self.attention_checks, 0, 20)
        check_minutes("abandon-after", self.abandon_after)
        if self.code is not None and not (self.code.strip() and self.code.isprintable()):
            raise UsageError(f"--code is {quoted(self.code)}. Give printable text.")


def check_minutes(option: str, minutes: float) -> None:
    if not 0 < minutes <= MOST_MINUTES:
        raise UsageError(f"--{option} is {minutes:g}. Give a number of minutes above 0, and up to a year.")


def now() -> datetime:
    return datetime.now(UTC)


class Collection:
    """`join` and `answer` take a request's JSON and give the reply's. Any thread may call them.

    Memory changes only after the disk has, so no reply tells of something that a restart would forget.
    """

    def __init__(self, folder: "Folder", rules: Rules) -> None:
        self.folder, self.design, self.rules = folder, folder.design, rules
        self.code = rules.code or folder.code
        self.places: dict[str, Place] = {}
        self._at_work: set[str] = set()  # the people whose unanswered texts are held for them
        self._finished: set[str] = set()
        self._mutex = threading.RLock()  # for the places and the dealer
        self._file_locks = [threading.Lock() for _ in range(256)]
        self._dealer = Dealer(self.design.offers, self.design.cells, self.design.settings.seed)
        for place in folder.places():
            self._enter(place)
        # These people's answers to this task came into the database in another way.
        self._earlier = {who: seats for who, seats in self.design.done_by_person().items() if who not in self.places}
        for seats in self._earlier.values():
            self._dealer.add(seats)

    def join(self, request: Json) -> Json:
        person, lock = _identity(request)
        with self._file_lock(person):
            if person in self.places:
                place = self._save(self._place_of(person, lock))
            else:
                with self._mutex:  # the next newcomer's texts depend on this one's
                    place = self._save(self._new_place(person, lock))
        return {"key": place.key, "tasks": place.shown(), "works": place.works, **self._receipt(place)}

    def answer(self, request: Json) -> Json:
        person, lock = _identity(request)
        with self._file_lock(person):
            place, number = self._place_of(person, lock), request.get("number")
            if type(number) is not int or not 0 <= number < len(place.trials):
                raise Refusal("You were given no such text. Please reload the page.")
            work, works = checked_work(request, place.trials[number], self.design.task), list(place.works)
            # A request that was held up on its way must not undo a later one.
            if (old := works[number]) is None or old["version"] < work["version"]:
                works[number] = work
                place = self._save(replace(place, works=works))
        return self._receipt(place)

    def _file_lock(self, person: str) -> threading.Lock:
        """One person's requests wait for each other, and seldom for anybody else's turn at the disk."""
        return self._file_locks[hash(person) % len(self._file_locks)]

    def _receipt(self, place: Place) -> Json:
        received = [work["version"] if work else 0 for work in place.works]
        return {"received": received, "code": self.code if place.is_finished else None}

    def _place_of(self, person: str, lock: str) -> Place:
        if person not in self.places:
            raise Refusal("The study does not know you. Please reload the page.", 403)
        if not hmac.compare_digest(self.places[person].lock, lock):
            remedy = "Go on in the browser in which you began, or write to the researcher."
            raise Refusal(f"This id is in use in another browser. {remedy}", 403)
        return self.places[person]

    def _new_place(self, person: str, lock: str) -> Place:
        design, rules = self.design, self.rules
        if person in self._earlier or person in design.task.conditions:
            raise Refusal("Somebody with this id has taken part already. Thank you for your interest.", 403)
        if person in design.taken:
            raise Refusal("This id is reserved. Please use another, or write to the researcher.", 403)
        self._release_abandoned()
        is_full = len(self._finished) + len(self._at_work) >= (rules.participants or MOST_PARTICIPANTS)
        if is_full or len(self.places) >= MOST_PARTICIPANTS:
            raise Refusal("All places are taken at present. Thank you for your interest.", 409)
        cells = self._dealer.choose(rules.per_orderer or len(design.offers))
        booklet = design.booklet(person, cells)
        chance = random.Random(digest("checks", design.settings.seed, design.task.name, design.task.scale, person))
        trials = attention.mixed_in(booklet.trials, design.task, rules.attention_checks, chance)
        key = f"corpusdb-{secrets.token_hex(8)}"
        return Place(person, lock, key, cells, trials, booklet.ties, [None] * len(trials), now())

    def _release_abandoned(self) -> None:
        """Their confirmed answers still count, and they may still come back and finish."""
        longest = timedelta(minutes=self.rules.abandon_after)
        for person in [person for person in self._at_work if now() - self.places[person].saved > longest]:
            self._leave(person)
            self._dealer.add(self.places[person].answered().items())

    def _save(self, place: Place) -> Place:
        place = replace(place, saved=now())
        self.folder.save(place)
        with self._mutex:
            if place.person in self.places:
                self._leave(place.person)
            self._enter(place)
        return place

    def _enter(self, place: Place) -> None:
        self.places[place.person] = place
        (self._finished if place.is_finished else self._at_work).add(place.person)
        self._dealer.add(place.cells.items())

    def _leave(self, person: str) -> None:
        """Take all that counts for a person out of the dealer's counts."""
        place = self.places[person]
        self._dealer.add((place.cells if person in self._at_work else place.answered()).items(), -1)
        self._at_work.discard(person)
        self._finished.discard(person)


def _identity(request: Json) -> tuple[str, str]:
    """The person's id, and the hash of their secret."""
    person, secret = request.get("id"), request.get("secret")
    if not isinstance(person, str) or not _ID.fullmatch(person := clean(person)):
        raise Refusal("An id has up to 64 letters, digits, spaces and . _ @ + -. Please check yours, or your link.")
    if not isinstance(secret, str) or not _SECRET.fullmatch(secret):
        raise Refusal("This request is not one that the page could have made. Please reload the page.")
    return person, hashlib.sha256(secret.encode()).hexdigest()
