"""What the τ of a reference with a metric or with the random baseline is computed from.

The named query `source_taus` gives the same values, but holds those of all texts in memory at once.
"""

from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.store import corpora
from corpusdb.store.parameters import execute
from corpusdb.store.selection import Selection

_MEAN_SIGNS = """
    WITH spaces AS (
        SELECT row, text_id, if($start = 'fixed', units[1], NULL) AS first
        FROM (SELECT unnest(range(len(texts))) AS row, unnest(texts) AS text_id, unnest(orderers) AS orderer_id
              FROM (SELECT $texts::INTEGER[] AS texts, $orderers::INTEGER[] AS orderers))
        JOIN base_orderings USING (text_id, orderer_id)
    ),
    sources AS (
        SELECT text_id, first, list_position($metrics::VARCHAR[], m.name) - 1 AS source, mean_signs
        FROM base_best_orders JOIN base_metrics m USING (metric_id)
        WHERE m.is_current AND list_contains($metrics::VARCHAR[], m.name)
        UNION ALL
        SELECT text_id, first, len($metrics::VARCHAR[]), mean_signs
        FROM base_baselines WHERE random_orders = $draws AND seed = if($draws = 0, 0, $seed)
    )
    SELECT row, source, mean_signs
    FROM sources x JOIN spaces s ON x.text_id = s.text_id AND x.first IS NOT DISTINCT FROM s.first
    WHERE x.text_id BETWEEN $lowest AND $highest"""


def mean_signs(selection: Selection, texts: Sequence[int], orderers: Sequence[int], units: int) -> Array:
    """2 P(a before b) - 1 as [text, source, pair], for the metrics and then RB. What is not stored is NaN.

    The texts have that many `units`. Each one's search space is that of the reference by its entry in `orderers`.
    """
    parameters = {name: selection.parameters[name] for name in ("start", "metrics", "draws", "seed")}
    parameters |= {"texts": corpora.id_list(texts), "orderers": corpora.id_list(orderers)}
    parameters |= {"lowest": min(texts), "highest": max(texts)}
    table = execute(selection.session.connection, _MEAN_SIGNS, parameters).to_arrow_table()
    found: Array = np.full((len(texts), len(parameters["metrics"]) + 1, units * (units - 1) // 2), np.nan)
    if len(table):
        rows, sources, lists = (column.combine_chunks() for column in table.columns)
        cells = np.from_dlpack(rows).astype(int), np.from_dlpack(sources).astype(int)
        found[cells] = np.from_dlpack(lists.values).reshape(len(table), -1)
    return found
