"""Setting what an ingest has read against what the corpus holds."""

from collections.abc import Iterable

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.letter_case import warn_of_case
from corpusdb.judgements import KINDS
from corpusdb.services.corpus.ingest.merging.judgements import JudgementMerge
from corpusdb.services.corpus.ingest.merging.measures import merge_measures
from corpusdb.services.corpus.ingest.merging.orderings import OrderingMerge
from corpusdb.services.corpus.ingest.merging.scores import ScoreMerge
from corpusdb.services.corpus.ingest.merging.sides import Sides
from corpusdb.services.corpus.ingest.merging.stored import StoredCorpus as StoredCorpus
from corpusdb.services.corpus.ingest.merging.texts import TextMerge
from corpusdb.store.changes import Changes


class Merge:
    """The changes that an ingest comes to. Bad records are refused through `intake`, which may skip them."""

    def __init__(self, intake: Intake, stored: StoredCorpus, earlier: Iterable[str] = ()) -> None:
        """`earlier` names the orderers of the input's earlier parts."""
        self.intake = intake
        self.changes = Changes(_centering(intake, stored))
        self.texts = TextMerge(intake, stored, self.changes)
        self.stored = self.texts.stored
        self.orderings = OrderingMerge(self.texts)
        self.scores = ScoreMerge(self.texts)
        merge_measures(self.texts)
        intake.raise_faults()  # before a judgement is refused for want of a faulty ordering
        sides = Sides(self.texts)
        self.judgements = [JudgementMerge(kind, self.texts, sides) for kind in KINDS]
        self._warn_of_case(earlier)

    def _warn_of_case(self, earlier: Iterable[str]) -> None:
        """A slip of the shift key would make two people of one, or two texts."""
        intake, stored = self.intake, self.stored
        orderings = [*intake.orderings, *(row.ordering for row in intake.ranks)]
        warn_of_case("orderers", {found.orderer: found for found in orderings}, intake, [*stored.orderers, *earlier])
        warn_of_case("raters", {found.rater: found for found in intake.judgements}, intake, stored.raters)
        warn_of_case("texts", {found.text.id: found for found in intake.texts if found.own}, intake, stored.names)

    def forget_texts(self) -> None:
        """Free the memory of the texts and orderings, once their rows are made."""
        self.changes.texts.clear()
        self.changes.orderings.clear()
        self.texts.forget()
        self.orderings.forget()

    def takes_anything(self) -> bool:
        counts = [self.texts.states, self.orderings.states, self.scores.states, *(j.states for j in self.judgements)]
        return any(states.total() > states["removed"] for states in counts)


def _centering(intake: Intake, stored: StoredCorpus) -> dict[str, str]:
    if intake.options.replace or not stored.names:
        return dict(intake.applied)
    for name, value in intake.applied.items():
        old = stored.centering.get(name, "none" if name == "split" else value)
        if old != value:
            raise InputError(
                f"The corpus was made with --{name} {old}, and these files with --{name} {value}. Use another "
                "--corpus, or give --replace to make the whole corpus anew."
            )
    return stored.centering | intake.applied
