"""Metrics against ratings."""

from corpusdb.reports.document import Column, Document, Record, as_record, label
from corpusdb.reports.phrases import DIFFERENCE, HOLM, INTERVAL, PAIR, P, interval, left_out, p_value, unit, whole
from corpusdb.services.studies.correlate import Correlation, Correlations
from corpusdb.stats import ALPHA
from corpusdb.words import advice, count, listing

_MOST_TESTS = 15  # that are printed


def correlations(finding: Correlations) -> Document:
    scale = f" ({finding.scale})" if finding.scale else ""
    document = Document(f"Metrics against the ratings{scale}: {finding.corpus}", finding.signature)
    records = document.keep("correlations", finding.correlations)
    document.say(f"{count(finding.texts, 'text')}, as written. {_design(finding)}".strip() + left_out(finding.left_out))
    if not finding.texts:
        return document.close(finding, "The study could not run: no text has a rating and can be scored.")
    caption = "Positive values mean agreement. The interval and the p, after Holm's adjustment, are of Kendall's τ-b."
    if finding.bound:
        records = [*records, *document.keep("bound", [as_record(finding.bound)])]
        caption += f" The last row sets each of {count(finding.raters, 'rater')} against the mean of the others."
    columns = [
        label("Metric", "metric"),
        label("By", "by"),
        Column("Kendall", "kendall", unit),
        INTERVAL,
        Column("Holm", "p_holm", p_value),
        Column("Spearman", "spearman", unit),
        Column("Pearson", "pearson", unit),
    ]
    if finding.within is not None:
        columns.append(Column("Groups", "n", whole))
    document.show("correlations", caption, records, *columns)
    _gaps(document, finding)
    _tests(document, document.keep("tests", finding.tests))
    _keep_points(document, finding)
    return document.close(finding, _conclusion(finding))


def _design(finding: Correlations) -> str:
    groups = count(finding.groups or 0, "value")
    if finding.within is not None:
        return f"Correlations are taken within each of the {groups} of {finding.within}, and averaged."
    if finding.mean_by is not None:
        return f"Correlations are between the means for the {groups} of {finding.mean_by}."
    return ""


def _name(correlation: Correlation) -> str:
    return f"{correlation.metric} by {correlation.by}"


def _gaps(document: Document, finding: Correlations) -> None:
    if undefined := [_name(each) for each in finding.correlations if each.kendall is None]:
        document.annotate(
            "correlations", f"There is no correlation for {listing(undefined, 4)}: it or the rating does not vary."
        )
    if finding.within is not None and any(0 < each.n < (finding.groups or 0) for each in finding.correlations):
        document.annotate("correlations", "A group in which the metric or the rating does not vary is skipped.")


def _tests(document: Document, tests: list[Record]) -> None:
    if not tests:
        return
    caption = "Paired bootstrap tests of the difference in Kendall's τ-b."
    if len(tests) > _MOST_TESTS:
        caption += f" These are the {_MOST_TESTS} largest of {len(tests):,}"
        caption += advice("; --table tests --format csv lists them all") + "."
        tests = sorted(tests, key=lambda test: -abs(test["difference"]))[:_MOST_TESTS]
    document.show(
        "tests",
        caption,
        tests,
        PAIR,
        label("By", "by"),
        DIFFERENCE,
        P,
        HOLM,
        Column("Winner", None, lambda test: test["winner"] or ("no test" if test["p"] is None else "none"), "w"),
    )


def _keep_points(document: Document, finding: Correlations) -> None:
    keys = ["text" if finding.mean_by is None else "group", "rating", *map(_name, finding.correlations)]
    rows = zip(finding.points.names, finding.points.ratings, *finding.points.values, strict=True)
    document.data["points"] = [dict(zip(keys, row, strict=True)) for row in rows]


def _conclusion(finding: Correlations) -> str:
    defined = [each for each in finding.correlations if each.kendall is not None]
    if not defined:
        return "No correlation could be computed: the ratings or the metrics do not vary."
    significant = [each for each in defined if each.p_holm is not None and each.p_holm < ALPHA]
    agreeing = [each for each in significant if (each.kendall or 0) > 0]
    top = max(agreeing or defined, key=lambda each: each.kendall or 0)
    figure = f"Kendall's τ {unit(top.kendall or 0)} {interval(as_record(top))}".strip()
    if agreeing:
        sentences = [f"{_name(top)} agrees significantly with the ratings: {figure}."]
        if beaten := [
            t.b if t.a == top.metric else t.a for t in finding.tests if (t.by, t.winner) == (top.by, top.metric)
        ]:
            sentences.append(f"It is significantly above {listing(beaten)}.")
    elif all(each.p_holm is None for each in defined):
        sentences = [f"No test could run. The highest is {_name(top)}, with {figure}."]
    else:
        sentences = [f"No metric agrees significantly with the ratings. The highest is {_name(top)}, with {figure}."]
    if opposed := [_name(each) for each in significant if each not in agreeing]:
        sentences.append(f"The correlation is significantly negative for {listing(opposed, 4)}.")
    if finding.bound and finding.bound.kendall is not None:
        sentences.append(f"The raters reach {unit(finding.bound.kendall)} with each other.")
    return " ".join(sentences)
