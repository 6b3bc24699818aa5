"""What `fit --objective rating` finds, and how it is laid out."""

from dataclasses import dataclass

from corpusdb.command.result import Result, layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, as_record, label
from corpusdb.render.phrases import P, interval, left_out, unit
from corpusdb.stats.verdict import PairTest, Tested, Verdict
from corpusdb.words import count, listing

SHORTNESS = "shortness"


@dataclass(frozen=True, kw_only=True)
class Agreeing(Tested):
    """`value` is Kendall's τ-b with the texts' mean ratings. It is None where either never varies."""

    metric: str
    value: float | None


@dataclass(frozen=True, kw_only=True)
class FittedRatings(Result):
    """`weights` are learnt from all texts, and are per standard deviation of each measure.

    `cross_validated` has the learnt metric on held-out texts, and shortness. `verdict` is on the first against 0, and
    `gain` on their difference; `significant_gain` needs both. `bound` is the mean of each rater's τ with the mean of
    the others. `clusters` counts the values of each field that was held out.
    """

    corpus: str
    signature: str
    name: str
    objective: str
    scale: str
    features: list[str]
    weights: dict[str, float]
    texts: int
    left_out: dict[str, int]
    clusters: dict[str, int]
    cross_validated: list[Agreeing]
    bound: Agreeing | None
    verdict: Verdict
    gain: PairTest | None
    significant_gain: bool
    exported: str | None


@layout(FittedRatings)
def _tables(finding: FittedRatings) -> Document:
    scale = f" ({finding.scale})" if finding.scale else ""
    document = Document(f"Fitting {finding.name} to the ratings{scale}: {finding.corpus}", finding.signature)
    sizes = f"{count(finding.texts, 'text')}, as written, and {count(len(finding.features), 'measure')}."
    document.say(sizes + left_out(finding.left_out))
    rows = document.keep("cross_validated", finding.cross_validated)
    shared = f" that share no {listing(finding.clusters, last='and no')} with it" if finding.clusters else ""
    caption = (
        f"Kendall's τ-b with the mean ratings. Each text is predicted from other texts{shared}. Shortness prefers the "
        "text with fewer units."
    )
    if finding.bound:
        rows = [*rows, *document.keep("bound", [finding.bound])]
        caption += " The last row sets each rater against the mean of the others."
    columns = label("Metric", "metric"), Column("Kendall", "value", unit), Column("95% interval", None, interval), P
    document.show("cross_validated", caption, rows, *columns)
    weights = [{"measure": name, "weight": weight} for name, weight in finding.weights.items()]
    with document.details():
        caption = "What one standard deviation of each measure adds to the rating."
        columns_of_weights = label("Measure", "measure"), Column("Weight", "weight", "{:+z.3f}".format)
        document.table("weights", caption, weights, *columns_of_weights)
    return document.conclude(finding, *_conclusion(finding))


def _conclusion(finding: FittedRatings) -> tuple[str, str]:
    """The conclusion and its caveats."""
    (learnt, shortness), verdict, name = finding.cross_validated, finding.verdict, finding.name
    stored = f"It is stored, and written to {finding.exported}" if finding.exported else "It is stored"
    if learnt.value is None:
        return f"{name} predicts one rating for all texts, since its measures do not vary. {stored} all the same.", ""
    figure = f"Kendall's τ {unit(learnt.value)} {interval(as_record(learnt))}".strip()
    caveats = claims.allowed_for([verdict])
    if finding.bound and finding.bound.value is not None:
        caveats = f"A rater reaches {unit(finding.bound.value)} with the mean of the others.{caveats}"
    if not verdict.is_above:
        said = f"{name} shows no significant agreement with the ratings of held-out texts"
        if verdict.withheld:
            said = f"{name} has no verdict on held-out texts ({claims.causes([verdict])})"
        return f"{said}: {figure}. {stored} all the same.", caveats + claims.power([(name, "chance", verdict)])
    said = f"{name} agrees significantly with the ratings of held-out texts: {figure}."
    if finding.gain and shortness.value is not None:
        said += f" It {claims.relation(finding.gain.verdict, SHORTNESS)}, which has {unit(shortness.value)}."
        caveats += claims.power([(name, SHORTNESS, finding.gain.verdict)])
    return f"{said}{claims.holds_for([verdict])} {stored}.", caveats
