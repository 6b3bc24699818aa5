"""The list of changes, and what `undo` and `rename` say."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from corpusdb.reports.document import Column, Document, Record, label, summary
from corpusdb.words import count, listing, quoted

if TYPE_CHECKING:
    from corpusdb.services.corpus.history import History, Undone
    from corpusdb.services.corpus.rename import Renamed

_NOUNS = {
    "texts": ("text", "texts"),
    "orderings": ("ordering", "orderings"),
    "ratings": ("rating", "ratings"),
    "pair_scores": ("table of pair scores", "tables of pair scores"),
    "orderers": ("orderer", "orderers"),
}


def _things(counts: Mapping[str, int]) -> str:
    """'the corpus, 2 texts and 1 ordering'."""
    things = [count(counts[key], *nouns) for key, nouns in _NOUNS.items() if key in counts]
    return listing(["the corpus", *things] if "corpora" in counts else things)


def _command(change: Record) -> str:
    words = f"{change['command']} {listing(change['files'], 2)}".strip()
    return f"{words} (undone)" if change["undone"] else words


def _effect(change: Record) -> str:
    effect = "; ".join(f"{fate} {_things(change[fate])}" for fate in ("added", "changed", "removed") if change[fate])
    return f"{effect} ({listing(change['orderers'], 3)})" if change["orderers"] else effect


def history(found: "History") -> Document:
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


def undone(found: "Undone") -> Document:
    document, change = Document(), found.change
    [record] = document.keep("change", [change])
    effects = {"Restored": change.removed, "Put back as before": change.changed, "Taken out": change.added}
    for title, counts in effects.items():
        if counts:
            document.say(f"{title}: {_things(counts)}.")
    if change.orderers and not change.command.startswith("rename"):
        document.say(f"Whose orderings or ratings: {listing(change.orderers)}.")
    if found.outdated_scores:
        document.say(f"Stored scores dropped, to be computed again when needed: {found.outdated_scores:,}.")
    verb = "Would undo" if found.dry_run else "Undid"
    what = f"change {change.change} to {found.corpus}, of {change.time[:16]} UTC"
    return document.close(found, f"{verb} {what}: {_command(record)}.")


def renamed(found: "Renamed") -> Document:
    verb = "Would rename" if found.dry_run else "Renamed"
    where = "" if found.kind == "corpus" else f" in {found.corpus}"
    sentence = f"{verb} the {found.kind} {quoted(found.old)}{where} to {quoted(found.new)}."
    return summary(found, "corpus", "kind", "old", "new").close(found, sentence)
