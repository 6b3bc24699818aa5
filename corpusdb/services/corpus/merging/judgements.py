"""The pair scores and the ratings of an ingest."""

import bisect
from collections import Counter

from corpusdb import features
from corpusdb.errors import InputError
from corpusdb.features import stored as stored_features
from corpusdb.formats.found import FoundRating, FoundScores
from corpusdb.model import PairScores, Rating, Text
from corpusdb.services.corpus.merging.texts import BOTH_WAYS, TextMerge
from corpusdb.services.gate import Risk
from corpusdb.words import count, listing, quoted

# What `annotate` stores. These names come back from an export, which says what model made the scores.
_OF_MODELS = {feature.name: feature.scope for feature in stored_features.FEATURES}
_SEVERAL_ANONYMOUS = (
    "Ratings that share their text and name no rater, and count as different people's: {n}. If they are of "
    "different qualities, name each in a column `scale`."
)
_Slot = tuple[str, str, str]  # a text, a rater and a scale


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

    def rounding_warnings(self) -> list[str]:
        """For each feature, a warning if too many of the scores that are to be stored would round to 0."""
        counts: dict[str, list[tuple[int, int]]] = {}
        for scores in self.changes.scores:
            sizes = sorted(map(abs, filter(None, scores.values)))
            counts.setdefault(scores.feature, []).append((bisect.bisect(sizes, stored_features.TINY), len(sizes)))
        return [warning for name, texts in counts.items() for warning in stored_features.rounding_warning(name, texts)]

    def _take(self, found: FoundScores) -> None:
        feature = self._feature(found)
        text = self.texts.get(found.text, "these scores")
        key = text.id, feature
        if first := self._given.get(key):
            problem = f"{_which(*key)} are also given on line {first.line} of {first.file}."
            raise InputError(f"{problem} Give them once, in one table.")
        scores = PairScores(text.id, feature, found.scope, self._table(found, text), found.producer)
        old = self.stored.scores.get(key)
        if old and scores.producer is None and list(old.values) == scores.values:
            scores = scores._replace(producer=old.producer)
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
                problem = f"the score {value:g} is beyond the limit of ±{stored_features.LARGEST:,.0f}."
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


class RatingMerge:
    """A rater has one rating of a text on a scale. Those without a rater may be several, and change together."""

    def __init__(self, texts: TextMerge) -> None:
        self.texts = texts
        self.intake, self.stored, self.changes = texts.intake, texts.stored, texts.changes
        self.states: Counter[str] = Counter()

        self._given: dict[_Slot, dict[int, FoundRating]] = {}
        self._thinned: list[tuple[_Slot, float]] = []  # ratings that go, while an equal one stays
        self._anonymous: Counter[tuple[str, _Slot]] = Counter()  # how many each file has given so far
        for found in self.intake.ratings:
            if not texts.was_refused(found.file, found.text, "ratings"):
                with self.intake.record("rating", found.file, found.line):
                    self._collect(found)
        for slot, given in self._given.items():
            first = next(iter(given.values()))
            try:
                self._take(slot, [found.rating for found in given.values()])
            except InputError as error:
                self.intake.reject("rating", InputError(error.problem, first.file, first.line))
        self._drop_the_rest()

    def lost_copies(self) -> Risk:
        """The rows cannot show that one of two equal anonymous ratings has gone."""
        texts = listing(dict.fromkeys(slot[0] for slot, _ in self._thinned), 3)
        sentence = f"This would lose {count(len(self._thinned), 'rating')} that others repeat (in {texts})."
        return Risk(sentence, self._thinned)

    def _collect(self, found: FoundRating) -> None:
        text = self.texts.get(found.text, "this rating")
        rater = self.texts.present_name(found.rater, found.file, found.line)
        slot, nth = (text.id, rater, found.scale), 0 if rater else found.nth
        if nth is None:
            nth = self._anonymous[found.file, slot]
            self._anonymous[found.file, slot] += 1
        first = self._given.setdefault(slot, {}).setdefault(nth, found)
        if first is found:
            return
        if first.rating != found.rating:
            remedy = "Keep one of them" if rater else "Tell the raters apart in a column `rater`"
            problem = f"{_whose(slot)} is given otherwise on line {first.line} of {first.file}."
            raise InputError(f"{problem} {remedy}, or name each `scale`.")
        self.intake.left_out["second copies of a rating"] += 1

    def _take(self, slot: _Slot, ratings: list[float]) -> None:
        if old := self.stored.ratings.get(slot):
            added, lost = Counter(ratings) - Counter(old), Counter(old) - Counter(ratings)
            new = ratings
            if not lost:
                new = list(added.elements())
            elif self.texts.update:
                self.changes.removed_ratings.append(slot)
                self._thinned += [(slot, rating) for rating in lost.elements() if rating in ratings]
            else:
                remedy = "Give --update to take the change, or name another `rater` or `scale` to keep both."
                raise InputError(f"{_whose(slot)} differs from the stored one. {remedy}")
            updated = min(added.total(), lost.total())
            self.states.update(added=added.total() - updated, updated=updated, removed=lost.total() - updated)
            self.states["unchanged"] += len(ratings) - added.total()
        else:
            new = ratings
            self.states["added"] += len(ratings)
        self.changes.ratings += [Rating(*slot, rating) for rating in new]
        if len(ratings) > 1:
            self.intake.remarks[_SEVERAL_ANONYMOUS] += len(ratings)

    def _drop_the_rest(self) -> None:
        for slot, old in self.stored.ratings.items():
            if slot in self._given:
                continue
            if self.texts.replace or slot[0] not in self.texts.present:
                self.changes.removed_ratings.append(slot)
                self.states["removed"] += len(old)
            elif not self.texts.keeps_content(slot[0]):
                self.intake.remarks["Ratings that stay, though their text's units have changed: {n}."] += len(old)


def _whose(slot: _Slot) -> str:
    text, rater, scale = slot
    by = f" by {quoted(rater)}" if rater else ""
    on = f" on the scale {quoted(scale)}" if scale else ""
    return f"the rating of {quoted(text)}{by}{on}"
