"""What is worked out from a text when it is stored: what it supports, and digests of its parts.

A stored result carries the digests of the parts that it used, so a change to any other part leaves it valid.
"""

from typing import NamedTuple

from corpusdb.centering.transitions import infer_page_focus
from corpusdb.model import Text, digest


class Summary(NamedTuple):
    page_focus: str | None
    annotated: bool
    has_roles: bool
    has_facts: bool
    digest: int
    id_digest: int
    cf_digest: int
    focus_digest: int
    role_digest: int
    fact_digest: int


def text_digest(text: Text) -> int:
    units = [(unit.id, unit.cf, unit.fact, unit.sentence, unit.mentions) for unit in text.units]
    return digest(text.id, units, text.ordered, text.first, text.page_focus, text.meta, text.document)


def summarise(text: Text) -> Summary:
    units = sorted(text.units, key=lambda unit: unit.id)
    ids, cf_lists = [unit.id for unit in units], [unit.cf for unit in units]
    roles = [unit.roles for unit in units]
    predicates = [unit.fact and unit.fact.predicate for unit in units]
    focus = text.page_focus or infer_page_focus([cf for cf in cf_lists if cf])
    has_roles = any(roles) and all(found or not cf for found, cf in zip(roles, cf_lists, strict=True))
    return Summary(
        focus,
        None not in cf_lists,
        has_roles,
        all(predicates),
        text_digest(text),
        digest("ids", text.id, ids),
        digest("cf", ids, cf_lists),
        digest("focus", focus),
        digest("roles", roles) if has_roles else 0,
        digest("facts", predicates) if all(predicates) else 0,
    )
