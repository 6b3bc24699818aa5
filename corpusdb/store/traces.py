"""Searching all that a database holds, its history too, for a person's name."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from corpusdb.store import lazy_schema as schema
from corpusdb.store import spelling, undo
from corpusdb.store.session import Session


class Trace(NamedTuple):
    """One value that spells a name. `what` says what it is, and `text` is the id of the text that it belongs to."""

    what: str
    corpus: str | None
    text: str | None
    is_in_history: bool


def with_saved_rows(session: Session, table: str) -> str:
    """A query for a table's rows, and for those that `undo` or `redo` could bring back, which are `is_saved`."""
    present = f"SELECT *, false AS is_saved FROM {table}"
    if table not in schema.OF_CORPORA:
        return f"({present})"
    return f"({present} UNION ALL BY NAME SELECT *, true AS is_saved FROM ({undo.saved_rows(session, table)}))"


def is_among(corpora: Collection[int]) -> str:
    return f"list_contains({list(corpora)}::INTEGER[], corpus_id)"


def last_names(session: Session) -> dict[int, str]:
    """The last name of each corpus that there is or that the history holds."""
    logged = session.rows("SELECT corpus_id, arg_max(corpus, step) FROM base_changes GROUP BY 1 ORDER BY 1")
    return dict(logged) | dict(session.rows("SELECT corpus_id, name FROM base_corpora ORDER BY 1"))


def people(session: Session, corpora: Collection[int], with_history: bool = True) -> set[str]:
    """The name of everyone of whom these corpora, or their history, hold anything."""
    texts = f"SELECT text_id FROM {with_saved_rows(session, 'base_texts')} WHERE {is_among(corpora)}"
    queries = []
    for table, declared in (schema.DECLARED if with_history else schema.OF_CORPORA).items():
        theirs = f"text_id IN ({texts})" if declared.owner == "text_id" else is_among(corpora)
        for column in declared.person:
            if column != "orderer_id":
                name = f'unnest("{column}")' if _is_list(table, column) else f'"{column}"'
                rows = with_saved_rows(session, table) if with_history else table
                queries.append(f"SELECT {name} FROM {rows} WHERE {theirs}")
    return {name for (name,) in session.rows(" UNION ".join(queries)) if name}


def has_content(session: Session, corpus_id: int) -> bool:
    """False for a corpus that is purged, of which only an entry in the log is left."""
    texts = with_saved_rows(session, "base_texts")
    return bool(session.value(f"SELECT count(*) FROM {texts} WHERE corpus_id = {corpus_id}"))


def _is_list(table: str, column: str) -> bool:
    return schema.metadata.tables[table].columns[column].type.python_type is list


def _may_spell(value: str, names: Collection[str]) -> tuple[str, list[str]]:
    """A condition that rules out most values cheaply, and its parameter `$words`. `spelling.Names` decides."""
    words = [max(spelling.words_of(name), key=len) for name in names]
    is_in = f"lambda word: contains(lower(nfc_normalize({value})), lower(word))"
    return f"list_bool_or(list_transform($words::VARCHAR[], {is_in}))", words


def in_free_text(session: Session, names: Collection[str]) -> Iterator[Trace]:
    """Wherever a column that is declared as free text spells one of the names."""
    matcher, corpora = spelling.Names(names), last_names(session)
    texts = f"""(SELECT text_id, arg_min(name, is_saved) AS text_name, min(corpus_id) AS corpus_id
                 FROM {with_saved_rows(session, "base_texts")} GROUP BY text_id)"""
    for table, declared in schema.DECLARED.items():
        rows, place = with_saved_rows(session, table), "corpus_id, NULL"
        if declared.owner == "text_id":
            rows, place = f"{rows} r JOIN {texts} t USING (text_id)", "t.corpus_id, text_name"
        elif "corpus_id" not in schema.metadata.tables[table].columns:
            place = "NULL, NULL"
        for column, what in declared.free_text.items():
            value = f'"{column}"::VARCHAR'
            condition, words = _may_spell(value, names)
            sql = f"SELECT DISTINCT {value}, {place}, is_saved FROM {rows} WHERE {condition} ORDER BY ALL"
            for spelt, corpus, text, is_saved in session.rows(sql, words=words):
                if matcher.are_in(spelt):
                    yield Trace(what, corpora.get(corpus), text, is_saved)
