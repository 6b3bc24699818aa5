"""The rows that name a person, in whichever tables declare one."""

from collections.abc import Collection, Iterator

from corpusdb.model import RB
from corpusdb.store import lazy_schema as schema
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session


def tables() -> list[str]:
    """The tables of what people have said about texts."""
    return [table for table in schema.ABOUT_TEXTS if schema.DECLARED[table].person]


def name_columns() -> Iterator[tuple[str, str]]:
    """Each table and column that spells a name out, where others have an `orderer_id`."""
    for table in tables():
        for column in schema.DECLARED[table].person:
            if column != "orderer_id":
                yield table, f'"{column}"'


def in_corpus(corpus: Corpus) -> str:
    return f"text_id IN (SELECT text_id FROM base_texts WHERE corpus_id = {corpus.id})"


def names(session: Session, corpus: Corpus) -> set[str]:
    """Everyone who has ordered or judged a text of the corpus, systems too."""
    queries = [f"SELECT name FROM base_orderers WHERE corpus_id = {corpus.id}"]
    queries += [f"SELECT {column} FROM {table} WHERE {in_corpus(corpus)}" for table, column in name_columns()]
    return {name for (name,) in session.rows(" UNION ".join(queries)) if name and name != RB}


def is_theirs(table: str, orderer_ids: Collection[int]) -> str:
    """A condition for a table's rows that name one of the people in `$names`, who have these ids as orderers."""
    conditions = [
        f"list_contains({list(orderer_ids)}::INTEGER[], orderer_id) AND len($names) > 0"
        if column == "orderer_id"
        else f'list_contains($names, "{column}")'
        for column in schema.DECLARED[table].person
    ]
    return f"({' OR '.join(conditions)})"


def texts_with_their_work(session: Session, corpus: Corpus, people: list[str]) -> dict[str, set[int]]:
    """For each table, the ids of the texts on which it has a row that names one of these people."""
    ids = orderer_ids(session, corpus, people)
    touched = {}
    for table in tables():
        sql = f"SELECT DISTINCT text_id FROM {table} WHERE {in_corpus(corpus)} AND {is_theirs(table, ids)}"
        touched[table] = {number for (number,) in session.rows(sql, names=people)}
    return touched


def orderer_ids(session: Session, corpus: Corpus, people: list[str]) -> list[int]:
    sql = "SELECT orderer_id FROM base_orderers WHERE corpus_id = $id AND list_contains($names, name)"
    return [number for (number,) in session.rows(sql, id=corpus.id, names=people)]
