"""The best orderings of one text, and the receipt for ordering all of them."""

from corpusdb.command.result import layout
from corpusdb.render.document import Column, Document, Table, label
from corpusdb.render.phrases import left_out, score, whole
from corpusdb.services.studies.order.all_texts import OrderedAll
from corpusdb.services.studies.order.command import Ordered
from corpusdb.services.studies.shared.units_table import units_table
from corpusdb.settings import SOLVED_UP_TO
from corpusdb.words import count

_SEARCH_FURTHER = "A higher --effort searches further."
_GAPS_SHOWN = 10


@layout(Ordered)
def ordered(finding: Ordered) -> Document:
    document = Document(f"Best orderings of {finding.text} under {finding.metric}", finding.signature, is_in_full=True)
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
    if not finding.proven and finding.gap is not None and len(finding.orderings[0].units) <= SOLVED_UP_TO:
        document.advise(_SEARCH_FURTHER)
    return document.conclude(finding, _conclusion(finding))


def _conclusion(finding: Ordered) -> str:
    lowest = score(finding.orderings[0].score)
    if finding.best_orders is not None:
        shown = sum(bool(ordering.is_best) for ordering in finding.orderings)
        more = f" That is {shown} of them." if shown < finding.best_orders else ""
        return f"The best score is {lowest}, reached by {count(finding.best_orders, 'ordering')}." + more
    if finding.proven:
        sentence = f"The best score is {lowest}, which is proven. How many orderings reach it is unknown."
        if not finding.orderings[-1].is_best:
            sentence += " The others shown come from a local search, and need not be the next best."
        return sentence
    sentence = f"The lowest score found, {lowest}, is not proven best."
    if finding.bound is None or finding.gap is None:
        return f"{sentence} The text is too long to try every ordering, and a whole ordering's score has no bound."
    sentence += f" No ordering scores below {score(finding.bound)}, so the gap is {_gap(finding.gap)}."
    if len(finding.orderings[0].units) > SOLVED_UP_TO:
        return f"{sentence} Proofs are tried up to {SOLVED_UP_TO} units."
    return sentence


def _gap(gap: list[float] | None) -> str:
    if gap is None:
        return "unknown"
    part = next(at for at, each in enumerate(gap) if each)
    return score([gap[part]]) + (f" in part {part + 1}" if len(gap) > 1 else "")


@layout(OrderedAll)
def ordered_all(finding: OrderedAll) -> Document:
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
    document.keep("gaps", finding.gaps)
    if finding.gaps:
        caption = "Not proven best."
        if len(finding.gaps) > _GAPS_SHOWN:
            caption += f" These are {_GAPS_SHOWN} of {len(finding.gaps):,}."
        cells = [[each.text, score(each.score), _gap(each.gap)] for each in finding.gaps[:_GAPS_SHOWN]]
        document.blocks.append(Table("gaps", caption, ["Text", "Score", "Gap"], "wrr", cells))
        document.advise(_SEARCH_FURTHER)
    verb = "Would store" if finding.dry_run else "Stored"
    sentence = f"{verb} {count(finding.texts, 'ordering')} as the system {finding.orderer}."
    document.advise("`evaluate` scores stored orderings.")
    return document.conclude(finding, sentence + left_out(finding.left_out))
