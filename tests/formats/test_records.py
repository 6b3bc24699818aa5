"""Texts from plain files and from records, whatever holds them, and their metadata."""

import json

import numpy
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from reading import CASES, merged, sentences, texts

import corpusdb
from corpusdb import InputError, UsageError, formats
from corpusdb.formats import reading
from corpusdb.model import Relation

from helpers import column, content_hash, jsonl, put

ONE, TWO = ["Dr. Ash rows to the U.S. coast.", "She rests."], ["It rains.", "Boats wait.", "Nobody minds."]
RECORDS = [
    {"id": "a", "sentences": ONE, "genre": "tale", "year": 1999},
    {"id": "b", "sentences": TWO, "genre": "news", "year": 2004},
]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("\n".join(ONE) + "\n \n\n" + "\r\n".join(TWO), {"layout": "sentences"}),
        (" ".join(ONE) + "\n" + " ".join(TWO) + "\n\n", {"layout": "lines"}),
        (" <eos> ".join(ONE) + " <eos>\n" + "<eos>".join(TWO), {"separator": "<eos>"}),
        ("\t".join(ONE) + "\n" + "\t".join(TWO), {"separator": "\t"}),
    ],
)
def test_plain_text_in_each_layout(content, options):
    merge = merged(put("in.txt", content), **options)
    assert sentences(merge) == {"in.txt:1": ONE, "in.txt:2": TWO}
    assert texts(merge)["in.txt:2"].unit_ids == ("0", "1", "2") and not merge.intake.warnings()


def test_prose_is_one_text_with_paragraphs():
    story = put("story.txt", " ".join(ONE).replace(" to ", "\nto ") + "\n\n" + " ".join(TWO))
    assert sentences(merged(story, layout="prose")) == {"story.txt": ONE + TWO}
    assert sentences(merged(story, layout="prose", split="paragraph")) == {"story.txt#1": ONE, "story.txt#2": TWO}


@pytest.mark.parametrize("line", ["Plan X", "{sic} it is", "<!-- so", "[", "# newdoc"])
def test_sentences_that_look_like_another_format_stay_sentences(line):
    assert sentences(merged(put("a.txt", f"{line}\nMark X\n"), layout="sentences")) == {"a.txt": [line, "Mark X"]}


def test_an_unclear_layout_shows_the_choices_and_a_wrong_one_is_doubted():
    file = put("a.txt", "It rains. <eos> Boats wait.\nShe rows. <eos> She rests.\n")
    with pytest.raises(InputError, match=r"--layout sentences.*--layout lines.*--layout prose"):
        merged(file)
    assert "'<EOS>' is not in" in merged(file, separator="<EOS>").intake.warnings()[0]


def test_files_of_one_name_keep_their_folders():
    files = [put(f"{folder}/t.txt", "One.\n\nTwo.\n") for folder in "ab"]
    assert list(texts(merged(*files, layout="sentences"))) == ["a/t.txt:1", "a/t.txt:2", "b/t.txt:1", "b/t.txt:2"]


def test_every_holder_of_records_gives_the_same_texts():
    frame = pandas.DataFrame(RECORDS)
    frame.to_parquet("in.parquet")
    frame.to_csv("lists.csv", index=False)
    frame.assign(sentences=frame.sentences.map(numpy.array).map(str)).to_csv("arrays.csv", index=False)
    frame.assign(sentences=frame.sentences.str.join(" ")).to_excel("cut.xlsx", index=False)
    files = ["in.parquet", "lists.csv", "arrays.csv", "cut.xlsx", put("line.json", json.dumps(RECORDS))]
    expected = merged(jsonl(*RECORDS))
    assert sentences(expected) == {"a": ONE, "b": TWO}
    assert json.loads(texts(expected)["a"].meta) == {"genre": "tale", "year": 1999}
    for file in [*files, put("indented.json", json.dumps(RECORDS, indent=2))]:
        assert texts(merged(file)) == texts(expected), file


@pytest.mark.slow
def test_python_objects_give_the_same_corpus(db):
    db.ingest(jsonl(*RECORDS), "c")
    frame = pandas.DataFrame(RECORDS).assign(nothing=numpy.nan)
    for records in (iter(RECORDS), frame.set_index("id"), pyarrow.Table.from_pylist(RECORDS)):
        assert db.ingest(records, "c").texts["unchanged"] == 2
    with pytest.raises(InputError, match=r"records, line 2: the value b'x'"):
        db.ingest([RECORDS[0], {"id": b"x"}], "c")
    with pytest.raises(corpusdb.UsageError, match="a DataFrame or dicts"):
        db.ingest([[1, 2]], "c")


def test_units_and_texts_without_ids_are_numbered():
    rows = put("a.csv", "text,sentence\n" + "".join(f"b,{sentence}\n" for sentence in TWO))
    nested = jsonl({"units": [{"sentence": sentence} for sentence in TWO]})
    merge = merged(rows, nested)
    assert sentences(merge) == {"b": TWO, "in.jsonl": TWO}
    assert {text.unit_ids for text in texts(merge).values()} == {("0", "1", "2")}


def test_a_bad_record_of_an_array_has_its_line():
    records = json.dumps([RECORDS[0], {"id": "b", "sentences": ["One.", " "]}], indent=1)
    with pytest.raises(InputError, match=r"line 11: item 2 of `sentences` is empty"):
        merged(put("a.json", records))


def test_their_own_column_names(db):
    table = put("a.csv", 'Stories, second draft\nKey;text;id\nk;"It rains. Boats wait.";7\n')
    merge = merged(table, columns={"id": "key", "sentences": "text"})
    assert sentences(merge) == {"k": TWO[:2]} and texts(merge)["k"].meta == '{"id": 7}'
    assert sentences(merged(put("b.csv", 'sentences\n"Yes, it rains. So."\n'))) == {"b.csv": ["Yes, it rains.", "So."]}
    with pytest.raises(InputError, match="Did you mean 'Key'"):
        db.ingest(table, "c", columns=["id=keys", "sentences=text"])
    with pytest.raises(corpusdb.UsageError, match="Did you mean 'sentences'"):
        db.ingest(table, "c", columns="sentenses=text")
    with pytest.raises(InputError, match="--column sentences=THEIRS"):
        merged(put("c.csv", "id,story\n1,It rains.\n"))


def test_a_tables_constant_columns_are_metadata_of_their_own_type():
    rows = ["t,a,007,1.10,2,true,x", "t,b,007,1.10,2,true,y", "u,a,8,1.1,NA,FALSE,z"]
    merge = merged(put("a.csv", "\n".join(["text,unit,code,version,year,synthetic,tag", *rows])))
    assert [json.loads(text.meta) for text in texts(merge).values()] == [
        {"code": "007", "version": "1.10", "year": 2, "synthetic": True},
        {"code": "8", "version": "1.1", "synthetic": False},
    ]
    assert "line 3: the column 'tag' varies" in merge.intake.warnings()[0]


def test_a_row_that_brings_only_an_ordering_adds_no_metadata():
    merge = merged(jsonl(RECORDS[0], {"id": "a", "orderer": "P", "ordering": [1, 0], "age": 30}))
    assert "age" not in texts(merge)["a"].meta and merge.intake.left_out == {"unknown column 'age' in a table": 1}


@pytest.mark.slow
def test_metadata_is_added_later_and_changed_only_on_request(db):
    db.ingest(bare := jsonl({"id": "a", "sentences": ONE}), "c")
    result = db.ingest(put("meta.csv", "id,genre\na,tale\n"), "c")
    assert result.meta_fields == ["genre"] and "a (the new field 'genre')" in str(result)
    before = content_hash(db)
    assert db.ingest(bare, "c", update=True).texts["unchanged"] == 1 and content_hash(db) == before
    with pytest.raises(InputError, match=r"'genre'.*update=True"):
        db.ingest({"id": "a", "meta": {"genre": "news"}}, "c")
    db.ingest({"id": "a", "meta": {"genre": "news", "k": [1]}}, "c", update=True)
    assert [json.loads(meta) for meta in column(db, "SELECT meta FROM texts")] == [{"genre": "news", "k": [1]}]


def test_relations_from_a_table_or_a_record_and_within_pieces():
    links = [{"a": 1, "b": 0, "relation": "cause"}, {"a": 2, "b": 0, "relation": "concession"}]
    record = jsonl({"id": "b", "sentences": TWO, "relations": links}, name="whole.jsonl")
    table = put("links.csv", "text,a,b,relation\nb,2,0,concession\nb,1,0,cause\n")
    expected = (Relation("1", "0", "cause"), Relation("2", "0", "concession"))
    assert texts(merged(record))["b"].relations == texts(merged(table, jsonl(RECORDS[1])))["b"].relations == expected
    cut = merged(record, split="2")
    assert [text.relations for text in texts(cut).values()] == [expected[:1], ()]
    assert cut.intake.left_out == {"relations between pieces of a document": 1}
    with pytest.raises(InputError, match="unknown unit '9'"):
        merged(jsonl(RECORDS[1]), put("bad.csv", "text,a,b,relation\nb,9,0,cause\n"))


def test_a_missing_value_or_a_list_with_semicolons_is_never_one_entity(db):
    (found,) = texts(merged(*(CASES / "r-missing-values").iterdir())).values()
    assert [unit.cf for unit in found.units] == [("x", "y"), ("w", "z")]
    with pytest.raises(InputError, match="line 3: the CF list 'ann; boat' has a semicolon"):
        db.ingest(CASES / "cf-semicolons", "c")
    db.ingest([{"id": "t", "units": [{"cf": ["NA"]}, {"cf": ["a; b"]}]}], "c")
    db.export("c", "c.csv")
    assert db.ingest("c.csv", "c").texts["unchanged"] == 1


@pytest.mark.parametrize(
    "rows",
    [
        "t,a,x,One\n,b,x,Two\nt,c,x,Three",
        "t,a,x,One\n,b,x,Two\n,c,x,Three\n,,,\nv,a,x,Four",
        "t,a,x,A line\nthat broke",
    ],
)
def test_skipping_never_stores_part_of_a_text(rows):
    merge = merged(put("a.csv", f"text,unit,cf,sentence\nu,a,x,Sound\nu,b,x,Sound\n{rows}\n"), skip_bad=True)
    assert list(texts(merge)) == ["u"]


def test_skipping_stores_neither_half_of_a_text_in_two_tables():
    halves = put("a.csv", "text,unit,cf\nu,a,x\nt,a,x\n"), put("b.csv", "text,unit,cf\nt,b,x\n")
    assert list(texts(merged(*halves, skip_bad=True))) == ["u"]


def test_options_that_make_no_sense_are_refused(db):
    with pytest.raises(UsageError, match="`run`"):
        db.ingest(RECORDS, "c", kind="human", run=1)
    with pytest.raises(InputError, match='`columns="ordering=THEIRS"`'):
        db.ingest([{"id": "a", "prediction": "1 0"}], "c", name="gpt")


def test_a_list_or_series_of_strings_is_texts(db):
    essays = [" ".join(ONE), " ".join(TWO)]
    named = pandas.Series(essays, pandas.Index(["a", "b"], name="id"))
    for corpus, given in {"list": essays, "series": pandas.Series(essays, name="essay"), "named": named}.items():
        db.ingest(given, corpus)
        query = "SELECT text, list(sentence ORDER BY position) AS s FROM cf_lists WHERE corpus = $c GROUP BY 1"
        rows = db.sql(query, {"c": corpus})
        ids = ("a", "b") if corpus == "named" else ("records:1", "records:2")
        assert {row["text"]: row["s"] for row in rows.rows} == dict(zip(ids, (ONE, TWO), strict=True))
    with pytest.raises(InputError, match=r"line 2: .*empty"):
        db.ingest(pandas.Series([essays[0], None]), "gap")


@pytest.mark.parametrize("typo", ["esays.txt", "essays", "my essays", "Dr. Ash/my old. final.txt", "old data/"])
def test_a_mistyped_path_never_becomes_a_text(db, typo):
    file = str(jsonl(*RECORDS))
    for given in ([typo], [file, typo], pandas.Series([typo])):
        with pytest.raises(InputError, match="no such file"):
            db.ingest(given, "c")
    with pytest.raises(UsageError, match="looks like a path"):
        db.ingest(["Ann rows. She rests.", file], "c")
    assert db.ingest([file], "c").texts["added"] == 2


def test_a_time_out_of_range_gets_a_message(db):
    table = pyarrow.table({"sentences": ["Go. Sit."], "when": pyarrow.array([2**60], pyarrow.timestamp("us"))})
    pyarrow.parquet.write_table(table, "a.parquet")
    for given in (table, "a.parquet"):
        with pytest.raises(InputError, match="'when' is outside the years"):
            db.ingest(given, "c")


def test_units_and_an_ordering_may_share_a_table(db):
    db.ingest(CASES / "units-beside-ordering", "c")
    db.ingest(put("a.csv", "text,unit,sentence,orderer,ordering\nt,a,One.,,\nt,b,Two.,,\nt,,,P1,b a\n"), "d")
    assert column(db, "SELECT sentence FROM cf_lists ORDER BY corpus, position") == ["One.", "Two."] * 2
    assert column(db, "SELECT units FROM orderings WHERE orderer = 'P1'") == [["b", "a"]] * 2
    placed = "text,unit,cf,position,orderer,ordering\nt,a,x,2,,\nt,b,y,1,,\nt,,,,P1,a b\n"
    assert texts(merged(put("b.csv", placed)))["t"].unit_ids == ("b", "a")


def test_a_format_is_one_file_and_one_name(db, tmp_path, monkeypatch):
    put(
        "plugins/shouts.py",
        "from corpusdb.formats.found import Found\n"
        "from corpusdb.formats.prose.sentences import as_units\n"
        "from corpusdb.model import Text\n"
        "def recognise(head): return head[0] == 'HEAR YE'\n"
        "def read(source, intake):\n"
        "    intake.add(Found(Text(source.file_id, as_units(source.lines()[1].split('!'))), source.name, 2))\n",
    )
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(tmp_path / "plugins")])
    monkeypatch.setattr(reading, "FORMATS", {"shouts": "shouts"} | formats.FORMATS)
    monkeypatch.setitem(formats.FORMATS, "shouts", "shouts")
    assert db.ingest(put("cry", "HEAR YE\nFire!Run"), "c").files == {"shouts": 1}
    assert db.ingest("cry", "c", format="shouts").texts["unchanged"] == 1
    assert db.show("c").units == 2


@pytest.mark.slow
def test_the_public_plain_corpora_go_in_as_they_are(corpora):
    assert len(texts(merged(corpora / "nips" / "test.txt", separator="<eos>"))) == 377
    assert len(texts(merged(*(corpora / "earthquakes-text" / "test").iterdir(), layout="sentences"))) == 99
    rated = merged(corpora / "summeval" / "summaries.csv", columns={"sentences": "summary", "rating": "coherence"})
    assert len(texts(rated)) == len(rated.changes.judgements) == 1600 and rated.texts.fields == {"article", "system"}
    scored = merged(*(corpora / "btsort").iterdir())
    assert len(scored.changes.scores) == 402 and scored.scores.missing_pairs == 0


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (pandas.Series(["We left. It rained."], ["x"]), {"x": ["We left.", "It rained."]}),
        ([["We left.", "It rained."]], {"records": ["We left.", "It rained."]}),
        (["we left when it began to rain"], {"records": ["we left when it began to rain"]}),
        (["He/she left. It rained."], {"records": ["He/she left.", "It rained."]}),
    ],
)
def test_texts_as_python_s_users_hold_them(db, given, read):
    db.ingest(given, "c")
    records = map(json.loads, db.export("c").content.splitlines())
    assert {record["id"]: [unit["sentence"] for unit in record["units"]] for record in records} == read
