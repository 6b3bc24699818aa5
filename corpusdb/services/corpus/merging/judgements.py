"""The pair scores and the ratings of an ingest."""

from collections import Counter

from corpusdb.errors import InputError
from corpusdb.model import Rating
from corpusdb.services.corpus.merging.texts import TextMerge


class ScoreMerge:
    def __init__(self, texts: TextMerge) -> None:
        self.states: Counter[str] = Counter()
        self.missing_pairs = 0
        for found in texts.intake.scores:
            raise InputError("this database format has no place for pair scores.", found.file, found.line)


class RatingMerge:
    def __init__(self, texts: TextMerge) -> None:
        self.states: Counter[str] = Counter()
        self.lost: list[Rating] = []
        if texts.intake.ratings:
            texts.intake.left_out["ratings, for which this database format has no place"] += len(texts.intake.ratings)
