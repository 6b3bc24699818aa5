"""Deleting a person, or a whole corpus, from the present tables and from the history alike."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from corpusdb.store import former_names, history
from corpusdb.store.session import Session

ERASED = "(erased)"


def _ever(table: str, **columns: str) -> str:
    """Some columns, by name and type, of the rows that a table holds and of those that `undo` could bring back."""
    saved = ", ".join(f"(saved ->> '{name}')::{kind}" for name, kind in columns.items())
    return f"""(SELECT {", ".join(columns)} FROM {table} UNION
                SELECT {saved} FROM base_undo WHERE table_name = '{table}' AND saved IS NOT NULL)"""


_ORDERERS = _ever("base_orderers", orderer_id="INTEGER", corpus_id="INTEGER", name="VARCHAR")
_TEXTS = _ever("base_texts", text_id="INTEGER", corpus_id="INTEGER")
_RATERS = _ever("base_ratings", text_id="INTEGER", rater="VARCHAR")
_IN_CORPORA = "list_contains($corpora, corpus_id)"
_THEIR_CHANGES = f"change_id IN (SELECT change_id FROM base_changes WHERE {_IN_CORPORA})"
_THEIR_TEXTS = f"text_id IN (SELECT text_id FROM {_TEXTS} WHERE {_IN_CORPORA})"


class Erased(NamedTuple):
    """What went from the present tables."""

    orderings: int
    ratings: int


def people(session: Session, corpora: list[int]) -> set[str]:
    """The name of every orderer and rater of whom these corpora or their history hold anything."""
    rows = session.rows(
        f"""SELECT name FROM {_ORDERERS} WHERE {_IN_CORPORA}
            UNION SELECT rater FROM {_RATERS} WHERE {_THEIR_TEXTS}
            UNION SELECT unnest(orderers) FROM base_changes WHERE {_IN_CORPORA}""",
        corpora=corpora,
    )
    return {name for (name,) in rows if name}


def with_former_names(session: Session, corpora: list[int], names: Iterable[str]) -> list[str]:
    """All the names that these people have had."""
    found = set(names)
    for corpus in corpora:
        renamed = former_names.of_kind(session, corpus, former_names.ORDERER)
        present = {renamed.get(name, name) for name in found}
        found |= present | {former for former, name in renamed.items() if name in present}
    return sorted(found)


def corpus_names(session: Session, corpora: list[int]) -> list[str]:
    """All the names that these corpora have had."""
    rows = session.rows(
        f"""SELECT name FROM base_corpora WHERE {_IN_CORPORA}
            UNION SELECT corpus FROM base_changes WHERE {_IN_CORPORA}
            UNION SELECT former FROM base_former_names WHERE {_IN_CORPORA} AND kind = '{former_names.CORPUS}'""",
        corpora=corpora,
    )
    return sorted(name for (name,) in rows)


def erase_corpora(session: Session, corpora: list[int]) -> None:
    """The rows that belong to them are left for the sweep."""
    session.rows(f"DELETE FROM base_undo WHERE {_THEIR_CHANGES}", corpora=corpora)
    _forget_unfinished_work(session)
    for table in ("base_changes", "base_former_names", "base_corpora"):
        session.rows(f"DELETE FROM {table} WHERE {_IN_CORPORA}", corpora=corpora)


def erase_people(session: Session, corpora: list[int], names: list[str]) -> Erased:
    """The scores of their orderings are left for the sweep."""
    given = {"corpora": corpora, "names": names}
    sql = f"SELECT orderer_id FROM {_ORDERERS} WHERE {_IN_CORPORA} AND list_contains($names, name)"
    ids = [number for (number,) in session.rows(sql, **given)]
    orderings = session.value("DELETE FROM base_orderings WHERE list_contains($ids::INTEGER[], orderer_id)", ids=ids)
    ratings = session.value(f"DELETE FROM base_ratings WHERE {_THEIR_TEXTS} AND list_contains($names, rater)", **given)
    session.rows("DELETE FROM base_orderers WHERE list_contains($ids::INTEGER[], orderer_id)", ids=ids)
    session.rows(
        f"""DELETE FROM base_former_names
            WHERE {_IN_CORPORA} AND kind = '{former_names.ORDERER}' AND list_contains($names, former)""",
        **given,
    )
    session.rows(
        f"""DELETE FROM base_undo WHERE {_THEIR_CHANGES} AND CASE table_name
                WHEN 'base_orderers' THEN list_contains($ids::INTEGER[], owner_id)
                WHEN 'base_orderings' THEN list_contains($ids::INTEGER[], part::INTEGER)
                WHEN 'base_ratings' THEN list_contains($names, part ->> 0)
                WHEN 'base_former_names' THEN (part ->> 0) = '{former_names.ORDERER}'
                    AND list_contains($names, part ->> 1)
            END""",
        ids=ids,
        **given,
    )
    _erase_from_entries(session, corpora, names)
    _erase_from_file_names(session, corpora, names)
    _forget_unfinished_work(session)
    return Erased(orderings, ratings)


def _forget_unfinished_work(session: Session) -> None:
    """A checkpoint does not say what it was computed from."""
    session.rows("DELETE FROM base_checkpoints")


def _erase_from_entries(session: Session, corpora: list[int], names: list[str]) -> None:
    """An entry that was about these people alone goes whole."""
    for entry in history.entries(session, corpora):
        others = [name for name in entry.orderers if name not in names]
        if others == entry.orderers:
            continue
        is_about_others = others and not entry.command.startswith("rename")
        if is_about_others if entry.undone else history.can_be_undone(session, entry):
            sql = "UPDATE base_changes SET orderers = $others::VARCHAR[] WHERE change_id = $id"
            session.rows(sql, others=others, id=entry.change)
        else:
            session.rows("DELETE FROM base_changes WHERE change_id = $id", id=entry.change)


def _erase_from_file_names(session: Session, corpora: list[int], names: list[str]) -> None:
    """A sheet is usually called after whoever filled it in."""
    given = {"corpora": corpora, "pattern": _pattern(names)}
    session.rows(
        f"""UPDATE base_changes
            SET files = list_transform(files, lambda file: if(regexp_matches(file, $pattern), '{ERASED}', file))
            WHERE {_IN_CORPORA}""",
        **given,
    )
    session.rows(
        f"UPDATE base_texts SET source = '{ERASED}' WHERE {_IN_CORPORA} AND regexp_matches(source, $pattern)", **given
    )
    session.rows(
        f"""UPDATE base_undo SET saved = json_merge_patch(saved, '{json.dumps({"source": ERASED})}')
            WHERE {_THEIR_CHANGES} AND table_name = 'base_texts' AND regexp_matches(saved ->> 'source', $pattern)""",
        **given,
    )


def _pattern(names: list[str]) -> str:
    """Any of the names as whole words, in any case and with anything between them: Ann Lee, ann_lee."""
    gap = r"[^\pL\pN]"
    spellings = [f"{gap}*".join(re.findall(r"[^\W_]+", name)) or re.escape(name) for name in names]
    return f"(?i)(^|{gap})({'|'.join(spellings)})($|{gap})"


def texts_that_mention(session: Session, corpora: list[int], names: list[str]) -> list[str]:
    """The texts whose id, metadata or other people's notes spell one of the names. Only the user can judge those."""
    rows = session.rows(
        f"""SELECT name FROM base_texts WHERE {_IN_CORPORA} AND (regexp_matches(name || ' ' || meta, $pattern)
                OR text_id IN (SELECT text_id FROM base_orderings WHERE regexp_matches(note, $pattern)))
            ORDER BY text_id""",
        corpora=corpora,
        pattern=_pattern(names),
    )
    return [name for (name,) in rows]
