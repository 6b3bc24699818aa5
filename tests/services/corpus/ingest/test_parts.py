"""A large ingest is taken in parts, and must give what a single merge gives."""

import json
import os
import random
import tempfile

import pytest

import corpusdb
from corpusdb import InputError
from corpusdb.coherence import layers
from corpusdb.model import Text, Unit
from corpusdb.services.corpus.export import writing
from corpusdb.services.corpus.ingest import parts
from corpusdb.store import digests
from corpusdb.store.shelf import Shelf

from helpers import jsonl, put

TABLES = ("base_texts", "base_units", "base_layers", "base_cf_lists", "base_orderings", "base_orderers", "base_ratings")


def story(name, **more):
    return {"id": name, "sentences": [f"{name} rows.", "She rests.", "It rains."], **more}


def part(prefix, **more):
    return [story(f"{prefix}{number}", **more) for number in range(3)]


ANNOTATED = {"id": "cf", "units": [{"cf": ["ann", "Ann"]}, {"cf": []}], "meta": {"genre": "Tale"}}
FAILING = {"orderings": {"m": ["0", "0"]}, "orderers": {"m": {"kind": "system"}}}
FIRST = [*part("a", genre="tale", **FAILING), ANNOTATED]
# For each input: the records of its files, and whether all go through the shelf.
INPUTS = {
    "apart": ([FIRST, part("b", orderings={"P": "2 1 0"}), part("c", rating=3)], True),
    "orderers alike": ([part("a", orderings={"p": "0 1 2"}), part("b", orderings={"P": "2 1 0"})], True),
    "about an earlier file": ([part("a"), [*part("b"), {"id": "a1", "rating": 4}]], False),
    "about a later file": ([[*part("a"), {"id": "b1", "orderings": {"P": "2 1 0"}}], part("b")], False),
    "ids alike": ([part("a"), part("A")], False),
    "repeated": ([part("a"), part("a")], False),
    "stored": ([part("a"), [*part("b"), story("old")]], False),
    "kind told later": ([part("a", orderings={"m": "2 1 0"}), part("b", **FAILING)], False),
    "faults in both": ([part("a", orderings={"P": "2 1"}), part("b", orderings={"P": "7"})], False),
}  # fmt: skip


def outcome(name, files, **options):
    db = corpusdb.connect(f"{name}.duckdb")
    db.ingest([story("old")], "c")
    try:
        receipt = json.loads(db.ingest(files, "c", **options).render("json"))
    except InputError as error:
        return str(error)
    rows = [db.sql(f"FROM {table} ORDER BY ALL").rows for table in TABLES]
    return receipt, rows, db.sql("SELECT added, changed, orderers FROM history ORDER BY change").rows


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("apart", {}),
        pytest.param("apart", {"prefix": "x-", "unordered": True}, marks=pytest.mark.slow),
        *(pytest.param(name, {}, marks=pytest.mark.slow) for name in list(INPUTS)[1:]),
    ],
)
def test_parts_give_the_same_rows_and_messages(name, options, monkeypatch):
    contents, is_apart = INPUTS[name]
    files = [put(f"{at}.jsonl", "\n".join(map(json.dumps, records))) for at, records in enumerate(contents)]
    whole = outcome("whole", files, **options)
    loaded, load = [], Shelf.load
    monkeypatch.setattr(parts, "LEAST_TEXTS", 3)
    monkeypatch.setattr(Shelf, "load", lambda shelf, *rest: loaded.append(shelf.texts) or load(shelf, *rest))
    assert outcome("parts", files, **options) == whole
    if is_apart:
        assert loaded == [sum(map(len, contents))]


@pytest.mark.slow
def test_a_change_by_another_command_is_not_overlooked(db, monkeypatch):
    monkeypatch.setattr(parts, "LEAST_TEXTS", 3)
    put_on = Shelf.put

    def interrupted(shelf, *rows):
        put_on(shelf, *rows)
        db.ingest([story("a1")], "c")

    monkeypatch.setattr(Shelf, "put", interrupted)
    assert db.ingest(part("a"), "c").texts == {"added": 2, "updated": 0, "unchanged": 1, "removed": 0}


@pytest.mark.slow
def test_an_export_is_the_same_in_batches(demo, monkeypatch):
    def exports():
        return [demo.export("demo", to=to).content for to in ("jsonl", "csv")]

    whole = exports()
    monkeypatch.setattr(writing, "_AT_ONCE", 5)
    assert exports() == whole and whole[0].count("\n") > 5


def test_the_quick_digests_are_the_frozen_ones():
    chance = random.Random(0)

    def word():
        return "".join(chance.choices('ab1 %s"\\\n\0é😀', k=chance.randint(1, 4)))

    for _ in range(300):
        ids = tuple({word(): None for _ in range(chance.randint(1, 12))})
        sentences = [word() for _ in ids]
        about = [chance.choice([None, word()]) for _ in range(3)]
        units = tuple(Unit(unit, sentence=sentence) for unit, sentence in zip(ids, sentences, strict=True))
        text = Text(word(), units, chance.random() < 0.5, about[0], about[1], json.dumps({"a": word()}), about[2])
        expected = digests.text_digest(text), digests.id_digest(text), layers.digests(text)
        assert digests.of_bare_sentences(text, ids, sentences) == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has a file that is always full")
def test_a_full_temporary_folder_stops_only_an_ingest_that_needs_it(db, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b"))  # noqa: SIM115
    stories = jsonl(*({"id": f"t{n}", "sentences": ["One.", "Two."]} for n in range(4)))
    db.ingest(stories, "small")
    monkeypatch.setattr(parts, "LEAST_TEXTS", 3)
    with pytest.raises(corpusdb.InputError, match=r"temporary folder cannot hold the texts \(No space"):
        db.ingest(stories, "large")
    assert db.sql("SELECT DISTINCT corpus FROM texts").rows == [{"corpus": "small"}]
