"""The consensus of one text, or the texts on which people differ most."""

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import left_out, unit, whole
from corpusdb.services.studies.consensus import Consensus
from corpusdb.services.study import name_references
from corpusdb.words import count

_SHOWN = 10  # texts
_UNITS_SHOWN = 12  # of each one's ordering


def consensus(found: Consensus) -> Document:
    title = found.corpus if found.text is None else f"{found.corpus}, {found.text}"
    document = Document(f"Consensus of the references: {title}", found.signature)
    document.keep("orders", found.orders)
    document.say(
        f"{count(found.texts, 'text')}. References: {name_references(found.references)}.{left_out(found.left_out)}"
    )
    if found.mean_tau is None or found.mean_held_out_tau is None or found.mean_experts_tau is None:
        return document.close(found, "There is no consensus to find: no text has two references.")
    if found.sentences is None:
        _most_divided(document)
    else:
        _one_text(document, found, found.sentences)
    if guesses := sum(order.count is None for order in found.orders):
        document.say(
            f"On {count(guesses, 'text')} people differ over too many units for the exact search, so a better "
            "ordering may exist; --exact-up-to takes more.",
            "note",
        )
    sentence = (
        f"The consensus has τ {unit(found.mean_tau)} with the references that it was made from, and "
        f"{unit(found.mean_held_out_tau)} with each one left out in turn. The references have "
        f"{unit(found.mean_experts_tau)} with each other."
    )
    if found.orderer is not None:
        sentence += f" It {'would be' if found.dry_run else 'is'} stored as the system {found.orderer}."
    return document.close(found, sentence)


def _most_divided(document: Document) -> None:
    records = sorted(document.data["orders"], key=lambda order: order["experts_tau"])
    caption = "The texts on which people differ most. Ties counts the equally good orderings."
    if len(records) > _SHOWN:
        caption += f" These are {_SHOWN} of {len(records):,}; --format csv lists them all."
    document.show(
        "orders",
        caption,
        records[:_SHOWN],
        label("Text", "text"),
        Column("People", "references", whole),
        Column("Their τ", "experts_tau", unit),
        Column("Consensus", "units", _briefly, "w"),
        Column("Ties", "count", whole),
        Column("τ", "tau", unit),
        Column("Held out", "held_out_tau", unit),
    )


def _briefly(units: list[str]) -> str:
    return " ".join(units if len(units) <= _UNITS_SHOWN else [*units[:_UNITS_SHOWN], "..."])


def _one_text(document: Document, found: Consensus, sentences: list[str | None]) -> None:
    [order] = found.orders
    rows = [
        {"place": place, "unit": unit_id, "sentence": sentence}
        for place, (unit_id, sentence) in enumerate(zip(order.units, sentences, strict=True), 1)
    ]
    if order.count is None:
        caption = "The best ordering found."
    elif order.count == 1:
        caption = "The one best ordering."
    else:
        caption = f"One of {order.count:,} equally good orderings, chosen by the seed."
    columns = [Column("Place", "place"), label("Unit", "unit")]
    if any(sentences):
        columns.append(label("Sentence", "sentence"))
    document.table("units", caption, rows, *columns)
