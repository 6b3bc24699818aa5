"""Study 1 as the 2004 paper shows it: average rates, then sign tests with a winner."""

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import are, left_out, p_value, percent, whole
from corpusdb.services.studies.compare import Comparison, Rate, RateTest
from corpusdb.services.study import name_references
from corpusdb.stats import ALPHA
from corpusdb.words import count, listing


def comparison(found: Comparison) -> Document:
    subject = found.corpus if found.against is None else f"{found.corpus} against {found.against}"
    document = Document(f"{found.task.capitalize()} rates: {subject}", found.signature)
    method = "All counts are exact."
    if found.sampled:
        method = f"Exact for {found.texts - found.sampled:,}; {found.samples:,} samples each for {found.sampled:,}."
    about = f"{count(found.texts, 'text')}, start {found.start}. References: {name_references(found.references)}."
    document.say(f"{about}{f' {method}' if found.texts else ''}{left_out(found.left_out)}")
    document.keep("metrics", found.metrics or [])
    document.keep("sign_tests", found.sign_tests or [])
    if not found.metrics:
        return document.close(
            found,
            "The comparison could not run: no text has both a reference and a choice of orderings that the "
            "metrics can score.",
        )

    columns = [label("Metric", "metric"), *[label("Corpus", "corpus")] * (found.against is not None)]
    caption = "Average classification rate in percent; lower is better."
    if found.task == "discrimination":
        columns += [Column("Worse", "worse", percent), Column("Tied", "tied", percent)]
        caption = (
            "Percent of orderings that score worse than the reference (higher is better) and that tie with it. "
            "The tests use the rate."
        )
    columns += [Column("Rate", "average_rate", percent), label("Formula", "formula")]
    document.table("metrics", caption, found.metrics, *columns)
    if not found.sign_tests:
        [only] = found.metrics
        return document.close(
            found,
            f"{only.metric} has an average rate of {percent(only.average_rate)}, where chance is 50. A sign "
            "test needs a second metric.",
        )

    _sign_tests(document, found, found.sign_tests)
    return document.close(
        found,
        _between_corpora(found.sign_tests) if found.against else _between_metrics(found.metrics, found.sign_tests),
    )


def _pair(test: RateTest) -> str:
    return test.metric or f"{test.a} vs {test.b}"


def _sign_tests(document: Document, found: Comparison, tests: list[RateTest]) -> None:
    first = found.corpus if found.against else "the first"
    document.table(
        "sign_tests",
        f"Sign tests: texts on which {first} has the lower or the greater rate.",
        tests,
        label("Metric", "metric") if found.against else Column("Pair", None, lambda r: f"{r['a']} vs {r['b']}", "w"),
        *(Column(key.capitalize(), key, whole) for key in ("lower", "greater", "ties")),
        Column("p", "p", p_value),
        Column("1-tail", "p_one_sided", p_value),
        Column("Holm", "p_holm", p_value),
        Column("Winner", None, lambda record: record["winner"] or "none", "w"),
    )
    if found.sampled:
        overlaps = listing((f"{test.overlapping:,} for {_pair(test)}" for test in tests if test.overlapping), 30)
        document.annotate(
            "sign_tests",
            "Sampled texts whose two 95% intervals overlap, so that sampling may decide their sign: "
            f"{overlaps or 'none'}.",
        )
    if fragile := [_pair(test) for test in tests if test.winner and test.p_holm >= ALPHA]:
        document.annotate("sign_tests", f"After Holm's adjustment there is no winner for {listing(fragile, 30)}.")
    if found.texts < 6:
        document.annotate("sign_tests", "With fewer than 6 texts no sign test can reach p < .05.")


def _between_metrics(rates: list[Rate], tests: list[RateTest]) -> str:
    lowest = min(rate.average_rate for rate in rates)
    leaders = [rate.metric for rate in rates if rate.average_rate == lowest]
    sentence = (
        f"{listing(leaders)} {'has' if len(leaders) == 1 else 'share'} the lowest average rate ({percent(lowest)})."
    )
    subject = leaders[0] if sum(leaders[0] in (t.a, t.b) for t in tests) == len(rates) - 1 else rates[0].metric
    rivals = {test.b if test.a == subject else test.a: test.winner for test in tests if subject in (test.a, test.b)}
    outcomes = {
        "beats": [rival for rival, winner in rivals.items() if winner == subject],
        "loses to": [rival for rival, winner in rivals.items() if winner == rival],
        "cannot be told from": [rival for rival, winner in rivals.items() if winner is None],
    }
    verdicts = ", and ".join(f"{verb} {listing(names)}" for verb, names in outcomes.items() if names)
    return f"{sentence} By the sign test at .05, {subject} {verdicts}."


def _between_corpora(tests: list[RateTest]) -> str:
    parts = []
    for winner in (tests[0].a, tests[0].b, None):
        if names := [str(test.metric) for test in tests if test.winner == winner]:
            parts.append(f"{are(names)} {f'lower on {winner}' if winner else 'not significantly different on the two'}")
    return f"By the sign test at .05, {'; '.join(parts)}."
