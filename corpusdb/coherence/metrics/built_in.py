"""The metrics of the papers, and the names that no other metric or orderer can have."""

from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import InputError
from corpusdb.model import EXP, ORIGINAL, RB
from corpusdb.words import quoted

_FORMULAS = {
    "M.NOCB": "nocb",
    "M.CHEAP": "cheapness",
    "M.KP": "nocb + cheapness + coherence + salience",
    "M.BFP": "-continue, -retain, -smooth_shift, -rough_shift",
    "PF.NOCB": "page_focus, nocb",
    "PF.KP": "page_focus, nocb + cheapness + coherence + salience",
    "PF.BFP": "page_focus, -continue, -retain, -smooth_shift, -rough_shift",
}
BUILT_IN = {name: Metric(name, parse_formula(formula)) for name, formula in _FORMULAS.items()}
RESERVED = frozenset({ORIGINAL, EXP, RB, *BUILT_IN})

# What a study falls back on for a corpus without CF lists, as far as the corpus supports them.
FOR_PLAIN_TEXT = [Metric(formula, parse_formula(formula)) for formula in ("-word_overlap", "-cosine", "surprisal")]


def check_metric_name(name: str) -> None:
    if not name.strip() or name != name.strip() or "=" in name or name[0] == "@" or not name.isprintable():
        raise InputError(f"{quoted(name)} cannot name a metric. Use printable text without '=' or a first '@'.")
    if name in RESERVED or name == "all" or name.upper() in BUILT_IN:
        raise InputError(f"The name {name!r} is reserved. Give your metric another.")
