"""The best orderings of one text, and the receipt for ordering all of them."""

from typing import TYPE_CHECKING

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.layouts.explain import units_table
from corpusdb.reports.phrases import left_out, score, whole
from corpusdb.words import advice, count

if TYPE_CHECKING:
    from corpusdb.services.scoring.order import Ordered
    from corpusdb.services.scoring.order_all import OrderedAll


def ordered(finding: "Ordered") -> Document:
    document = Document(f"Best orderings of {finding.text} under {finding.metric}", finding.signature)
    start = f"{finding.first} stays first." if finding.first else "Start free."
    document.say(start if finding.metric == finding.formula else f"{finding.metric} = {finding.formula}. {start}")
    rows = []
    for number, ordering in enumerate(finding.orderings, 1):
        about = {"ordering": number, "score": ordering.score, "is_best": ordering.is_best}
        rows += [about | {"position": position} | vars(step) for position, step in enumerate(ordering.steps, 1)]
        caption = f"Ordering {number}: score {score(ordering.score)}"
        caption += ", not among the best." if ordering.is_best is False else "."
        document.blocks.append(units_table("orderings", caption, ordering.steps, finding.entities, with_cf=False))
    document.keep("orderings", rows)
    return document.close(finding, _conclusion(finding))


def _conclusion(finding: "Ordered") -> str:
    lowest = score(finding.orderings[0].score)
    if finding.best_orders is not None:
        shown = sum(bool(ordering.is_best) for ordering in finding.orderings)
        more = f" That is {shown} of them" + advice("; --top shows more") + "." if shown < finding.best_orders else ""
        return f"The best score is {lowest}, reached by {count(finding.best_orders, 'ordering')}." + more
    search = "The text is too long for the exact search, so the search was heuristic"
    if finding.proven:
        return f"{search}. Its score, {lowest}, meets the lower bound, so none is better; how many tie is unknown."
    bound = f" No ordering scores below {score(finding.bound)}." if finding.bound else ""
    return f"{search}, and its score, {lowest}, is not proven best.{bound}"


def ordered_all(finding: "OrderedAll") -> Document:
    document = Document("", finding.signature)
    document.table(
        "summary",
        "",
        [{key: getattr(finding, key) for key in ("orderer", "metric", "texts", "free_starts", "unproven")}],
        label("System", "orderer"),
        label("Metric", "metric"),
        Column("Texts", "texts", whole),
        Column("Start free", "free_starts", whole),
        Column("Not proven best", "unproven", whole),
    )
    verb = "Would store" if finding.dry_run else "Stored"
    sentence = f"{verb} {count(finding.texts, 'ordering')} as the system {finding.orderer}"
    sentence += advice("; `evaluate` scores them") + "."
    return document.close(finding, sentence + left_out(finding.left_out))
