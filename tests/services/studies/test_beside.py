"""`show` for a system: its ordering beside the reference."""

import pytest

import brute
from helpers import jsonl

SENTENCES = ["Ann untied the boat.", "She rowed out.", "The rain began.", "She came home."]


def test_each_run_stands_beside_the_nearest_reference_with_its_tau_or_its_raw_answer(db):
    people = {"A": [[0], [1], [2], [3]], "B": [[2], [0, 1]]}
    answers = {"1": "Sure: 2, 0, 1, 3", "2": "I can't help with that.", "3": [3, 1]}
    rows = [{"text": "t", "orderer": name, "ordering": ordering} for name, ordering in people.items()]
    rows += [{"text": "t", "orderer": "gpt", "kind": "system", "run": run, "ordering": a} for run, a in answers.items()]
    db.ingest(jsonl({"id": "t", "sentences": SENTENCES}, *rows), "c", partial=True)
    found = db.show("c", "t", orderer="gpt")
    first, refused, short = found.beside
    taus = {name: brute.tau_b([[2], [0], [1], [3]], ordering) for name, ordering in people.items()}
    assert first.taus == pytest.approx(taus) and (first.reference, first.reference_ordering) == ("B", ["2", ["0", "1"]])
    assert (refused.tau, refused.failure_cause, short.taus) == (None, "refusal", {"A": -1})
    assert found.tau == pytest.approx((brute.mean(taus.values()) - 1) / 2)
    assert [step.unit for step in found.units] == list("2013")
    printed = " ".join(str(found).split())
    assert "Raw answer: I can't help with that." in printed and "3 1: She rowed out. = 1: She rowed out." in printed
    assert db.show("c", "t", orderer="A").beside == []
