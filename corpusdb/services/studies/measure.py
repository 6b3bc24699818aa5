"""`measure`: every feature of every text, in one ordering of it. Nothing is searched or stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from corpusdb.coherence import features, layers
from corpusdb.coherence.features.feature import Feature, real_value
from corpusdb.coherence.features.totals import totals
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.declaration import Section
from corpusdb.command.result import Result, layout
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.garbage import gc_paused
from corpusdb.model import ORIGINAL, SYSTEM, Ordering
from corpusdb.render.document import Document, Table
from corpusdb.render.phrases import left_out, number
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Settings, Specs, StudyOptions
from corpusdb.store import contents, corpora
from corpusdb.store.contents import Scorable
from corpusdb.store.selection import Purpose
from corpusdb.words import count, natural

_BATCH_SIZE = 5_000  # texts in memory together

Row = dict[str, Any]


@dataclass(frozen=True)
class Measured(Result):
    """Each row has `text`, `orderer`, `units`, and a key for each of `features` and `scores`.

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
    rows: list[Row]

    _is_wide = True


class MeasureOptions(StudyOptions, total=False):
    metrics: Specs
    where: str | None


@study(Section.DATA)
def measure(
    workspace: Workspace, corpus: str, *, orderer: str | None = None, **options: Unpack[MeasureOptions]
) -> Measured:
    """Give every feature of every text, as a table for other models.

    The values are raw counts and sums in one ordering of each text. Nothing is searched or stored.

    Args:
        orderer: Whose orderings to measure. By default, each text's first reference's.
        metrics: Add this metric's score, and the features that it has learnt.

    Example:
        >>> db.measure("demo", metrics="M.KP").to_dataframe()[["text", "units", "nocb", "M.KP"]]
    """
    settings = Settings(**options)
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [])
        corpora.choose_orderers(session, study.corpus._replace(only=None), [] if orderer is None else [orderer])
        columns = _Columns(study)
        study.require(study.metrics, columns.needs)
        rows, runs, left_out = [], [], Counter[str]()
        with gc_paused():
            for text, orderings in _texts(study, columns.needs):
                chosen = _chosen(orderings, orderer, study.references)
                if not chosen:
                    left_out["no_reference" if orderer is None else "not_ordered"] += 1
                rows += [columns.row(text, ordering) for ordering in chosen]
                runs += [ordering.run for ordering in chosen]
        keys = ["text", "orderer", "units"]
        if any(runs):
            keys.insert(2, "run")
            rows = [dict.fromkeys(keys) | row | {"run": run} for row, run in zip(rows, runs, strict=True)]
        leaks = dict.fromkeys(feature.leak for feature in columns.features if feature.leak)
        return Measured(
            corpus=corpus,
            signature=study.signature(orderer=orderer or "first"),
            texts=len({row["text"] for row in rows}),
            left_out=dict(left_out),
            columns=[*keys, *columns.feature_names, *columns.score_names],
            features=columns.feature_names,
            scores=columns.score_names,
            rows=rows,
            notes=list(dict.fromkeys([*study.notes(), *leaks])),
            warnings=[*study.warnings(Purpose.ORDER), *_mixture(rows)],
            advice=study.advice(),
        )


def _texts(study: Study, needs: Sequence[str]) -> Iterator[tuple[Scorable, list[Ordering]]]:
    ids = corpora.text_ids(study.session, study.corpus)
    for start in range(0, len(ids), _BATCH_SIZE):
        batch = ids[start : start + _BATCH_SIZE]
        texts = contents.load_scorable(study.session, batch, needs)
        orderings = contents.load_orderings(study.session, batch)
        yield from ((texts[number], orderings[number]) for number in batch)


def _chosen(orderings: list[Ordering], orderer: str | None, references: Sequence[str]) -> list[Ordering]:
    """An orderer's complete orderings of a text. By default they are the first reference's, else the original."""
    complete = [ordering for ordering in orderings if ordering.valid]
    if orderer is None:
        names = [ordering.orderer for ordering in complete if ordering.kind != SYSTEM]
        orderer = min(names, key=lambda name: (name not in references, natural(name)), default=None)
    return [ordering for ordering in complete if ordering.orderer == orderer]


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
    """The features that some text of a corpus supports, and the scores of the metrics that were asked for."""

    def __init__(self, study: Study) -> None:
        held = study.layers[0].keys()
        candidates = {name: features.named(name) for name in (*features.FEATURES, *study.stored_features)}
        self.features = [each for each in candidates.values() if not each.load and held >= set(each.needs)]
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
        metrics = [each for each in study.metrics if each.name != each.formula or each.name not in self._taken]
        self._of_metrics = [(metric, self._score_names(metric)) for metric in metrics]
        self.score_names = [name for _, names in self._of_metrics for name in names]
        self._supported: dict[frozenset[str], list[Feature]] = {}

    def _free(self, name: str) -> str:
        """A user's feature or metric may have the name of another column."""
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _score_names(self, metric: Metric) -> list[str]:
        if len(metric.parts) == 1:
            return [self._free(metric.name)]
        return [self._free(f"{metric.name}.{part}") for part in range(1, len(metric.parts) + 1)]

    def row(self, text: Scorable, ordering: Ordering) -> Row:
        has = frozenset(text.layers)
        if has not in self._supported:
            self._supported[has] = [feature for feature in self.features if has.issuperset(feature.needs)]
        numbers = {unit: at for at, unit in enumerate(text.unit_ids)}
        order = [numbers[unit] for unit in ordering.units]
        whole = totals(self._supported[has], text.evidence, order)

        row: Row = {"text": text.name, "orderer": ordering.orderer, "units": len(order)}
        for column, feature in self._of_features:
            row[column] = _value(whole.get(feature.name), feature.resolution)
        scores: Row = {}
        for metric, names in self._of_metrics:
            is_able = has.issuperset(metric.needs)
            own = whole | totals(metric.own, text.evidence, order) if is_able else {}
            for column, feature in self._learnt[metric.name].items():
                row[column] = _value(own.get(feature.name), feature.resolution)
            for column, weights, divisor in zip(names, metric.whole_weights, metric.divisors, strict=True):
                total = sum(weight * own[name] for name, weight in weights.items()) if is_able else None
                scores[column] = _value(total, divisor)
        return row | scores


def _value(total: float | None, divisor: int) -> float | None:
    return None if total is None else real_value(total, divisor)


@layout(Measured)
def _table(finding: Measured) -> Document:
    names = finding.columns[: finding.columns.index("units")]
    figures = finding.columns[len(names) :]
    cells = [
        [*(row[key] or "" for key in names), *("" if row[key] is None else number(row[key]) for key in figures)]
        for row in finding.rows
    ]
    table = Table("rows", "", finding.columns, "l" * len(names) + "r" * len(figures), cells)
    table = replace(table, brief=replace(table, most_rows=10))
    document = Document("", finding.signature, [table], {"rows": finding.rows}, {"rows": finding.columns})
    if finding.left_out:
        document.say(left_out(finding.left_out).strip(), "note")
    measured = count(len(finding.features), "feature")
    if finding.scores:
        measured += f" and {count(len(finding.scores), 'score')}"
    return document.conclude(finding, f"Measured {measured} in {count(finding.texts, 'text')} of {finding.corpus}.")
