"""The named queries of `compare`, run together so that each text's rates are worked out once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from corpusdb.store.selection import Selection

if TYPE_CHECKING:
    import pyarrow

_PAIRS = "FROM pair_signs ORDER BY list_position($metrics::VARCHAR[], a), list_position($metrics::VARCHAR[], b)"
_BY_TEXT = """SELECT corpus, text, units, metric, method, rate, text_id,
                     if(rate = 0 OR method = 'bound', rate_high, NULL) AS at_most
              FROM text_rates ORDER BY corpus, text, list_position($metrics::VARCHAR[], metric)"""
# A text opens with its first unit's sentence, or else with that unit's predicate and CF list.
_OPENINGS = """SELECT text_id, name AS text, units, sentence, predicate, if(sentence IS NULL, cf, NULL) AS cf
               FROM base_texts JOIN base_units USING (text_id)
                    LEFT JOIN base_facts USING (text_id, unit) LEFT JOIN base_cf_lists USING (text_id, unit)
               WHERE corpus_id = $corpus AND position = 1"""


class Aggregates(NamedTuple):
    """The rows of `average_rates`, `pair_signs` and `text_rates`, in the order of the texts and the metrics."""

    averages: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    by_text: "pyarrow.Table"


def aggregates(selection: Selection, subjects: Sequence[str]) -> Aggregates:
    """Only the `subjects` are set against the later metrics."""
    session, parameters = selection.session, selection.parameters | {"subjects": list(subjects)}
    with session.storing("staged_rates", parameters):
        return Aggregates(
            session.query("average_rates", parameters),
            session.query("pair_signs", parameters, _PAIRS),
            session.select("text_rates", parameters, _BY_TEXT).to_arrow_table(),
        )


def openings(selection: Selection) -> "pyarrow.Table":
    """Every text of the corpus, with what is known of its first unit."""
    return selection.session.arrow(_OPENINGS, corpus=selection.corpus.id)
