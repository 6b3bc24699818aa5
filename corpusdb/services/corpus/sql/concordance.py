"""The checks around the query `concordance`, in which a misspelt value would only give no rows."""

from typing import Any

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.errors import NotFoundError, UsageError
from corpusdb.model import ROLES
from corpusdb.store import annotation, corpora
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion

NAME = "concordance"

_CHOICES = {"transition": NAMES, "of": ("any", "cb", "cp"), "role": ROLES, "kind": ("pronoun", "name", "other")}
_ROLE_NAMES = {"subject": "S", "object": "O", "other": "X"}


def check(session: Session, corpus: Corpus, values: dict[str, Any]) -> list[str]:
    """Bring the `values` to their usual spelling, or refuse them. Returns warnings of what is not searched."""
    for name in _CHOICES:
        given = values[name]
        values[name] = [_choice(name, each) for each in given] if isinstance(given, list) else _choice(name, given)
    if values["text"]:
        corpus = corpus._replace(only=(corpora.text_id(session, corpus, values["text"]),))
    if values["orderer"]:
        corpora.choose_orderers(session, corpus, [values["orderer"]])
    if entity := values["entity"]:
        names = annotation.entity_names(session, corpus)
        if entity not in names.ids and entity.lower() not in map(str.lower, names.labels):
            advice = suggestion(entity, names.labels[:5000], 4)
            raise NotFoundError(
                f"No entity of {quoted(values['text'] or corpus.name)} is called {quoted(entity)}. {advice}"
            )

    has = annotation.searchable(session, corpus, values["orderer"])
    warnings = []
    if has.annotated < has.texts:
        warnings.append(f"Not searched: {count(has.texts - has.annotated, 'text')} with a unit that has no annotation.")
    if has.ordered < has.annotated:
        whose = f" by {values['orderer']}" if values["orderer"] else ""
        warnings.append(
            f"Not searched: {count(has.annotated - has.ordered, 'text')} without a complete ordering{whose}."
        )
    if values["role"] and not has.roles:
        warnings.append("These texts have no roles, so nothing can pass the filter `role`.")
    if values["kind"] and not has.words:
        warnings.append("These texts have no words for their mentions, so nothing can pass the filter `kind`.")
    return warnings


def _choice(name: str, value: str) -> str:
    spellings = {choice.lower(): choice for choice in _CHOICES[name]} | (_ROLE_NAMES if name == "role" else {})
    plain = "_".join(value.lower().replace("-", " ").split())
    if plain not in spellings:
        raise UsageError(f"The parameter {name} is {quoted(value)}. Give {listing(_CHOICES[name], last='or')}.")
    return spellings[plain]
