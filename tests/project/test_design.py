"""What the design promises to contributors."""

import ast
import itertools
import re
from typing import NamedTuple

import pytest

from corpusdb.coherence import features, layers
from corpusdb.coherence.features.feature import Feature
from corpusdb.model import NEXT, Fact, Mention, Text, Unit
from corpusdb.store.digests import id_digest, text_digest

import brute
from helpers import ROOT, jsonl

SQL = re.compile(
    r"\bSELECT\b.*\bFROM\b|\b(INSERT INTO|DELETE FROM|CASE WHEN|IS (NOT )?NULL|GROUP BY)\b|\bbase_[a-z]", re.S
)


def test_no_sql_stands_above_the_store():
    found = []
    for path in (ROOT / "corpusdb").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            is_code = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
            if is_code and "store" not in path.parts[-2:] and SQL.search(node.value):
                found.append(f"{path.name}:{node.lineno}")
    assert found == []


def growth(text):
    """How many characters longer a sentence is than the one before it, if it is longer."""
    return [[max(0, len(b) - len(a)) for b in text.sentences] for a in text.sentences]


@pytest.mark.slow
def test_a_new_feature_is_one_definition_and_one_entry_in_the_list(db, monkeypatch):
    monkeypatch.setitem(features.FEATURES, "growth", Feature("growth", NEXT, (layers.SENTENCES,), growth))
    records = []
    for at in range(15):  # people put these sentences from the longest to the shortest, but for the last two
        lengths = [20 + at, 12, 9 - at % 3, 4, 2]
        units = [{"id": str(unit), "sentence": "abcde"[(unit + at) % 5] * n} for unit, n in enumerate(lengths)]
        records.append({"id": f"t{at}", "units": units, "orderings": {"A": list("01234"), "B": list("01243")}})
    db.ingest(jsonl(*records), "c")

    # With the longest first, A's is the only ordering without growth. B's grows by 2.
    def rate(record):
        lengths = [len(unit["sentence"]) for unit in record["units"]]
        scores = {
            order: sum(max(0, lengths[b] - lengths[a]) for a, b in itertools.pairwise(order))
            for order in brute.space(range(5), 0)
        }
        return brute.mean(brute.rate(brute.classify(scores, order)) for order in ((0, 1, 2, 3, 4), (0, 1, 2, 4, 3)))

    assert db.compare("c", metrics="growth").metrics[0].average_rate == pytest.approx(brute.mean(map(rate, records)))
    assert db.agreement("c", metrics="growth").conditions[1].tau == pytest.approx((1 + 0.8) / 2)
    assert db.order("c", "t0", metrics="growth", start="free").orderings[0].units == list("01234")
    assert [step.adds for step in db.show("c", "t0", metrics="growth", orderer="B").metrics[0].steps][-1] == [2]
    learnt = db.fit("c", "learnt", features="growth")
    assert "growth" in learnt.formula and "-" not in learnt.formula
    assert db.order("c", "t0", metrics="learnt").orderings[0].units == list("01234")


TEXT = Text(
    "t",
    (
        Unit("b", ("ann", "boat"), Fact("rows", ("ann", "boat")), "Ann rows.", (Mention("ann", "S", "Ann"),)),
        Unit("a", ("boat",), Fact("leaks", ("boat",)), "Ça coule.", (Mention("boat", "O"),)),
    ),
    first="b",
    meta='{"genre": "tale"}',
)


def test_digests_are_those_that_released_databases_hold():
    released = {
        "text": 7109698496083095166,
        "ids": 8708925340724267151,
        "cf": 8504371178856298853,
        "focus": 53222242313328150,
        "roles": 4825534532241141303,
        "facts": 6417084511095764555,
    }
    found = layers.digests(TEXT) | {"text": text_digest(TEXT), "ids": id_digest(TEXT)}
    assert {name: found[name] for name in released} == released


def test_a_new_field_of_a_value_changes_no_digest():
    class LaterMention(NamedTuple):
        entity: str
        role: str | None
        form: str | None
        start: int | None
        head: int = 0

    units = tuple(unit._replace(mentions=tuple(LaterMention(*m) for m in unit.mentions)) for unit in TEXT.units)
    later = TEXT._replace(units=units)
    assert (text_digest(later), layers.digests(later)) == (text_digest(TEXT), layers.digests(TEXT))
