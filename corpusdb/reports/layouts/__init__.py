"""A document for each kind of finding."""

import importlib
from typing import Any

from corpusdb.reports.document import Document

# By the finding's class. A layout is imported only when it is needed, and with it the service behind it.
_LAYOUTS = {
    "Comparison": "compare.comparison",
    "Insertion": "insertion.insertion",
    "Grouped": "groups.grouped",
    "Agreement": "agreement.agreement",
    "Evaluation": "evaluate.evaluation",
    "Fitted": "fit.fitted",
    "MetricList": "fit.metric_list",
    "Explained": "explain.explained",
    "Ordered": "order.ordered",
    "OrderedAll": "order.ordered_all",
    "Listed": "corpora.listed",
    "Profile": "corpora.profile",
    "Rows": "answers.rows",
    "QueryList": "answers.query_list",
    "Ingested": "ingested.ingested",
    "Removed": "receipts.removed",
    "Exported": "exported.exported",
    "Scored": "scored.scored",
    "Checked": "receipts.checked",
    "Upgraded": "receipts.upgraded",
    "Overview": "reported.reported",
    "Annotated": "annotated.annotated",
    "FeatureAdded": "annotated.feature_added",
    "Consensus": "consensus.consensus",
    "Correlations": "correlate.correlations",
    "History": "history.history",
    "Undone": "history.undone",
    "Renamed": "history.renamed",
    "Demo": "demo.demo",
}


def lay_out(finding: Any) -> Document:
    module, function = _LAYOUTS[type(finding).__name__].split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)(finding)
