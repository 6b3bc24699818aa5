"""`compare`: classification rates, and sign tests between metrics or between two corpora."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.garbage import gc_paused
from corpusdb.model import FREE
from corpusdb.scoring.score import scored
from corpusdb.services.studies.compare.rivals import NOTHING_TO_COMPARE, Compared, Rivals, check_rivals, rate_tests
from corpusdb.services.studies.shared.groups.by_field import TextMeasure
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.stats import importing_meanwhile
from corpusdb.stats.verdict import clusters_of
from corpusdb.store import rates as stored
from corpusdb.store.selection import Purpose
from corpusdb.words import count

if TYPE_CHECKING:
    import pyarrow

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


class TextRate(NamedTuple):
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
    """`sampled` counts the texts that were sampled under some metric. `by_text` is for figures, and not in the JSON."""

    sampled: int
    samples: int
    precision: float | None
    metrics: list[Rate] | None
    by_text: "pyarrow.Table" = field(repr=False)

    @cached_property
    @gc_paused()
    def rates(self) -> list[TextRate]:
        """Each text's rate under each metric."""
        return list(map(TextRate, *self.by_text.select(TextRate._fields).to_pydict().values()))

    @property
    def text_values(self) -> dict[str, list[float]]:
        return {self.name_of(*key): rates.tolist() for key, rates in _by_metric(self.by_text).items()}

    @property
    def text_bounds(self) -> dict[str, list[float | None]]:
        """Each rate's `at_most`, beside `text_values`. It is empty if no rate is only bounded."""
        bounds: dict[str, list[float | None]] = {}
        for rate in self.rates if self.by_text["at_most"].null_count < len(self.by_text) else ():
            bounds.setdefault(self.name_of(rate.metric, rate.corpus), []).append(rate.at_most)
        return bounds

    @property
    def bounds(self) -> dict[str, float | None]:
        """Each average rate's `at_most`."""
        return {self.name_of(rate.metric, rate.corpus): rate.at_most for rate in self.metrics or ()}

    _measure = TextMeasure("Classification rate", (0, 100))


def compare_rates(
    workspace: Workspace, corpus: str, settings: Settings, all_pairs: bool, against: str | None, task: str
) -> Comparison:
    if task == "discrimination" and settings.start != FREE:
        raise UsageError("--task discrimination has a free start. Leave out --start.")
    tests = check_rivals(corpus, against, all_pairs)
    with scored(workspace, "compare", corpus, settings, COMPARE_METRICS, against, all_pairs) as (study, _):
        formulas = {metric.name: metric.formula for metric in study.metrics}
        subjects = list(formulas)[: 1 if tests == "baseline" else None]
        with importing_meanwhile(is_needed=len(formulas) > 1 or bool(against)):
            averages, pairs, by_text = stored.aggregates(study, subjects)
        rates = [_rate(row, formulas[row["metric"]]) for row in averages]
        ids = by_text.filter(_is(by_text, "corpus", corpus))["text_id"].unique().to_numpy().tolist()
        rivals = _rivals(pairs, _by_metric(by_text), *(each.name for each in study.corpora))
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
            by_text=by_text,
            text_ids=ids,
            openings=stored.openings(study),
            notes=[*study.notes_with_leaks(), *_about_lengths(pairs)],
            warnings=study.warnings(Purpose.COMPARE) if averages else [NOTHING_TO_COMPARE],
            advice=study.advice(),
        )


def _rate(row: dict[str, Any], formula: str) -> Rate:
    return Rate(formula=formula, **{key: value for key, value in row.items() if key not in ("texts", "sampled")})


def _is(by_text: "pyarrow.Table", column: str, value: str) -> Array:
    import pyarrow.compute as pc

    return pc.equal(by_text[column], value).to_numpy()


def _by_metric(by_text: "pyarrow.Table") -> dict[tuple[str, str], Array]:
    """For each metric and corpus, the rates of the texts."""
    rates = by_text["rate"].to_numpy()
    return {
        (metric, corpus): rates[_is(by_text, "metric", metric) & _is(by_text, "corpus", corpus)]
        for corpus in by_text["corpus"].unique().to_pylist()
        for metric in by_text["metric"].unique().to_pylist()
    }


def _rivals(
    pairs: list[dict[str, Any]], rates: dict[tuple[str, str], Array], corpus: str, against: str = ""
) -> list[Rivals]:
    rivals = []
    for pair in pairs:
        a, b = pair["a"], pair["b"]
        first, second, metric = (corpus, against, a) if against else (a, b, None)
        values = rates[a, corpus] - CHANCE, rates[b, against or corpus] - CHANCE
        rivals.append(Rivals(first, second, metric, np.array(pair["signs"]), values, pair["overlapping"]))
    return rivals


def _about_lengths(pairs: list[dict[str, Any]]) -> list[str]:
    if not pairs or not pairs[0]["other_length"]:
        return []
    return [
        f"In {count(pairs[0]['other_length'], 'pair')} the two texts have different numbers of units. If the "
        "corpora were cut into runs of units, such texts may not hold the same sentences."
    ]
