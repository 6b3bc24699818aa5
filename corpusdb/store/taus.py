"""The τ of references with each other and with metrics, as arrays."""

from collections.abc import Sequence
from typing import Any

from corpusdb.store.selection import Selection

# Rows follow the texts' own ids, so that resampling them owes nothing to the order of ingest.
_EXPERT_PAIRS = """
    SELECT text_id, tau, list_position($panel::VARCHAR[], a) - 1 AS a, list_position($panel::VARCHAR[], b) - 1 AS b
    FROM expert_pairs WHERE takes_part AND NOT anonymous ORDER BY text, a, b"""
_WITH_RANDOM = """
    SELECT text_id, list_position($panel::VARCHAR[], orderer) - 1 AS expert, tau
    FROM source_taus WHERE list_contains($panel::VARCHAR[], orderer)"""
_CELLS = "SELECT tau FROM anova_cells ORDER BY text, list_position($conditions::VARCHAR[], condition)"


def expert_pairs(selection: Selection, experts: Sequence[str]) -> dict[str, Any]:
    """The columns text_id, tau, and a and b as places in `experts`."""
    return selection.session.columns("expert_pairs", selection.parameters | {"panel": list(experts)}, _EXPERT_PAIRS)


def with_random(selection: Selection, experts: Sequence[str]) -> dict[str, Any]:
    """The columns text_id, expert as a place in `experts`, and tau with RB."""
    parameters = selection.parameters | {"panel": list(experts), "metrics": []}
    return selection.session.columns("source_taus", parameters, _WITH_RANDOM)


def anova_cells(selection: Selection, conditions: Sequence[str], without: Sequence[str]) -> Any:
    """A row per text and a column per condition."""
    parameters = selection.parameters | {"without": list(without), "conditions": list(conditions)}
    return selection.session.columns("anova_cells", parameters, _CELLS)["tau"].reshape(-1, len(conditions))
