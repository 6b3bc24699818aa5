"""The query `concordance`: checking its values, since a misspelt one would only give no rows, and printing passages."""

from typing import Any

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.command.result import layout
from corpusdb.errors import NotFoundError, UsageError
from corpusdb.model import ORIGINAL, ROLES, Mention
from corpusdb.render.document import Document, Record
from corpusdb.render.marking import marks
from corpusdb.services.corpus.sql.result import Rows
from corpusdb.store import annotation, corpora
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion

NAME = "concordance"

_CHOICES = {"transition": NAMES, "of": ("any", "cb", "cp"), "role": ROLES, "kind": ("pronoun", "name", "other")}
_ROLE_NAMES = {"subject": "S", "object": "O", "other": "X"}
_MOST_ENTITIES = 3  # of a CF list that are printed after its sentence


class Concordance(Rows):
    """The units that the query `concordance` found, each with the unit before it."""

    _is_wide = False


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


@layout(Concordance)
def _passages(finding: Concordance) -> Document:
    document = Document("", finding.signature, [], {"rows": finding.rows}, {"rows": finding.columns})
    for row in finding.rows:
        document.head(_heading(row))
        lines = [_line(row["unit"], _marked(row["sentence"], row["matches"]), row["cf_labels"])]
        if row["previous_unit"] is not None:
            lines.insert(0, _line(row["previous_unit"], row["previous_sentence"], row["previous_cf_labels"]))
        for line in lines:
            document.say(line, "passage")
    if not finding.complete:
        document.say(f"Cut after {len(finding.rows):,} units. A file or a pipe gets them all.", "note")
        return document.close(finding)
    texts = count(len({row["text"] for row in finding.rows}), "text")
    return document.close(
        finding, f"Found {count(len(finding.rows), 'unit')} in {texts}." if finding.rows else "Found no unit."
    )


def _heading(row: Record) -> str:
    whose = (
        "" if row["orderer"] == ORIGINAL else f", by {row['orderer']}" + (f" (run {row['run']})" if row["run"] else "")
    )
    step = row["transition"] or "first unit"
    cb = "" if row["cb"] is None else f", CB {row['cb_label']}"
    matches = listing((f"«{words}»" for words in dict.fromkeys(row["matches"])), 4)
    place = row["unit"] if row["unit"].startswith(f"{row['text']}-") else f"{row['text']} {row['unit']}"
    return f"{place}{whose}: {step}{cb}" + (f"; {matches}" if matches else "")


def _line(unit: str, sentence: str | None, cf: list[str]) -> str:
    entities = (
        cf if len(cf) <= _MOST_ENTITIES or not sentence else [*cf[:_MOST_ENTITIES], f"+{len(cf) - _MOST_ENTITIES}"]
    )
    return f"{unit}: {sentence + ' ' if sentence else ''}[{', '.join(entities)}]"


def _marked(sentence: str | None, matches: list[str]) -> str | None:
    """The sentence with «» around each match, unless its words also stand somewhere else there."""
    if sentence is None:
        return None
    sure = [Mention(words, form=words) for words in matches]
    signs = [sign for mark in marks(sentence, sure) for sign in ((mark.start, "«"), (mark.end, "»"))]
    for at, sign in sorted(signs, key=lambda item: (-item[0], item[1])):
        sentence = sentence[:at] + sign + sentence[at:]
    return sentence
