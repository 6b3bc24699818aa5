"""Conditions against each other, by people's ratings and preferences."""

import math
from collections.abc import Callable

from corpusdb.command.result import layout
from corpusdb.model import RB
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.render.phrases import HOLM, PAIR, P, whole
from corpusdb.services.studies.experiment.result import PREFERENCE, RATING, Condition, ConditionTest, Experiment
from corpusdb.stats.verdict import Method
from corpusdb.words import count, listing

_MOST_TESTS = 20  # that are printed


def _two_places(value: float) -> str:
    return f"{value:z.2f}"


def _interval(prefix: str) -> Callable[[Record], str]:
    def show(record: Record) -> str:
        low, high = record[f"{prefix}low"], record[f"{prefix}high"]
        return "" if low is None else f"[{_two_places(low)}, {_two_places(high)}]"

    return show


@layout(Experiment)
def experiment(finding: Experiment) -> Document:
    scales = listing(dict.fromkeys(filter(None, finding.scales.values())))
    document = Document(f"Experiment{f' ({scales})' if scales else ''}: {finding.corpus}", finding.signature)
    records = document.keep("conditions", finding.conditions)
    judged = [count(n, noun) for n, noun in ((finding.ratings, RATING), (finding.preferences, PREFERENCE)) if n]
    if not judged:
        return document.conclude(finding, "The study could not run: no judgement is left.")
    people = f" by {count(finding.people, 'person', 'people')}" if finding.people else ""
    document.say(f"{listing(judged)}{people}, on {count(finding.texts, 'text')}.")
    _conditions(document, finding, records)
    _tests(document, finding)
    verdicts = [test.verdict for test in finding.tests]
    conclusion = "".join(_conclusion(finding, by) for by in finding.scales) or "There are no two conditions to compare."
    fields = {name: n for name, n in finding.clusters.items() if name not in ("person", "text")}  # a caption has these
    caveats = "".join(_power(finding, by) for by in finding.scales) + claims.clustered(fields)
    return document.conclude(finding, conclusion + claims.holds_for(verdicts), caveats)


def _conditions(document: Document, finding: Experiment, records: list[Record]) -> None:
    columns, caption = [label("Condition", "name")], "Intervals allow for both people and texts."
    if finding.ratings:
        columns += [
            Column("Ratings", "ratings", whole),
            Column("Mean", "rating", _two_places),
            Column("95% interval", None, _interval("rating_")),
        ]
    if finding.preferences:
        columns += [
            Column("Won-tied-lost", None, lambda record: "{wins}-{ties}-{losses}".format(**record)),
            Column("Strength", "strength", _two_places),
            Column("95% interval", None, _interval("strength_")),
        ]
        caption += " A strength is the log of the Bradley-Terry strength, centred on 0."
    if any(condition.name == RB for condition in finding.conditions):
        caption += " RB is a random ordering."
    document.show("conditions", caption, records, *columns)
    compared = [each for each in finding.conditions if each.wins + each.ties + each.losses]
    if infinite := [each.name for each in compared if each.strength is None]:
        document.annotate(
            "conditions",
            f"There is no finite strength for {listing(infinite)}: against the others they always won, always lost, "
            "or never met. Their tests are of the share of wins minus that of losses.",
        )


def _outcome(test: Record) -> str:
    if withheld := test["withheld"]:
        return f"no verdict: {claims.WITHHELD[withheld]}"
    return test["winner"] or "none"


def _measure(test: Record) -> str:
    if test["by"] == RATING:
        return "mean rating"
    return "strength" if test["verdict"]["method"] == Method.STRENGTHS else "wins"


def _tests(document: Document, finding: Experiment) -> None:
    tests = document.keep("tests", finding.tests)
    if not tests:
        return
    caption = "Each pair of conditions, with Holm's adjustment over all these tests."
    if len(tests) > _MOST_TESTS:
        caption += " The clearest come first."
        tests = sorted(tests, key=lambda test: 1 if test["p"] is None else test["p"])
    columns = [PAIR, Column("By", None, _measure, "l"), Column("Difference", "difference", _two_places)]
    columns += [Column("95% interval", None, _interval("")), P, HOLM, Column("Winner", None, _outcome, "w")]
    document.show("tests", caption, tests, *columns, most_rows=_MOST_TESTS)
    document.annotate("tests", claims.disagreements(test.verdict for test in finding.tests))


def _conclusion(finding: Experiment, by: str) -> str:
    """A sentence with a space before it, or nothing."""
    tests = [test for test in finding.tests if test.by == by]
    if not tests:
        return ""
    if all(test.p is None for test in tests):
        return f" By {by}s, no test could run."
    pairs = [(test.a, test.b, test.verdict) for test in tests]
    above = {each.name: claims.above(pairs, each.name) for each in _highest_first(finding, tests)}
    said = "; ".join([f"{name} {claim}" for name, claim in above.items() if claim][:5])
    return f" By {by}s, {said or 'no two conditions differ significantly'}."


def _power(finding: Experiment, by: str) -> str:
    """It is said of mean ratings or of strengths, and not of the shares of wins that stand in for a strength."""
    tests = [test for test in finding.tests if test.by == by and test.verdict.method != Method.DIFFERENCE]
    measure, largest = ("mean rating", finding.widest_gap) if by == RATING else ("strength", math.inf)
    pairs = [(test.a, test.b, test.verdict) for test in tests]
    return claims.power(pairs, lambda gap: f"{_two_places(gap)} in {measure}", largest)


def _highest_first(finding: Experiment, tests: list[ConditionTest]) -> list[Condition]:
    return sorted(finding.conditions, key=lambda each: -sum(test.winner == each.name for test in tests))
