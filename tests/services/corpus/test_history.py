"""The log, undo, redo, renaming and dry runs."""

import csv
import gzip
import json
import os
import random

import pytest

import corpusdb
from corpusdb.judgements import RATINGS, Judgement, Side
from corpusdb.model import PairScores, Relation
from corpusdb.store import contents

from changing import A, T, content, write
from helpers import AMPHORA, TORC, column, jsonl, put, random_texts, text
from released import FOLDER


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


@pytest.mark.slow
def test_any_sequence_of_changes_undone_and_redone_gives_the_earlier_rows_and_exports(small):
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
    for before in reversed(earlier):
        small.undo()
        assert state() == before
    small.undo()
    assert not any(content(small).values())
    with pytest.raises(corpusdb.NotFoundError, match="no change to undo"):
        small.undo()
    for after in [*earlier, now]:
        small.redo()
        assert state() == after
    assert small.check().ok


@pytest.mark.slow
def test_the_log_says_what_each_change_did(small, run):
    small.ingest(jsonl(A, T), "c")  # changes nothing
    changed = text("t", [*TORC[:3], ["x"]], {"E1": [0, 3, 2, 1], "E2": range(4)})
    small.ingest(jsonl(changed, text("new", [["y"], ["y"]]), name="more.jsonl"), "c", update=True, yes=True)
    small.remove("c", texts="a", yes=True)
    assert "Restored: 1 text and 2 orderings" in run("undo").stdout
    removal, update, first = json.loads(run("log", "--format", "json").stdout)["changes"]
    assert (first["added"], first["orderers"]) == ({"corpora": 1, "texts": 2, "orderings": 4}, ["E0", "E1"])
    assert (update["command"], update["files"], update["orderers"]) == ("ingest --update", ["more.jsonl"], ["E1", "E2"])
    assert update["added"] == update["changed"] == {"texts": 1, "orderings": 1} and update["removed"] == {}
    assert removal["undone"] and "remove --text a" in " ".join(run("log", "c").stdout.split())
    assert column(small, "SELECT (changed ->> 'texts')::INT FROM history ORDER BY change") == [None, 1, None]


@pytest.mark.slow
def test_ratings_scores_and_relations_are_restored_bit_for_bit(small, run):
    with small._workspace.store.reading() as session:
        [torc] = contents.load_texts(session, [2]).values()
    related = torc._replace(relations=(Relation("0", "1", 'it\'s "why"\0'),))
    scores = [PairScores("t", "mine", "next", [0.1 * n for n in range(16)])]
    rating = Judgement(RATINGS, "t", "R", "", 1 / 3, (Side("original", related.unit_ids),))
    write(small, texts=[(related, None)], scores=scores, judgements=[rating], command="ingest")
    before = content(small)
    for which in (["--orderer", "R"], ["--text", "t"], []):
        assert "1 rating" in run("remove", "c", *which, code=1).stderr
        run("remove", "c", *which, "--yes")
        assert content(small)["base_ratings"] == []
        small.undo()
        assert content(small) == before
    small.rename("c", "S", orderer="R")
    assert column(small, "SELECT rater FROM ratings") == ["S"]


@pytest.mark.slow
def test_the_transactions_of_one_run_are_one_change(small):
    before = content(small)
    for name, size, value in [("t", 4, 1.0), ("a", 6, 1.0), ("t", 4, 2.0)]:
        write(small, scores=[PairScores(name, "mine", "next", [value] * size**2)], command="annotate", run="once")
    assert small.undo().change.added == {"pair_scores": 2} and content(small) == before


@pytest.mark.slow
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


@pytest.mark.slow
def test_what_undo_keeps_grows_with_the_change_and_not_with_the_corpus(db):
    kept = "SELECT count(saved) FROM base_undo"
    records = random_texts(200, 2)
    db.ingest(jsonl(*records), "c")
    db.ingest(jsonl(*random_texts(200, 2), text("new", TORC)), "c", replace=True)
    assert column(db, kept) == [0]
    records[0]["units"][0]["sentence"] = "Corrected."
    db.ingest(jsonl(*records), "c", update=True, yes=True)
    assert column(db, kept)[0] < 10


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
    said = run(*command.split(), "--dry-run").output
    assert (
        "Would" in said
        and "nothing was changed" in said
        and ("needs --yes" in " ".join(said.split())) == ("remove" in command)
    )
    assert small.path.read_bytes() == before and os.listdir() == ["corpus.duckdb"]


@pytest.mark.slow
def test_a_dry_run_neither_makes_nor_upgrades_a_file(db):
    assert db.ingest(jsonl(T), "c", dry_run=True).dry_run and os.listdir() == ["in.jsonl"]
    old = put(db.path, gzip.decompress((FOLDER / "0001.duckdb.gz").read_bytes())).read_bytes()
    assert db.remove("facts", dry_run=True).texts
    with pytest.raises(corpusdb.NotFoundError):
        db.undo()
    assert db.path.read_bytes() == old and len(os.listdir()) == 2


@pytest.mark.slow
def test_redo_gives_back_what_undo_took_out_and_keeps_the_history_small(small, run):
    kept = "SELECT count(saved) FROM base_undo"
    before = content(small)
    assert "`redo` brings it back" in " ".join(run("undo").stdout.split())
    assert not any(content(small).values())
    assert "Added again: the corpus, 2 texts and 4 orderings" in run("redo", "c").stdout
    assert content(small) == before and column(small, kept) == [0] and not small.log().changes[0].undone
    assert "no change to redo" in run("redo", code=1).stderr


@pytest.mark.slow
def test_a_change_is_redone_on_top_of_others_that_it_does_not_touch(small):
    small.ingest([{"id": "t", "orderings": {"P": list("0321")}}], "c")
    small.undo()
    small.ingest([{"id": "t", "orderings": {"Q": list("0132")}}, text("new", TORC)], "c")
    before = content(small)
    with pytest.raises(corpusdb.InputError, match="on top of 1 later change"):
        small.redo()
    small.redo(yes=True)
    assert column(small, "SELECT orderer FROM orderings WHERE orderer IN ('P', 'Q') ORDER BY 1") == ["P", "Q"]
    assert small.check().ok and small.undo().change.orderers == ["P"] and content(small) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    "later",
    [
        lambda db: db.ingest([text("t", TORC[:3])], "c", update=True, yes=True),
        lambda db: db.remove("c", texts="t", yes=True),
        lambda db: db.ingest([{"id": "a", "orderings": {"P": list("012345")}}], "c"),
        lambda db: db.ingest([text("new", AMPHORA)], "c"),
        lambda db: db.rename("c", "R2", orderer="E0"),
    ],
)
def test_a_change_that_conflicts_with_a_later_one_is_kept_until_that_is_undone(small, later):
    small.ingest([{"id": "t", "orderings": {"P": list("0321")}}, text("new", TORC)], "c")
    wanted = content(small)
    small.undo()
    later(small)
    between = content(small)
    with pytest.raises(corpusdb.InputError, match=r"`undo` up to change 3, and then run `redo --change 2`"):
        small.redo(yes=True)
    assert content(small) == between
    small.undo(), small.redo(change=2)
    assert content(small) == wanted and small.check().ok


@pytest.mark.slow
def test_changes_are_redone_in_the_order_in_which_they_were_made(small):
    small.ingest([text("new", TORC)], "c"), small.ingest([{"id": "new", "orderings": {"P": list("0321")}}], "c")
    small.undo(), small.undo()
    with pytest.raises(corpusdb.InputError, match="redo --change 2"):
        small.redo(change=3)


@pytest.mark.slow
def test_the_source_of_a_renamed_text_finds_it_again(small):
    small.rename("c", "torc", text="t")
    again = small.ingest(jsonl(T | {"orderings": {"late": list("0321")}}), "c")
    assert again.texts["unchanged"] == 1 and "was renamed" in again.warnings[0]
    assert column(small, "SELECT text FROM orderings WHERE orderer = 'late'") == ["torc"]
    with pytest.raises(corpusdb.InputError, match="given twice"):
        small.ingest(jsonl(T, T | {"id": "torc"}), "c")


@pytest.mark.slow
def test_a_system_cannot_take_the_name_that_a_person_has_or_had(small):
    small.rename("c", "P", orderer="E1")
    small.ingest([{"text": "t", "rater": "R", "rating": 3}], "c")
    for name in ("E1", "P", "R"):
        with pytest.raises(corpusdb.InputError, match="a person's"):
            small.order_all("c", name)


def test_a_renaming_says_what_it_did(small, run):
    assert run("rename", "c", "--text", "t", "--to", "u").stdout.strip() == "Renamed the text 't' in c to 'u'."
