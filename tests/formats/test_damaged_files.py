"""Random damage against every parser."""

import contextlib
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import EVERYTHING

import corpusdb
from corpusdb.coherence import layers
from corpusdb.coherence.features.precedence import PRECEDENCE, Precedence
from corpusdb.coherence.metrics import files as metric_files
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.formats import FORMATS, names
from corpusdb.formats.intake import Intake
from corpusdb.formats.reading import read_source
from corpusdb.formats.source import Source
from corpusdb.model import Fact
from corpusdb.services.corpus.ingest.merging import Merge, StoredCorpus
from corpusdb.store.metrics import from_definition, to_definition

from helpers import SAMPLES

SPLINTERS = [
    *(bytes([byte]) for byte in b'\n\t ,;|"()[]{}<>-_#*=:.01\x00\xff\r\\'), b"", b"\n\n", b"null", b"true", b"1e999",
    b"[]", b"{}", b"99999999999", b"[1/2]", b"Entity=", b"Bridge=<", b"# newdoc\n", b"#end document\n", b"&x;",
    "\u00a0\u0663\ufeff".encode(),
]  # fmt: skip
PARAMETERS = [
    {},
    {"unit": "clause", "realisation": "indirect"},
    {"split": "2", "rank": "linear"},
    {"split": "paragraph"},
]


def damaged(data, chance):
    for _ in range(chance.randint(1, 4)):
        at, lines = chance.randrange(len(data) + 1), data.splitlines(keepends=True) or [b""]
        line = chance.randrange(len(lines))
        data = chance.choice(
            [
                data[:at] + chance.choice(SPLINTERS) + data[at + chance.choice([0, 1, 1, 3, 9]) :],
                data[:at] + chance.choice(SPLINTERS) + data[at + 1 :],
                b"".join(lines[:line] + chance.choices(lines, k=chance.randint(0, 2)) + lines[line + 1 :]),
                data[:at] if chance.random() < 0.3 else data[at:] if chance.random() < 0.1 else data,
            ]
        )
    return data


def fuzz(data, seed):
    """Whether damaged input was read. Anything but our own error, with its place, escapes."""
    chance = random.Random(seed)
    intake = Intake(chance.choice(PARAMETERS) if seed % 2 else {}, skip_bad=seed % 5 == 0)
    try:
        with intake.record("file", "f"):
            read_source(
                Source("f", damaged(data, chance)), intake, chance.choice(list(FORMATS)) if seed % 7 == 0 else None
            )
        for found, _ in Merge(intake, StoredCorpus()).changes.texts:
            assert found.id and all(found.unit_ids) and layers.digests(found)
    except corpusdb.InputError as error:
        assert error.file
        return False
    return bool(intake.texts or intake.orderings)


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
def test_a_damaged_file_gives_a_corpus_or_our_own_error(sample):
    outcomes = {fuzz((SAMPLES / sample).read_bytes(), seed) for seed in range(150 if "xlsx" in sample else 600)}
    assert outcomes == {True, False}


RECORDS = {
    "texts": b"id,sentences,year,rating,orderer,ordering,shown\nt,\"['A b', 'C']\",1.5,2,P,\"[1, 0]\",C|A b\n",
    "pairs": b"text,unit,feature,a,b,next,relation\nt,0,,,,,\nt,1,,,,,\nt,,f,0,1,0.5,\nt,,,1,0,,cause\n",
    "places": b"id,sentences,orderer,Rank1,Rank2\nt,It rains. Boats wait.,P,1,0\n",
    "ranks": b'{"id": "t", "sentences": ["A", "B"]}\n{"orderer": "P", "t_0": 2, "t_1": 1}\n',
    "array": json.dumps([EVERYTHING], indent=1).encode(),
}


@pytest.mark.parametrize("sample", RECORDS)
def test_damaged_records_give_a_corpus_or_our_own_error(sample):
    assert {fuzz(RECORDS[sample], seed) for seed in range(400)} == {True, False}


@pytest.mark.slow
def test_a_damaged_metric_file_gives_a_metric_or_our_own_error(tmp_path):
    table = Precedence({"a": 1, "b": -2}, {("a", "b"): 3})
    metric = Metric("m", parse_formula("2*nocb + precedence"), (PRECEDENCE.learnt(table),), "c", frozenset({1, 255}))
    path = tmp_path / "m.json"
    path.write_text(sound := metric_files.to_file(metric))
    assert metric_files.from_file(str(path), None) == metric
    for seed in range(1500):
        path.write_bytes(damaged(sound.encode(), random.Random(seed)))
        with contextlib.suppress(corpusdb.InputError):
            found = metric_files.from_file(str(path), None)
            assert from_definition(to_definition(found)) == found


NAMES = st.text(st.sampled_from('ab |,()[]"?\n'), min_size=1).map(str.strip).filter(bool)


@given(NAMES, st.lists(NAMES, max_size=4))
def test_any_names_survive_being_spelt_in_a_cell(predicate, items):
    assert names.parse_cf(names.spell_cf(items)) == items
    assert names.parse_ordering(names.spell_ordering(items)) == tuple(items)
    assert names.parse_fact(names.spell_fact(fact := Fact(predicate, tuple(items)))) == fact


@pytest.mark.slow
@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(["nocb", "shared", "x", "+", "-", "*", ",", " ", "2", "0", "(", ")", '"', "|"])).map(
        "".join
    )
)
def test_a_typed_formula_or_cell_is_read_or_refused(typed):
    with contextlib.suppress(corpusdb.InputError):
        parts = parse_formula(typed)
        assert parse_formula(Metric("m", parts).formula) == parts
    for parse in (names.parse_cf, names.parse_fact, names.parse_ordering):
        with contextlib.suppress(corpusdb.InputError):
            assert "" not in parse(typed)
