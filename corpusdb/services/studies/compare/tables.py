"""`compare` as the 2004 paper shows it: average rates or insertion accuracies, then sign tests with a winner."""

from corpusdb.command.result import layout
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.render.phrases import FORMULA, about_texts, left_out, percent, rate_or_bound, unit
from corpusdb.services.studies.compare import sign_tests
from corpusdb.services.studies.compare.insertion import Insertion
from corpusdb.services.studies.compare.rates import CHANCE, Comparison, Rate
from corpusdb.services.studies.compare.rivals import Compared
from corpusdb.services.studies.compare.sign_tests import leak
from corpusdb.services.studies.compare.texts import show_texts
from corpusdb.words import count, listing

_ALONE = "A sign test needs a second metric."


@layout(Comparison)
def comparison(finding: Comparison) -> Document:
    document = _open(finding, f"{finding.task.capitalize()} rates", about_texts(finding) + _method(finding))
    if not finding.metrics:
        return document.conclude(
            finding,
            "The comparison could not run: no text has both a reference and a choice of orderings that the "
            "metrics can score.",
        )

    _rates(document, finding, finding.metrics)
    if finding.sign_tests:
        sign_tests.show_tests(document, finding.sign_tests, "rate")
    if finding.sampled:
        _doubts(document, finding, finding.metrics)
    show_texts(document, finding)
    return document.conclude(finding, *_conclusion(finding, finding.metrics))


@layout(Insertion)
def insertion(finding: Insertion) -> Document:
    document = _open(finding, "Insertion", about_texts(finding, start=False))
    if not finding.metrics or finding.chance is None:
        return document.conclude(finding, "The task could not run: no text has a reference that the metrics can score.")

    chance = unit(finding.chance)
    caption = f"How often a unit is put back in its own place; higher is better, and chance is {chance}."
    columns = *_names(finding), Column("Accuracy", "accuracy", unit), FORMULA
    document.table("metrics", caption, finding.metrics, *columns)
    highest = max(row.accuracy for row in finding.metrics)
    leaders = [row.metric for row in finding.metrics if row.accuracy == highest]
    figures = f"{unit(highest)}, where chance is {chance}"
    if tests := finding.sign_tests:
        sign_tests.show_tests(document, tests, "accuracy")
    show_texts(document, finding)
    if not tests:
        return document.conclude(finding, f"{leaders[0]} has an accuracy of {figures}.{leak(finding.leaky)}", _ALONE)
    if finding.against:
        return document.conclude(finding, *sign_tests.between_corpora(tests, "higher", finding.leaky))
    metrics = [row.metric for row in finding.metrics]
    verdict, caveats = sign_tests.between_metrics(metrics, leaders[0], tests, finding.leaky)
    verb = "has" if len(leaders) == 1 else "share"
    return document.conclude(finding, f"{listing(leaders)} {verb} the highest accuracy ({figures}). {verdict}", caveats)


def _open(finding: Comparison | Insertion, title: str, about: str) -> Document:
    subject = finding.corpus if finding.against is None else f"{finding.corpus} against {finding.against}"
    document = Document(f"{title}: {subject}", finding.signature)
    document.say(about + left_out(finding.left_out))
    document.keep("metrics", finding.metrics or [])
    document.keep("sign_tests", finding.sign_tests or [])
    return document


def _names(finding: Compared) -> list[Column]:
    """The columns that tell the rows of the table `metrics` apart."""
    return [label("Metric", "metric"), label("Corpus", "corpus")] if finding.against else [label("Metric", "metric")]


def _method(finding: Comparison) -> str:
    if not finding.texts:
        return ""
    if not finding.sampled:
        return " All counts are exact."
    method = f" Each has {finding.samples:,} samples."
    if exact := finding.texts - finding.sampled:
        method = f" Exact for {exact:,}; {finding.samples:,} samples each for {finding.sampled:,}."
    if refined := sum(rate.refined for rate in finding.metrics or ()):
        method += f" Splitting refined {count(refined, 'rate')} to a relative standard error of {finding.precision:g}."
    return method


def _rates(document: Document, finding: Comparison, rates: list[Rate]) -> None:
    columns = _names(finding)
    caption = "Average classification rate in percent; lower is better."
    if finding.task == "discrimination":
        columns += [Column("Worse", "worse", percent), Column("Tied", "tied", percent)]
        caption = (
            "Percent of orderings that score worse than the reference (higher is better) and that tie with it. "
            "The tests use the rate."
        )
    columns.append(Column("Rate", None, lambda record: rate_or_bound(record["average_rate"], record["at_most"])))
    if finding.task != "discrimination":
        columns.append(Column("Mean log", None, _mean_log))
        caption += " Mean log is the mean of the rates' log10, in which tiny rates still count."
    document.table("metrics", caption, rates, *columns, FORMULA)


def _mean_log(record: Record) -> str:
    return f"{'<' if record['bounded'] else ''}{record['mean_log_rate']:z.2f}"


def _doubts(document: Document, finding: Comparison, rates: list[Rate]) -> None:
    """How many texts have a rate that is rough, or only a bound, or a sign that sampling may have decided."""

    def by_metric(numbers: list[int]) -> str:
        names = [finding.name_of(rate.metric, rate.corpus) for rate in rates]
        return listing((f"{number:,} for {name}" for number, name in zip(numbers, names, strict=True) if number), 30)

    if any(rate.imprecise for rate in rates):
        remedy = "Give --precision 0.1 to refine them." if finding.precision is None else "--full counts them."
        document.advise(f"Some sampled rates are only rough. {remedy}", "metrics")
    with document.details():
        if finding.precision is None and (rough := by_metric([rate.imprecise for rate in rates])):
            note = f"Texts with too few hits among the samples to know the rate within 10%: {rough}."
            document.annotate("metrics", note)
        elif rough := by_metric([rate.imprecise - rate.bounded for rate in rates]):
            document.annotate("metrics", f"Texts that miss the precision, since it would take too long: {rough}.")
        if bounded := by_metric([rate.bounded for rate in rates]):
            cause = "with no hit at all" if finding.precision is None else "too rare even for splitting"
            document.annotate("metrics", f"Texts {cause}, whose rate is only bounded from above: {bounded}.")
        if tests := finding.sign_tests:
            pairs = [f"{test.overlapping:,} for {sign_tests.pair_name(test)}" for test in tests if test.overlapping]
            document.annotate(
                "sign_tests",
                "Sampled texts whose two 95% intervals overlap, so that sampling may decide their sign: "
                f"{listing(pairs, 30) or 'none'}.",
            )


def _conclusion(finding: Comparison, rates: list[Rate]) -> tuple[str, str]:
    """The conclusion and its caveats."""
    lowest = min(rate.at_most or rate.average_rate for rate in rates)
    # A bound may hide the lowest. Sampling counts a bounded rate as 0, and splitting counts it as its bound.
    leaders = [rate for rate in rates if rate.average_rate <= lowest or (rate.at_most and finding.precision)]
    names = listing(rate.metric for rate in leaders)
    figures = f"{rate_or_bound(lowest, leaders[0].at_most)}, where chance is {CHANCE}"
    if not (tests := finding.sign_tests):
        return f"{names} has an average rate of {figures}.{leak(finding.leaky)}", _ALONE
    if finding.against:
        return sign_tests.between_corpora(tests, "lower", finding.leaky)
    metrics = [rate.metric for rate in rates]
    verdict, caveats = sign_tests.between_metrics(metrics, leaders[0].metric, tests, finding.leaky)
    if len(leaders) > 1 and any(rate.at_most for rate in leaders):
        return f"The average rates of {names} are too small to tell which is the lowest. {verdict}", caveats
    verb = "has" if len(leaders) == 1 else "share"
    return f"{names} {verb} the lowest average rate ({figures}). {verdict}", caveats
