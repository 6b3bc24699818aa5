"""The sign tests of `compare`, whatever its task, and the sentence that says who won them."""

from collections.abc import Sequence

from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, as_record, label
from corpusdb.render.phrases import HOLM, INTERVAL, PAIR, P, are, p_value, unit, whole
from corpusdb.services.studies.compare.rivals import RateTest
from corpusdb.stats.clusters import FEWEST_CLUSTERS
from corpusdb.stats.verdict import LEAK
from corpusdb.words import listing

_CLUSTERED = Column(
    "Clustered", "verdict", lambda verdict: p_value(verdict["p_holm"]) if verdict["p"] is not None else ""
)


def pair_name(test: RateTest) -> str:
    return test.metric or f"{test.a} vs {test.b}"


def show_tests(document: Document, tests: list[RateTest], measure: str) -> None:
    between_corpora = tests[0].metric is not None
    pair = label("Metric", "metric") if between_corpora else PAIR
    first = tests[0].a if between_corpora else "the first"
    is_clustered = any(test.verdict.clusters and test.verdict.p is not None for test in tests)
    caption = f"Sign tests: texts on which {first} has the lower or the greater {measure}."
    columns = [pair, *(Column(key.capitalize(), key, whole) for key in ("lower", "greater", "ties"))]
    columns += [P, Column("1-tail", "p_one_sided", p_value), _CLUSTERED if is_clustered else HOLM]
    if is_clustered:
        caption += " p takes the texts to be independent. The clustered p, after Holm's adjustment, names the winner."
    elif any(test.p != test.p_holm for test in tests):
        caption += " Holm is p adjusted for the number of tests, and names the winner at .05."
    if any(test.paper_winner != test.winner for test in tests):
        caption += " The 2004 paper's rule goes by p alone."
        columns.append(Column("2004 rule", None, lambda record: record["paper_winner"] or "none", "w"))
    document.table("sign_tests", caption, tests, *columns, Column("Winner", None, _winner, "w"))
    if tests[0].lower + tests[0].greater + tests[0].ties < FEWEST_CLUSTERS:
        document.annotate("sign_tests", f"With fewer than {FEWEST_CLUSTERS} texts no sign test can reach p < .05.")

    rows = document.keep("leads", [{"a": t.a, "b": t.b, "metric": t.metric} | as_record(t.verdict) for t in tests])
    if is_clustered:
        caption = "The clustered tests. The lead is the share of texts that the first wins, less that which it loses."
        over = Column("Over", "independent", claims.units, "w")
        with document.details():
            document.show("leads", caption, rows, pair, Column("Lead", "estimate", unit), INTERVAL, P, HOLM, over)
            document.annotate("leads", claims.disagreements(test.verdict for test in tests))


def _winner(record: Record) -> str:
    return record["winner"] or ("no verdict" if record["verdict"]["withheld"] else "none")


def _said(told: list[RateTest], outcome: str, leaky: Sequence[str]) -> tuple[str, str]:
    """The conclusion, which is the `outcome` of the tests that are `told`, and the caveats that follow it."""
    verdicts = [test.verdict for test in told]
    tested = [verdict for verdict in verdicts if verdict.p is not None]
    if all(verdict.withheld == LEAK for verdict in verdicts):
        return f"There is no verdict.{leak(leaky)}", ""
    if not tested:
        return f"There is no verdict: {claims.causes(verdicts)}.{leak(leaky)}", ""
    doubts = claims.reasons(each for each in verdicts if each.withheld != LEAK)
    if undecided := [test for test in told if test.verdict.p is not None and not test.winner]:
        test = min(undecided, key=lambda each: (each.verdict.p, pair_name(each)))
        a, b = (f"{test.metric} on {test.a}", f"{test.metric} on {test.b}") if test.metric else (test.a, test.b)
        untied = test.lower + test.greater
        doubts += claims.power_of_signs(a, b, test.verdict, untied / (untied + test.ties))
    return f"{outcome}.{claims.holds_for(tested)}{leak(leaky)}", doubts + claims.allowed_for(tested)


def between_metrics(
    metrics: Sequence[str], leader: str, tests: list[RateTest], leaky: Sequence[str]
) -> tuple[str, str]:
    """How the leader fared, if it met every other metric; else how the first did. The caveats come second."""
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
    clauses = [
        f"{verb} {listing(names, last='or' if verb == 'cannot be told from' else 'and')}"
        for verb, names in outcomes.items()
        if names
    ]
    return _said(met, f"By the sign test, {subject} {', and '.join(clauses)}", leaky)


def between_corpora(tests: list[RateTest], better: str, leaky: Sequence[str]) -> tuple[str, str]:
    """The conclusion and its caveats. `better` is 'lower' or 'higher'."""
    parts = []
    for winner in (tests[0].a, tests[0].b, None):
        if names := [str(test.metric) for test in tests if test.winner == winner and not test.verdict.withheld]:
            verdict = f"{better} on {winner}" if winner else "not significantly different on the two corpora"
            parts.append(f"{are(names)} {verdict}")
    return _said(tests, f"By the sign test, {'; '.join(parts)}", leaky)


def leak(leaky: Sequence[str]) -> str:
    """A sentence with a space before it, or nothing. It goes with the finding, which is what people quote."""
    return (
        f" The original order has leaked into {listing(leaky)}, which may win or lose by that alone." if leaky else ""
    )
