"""The list of corpora, and one corpus's profile."""

from corpusdb.reports.document import Column, Document, Record, label
from corpusdb.reports.phrases import whole
from corpusdb.services.corpus.profile import Listed, Profile
from corpusdb.services.study import name_references
from corpusdb.words import count, listing

_TRANSITIONS = {
    "continue": "Continue",
    "retain": "Retain",
    "smooth_shift": "Smooth",
    "rough_shift": "Rough",
    "nocb": "NOCB",
}


def _length(sizes: Record) -> str:
    if sizes["shortest"] == sizes["longest"]:
        return str(sizes["longest"] or "")
    return f"{sizes['shortest']} to {sizes['longest']}"


def listed(found: Listed) -> Document:
    document = Document()
    document.table(
        "corpora",
        "",
        found.corpora,
        Column("Corpus", None, lambda sizes: sizes["corpus"] + " (synthetic)" * sizes["synthetic"], "w"),
        Column("Texts", "texts", whole),
        Column("Units", "units", whole),
        Column("Length", None, _length),
        Column("Human orderings", "human", whole),
        Column("Systems'", "system", whole),
    )
    return document.close(found, None if found.corpora else "There is no corpus yet. Add one with `corpusdb ingest`.")


def profile(found: Profile) -> Document:
    document = Document(f"The corpus {found.corpus}", found.signature)
    about = f"{count(found.texts, 'text')} and {count(found.units, 'unit')}."
    if found.texts:
        median = f" (median {found.median:g})" if found.shortest != found.longest else ""
        about += f" Units per text: {_length(vars(found))}{median}. Fully annotated: {found.annotated:,}."
        about += f" Text ids are like {listing(found.examples)}."
    parameters = (
        ", ".join(f"{name} {value}" for name, value in found.centering.items()) or "none; the CF lists are as given"
    )
    document.say(f"{about} Centering parameters: {parameters}. References: {name_references(found.references)}.")
    rows = [
        {
            **{k: v for k, v in vars(o).items() if k != "transitions"},
            **{name: o.transitions.get(name, 0) for name in _TRANSITIONS},
        }
        for o in found.orderers
    ]
    document.table(
        "orderers",
        "Each orderer's orderings, and the transitions in them.",
        rows,
        label("Orderer", "name"),
        Column("Kind", None, lambda row: "anonymous" if row["anonymous"] else row["kind"], "l"),
        Column("Texts", "orderings", whole),
        *[Column("Failed", "failures", whole)] * any(row["failures"] for row in rows),
        *(Column(header, name, whole) for name, header in _TRANSITIONS.items()),
    )
    document.keep("lengths", ({"units": units, "texts": texts} for units, texts in found.lengths.items()))
    return document.close(found)
