"""What a corpus holds: its settings, and its texts and orderers by name. `contents.py` reads their content."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from corpusdb.errors import NotFoundError
from corpusdb.garbage import gc_paused
from corpusdb.store.session import Session
from corpusdb.words import natural, quoted, suggestion

_SYNTHETIC = """bool_or(contains(meta, '"synthetic"') AND (meta -> 'synthetic')::VARCHAR = 'true')"""
_ANNOTATED = "text_id IN (SELECT text_id FROM base_layers WHERE layer = 'cf')"
# The texts of a `Corpus`, for a statement that is given its `parameters`.
TEXTS = """(SELECT * FROM base_texts WHERE corpus_id = $id
            AND ($only = '' OR text_id IN (SELECT unnest(nullif($only, '')::INTEGER[]))))"""


class Corpus(NamedTuple):
    """A corpus, or a part of it. Then `only` has the ids of that part's texts, and everything here keeps to them."""

    id: int
    name: str
    centering: dict[str, str]
    only: tuple[int, ...] | None = None

    @property
    def parameters(self) -> dict[str, object]:
        return {"id": self.id, "only": "" if self.only is None else id_list(self.only)}


class Orderer(NamedTuple):
    id: int
    name: str
    kind: str
    anonymous: bool
    orderings: int
    failures: int
    partial: int
    runs: int  # 0 unless they are named


class TextRow(NamedTuple):
    id: int
    digest: int
    units: int
    document: str | None
    source: str | None


class LayerSummary(NamedTuple):
    """One layer over a corpus: the share of texts that have it, the models that made it, and a hash of it."""

    share: float
    producers: list[str]
    hash: str


def id_list(ids: Sequence[int]) -> str:
    """For a parameter that is cast to INTEGER[]. Binding a long list item by item is slow."""
    return json.dumps(list(ids))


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
        f"""
        SELECT sha256(concat_ws(' ', count(*), sum(md5_number_lower(item)), sum(md5_number_upper(item))))[:12]
        FROM (SELECT digest::VARCHAR AS item FROM {TEXTS}
              UNION ALL
              SELECT concat_ws(' ', t.digest, o.digest, p.kind, p.anonymous, p.name, o.sentence_sizes::VARCHAR)
              FROM base_orderings o JOIN {TEXTS} t USING (text_id) JOIN base_orderers p USING (orderer_id))
        """,
        **corpus.parameters,
    )


def layers(session: Session, corpus: Corpus) -> dict[str, LayerSummary]:
    """The layers that some text has."""
    rows = session.rows(
        f"""
        SELECT layer, count(*) / (SELECT count(*) FROM {TEXTS}),
               list_sort(list(DISTINCT made_by) FILTER (made_by IS NOT NULL)),
               sha256(sum(xor(digest, id_digest))::VARCHAR)[:8]
        FROM (SELECT layer, l.digest, id_digest, if(layer IN ('cf', 'focus', 'roles'), annotator, NULL) AS made_by
              FROM base_layers l JOIN {TEXTS} USING (text_id)
              UNION ALL
              SELECT 'scores:' || feature, s.digest, id_digest, producer
              FROM base_pair_scores s JOIN {TEXTS} USING (text_id))
        GROUP BY layer ORDER BY layer
        """,
        **corpus.parameters,
    )
    return {layer: LayerSummary(share, producers or [], hash_) for layer, share, producers, hash_ in rows}


def stored_features(session: Session, corpus: Corpus) -> dict[str, str]:
    """The scope of each feature that has pair scores."""
    sql = f"SELECT feature, min(scope) FROM base_pair_scores JOIN {TEXTS} USING (text_id) GROUP BY 1 ORDER BY 1"
    return dict(session.rows(sql, **corpus.parameters))


def is_synthetic(session: Session, corpus: Corpus) -> bool:
    """Whether any text says, at the top of its `meta`, that it is made up."""
    return bool(session.value(f"SELECT {_SYNTHETIC} FROM {TEXTS}", **corpus.parameters))


def count_ratings(session: Session, corpus: Corpus) -> int:
    return session.value(f"SELECT count(*) FROM base_ratings JOIN {TEXTS} USING (text_id)", **corpus.parameters)


def count_preferences(session: Session, corpus: Corpus) -> int:
    return session.value(f"SELECT count(*) FROM base_preferences JOIN {TEXTS} USING (text_id)", **corpus.parameters)


def ranks_by_first_mention(session: Session, corpus: Corpus) -> bool:
    """Whether, of two entities with one role in a CF list, the one that was mentioned earlier nearly always leads."""
    sql = f"""
        WITH places AS (SELECT text_id, position, unnest(cf) AS entity, unnest(roles) AS role,
                               generate_subscripts(cf, 1) AS place
                        FROM base_cf_lists JOIN base_units USING (text_id, unit) SEMI JOIN {TEXTS} t USING (text_id)),
             dated AS (SELECT *, min(position) OVER (PARTITION BY text_id, entity) AS since FROM places)
        SELECT avg((a.since < b.since)::INTEGER) > 0.9
        FROM dated a JOIN dated b USING (text_id, position, role) WHERE b.place = a.place + 1 AND a.since <> b.since"""
    return bool(session.value(sql, **corpus.parameters))


def documents(session: Session, corpus: Corpus) -> dict[str, list[int]]:
    """The ids of the pieces of each document. An uncut text is a document of its own, if any text was cut."""
    if not session.value(f"SELECT count(document) FROM {TEXTS}", **corpus.parameters):
        return {}
    pieces = f"SELECT coalesce(document, name), list(text_id) FROM {TEXTS} GROUP BY 1"
    return dict(session.rows(pieces, **corpus.parameters))


def orderers(session: Session, corpus: Corpus) -> dict[str, Orderer]:
    rows = session.rows(
        f"""SELECT orderer_id, p.name, kind, anonymous, count(*), count(*) FILTER (NOT valid AND positions IS NULL),
                   count(positions), count(DISTINCT run)
            FROM base_orderers p JOIN base_orderings USING (orderer_id) JOIN {TEXTS} USING (text_id) GROUP BY ALL""",
        **corpus.parameters,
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


@gc_paused()
def text_rows(session: Session, corpus: Corpus) -> dict[str, TextRow]:
    """By the texts' own ids, in the order of ingest."""
    sql = f"SELECT name, text_id, digest, units, document, source FROM {TEXTS} ORDER BY text_id"
    return {name: TextRow(*row) for name, *row in session.rows(sql, **corpus.parameters)}


def text_ids(session: Session, corpus: Corpus) -> list[int]:
    """In the order of ingest."""
    return session.value(f"SELECT list_sort(list(text_id)) FROM {TEXTS}", **corpus.parameters) or []


def text_id(session: Session, corpus: Corpus, name: str) -> int:
    found = session.value(f"SELECT text_id FROM {TEXTS} WHERE name = $name", name=name, **corpus.parameters)
    if found is None:
        advice = suggestion(name, list(text_rows(session, corpus))[:2000], 4)
        which = "has no text" if corpus.only is None else "has, among the texts that --where keeps, no text"
        raise NotFoundError(f"The corpus {quoted(corpus.name)} {which} {quoted(name)}. {advice}")
    return found


def sizes(session: Session, corpus: Corpus) -> dict[str, Any]:
    return _sizes(session, f"(FROM base_corpora WHERE corpus_id = {corpus.id})", TEXTS, corpus.parameters)[0]


def sizes_of_all(session: Session) -> list[dict[str, Any]]:
    """By name. It binds no parameter, for which DuckDB would import pandas and double the time of `list`."""
    return _sizes(session, "base_corpora", "base_texts", {})


def _sizes(session: Session, corpora: str, texts: str, parameters: dict[str, object]) -> list[dict[str, Any]]:
    columns = "corpus texts units shortest median longest annotated synthetic human system"
    rows = session.rows(
        f"""
        SELECT c.name, count(text_id), coalesce(sum(units), 0), min(units), median(units), max(units),
               count(*) FILTER ({_ANNOTATED}), coalesce({_SYNTHETIC}, false),
               coalesce(sum(humans), 0), coalesce(sum(systems), 0)
        FROM {corpora} c LEFT JOIN {texts} USING (corpus_id)
        LEFT JOIN (SELECT text_id, count_if(kind = 'human') AS humans, count_if(kind = 'system') AS systems
                   FROM base_orderings JOIN base_orderers USING (orderer_id) GROUP BY text_id) USING (text_id)
        GROUP BY c.name ORDER BY c.name
        """,
        **parameters,
    )
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]
