"""Writing a new name for a corpus, a text or an orderer."""

import shlex

from corpusdb.store import changes, contents, former_names, history
from corpusdb.store.corpora import Corpus
from corpusdb.store.digests import id_digest, text_digest
from corpusdb.store.former_names import CORPUS, ORDERER, TEXT
from corpusdb.store.history import Cause
from corpusdb.store.session import Session
from corpusdb.store.undo import Touched

_OF_CORPUS = "text_id IN (SELECT text_id FROM base_texts WHERE corpus_id = $id)"


def raters(session: Session, corpus: Corpus) -> list[str]:
    sql = f"SELECT DISTINCT rater FROM base_ratings WHERE {_OF_CORPUS} AND rater <> ''"
    return [rater for (rater,) in session.rows(sql, id=corpus.id)]


def rename_corpus(session: Session, corpus: Corpus, new: str) -> None:
    with history.recording(session, corpus.id, Touched(), _cause(corpus.name, "--to", new)):
        session.rows("UPDATE base_corpora SET name = $new WHERE corpus_id = $id", new=new, id=corpus.id)
        former_names.remember(session, corpus, CORPUS, corpus.name, new)


def rename_text(session: Session, corpus: Corpus, text_id: int, old: str, new: str) -> None:
    text = contents.load_texts(session, [text_id])[text_id]._replace(id=new)
    with history.recording(session, corpus.id, Touched([text_id]), _cause("--text", old, "--to", new)):
        session.rows(
            "UPDATE base_texts SET name = $new, digest = $digest, id_digest = $id_digest WHERE text_id = $id",
            new=new,
            digest=text_digest(text),
            id_digest=id_digest(text),
            id=text_id,
        )
        former_names.remember(session, corpus, TEXT, old, new)
    changes.sweep(session)  # the random baseline is drawn by the text's name


def rename_orderer(session: Session, corpus: Corpus, old: str, new: str) -> None:
    """Their ratings follow."""
    theirs = f"{_OF_CORPUS} AND rater = $old"
    rated = session.rows(f"SELECT DISTINCT text_id FROM base_ratings WHERE {theirs}", id=corpus.id, old=old)
    given = {"id": corpus.id, "old": old, "new": new}
    touched = Touched(ratings=[text for (text,) in rated])
    with history.recording(session, corpus.id, touched, _cause("--orderer", old, "--to", new)):
        session.rows("UPDATE base_orderers SET name = $new WHERE corpus_id = $id AND name = $old", **given)
        session.rows(f"UPDATE base_ratings SET rater = $new WHERE {theirs}", **given)
        former_names.remember(session, corpus, ORDERER, old, new)


def _cause(*arguments: str) -> Cause:
    return Cause(shlex.join(["rename", *arguments]))
