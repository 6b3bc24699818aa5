"""`compare`: classification rates, and sign tests between metrics or between two corpora."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.garbage import gc_paused
from corpusdb.model import FREE
from corpusdb.scoring.score import scored
from corpusdb.services.studies.compare.rivals import NOTHING_TO_COMPARE, Compared, Rivals, check_rivals, rate_tests
from corpusdb.services.studies.shared.groups.grouping import TextMeasure
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.stats.verdict import clusters_of
from corpusdb.store import corpora
from corpusdb.store.selection import Purpose
from corpusdb.words import count

CHANCE = 50  # the mean rate of a shuffled text


@dataclass(frozen=True)
class Rate:
    """Means over texts, in percent. `worse` and `tied` are shares of the search space.

    The query `average_rates` explains the rest: `mean_log_rate`, and how far sampling leaves the means in doubt.
    """

    metric: str
    formula: str
    corpus: str
    average_rate: float
    worse: float
    tied: float
    mean_log_rate: float
    at_most: float | None
    refined: int
    bounded: int
    imprecise: int


@dataclass(frozen=True)
class TextRate:
    """`at_most` is given where the rate is only bounded, since no sample was as good as the reference."""

    corpus: str
    text: str
    units: int
    metric: str
    method: str
    rate: float
    at_most: float | None


@dataclass(frozen=True)
class Comparison(Compared):
    """`sampled` counts the texts that were sampled under some metric. `rates` is for figures, and not in the JSON."""

    sampled: int
    samples: int
    precision: float | None
    metrics: list[Rate] | None
    rates: list[TextRate] = field(repr=False)

    @property
    def text_values(self) -> dict[str, list[float]]:
        values: dict[str, list[float]] = {}
        for rate in self.rates:
            values.setdefault(f"{rate.metric} on {rate.corpus}" if self.against else rate.metric, []).append(rate.rate)
        return values

    _measure = TextMeasure("Classification rate", (0, 100))


def compare_rates(
    workspace: Workspace, corpus: str, settings: Settings, all_pairs: bool, against: str | None, task: str
) -> Comparison:
    if task == "discrimination" and settings.start != FREE:
        raise UsageError("--task discrimination has a free start. Leave out --start.")
    tests = check_rivals(corpus, against, all_pairs)
    with scored(workspace, "compare", corpus, settings, COMPARE_METRICS, against, all_pairs) as (study, _):
        formulas = {metric.name: metric.formula for metric in study.metrics}
        averages, pairs, text_rates = _aggregates(study)
        if tests == "baseline":
            pairs = [pair for pair in pairs if pair["a"] == study.metrics[0].name]
        rates = [_rate(row, formulas[row["metric"]]) for row in averages]
        rows = corpora.text_rows(study.session, study.corpus)
        ids = [rows[name].id for name in dict.fromkeys(rate.text for rate in text_rates)]
        rivals = _rivals(pairs, text_rates, *(each.name for each in study.corpora))
        signed = rate_tests(rivals, study.clustering.of(ids), study.leaky, study.overfitted(Purpose.COMPARE))
        return Comparison(
            corpus=corpus,
            against=against,
            signature=study.signature("exact_up_to", "samples", "precision", "seed", task=task, tests=tests),
            task=task,
            start=settings.start,
            references=study.references,
            texts=averages[0]["texts"] if averages else 0,
            sampled=max((row["sampled"] for row in averages), default=0),
            samples=settings.samples,
            precision=settings.precision,
            left_out=study.left_out(Purpose.COMPARE),
            metrics=rates or None,
            sign_tests=signed or None,
            leaky=study.leaky,
            clusters=clusters_of(test.verdict for test in signed),
            rates=text_rates,
            text_ids=ids,
            notes=[*study.notes_with_leaks(), *_about_lengths(pairs)],
            warnings=study.warnings(Purpose.COMPARE) if averages else [NOTHING_TO_COMPARE],
            advice=study.advice(),
        )


def _rate(row: dict[str, Any], formula: str) -> Rate:
    return Rate(formula=formula, **{key: value for key, value in row.items() if key not in ("texts", "sampled")})


@gc_paused()
def _aggregates(study: Study) -> tuple[list[dict[str, Any]], list[dict[str, Any]], list[TextRate]]:
    """The average rates, the signs of each pair, and each text's rates; all in the order of the metrics."""
    averages, pairs, rows = study.session.together(("average_rates", "pair_signs", "text_rates"), study.parameters)
    place = {metric.name: at for at, metric in enumerate(study.metrics)}
    averages.sort(key=lambda row: (place[row["metric"]], row["corpus"] != study.corpus.name))
    pairs.sort(key=lambda pair: (place[pair["a"]], place[pair["b"]]))
    rows.sort(key=lambda row: (row["corpus"], row["text"], place[row["metric"]]))
    rates = [TextRate(r["corpus"], r["text"], r["units"], r["metric"], r["method"], r["rate"], _bound(r)) for r in rows]
    return averages, pairs, rates


def _bound(row: dict[str, Any]) -> float | None:
    return row["rate_high"] if row["rate"] == 0 or row["method"] == "bound" else None


def _rivals(pairs: list[dict[str, Any]], rates: list[TextRate], corpus: str, against: str = "") -> list[Rivals]:
    above_chance = defaultdict(list)
    for rate in rates:
        above_chance[rate.metric, rate.corpus].append(rate.rate - CHANCE)
    rivals = []
    for pair in pairs:
        a, b = pair["a"], pair["b"]
        first, second, metric = (corpus, against, a) if against else (a, b, None)
        values = np.array(above_chance[a, corpus]), np.array(above_chance[b, against or corpus])
        rivals.append(Rivals(first, second, metric, np.array(pair["signs"]), values, pair["overlapping"]))
    return rivals


def _about_lengths(pairs: list[dict[str, Any]]) -> list[str]:
    if not pairs or not pairs[0]["other_length"]:
        return []
    return [
        f"In {count(pairs[0]['other_length'], 'pair')} the two texts have different numbers of units. If the "
        "corpora were cut into runs of units, such texts may not hold the same sentences."
    ]
