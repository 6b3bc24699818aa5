"""The list of changes, and what `undo`, `redo` and `rename` say."""

from collections.abc import Mapping

from corpusdb.command.result import layout
from corpusdb.judgements import KINDS
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.services.corpus.history import History, Redone, Undone
from corpusdb.words import count, listing

_NOUNS = {
    "texts": ("text", "texts"),
    "units": ("unit", "units"),
    "sentences": ("sentence", "sentences"),
    "facts": ("fact", "facts"),
    "cf_lists": ("CF list", "CF lists"),
    "mentions": ("mention", "mentions"),
    "relations": ("relation", "relations"),
    "orderings": ("ordering", "orderings"),
    "notes": ("note", "notes"),
    **{kind.name: (kind.noun, f"{kind.noun}s") for kind in KINDS},
    "pair_scores": ("table of pair scores", "tables of pair scores"),
    "metadata_fields": ("field of metadata", "fields of metadata"),
    "orderers": ("orderer", "orderers"),
}


def counted(counts: Mapping[str, int]) -> list[str]:
    """['the corpus', '2 texts', '1 ordering']."""
    things = [count(counts[key], *nouns) for key, nouns in _NOUNS.items() if key in counts]
    return ["the corpus", *things] if "corpora" in counts else things


def _things(counts: Mapping[str, int]) -> str:
    return listing(counted(counts))


def _command(change: Record) -> str:
    words = f"{change['command']} {listing(change['files'], 2)}".strip()
    return f"{words} (undone)" if change["undone"] else words


def _effect(change: Record) -> str:
    effect = "; ".join(f"{fate} {_things(change[fate])}" for fate in ("added", "changed", "removed") if change[fate])
    return f"{effect} ({listing(change['orderers'], 3)})" if change["orderers"] else effect


@layout(History)
def history(found: History) -> Document:
    document = Document()
    document.columns["changes"] = [
        "change", "time", "corpus", "command", "files", "orderers", "added", "changed", "removed", "undone",
    ]  # fmt: skip
    if not found.changes:
        document.keep("changes", [])
        return document.close(found, "No change has been recorded yet.")
    document.table(
        "changes",
        "",
        found.changes,
        Column("No.", "change"),
        Column("Time (UTC)", "time", lambda time: time[:16], "w"),
        label("Corpus", "corpus"),
        Column("Command", None, _command, "w"),
        Column("What it did", None, _effect, "w"),
    )
    return document.close(found)


@layout(Undone)
def undone(found: Undone) -> Document:
    change = found.change
    effects = {"Restored": change.removed, "Put back as before": change.changed, "Taken out": change.added}
    return _reversal(found, effects, "Would undo" if found.dry_run else "Undid", "`redo` brings it back.")


@layout(Redone)
def redone(found: Redone) -> Document:
    change = found.change
    effects = {"Added again": change.added, "Changed again": change.changed, "Removed again": change.removed}
    return _reversal(found, effects, "Would redo" if found.dry_run else "Redid", "`undo` takes it back.")


def _reversal(found: "Undone | Redone", effects: Mapping[str, Mapping[str, int]], verb: str, way_back: str) -> Document:
    document, change = Document(), found.change
    [record] = document.keep("change", [change])
    for title, counts in effects.items():
        if counts:
            document.say(f"{title}: {_things(counts)}.")
    if change.orderers and not change.command.startswith("rename"):
        document.say(f"Whose orderings or ratings: {listing(change.orderers)}.")
    if found.outdated_scores:
        document.say(f"Stored scores dropped, to be computed again when needed: {found.outdated_scores:,}.")
    sentence = f"{verb} change {change.change} to {found.corpus}, of {change.time[:16]} UTC: {_command(record)}."
    return document.close(found, sentence if found.dry_run else f"{sentence} {way_back}")
