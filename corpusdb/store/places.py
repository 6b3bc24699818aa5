"""Many orderings at once, as arrays of the places that they give to units."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.store import corpora
from corpusdb.store.selection import Selection
from corpusdb.words import natural

_CELLS = 1 << 20  # values that a batch may give rise to
SENTENCE = 1 << 20  # the step from one sentence to the next, in the codes of `load_groupings`

_CHOSEN = """base_orderings
    JOIN (SELECT unnest(ids) AS text_id, unnest(range(len(ids))) AS text FROM (SELECT $texts::INTEGER[] AS ids))
        USING (text_id)
    JOIN (SELECT unnest(ids) AS orderer_id, unnest(range(len(ids))) AS orderer
          FROM (SELECT $orderers::INTEGER[] AS ids)) USING (orderer_id)"""

_OF_THE_RUN = "run IS NOT DISTINCT FROM ($runs::JSON::VARCHAR[])[orderer + 1]"

_PLACES = f"""
    SELECT text, orderer, if(valid, list_grade_up(units), [])::SMALLINT[] AS places
    FROM {_CHOSEN} WHERE {_OF_THE_RUN} ORDER BY text, orderer"""

_UNIT_IDS = """SELECT text_id, list_sort(list(unit)) AS unit_ids FROM base_units
    WHERE text_id IN (SELECT text_id FROM base_orderings WHERE NOT valid) GROUP BY text_id"""

_INCOMPLETE = f"""
    SELECT text, orderer, units, positions, failure_cause, raw_answer, unit_ids
    FROM {_CHOSEN}
    JOIN ({_UNIT_IDS}) USING (text_id)
    WHERE NOT valid AND {_OF_THE_RUN} ORDER BY text, orderer"""

_GROUPINGS = f"""
    SELECT text, orderer,
           list_transform(places, lambda place, unit: coalesce(sentences[place] * {SENTENCE} + place,
                                                               (len(places) + unit) * {SENTENCE}))
    FROM (SELECT text, orderer,
                 if(valid, list_grade_up(units), [list_position(units, id) FOR id IN unit_ids]) AS places,
                 flatten(list_transform(sentence_sizes, lambda size, number: list_resize([number], size, number)))
                     AS sentences
          FROM {_CHOSEN} LEFT JOIN ({_UNIT_IDS}) USING (text_id) WHERE sentence_sizes IS NOT NULL AND {_OF_THE_RUN})
    ORDER BY text, orderer"""

_PROVENANCE = f"""
    WITH made AS (
        SELECT text_id, orderer, nullif(provenance ->> 'metric', '') AS metric, provenance ->> 'start' AS start,
               (provenance ->> 'fitted')::BOOLEAN AS fitted, (provenance ->> 'inputs')::BIGINT AS inputs,
               (provenance -> 'layers')::VARCHAR[] AS layers, (provenance ->> 'fitted_cuts')::BOOLEAN AS fitted_cuts
        FROM {_CHOSEN} WHERE provenance IS NOT NULL AND (valid OR positions IS NOT NULL)
    ),
    now AS (
        SELECT text_id, layers, bit_xor(digest) AS inputs, count(*) AS found
        FROM (SELECT *, unnest(layers) AS layer FROM (SELECT DISTINCT text_id, layers FROM made))
        JOIN base_all_layers USING (text_id, layer) GROUP BY text_id, layers
    )
    SELECT orderer, min(metric), count(*) FILTER (start = 'fixed'), count(*) FILTER (fitted),
           count(*) FILTER (coalesce(found, 0) < len(layers) OR now.inputs <> made.inputs),
           count(*) FILTER (fitted_cuts)
    FROM made LEFT JOIN now USING (text_id, layers) GROUP BY orderer"""


class PlaceArrays(NamedTuple):
    """Texts with equally many units and orderings. `entries` is [text, ordering], and `places` has units too."""

    texts: Array
    entries: Array
    places: Array


@dataclass(frozen=True)
class Places:
    """An entry per ordering, sorted by `text` and `orderer`. These count in the lists that were asked for.

    From `start` on, `flat` has the place of each of the text's `units`, in the order of their ids. A failed
    or partial ordering has no units.
    """

    text: Array
    orderer: Array
    units: Array
    start: Array
    flat: Array

    def __len__(self) -> int:
        return len(self.text)

    def keep(self, chosen: Array) -> "Places":
        return Places(self.text[chosen], self.orderer[chosen], self.units[chosen], self.start[chosen], self.flat)

    @cached_property
    def per_text(self) -> Array:
        """How many orderings each entry's text has."""
        return np.bincount(self.text)[self.text]

    def of(self, entries: Array, units: int) -> Array:
        """The places of some entries that all have that many units, along a new last axis."""
        return self.flat[self.start[entries][..., None] + np.arange(units)]

    def batches(self, beside: int = 0) -> Iterator[PlaceArrays]:
        """Each is small enough that its orderings can be set against each other, and against `beside` more."""
        firsts = np.flatnonzero(np.diff(self.text, prepend=-1))
        shapes = self.units[firsts] * (len(self) + 1) + self.per_text[firsts]
        for shape in np.unique(shapes).tolist():
            (units, per_text), chosen = divmod(shape, len(self) + 1), firsts[shapes == shape]
            step = max(1, _CELLS // ((per_text + beside) * max(per_text, units)))
            for start in range(0, len(chosen), step):
                entries = chosen[start : start + step, None] + np.arange(per_text)
                yield PlaceArrays(self.text[entries[:, 0]], entries, self.of(entries, units))


class Origin(NamedTuple):
    """The metric with which corpusdb made some of a system's orderings, and counts among those."""

    metric: str | None = None
    given_first: int = 0
    fitted: int = 0
    changed: int = 0
    fitted_cuts: int = 0


class Run(NamedTuple):
    """An orderer, and one of their runs. People have none, and nor have most systems."""

    orderer: str
    name: str | None = None


class Incomplete(NamedTuple):
    """A partial ordering, which has `positions`, or a failure. `unit_ids` are all those of its text, sorted."""

    text: int
    orderer: int
    units: list[str]
    positions: list[int] | None
    failure_cause: str | None
    raw_answer: str | None
    unit_ids: list[str]


def _parameters(selection: Selection, texts: Sequence[int], orderers: Sequence[str]) -> dict[str, str]:
    select = "SELECT name, orderer_id FROM base_orderers WHERE corpus_id = $corpus"
    known: dict[str, int] = dict(selection.session.rows(select, corpus=selection.corpus.id))
    return {"texts": corpora.id_list(texts), "orderers": corpora.id_list([known[name] for name in orderers])}


def _run_parameters(selection: Selection, texts: Sequence[int], runs: Sequence[Run]) -> dict[str, str]:
    names = json.dumps([run.name for run in runs])
    return _parameters(selection, texts, [run.orderer for run in runs]) | {"runs": names}


def runs_of(selection: Selection, texts: Sequence[int], systems: Sequence[str]) -> list[Run]:
    """Each system's runs on these texts. One that ordered none of them has a run without a name."""
    select = f"SELECT orderer, list(DISTINCT run) FROM {_CHOSEN} GROUP BY orderer"
    names: dict[int, list[str | None]] = dict(selection.session.rows(select, **_parameters(selection, texts, systems)))
    return [
        Run(system, name)
        for at, system in enumerate(systems)
        for name in sorted(names.get(at, [None]), key=lambda name: natural(name or ""))
    ]


def names_and_sizes(selection: Selection, texts: Sequence[int]) -> tuple[list[str], Array]:
    """Each text's own id, and its number of units."""
    select = """SELECT name, units FROM base_texts
                JOIN (SELECT unnest(ids) AS text_id, unnest(range(len(ids))) AS place
                      FROM (SELECT $texts::INTEGER[] AS ids)) USING (text_id) ORDER BY place"""
    rows = selection.session.rows(select, texts=corpora.id_list(texts))
    return [name for name, _ in rows], np.array([units for _, units in rows], int)


def incomplete(selection: Selection, texts: Sequence[int], runs: Sequence[Run]) -> list[Incomplete]:
    """The entries of `load` that have no units."""
    return [Incomplete(*row) for row in selection.session.rows(_INCOMPLETE, **_run_parameters(selection, texts, runs))]


def load(selection: Selection, texts: Sequence[int], runs: Sequence[Run]) -> Places:
    return _load(selection, _PLACES, texts, runs, first=1)


def load_groupings(selection: Selection, texts: Sequence[int], runs: Sequence[Run]) -> Places:
    """The orderings that have sizes. Each unit has a code: `SENTENCE` times its sentence, plus its place, both from 1.

    A unit that a partial ordering omits has the place 0, in a sentence of its own.
    """
    return _load(selection, _GROUPINGS, texts, runs, first=0)


def _load(selection: Selection, sql: str, texts: Sequence[int], runs: Sequence[Run], first: int) -> Places:
    table = selection.session.connection.execute(sql, _run_parameters(selection, texts, runs)).to_arrow_table()
    if not len(table):
        return Places(*np.zeros((5, 0), int))
    text, orderer, lists = (column.combine_chunks() for column in table.columns)
    ends = np.from_dlpack(lists.offsets).astype(int)
    flat = np.from_dlpack(lists.values) - first
    return Places(np.from_dlpack(text), np.from_dlpack(orderer), np.diff(ends), ends[:-1], flat)


def origins(selection: Selection, texts: Sequence[int], systems: Sequence[str]) -> list[Origin]:
    rows = selection.session.rows(_PROVENANCE, **_parameters(selection, texts, systems))
    by_system = {system: Origin(*counts) for system, *counts in rows}
    return [by_system.get(system, Origin()) for system in range(len(systems))]
