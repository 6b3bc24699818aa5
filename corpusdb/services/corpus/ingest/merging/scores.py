"""The pair scores of an ingest."""

from collections import Counter

from corpusdb.coherence import features
from corpusdb.coherence.features import stored as stored_features
from corpusdb.errors import InputError
from corpusdb.formats.found import FoundScores
from corpusdb.model import PairScores, Text
from corpusdb.services.corpus.ingest.merging.texts import BOTH_WAYS, TextMerge
from corpusdb.words import quoted

# What `annotate` stores. These names come back from an export, which says what model made the scores.
_OF_MODELS = {feature.name: feature.scope for feature in stored_features.FEATURES}


class ScoreMerge:
    """One feature's scores for one text are taken whole, or not at all."""

    def __init__(self, texts: TextMerge) -> None:
        self.texts = texts
        self.intake, self.stored, self.changes = texts.intake, texts.stored, texts.changes
        self.states: Counter[str] = Counter()
        self.missing_pairs = 0
        self.dropped: dict[str, list[str]] = {}  # for each feature, the texts whose units have changed under it

        self._scopes = {} if texts.replace else dict(self.stored.scopes)
        self._given: dict[tuple[str, str], FoundScores] = {}
        for found in self.intake.scores:
            if not texts.was_refused(found.file, found.text, "pair scores"):
                with self.intake.record("table of scores", found.file, found.line):
                    self._take(found)
        self._drop_the_rest()

    def _take(self, found: FoundScores) -> None:
        feature = self._feature(found)
        text = self.texts.get(found.text, "these scores")
        key = text.id, feature
        if first := self._given.get(key):
            problem = f"{_which(*key)} are also given on line {first.line} of {first.file}."
            raise InputError(f"{problem} Give them once, in one table.")
        made_by = found.producer, found.producer_version
        scores = PairScores(text.id, feature, found.scope, self._table(found, text), *made_by)
        old = self.stored.scores.get(key)
        if old and scores.producer in (None, old.producer) and list(old.values) == scores.values:
            scores = scores._replace(producer=old.producer, producer_version=old.producer_version)
        if old is None:
            state = "added"
        elif old._replace(values=list(old.values)) == scores and self.texts.keeps_content(text.id):
            state = "unchanged"
        elif self.texts.update:
            state = "updated"
        else:
            raise InputError(f"{_which(*key)} differ from the stored ones. {BOTH_WAYS}")
        self._given[key] = found
        self._scopes[feature] = found.scope
        self.states[state] += 1
        self.missing_pairs += len(text.units) * (len(text.units) - 1) - sum(pair.a != pair.b for pair in found.pairs)
        if state != "unchanged":
            self.changes.scores.append(scores)

    def _feature(self, found: FoundScores) -> str:
        is_models = found.producer and found.feature in _OF_MODELS
        feature = found.feature if is_models else features.own_name(found.feature)
        scope = _OF_MODELS.get(feature) or self._scopes.get(feature, found.scope)
        if scope != found.scope:
            raise InputError(
                f"the feature {quoted(feature)} has scores under `{scope}` elsewhere, and under `{found.scope}` here. "
                "Give each scope a feature of its own."
            )
        return feature

    def _table(self, found: FoundScores, text: Text) -> list[float]:
        """Row after row over the sorted unit ids, with 0 for a missing pair."""
        matcher = self.texts.matcher(text)
        size = len(text.units)
        place = {unit: at for at, unit in enumerate(sorted(matcher.ids))}
        values = [0.0] * size**2
        lines: dict[tuple[str, str], int | None] = {}
        for given_a, given_b, value, line in found.pairs:
            a, b = matcher.unit(given_a), matcher.unit(given_b)
            for given, unit in ((given_a, a), (given_b, b)):
                if unit not in place:
                    hint = " If the numbers count from 1, give --index-base 1." if given == str(size) else ""
                    problem = f"{_which(text.id, found.feature)} have the unknown unit {quoted(given)}."
                    raise InputError(f"{problem} Check `a` and `b`.{hint}", line=line)
            if a == b:
                self.intake.left_out["scores of a unit with itself"] += 1
                continue
            if (a, b) in lines:
                problem = f"{_which(text.id, found.feature)} give the pair {quoted(a)}, {quoted(b)} twice"
                raise InputError(f"{problem}, here and on line {lines[a, b]}. Remove one.", line=line)
            if abs(value) > stored_features.LARGEST:
                problem = f"the score {value:g} is beyond the limit of ±{stored_features.LARGEST:g}."
                raise InputError(f"{problem} Scale the feature down.", line=line)
            lines[a, b] = line
            values[place[a] * size + place[b]] = value
        return values

    def _drop_the_rest(self) -> None:
        for text, feature in self.stored.scores:
            if (text, feature) in self._given:
                continue
            is_outdated = text in self.texts.present and not self.texts.keeps_content(text)
            if is_outdated:
                self.dropped.setdefault(feature, []).append(text)
            if is_outdated or self.texts.replace or text not in self.texts.present:
                self.changes.removed_scores.append((text, feature))
                self.states["removed"] += 1


def _which(text: str, feature: str) -> str:
    return f"the scores of {quoted(feature)} for the text {quoted(text)}"
