"""The design of a study with people: the texts, the conditions, and what each person is shown.

Sheets, mailed pages and `collect` all start from a `Design`, which needs the database only while it is loaded.
"""

import difflib
import itertools
import os
import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

from corpusdb.arguments import Flag
from corpusdb.coherence.metrics.built_in import RESERVED
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats import blanks
from corpusdb.formats.pages import trials
from corpusdb.formats.pages.seals import Author
from corpusdb.formats.pages.trials import ORDER, PREFER, RATE, TASKS, Booklet, Task, Trial
from corpusdb.formats.source import Source
from corpusdb.judgements import PREFERENCES, RATINGS
from corpusdb.model import FIXED, HUMAN, ORIGINAL, RB, SYSTEM, Ordering, Text, digest
from corpusdb.services.collecting.dealing import Cell, Dealer
from corpusdb.settings import Names, Settings, check_choice, check_range
from corpusdb.store import contents, corpora, judgements, metrics
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted, suggestion

MOST_CONDITIONS = 20
TaskName = Annotated[str | None, Flag(choices=("order", "rate", "prefer"))]
Conditions = Annotated[Names, Flag(metavar="ORDERER")]
Wording = Annotated[StrPath | None, Flag(metavar="TEXT|FILE")]


class Offer(NamedTuple):
    """A text that can be handed out, the unit that stays first, and each condition's orderings of it.

    Only a system with runs has several. `done` has a person and a cell for each stored answer to this task.
    """

    text: Text
    first: str | None
    orderings: dict[str, list[Ordering]]
    done: list[tuple[str, Cell]]

    @property
    def done_by(self) -> list[str]:
        return [person for person, _ in self.done]

    @property
    def is_reorderable(self) -> bool:
        return len(self.text.units) - (self.first is not None) > 1

    def can_differ(self, conditions: Sequence[str]) -> bool:
        """Whether two of these conditions can give orderings that do not read the same."""
        wording = {unit.id: blanks.wording(unit) for unit in self.text.units}
        if RB in conditions and len({wording[unit] for unit in wording if unit != self.first}) > 1:
            return True
        orderings = [ordering for condition in conditions for ordering in self.orderings.get(condition, ())]
        return len({tuple(wording[unit] for unit in ordering.units) for ordering in orderings}) > 1


@dataclass
class Design:
    """`taken` are the names that `ingest` would refuse for a person."""

    corpus: str
    task: Task
    settings: Settings
    offers: dict[str, Offer]
    taken: frozenset[str]
    notes: list[str]
    warnings: list[str]

    @property
    def cells(self) -> list[Cell]:
        return list(itertools.combinations(self.task.conditions, self.task.sides))

    def done_by_person(self) -> dict[str, list[tuple[str, Cell]]]:
        """The texts and cells of each person's stored answers to this task."""
        seats = defaultdict(list)
        for text, offer in self.offers.items():
            for person, cell in offer.done:
                seats[person].append((text, cell))
        return seats

    def keep_reorderable(self) -> None:
        """Leave out the texts that lack two units that may move, unless people only rate them as they were written."""
        if self.task.conditions == (ORIGINAL,):
            return
        kept = {name: offer for name, offer in self.offers.items() if offer.is_reorderable}
        if not kept:
            raise InputError(
                "No text has two units that a person could exchange. Add longer texts, or give --start free."
            )
        if short := len(self.offers) - len(kept):
            self.notes.append(f"Texts left out, since they have only one possible ordering: {short:,}.")
        self.offers = kept
        if self.task.name == PREFER and not any(offer.can_differ(self.task.conditions) for offer in kept.values()):
            raise InputError("These conditions read the same in every text, so nobody could choose. Give others.")

    @cached_property
    def alike(self) -> list[str]:
        """The texts of which every pair of conditions reads the same."""
        return [name for name, offer in self.offers.items() if not offer.can_differ(self.task.conditions)]

    def deal(self, dealer: Dealer, person: str, number: int | None, without: Iterable[str] = ()) -> dict[str, Cell]:
        """A person's texts with their cells. If all their pairs read the same, they keep those ties and get more."""
        number, without = number or len(self.offers), list(without)
        cells = more = dealer.choose(number, without)
        while self.task.name == PREFER and not self._drawn(person, more).trials:
            more = dealer.choose(number, [*without, *cells, *self.alike])
            if not more:  # so their own texts must come in other pairs
                return {text: self._differing(text, cell) for text, cell in cells.items()}
            cells = cells | more
        return cells

    def _differing(self, text: str, cell: Cell) -> Cell:
        return next(filter(self.offers[text].can_differ, [cell, *self.cells]), cell)

    def booklet(self, person: str, cell_of: Mapping[str, Cell]) -> Booklet:
        """What a person is shown. If it is only by chance that all their pairs read the same, they are drawn again."""
        booklet, draws = self._drawn(person, cell_of), 0
        while not booklet.trials and any(self.offers[text].can_differ(cell) for text, cell in cell_of.items()):
            draws += 1
            booklet = self._drawn(f"{person}\n{draws}", cell_of)
        return booklet

    def _drawn(self, person: str, cell_of: Mapping[str, Cell]) -> Booklet:
        """A person's texts in an order of their own, so that practice and fatigue fall on other texts for everybody."""
        texts = sorted(cell_of, key=lambda text: digest(self.settings.seed, person, text))
        return trials.booklet(self._trial(person, self.offers[text], cell_of[text]) for text in texts)

    def _trial(self, person: str, offer: Offer, cell: Cell) -> Trial:
        text, seed = offer.text, self.settings.seed
        shuffle = blanks.shuffled(text, offer.first, person, seed)
        if self.task.name == ORDER:
            return trials.to_order(shuffle)
        code_of = blanks.codes(text)
        card_of = {card.code: card for card in shuffle.cards}
        chance = random.Random(digest("trial", seed, person, text.id))
        sides = {}
        for condition in chance.sample(cell, len(cell)):
            if condition == RB:
                sides[Author(RB)] = shuffle.cards
            else:
                ordering = chance.choice(offer.orderings[condition])
                sides[Author(condition, ordering.run)] = [card_of[code_of[unit]] for unit in ordering.units]
        authors = [Author(RB), *(Author(o.orderer, o.run) for runs in offer.orderings.values() for o in runs)]
        return trials.to_judge(text.id, sides, authors, chance)

    def remark_on(self, texts: Sequence[str]) -> None:
        """Add what the researcher should know about the texts that go out."""
        given = [self.offers[text] for text in texts]
        is_shuffled = self.task.name == ORDER or RB in self.task.conditions
        free = sum(offer.first is None for offer in given)
        if is_shuffled and free and self.settings.start == FIXED:
            self.notes.append(
                f"Texts with no fixed first unit, since they name none and no references agree on one: {free:,}."
            )
        if self.task.name == ORDER and self.settings.start != FIXED:
            self.notes.append("People will choose the first unit too, so give --start free to the studies as well.")
        if RB in self.task.conditions and any(map(_starts_otherwise, given)):
            self.warnings.append(
                "RB keeps each text's first unit in place, and another condition does not. Give --start free, "
                "or chance has a help that this condition lacked."
            )
        if unworded := sorted(offer.text.id for offer in given if not all(map(blanks.wording, offer.text.units))):
            self.warnings.append(f"Some units have no sentence, fact or CF list to show, in {listing(unworded, 4)}.")


def _starts_otherwise(offer: Offer) -> bool:
    firsts = {ordering.units[0] for runs in offer.orderings.values() for ordering in runs}
    return offer.first is not None and bool(firsts - {offer.first})


def choose_task(
    name: str | None, conditions: Sequence[str], scale: str | None, points: int | None, instructions: StrPath | None
) -> Task:
    """The task that these options ask for. Options that do not go together are refused."""
    name = name or ORDER
    check_choice("task", name, TASKS)
    if name == ORDER and (conditions or scale is not None):
        option = "--condition" if conditions else "--scale"
        raise UsageError(f"{option} is for judging orderings. Give --task rate or --task prefer.")
    if points is not None and name != RATE:
        raise UsageError("--points is for ratings. Give --task rate.")
    if points is not None:
        check_range("points", points, 2, trials.MOST_POINTS)
    if name == PREFER and len(conditions) < 2:
        raise UsageError("--task prefer needs two or more conditions, as in --condition original --condition RB.")
    if len(conditions) > MOST_CONDITIONS:
        raise UsageError(f"--condition is given more than the limit of {MOST_CONDITIONS} times. Give fewer.")
    if name == RATE and not conditions:
        conditions = [ORIGINAL]
    scale = (scale or "").strip()
    return Task(name, tuple(sorted(conditions)), scale, points or trials.POINTS, text_or_file(instructions))


def text_or_file(given: StrPath | None) -> str | None:
    """What an option gives as the text itself, or as the name of a file that holds it."""
    if given is None:
        return None
    if not isinstance(given, str) or os.path.exists(given) or _is_like_a_file_name(given.strip()):
        if not os.path.exists(given):
            raise InputError("there is no such file. Check the name, or end the text with a full stop.", str(given))
        source = Source.open(Path(given))
        if source.is_zip or source.data.startswith(b"%PDF"):
            raise source.error("a page shows plain text only. Save this document as text.")
        return source.text().strip()
    return given.strip()


def _is_like_a_file_name(given: str) -> bool:
    """A mistyped name must not be shown to people as the text. A name may have spaces, and a text no full stop."""
    if not given or re.search(r"[\n<>@]|://|www\.", given):  # lines, markup or an address
        return False
    is_path = re.match(r"(\.{0,2}|~|[A-Z]:)[/\\]", given)
    has_ending = re.search(r"[.,](te?xt|md|rtf|docx?|odt|pdf|html?)\W?$", given, re.IGNORECASE)
    if is_path or has_ending:
        return True
    if unicodedata.category(given[-1]) == "Po" and given[-1] not in "/\\,'\"":  # it ends as a sentence does
        return False
    is_word = " " not in given and len(given) <= 100  # some scripts have no spaces, and no full stop
    stems = [path.stem.lower() for path in Path().iterdir()]
    return is_word or bool(difflib.get_close_matches(given.lower(), stems))


def load(workspace: Workspace, corpus: str, task: Task, settings: Settings) -> Design:
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [])
        known = corpora.orderers(session, study.corpus._replace(only=None))
        for condition in task.conditions:
            if condition != RB and condition not in known:
                advice = suggestion(condition, [*known, RB])
                raise NotFoundError(f"The corpus {quoted(corpus)} has no orderer {quoted(condition)}. {advice}")
        systems = {name for name, orderer in known.items() if orderer.kind == SYSTEM}
        taken = RESERVED | set(metrics.current(session)) | systems
        _check_points(study, task)
        design = Design(corpus, task, settings, _offers(study, task), taken, [], [])
    _keep_complete(design)
    return design


def _check_points(study: Study, task: Task) -> None:
    """Refuse now what `ingest` would refuse once people have done the work."""
    for scale, points, highest in judgements.ranges(study.session, study.corpus):
        if task.name == RATE and scale == task.scale and (points not in (None, task.points) or highest > task.points):
            raise UsageError(
                f"The corpus has ratings out of {points or f'at least {highest:g}'} on this scale, which cannot be "
                f"pooled with ratings out of {task.points}. Give the same --points, or a new --scale."
            )


def _offers(study: Study, task: Task) -> dict[str, Offer]:
    session = study.session
    texts = contents.load_texts(session, corpora.text_ids(session, study.corpus))
    orderings = contents.load_orderings(session, list(texts), partial=True)
    judged = _judged(session, list(texts), task)
    offers = {}
    for number, text in texts.items():
        people = [o for o in orderings[number] if o.kind == HUMAN and o.orderer != ORIGINAL]
        whole: dict[str, list[Ordering]] = {}
        for ordering in orderings[number]:
            if ordering.valid and ordering.orderer in task.conditions:
                whole.setdefault(ordering.orderer, []).append(ordering)
        done: list[tuple[str, Cell]] = (
            [(ordering.orderer, ()) for ordering in people] if task.name == ORDER else judged[number]
        )
        offers[text.id] = Offer(text, _fixed_first(study, text, people), whole, done)
    return offers


def _judged(session: Session, ids: list[int], task: Task) -> dict[int, list[tuple[str, Cell]]]:
    """For each text, who has judged which cell on the task's scale."""
    judged: dict[int, list[tuple[str, Cell]]] = defaultdict(list)
    kinds = {RATE: [RATINGS], PREFER: [PREFERENCES]}.get(task.name, [])
    for number, given in contents.load_judgements(session, ids, kinds).items():
        on_scale = [one for one in given if one.topic == task.scale]
        judged[number] = [(one.rater, tuple(sorted(side.orderer for side in one.sides))) for one in on_scale]
    return judged


def _fixed_first(study: Study, text: Text, people: list[Ordering]) -> str | None:
    """The unit that stays first, or None. `people` are the text's human orderings so far."""
    if study.settings.start != FIXED or any(ordering.valid for ordering in people):
        return study.fixed_first(text, people)
    # Nobody has ordered all of this text. Its first unit must not depend on whether people have ordered others since.
    listed = text.units[0].id if text.ordered else None
    if study.references == [ORIGINAL]:
        return listed or text.first
    return text.first or listed


def _keep_complete(design: Design) -> None:
    """Conditions can be compared only on the texts that all of them have ordered."""
    needed = [condition for condition in design.task.conditions if condition != RB]
    offers = design.offers
    design.offers = {name: offer for name, offer in offers.items() if len(offer.orderings) == len(needed)}
    if len(design.offers) == len(offers):
        return
    lacks = {condition: sum(condition not in offer.orderings for offer in offers.values()) for condition in needed}
    causes = listing(f"{condition} has none of {number:,}" for condition, number in lacks.items() if number)
    if not design.offers:
        raise InputError(f"No text has a whole ordering by every condition: {causes}. Give fewer conditions.")
    design.warnings.append(
        f"{len(offers) - len(design.offers):,} of {len(offers):,} texts are left out, since they lack a whole ordering "
        f"by every condition: {causes}. A system that failed on the hard texts will look better than it is."
    )
