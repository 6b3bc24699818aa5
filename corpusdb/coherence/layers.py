"""Layers: the kinds of evidence that a text can have.

A feature names the layers that it needs, and a metric can score a text that has all of them. A stored result
carries the digests of just those layers, so a change to any other leaves it valid. Databases hold these digests:
changing a recipe needs a migration.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from corpusdb.coherence.centering.transitions import infer_page_focus
from corpusdb.model import PairScores, Text, Unit, digest

UNITS, CF, FOCUS, ROLES, FACTS, ARGUMENTS = "units", "cf", "focus", "roles", "facts", "arguments"
SENTENCES, RELATIONS = "sentences", "relations"
_SCORES = "scores:"


class Layer(NamedTuple):
    """`digest` takes a text whose units are sorted by id, and gives None if the text lacks the layer."""

    what: str
    remedy: str
    digest: Callable[[Text], int | None]


def page_focus(text: Text) -> str | None:
    return text.page_focus or infer_page_focus([unit.cf for unit in text.units if unit.cf])


def _is_annotated(text: Text) -> bool:
    return all(unit.cf is not None for unit in text.units)


def _wording(unit: Unit) -> object:
    if unit.sentence:
        return unit.sentence
    return [unit.fact.predicate, unit.fact.args] if unit.fact else unit.cf


def _units(text: Text) -> int:
    return digest("units", text.unit_ids, [_wording(unit) for unit in text.units])


def _cf(text: Text) -> int | None:
    return digest("cf", text.unit_ids, [unit.cf for unit in text.units]) if _is_annotated(text) else None


def _focus(text: Text) -> int | None:
    return digest("focus", page_focus(text)) if _is_annotated(text) else None


def _roles(text: Text) -> int | None:
    roles = [unit.roles if unit.mentions else None for unit in text.units]
    if not any(roles) or any(unit.cf and not own for unit, own in zip(text.units, roles, strict=True)):
        return None
    return digest("roles", roles)


def _facts(text: Text) -> int | None:
    predicates = [unit.fact and unit.fact.predicate for unit in text.units]
    return digest("facts", predicates) if all(predicates) else None


def _arguments(text: Text) -> int | None:
    arguments = [unit.fact.args for unit in text.units if unit.fact]
    return digest("arguments", text.unit_ids, arguments) if len(arguments) == len(text.units) else None


def _sentences(text: Text) -> int | None:
    sentences = [unit.sentence for unit in text.units]
    return digest("sentences", text.unit_ids, sentences) if all(sentences) else None


def _relations(text: Text) -> int | None:
    if text.relations is None:
        return None
    return digest("relations", text.unit_ids, sorted([r.a, r.b, r.relation] for r in text.relations))


_INGEST = "Add them with `ingest --update`."
_ANNOTATE = "Add them with `annotate CORPUS entities` or `ingest --update`."
LAYERS = {
    UNITS: Layer("units", _INGEST, _units),  # every text has this one
    CF: Layer("CF lists", _ANNOTATE, _cf),
    FOCUS: Layer("CF lists", _ANNOTATE, _focus),
    ROLES: Layer("roles", _ANNOTATE, _roles),
    FACTS: Layer("facts", _INGEST, _facts),
    ARGUMENTS: Layer("facts", _INGEST, _arguments),
    SENTENCES: Layer("sentences", _INGEST, _sentences),
    RELATIONS: Layer("rhetorical relations", "Add them with `ingest`.", _relations),
}


def digests(text: Text) -> dict[str, int]:
    """The layers that a text has, apart from its pair scores."""
    by_id = text._replace(units=tuple(sorted(text.units, key=lambda unit: unit.id)))
    found = {name: layer.digest(by_id) for name, layer in LAYERS.items()}
    return {name: value for name, value in found.items() if value is not None}


def of_scores(feature: str) -> str:
    """The layer that holds a stored feature's pair scores."""
    return _SCORES + feature


def stored_feature(layer: str) -> str | None:
    """The feature whose pair scores a layer holds, if it is such a layer."""
    return layer.removeprefix(_SCORES) if layer.startswith(_SCORES) else None


def scores_digest(scores: PairScores, units_digest: int) -> int:
    return digest("scores", scores.feature, scores.scope, [float(value) for value in scores.values], units_digest)


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    """Each name once, so that the first one that a text lacks is the most basic."""
    wanted = set(names)
    return (*(name for name in LAYERS if name in wanted), *sorted(wanted - LAYERS.keys()))


def first_missing(needs: Sequence[str], has: Iterable[str]) -> str | None:
    present = set(has)
    return next((name for name in needs if name not in present), None)


def inputs_digest(needs: Iterable[str], has: Mapping[str, int]) -> int:
    """What a result that used some of a text's layers carries. The view base_inputs does the same."""
    return functools.reduce(operator.xor, (has[name] for name in needs), 0)


def describe(name: str) -> tuple[str, str]:
    """What a layer holds, and how to add it."""
    feature = stored_feature(name)
    if feature is None:
        return LAYERS[name].what, LAYERS[name].remedy
    if feature.startswith("encoder_"):
        return f"pair scores for {feature}", "To add them, give the encoder's folder as --metric @FOLDER."
    annotator = {"cosine": "embeddings", "surprisal": "lm"}.get(feature)
    remedy = f"`annotate CORPUS {annotator}`" if annotator else "`ingest` or `add_feature`"
    return f"pair scores for {feature}", f"Add them with {remedy}."
