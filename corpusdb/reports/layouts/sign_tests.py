"""The sign tests of `compare`, whatever its task, and the sentence that says who won them."""

from collections.abc import Sequence

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import HOLM, PAIR, P, are, p_value, whole
from corpusdb.services.studies.compare import RateTest
from corpusdb.stats import ALPHA
from corpusdb.words import listing

_FEWEST_TEXTS = 6


def pair_name(test: RateTest) -> str:
    return test.metric or f"{test.a} vs {test.b}"


def show_tests(document: Document, tests: list[RateTest], measure: str) -> None:
    between_corpora = tests[0].metric is not None
    document.table(
        "sign_tests",
        f"Sign tests: texts on which {tests[0].a if between_corpora else 'the first'} has the lower or the greater "
        f"{measure}.",
        tests,
        label("Metric", "metric") if between_corpora else PAIR,
        *(Column(key.capitalize(), key, whole) for key in ("lower", "greater", "ties")),
        P,
        Column("1-tail", "p_one_sided", p_value),
        HOLM,
        Column("Winner", None, lambda record: record["winner"] or "none", "w"),
    )
    if fragile := [pair_name(test) for test in tests if test.winner and test.p_holm >= ALPHA]:
        document.annotate("sign_tests", f"After Holm's adjustment there is no winner for {listing(fragile, 30)}.")
    if tests[0].lower + tests[0].greater + tests[0].ties < _FEWEST_TEXTS:
        document.annotate("sign_tests", f"With fewer than {_FEWEST_TEXTS} texts no sign test can reach p < .05.")


def between_metrics(metrics: Sequence[str], leader: str, tests: list[RateTest]) -> str:
    """How the leader fared, if it met every other metric; else how the first did."""
    has_met_all = sum(leader in (test.a, test.b) for test in tests) == len(metrics) - 1
    subject = leader if has_met_all else metrics[0]
    rivals = {test.b if test.a == subject else test.a: test.winner for test in tests if subject in (test.a, test.b)}
    outcomes = {
        "beats": [rival for rival, winner in rivals.items() if winner == subject],
        "loses to": [rival for rival, winner in rivals.items() if winner == rival],
        "cannot be told from": [rival for rival, winner in rivals.items() if winner is None],
    }
    verdicts = ", and ".join(f"{verb} {listing(names)}" for verb, names in outcomes.items() if names)
    return f"By the sign test at .05, {subject} {verdicts}."


def between_corpora(tests: list[RateTest], better: str) -> str:
    """`better` is 'lower' or 'higher'."""
    parts = []
    for winner in (tests[0].a, tests[0].b, None):
        if names := [str(test.metric) for test in tests if test.winner == winner]:
            verdict = f"{better} on {winner}" if winner else "not significantly different on the two"
            parts.append(f"{are(names)} {verdict}")
    return f"By the sign test at .05, {'; '.join(parts)}."


def leak(leaky: Sequence[str]) -> str:
    """A sentence with a space before it, or nothing. It goes with the finding, which is what people quote."""
    return f" The original order has leaked into {listing(leaky)}, which may win by that alone." if leaky else ""
