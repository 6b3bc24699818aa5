"""The log, undo, renaming, purging and dry runs."""

import csv
import gzip
import json
import os
import random
import shutil

import duckdb
import pytest

import corpusdb
from corpusdb.model import Ordering, PairScores, Rating, Relation
from corpusdb.store import changes, contents, corpora, undo
from corpusdb.store.schema import metadata

from helpers import AMPHORA, TORC, column, dump, jsonl, put, random_texts, text
from released import FOLDER

A = text("a", AMPHORA, {"E0": range(6), "E1": [0, 2, 1, 3, 4, 5]})
T = text("t", TORC, {"E0": range(4), "E1": [0, 2, 1, 3]})
WHO, SAID = "Zq7 Withdrawn", "kx9-said-in-confidence"


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    database = corpusdb.connect(folder / "small.duckdb")
    database.ingest(jsonl(A, T, name=folder / "in.jsonl"), "c")
    return database.path


@pytest.fixture
def small(db, small_file):
    shutil.copy(small_file, db.path)
    return db


def content(db):
    """Every row that `undo` must restore."""
    with duckdb.connect(str(db.path), read_only=True) as connection:
        return {table: connection.execute(f"FROM {table} ORDER BY ALL").fetchall() for table in undo.SLOTS}


def write(db, corpus="c", **what):
    with db._workspace.store.writing() as session:
        changes.apply(session, corpus, changes.Changes(corpora.get(session, corpus).centering, **what))


def test_undo_knows_every_table_of_a_corpus():
    others = {"base_metrics", "base_changes", "base_undo"}
    assert {name for name, table in metadata.tables.items() if not table.info.get("derived")} - others == {*undo.SLOTS}


def step(db, chance):
    """One random command, which may well be refused."""
    corpus, name, who = (
        chance.choice(column(db, "SELECT name FROM base_corpora ORDER BY 1") or "c"),
        chance.choice(["t000", "t001", "t002", "u"]),
        f"E{chance.randrange(3)}",
    )
    path = jsonl(*chance.sample(random_texts(3, chance.randint(0, 2), (3, 4), chance.randrange(3)), 2))
    actions = [
        lambda: db.ingest(path, chance.choice("cd"), update=True, yes=True),
        lambda: db.ingest(path, corpus, update=True, yes=True),
        lambda: db.ingest(path, corpus, replace=True, yes=True),
        lambda: db.remove(corpus, yes=True),
        lambda: db.remove(corpus, texts=name, yes=True),
        lambda: db.remove(corpus, orderers=who, yes=True),
        lambda: db.rename(corpus, chance.choice("cde")),
        lambda: db.rename(corpus, chance.choice(["u", "t000"]), text=name),
        lambda: db.rename(corpus, chance.choice(["E2", "E0"]), orderer=who),
        lambda: db.order_all(corpus, "system", start="free", update=True),
    ]
    chance.choice(actions)()


def test_any_sequence_of_changes_undone_gives_the_earlier_rows_and_exports(small):
    def state():
        return content(small), [
            small.export(name).content for name in column(small, "SELECT DISTINCT corpus FROM texts ORDER BY 1")
        ]

    chance, earlier, now = random.Random(0), [], state()
    for _ in range(16):
        if earlier and chance.random() < 0.1:
            small.undo()
            now = earlier.pop()
            assert state() == now
            continue
        try:
            step(small, chance)
        except corpusdb.CorpusDBError:
            continue
        if (after := state()) != now:
            earlier.append(now)
            now = after
        assert column(small, "SELECT count(*) FROM history WHERE NOT undone") == [len(earlier) + 1]
    assert len(earlier) > 3
    while earlier:
        small.undo()
        assert state() == earlier.pop()
    assert small.check().ok
    small.undo()
    assert not any(content(small).values())
    with pytest.raises(corpusdb.NotFoundError, match="no change to undo"):
        small.undo()


def test_the_log_says_what_each_change_did(small, run):
    small.ingest(jsonl(A, T), "c")  # changes nothing
    changed = text("t", [*TORC[:3], ["x"]], {"E1": [0, 3, 2, 1], "E2": range(4)})
    small.ingest(jsonl(changed, text("new", TORC), name="more.jsonl"), "c", update=True, yes=True)
    small.remove("c", texts="a", yes=True)
    assert "Restored: 1 text and 2 orderings" in run("undo").stdout
    removal, update, first = json.loads(run("log", "--format", "json").stdout)["changes"]
    assert (first["added"], first["orderers"]) == ({"corpora": 1, "texts": 2, "orderings": 4}, ["E0", "E1"])
    assert (update["command"], update["files"], update["orderers"]) == ("ingest --update", ["more.jsonl"], ["E1", "E2"])
    assert update["added"] == update["changed"] == {"texts": 1, "orderings": 1} and update["removed"] == {}
    assert removal["undone"] and "remove --text a" in " ".join(run("log", "c").stdout.split())
    assert column(small, "SELECT (changed ->> 'texts')::INT FROM history ORDER BY change") == [None, 1, None]


def test_ratings_scores_and_relations_are_restored_bit_for_bit(small, run):
    with small._workspace.store.reading() as session:
        [torc] = contents.load_texts(session, [2]).values()
    related = torc._replace(relations=(Relation("0", "1", 'it\'s "why"\0'),))
    scores = [PairScores("t", "mine", "next", [0.1 * n for n in range(16)])]
    write(small, texts=[(related, None)], scores=scores, ratings=[Rating("t", "R", "", 1 / 3)], command="ingest")
    before = content(small)
    for which in (["--orderer", "R"], ["--text", "t"], []):
        assert "1 rating" in run("remove", "c", *which, code=1).stderr
        run("remove", "c", *which, "--yes")
        assert content(small)["base_ratings"] == []
        small.undo()
        assert content(small) == before
    small.rename("c", "S", orderer="R")
    assert column(small, "SELECT rater FROM ratings") == ["S"]


def test_the_transactions_of_one_run_are_one_change(small):
    before = content(small)
    for name, size, value in [("t", 4, 1.0), ("a", 6, 1.0), ("t", 4, 2.0)]:
        write(small, scores=[PairScores(name, "mine", "next", [value] * size**2)], command="annotate", run="once")
    assert small.undo().change.added == {"pair_scores": 2} and content(small) == before


def test_one_corpus_is_undone_without_disturbing_another(small):
    before = small.export("c").content
    small.remove("c", yes=True)
    small.ingest(jsonl(*random_texts(3, 3)), "d")
    other = small.export("d").content
    small.rename("d", "c")
    small.ingest(jsonl(T), "e")
    assert [small.undo("c").change.command for _ in range(2)] == ["rename d --to c", "remove"]
    assert (small.export("c").content, small.export("d").content) == (before, other) and small.check().ok
    small.rename("c", "f"), small.rename("d", "c")
    with pytest.raises(corpusdb.InputError, match="Another corpus is now called 'c'"):
        small.undo("f")


def test_what_undo_keeps_grows_with_the_change_and_not_with_the_corpus(db):
    kept = "SELECT count(saved) FROM base_undo"
    records = random_texts(200, 2)
    db.ingest(jsonl(*records), "c")
    db.ingest(jsonl(*random_texts(200, 2), text("new", TORC)), "c", replace=True)
    assert column(db, kept) == [0]
    records[0]["units"][0]["sentence"] = "Corrected."
    db.ingest(jsonl(*records), "c", update=True, yes=True)
    assert column(db, kept)[0] < 10


def test_a_renamed_corpus_equals_one_that_always_had_those_names(small):
    small.score("c")
    small.rename("c", "P", orderer="E1"), small.rename("c", "torc", text="t"), small.rename("c", "d")
    assert small.check().ok and small.score("d").computed["counts"] == 0
    twin = corpusdb.connect("twin.duckdb")
    records = [
        record | {"orderings": dict(zip(["E0", "P"], record["orderings"].values(), strict=True))}
        for record in (A, T | {"id": "torc"})
    ]
    twin.ingest(jsonl(*records), "d")
    assert small.agreement("d").to_dict() == twin.agreement("d").to_dict()


def test_a_name_that_would_confuse_is_refused(small, run):
    small.rename("c", "P", orderer="E1")
    for arguments, message in [
        ("--to c", "exists already"),
        ("--text t --to a", "exists already"),
        ("--text tt --to b", "no text 'tt'"),
        ("--orderer E0 --to P", "exists already"),
        ("--orderer E0 --to E1", "former name of the orderer 'P'"),
        ("--orderer E0 --to M.KP", "reserved"),
        ("--orderer original --to x", "keeps that name"),
    ]:
        assert message in run("rename", "c", *arguments.split(), code=1).stderr


def test_a_sheet_that_is_out_comes_back_after_renaming(small):
    small.remove("c", texts="a", yes=True)
    small.export("c", "sheet.csv", blank=True, orderer="E0")
    small.rename("c", "u", text="t"), small.rename("c", "v", text="u"), small.rename("c", "P", orderer="E0")
    fill_in("sheet.csv")
    small.ingest("sheet.csv", "c", update=True, yes=True)
    assert column(small, "SELECT text || orderer FROM orderings WHERE kind = 'human' ORDER BY 1") == ["vE1", "vP"]


def fill_in(sheet):
    with open(sheet, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    with open(sheet, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"position": place} for place, row in enumerate(rows, 1))


@pytest.mark.parametrize("command", ["remove c", "remove c --orderer E1 --purge", "rename c --to d", "undo"])
def test_a_dry_run_says_what_would_change_and_leaves_the_bytes(small, run, command):
    before = small.path.read_bytes()
    said = run(*command.split(), "--dry-run").stdout
    assert (
        "Would" in said
        and "nothing was changed" in said
        and ("needs --yes" in " ".join(said.split())) == ("remove" in command)
    )
    assert small.path.read_bytes() == before and os.listdir() == ["corpus.duckdb"]


def test_a_dry_run_neither_makes_nor_upgrades_a_file(db):
    assert db.ingest(jsonl(T), "c", dry_run=True).dry_run and os.listdir() == ["in.jsonl"]
    old = put(db.path, gzip.decompress((FOLDER / "0001.duckdb.gz").read_bytes())).read_bytes()
    assert db.remove("facts", dry_run=True).texts
    with pytest.raises(corpusdb.NotFoundError):
        db.undo()
    assert db.path.read_bytes() == old and len(os.listdir()) == 2


def everything(db):
    """The file's bytes, and since DuckDB compresses strings, all its rows spelt out too."""
    with duckdb.connect(str(db.path), read_only=True) as connection:
        rows = [connection.execute(f"FROM {table}").fetchall() for table in metadata.tables]
    return db.path.read_bytes().lower() + repr(rows).lower().encode()


@pytest.mark.parametrize("since", ["renamed", "corpus removed", "undone"])
def test_a_purge_leaves_no_trace_whatever_happened_since(small, run, since):
    before, name = content(small), WHO
    answer = Ordering("t", WHO, ("0", "3", "2", "1"), note=SAID)
    given = {"orderers": {WHO: ("human", False)}, "command": "ingest", "files": ["back/zq7_withdrawn.csv"]}
    write(small, orderings=[answer], ratings=[Rating("a", WHO, "", 4), Rating("a", "R", "", 2)], **given)
    write(small, orderings=[answer._replace(units=tuple("0312"))], removed_orderings=[("t", WHO)], **given)
    small.compare("c", metrics="M.NOCB")
    if since == "renamed":
        small.rename("c", name := "Zq7 later", orderer=WHO)
    elif since == "undone":
        small.undo(), small.undo()
    else:
        small.remove("c", yes=True)
    assert b"zq7" in everything(small)
    assert "for good" in run("remove", "c", "--orderer", name, "--purge", code=1).stderr
    small.path.chmod(0o600)
    small.remove("c", orderers=name, purge=True, yes=True)
    assert b"zq7" not in everything(small) and SAID.encode() not in everything(small)
    assert os.listdir() == ["corpus.duckdb"] and small.path.stat().st_mode & 0o777 == 0o600 and small.check().ok
    assert "the purge after it" in run("undo", code=1).stderr
    for _ in range(column(small, "SELECT count(*) - 2 FROM history WHERE NOT undone")[0]):
        small.undo(yes=True)
    assert content(small) == before


def test_a_purge_keeps_all_else_and_names_where_the_person_still_is(db):
    put(db.path, gzip.decompress((FOLDER / "0001.duckdb.gz").read_bytes()))
    [(corpus, who)] = [
        row.values()
        for row in db.sql("SELECT corpus, orderer FROM orderings WHERE kind = 'human' ORDER BY ALL LIMIT 1").rows
    ]
    db.ingest(jsonl(text("t", TORC, {who: range(4)})), "other")
    with duckdb.connect(str(db.path)) as connection:
        connection.execute(
            "CREATE TABLE mine AS SELECT 2::HUGEINT ** 70 AS n, 'a'::ENUM('a') AS e; CREATE VIEW my AS FROM mine"
        )
    twin = corpusdb.connect(shutil.copy(db.path, "twin.duckdb"))
    twin.remove(corpus, orderers=who, yes=True)
    result = db.remove(corpus, orderers=who, purge=True, yes=True)
    assert dump(db) == dump(twin) and db.sql("FROM my").rows == twin.sql("FROM my").rows
    assert result.backups == [f"{db.path}.0001.backup"] and any("'other' has someone" in w for w in result.warnings)
    db.ingest(jsonl({"id": "t", "orderings": {"late": list("0123")}}), "other")
    assert db.remove("other", orderers="late", purge=True, yes=True).backups == []


def test_a_whole_corpus_can_be_purged(small):
    before = content(small)
    small.ingest(jsonl(text("t", [[SAID], [SAID]], {WHO: range(2)})), "d")
    small.remove("d", yes=True)
    small.remove("d", purge=True, yes=True)
    assert content(small) == before and b"zq7" not in everything(small) and SAID.encode() not in everything(small)
