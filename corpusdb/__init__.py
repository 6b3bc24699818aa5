"""corpusdb: which metric of coherence explains how people order sentences, and how far they agree.

The names in `__all__` are the public interface. Everything else may change between releases.
"""

from corpusdb.coherence.centering.transitions import Transition
from corpusdb.coherence.features.scorer import Scorer
from corpusdb.command.result import Result
from corpusdb.database import Database, connect
from corpusdb.errors import CorpusDBError, DatabaseError, InputError, LimitError, NotFoundError, UsageError
from corpusdb.functional import BestOrders, Classification, best_orders, classify, kendall_tau, transitions
from corpusdb.version import __version__

__all__ = [
    "BestOrders",
    "Classification",
    "CorpusDBError",
    "Database",
    "DatabaseError",
    "InputError",
    "LimitError",
    "NotFoundError",
    "Result",
    "Scorer",
    "Transition",
    "UsageError",
    "__version__",
    "best_orders",
    "classify",
    "connect",
    "kendall_tau",
    "transitions",
]
