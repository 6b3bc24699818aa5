"""Reading short texts of one length as arrays."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import layers
from corpusdb.model import ROLES, Entries
from corpusdb.store.corpora import id_list
from corpusdb.store.scores import BASELINES, COUNTS
from corpusdb.store.session import Session

if TYPE_CHECKING:
    import pyarrow

_UNITS = """
    SELECT text_id, t.name, unit, {entries}, {place} AS place
    FROM base_units u JOIN base_texts t USING (text_id) LEFT JOIN base_cf_lists USING (text_id, unit)
    WHERE text_id IN (SELECT unnest($ids::INTEGER[]))
    ORDER BY text_id, unit"""
_ENTRIES = "coalesce(cf, []) AS cf, roles, coalesce(list_position(cf, page_focus), 0) - 1 AS focus_rank"
# The random baseline shuffles plain text in the order of its sentences, so that it owes nothing to the ids.
_PLACE = """row_number() OVER (PARTITION BY text_id ORDER BY if(text_id IN (
                SELECT text_id FROM base_layers GROUP BY text_id
                HAVING bool_or(layer = 'sentences') AND NOT bool_or(layer = 'cf')), sentence, ''), unit)"""
_REFERENCES = """
    SELECT text_id, orderer_id, units FROM base_orderings JOIN base_orderers USING (orderer_id)
    WHERE text_id IN (SELECT unnest($ids::INTEGER[])) AND valid AND kind <> 'system'
    ORDER BY text_id, orderer_id"""


class ShortTexts(NamedTuple):
    """Texts of `size` units, in the order of their ids.

    `units` has a row for each unit, in the order of their ids. `references` has the complete orderings by people.
    """

    size: int
    units: "pyarrow.Table"
    references: "pyarrow.Table"

    def part(self, start: int, stop: int) -> "ShortTexts":
        # `take` copies, so that a worker is sent only its own part.
        units = self.units.take(np.arange(start * self.size, stop * self.size))
        ends = np.searchsorted(self.references["text_id"].to_numpy(), self.ids[[start, stop - 1]] + [0, 1])
        return ShortTexts(self.size, units, self.references.take(np.arange(*ends)))

    @property
    def ids(self) -> Array:
        return self.units["text_id"].to_numpy()[:: self.size]

    @property
    def names(self) -> list[str]:
        return self.units["name"].to_pylist()[:: self.size]

    @property
    def sentences(self) -> list[list[str]]:
        return self.units["sentence"].to_numpy().reshape(-1, self.size).tolist()

    @property
    def baseline_orders(self) -> Array:
        """Each text's units in the order from which the random baseline shuffles them."""
        return np.argsort(self.units["place"].to_numpy().reshape(-1, self.size), axis=1)

    def numbers(self, texts: Array, unit_ids: "pyarrow.Array") -> Array:
        """The number of each unit within its text, or -1 for a null."""
        import pyarrow.compute as pc

        known = self.units["unit"].unique()
        own = pc.index_in(self.units["unit"], known).to_numpy().reshape(-1, self.size)
        wanted = pc.index_in(unit_ids, known).fill_null(-1).to_numpy()
        return np.where(wanted < 0, -1, (own[texts] == wanted[:, None]).argmax(axis=1))

    def orders(self, texts: Array, orderer_ids: Array) -> Array:
        """These orderers' orderings of these texts, as the numbers of the units."""
        owners = np.searchsorted(self.ids, self.references["text_id"].to_numpy())
        unit_ids = self.references["units"].combine_chunks().flatten()
        orders = self.numbers(np.repeat(owners, self.size), unit_ids).reshape(-1, self.size)
        keys = (owners << 32) + self.references["orderer_id"].to_numpy()
        return orders[np.searchsorted(keys, (texts << 32) + orderer_ids)]

    @property
    def entries(self) -> Entries | None:
        import pyarrow
        import pyarrow.compute as pc

        if "cf" not in self.units.column_names:
            return None
        cf, roles = self.units["cf"].combine_chunks(), self.units["roles"].combine_chunks()
        row = pc.list_parent_indices(cf).to_numpy()
        rank = np.arange(len(row)) - np.searchsorted(row, row)
        role = np.zeros(len(row), np.int64)
        has_roles = roles.is_valid().to_numpy(zero_copy_only=False)[row]
        role[has_roles] = pc.index_in(roles.flatten(), pyarrow.array(ROLES)).to_numpy()
        entity = cf.flatten().dictionary_encode().indices.to_numpy().astype(np.int64)
        is_focus = self.units["focus_rank"].to_numpy()[row] == rank
        return Entries(row // self.size, row % self.size, rank, entity, role, is_focus)


def load(
    session: Session, ids: Sequence[int], size: int, needs: Collection[str], tables: Collection[str]
) -> ShortTexts:
    """CF lists are read if a metric `needs` them, and else sentences. The rest is only for some `tables` of scores."""
    sql = _UNITS.format(
        entries=_ENTRIES if layers.CF in needs else "sentence", place=_PLACE if BASELINES in tables else "0"
    )
    references = session.arrow(_REFERENCES, ids=id_list(ids if COUNTS in tables else []))
    return ShortTexts(size, session.arrow(sql, ids=id_list(ids)).combine_chunks(), references.combine_chunks())
