"""Reading corpora back: their settings, texts and orderings."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from corpusdb.errors import NotFoundError
from corpusdb.model import Evidence, Fact, Mention, Ordering, Text, Unit
from corpusdb.store.session import Session
from corpusdb.words import natural, quoted, suggestion

_SYNTHETIC = """bool_or(contains(meta, '"synthetic": true'))"""
_CHOSEN = "text_id IN (SELECT unnest($ids::INTEGER[]))"


class Corpus(NamedTuple):
    id: int
    name: str
    centering: dict[str, str]


class Orderer(NamedTuple):
    id: int
    name: str
    kind: str
    anonymous: bool
    orderings: int
    failures: int


class TextRow(NamedTuple):
    id: int
    digest: int
    units: int
    document: str | None
    source: str | None


class Scorable(NamedTuple):
    """A text as the search needs it. Units are in the order of their ids."""

    name: str
    unit_ids: list[str]
    evidence: Evidence


def names(session: Session) -> list[str]:
    return [name for (name,) in session.rows("SELECT name FROM base_corpora ORDER BY name")]


def find(session: Session, name: str) -> Corpus | None:
    rows = session.rows("SELECT corpus_id, centering FROM base_corpora WHERE name = $name", name=name)
    return Corpus(rows[0][0], name, json.loads(rows[0][1])) if rows else None


def get(session: Session, name: str) -> Corpus:
    if corpus := find(session, name):
        return corpus
    raise NotFoundError(f"There is no corpus {quoted(name)}. {suggestion(name, names(session))}")


def content_hash(session: Session, corpus: Corpus) -> str:
    """A hash of the texts and orderings, whatever order and files they came in."""
    return session.value(
        """
        SELECT sha256(concat_ws(' ', count(*), sum(md5_number_lower(item)), sum(md5_number_upper(item))))[:12]
        FROM (SELECT digest::VARCHAR AS item FROM base_texts WHERE corpus_id = $id
              UNION ALL
              SELECT concat_ws(' ', t.digest, o.digest, p.kind, p.anonymous, p.name)
              FROM base_orderings o JOIN base_texts t USING (text_id) JOIN base_orderers p USING (orderer_id)
              WHERE t.corpus_id = $id)
        """,
        id=corpus.id,
    )


def is_synthetic(session: Session, corpus: Corpus) -> bool:
    """Whether any text says in its `meta` that it is made up."""
    return bool(session.value(f"SELECT {_SYNTHETIC} FROM base_texts WHERE corpus_id = $id", id=corpus.id))


def split_documents(session: Session, corpus: Corpus) -> int:
    """How many documents stand in the corpus as several pieces."""
    return session.value(
        """SELECT count(*) FROM (SELECT document FROM base_texts WHERE corpus_id = $id AND document IS NOT NULL
                                 GROUP BY document HAVING count(*) > 1)""",
        id=corpus.id,
    )


def orderers(session: Session, corpus: Corpus) -> dict[str, Orderer]:
    rows = session.rows(
        """SELECT orderer_id, name, kind, anonymous, count(valid), count(*) FILTER (NOT valid)
           FROM base_orderers LEFT JOIN base_orderings USING (orderer_id) WHERE corpus_id = $id GROUP BY ALL""",
        id=corpus.id,
    )
    return {row[1]: Orderer(*row) for row in sorted(rows, key=lambda row: natural(row[1]))}


def choose_orderers(session: Session, corpus: Corpus, chosen: Sequence[str]) -> dict[str, Orderer]:
    """All the orderers, once it is clear that they include the `chosen`."""
    known = orderers(session, corpus)
    for name in chosen:
        if name not in known:
            advice = suggestion(name, known)
            raise NotFoundError(f"The corpus {quoted(corpus.name)} has no orderer {quoted(name)}. {advice}")
    return known


def supports(session: Session, corpus: Corpus) -> tuple[float, float]:
    """The shares of texts that have roles, and that have facts."""
    sql = "SELECT avg(has_roles::INTEGER), avg(has_facts::INTEGER) FROM base_texts WHERE corpus_id = $id"
    [(roles, facts)] = session.rows(sql, id=corpus.id)
    return roles or 0, facts or 0


def text_rows(session: Session, corpus: Corpus) -> dict[str, TextRow]:
    """By the texts' own ids, in the order of ingest."""
    sql = "SELECT name, text_id, digest, units, document, source FROM base_texts WHERE corpus_id = $id ORDER BY text_id"
    return {name: TextRow(*row) for name, *row in session.rows(sql, id=corpus.id)}


def text_id(session: Session, corpus: Corpus, name: str) -> int:
    sql = "SELECT text_id FROM base_texts WHERE corpus_id = $id AND name = $name"
    if (found := session.value(sql, id=corpus.id, name=name)) is None:
        advice = suggestion(name, list(text_rows(session, corpus))[:2000], 4)
        raise NotFoundError(f"The corpus {quoted(corpus.name)} has no text {quoted(name)}. {advice}")
    return found


def _chosen(ids: Sequence[int]) -> str:
    return json.dumps(list(ids))  # binding a long list item by item is slow


def _by_text(session: Session, select: str, ids: Sequence[int], order: str) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in session.rows(f"{select} WHERE {_CHOSEN} ORDER BY text_id, {order}", ids=_chosen(ids)):
        grouped[row[0]].append(row[1:])
    return grouped


_UNITS = "base_units LEFT JOIN base_cf_lists USING (text_id, unit) LEFT JOIN base_facts USING (text_id, unit)"


def load_texts(session: Session, ids: Sequence[int]) -> dict[int, Text]:
    units = _by_text(session, f"SELECT text_id, unit, cf, predicate, sentence FROM {_UNITS}", ids, "position")
    args = _by_text(session, "SELECT text_id, unit, entity FROM base_arguments", ids, "position")
    mentions = _by_text(session, "SELECT text_id, unit, entity, role, form FROM base_mentions", ids, "position")
    select = "SELECT text_id, name, ordered, first, named_focus, meta, document FROM base_texts"
    texts = {}
    for number, [(name, *about)] in _by_text(session, select, ids, "name").items():
        args_of, mentions_of = defaultdict(list), defaultdict(list)
        for unit, entity in args.pop(number, ()):
            args_of[unit].append(entity)
        for unit, *mention in mentions.pop(number, ()):
            mentions_of[unit].append(Mention(*mention))
        found = [
            Unit(
                unit,
                None if cf is None else tuple(cf),
                None if predicate is None else Fact(predicate, tuple(args_of[unit])),
                sentence,
                tuple(mentions_of[unit]),
            )
            for unit, cf, predicate, sentence in units.pop(number, ())
        ]
        texts[number] = Text(name, tuple(found), *about)
    return texts


def load_scorable(session: Session, ids: Sequence[int]) -> dict[int, Scorable]:
    units = _by_text(session, f"SELECT text_id, unit, coalesce(cf, []), roles, predicate FROM {_UNITS}", ids, "unit")
    texts = _by_text(session, "SELECT text_id, name, page_focus, has_roles, has_facts FROM base_texts", ids, "name")
    found = {}
    for number, [(name, focus, has_roles, has_facts)] in texts.items():
        unit_ids, cf_lists, roles, predicates = zip(*units.pop(number), strict=True)
        annotation = Evidence(cf_lists, focus, roles if has_roles else None, predicates if has_facts else None)
        found[number] = Scorable(name, list(unit_ids), annotation)
    return found


def load_orderings(session: Session, ids: Sequence[int]) -> dict[int, list[Ordering]]:
    """Each text's orderings, `original` among them, by the orderer's name."""
    select = """SELECT text_id, t.name, p.name, o.units, kind, anonymous, valid
                FROM base_orderings o JOIN base_texts t USING (text_id) JOIN base_orderers p USING (orderer_id)"""
    found: dict[int, list[Ordering]] = defaultdict(list)
    for number, rows in _by_text(session, select, ids, "p.name").items():
        found[number] = [Ordering(text, orderer, tuple(units), *rest) for text, orderer, units, *rest in rows]
    return found


def load_one(session: Session, corpus: Corpus, name: str) -> tuple[Text, Scorable, list[Ordering]]:
    """The text with this id, both whole and as the search needs it, and its orderings."""
    ids = [number := text_id(session, corpus, name)]
    return load_texts(session, ids)[number], load_scorable(session, ids)[number], load_orderings(session, ids)[number]


def overview(session: Session) -> list[dict[str, Any]]:
    """A row of sizes for each corpus."""
    columns = "corpus texts units shortest median longest annotated human system synthetic"
    rows = session.rows(
        f"""
        SELECT name, coalesce(texts, 0), coalesce(units, 0), shortest, middle, longest, coalesce(annotated, 0),
               coalesce(human, 0), coalesce(system, 0), coalesce(synthetic, false)
        FROM base_corpora
        LEFT JOIN (SELECT corpus_id, count(*) AS texts, sum(units) AS units, min(units) AS shortest,
                          median(units) AS middle, max(units) AS longest, count(*) FILTER (annotated) AS annotated,
                          {_SYNTHETIC} AS synthetic
                   FROM base_texts GROUP BY corpus_id) USING (corpus_id)
        LEFT JOIN (SELECT corpus_id, count(*) FILTER (kind = 'human') AS human,
                          count(*) FILTER (kind = 'system') AS system
                   FROM base_orderings JOIN base_orderers USING (orderer_id) GROUP BY corpus_id) USING (corpus_id)
        ORDER BY name
        """
    )
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]
