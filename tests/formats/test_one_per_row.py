"""The quick way through a table must give what the general one gives."""

import csv
import json
import random

import pytest
from reading import merged

from corpusdb import InputError
from corpusdb.formats.records import one_per_row

from helpers import put

SENTENCES = [["Ann rows.", "It's late."]] * 6 + [[" Ann rows. ", "'=1"], ["1. Boil.", "2. Eat."], ["A.", ""], ["A.", 2]]
SENTENCES += ["Ann rows. She rests.", "['A b.', 'C d.']", "NA", ["One.", "Two.", "Three."]]
OTHERS = {"genre": ["tale", "Tale", "", None], "year": [1999, 2.5, "007"], "tags": ["x", "y", ["x"]]}


def table(chance):
    others = chance.sample(list(OTHERS), chance.randint(0, 2))
    has_id, has_ordering = chance.random() < 0.7, chance.random() < 0.5
    for number in range(chance.randint(1, 4)):
        row = {"id": f"t{number}"} if has_id else {}
        row |= {"sentences": chance.choice(SENTENCES)} | {name: chance.choice(OTHERS[name]) for name in others}
        yield row | {"ordering": chance.choice([[1, 0], "0 1", [[0, 1]], "7"])} if has_ordering else row


def outcome(file, options):
    try:
        merge = merged(file, orderer="m", **options)
    except InputError as error:
        return str(error)
    intake = merge.intake
    return merge.changes, intake.texts, intake.doubts, intake.left_out, [str(one) for one in intake.skipped]


@pytest.mark.parametrize("options", [{}, {"skip_bad": True}, {"split": "2"}])
def test_both_ways_read_alike(options, monkeypatch):
    chance, files = random.Random(0), []
    for number in range(60):
        rows = list(table(chance))
        files += [put(f"{number}.jsonl", "\n".join(map(json.dumps, rows))), f"{number}.csv"]
        with open(files[-1], "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0], *map(dict.values, rows)])
    calls, read = [], one_per_row.read
    monkeypatch.setattr(one_per_row, "read", lambda *arguments: calls.append(read(*arguments)))
    quick = [outcome(file, options) for file in files]
    monkeypatch.setattr(one_per_row, "fits", lambda *_: False)
    assert quick == [outcome(file, options) for file in files] and len(calls) > 30
