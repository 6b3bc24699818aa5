"""The best orderings of one text, and the receipt for ordering all of them."""

from typing import TYPE_CHECKING

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.layouts.units import units_table
from corpusdb.reports.phrases import left_out, score, whole
from corpusdb.words import count

if TYPE_CHECKING:
    from corpusdb.services.scoring.order import Ordered
    from corpusdb.services.scoring.order_all import OrderedAll


def ordered(found: "Ordered") -> Document:
    document = Document(f"Best orderings of {found.text} under {found.metric}", found.signature)
    start = f"{found.first} stays first." if found.first else "Start free."
    document.say(start if found.metric == found.formula else f"{found.metric} = {found.formula}. {start}")
    rows = []
    for number, ordering in enumerate(found.orderings, 1):
        about = {"ordering": number, "score": ordering.score, "is_best": ordering.is_best}
        rows += [about | {"position": position} | vars(step) for position, step in enumerate(ordering.steps, 1)]
        caption = f"Ordering {number}: score {score(ordering.score)}"
        caption += ", not among the best." if ordering.is_best is False else "."
        document.blocks.append(units_table("orderings", caption, ordering.steps, found.entities, with_cf=False))
    document.keep("orderings", rows)
    return document.close(found, _finding(found))


def _finding(found: "Ordered") -> str:
    lowest = score(found.orderings[0].score)
    if found.best_orders is not None:
        shown = sum(bool(ordering.is_best) for ordering in found.orderings)
        more = f" That is {shown} of them; --top shows more." if shown < found.best_orders else ""
        return f"The best score is {lowest}, reached by {count(found.best_orders, 'ordering')}.{more}"
    search = "The text is too long for the exact search, so the search was heuristic"
    if found.proven:
        return f"{search}. Its score, {lowest}, meets the lower bound, so none is better; how many tie is unknown."
    bound = f" No ordering scores below {score(found.bound)}." if found.bound else ""
    return f"{search}, and its score, {lowest}, is not proven best.{bound}"


def ordered_all(found: "OrderedAll") -> Document:
    document = Document("", found.signature)
    document.table(
        "summary",
        "",
        [{key: getattr(found, key) for key in ("orderer", "metric", "texts", "free_starts", "unproven")}],
        label("System", "orderer"),
        label("Metric", "metric"),
        Column("Texts", "texts", whole),
        Column("Start free", "free_starts", whole),
        Column("Not proven best", "unproven", whole),
    )
    verb = "Would store" if found.dry_run else "Stored"
    sentence = f"{verb} {count(found.texts, 'ordering')} as the system {found.orderer}; `evaluate` scores them."
    return document.close(found, sentence + left_out(found.left_out))
