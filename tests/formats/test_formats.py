"""Each reader on the project's own samples, with the CF lists worked out by hand, and on broken files."""

import gzip
import zipfile

import pytest

import corpusdb
from corpusdb.formats import limits

from helpers import SAMPLES, cf_lists, column, content_hash, jsonl, put, text

CONLLU = (SAMPLES / "lighthouse.conllu").read_text()
CONLL = (SAMPLES / "ferry.conll").read_text()
XML = (SAMPLES / "webnlg.xml").read_text()


def spelt(db, corpus="c"):
    return [" ".join(cf) for cf in cf_lists(db, corpus)]


def conllu(*marks, header="# newdoc id = d\n"):
    """One sentence without syntax, with these values of Entity= on its words."""
    lines = (
        f"{at}\tw{at}\t_\t_\t_\t_\t0\t_\t_\t{f'Entity={mark}' if mark else '_'}\n" for at, mark in enumerate(marks, 1)
    )
    return header + "".join(lines) + "\n"


def mentions(db):
    return column(db, "SELECT entity || ':' || form FROM mentions ORDER BY text, unit, position")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["keeper lamp dusk", "wick keeper", "keeper signal ships", "reply ships"]),
        ({"rank": "linear"}, ["dusk keeper lamp", "wick keeper", "keeper ships signal", "reply ships"]),
        ({"realisation": "indirect"}, ["keeper lamp dusk", "wick lamp keeper", "keeper signal ships", "reply ships"]),
        ({"unit": "clause"}, ["keeper lamp dusk", "wick", "keeper wick", "keeper signal ships", "reply ships"]),
    ],
)
def test_conllu_under_each_parameter(db, options, expected):
    db.ingest(SAMPLES / "lighthouse.conllu", "c", **options)
    assert spelt(db) == expected
    assert "reply:A reply from the ships" in mentions(db)
    assert all(f"{name}:{value}" in db.compare("c").signature for name, value in options.items())
    assert ("leak" in str(db.compare("c"))) == ("realisation" in options)


@pytest.mark.slow
@pytest.mark.parametrize(("split", "sizes"), [("paragraph", [2, 2]), (3, [3, 1]), (9, [4])])
def test_split(db, split, sizes):
    db.ingest(SAMPLES / "lighthouse.conllu", "c", split=split)
    assert column(db, "SELECT units FROM texts ORDER BY text") == sizes
    assert column(db, "SELECT DISTINCT document FROM texts") == ["lighthouse"]
    assert db.ingest(SAMPLES / "lighthouse.conllu", "c").texts["unchanged"] == len(sizes)  # the corpus remembers
    db.export("c", "out.jsonl")
    db.ingest("out.jsonl", "copy")
    assert db.show("copy").signature == db.show("c").signature


def test_crossing_mentions_and_one_inside_another_of_its_entity(db):
    db.ingest(put("a", conllu("(a-x", "(b-x(a-x)", "a)", "b)")), "c")
    assert mentions(db) == ["a:w1 w2 w3", "b:w2 w3 w4", "a:w2"]


def test_the_id_field_follows_the_header_and_documents_are_apart(db):
    first = conllu("(person-7", "7)", header="# newdoc id = one\n# global.Entity = etype-GRP\n")
    db.ingest(put("a", first + conllu("(place-7)", header="# newdoc id = two\n")), "c")
    assert column(db, "SELECT text || ':' || cf[1] FROM cf_lists ORDER BY 1") == ["one:7", "two:7"]


def test_conll2012_takes_roles_from_the_parse(db):
    db.ingest(SAMPLES / "ferry.conll", "c")
    assert spelt(db) == ["0 2 1 3", "2 4", "0"]
    assert column(db, "SELECT role FROM mentions WHERE unit = 's1' ORDER BY position") == list("XSOOX")


def test_conll2012_parts_double_tags_and_an_empty_last_column(db):
    part = (
        "#begin document (d); part "
        "{}\nd\t0\t0\tA\t_\t(1)|(1)|(2)\nd\t0\t1\t#\t_\t\n\nd\t0\t0\t(3)\t_\t\n\n#end document\n"
    )
    result = db.ingest(put("a", part.format("000") + part.format("001")), "c")
    assert column(db, "SELECT text FROM texts ORDER BY 1") == ["d/000", "d/001"]
    assert spelt(db) == ["1 2", ""] * 2
    assert result.left_out == {"second tags of one span with the same entity": 2}


@pytest.mark.slow
def test_the_three_grid_layouts_and_both_tie_rules(db):
    for name in ("storm.grid", "storm-padded.grid"):
        db.ingest(SAMPLES / name, name, ties="earlier")
    expected = ["STORM HARBOUR", "STORM BOATS HARBOUR", "BOATS HARBOUR QUAY", "COUNCIL QUAY"]
    assert spelt(db, "storm.grid") == spelt(db, "storm-padded.grid") == expected
    db.ingest(SAMPLES / "transposed.grid", "by column", ties="earlier")
    assert spelt(db, "by column") == ["e1 e2", "", "e2 e3 e1", "e2 e3", "e2 e1 e3", "e1 e3 e5", "e4 e5"]
    for ties, second in (("earlier", "OLD NEW"), ("row", "NEW OLD")):
        db.ingest(put("g", "NEW - X\nOLD S X\n"), ties, ties=ties)
        assert spelt(db, ties) == ["OLD", second]


def test_webnlg_keeps_only_complete_good_orderings(db):
    result = db.ingest(SAMPLES / "webnlg.xml", "c")
    assert result.left_out == {"orderings that omit facts": 1, "orderings not marked good": 1}
    assert cf_lists(db)[1] == ["Gull_Rock", '"Outer Skerries, North"']
    rows = db.sql("SELECT text, orderer, anonymous, [u[:4] FOR u IN units] FROM orderings ORDER BY orderer").rows
    assert [list(row.values()) for row in rows] == [
        ["3/Lighthouse/Id1", "Id1", True, ["heig", "loca", "part"]],
        ["3/Lighthouse/Id1", "Id2", True, ["loca", "part", "heig"]],
    ]


def test_folders_gzip_licences_and_shared_ids(db):
    put("in/a/story.conllu.gz", gzip.compress(CONLLU.encode()))
    put("in/b/story.txt", CONLLU.replace("\n", "\r\n").encode("utf-16"))
    put("in/a/g", "A S O\n"), put("in/b/g", "A S X\n"), put("in/README.md", "words"), put("in/a/LICENSE", "words")
    result = db.ingest("in", "c")
    assert column(db, "SELECT text FROM texts ORDER BY 1") == [
        "a/g",
        "a/story.conllu.gz/lighthouse",
        "b/g",
        "b/story.txt/lighthouse",
    ]
    assert len(result.passed_over) == 2 and "README.md" in str(result)


@pytest.mark.slow
@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir() if path.name != "orderings.csv"))
def test_export_and_ingest_lose_nothing(db, sample):
    db.ingest(SAMPLES / sample, "c")
    assert_survives_export(db)


@pytest.mark.slow
def test_awkward_names_survive_export(db):
    names = ['a "b", (c)|[d]', "=1+1", "'=x", "007", "NA", "1.0", "?", "[]", "two words", "-", "é\u2028x", "a\nb"]
    units = [{"id": name, "cf": [name, names[at - 1]], "sentence": name} for at, name in enumerate(names)]
    units += [{"id": "f", "fact": {"predicate": names[0], "args": names}}, {"id": "empty", "cf": []}, {"id": "bare"}]
    units += [{"id": f"only{at}", "cf": [name]} for at, name in enumerate(names)]
    orderings = {"=who": [unit["id"] for unit in units][::-1], "gpt": ["f", "f", "made up"], "mute": []}
    systems = {"gpt": {"kind": "system"}, "mute": {"kind": "system"}}
    db.ingest(jsonl({"id": "+t", "units": units, "orderings": orderings, "orderers": systems}), "c")
    db.ingest(jsonl({"id": "2.0", "units": [{"id": "1.0", "cf": []}], "ordered": False}), "c")
    assert_survives_export(db)


def assert_survives_export(db):
    orderings = (
        "SELECT [text, orderer, kind, valid::TEXT, anonymous::TEXT] || units FROM orderings WHERE corpus "
        "= $c ORDER BY 1"
    )
    for output, to in [("out.jsonl", None), ("out.csv", None), ("out.xlsx", None), ("folder/", "tsv")]:
        db.export("c", output, to=to)
        db.ingest(output, output)
        assert cf_lists(db, output) == cf_lists(db)
        assert column(db, orderings, c=output) == column(db, orderings, c="c")
        assert db.ingest(output, "c").texts["updated"] == 0
    assert content_hash(db, "out.jsonl") == content_hash(db)


GOOD = '{"id": "t", "units": [{"id": "a", "cf": []}, {"id": "b", "cf": []}]}\n'
BOMB = '<?xml version="1.0"?>\n<!DOCTYPE b [\n<!ENTITY a "aaaa">]><benchmark>&a;</benchmark>'
BAD_FILES = {
    "broken JSON": (GOOD + '{"id": "u", "units": [', 2, "broken JSON"),
    "repeated text": (GOOD + "\n" + GOOD, 3, "repeated from line 1"),
    "repeated unit": (GOOD.replace('"b"', '"a"'), 1, "repeats the unit id 'a'"),
    "repeated key": (GOOD.replace('"t",', '"t", "id": "u",'), 1, "key 'id' is repeated"),
    "missing unit": (GOOD + '{"id": "t", "orderings": {"E": ["a"]}}', 2, "is missing the unit 'b'"),
    "unknown unit": (GOOD + '{"id": "t", "orderings": {"E": ["a", "b", "z"]}}', 2, "unknown unit 'z'"),
    "unit twice": (GOOD + '{"id": "t", "orderings": {"E": ["a", "b", "a"]}}', 2, "repeats the unit 'a'"),
    "unknown text": (GOOD + '{"id": "x", "orderings": {"E": ["a"]}}', 2, "no text 'x'"),
    "reserved orderer": (GOOD + '{"id": "t", "orderings": {"RB": ["a", "b"]}}', 2, "reserved"),
    "bad fact": ('{"id": "t", "units": [{"id": "a", "fact": "p(f(x))"}]}', 1, "in double quotes"),
    "half a character": (GOOD.replace('"t"', '"\\ud800"'), 1, "half a character"),
    "deep JSON": ('{"id": ' + "[" * 100_000, 1, "nested deeper"),
    "deep meta": (GOOD.replace('"t",', '"t", "meta": ' + '{"a":' * 200 + "1" + "}" * 200 + ","), 1, "nested deeper"),
    "unknown encoding": (b"text,unit,cf\nt,a,\x81\x8d", 2, "--encoding"),
    "binary": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 3, "binary file"),
    "prose": ("Some notes\nabout the corpus\n", 1, "not recognised"),
    "cut gzip": (gzip.compress(CONLLU.encode())[:200], None, "truncated"),
    "cut workbook": ((SAMPLES / "workbook.xlsx").read_bytes()[:900], None, "truncated"),
    "cut CoNLL-U line": (CONLLU[: CONLLU.index("\tobj")], 13, "truncated"),
    "cut CoNLL-U sentence": (CONLLU[: CONLLU.index("6\tthe")], 11, "middle of a sentence"),
    "unclosed mention": (CONLLU.replace("Entity=lamp)|", ""), 12, "never closed"),
    "unopened mention": (conllu("", "a)"), 3, "never opened"),
    "missing part": (conllu("(a[1/2]-x)"), 2, "part 2 of 2"),
    "deep mentions": (conllu(*["(a-x"] * 200), 102, "limit of 100"),
    "no coreference": (conllu("", ""), None, "no coreference"),
    "cut CoNLL-2012": (CONLL[: CONLL.index("#end")], 1, "truncated"),
    "unclosed in CoNLL-2012": (CONLL.replace(" 4)", " -"), 16, "never closed"),
    "ragged grid": ("A S O X\nB S O\nC - - X\n", 2, "2 cells"),
    "cut XML": (XML[:400], 10, "truncated"),
    "XML entities": (BOMB, 3, "never expanded"),
    "deep XML": ("<benchmark>" + "<a>" * 500, 1, "nested deeper"),
    "ragged row": ("text,unit,cf\nt,a,x\nt,b\n", 3, "2 cells and the header has 3"),
    "open quote": ('text,unit,cf\nt,a,"x\nt,b,y\n', 2, "double quote"),
    "commas in cf": ('text,unit,cf\nt,a,"x, y"\n', 2, "split by |"),
    "tied positions": ("text,orderer,unit,position\nt,E,a,1\nt,E,b,1\n", 3, "also given on line 2"),
    "missing column": ("text,cf\nt,x\n", 1, "column is missing"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_gets_one_message_and_stores_nothing(demo, run, case):
    content, line, cause = BAD_FILES[case]
    before = demo.path.read_bytes()
    message = run("ingest", SAMPLES / "storm.grid", put("bad", content), "--corpus", "demo", code=1).stderr
    assert message.startswith("Error: bad: " if line is None else f"Error: bad, line {line}: ")
    assert cause in message and message.count("\n") == 1
    assert demo.path.read_bytes() == before


def test_bad_input_leaves_no_new_database(db, run):
    run("ingest", put("bad", BAD_FILES["missing unit"][0]), "--corpus", "c", code=1)
    assert [path.name for path in db.path.parent.iterdir()] == ["bad"]


def test_limits(db, monkeypatch):
    with pytest.raises(corpusdb.InputError, match="over the limit of 2,000"):
        db.ingest(long := jsonl(text("t", [["a"]] * 2001)), "c")
    assert db.ingest(long, "c", split=1000).texts["added"] == 3
    with pytest.raises(corpusdb.InputError, match="line 2: the line is longer"):
        db.ingest(put("wide.gz", gzip.compress(b"A S\n" + b"x" * (18 << 20), 1)), "c")
    monkeypatch.setattr(limits, "FILE_BYTES", 2 << 20)
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * (3 << 20))
    for bomb in ("bomb.xlsx", put("bomb.gz", gzip.compress(b"A S\n" * (1 << 20)))):
        with pytest.raises(corpusdb.InputError, match="more than the limit of 2 MB"):
            db.ingest(bomb, "c")
