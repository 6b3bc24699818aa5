"""Reading the content of texts back, by their ids in the database."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from corpusdb.coherence import layers
from corpusdb.garbage import gc_paused
from corpusdb.judgements import KINDS, Judgement, Kind
from corpusdb.model import Evidence, Fact, Mention, Ordering, PairScores, Provenance, Relation, Text, TextMeasures, Unit
from corpusdb.store.corpora import Corpus, id_list, text_id
from corpusdb.store.session import Session

_CHOSEN = "text_id IN (SELECT unnest($ids::INTEGER[]))"
_UNITS = "base_units LEFT JOIN base_cf_lists USING (text_id, unit) LEFT JOIN base_facts USING (text_id, unit)"


class Scorable(NamedTuple):
    """A text as the search needs it. Units are in the order of their ids. `layers` has the digest of each."""

    name: str
    unit_ids: list[str]
    evidence: Evidence
    layers: dict[str, int]


def _by_text(session: Session, select: str, ids: Sequence[int], order: str, **more: object) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in session.rows(f"{select} WHERE {_CHOSEN} ORDER BY text_id, {order}", ids=id_list(ids), **more):
        grouped[row[0]].append(row[1:])
    return grouped


def _by_unit(rows: Sequence[Any]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for unit, *rest in rows:
        grouped[unit].append(rest)
    return grouped


def _arguments(session: Session, ids: Sequence[int]) -> dict[int, list[Any]]:
    return _by_text(session, "SELECT text_id, unit, entity FROM base_arguments", ids, "position")


def _relations(session: Session, ids: Sequence[int]) -> dict[int, list[Any]]:
    return _by_text(session, "SELECT text_id, a, b, relation FROM base_relations", ids, "a, b, relation")


def load_layers(session: Session, ids: Sequence[int]) -> dict[int, dict[str, int]]:
    """The digest of each layer that each text has."""
    found: dict[int, dict[str, int]] = defaultdict(dict)
    sql = f"SELECT text_id, layer, digest FROM base_all_layers WHERE {_CHOSEN}"
    for number, layer, digest in session.rows(sql, ids=id_list(ids)):
        found[number][layer] = digest
    return found


def load_texts(session: Session, ids: Sequence[int]) -> dict[int, Text]:
    units = _by_text(session, f"SELECT text_id, unit, cf, predicate, sentence FROM {_UNITS}", ids, "position")
    mentions = _by_text(session, "SELECT text_id, unit, entity, role, form, start FROM base_mentions", ids, "position")
    arguments, relations = _arguments(session, ids), _relations(session, ids)
    raters = _by_text(session, "SELECT text_id, field, rater FROM base_field_raters", ids, "field, rater")
    select = """SELECT text_id, name, ordered, first, named_focus, meta, document, annotator,
                       text_id IN (SELECT text_id FROM base_layers WHERE layer = 'relations') FROM base_texts"""
    texts = {}
    for number, [(name, *about, annotator, has_relations)] in _by_text(session, select, ids, "name").items():
        arguments_of, mentions_of = _by_unit(arguments.pop(number, ())), _by_unit(mentions.pop(number, ()))
        found = [
            Unit(
                unit,
                None if cf is None else tuple(cf),
                None if predicate is None else Fact(predicate, tuple([entity for [entity] in arguments_of[unit]])),
                sentence,
                tuple([Mention(*mention) for mention in mentions_of[unit]]) if mentions_of else (),
            )
            for unit, cf, predicate, sentence in units.pop(number, ())
        ]
        links = tuple(Relation(*row) for row in relations[number]) if has_relations else None
        texts[number] = Text._make((name, tuple(found), *about, links, annotator, tuple(raters.get(number, ()))))
    return texts


def load_labels(session: Session, ids: Sequence[int]) -> dict[int, dict[str, str]]:
    """The labels of those entities of each text whose ids are only numbers. The view base_labels makes them."""
    # DuckDB pushes the range down into the view, and so works out no other texts' labels.
    sql = f"""SELECT text_id, entity, label FROM base_labels
              WHERE text_id BETWEEN $low AND $high AND {_CHOSEN} AND label <> entity
              ORDER BY text_id, len(entity), entity"""
    labels: dict[int, dict[str, str]] = defaultdict(dict)
    bounds = {"low": min(ids, default=0), "high": max(ids, default=0)}
    for number, entity, label in session.rows(sql, ids=id_list(ids), **bounds):
        labels[number][entity] = label
    return labels


def load_pair_scores(session: Session, ids: Sequence[int]) -> dict[int, list[PairScores]]:
    select = """SELECT text_id, name, feature, scope, scores, producer, producer_version
                FROM base_pair_scores JOIN base_texts USING (text_id)"""
    rows = _by_text(session, select, ids, "feature")
    return defaultdict(list, {number: [PairScores(*row) for row in found] for number, found in rows.items()})


def load_measures(session: Session, ids: Sequence[int]) -> dict[int, TextMeasures]:
    rows = session.rows(
        f"""SELECT text_id, name, list(measure ORDER BY measure), list(value ORDER BY measure), units_digest, producer,
                   producer_version
            FROM base_text_measures JOIN base_texts USING (text_id) WHERE {_CHOSEN} GROUP BY ALL""",
        ids=id_list(ids),
    )
    return {
        number: TextMeasures(text, dict(zip(names, values, strict=True)), *about)
        for number, text, names, values, *about in rows
    }


def load_judgements(session: Session, ids: Sequence[int], kinds: Sequence[Kind] = KINDS) -> dict[int, list[Judgement]]:
    judgements: dict[int, list[Judgement]] = defaultdict(list)
    for kind in kinds:
        columns = ", ".join(f'j."{column.name}"' for column in kind.columns)
        select = f"SELECT text_id, t.name, {columns} FROM {kind.table} j JOIN base_texts t USING (text_id)"
        for number, rows in _by_text(session, select, ids, columns).items():
            judgements[number] += [kind.judgement(text, values) for text, *values in rows]
    return judgements


@gc_paused()
def load_scorable(session: Session, ids: Sequence[int], needs: Collection[str] | None = None) -> dict[int, Scorable]:
    """`needs` spares the loading of relations and pair scores, unless it names them."""
    select = f"SELECT unit, coalesce(cf, []), roles, predicate, sentence FROM {_UNITS}"
    units = session.rows(f"{select} WHERE {_CHOSEN} ORDER BY text_id, unit", ids=id_list(ids))
    unit_ids, cf_lists, roles, predicates, sentences = (tuple(map(itemgetter(at), units)) for at in range(5))
    del units
    all_layers = load_layers(session, ids)
    arguments = _arguments(session, ids)
    relations = _relations(session, ids) if needs is None or layers.RELATIONS in needs else None
    scores = load_pair_scores(session, ids) if needs is None or any(map(layers.stored_feature, needs)) else {}
    select = "SELECT text_id, name, page_focus, units FROM base_texts"
    found, end = {}, 0
    for number, name, focus, size in session.rows(f"{select} WHERE {_CHOSEN} ORDER BY text_id", ids=id_list(ids)):
        has, own, end = all_layers[number], slice(end, end + size), end + size
        evidence = Evidence(
            cf_lists[own],
            focus,
            roles[own] if layers.ROLES in has else None,
            predicates[own] if layers.FACTS in has else None,
            sentences=sentences[own] if layers.SENTENCES in has else None,
            scores={table.feature: table for table in scores.get(number, ())},
        )
        if layers.ARGUMENTS in has:
            of = _by_unit(arguments.pop(number, ()))
            evidence = evidence._replace(arguments=[[entity for [entity] in of[unit]] for unit in unit_ids[own]])
        if layers.RELATIONS in has and relations is not None:
            place = {unit: at for at, unit in enumerate(unit_ids[own])}
            evidence = evidence._replace(relations=[(place[a], place[b]) for a, b, _ in relations[number]])
        found[number] = Scorable(name, list(unit_ids[own]), evidence, has)
    return found


def _provenance(stored: str) -> Provenance:
    record = json.loads(stored)
    return Provenance(**record | {"layers": tuple(record["layers"])})


def _ordering(row: Sequence[Any]) -> Ordering:
    ordering = Ordering._make([tuple(value) if type(value) is list else value for value in row])
    return ordering._replace(provenance=_provenance(str(ordering.provenance))) if ordering.provenance else ordering


@gc_paused()
def load_orderings(session: Session, ids: Sequence[int], *, partial: bool = False) -> dict[int, list[Ordering]]:
    """Each text's orderings, `original` among them, by orderer and run. Partial ones come only on request."""
    select = f"""SELECT text_id, t.name, p.name, o.{", ".join(Ordering._fields[2:])}
                 FROM (FROM base_orderings WHERE {partial} OR positions IS NULL) o
                 JOIN base_texts t USING (text_id) JOIN base_orderers p USING (orderer_id)"""
    rows = _by_text(session, select, ids, "p.name, run NULLS FIRST")
    return defaultdict(list, {number: list(map(_ordering, found)) for number, found in rows.items()})


def load_first_orderers(session: Session, ids: Sequence[int], names: Sequence[str]) -> dict[int, list[Any]]:
    """For each text, the complete orderings by the first of these orderers who has one, as (orderer, run, units)."""
    select = f"""SELECT text_id, name, run, units FROM (
                     FROM base_orderings JOIN base_orderers USING (orderer_id)
                     JOIN (SELECT unnest(names) AS name, generate_subscripts(names, 1) AS place
                           FROM (SELECT $names::JSON::VARCHAR[] AS names)) USING (name)
                     WHERE valid AND {_CHOSEN} QUALIFY place = min(place) OVER (PARTITION BY text_id))"""
    return _by_text(session, select, ids, "run NULLS FIRST", names=json.dumps(list(names)))


def load_one(session: Session, corpus: Corpus, name: str) -> tuple[Text, Scorable, list[Ordering]]:
    """The text with this id, both whole and as the search needs it, and its orderings, partial ones too."""
    number = text_id(session, corpus, name)
    ids = [number]
    orderings = load_orderings(session, ids, partial=True)[number]
    return load_texts(session, ids)[number], load_scorable(session, ids)[number], orderings


def labels_of(session: Session, corpus: Corpus, name: str) -> dict[str, str]:
    """`load_labels` for the text with this id."""
    number = text_id(session, corpus, name)
    return load_labels(session, [number])[number]
