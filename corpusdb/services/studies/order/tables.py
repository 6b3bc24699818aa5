"""The best orderings of one text, and the receipt for ordering all of them."""

from dataclasses import replace

from corpusdb.command.result import layout
from corpusdb.model import ORIGINAL
from corpusdb.render.document import Column, Document, Table, label
from corpusdb.render.phrases import left_out, score, unit, whole
from corpusdb.services.studies.order.all_texts import OrderedAll
from corpusdb.services.studies.order.command import Arrangement, Ordered
from corpusdb.services.studies.shared.units_table import LONG, units_table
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
        table = units_table("orderings", caption, ordering.steps, finding.entities, with_cf=False)
        if number == 1 and len(ordering.steps) > LONG:
            table = replace(table, brief=_line_each(table, ordering))
        with document.details(when=number > 1):
            document.blocks.append(table)
    document.keep("orderings", rows)
    if finding.top and len(finding.orderings) > 1:
        ranked = [{"ordering": at, "score": o.score, "units": o.units} for at, o in enumerate(finding.orderings, 1)]
        columns = (
            Column("Ordering", "ordering"),
            Column("Score", "score", score),
            Column("Units", "units", " ".join, "w"),
        )
        document.table("top", "The lowest scores.", ranked, *columns)
    if not finding.proven and finding.gap is not None and len(finding.orderings[0].units) <= SOLVED_UP_TO:
        document.advise(_SEARCH_FURTHER)
    best, caveats = _best(finding)
    return document.conclude(finding, best + _beside_reference(finding), caveats)


def _line_each(table: Table, ordering: Arrangement) -> Table:
    """A long ordering with a line for each unit, so that the conclusion stays near."""
    cells = [[step.unit, step.sentence or ", ".join(step.cf or ())] for step in ordering.steps]
    return Table(table.name, f"{table.caption} --full prints whole sentences.", ["Unit", "Sentence"], "le", cells)


def _best(finding: Ordered) -> tuple[str, str]:
    """What is known of the best score, and the caveats."""
    lowest = score(finding.orderings[0].score)
    if finding.best_orders is not None:
        return f"The best score is {lowest}, reached by {count(finding.best_orders, 'ordering')}.", ""
    if finding.proven:
        caveats = "How many orderings reach it is unknown."
        if not finding.orderings[-1].is_best:
            caveats += " The others shown come from a local search, and need not be the next best."
        return f"The best score is {lowest}, which is proven.", caveats
    sentence = f"The lowest score found, {lowest}, is not proven best."
    if finding.bound is None or finding.gap is None:
        return sentence, "The text is too long to try every ordering, and a whole ordering's score has no bound."
    sentence += f" No ordering scores below {score(finding.bound)}, so the gap is {_gap(finding.gap)}."
    is_too_long = len(finding.orderings[0].units) > SOLVED_UP_TO
    return sentence, f"Proofs are tried up to {SOLVED_UP_TO} units." if is_too_long else ""


def _beside_reference(finding: Ordered) -> str:
    """A sentence with a space before it, or nothing."""
    if (reference := finding.reference) is None:
        return ""
    name = "The original order" if reference.orderer == ORIGINAL else f"The ordering by {reference.orderer}"
    sentence = f" {name} scores {score(reference.score)}"
    if finding.first not in (None, reference.units[0]):
        sentence += " from another first unit"
    return (
        f"{sentence}." if reference.tau is None else f"{sentence}, and has τ {unit(reference.tau)} with the one shown."
    )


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
        cells = [[each.text, score(each.score), _gap(each.gap)] for each in finding.gaps]
        headers = ["Text", "Score", "Gap"]
        document.blocks.append(Table("gaps", "Not proven best.", headers, "wrr", cells, most_rows=_GAPS_SHOWN))
        document.advise(_SEARCH_FURTHER)
    verb = "Would store" if finding.dry_run else "Stored"
    sentence = f"{verb} {count(finding.texts, 'ordering')} as the system {finding.orderer}."
    document.advise("`evaluate` scores stored orderings.")
    return document.conclude(finding, sentence + left_out(finding.left_out))
