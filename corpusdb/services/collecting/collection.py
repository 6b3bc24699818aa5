"""Giving out places to people who come one by one, and taking their answers."""

import hashlib
import hmac
import random
import re
import secrets
import threading
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

from corpusdb.errors import UsageError
from corpusdb.formats.names import clean
from corpusdb.model import digest
from corpusdb.services.collecting import attention
from corpusdb.services.collecting.dealing import Dealer
from corpusdb.services.collecting.design import Design
from corpusdb.services.collecting.folder import Folder
from corpusdb.services.collecting.places import ABANDON_AFTER, Place, Refusal, checked_work, now
from corpusdb.settings import check_range
from corpusdb.words import quoted

MOST_PARTICIPANTS = 10_000
MOST_SEATS = 500  # texts for one person, whose file is written anew with each answer

_ID = re.compile(r"\w[\w.@+ -]*")
_URL = re.compile(r"https?://[\w\[][!#-\[\]-~\w]*")  # no space, quote or backslash, which a shell may have left in it
_SECRET = re.compile(r"[0-9a-f]{32}")

Json = dict[str, Any]


@dataclass(frozen=True)
class Rules:
    """The options of `collect` that may change when it is started again."""

    per_orderer: int | None = None
    participants: int | None = None
    attention_checks: int = 0
    abandon_after: float = ABANDON_AFTER
    code: str | None = None
    completion_url: str | None = None

    def __post_init__(self) -> None:
        if self.per_orderer is not None:
            check_range("per-orderer", self.per_orderer, 1, MOST_SEATS)
        if self.participants is not None:
            check_range("participants", self.participants, 1, MOST_PARTICIPANTS)
        check_range("attention-checks", self.attention_checks, 0, 20)
        if self.code is not None and not (self.code.strip() and self.code.isprintable()):
            raise UsageError(f"--code is {quoted(self.code)}. Give printable text.")
        if self.completion_url is not None and not _URL.fullmatch(self.completion_url):
            raise UsageError(f"--completion-url is {quoted(self.completion_url)}. Copy the exact link, from https://.")
        if self.code and self.linked_code not in (None, self.code):
            raise UsageError(f"--code differs from the code {quoted(self.linked_code)} in the link. Leave it out.")

    @property
    def linked_code(self) -> str | None:
        """The completion code in a link of Prolific's."""
        found = re.search(r"[?&]cc=(\w+)(?:[&#]|$)", self.completion_url or "")
        return found[1] if found else None


class Collection:
    """`join`, `answer` and `finish` take a request's JSON and give the reply's. Any thread may call them.

    A reply's `state` is the one that the page must enter. Memory changes only after the disk has, so no reply tells of
    something that a restart would forget.
    """

    def __init__(self, folder: Folder, design: Design, rules: Rules) -> None:
        self.folder, self.design, self.rules = folder, design, rules
        # A platform that gives a link would not know a code that was drawn here.
        self.code = rules.code or (rules.linked_code if rules.completion_url else folder.code)
        self.places = {place.person: place for place in folder.places()}
        self._counted: set[str] = set()  # the people who have finished or are at work
        self._mutex = threading.RLock()  # for the places and the dealer
        self._file_locks = [threading.Lock() for _ in range(256)]
        self._dealer = Dealer(design.offers, design.cells, design.settings.seed)
        for place in self.places.values():
            self._count(place)
        # These people's answers to this task came into the database in another way.
        self._earlier = {who: seats for who, seats in design.done_by_person().items() if who not in self.places}
        for seats in self._earlier.values():
            self._dealer.add(seats)

    def join(self, request: Json) -> Json:
        """Tell a browser where it stands. It gets a place, new or released, only when the person `agrees`."""
        person, lock = self._identity(request)
        agrees = request.get("agrees") is True
        with self._file_lock(person):
            place = self.places.get(person)
            if place is None:
                return self._admit(person, lock, agrees)
            if hmac.compare_digest(place.lock, lock):
                return self._view(place if place.is_finished else self._save(place))
            mark = self.folder.release_mark(place)
            if not mark.exists():
                return {"state": "elsewhere"}
            if not agrees:
                return {"state": "consent"}
            place = self._save(replace(place, lock=lock))
            mark.unlink(missing_ok=True)
            return self._view(place)

    def answer(self, request: Json) -> Json:
        person, lock = self._identity(request)
        with self._file_lock(person):
            if reply := self._hindrance(person, lock, request):
                return reply
            place, number = self.places[person], request.get("number")
            if type(number) is not int or not 0 <= number < len(place.trials):
                raise Refusal("You were given no such text. Please reload the page.")
            work, works = checked_work(request, place.trials[number], self.design.task), list(place.works)
            if place.versions[number] < work["version"]:  # a request that was held up must not undo a later one
                works[number] = work
                place = self._save(replace(place, works=works))
            return {"received": place.versions}

    def finish(self, request: Json) -> Json:
        """Make the work final, if all of it is confirmed and it has the `versions` that the person has reviewed."""
        person, lock = self._identity(request)
        with self._file_lock(person):
            if reply := self._hindrance(person, lock, request):
                return reply
            place = self.places[person]
            if request.get("versions") == place.versions and all(work and work["confirmed"] for work in place.works):
                place = self._save(replace(place, is_finished=True))
            return self._view(place)

    def _identity(self, request: Json) -> tuple[str, str]:
        """The person's id, and the hash of their secret."""
        person, secret = request.get("id"), request.get("secret")
        if request.get("collection") != self.folder.key or not (isinstance(secret, str) and _SECRET.fullmatch(secret)):
            raise Refusal("This page is not the one that the study now serves. Please reload it.")
        if not isinstance(person, str) or not _is_id(person := clean(person)):
            raise Refusal("An id has up to 64 letters, digits, spaces and . _ @ + -. Please check yours, or your link.")
        return person, hashlib.sha256(secret.encode()).hexdigest()

    def _file_lock(self, person: str) -> threading.Lock:
        """One person's requests wait for each other, and seldom for anybody else's turn at the disk."""
        return self._file_locks[hash(person) % len(self._file_locks)]

    def _view(self, place: Place) -> Json:
        """What a place's own browser may know: the work until it is finished, and from then on only how to be paid."""
        if place.is_finished:
            return {"state": "done", "key": place.key, "code": self.code, "url": self.rules.completion_url}
        work = {"tasks": place.shown(), "works": place.works, "received": place.versions}
        return {"state": "working", "key": place.key, **work}

    def _hindrance(self, person: str, lock: str, request: Json) -> Json | None:
        """The reply to a page that may not change this person's work, or None if it may."""
        place = self.places.get(person)
        if place is None:
            return self._admit(person, lock, agrees=False)
        if not hmac.compare_digest(place.lock, lock):
            return {"state": "elsewhere"}
        if place.is_finished or request.get("key") != place.key:  # the key is new if they were forgotten and came again
            return self._view(place)
        return None

    def _admit(self, person: str, lock: str, agrees: bool) -> Json:
        if person in self._earlier or person in self.design.task.conditions:
            raise Refusal("Somebody with this id has taken part already. Thank you for your interest.", 403)
        if person in self.design.taken:
            raise Refusal("This id is reserved. Please use another, or write to the researcher.", 403)
        with self._mutex:  # the next newcomer's texts depend on this one's
            self._discount_abandoned()
            is_full = len(self._counted) >= (self.rules.participants or MOST_PARTICIPANTS)
            if is_full or len(self.places) >= MOST_PARTICIPANTS:
                return {"state": "full"}
            return self._view(self._save(self._new_place(person, lock))) if agrees else {"state": "consent"}

    def _new_place(self, person: str, lock: str) -> Place:
        design, rules = self.design, self.rules
        cells = design.deal(self._dealer, person, rules.per_orderer)
        booklet = design.booklet(person, cells)
        chance = random.Random(digest("checks", design.settings.seed, design.task.name, design.task.scale, person))
        trials = attention.mixed_in(booklet.trials, design.task, rules.attention_checks, chance)
        key = f"corpusdb-{secrets.token_hex(8)}"
        return Place(person, lock, key, cells, trials, booklet.ties, [None] * len(trials), saved=now(), began=now())

    def _discount_abandoned(self) -> None:
        """All their texts go to others, since unfinished work is not ingested. They may still come back and finish."""
        for person in [who for who in self._counted if self.places[who].is_abandoned(self.rules.abandon_after)]:
            self._counted.remove(person)
            self._dealer.add(self.places[person].cells.items(), -1)

    def _save(self, place: Place) -> Place:
        old = self.places.get(place.person)
        if not (old and old.is_finished):  # the time of finishing stays
            place = replace(place, saved=now())
        self.folder.save(place, self.design)
        with self._mutex:
            self.places[place.person] = place
            self._count(place)
        return place

    def _count(self, place: Place) -> None:
        if place.person not in self._counted:
            self._counted.add(place.person)
            self._dealer.add(place.cells.items())


def _is_id(person: str) -> bool:
    """To a regular expression, the vowel signs and joiners of scripts such as Devanagari and Thai are no letters."""
    letters = "".join(c for c in person if not unicodedata.category(c).startswith("M") and c not in "\u200c\u200d")
    return len(person) <= 64 and bool(_ID.fullmatch(letters))
