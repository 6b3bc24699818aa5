"""Consent: a change that would lose people's work is rolled back, and is made again only if the user agrees."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from corpusdb.errors import InputError
from corpusdb.words import count, listing

if TYPE_CHECKING:
    from corpusdb.store.losses import Loss

KEEP_A_COPY = "`export` keeps a copy"


class Risk(NamedTuple):
    """Something that a write does only with consent. Without `items` there is nothing to ask.

    `sentence` begins "This would". The user is asked again if, by the time that they agree, there are other items.
    """

    sentence: str
    items: Collection[Hashable]
    remedy: str = KEEP_A_COPY


def risk_of(losses: Iterable["Loss"], remedy: str) -> Risk:
    """What needs consent among a transaction's losses."""
    lost = [loss for loss in losses if loss.needs_consent]
    where = dict.fromkeys(f"{loss.person} on {loss.text}" if loss.person else f"in {loss.text}" for loss in lost)
    return Risk(f"This would lose {_things(lost)} ({listing(where, 3)}).", lost, remedy)


def _things(losses: list["Loss"]) -> str:
    numbers: Counter[str] = Counter()
    for loss in sorted(losses, key=lambda loss: loss.person is None):
        numbers[loss.noun] += loss.number
    return listing(count(number, noun) for noun, number in numbers.items())


def gone(losses: Iterable["Loss"]) -> Counter[str]:
    """How many things of each kind went, whoever made them."""
    numbers: Counter[str] = Counter()
    for loss in losses:
        numbers[loss.name] += loss.number
    return numbers


class Unconfirmed(Exception):
    """Rolls back a transaction, so that the file is not locked while the user thinks."""


class Guard:
    """`Workspace.write` calls this with what the rows show. A command adds only the risks that no row can show."""

    def __init__(self, yes: bool, dry_run: bool) -> None:
        self._yes, self._dry_run = yes, dry_run
        self._agreed: set[Hashable] = set()
        self.unconfirmed: list[Risk] = []
        self.remedy = KEEP_A_COPY  # how the user could avoid a loss

    def __call__(self, *risks: Risk) -> None:
        """Note some risks. They are put to the user together, when the change is complete."""
        if not self._yes:
            self.unconfirmed += [risk for risk in risks if not self._agreed.issuperset(risk.items)]

    def stop_if_unconfirmed(self) -> None:
        if self.unconfirmed and not self._dry_run:
            raise Unconfirmed

    def ask(self, confirm: Callable[[str], bool]) -> None:
        """Get the user's consent to what stopped the write, or raise."""
        question = " ".join(risk.sentence for risk in self.unconfirmed)
        if not confirm(f"{question} Go on?"):
            remedies = "; ".join(dict.fromkeys(risk.remedy for risk in self.unconfirmed))
            raise InputError(f"{question} Nothing was changed. {remedies}; --yes goes on.") from None
        for risk in self.unconfirmed:
            self._agreed.update(risk.items)
        self.unconfirmed = []
