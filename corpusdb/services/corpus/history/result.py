"""What `log`, `undo` and `redo` return and print."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from corpusdb.command.result import Receipt, Result, layout
from corpusdb.judgements import KINDS
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.store.history import Change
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
    "groupings": ("grouping", "groupings"),
    **{kind.name: (kind.noun, f"{kind.noun}s") for kind in KINDS},
    "pair_scores": ("table of pair scores", "tables of pair scores"),
    "text_measures": ("measure of a text", "measures of texts"),
    "metadata_fields": ("field of metadata", "fields of metadata"),
    "orderers": ("orderer", "orderers"),
    "scores": ("stored score", "stored scores"),
}


@dataclass(frozen=True)
class History(Result):
    """`changes` are newest first."""

    changes: list[Change]


@dataclass(frozen=True)
class Undone(Receipt):
    """`change` was taken back: what it removed or changed is restored, and what it added is set aside for `redo`."""

    corpus: str
    change: Change
    outdated_scores: int


@dataclass(frozen=True)
class Redone(Receipt):
    """`change` stands again."""

    corpus: str
    change: Change
    outdated_scores: int


def in_words(counts: Mapping[str, int]) -> str:
    """'the corpus, 2 texts and 1 ordering'. Kinds of which there are none are left out."""
    things = [count(counts[key], *nouns) for key, nouns in _NOUNS.items() if counts.get(key)]
    return listing(["the corpus", *things] if "corpora" in counts else things, 20)


def _command(change: Record) -> str:
    words = f"{change['command']} {listing(change['files'], 2)}".strip()
    return f"{words} (undone)" if change["undone"] else words


def _effect(change: Record) -> str:
    effect = "; ".join(f"{fate} {in_words(change[fate])}" for fate in ("added", "changed", "removed") if change[fate])
    return f"{effect} ({listing(change['orderers'], 3)})" if change["orderers"] else effect


@layout(History)
def _log_table(found: History) -> Document:
    document = Document()
    document.columns["changes"] = [field.name for field in fields(Change)]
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
def _undone_summary(found: Undone) -> Document:
    change = found.change
    effects = {"Restored": change.removed, "Put back as before": change.changed, "Taken out": change.added}
    return _reversal(found, effects, "Would undo" if found.dry_run else "Undid", "`redo` brings it back.")


@layout(Redone)
def _redone_summary(found: Redone) -> Document:
    change = found.change
    effects = {"Added again": change.added, "Changed again": change.changed, "Removed again": change.removed}
    return _reversal(found, effects, "Would redo" if found.dry_run else "Redid", "`undo` takes it back.")


def _reversal(found: Undone | Redone, effects: Mapping[str, Mapping[str, int]], verb: str, way_back: str) -> Document:
    document, change = Document(), found.change
    [record] = document.keep("change", [change])
    for title, counts in effects.items():
        if counts:
            document.say(f"{title}: {in_words(counts)}.")
    if change.orderers and not change.command.startswith("rename"):
        document.say(f"Whose orderings or ratings: {listing(change.orderers)}.")
    if found.outdated_scores:
        document.say(f"Stored scores dropped, to be computed again when needed: {found.outdated_scores:,}.")
    sentence = f"{verb} change {change.change} to {found.corpus}, of {change.time[:16]} UTC: {_command(record)}."
    return document.close(found, sentence if found.dry_run else f"{sentence} {way_back}")
