"""Everything that `check` verifies, and the little that it may repair."""

from collections.abc import Iterator

from corpusdb.coherence import layers
from corpusdb.model import PairScores, Text
from corpusdb.store import contents, keys, scores
from corpusdb.store.digests import id_digest, measures_digest, ordering_digest, text_digest
from corpusdb.store.keys import Fault
from corpusdb.store.schema import OF_CORPORA, metadata
from corpusdb.store.session import Session

_AT_ONCE = 10_000

_NOT_PERMUTATIONS = """
    SELECT t.name AS text, p.name AS orderer
    FROM base_orderings o JOIN base_texts t USING (text_id) JOIN base_orderers p USING (orderer_id)
    LEFT JOIN (SELECT text_id, list_sort(list(unit)) AS ids FROM base_units GROUP BY text_id) USING (text_id)
    WHERE if(positions IS NULL,
             (o.valid OR p.kind <> 'system') AND list_sort(o.units) IS DISTINCT FROM ids,
             o.valid OR NOT list_has_all(ids, o.units) OR list_unique(o.units) <> len(o.units)
             OR len(positions) <> len(o.units) OR positions <> list_sort(positions))"""
_RUNS_OF_PEOPLE = """
    SELECT name AS orderer, run FROM base_orderings JOIN base_orderers USING (orderer_id)
    WHERE run IS NOT NULL AND kind <> 'system'"""
_WRONG_TOTALS = """
    SELECT k.rowid AS row, t.name AS text FROM base_counts k JOIN base_texts t USING (text_id)
    WHERE better::HUGEINT + equal + worse
          <> if(method <> 'exact', samples, factorial(least(t.units - (k.first IS NOT NULL)::INTEGER, 21)))"""
_STRAY_SAVED_ROWS = f"SELECT change_id, table_name FROM base_undo WHERE table_name NOT IN {tuple(OF_CORPORA)}"


def faults(session: Session) -> list[Fault]:
    for table in metadata.tables:  # reading every block makes DuckDB verify its checksum
        session.rows(f"SELECT max(hash(everything)) FROM {table} everything")
    checks = [
        ("base_orderings", "are no permutation of their text's units", _NOT_PERMUTATIONS),
        ("base_orderings", "are runs of an orderer who is no system", _RUNS_OF_PEOPLE),
        ("base_counts", "do not add up to their search space", _WRONG_TOTALS),
        ("base_undo", "were saved from no table of a corpus", _STRAY_SAVED_ROWS),
    ]
    for table in scores.TABLES:
        stale = f"SELECT text_id FROM {table} WHERE rowid IN ({scores.stale_rows(table)})"
        checks.append((table, "were computed from other content", stale))
    wrong_rows = [fault for check in checks for fault in keys.faulty_rows(session, *check)]
    return [*keys.faults(session), *wrong_rows, *_altered(session)]


def repair(session: Session) -> int:
    """Drop derived rows that are wrong, and return how many."""
    wrong = session.value(f"DELETE FROM base_counts WHERE rowid IN (SELECT row FROM ({_WRONG_TOTALS}))")
    wrong += keys.delete_orphans(session, derived_only=True) + keys.delete_repeated_results(session)
    texts, orderings = _changed_by_other_programs(session)
    for table in scores.TABLES:
        wrong += session.value(f"DELETE FROM {table} WHERE list_contains($ids::INTEGER[], text_id)", ids=list(texts))
    wrong += session.value(
        "DELETE FROM base_counts WHERE list_contains($pairs::INTEGER[][], [text_id, orderer_id])", pairs=orderings
    )
    return wrong + scores.delete_stale(session)


def _changed_by_other_programs(session: Session) -> tuple[dict[int, str], list[list[int]]]:
    """The texts and the orderings whose rows no longer give their stored digests."""
    ids = [number for (number,) in session.rows("SELECT DISTINCT text_id FROM base_texts ORDER BY text_id")]
    texts: dict[int, str] = {}
    for start in range(0, len(ids), _AT_ONCE):
        texts |= _altered_texts(session, ids[start : start + _AT_ONCE])
    orderings = session.rows("SELECT text_id, orderer_id, digest, units, positions, run FROM base_orderings")
    return texts, [[text, orderer] for text, orderer, stored, *order in orderings if ordering_digest(*order) != stored]


def _altered_texts(session: Session, ids: list[int]) -> dict[int, str]:
    among = f"text_id BETWEEN {ids[0]} AND {ids[-1]}"
    rows = session.rows(f"SELECT text_id, units, page_focus, digest, id_digest FROM base_texts WHERE {among}")
    summaries = {number: summary for number, *summary in rows}
    rows = session.rows(f"SELECT text_id, unit, roles FROM base_cf_lists WHERE roles IS NOT NULL AND {among}")
    roles = {(number, unit): tuple(stored) for number, unit, stored in rows}
    stored_layers, tables = contents.load_layers(session, ids), contents.load_pair_scores(session, ids)
    measures = contents.load_measures(session, ids)
    select = "SELECT text_id, list(DISTINCT digest) FROM base_text_measures"
    of_measures: dict[int, list[int]] = dict(session.rows(f"{select} WHERE {among} GROUP BY text_id"))

    def is_sound(number: int, text: Text) -> bool:
        if (own := measures.get(number)) and (own.wording, [measures_digest(own)]) != (
            text.wording,
            of_measures[number],
        ):
            return False
        try:
            return (
                summaries[number] == [len(text.units), layers.page_focus(text), text_digest(text), id_digest(text)]
                and stored_layers[number] == _layer_digests(text, tables[number])
                and all(unit.cf is None or unit.roles == roles.get((number, unit.id)) for unit in text.units)
            )
        except (TypeError, ValueError):  # a role or a list that no ingest would have stored
            return False

    return {number: text.id for number, text in contents.load_texts(session, ids).items() if not is_sound(number, text)}


def _layer_digests(text: Text, tables: list[PairScores]) -> dict[str, int]:
    found = layers.digests(text)
    for table in tables:
        found[layers.of_scores(table.feature)] = layers.scores_digest(table, found[layers.UNITS])
    return found


def _altered(session: Session) -> Iterator[Fault]:
    texts, orderings = _changed_by_other_programs(session)
    problem = "were changed outside corpusdb, so their stored scores may be wrong"
    if texts:
        yield Fault("base_texts", problem, len(texts), f"text {min(texts.values())}", False)
    if orderings:
        yield Fault("base_orderings", problem, len(orderings), "text_id {}, orderer_id {}".format(*orderings[0]), False)
