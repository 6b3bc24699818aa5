"""The tables of a corpus's profile."""

from corpusdb.coherence import layers
from corpusdb.command.result import layout
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import name_references, whole
from corpusdb.services.corpus.listing import length_in_words
from corpusdb.services.studies.show.profile import Profile
from corpusdb.words import count, listing

_MOST_ORDERERS = 30
_TRANSITIONS = {
    "continue": "Continue",
    "retain": "Retain",
    "smooth_shift": "Smooth",
    "rough_shift": "Rough",
    "nocb": "NOCB",
}


@layout(Profile)
def profile(finding: Profile) -> Document:
    document = Document(f"The corpus {finding.corpus}", finding.signature)
    sizes = _sizes(finding)
    if finding.by is not None:
        document.say(sizes)
    with document.details(when=finding.by is not None):
        document.say(_about(finding))
        _orderers(document, finding)
    document.keep("lengths", ({"units": units, "texts": texts} for units, texts in finding.lengths.items()))
    document.keep("layers", finding.layers)
    if finding.by is None:
        return document.conclude(finding, f"{sizes} {_holdings(finding)}")
    from corpusdb.services.studies.show.group_tables import side_by_side

    return document.conclude(finding, side_by_side(document, finding, _TRANSITIONS))


def _sizes(finding: Profile) -> str:
    sizes = f"The corpus has {count(finding.texts, 'text')} and {count(finding.units, 'unit')}"
    if not finding.texts:
        return f"{sizes}."
    median = f" (median {finding.median:g})" if finding.shortest != finding.longest else ""
    return f"{sizes}, {length_in_words(vars(finding))}{median} per text."


def _about(finding: Profile) -> str:
    sentences = [f"Fully annotated: {finding.annotated:,}."]
    if finding.texts:
        sentences.append(f"Text ids are like {listing(finding.examples)}.")
    if finding.fields:
        sentences.append(f"Fields of meta: {listing(finding.fields, 20)}.")
    if finding.centering or finding.annotated:
        parameters = ", ".join(f"{name} {value}" for name, value in finding.centering.items())
        sentences.append(f"Centering parameters: {parameters or 'none; the CF lists are as given'}.")
    return " ".join([*sentences, f"References: {name_references(finding.references)}."])


def _holdings(finding: Profile) -> str:
    held = {}  # some layers come together, and are described alike
    for layer in finding.layers:
        details = [] if layer.texts == finding.texts else [count(layer.texts, "text")]
        if layer.producers:
            details.append(f"model-labelled by {listing(layer.producers)}")
        what = layers.describe(layer.layer)[0]
        held[what] = f"{what} ({'; '.join(details)})" if details else what
    held.pop("units", None)
    if finding.ratings:
        held["ratings"] = count(finding.ratings, "rating")
    if finding.preferences:
        held["preferences"] = count(finding.preferences, "preference")
    return f"It holds {listing(held.values(), 20) or 'only units'}."


def _orderers(document: Document, finding: Profile) -> None:
    rows = []
    for orderer in finding.orderers:
        about = {key: value for key, value in vars(orderer).items() if key != "transitions"}
        rows.append(about | {name: orderer.transitions.get(name, 0) for name in _TRANSITIONS})
    document.keep("orderers", rows)
    caption = "Each orderer's orderings."
    columns = [
        label("Orderer", "name"),
        Column("Kind", None, lambda row: "anonymous" if row["anonymous"] else row["kind"], "l"),
        Column("Orderings" if any(row["runs"] for row in rows) else "Texts", "orderings", whole),
    ]
    for header, key in (("Runs", "runs"), ("Partial", "partial"), ("Failed", "failures")):
        if any(row[key] for row in rows):
            columns.append(Column(header, key, whole))
    if finding.annotated:
        caption = "Each orderer's orderings, and the transitions in them."
        columns += [Column(header, name, whole) for name, header in _TRANSITIONS.items()]
    if len(rows) > _MOST_ORDERERS:
        caption += " Those with most texts come first."
        rows = sorted(rows, key=lambda row: -row["orderings"])
    document.show("orderers", caption, rows, *columns, most_rows=_MOST_ORDERERS)
