"""Study 1: classification rates, and sign tests between metrics or between two corpora."""

from dataclasses import asdict, dataclass

from corpusdb.errors import UsageError
from corpusdb.model import FREE
from corpusdb.services.scoring.score import scored
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import COMPARE_METRICS, Settings, check_choice
from corpusdb.stats.signs import SignTest, holm, sign_test
from corpusdb.store.selection import Purpose
from corpusdb.words import count

TASKS = ("classification", "discrimination")


@dataclass(frozen=True)
class Rate:
    """Means over texts, in percent. `worse` and `tied` are shares of the search space."""

    metric: str
    formula: str
    corpus: str
    average_rate: float
    worse: float
    tied: float


@dataclass(frozen=True)
class RateTest(SignTest):
    """`a` and `b` are metrics; or they are corpora, and `metric` names the one that both were scored with."""

    p_holm: float
    overlapping: int
    metric: str | None


@dataclass(frozen=True)
class Comparison(Finding):
    corpus: str
    against: str | None
    signature: str
    task: str
    start: str
    references: list[str]
    texts: int
    sampled: int
    samples: int
    left_out: dict[str, int]
    metrics: list[Rate] | None
    sign_tests: list[RateTest] | None


def compare(
    workspace: Workspace, corpus: str, settings: Settings, all_pairs: bool, against: str | None, task: str
) -> Comparison:
    check_choice("task", task, TASKS)
    if task == "discrimination" and settings.start != FREE:
        raise UsageError("--task discrimination has a free start. Leave out --start.")
    if against is not None and (against == corpus or all_pairs):
        raise UsageError("--against needs another corpus, and tests each metric against itself: no --all-pairs.")
    with scored(workspace, "compare", corpus, settings, COMPARE_METRICS, against) as (study, _):
        averages, pairs = study.query("average_rates"), study.query("sign_test_counts")
        left_out, notes, warnings = (study.left_out(Purpose.COMPARE), study.notes(), study.warnings(Purpose.COMPARE))
        tests = "corpora" if against else "all-pairs" if all_pairs else "baseline"
        signature = study.signature("exact_up_to", "samples", "seed", task=task, tests=tests)

    formulas = {metric.name: metric.formula for metric in study.metrics}
    rates = [
        Rate(r["metric"], formulas[r["metric"]], r["corpus"], r["average_rate"], r["worse"], r["tied"])
        for r in averages
    ]
    pairs = [pair for pair in pairs if against or all_pairs or pair["a"] == study.metrics[0].name]
    signs = [
        sign_test(corpus if against else p["a"], against or p["b"], p["lower"], p["greater"], p["ties"]) for p in pairs
    ]
    sign_tests = [
        RateTest(**asdict(sign), p_holm=p_holm, overlapping=pair["overlapping"], metric=pair["a"] if against else None)
        for sign, p_holm, pair in zip(signs, holm([sign.p for sign in signs]), pairs, strict=True)
    ]
    if pairs and pairs[0]["other_length"]:
        notes.append(
            f"In {count(pairs[0]['other_length'], 'pair')} the two texts have different numbers of units. If the "
            "corpora were cut with --split N, such texts may not hold the same sentences."
        )
    return Comparison(
        corpus,
        against,
        signature,
        task,
        settings.start,
        study.references,
        averages[0]["texts"] if averages else 0,
        max((row["sampled"] for row in averages), default=0),
        settings.samples,
        left_out,
        rates or None,
        sign_tests or None,
        notes=notes,
        warnings=warnings,
    )
