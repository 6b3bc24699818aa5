"""`compare`: classification rates, and sign tests between metrics or between two corpora."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.command.result import Result
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.model import FREE
from corpusdb.scoring.score import scored
from corpusdb.services.studies.shared.groups.grouping import TextMeasure
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.stats import means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.significance import SignTest, holm, sign_test
from corpusdb.stats.verdict import FITTED, LEAK, Verdict, adjusted, clusters_of
from corpusdb.store import corpora
from corpusdb.store.selection import Purpose
from corpusdb.words import count

NOTHING_TO_COMPARE = "No text could be scored, so there are no figures."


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
class RateTest(SignTest):
    """`a` and `b` are metrics; or they are corpora, and `metric` names the one that both were scored with.

    The keys of `SignTest` are the papers' test, which takes texts to be independent and makes no adjustment. `verdict`
    allows for clusters and for the number of tests. It is on the share of texts on which `a` is better, less that on
    which `b` is, and it names the `winner`.
    """

    p_holm: float
    overlapping: int
    metric: str | None
    winner: str | None
    verdict: Verdict


@dataclass(frozen=True)
class TextRate:
    """With the method `bound`, the rate is only known to be at most this."""

    corpus: str
    text: str
    units: int
    metric: str
    method: str
    rate: float


@dataclass(frozen=True)
class Comparison(Result):
    """`sampled` counts the texts that were sampled under some metric, and `leaky` is as in `Study`.

    `rates` is for figures, and not in the JSON.
    """

    corpus: str
    against: str | None
    signature: str
    task: str
    start: str
    references: list[str]
    texts: int
    sampled: int
    samples: int
    precision: float | None
    left_out: dict[str, int]
    metrics: list[Rate] | None
    sign_tests: list[RateTest] | None
    leaky: list[str]
    clusters: dict[str, int]
    rates: list[TextRate] = field(default_factory=list, repr=False)
    text_ids: list[int] = field(default_factory=list, repr=False, compare=False)

    @property
    def text_values(self) -> dict[str, list[float]]:
        values: dict[str, list[float]] = {}
        for rate in self.rates:
            values.setdefault(f"{rate.metric} on {rate.corpus}" if self.against else rate.metric, []).append(rate.rate)
        return values

    _measure = TextMeasure("Classification rate", (0, 100))


def check_rivals(corpus: str, against: str | None, all_pairs: bool) -> str:
    """Which tests these options ask for, as the signature names them."""
    if against is None:
        return "all-pairs" if all_pairs else "baseline"
    if against == corpus or all_pairs:
        raise UsageError("--against needs another corpus, and tests each metric against itself: no --all-pairs.")
    return "corpora"


def compare_rates(
    workspace: Workspace,
    corpus: str,
    settings: Settings,
    all_pairs: bool = False,
    against: str | None = None,
    task: str = "classification",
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
        sides, overfitted = _sides(study, pairs, ids, against), study.overfitted(Purpose.COMPARE)
        signed = rate_tests(sides, study.clustering.of(ids), study.leaky, overfitted)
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


def _aggregates(study: Study) -> tuple[list[dict[str, Any]], list[dict[str, Any]], list[TextRate]]:
    """The average rates, the counts for the sign tests, and each text's rates; all in the order of the metrics."""
    averages, pairs, rows = study.session.together(
        ("average_rates", "sign_test_counts", "text_rates"), study.parameters
    )
    place = {metric.name: at for at, metric in enumerate(study.metrics)}
    averages.sort(key=lambda row: (place[row["metric"]], row["corpus"] != study.corpus.name))
    pairs.sort(key=lambda pair: (place[pair["a"]], place[pair["b"]]))
    rows.sort(key=lambda row: (row["corpus"], row["text"], place[row["metric"]]))
    rates = [TextRate(r["corpus"], r["text"], r["units"], r["metric"], r["method"], r["rate"]) for r in rows]
    return averages, pairs, rates


class Signs(NamedTuple):
    """For each text, whether `a` has the lower value (-1), the greater (1) or the same (0). See `RateTest`."""

    a: str
    b: str
    signs: Array
    overlapping: int
    metric: str | None


def _sides(study: Study, pairs: list[dict[str, Any]], ids: list[int], against: str | None) -> list[Signs]:
    """The signs are in the order of `ids`."""
    by_text = {(row["a"], row["b"], row["a_text_id"]): row["side"] for row in study.query("rate_signs")}
    sides = []
    for pair in pairs:
        a, b = pair["a"], pair["b"]
        signs = np.array([by_text[a, b, text] for text in ids], int)
        if against:
            sides.append(Signs(study.corpus.name, against, signs, pair["overlapping"], metric=a))
        else:
            sides.append(Signs(a, b, signs, pair["overlapping"], metric=None))
    return sides


def rate_tests(
    pairs: list[Signs], clusters: Clusters, leaky: Collection[str], overfitted: Collection[str], lower_wins: bool = True
) -> list[RateTest]:
    """The papers' sign tests, each with its verdict.

    That is withheld if a `leaky` metric takes part, or if an `overfitted` one leads.
    """
    papers, leads = [], []
    for pair in pairs:
        lower, greater, ties = (int(np.sum(pair.signs == sign)) for sign in (-1, 1, 0))
        papers.append(sign_test(pair.a, pair.b, lower, greater, ties, lower_wins))
        lead = means.difference(pair.signs * (-1.0 if lower_wins else 1.0), clusters, means.SHARE)
        metrics = [pair.metric] if pair.metric else [pair.a, pair.b]
        if any(metric in leaky for metric in metrics):
            lead = lead.withhold(LEAK)
        elif metrics[0 if (lead.estimate or 0) > 0 else -1] in overfitted and lead.estimate:
            lead = lead.withhold(FITTED)
        leads.append(lead)
    return [
        RateTest(
            **asdict(test),
            p_holm=p_holm,
            overlapping=pair.overlapping,
            metric=pair.metric,
            verdict=verdict,
            winner=verdict.winner(pair.a, pair.b),
        )
        for pair, test, p_holm, verdict in zip(pairs, papers, holm([t.p for t in papers]), adjusted(leads), strict=True)
    ]


def _about_lengths(pairs: list[dict[str, Any]]) -> list[str]:
    if not pairs or not pairs[0]["other_length"]:
        return []
    return [
        f"In {count(pairs[0]['other_length'], 'pair')} the two texts have different numbers of units. If the "
        "corpora were cut into runs of units, such texts may not hold the same sentences."
    ]
