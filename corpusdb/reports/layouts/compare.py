"""Study 1 as the 2004 paper shows it: average rates, then sign tests with a winner."""

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.layouts import sign_tests
from corpusdb.reports.phrases import left_out, percent
from corpusdb.services.studies.compare import Comparison, Rate, RateTest
from corpusdb.services.study import name_references
from corpusdb.words import count, listing


def comparison(found: Comparison) -> Document:
    subject = found.corpus if found.against is None else f"{found.corpus} against {found.against}"
    document = Document(f"{found.task.capitalize()} rates: {subject}", found.signature)
    about = f"{count(found.texts, 'text')}, start {found.start}. References: {name_references(found.references)}."
    document.say(about + _method(found) + left_out(found.left_out))
    document.keep("metrics", found.metrics or [])
    document.keep("sign_tests", found.sign_tests or [])
    if not found.metrics:
        return document.close(
            found,
            "The comparison could not run: no text has both a reference and a choice of orderings that the "
            "metrics can score.",
        )

    _rates(document, found, found.metrics)
    if found.sign_tests:
        sign_tests.show_tests(document, found.sign_tests, "rate")
    if found.sign_tests and found.sampled:
        _overlaps(document, found.sign_tests)
    return document.close(found, _finding(found, found.metrics) + sign_tests.leak(found.leaky))


def _method(found: Comparison) -> str:
    if not found.texts:
        return ""
    if not found.sampled:
        return " All counts are exact."
    return f" Exact for {found.texts - found.sampled:,}; {found.samples:,} samples each for {found.sampled:,}."


def _rates(document: Document, found: Comparison, rates: list[Rate]) -> None:
    columns = [label("Metric", "metric")]
    if found.against is not None:
        columns.append(label("Corpus", "corpus"))
    caption = "Average classification rate in percent; lower is better."
    if found.task == "discrimination":
        columns += [Column("Worse", "worse", percent), Column("Tied", "tied", percent)]
        caption = (
            "Percent of orderings that score worse than the reference (higher is better) and that tie with it. "
            "The tests use the rate."
        )
    columns += [Column("Rate", "average_rate", percent), label("Formula", "formula")]
    document.table("metrics", caption, rates, *columns)


def _overlaps(document: Document, tests: list[RateTest]) -> None:
    pairs = [f"{test.overlapping:,} for {sign_tests.pair_name(test)}" for test in tests if test.overlapping]
    document.annotate(
        "sign_tests",
        "Sampled texts whose two 95% intervals overlap, so that sampling may decide their sign: "
        f"{listing(pairs, 30) or 'none'}.",
    )


def _finding(found: Comparison, rates: list[Rate]) -> str:
    tests = found.sign_tests
    if not tests:
        return (
            f"{rates[0].metric} has an average rate of {percent(rates[0].average_rate)}, where chance is 50. A sign "
            "test needs a second metric."
        )
    if found.against:
        return sign_tests.between_corpora(tests, "lower")
    lowest = min(rate.average_rate for rate in rates)
    leaders = [rate.metric for rate in rates if rate.average_rate == lowest]
    verdict = sign_tests.between_metrics([rate.metric for rate in rates], leaders[0], tests)
    verb = "has" if len(leaders) == 1 else "share"
    return f"{listing(leaders)} {verb} the lowest average rate ({percent(lowest)}). {verdict}"
