"""The sign tests of `compare`, whatever its task, and the sentence that says who won them."""

from collections.abc import Sequence

from corpusdb.reports import claims
from corpusdb.reports.document import Column, Document, as_record, label
from corpusdb.reports.phrases import HOLM, INTERVAL, PAIR, P, are, p_value, unit, whole
from corpusdb.services.studies.compare import RateTest
from corpusdb.words import listing

_FEWEST_TEXTS = 6


def pair_name(test: RateTest) -> str:
    return test.metric or f"{test.a} vs {test.b}"


def show_tests(document: Document, tests: list[RateTest], measure: str) -> None:
    between_corpora = tests[0].metric is not None
    pair = label("Metric", "metric") if between_corpora else PAIR
    document.table(
        "sign_tests",
        f"Sign tests: texts on which {tests[0].a if between_corpora else 'the first'} has the lower or the greater "
        f"{measure}.",
        tests,
        pair,
        *(Column(key.capitalize(), key, whole) for key in ("lower", "greater", "ties")),
        P,
        Column("1-tail", "p_one_sided", p_value),
        HOLM,
        Column("Winner", None, lambda record: record["winner"] or "none", "w"),
    )
    rows = [{"a": test.a, "b": test.b, "metric": test.metric} | as_record(test.verdict) for test in tests]
    document.keep("leads", rows)
    if _is_clustered(tests):
        caption = (
            f"The sign tests above are the papers', and take the texts to be independent. These are over "
            f"{claims.units(tests[0].verdict.independent)}. The lead is the share of texts on which the first is "
            "better, less that on which it is worse."
        )
        document.show("leads", caption, rows, pair, Column("Lead", "estimate", unit), INTERVAL, P, HOLM)
    elif fragile := [pair_name(test) for test in tests if test.winner and not test.calibrated_winner]:
        document.annotate("sign_tests", f"After Holm's adjustment there is no winner for {listing(fragile, 30)}.")
    if tests[0].lower + tests[0].greater + tests[0].ties < _FEWEST_TEXTS:
        document.annotate("sign_tests", f"With fewer than {_FEWEST_TEXTS} texts no sign test can reach p < .05.")


def _is_clustered(tests: list[RateTest]) -> bool:
    return tests[0].verdict.independent != {"text": tests[0].lower + tests[0].greater + tests[0].ties}


def _sentence(tests: list[RateTest], told: list[RateTest], outcome: str) -> str:
    """The `outcome` of those tests that are `told`, with the grounds for it."""
    verdicts, grounds = [test.verdict for test in told], "By the sign test at .05"
    if _is_clustered(tests):
        grounds = f"At .05, over {claims.units(tests[0].verdict.independent)}"
    elif any(test.winner != test.calibrated_winner for test in told):
        grounds += ", after Holm's adjustment"
    return f"{grounds}, {outcome}.{claims.reasons(verdicts)}{claims.sensitivity_of_signs(verdicts)}"


def between_metrics(metrics: Sequence[str], leader: str, tests: list[RateTest]) -> str:
    """How the leader fared, if it met every other metric; else how the first did."""
    has_met_all = sum(leader in (test.a, test.b) for test in tests) == len(metrics) - 1
    subject = leader if has_met_all else metrics[0]
    met = [test for test in tests if subject in (test.a, test.b)]
    rivals = {test.b if test.a == subject else test.a: test.calibrated_winner for test in met}
    outcomes = {
        "beats": [rival for rival, winner in rivals.items() if winner == subject],
        "loses to": [rival for rival, winner in rivals.items() if winner == rival],
        "cannot be told from": [rival for rival, winner in rivals.items() if winner is None],
    }
    verdicts = ", and ".join(f"{verb} {listing(names)}" for verb, names in outcomes.items() if names)
    return _sentence(tests, met, f"{subject} {verdicts}")


def between_corpora(tests: list[RateTest], better: str) -> str:
    """`better` is 'lower' or 'higher'."""
    parts = []
    for winner in (tests[0].a, tests[0].b, None):
        if names := [str(test.metric) for test in tests if test.calibrated_winner == winner]:
            verdict = f"{better} on {winner}" if winner else "not significantly different on the two"
            parts.append(f"{are(names)} {verdict}")
    return _sentence(tests, tests, "; ".join(parts))


def leak(leaky: Sequence[str]) -> str:
    """A sentence with a space before it, or nothing. It goes with the finding, which is what people quote."""
    return f" The original order has leaked into {listing(leaky)}, which may win by that alone." if leaky else ""
