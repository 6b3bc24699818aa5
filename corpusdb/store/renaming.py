"""Writing a new name for a corpus, a text or an orderer."""

import shlex

from corpusdb.store import changes, contents, former_names, history, people
from corpusdb.store.corpora import Corpus
from corpusdb.store.digests import id_digest, text_digest
from corpusdb.store.former_names import CORPUS, ORDERER, TEXT
from corpusdb.store.history import Cause
from corpusdb.store.session import Session
from corpusdb.store.undo import Touched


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
    """All that names them follows."""
    given = {"old": old, "new": new}
    their_fields = f"{people.in_corpus(corpus)} AND rater = $old"
    with_fields = session.rows(f"SELECT DISTINCT text_id FROM base_field_raters WHERE {their_fields}", old=old)
    touched = Touched([number for (number,) in with_fields], people.texts_with_their_work(session, corpus, [old]))
    with history.recording(session, corpus.id, touched, _cause("--orderer", old, "--to", new)):
        session.rows(f"UPDATE base_orderers SET name = $new WHERE corpus_id = {corpus.id} AND name = $old", **given)
        for table, column in people.name_columns():
            theirs = f"{people.in_corpus(corpus)} AND {column} = $old"
            session.rows(f"UPDATE {table} SET {column} = $new WHERE {theirs}", **given)
        session.rows(f"UPDATE base_field_raters SET rater = $new WHERE {their_fields}", **given)
        former_names.remember(session, corpus, ORDERER, old, new)


def _cause(*arguments: str) -> Cause:
    return Cause(shlex.join(["rename", *arguments]))
