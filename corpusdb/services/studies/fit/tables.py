"""A learnt metric with its cross-validated figures."""

from collections.abc import Iterable

from corpusdb.command.clustering import DOCUMENT
from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import left_out, name_references, p_phrase, rate_or_bound, unit
from corpusdb.services.studies.fit.model_folder import FineTuning
from corpusdb.services.studies.fit.result import Fitted
from corpusdb.stats import NOISE
from corpusdb.words import count, listing


@layout(Fitted)
def fitted(finding: Fitted) -> Document:
    document = Document(f"Fitting {finding.name}: {finding.corpus}", finding.signature)
    sizes = f"{count(finding.texts, 'text')}, {count(len(finding.features), 'feature')}."
    document.say(f"{sizes} References: {name_references(finding.references)}.{left_out(finding.left_out)}")
    document.say(f"{finding.name} = {finding.formula}", "passage")
    if len(finding.features) > 1 and finding.formula.removeprefix("-") in finding.features:
        document.say(f"No sum of features did clearly better than {finding.formula} alone.")
    with document.details():
        _what_was_learnt(document, finding)
    if finding.encoder:
        _fine_tuning(document, finding.encoder)

    chance = f"{finding.chance:g}" if finding.objective == "rate" else unit(finding.chance)
    if finding.objective == "rate":
        figure, what = Column("Rate", None, lambda row: rate_or_bound(row["value"], row.get("at_most"))), "rate; lower"
    else:
        figure, what = Column("τ", "value", unit), "τ of BestOrders with the references; higher"
    caption = f"Cross-validated {what} is better. Each text is judged by a formula learnt without its fold."
    rows = document.keep("cross_validated", finding.cross_validated)
    if encoder := finding.encoder:
        caption = f"Held-out {what} is better. These are {count(encoder.reported_texts, 'text')} that chose nothing."
        parts = {"without the encoder": encoder.without_encoder, "the encoder alone": encoder.encoder_alone}
        rows = [rows[0], *({"metric": part, "value": value} for part, value in parts.items()), *rows[1:]]
    document.show("cross_validated", f"{caption} Chance is {chance}.", rows, label("Metric", "metric"), figure)
    _baseline(document, finding)
    rows = [{"fold": number, "formula": formula} for number, formula in enumerate(finding.fold_formulas, 1)]
    document.keep("folds", rows)
    if finding.fold_formulas != [finding.formula]:
        columns = Column("Fold", "fold"), label("Formula", "formula")
        with document.details():
            document.show("folds", "The formulas that were judged.", rows, *columns)
    document.keep("sign_test", [finding.sign_test])
    return document.conclude(finding, *_verdict(finding))


def _what_was_learnt(document: Document, finding: Fitted) -> None:
    has_words = finding.earliest_words or finding.latest_words
    if has_words:
        document.say(f"Earliest words: {', '.join(finding.earliest_words) or 'none'}.")
        document.say(f"Latest words: {', '.join(finding.latest_words) or 'none'}.")
    if finding.precedence_pairs is not None:
        pairs = count(finding.precedence_pairs, "pair")
        document.say(f"Its precedence table has {pairs} of predicates, and a back-off for the rest.")
    if has_words or finding.precedence_pairs is not None:
        document.advise(f"`corpusdb metrics {finding.name}` prints what was learnt.")


def _fine_tuning(document: Document, encoder: FineTuning) -> None:
    accuracy = 100 * encoder.accuracies[encoder.epoch - 1]
    document.say(
        f"{encoder.feature} is {encoder.model}, fine-tuned on {count(encoder.training_texts, 'text')}. Texts were held "
        f"out once, and not in five folds. {encoder.choosing_texts:,} of them chose its weight, and epoch "
        f"{encoder.epoch} of {len(encoder.accuracies)}, which put {accuracy:.1f}% of their pairs in order."
    )
    if not encoder.is_used:
        document.say(
            "It gained nothing clear on those, so the formula does without it and was learnt from all texts.", "note"
        )
        document.advise(f"To try it alone, give --metric=-{encoder.feature}.")
    if encoder.too_long:
        sentences = count(encoder.too_long, "long sentence")
        document.say(f"Of {sentences}, the encoder read only the beginning and the end.", "note")


def _baseline(document: Document, finding: Fitted) -> None:
    baseline, tried = finding.cross_validated[1], len(document.keep("baselines", finding.baselines))
    if tried > 1:
        document.annotate("cross_validated", f"{baseline.metric} does best of the {tried} built-in metrics that apply.")
    if finding.objective == "tau" and abs(baseline.value) < NOISE and baseline.metric != "chance":
        document.annotate(
            "cross_validated",
            f"The τ of {baseline.metric} is 0, as it is for any metric that scores an ordering and its reverse alike. "
            "So to beat it is only to beat chance.",
        )


def _verdict(finding: Fitted) -> tuple[str, str]:
    """The conclusion and its caveats."""
    test, verdict = finding.sign_test, finding.verdict
    wins, losses = (test.lower, test.greater) if finding.objective == "rate" else (test.greater, test.lower)
    counts = f"better on {count(wins, 'held-out text')}, worse on {losses:,} and tied on {test.ties:,}"
    if verdict.p is not None:
        counts += f"; one-sided {p_phrase(verdict.p)}"
    stored = f"It is stored, and written to {finding.exported}" if finding.exported else "It is stored"
    limits, clusters = claims.holds_for([verdict]), claims.allowed_for([verdict])
    if finding.significant_gain:
        seen = seen_clusters(finding.clusters, finding.fold_by)
        return f"{finding.name} beats {test.b}: {counts}.{limits} {stored}.", clusters + seen
    no_gain = f"{finding.name} shows no significant gain over {test.b}"
    if not wins and not losses:
        return f"{no_gain}: they tie on every held-out text. {stored}.", ""
    if verdict.withheld:
        return f"{finding.name} has no verdict against {test.b} ({claims.causes([verdict])}): {counts}. {stored}.", ""
    doubts = claims.power_of_signs(finding.name, test.b, verdict, (wins + losses) / (wins + losses + test.ties))
    if verdict.is_above:
        doubts = "It wins more often than it loses, but its mean is no better."
    return f"{no_gain}: {counts}.{limits} {stored} all the same, as the best formula found.", doubts + clusters


def seen_clusters(clusters: Iterable[str], fold_by: str | None) -> str:
    """A learner profits from the habits of a cluster that is in every fold, and no test can take that out."""
    fields = [name for name in clusters if name not in (fold_by, DOCUMENT, "text")]
    if not fields:
        return ""
    return f" The gain is for values of {listing(fields)} that were seen in learning; --fold-by holds them out."
