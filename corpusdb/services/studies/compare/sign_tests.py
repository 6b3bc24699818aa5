"""The sign tests of `compare`, whatever its task, and the sentence that says who won them."""

from collections.abc import Sequence

from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, as_record, label
from corpusdb.render.phrases import HOLM, INTERVAL, PAIR, P, are, p_value, unit, whole
from corpusdb.services.studies.compare.rivals import RateTest
from corpusdb.stats.clusters import FEWEST_CLUSTERS
from corpusdb.stats.verdict import LEAK
from corpusdb.words import listing


def pair_name(test: RateTest) -> str:
    return test.metric or f"{test.a} vs {test.b}"


def show_tests(document: Document, tests: list[RateTest], measure: str) -> None:
    between_corpora = tests[0].metric is not None
    pair = label("Metric", "metric") if between_corpora else PAIR
    first = tests[0].a if between_corpora else "the first"
    caption = f"Sign tests: texts on which {first} has the lower or the greater {measure}."
    columns = [pair, *(Column(key.capitalize(), key, whole) for key in ("lower", "greater", "ties"))]
    columns += [P, Column("1-tail", "p_one_sided", p_value), HOLM]
    if any(test.paper_winner != test.winner for test in tests):
        caption += " The 2004 paper's rule goes by p alone."
        columns.append(Column("2004 rule", None, lambda record: record["paper_winner"] or "none", "w"))
    document.table("sign_tests", caption, tests, *columns, Column("Winner", None, _winner, "w"))

    rows = [{"a": test.a, "b": test.b, "metric": test.metric} | as_record(test.verdict) for test in tests]
    document.keep("leads", rows)
    if any(test.verdict.clusters and test.verdict.p is not None for test in tests):
        caption = (
            "The sign tests take the texts to be independent. These tests do not, and name the winner. The lead is "
            "the share of texts on which the first is better, less that on which it is worse."
        )
        over = Column("Over", "independent", claims.units, "w")
        document.show("leads", caption, rows, pair, Column("Lead", "estimate", unit), INTERVAL, P, HOLM, over)
    if tests[0].lower + tests[0].greater + tests[0].ties < FEWEST_CLUSTERS:
        document.annotate("sign_tests", f"With fewer than {FEWEST_CLUSTERS} texts no sign test can reach p < .05.")


def _winner(record: Record) -> str:
    return record["winner"] or ("no verdict" if record["verdict"]["withheld"] else "none")


def _sentence(told: list[RateTest], outcome: str) -> str:
    """The `outcome` of the tests that are `told`, with the grounds for it."""
    verdicts = [test.verdict for test in told]
    tested = [verdict for verdict in verdicts if verdict.p is not None]
    if all(verdict.withheld == LEAK for verdict in verdicts):  # `leak` goes on to say why
        return "There is no verdict."
    if not tested:
        return f"There is no verdict: {claims.causes(verdicts)}."
    grounds = "At .05" if any(verdict.clusters for verdict in tested) else "By the sign test at .05"
    if any(verdict.p != verdict.p_holm for verdict in tested):
        grounds += ", after Holm's adjustment"
    doubts = claims.reasons(each for each in verdicts if each.withheld != LEAK) + claims.sensitivity_of_signs(verdicts)
    return f"{grounds}, {outcome}.{doubts}{claims.scope(tested)}"


def between_metrics(metrics: Sequence[str], leader: str, tests: list[RateTest]) -> str:
    """How the leader fared, if it met every other metric; else how the first did."""
    has_met_all = sum(leader in (test.a, test.b) for test in tests) == len(metrics) - 1
    subject = leader if has_met_all else metrics[0]
    met = [test for test in tests if subject in (test.a, test.b)]
    outcomes: dict[str, list[str]] = {
        "beats": [],
        "loses to": [],
        "cannot be told from": [],
        "has no verdict against": [],
    }
    for test in met:
        rival = test.b if test.a == subject else test.a
        undecided = "has no verdict against" if test.verdict.withheld else "cannot be told from"
        outcomes[{subject: "beats", rival: "loses to"}.get(test.winner or "", undecided)].append(rival)
    verdicts = ", and ".join(f"{verb} {listing(names)}" for verb, names in outcomes.items() if names)
    return _sentence(met, f"{subject} {verdicts}")


def between_corpora(tests: list[RateTest], better: str) -> str:
    """`better` is 'lower' or 'higher'."""
    parts = []
    for winner in (tests[0].a, tests[0].b, None):
        if names := [str(test.metric) for test in tests if test.winner == winner and not test.verdict.withheld]:
            verdict = f"{better} on {winner}" if winner else "not significantly different on the two"
            parts.append(f"{are(names)} {verdict}")
    return _sentence(tests, "; ".join(parts))


def leak(leaky: Sequence[str]) -> str:
    """A sentence with a space before it, or nothing. It goes with the finding, which is what people quote."""
    return (
        f" The original order has leaked into {listing(leaky)}, which may win or lose by that alone." if leaky else ""
    )
