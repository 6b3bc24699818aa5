"""What the account of an ingest needs to know of its texts and orderings, summed over the parts that they came in."""

from collections import Counter
from dataclasses import dataclass, field
from operator import attrgetter

from corpusdb.services.corpus.ingest.merging import Merge

_CF, _SENTENCE = attrgetter("cf"), attrgetter("sentence")


@dataclass
class IngestCounts:
    texts: Counter[str] = field(default_factory=Counter)  # by what happened to them
    orderings: Counter[str] = field(default_factory=Counter)
    orderers: dict[str, tuple[str, bool]] = field(default_factory=dict)  # kind, and whether anonymous
    fields: set[str] = field(default_factory=set)  # of the metadata that is new
    failure_causes: Counter[str] = field(default_factory=Counter)
    partial: int = 0
    extracted: int = 0
    reworded: int = 0
    # Of the texts that lack a CF list, those with a sentence for each unit, and the others.
    worded: int = 0
    bare: int = 0

    def add(self, merge: Merge) -> None:
        changes = merge.changes
        self.texts.update(merge.texts.states)
        self.orderings.update(merge.orderings.states)
        self.orderers |= changes.orderers
        self.fields |= merge.texts.fields
        not_valid = [ordering for ordering in changes.orderings if not ordering.valid]
        self.failure_causes.update(str(ordering.failure_cause) for ordering in not_valid if ordering.is_failure)
        self.partial += sum(ordering.is_partial for ordering in not_valid)
        self.extracted += merge.orderings.extracted
        self.reworded += merge.orderings.reworded
        for text, _ in changes.texts:
            if None not in map(_CF, text.units):
                continue
            if all(map(_SENTENCE, text.units)):
                self.worded += 1
            else:
                self.bare += 1
