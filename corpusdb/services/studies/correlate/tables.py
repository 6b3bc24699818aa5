"""Metrics against ratings."""

from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, as_record, label
from corpusdb.render.phrases import DIFFERENCE, HOLM, PAIR, P, interval, left_out, p_value, unit, whole
from corpusdb.services.studies.correlate.rated import OF_WHOLE_TEXTS
from corpusdb.services.studies.correlate.result import Correlation, Correlations
from corpusdb.stats.verdict import FITTED, Verdict
from corpusdb.words import count, listing

_MOST_TESTS = 15  # that are printed
_UNEQUAL = 2  # times the smallest group's size, from which the largest calls for the weighted mean


@layout(Correlations)
def correlations(finding: Correlations) -> Document:
    scale = f" ({finding.scale})" if finding.scale else ""
    document = Document(f"Metrics against the ratings{scale}: {finding.corpus}", finding.signature)
    records = document.keep("correlations", finding.correlations)
    points = f"{count(finding.texts, 'text')}, as written"
    if finding.orderings is not None:
        points = f"{count(finding.orderings, 'ordering')} of {count(finding.texts, 'text')}, as they were rated"
    about = f"{points}. {_design(finding)}".strip()
    document.say(about + left_out(finding.left_out))
    if not finding.texts:
        return document.conclude(finding, "The study could not run: no text has a rating and can be scored.")
    caption = "Positive values mean agreement. The interval and the p, after Holm's adjustment, are of Kendall's τ-b."
    if finding.length:
        records = [*records, *document.keep("length", [finding.length])]
        caption += " Shortness is a baseline that prefers the text with fewer units, and its p is not adjusted."
    if finding.bound:
        records = [*records, *document.keep("bound", [finding.bound])]
        caption += f" The last row sets each of {count(finding.raters, 'rater')} against the mean of the others."
    columns = [
        label("Metric", "metric"),
        label("By", "by"),
        Column("Kendall", "kendall", unit),
        Column("95% interval", None, interval),
        Column("Holm", "p_holm", p_value),
        Column("Spearman", "spearman", unit),
        Column("Pearson", "pearson", unit),
    ]
    if finding.within is not None:
        columns.append(Column("Groups", "n", whole))
    elif len({each.n for each in finding.correlations}) > 1:
        columns.append(Column("Texts" if finding.mean_by is None else "Groups", "n", whole))
    document.show("correlations", caption, records, *columns)
    _gaps(document, finding)
    _weights(document, finding, records)
    _reliability(document, finding)
    document.annotate("correlations", claims.disagreements(each.verdict for each in finding.correlations))
    with document.details():
        _tests(document, finding)
    _keep_points(document, finding)
    return document.conclude(finding, *_conclusion(finding))


def _design(finding: Correlations) -> str:
    groups = count(finding.groups or 0, "value")
    if finding.within is not None:
        return f"Correlations are taken within each of the {groups} of {finding.within}, and averaged."
    if finding.mean_by is not None:
        return f"Correlations are between the means for the {groups} of {finding.mean_by}."
    return ""


def _name(correlation: Correlation) -> str:
    return _named(correlation.metric, correlation.by)


def _named(metric: str, by: str) -> str:
    return metric if by in OF_WHOLE_TEXTS else f"{metric} by {by}"


def _rivals(finding: Correlations, top: Correlation) -> list[tuple[str, str, Verdict]]:
    """A row's tests against the others. What a rival judges by is said only where it differs."""

    def name(metric: str, by: str) -> str:
        return metric if by == top.by else _named(metric, by)

    own = [test for test in finding.tests if (top.metric, top.by) in ((test.a, test.by), (test.b, test.b_by))]
    return [(name(test.a, test.by), name(test.b, test.b_by), test.verdict) for test in own]


def _gaps(document: Document, finding: Correlations) -> None:
    if undefined := [_name(each) for each in finding.correlations if each.kendall is None]:
        document.annotate(
            "correlations", f"There is no correlation for {listing(undefined, 4)}: it or the rating does not vary."
        )
    if any(each.p is not None and each.low is None for each in finding.correlations):
        document.annotate("correlations", "An interval is withheld where too few points differ from the rest.")
    if finding.within is not None and any(0 < each.n < (finding.groups or 0) for each in finding.correlations):
        document.annotate("correlations", "A group in which the metric or the rating does not vary is skipped.")


def _has_unequal_groups(finding: Correlations) -> bool:
    sizes = finding.group_sizes
    return finding.within is not None and sizes is not None and sizes[1] >= _UNEQUAL * sizes[0]


def _weights(document: Document, finding: Correlations, records: list[Record]) -> None:
    if not finding.group_sizes or not _has_unequal_groups(finding):
        return
    least, most = finding.group_sizes
    document.table(
        "weighted",
        f"The mean weights a group of {least:,} texts like one of {most:,}. Here it is beside the mean τ weighted by "
        "the groups' sizes, which is not tested.",
        [record for record in records if record["weighted"] is not None],
        label("Metric", "metric"),
        label("By", "by"),
        Column("Kendall", "kendall", unit),
        Column("Weighted", "weighted", unit),
    )


def _reliability(document: Document, finding: Correlations) -> None:
    if finding.alpha is None:
        return
    sentence = f"Over all rated texts, Krippendorff's α for the ratings, on an interval scale, is {unit(finding.alpha)}"
    if finding.between_raters is not None:
        sentence += f", and the mean τ-b between two raters is {unit(finding.between_raters)}"
    document.annotate("correlations", sentence + ".")


def _tests(document: Document, finding: Correlations) -> None:
    tests = document.keep("tests", finding.tests)
    if not tests:
        return
    document.show(
        "tests",
        "Paired tests of the difference in Kendall's τ-b, the largest first.",
        sorted(tests, key=lambda test: -abs(test["difference"] or 0)),
        PAIR,
        label("By", "by"),
        DIFFERENCE,
        P,
        HOLM,
        Column("Winner", None, lambda test: test["winner"] or ("no verdict" if test["p"] is None else "none"), "w"),
        most_rows=_MOST_TESTS,
    )
    document.annotate("tests", claims.reasons(test.verdict for test in finding.tests))


def _keep_points(document: Document, finding: Correlations) -> None:
    keys = [
        "text" if finding.mean_by is None else "group",
        "rating",
        *(f"{c.metric} by {c.by}" for c in finding.correlations),
    ]
    rows = zip(finding.points.names, finding.points.ratings, *finding.points.values, strict=True)
    document.data["points"] = [dict(zip(keys, row, strict=True)) for row in rows]


def _conclusion(finding: Correlations) -> tuple[str, str]:
    """The conclusion and its caveats."""
    defined = [each for each in finding.correlations if each.kendall is not None]
    if not defined:
        return "No correlation could be computed: the ratings or the metrics do not vary.", ""
    agreeing = [each for each in defined if each.verdict.is_above]
    fair = [each for each in defined if each.withheld != FITTED]
    top = max(agreeing or fair or defined, key=lambda each: each.kendall or 0)
    figure = f"Kendall's τ {unit(top.kendall or 0)} {interval(as_record(top))}".strip()
    if top.weighted is not None and _has_unequal_groups(finding):
        figure += f", or {unit(top.weighted)} weighted by the groups' sizes"
    verdicts = [each.verdict for each in defined]
    pairs, clauses = [(_name(top), "chance", top.verdict)], []
    if agreeing:
        pairs = _rivals(finding, top)
        said = f"{_name(top)} agrees significantly with the ratings: {figure}."
        if above := claims.above(pairs, top.metric):
            clauses.append(f"It {above}")
        if others := [_name(each) for each in agreeing if each is not top]:
            clauses.append(f"{listing(others, 4)} {'agrees' if len(others) == 1 else 'agree'} significantly too")
    elif all(verdict.p is None for verdict in verdicts):
        said = f"No test could run: {claims.causes(verdicts)}. The highest is {_name(top)}, with {figure}."
    else:
        which = "No metric that could be tested" if any(verdict.withheld for verdict in verdicts) else "No metric"
        said = f"{which} agrees significantly with the ratings. The highest is {_name(top)}, with {figure}."
    if opposed := [_name(each) for each in defined if each.verdict.is_below]:
        clauses.append(f"{'t' if clauses else 'T'}he correlation is significantly negative for {listing(opposed, 4)}")
    if fair and (fitted := [_name(each) for each in defined if each.withheld == FITTED]):
        clauses.append(f"{listing(fitted)} learnt from these texts, and so gets no verdict")
    caveats = claims.power(pairs)
    shortness = finding.length.kendall if finding.length else None
    if shortness is not None and shortness > max(0, *(each.kendall or 0 for each in defined)):
        clauses.append(f"{'s' if clauses else 'S'}hortness alone has {unit(shortness)}, which no metric reaches")
    if finding.bound and finding.bound.kendall is not None:
        caveats = f"A rater reaches {unit(finding.bound.kendall)} with the mean of the others.{caveats}"
    if clauses:
        said += f" {'; '.join(clauses)}."
    verdicts += [test.verdict for test in finding.tests]
    return said + claims.holds_for(verdicts), caveats + claims.allowed_for(verdicts)
