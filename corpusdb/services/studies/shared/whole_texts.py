"""Numbers that stand for a whole text as it was written: its measures, its numeric fields, and a predicted rating."""

import json
import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import features, layers, measures
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study
from corpusdb.errors import InputError
from corpusdb.formats.records import values
from corpusdb.model import BEFORE, ORIGINAL, WHOLE
from corpusdb.models.learning.ridge import Ridge
from corpusdb.services.studies.shared import ordered
from corpusdb.services.studies.shared.ordered import Column, Ordered
from corpusdb.store import corpora, ratings, where
from corpusdb.words import listing, quoted

FIELD = "meta."  # before a field's name, where a measure or a feature has it too


def terms(scope: str | None, units: Array) -> Array:
    """How many terms the score of each text is the sum of."""
    if scope == WHOLE:
        return np.ones(len(units))
    return units * (units - 1) / 2 if scope == BEFORE else units - 1


def supported_features(study: Study) -> list[Feature]:
    """The features that some text supports, and that need no learning."""
    candidates = {name: features.named(name) for name in (*features.FEATURES, *study.stored_features)}
    return [each for each in candidates.values() if not each.load and study.layers[0].keys() >= set(each.needs)]


def _per_term(feature: Feature, scope: str, totals: Column, batch: Sequence[Ordered]) -> Column:
    units = np.array([len(each.order) for each in batch])
    column: Column = []
    for total, size, length in zip(totals, terms(scope, units).tolist(), units.tolist(), strict=True):
        if total is not None and size:
            column.append(total / feature.resolution / size)
        else:  # a table of pair scores may well have nothing for a text of one unit
            column.append(math.nan if length == 1 else None)
    return column


class WholeTexts:
    """The values of a study's texts, each by the text's id in the database. A text that lacks a value has no entry."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.features = {feature.name: feature for feature in supported_features(study)}
        self.described = ratings.described(study.session, study.corpus)
        self._producers = ratings.measured_by(study.session, study.corpus)
        self.plain = measures.PLAIN if layers.SENTENCES in study.layers[0] else ()
        self.of_model = measures.OF_MODEL if self._producers else ()

    @cached_property
    def meta(self) -> dict[int, dict[str, object]]:
        parsed = {meta: json.loads(meta) for meta in {text.meta for text in self.described.values()}}
        return {number: parsed[text.meta] for number, text in self.described.items()}

    @property
    def language_model(self) -> str | None:
        """The one that measured the texts' fluency. The measures of two could not be compared."""
        if len(self._producers) > 1:
            raise InputError(
                f"The fluency of {quoted(self._study.corpus.name)} was measured by {listing(self._producers)}. Run "
                "`annotate CORPUS fluency` to the end with one --model."
            )
        return next(iter(self._producers), None)

    def signature(self) -> str | None:
        return ",".join(f"{producer}#{digest}" for producer, digest in self._producers.items()) or None

    def notes(self) -> list[str]:
        producers = listing(self._producers)
        return [f"The measures of fluency are model-labelled, by {producers}."] if producers else []

    def is_measure(self, name: str) -> bool:
        """Whether a name means a measure or a feature, and so no field, even if no text has it."""
        return name in (*measures.PLAIN, *measures.OF_MODEL, *features.FEATURES, *self.features)

    def check_offered(self, names: Iterable[str], user: str) -> None:
        """Refuse a measure or a feature that no text has. `user` is what the message says needs it."""
        for name in names:
            if not self.is_measure(name) or name in (*self.plain, *self.of_model, *self.features):
                continue
            remedy = "It is learnt for orderings, and cannot serve here."
            if name in measures.OF_MODEL:
                remedy = "Run `annotate CORPUS fluency`."
            elif name in measures.PLAIN:
                _, remedy = layers.describe(layers.SENTENCES)
            elif lacks := layers.first_missing(features.named(name).needs, self._study.layers[0]):
                _, remedy = layers.describe(lacks)
            raise InputError(f"{user} needs {name}, which no text of {quoted(self._study.corpus.name)} has. {remedy}")

    def field(self, name: str) -> dict[int, float]:
        """A numeric field. Blanks and the usual marks of a missing value are left out."""
        field = where.find_field(self._study.session, self._study.corpus, name)
        given = {number: own.get(field) for number, own in self.meta.items()}
        has_commas, numbers = values.has_decimal_comma(given.values()), {}
        for number, value in given.items():
            value = value.strip() if isinstance(value, str) else value
            if isinstance(value, bool):
                numbers[number] = float(value)
            elif not values.is_missing(value):
                what = f"The field {quoted(field)} must be numeric, and in {quoted(self.described[number].name)} it"
                numbers[number] = values.number(values.with_point(value) if has_commas else value, what)
        if not numbers:
            raise InputError(f"The field {quoted(field)} is blank in all these texts. Give another.")
        return numbers

    def measures_of_model(self, batch: Sequence[Ordered]) -> dict[str, Column]:
        return {name: [self.described[each.text_id].measures.get(name) for each in batch] for name in self.of_model}

    def columns(self, names: Collection[str], ids: Sequence[int]) -> dict[str, dict[int, float]]:
        """Measures, features per term, and fields. A feature is NaN in a text of one unit, which has no term."""
        found = {name: {} if self.is_measure(name) else self.field(name.removeprefix(FIELD)) for name in names}
        wanted = [feature for name, feature in self.features.items() if name in names]
        scopes = corpora.stored_features(self._study.session, self._study.corpus)
        needs = [need for feature in wanted for need in feature.needs]
        for batch in ordered.batches(self._study.session, ids, needs, [ORIGINAL]):
            totals = ordered.feature_totals(batch, wanted)
            columns = [
                (each.name, _per_term(each, each.scope or scopes[each.name], totals[each.name], batch))
                for each in wanted
            ]
            if found.keys() & set(measures.PLAIN):
                columns += ordered.plain_measures(batch).items()
            columns += self.measures_of_model(batch).items()
            for name, column in columns:
                if name in found:
                    pairs = zip(batch, column, strict=True)
                    found[name] |= {each.text_id: value for each, value in pairs if value is not None}
        return found

    def predictions(self, model: Metric, ids: Sequence[int]) -> dict[int, float]:
        """The ratings that a learnt metric predicts for those texts that have all its measures."""
        corpus = quoted(self._study.corpus.name)
        if model.language_model and model.language_model != self.language_model:
            raise InputError(
                f"{quoted(model.name)} needs the fluency that {model.language_model} measures, and {corpus} has "
                f"{f'that of {self.language_model}' if self.language_model else 'none'}. Run `annotate CORPUS fluency` "
                "with that --model."
            )
        self.check_offered(model.weights, quoted(model.name))
        ids, table = complete(self.columns(model.weights, ids), ids)
        means, deviations = np.array([model.standards[name] for name in model.weights]).T
        ridge = Ridge(means, deviations, np.array(list(model.weights.values())), model.intercept)
        return dict(zip(ids, ridge.predict(table).round(10).tolist(), strict=True))


def complete(columns: dict[str, dict[int, float]], ids: Sequence[int]) -> tuple[list[int], Array]:
    """The texts that have an entry in every column, and a row for each of them."""
    kept = [number for number in ids if all(number in column for column in columns.values())]
    return kept, np.array([[column[number] for number in kept] for column in columns.values()], float).T
