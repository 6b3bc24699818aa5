"""The named queries of `agreement`, run on one batch of texts at a time so that memory stays bounded.

A query reads the queries that it uses as tables. For each batch, those are stored as temporary tables of the same
names. So each τ is computed once, and by the same SQL that `corpusdb query` runs on a whole corpus.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import EXP, RB
from corpusdb.store import corpora, queries
from corpusdb.store.selection import Selection

_BATCH_BYTES = 128 << 20
_TAU_BYTES, _SIGN_BYTES = 200, 16  # for one τ, and for each pair of units behind it

_STORED_QUERIES = ("reference_leans", "expert_pairs", "source_taus")
# The tables that those queries read, and where a batch takes its rows of each from.
_INPUTS = {
    "text_status": "shared_texts",
    "reference_orderings": "shared_orderings",
    "base_best_orders": "main.base_best_orders",
    "base_baselines": "main.base_baselines",
}

_TEXTS = "FROM text_status WHERE refs > 1 AND NOT too_short"
_ORDERINGS = "FROM reference_orderings WHERE NOT list_contains($without::VARCHAR[], orderer)"
# Beside partial references, one may share no ordered pair with any other, and so have no τ at all.
_DROP_UNRELATED = """
    DELETE FROM shared_orderings WHERE (text_id, orderer) IN (
        WITH placed AS (
            SELECT text_id, orderer, unnest(units) AS unit, unnest(coalesce(positions, range(len(units)))) AS position
            FROM shared_orderings SEMI JOIN (FROM shared_orderings WHERE positions IS NOT NULL) USING (text_id))
        SELECT (text_id, orderer) FROM placed
        EXCEPT
        SELECT (text_id, x.orderer) FROM placed x JOIN placed y USING (text_id, unit) WHERE x.orderer <> y.orderer
        GROUP BY text_id, x.orderer, y.orderer
        HAVING min(x.position) < max(x.position) AND min(y.position) < max(y.position))"""
_UNRELATED_TEXTS = (
    "SELECT count(*) FROM shared_texts ANTI JOIN shared_orderings USING (text_id) WHERE agreement_cause IS NULL"
)
_ENTRIES = """
    SELECT text_id, orderer, dense_rank() OVER (ORDER BY s.text) - 1 AS number, person, s.units,
           NOT anonymous AS is_named, experts_cause IS NULL AS is_compared, agreement_cause IS NULL AS is_scored,
           count(positions) OVER (PARTITION BY text_id) = 0 AS is_complete
    FROM shared_texts s JOIN shared_orderings USING (text_id)
    JOIN (SELECT unnest(ids) AS orderer_id, unnest(range(len(ids))) AS person FROM (SELECT $ids::INTEGER[] AS ids))
        USING (orderer_id)
    ORDER BY number, person"""

# These turn the names in a query's rows into the numbers of entries, texts and conditions.
_EXPERT_TAUS = """
    SELECT entry, coalesce(named_tau, 'NaN'), coalesce(named_rho, 'NaN'), tau
    FROM expert_taus JOIN entries USING (text_id, orderer)"""
_SOURCE_TAUS = """
    SELECT entry, list_position($conditions::VARCHAR[], source) - 1, tau
    FROM source_taus JOIN entries USING (text_id, orderer)"""
_TEXT_RHOS = """
    SELECT number, avg(rho) FROM expert_pairs JOIN numbers USING (text_id)
    GROUP BY number HAVING count(rho) = count(*)"""
_TEXT_TAUS = "SELECT number, tau FROM text_taus JOIN numbers USING (text_id)"
_ANOVA_CELLS = """
    SELECT number, list_position($conditions::VARCHAR[], condition) - 1, tau
    FROM anova_cells JOIN numbers USING (text_id)"""
_COMPLETE_PAIRS = """
    SELECT least(x.entry, y.entry), greatest(x.entry, y.entry), tau
    FROM expert_pairs p
    JOIN entries x ON x.text_id = p.text_id AND x.orderer = a
    JOIN entries y ON y.text_id = p.text_id AND y.orderer = b
    WHERE takes_part AND NOT anonymous
      AND p.text_id IN (SELECT text_id FROM entries WHERE is_named GROUP BY text_id HAVING count(*) = $experts)"""
_MERGED_MATRIX = """
    SELECT a, b, sum(tau * texts) / sum(texts) AS tau, sum(texts)::BIGINT AS texts
    FROM (FROM matrix UNION ALL
          SELECT least(x.person, y.person), greatest(x.person, y.person), tau, texts
          FROM tau_matrix JOIN people x ON x.orderer = a JOIN people y ON y.orderer = b)
    GROUP BY a, b"""


class Taus(NamedTuple):
    """What the queries give, by the numbers of `References`. A value that is not defined is NaN.

    The conditions are EXP, which is the other references of the text, then each metric, and then RB.
    """

    by_entry: Array  # [entry, condition]
    named_tau: Array  # each entry's mean τ with the other named references of its text
    named_rho: Array  # likewise Spearman's ρ
    by_text: Array  # the references' mean τ with each other
    text_rho: Array  # likewise Spearman's ρ
    cells: Array  # [text, condition], for the texts that every metric scores
    pairs: list[Array]  # two entries and their τ, on the texts that all experts ordered
    matrix: list[Array]  # two people, their mean τ, and the number of texts that both ordered


class References:
    """The references of the texts that have at least two, `without` some people's.

    Each array has an *entry* for each reference, sorted by `text` and `person`. These number the texts in the order
    of their names, and the selection's references. `is_compared` says that the text takes part in the experts' steps,
    and `is_scored` in the metrics' step. `is_complete` says that no reference of the text omits or ties a unit, and
    `unrelated` counts the texts on which no two share an ordered pair. Call `taus` before the session closes or makes
    other `References`.
    """

    def __init__(self, selection: Selection, without: Sequence[str] = ()) -> None:
        self._session, self.names = selection.session, selection.references
        self.conditions = [EXP, *selection.parameters["metrics"], RB]
        known = corpora.orderers(self._session, selection.corpus)
        self._parameters = selection.parameters | {
            "random_orders": selection.settings.draws or "all",
            "without": list(without),
            "conditions": self.conditions,
            "ids": corpora.id_list([known[name].id for name in self.names]),
        }
        self._store("shared_texts", queries.named("text_status").feeding(_TEXTS))
        self._store("shared_orderings", queries.named("reference_orderings").feeding(_ORDERINGS))
        self.unrelated = self._session.value(_UNRELATED_TEXTS) if self._session.value(_DROP_UNRELATED) else 0
        self._store("all_entries", _ENTRIES)
        ids, *about, self.is_complete = self._columns("SELECT * EXCLUDE (orderer) FROM all_entries ORDER BY rowid")
        self.text, self.person, self.units, self.is_named, self.is_compared, self.is_scored = about
        self.texts = int(self.text.max(initial=-1)) + 1
        self.text_ids = ids[np.unique(self.text, return_index=True)[1]]  # by the texts' numbers

    def taus(self, experts: int = 0, check_matrix: Callable[[int], None] | None = None) -> Taus:
        """`pairs` are of the texts with so many named `experts`.

        The `matrix` is filled only if there is a `check_matrix`, which is told its size after each batch.
        """
        by_entry = np.full((len(self.text), len(self.conditions)), np.nan)
        named_tau, named_rho = np.full((2, len(self.text)), np.nan)
        by_text, text_rho = np.full((2, self.texts), np.nan)
        cells = np.full((self.texts, len(self.conditions)), np.nan)
        pairs = [[np.zeros(0, int), np.zeros(0, int), np.zeros(0)]]
        self._session.rows("CREATE OR REPLACE TEMP TABLE matrix (a BIGINT, b BIGINT, tau DOUBLE, texts BIGINT)")
        for tables in self._batches():
            entry, *values = self._columns(tables + _EXPERT_TAUS)
            named_tau[entry], named_rho[entry], by_entry[entry, 0] = values
            entry, condition, tau = self._columns(tables + _SOURCE_TAUS)
            by_entry[entry, condition] = tau
            text, tau = self._columns(tables + _TEXT_TAUS)
            by_text[text] = tau
            text, rho = self._columns(tables + _TEXT_RHOS)
            text_rho[text] = rho
            text, condition, tau = self._columns(tables + _ANOVA_CELLS)
            cells[text, condition] = tau
            if experts:
                pairs.append(self._columns(tables + _COMPLETE_PAIRS, experts=experts))
            if check_matrix:
                self._store("matrix", tables + _MERGED_MATRIX)
                check_matrix(self._session.value("SELECT count(*) FROM matrix"))
        return Taus(
            by_entry=by_entry,
            named_tau=named_tau,
            named_rho=named_rho,
            by_text=by_text.round(15),
            text_rho=text_rho,
            cells=cells.round(15),
            pairs=[np.concatenate(column) for column in zip(*pairs, strict=True)],
            matrix=self._columns("FROM matrix ORDER BY a, b"),
        )

    def _batches(self) -> Iterator[str]:
        """Store each batch in turn, and yield a WITH clause that has the other queries and the batch's entries."""
        text_ids, sizes = self._columns(
            f"""SELECT text_id, refs * ((refs - 1) / 2 + {len(self.conditions)})
                                * ({_TAU_BYTES} + {_SIGN_BYTES} * units::BIGINT * (units - 1) / 2)
                FROM shared_texts ORDER BY text_id"""
        )
        if not len(text_ids):
            return
        for batch in np.split(text_ids, np.flatnonzero(np.diff(sizes.cumsum() // _BATCH_BYTES)) + 1):
            within = f"WHERE text_id BETWEEN {batch[0]} AND {batch[-1]}"
            inputs = _with({name: f"FROM {source} {within}" for name, source in _INPUTS.items()})
            for name in _STORED_QUERIES:
                self._store(name, f"{inputs} FROM ({queries.named(name).body})")
            yield _with(
                {name: queries.named(name).body for name in ("expert_taus", "text_taus", "anova_cells", "tau_matrix")}
                | {
                    "entries": f"SELECT rowid AS entry, * FROM all_entries {within}",
                    "numbers": "SELECT DISTINCT text_id, number FROM entries",
                    "people": "SELECT DISTINCT orderer, person FROM entries",
                }
            )

    def _bound(self, sql: str, **more: object) -> dict[str, object]:
        """The values of a statement's parameters. `anova_cells` has those of all the other queries."""
        return queries.named("anova_cells").bind(sql, self._parameters | more)

    def _store(self, table: str, sql: str) -> None:
        self._session.rows(f"CREATE OR REPLACE TEMP TABLE {table} AS {sql}", **self._bound(sql))

    def _columns(self, sql: str, **more: object) -> list[Array]:
        result = self._session.connection.execute(sql, self._bound(sql, **more))
        return [np.asarray(column) for column in result.fetchnumpy().values()]


def _with(tables: dict[str, str]) -> str:
    return "WITH " + ", ".join(f"{name} AS ({sql})" for name, sql in tables.items())
