"""Renaming a corpus, a text or an orderer."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.coherence.metrics.built_in import RESERVED
from corpusdb.command.declaration import Section, command
from corpusdb.command.gate import Guard
from corpusdb.command.result import Receipt, layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.model import ORIGINAL
from corpusdb.render.document import Document, summary
from corpusdb.store import corpora, former_names, metrics, people, renaming
from corpusdb.store.corpora import Corpus
from corpusdb.store.former_names import CORPUS, ORDERER, TEXT
from corpusdb.store.session import Session
from corpusdb.words import natural, quoted, suggestion


@dataclass(frozen=True)
class Renamed(Receipt):
    """`kind` is corpus, text or orderer. `corpus` is the corpus's name afterwards."""

    corpus: str
    kind: str
    old: str
    new: str


@command(Section.UPKEEP)
def rename(
    workspace: Workspace,
    corpus: str,
    to: Annotated[str, Flag("--to")],
    *,
    text: Annotated[str | None, Flag(metavar="ID")] = None,
    orderer: str | None = None,
    dry_run: bool = False,
) -> Renamed:
    """Rename a corpus, or one of its texts or orderers.

    Sheets that carry the old name still come back.

    Args:
        to: The new name.
        text: Rename this text instead.
        orderer: Rename this orderer or rater instead.
        dry_run: Say what would change, and change nothing.

    Example:
        >>> db.rename("demo", orderer="E1", to="P01").new
        'P01'
    """
    if text is not None and orderer is not None:
        raise UsageError("--text and --orderer exclude each other. Rename one thing at a time.")
    to = unicodedata.normalize("NFC", to)  # as `ingest` spells names, or a later file would not find this one
    if not to or to != to.strip() or not to.isprintable():
        raise UsageError(f"--to is {quoted(to)}. Give a name of printable text, with no space at either end.")

    def change(session: Session, _guard: Guard) -> Renamed:
        stored = corpora.get(session, corpus)
        if text is not None:
            _rename_text(session, stored, text, to)
            return Renamed(corpus, TEXT, text, to)
        if orderer is not None:
            _rename_orderer(session, stored, orderer, to)
            return Renamed(corpus, ORDERER, orderer, to)
        _check_free(CORPUS, to, corpora.names(session))
        renaming.rename_corpus(session, stored, to)
        return Renamed(to, CORPUS, corpus, to)

    # The rows under the old name go, but all that they held stands under the new one.
    return workspace.write(change, yes=True, dry_run=dry_run)


def _rename_text(session: Session, corpus: Corpus, old: str, new: str) -> None:
    text_id = corpora.text_id(session, corpus, old)
    _check_free(TEXT, new, corpora.text_rows(session, corpus))
    _check_never_another(session, corpus, TEXT, old, new)
    renaming.rename_text(session, corpus, text_id, old, new)


def _rename_orderer(session: Session, corpus: Corpus, old: str, new: str) -> None:
    known = people.names(session, corpus)
    if old not in known:
        advice = suggestion(old, sorted(known, key=natural))
        raise NotFoundError(f"The corpus {quoted(corpus.name)} has no orderer {quoted(old)}. {advice}")
    if old == ORIGINAL:
        raise InputError("`original` is the order in which units are listed, and keeps that name.")
    if new in RESERVED or new in metrics.current(session):
        raise InputError(f"The name {quoted(new)} is reserved, or is a metric's. Give --to another.")
    _check_free(ORDERER, new, known)
    _check_never_another(session, corpus, ORDERER, old, new)
    renaming.rename_orderer(session, corpus, old, new)


def _check_free(kind: str, new: str, taken: Collection[str]) -> None:
    if new in taken:
        raise InputError(f"The {kind} {quoted(new)} exists already. Give --to another name.")


def _check_never_another(session: Session, corpus: Corpus, kind: str, old: str, new: str) -> None:
    other = former_names.of_kind(session, corpus.id, kind).get(new, old)
    if other != old:
        raise InputError(
            f"{quoted(new)} is a former name of the {kind} {quoted(other)}, and sheets that are out may carry it. "
            "Give --to another name."
        )


@layout(Renamed)
def _summary(found: Renamed) -> Document:
    verb = "Would rename" if found.dry_run else "Renamed"
    where = "" if found.kind == CORPUS else f" in {found.corpus}"
    sentence = f"{verb} the {found.kind} {quoted(found.old)}{where} to {quoted(found.new)}."
    return summary(found, "corpus", "kind", "old", "new").close(found, sentence)
