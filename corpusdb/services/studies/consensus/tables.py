"""The consensus of one text, or the texts on which people differ most."""

from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import about_texts, interval, left_out, unit, whole
from corpusdb.services.studies.consensus.result import Consensus
from corpusdb.words import count

_SHOWN = 10  # texts
_UNITS_SHOWN = 12  # of each one's ordering


@layout(Consensus)
def consensus(finding: Consensus) -> Document:
    title = finding.corpus if finding.text is None else f"{finding.corpus}, {finding.text}"
    document = Document(f"Consensus of the references: {title}", finding.signature)
    document.keep("orders", finding.orders)
    document.say(about_texts(finding) + left_out(finding.left_out))
    if finding.mean_tau is None or finding.mean_held_out_tau is None:
        return document.conclude(finding, "There is no consensus to find: no text has two references.")
    if finding.sentences is None:
        _most_divided(document)
    else:
        _one_text(document, finding, finding.sentences)
    if gaps := [order.gap for order in finding.orders if not order.proven]:
        document.say(
            f"On {count(len(gaps), 'text')} the search reached its limit, so a better ordering may exist, with a τ "
            f"up to {max(gaps):.2g} higher.",
            "note",
        )
        document.advise("A higher --effort searches further.")
    held_out = f"{unit(finding.mean_held_out_tau)} {interval(vars(finding.held_out))}".strip()
    sentence = (
        f"The consensus has τ {unit(finding.mean_tau)} with the references that it was made from, and "
        f"{held_out} with each one left out in turn."
    )
    if finding.mean_experts_tau is not None:
        sentence += f" The references have {unit(finding.mean_experts_tau)} with each other."
    if finding.orderer is not None:
        sentence += f" It {'would be' if finding.dry_run else 'is'} stored as the system {finding.orderer}."
    return document.conclude(
        finding, sentence + claims.holds_for([finding.held_out]), claims.allowed_for([finding.held_out])
    )


def _most_divided(document: Document) -> None:
    records = sorted(
        document.data["orders"], key=lambda order: (order["experts_tau"] is None, order["experts_tau"] or 0)
    )
    document.show(
        "orders",
        "The texts on which people differ most. Ties counts the equally good orderings.",
        records,
        label("Text", "text"),
        Column("People", "references", whole),
        Column("Their τ", "experts_tau", unit),
        Column("Consensus", "units", _briefly, "w"),
        Column("Ties", "count", whole),
        Column("τ", "tau", unit),
        Column("Held out", "held_out_tau", unit),
        most_rows=_SHOWN,
    )


def _briefly(units: list[str]) -> str:
    return " ".join(units if len(units) <= _UNITS_SHOWN else [*units[:_UNITS_SHOWN], "..."])


def _one_text(document: Document, finding: Consensus, sentences: list[str | None]) -> None:
    [order] = finding.orders
    rows = [
        {"place": place, "unit": unit_id, "sentence": sentence}
        for place, (unit_id, sentence) in enumerate(zip(order.units, sentences, strict=True), 1)
    ]
    if not order.proven:
        caption = "The best ordering found."
    elif order.count is None:
        caption = "An ordering that is proven best. How many are as good is unknown."
    elif order.count == 1:
        caption = "The one best ordering."
    else:
        caption = f"One of {order.count:,} equally good orderings, chosen by the seed."
    columns = [Column("Place", "place"), label("Unit", "unit")]
    if any(sentences):
        columns.append(label("Sentence", "sentence"))
    document.table("units", caption, rows, *columns)
