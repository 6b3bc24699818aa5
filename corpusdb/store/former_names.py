"""What corpora, texts and orderers were called before `rename`, so that sheets which are out still come back."""

from typing import NamedTuple

from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session

CORPUS, TEXT, ORDERER = "corpus", "text", "orderer"


class FormerNames(NamedTuple):
    """Each maps a former name to the present one. `orderers` has raters too."""

    texts: dict[str, str]
    orderers: dict[str, str]


def load(session: Session, corpus: Corpus) -> FormerNames:
    return FormerNames(of_kind(session, corpus.id, TEXT), of_kind(session, corpus.id, ORDERER))


def of_kind(session: Session, corpus_id: int, kind: str) -> dict[str, str]:
    sql = "SELECT former, name FROM base_former_names WHERE corpus_id = $id AND kind = $kind ORDER BY former"
    return dict(session.rows(sql, id=corpus_id, kind=kind))


def corpus_now(session: Session, former: str) -> str | None:
    """The present name of a corpus that was once called `former`."""
    return session.value(
        """SELECT c.name FROM base_former_names f JOIN base_corpora c USING (corpus_id)
           WHERE f.kind = $kind AND f.former = $former ORDER BY corpus_id DESC""",
        kind=CORPUS,
        former=former,
    )


def remember(session: Session, corpus: Corpus, kind: str, old: str, new: str) -> None:
    """Make `old`, and all that led to it, lead to `new`."""
    given = {"id": corpus.id, "kind": kind, "new": new}
    mine = "corpus_id = $id AND kind = $kind"
    session.rows(f"DELETE FROM base_former_names WHERE {mine} AND former IN ($old, $new)", old=old, **given)
    session.rows(f"UPDATE base_former_names SET name = $new WHERE {mine} AND name = $old", old=old, **given)
    session.rows(
        "INSERT INTO base_former_names (corpus_id, kind, former, name) VALUES ($id, $kind, $old, $new)",
        old=old,
        **given,
    )
