"""`measure`: every feature of every text, in one ordering of it. Nothing is searched or stored."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import itemgetter
from typing import Any, Unpack

from corpusdb.coherence import layers
from corpusdb.coherence.features.feature import real_value
from corpusdb.coherence.metrics.metric import ORDERING, RATING, Metric
from corpusdb.command.declaration import Section
from corpusdb.command.result import Result, layout
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.garbage import gc_paused
from corpusdb.model import ORIGINAL
from corpusdb.render.document import Document, Table
from corpusdb.render.phrases import left_out, number
from corpusdb.services.studies.shared import ordered
from corpusdb.services.studies.shared.ordered import Column, Ordered
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.whole_texts import WholeTexts
from corpusdb.settings import Settings, Specs, StudyOptions
from corpusdb.store import corpora, ratings
from corpusdb.store.selection import Purpose
from corpusdb.words import count

Row = dict[str, Any]


@dataclass(frozen=True)
class Measured(Result):
    """Each row has `text`, `orderer`, `units`, and the keys in `features`, `scores`, `measures`, `ratings`, `fields`.

    A value is None where the text lacks what it needs. If a system has named runs, there is a row for each, and every
    row has `run`.
    """

    corpus: str
    signature: str
    texts: int
    left_out: dict[str, int]
    columns: list[str]
    features: list[str]
    scores: list[str]
    measures: list[str]
    ratings: list[str]
    fields: list[str]
    rows: list[Row]

    _is_wide = True


class MeasureOptions(StudyOptions, total=False):
    metrics: Specs
    where: str | None


@study(Section.DATA)
def measure(
    workspace: Workspace, corpus: str, *, orderer: str | None = None, **options: Unpack[MeasureOptions]
) -> Measured:
    """Give each text's features, measures, mean ratings and metadata, as a table for other models.

    The features are raw counts and sums in one ordering of each text. Nothing is searched or stored.

    Args:
        orderer: Whose orderings to measure, and to give the ratings of. By default, each text's first reference's,
            with the ratings of the text as written.
        metrics: Add this metric's score, and the features that it has learnt.

    Example:
        >>> db.measure("demo", metrics="M.KP").to_dataframe()[["text", "units", "nocb", "M.KP"]]
    """
    settings = Settings(**options)
    with gc_paused(), workspace.store.reading() as session:
        study = Study(session, corpus, settings, [], kinds=(ORDERING, RATING))
        corpora.choose_orderers(session, study.corpus._replace(only=None), [] if orderer is None else [orderer])
        ids = corpora.text_ids(session, study.corpus)
        columns = _Columns(study, ids, orderer)
        study.require(study.metrics, columns.needs)
        rows, runs = [], []
        orderers = [*study.references, ORIGINAL] if orderer is None else [orderer]
        for batch in ordered.batches(session, ids, columns.needs, list(dict.fromkeys(orderers))):
            rows += columns.rows(batch)
            runs += [each.run for each in batch]
        texts = len({row["text"] for row in rows})
        cause = "no_reference" if orderer is None else "not_ordered"
        keys = ["text", "orderer", "units"]
        if any(runs):
            keys.insert(2, "run")
            rows = [dict.fromkeys(keys) | row | {"run": run} for row, run in zip(rows, runs, strict=True)]
        leaks = dict.fromkeys(feature.leak for feature in columns.features if feature.leak)
        return Measured(
            corpus=corpus,
            signature=study.signature(orderer=orderer or "first", fluency=columns.whole.signature()),
            texts=texts,
            left_out={cause: len(ids) - texts} if texts < len(ids) else {},
            columns=[
                *keys,
                *columns.feature_names,
                *columns.score_names,
                *columns.measure_names,
                *columns.ratings,
                *columns.fields,
            ],
            features=columns.feature_names,
            scores=columns.score_names,
            measures=columns.measure_names,
            ratings=list(columns.ratings),
            fields=list(columns.fields),
            rows=rows,
            notes=list(dict.fromkeys([*study.notes(), *columns.whole.notes(), *leaks])),
            warnings=[*study.warnings(Purpose.ORDER), *_mixture(rows)],
            advice=study.advice(),
        )


def _mixture(rows: list[Row]) -> list[str]:
    """The order in which a text is listed may be arbitrary, so it does not stand in for a person's unannounced."""
    originals = sum(row["orderer"] == ORIGINAL for row in rows)
    if originals in (0, len(rows)):
        return []
    return [
        f"The original order was measured in {count(originals, 'text')} that nobody ordered completely, and a "
        "person's in the others. The column `orderer` tells them apart."
    ]


class _Columns:
    """What some text of a corpus has or supports, and the scores of the metrics that were asked for."""

    def __init__(self, study: Study, ids: Sequence[int], orderer: str | None) -> None:
        self.whole = WholeTexts(study)
        self.features = list(self.whole.features.values())
        self.needs = layers.in_order([*study.parameters["layers"], *(n for each in self.features for n in each.needs)])

        self._taken = {"text", "orderer", "run", "units"}
        self.feature_names = [self._free(feature.name) for feature in self.features]
        self._of_features = list(zip(self.feature_names, self.features, strict=True))
        self._learnt = {
            metric.name: {self._free(f"{metric.name}.{each.name}"): each for each in metric.own if each.model}
            for metric in study.metrics
        }
        self.feature_names += [name for own in self._learnt.values() for name in own]
        # A metric that is one feature has its column already.
        formulas = [each for each in study.metrics if each.kind == ORDERING]
        metrics = [each for each in formulas if each.name != each.formula or each.name not in self._taken]
        self._of_metrics = [(metric, self._score_names(metric)) for metric in metrics]
        self.score_names = [name for _, names in self._of_metrics for name in names]
        models = [each for each in study.metrics if each.kind == RATING]
        self._predictions = {self._free(each.name): self.whole.predictions(each, ids) for each in models}
        self.score_names += self._predictions

        self._plain = {self._free(name): name for name in self.whole.plain}
        self._of_model = {self._free(name): name for name in self.whole.of_model}
        self.measure_names = [*self._plain, *self._of_model]
        means = ratings.means(study.session, study.corpus, orderer or ORIGINAL)
        self.ratings = {self._free(f"rating.{scale}" if len(means) > 1 else "rating"): means[scale] for scale in means}
        self.fields = {self._free(field): field for field in sorted(set().union(*self.whole.meta.values()))}

    def _free(self, name: str) -> str:
        """A user's feature, metric or field may have the name of another column."""
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _score_names(self, metric: Metric) -> list[str]:
        if len(metric.parts) == 1:
            return [self._free(metric.name)]
        return [self._free(f"{metric.name}.{part}") for part in range(1, len(metric.parts) + 1)]

    def rows(self, batch: Sequence[Ordered]) -> list[Row]:
        ids = [each.text_id for each in batch]
        table: dict[str, list[Any]] = {
            "text": [each.text.name for each in batch],
            "orderer": [each.orderer for each in batch],
            "units": [len(each.order) for each in batch],
        }
        totals = ordered.feature_totals(batch, self.features)
        table |= {column: _real(totals[each.name], each.resolution) for column, each in self._of_features}
        scores: dict[str, Column] = {}
        for metric, names in self._of_metrics:
            # A metric's own features count only in a text that has all that the metric needs.
            own = totals | ordered.feature_totals(batch, [replace(each, needs=metric.needs) for each in metric.own])
            learnt = self._learnt[metric.name].items()
            table |= {column: _real(own[each.name], each.resolution) for column, each in learnt}
            scores.update(zip(names, _scores(metric, own), strict=True))
        table |= scores
        table |= {column: list(map(predictions.get, ids)) for column, predictions in self._predictions.items()}
        measured = ordered.plain_measures(batch) | self.whole.measures_of_model(batch)
        table |= {column: measured[name] for column, name in (self._plain | self._of_model).items()}
        for column, means in self.ratings.items():
            table[column] = [means.get((each.text_id, each.run)) for each in batch]
        for column, field in self.fields.items():
            table[column] = [self.whole.meta[text_id].get(field) for text_id in ids]
        return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]


def _scores(metric: Metric, totals: dict[str, Column]) -> Iterator[Column]:
    """A column for each part. A text that lacks one of the metric's features has no part at all."""
    by_text = zip(*(totals[name] for name in metric.features), strict=True)
    texts: list[Row] = [{} if None in own else dict(zip(metric.features, own, strict=True)) for own in by_text]
    for weights, divisor in zip(metric.whole_weights, metric.divisors, strict=True):
        sums = [sum(weight * text[name] for name, weight in weights.items()) if text else None for text in texts]
        yield _real(sums, divisor)


def _real(totals: Column, divisor: int) -> Column:
    return [None if total is None else real_value(total, divisor) for total in totals]


def _shown(value: object) -> str:
    """A name or a field's value in a cell."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


@layout(Measured)
@gc_paused()
def _table(finding: Measured) -> Document:
    names = finding.columns[: finding.columns.index("units")]
    figures = finding.columns[len(names) : len(finding.columns) - len(finding.fields)]
    figure = cache(lambda value: "" if value is None else number(value))  # most values are repeated
    columns = [map(figure if key in figures else _shown, map(itemgetter(key), finding.rows)) for key in finding.columns]
    cells = list(map(list, zip(*columns, strict=True)))
    table = Table("rows", "", finding.columns, "l" * len(names) + "r" * len(figures) + "l" * len(finding.fields), cells)
    table = replace(table, brief=replace(table, most_rows=10))
    document = Document("", finding.signature, [table], {"rows": finding.rows}, {"rows": finding.columns})
    if finding.left_out:
        document.say(left_out(finding.left_out).strip(), "note")
    measured = count(len(finding.features) + len(finding.measures), "feature")
    if finding.scores:
        measured += f" and {count(len(finding.scores), 'score')}"
    return document.conclude(finding, f"Measured {measured} in {count(finding.texts, 'text')} of {finding.corpus}.")
