"""Reading short texts of one length as arrays."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import layers
from corpusdb.model import ROLES, Entries
from corpusdb.store.corpora import id_list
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


class ShortTexts(NamedTuple):
    """Texts of `size` units, in the order of their ids. `units` has a row for each unit, in the order of their ids."""

    size: int
    units: "pyarrow.Table"

    def part(self, start: int, stop: int) -> "ShortTexts":
        # `take` copies, so that a worker is sent only its own part.
        return self._replace(units=self.units.take(np.arange(start * self.size, stop * self.size)))

    @property
    def ids(self) -> Array:
        return self.units["text_id"].to_numpy()[:: self.size]

    @property
    def names(self) -> list[str]:
        return self.units["name"].to_pylist()[:: self.size]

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


def load(session: Session, ids: Sequence[int], size: int, needs: Collection[str], baselines: bool) -> ShortTexts:
    """CF lists are read only if a metric `needs` them, and the order of the sentences only for `baselines`."""
    sql = _UNITS.format(entries=_ENTRIES if layers.CF in needs else "0", place=_PLACE if baselines else "0")
    return ShortTexts(size, session.arrow(sql, ids=id_list(ids)))
