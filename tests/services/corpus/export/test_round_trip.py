"""Whatever text a corpus holds, `export` and then `ingest` give it back, in every format that does both."""

import csv
import io
import itertools
import json
import tempfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from reading import merged

from corpusdb import InputError
from corpusdb.files import write_file
from corpusdb.formats import EXPORTS, names
from corpusdb.formats.tables import workbooks
from corpusdb.judgements import RATINGS, Judgement, Side
from corpusdb.model import Fact, Ordering, PairScores, Relation, Text, Unit, meta_json
from corpusdb.services.corpus.export.writing import StoredText, render

from helpers import put

# What means something to a spreadsheet, to one of our readers, or to Unicode.
PIECES = [
    *"=+-@'\";,|\t\r\n ()[]{}?#\\.01a", "\r\n", "; -", "\n-", "'=", '""', "1.0", "007", "1e5", "NA", "true", "[]",
    "['a']", "text", "unit", "stays first", "_x000D_", "_x005F_", "\n# newdoc", "\n#begin document", '\n{"', "\x1a",
    "\x1f", "\x0b", "\x85", "\u00a0", "\u2028", "\u200b", "\ufeff", "e\u0301", "\U0001f600", "<b>&amp;",
]  # fmt: skip
ANY_CHARACTER = st.characters(codec="utf-8", exclude_characters="\0\ufffe\uffff")
STRINGS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join) | st.text(ANY_CHARACTER, min_size=1)
NAMES = STRINGS.map(lambda string: names.clean(string) or "x")  # as `ingest` stores a name
NUMBERS = st.floats(-1e300, 1e300)
FIELDS = st.dictionaries(STRINGS, STRINGS | NUMBERS | st.integers() | st.booleans(), max_size=2)


def rated(text, rater, scale, rating):
    return Judgement(RATINGS, text.id, rater, scale, rating, (Side("original", text.unit_ids),))


@st.composite
def stored_texts(draw, text_id):
    ids = draw(st.lists(NAMES, min_size=2, max_size=3, unique=True))
    entities = st.lists(NAMES, max_size=2, unique=True).map(tuple)
    units = []
    for unit_id in ids:
        fact = draw(st.none() | st.builds(Fact, NAMES, entities))
        cf = draw(entities | st.just(fact.cf if fact else None))
        units.append(Unit(unit_id, cf, fact, draw(st.none() | STRINGS)))
    relations = (Relation(ids[0], ids[1], draw(NAMES)),)
    first, focus = draw(st.sampled_from([None, *ids])), draw(st.none() | NAMES)
    text = Text(text_id, tuple(units), True, first, focus, meta_json(draw(FIELDS)), relations=relations)
    ordering = Ordering(text_id, draw(NAMES), tuple(reversed(ids)), note=draw(STRINGS), seconds=abs(draw(NUMBERS)))
    score, rating = draw(st.floats(-1e9, 1e9)), draw(st.floats(-1e15, 1e15))
    scores = PairScores(text_id, "f", "next", [score * (a != b) for a, b in itertools.product(ids, repeat=2)])
    return StoredText(text, None, [ordering], [scores], [rated(text, draw(NAMES), draw(NAMES), rating)])


CORPORA = st.lists(NAMES, min_size=1, max_size=2, unique=True).flatmap(lambda ids: st.tuples(*map(stored_texts, ids)))


def expected(stored, notes, read_back):
    """The text without what the export's notes say that it lacks."""
    text, orderings = stored.text, stored.orderings
    if "spaces around" in notes:
        units = [unit._replace(sentence=(unit.sentence or "").strip() or None) for unit in text.units]
        text = text._replace(units=tuple(units))
        orderings = [ordering._replace(note=ordering.note.strip() or None) for ordering in orderings]
    fields = json.loads(text.meta)
    if "meta such as" in notes:
        fields = {name: value for name, value in fields.items() if name in json.loads(read_back.meta)}
    if "cannot hold the relations, scores and ratings" in notes:
        return text._replace(meta=fields, relations=None), orderings, [], []
    return text._replace(meta=fields), orderings, [list(table.values) for table in stored.scores], stored.judgements


def formulas(content, to):
    """The cells that a spreadsheet would run, whichever mark it splits a CSV file at. Numbers are not among them."""
    if to == "xlsx":
        book = openpyxl.load_workbook(io.BytesIO(content))
        return [cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter="," if to == "csv" else "\t")
    return [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@")) and not is_number(cell)]


def is_number(cell):
    try:
        return cell in (repr(float(cell)), cell.lstrip("-").isdigit() and cell)
    except ValueError:
        return False


def check_round_trip(corpus, to, folder):
    contents, notes = render(list(corpus), {}, to, None, folder)
    with tempfile.TemporaryDirectory() as place:
        files = [Path(place, f"{name}.{to}") for name in contents]
        for file, content in zip(files, contents.values(), strict=True):
            write_file(file, content)
        written = [file.read_bytes() for file in files]
        changes = merged(*files).changes
    texts = {text.id: text for text, _ in changes.texts}
    assert list(texts) == [stored.text.id for stored in corpus]
    for stored in corpus:
        text = texts[stored.text.id]
        assert (
            text._replace(meta=json.loads(text.meta)),
            [ordering for ordering in changes.orderings if ordering.text == text.id],
            [list(table.values) for table in changes.scores if table.text == text.id],
            [rating for rating in changes.judgements if rating.text == text.id],
        ) == expected(stored, " ".join(notes), text)
    if to != "jsonl":
        assert [cell for content in written for cell in formulas(content, to)] == []


@pytest.mark.parametrize("examples", [5, pytest.param(100, marks=pytest.mark.slow)])
def test_any_text_comes_back_and_stays_text(examples):
    # Shrinking a failure would take minutes.
    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(CORPORA)
    def check(corpus):
        for to in EXPORTS:
            check_round_trip(corpus, to, folder=False)
        for to in ("csv", "tsv"):
            check_round_trip(corpus, to, folder=True)

    check()


@pytest.mark.parametrize("to", EXPORTS)
def test_every_awkward_piece_comes_back_in_every_place(to):
    corpus = []
    for name in dict.fromkeys(names.clean(form.format(piece)) for piece in PIECES for form in ("{}", "a{}-b")):
        if name:
            units = (Unit(name, (name,), Fact(name, ("x", name)), name), Unit("other", ()))
            text = Text(name, units, True, name, name, meta_json({"field": f"x{name}x"}))
            orderings = [Ordering(name, name, ("other", name), note=name)]
            corpus.append(StoredText(text, None, orderings, [], [rated(text, name, name, 0.1 + 0.2)]))
    check_round_trip(corpus, to, folder=True)


SENTENCES = ["Prices fell; -5% in May.", "- First\n- Second", "5 fell; -5%", "'Tis so; '-5' too."]


@pytest.mark.parametrize("to", EXPORTS)
def test_an_export_changes_nothing_in_its_own_corpus(db, to):
    db.ingest([{"id": "t", "sentences": SENTENCES}], "c")
    db.export("c", f"out.{to}")
    assert db.ingest(f"out.{to}", "c").texts["unchanged"] == 1


def test_a_file_exported_by_an_earlier_release_reads_as_it_was_meant(db):
    rows = [
        't,0,"Prices fell;\' -5% in May."',
        "t,1,\"'- First\n'- Second\"",
        "t,2,5 fell;' -5%",
        "t,3,'Tis so; '-5' too.",
    ]
    db.ingest(put("old.csv", "\n".join(["text,unit,sentence", *rows])), "c")
    assert [unit["sentence"] for unit in json.loads(db.export("c").content)["units"]] == SENTENCES


def test_records_that_no_spreadsheet_has_touched_keep_their_apostrophes(db):
    db.ingest([{"id": "t", "sentences": ["One."], "title": "'=a;'-b"}], "c")
    assert json.loads(db.export("c").content)["meta"] == {"title": "'=a;'-b"}


def test_an_export_says_that_a_table_cannot_hold_a_nul():
    stored = StoredText(Text("t", (Unit("0", sentence="a\0b"),)), None, [], [], [])
    assert "NUL characters" in render([stored], {}, "csv", None, False)[1][0]


# As the release that has format 0003 exports them: it quotes neither an entity called NA nor one with a semicolon.
RELEASED_UNITS = """text,unit,fact,cf,sentence,page_focus,first,ordered
t,a,,NA,One.,,,true
t,b,,x;y,#DIV/0!,,,true
T,c,,None,Three.,,,true
Total,12,,?,,,,true
#N/A,#REF!,,x,Four.,,,true
"""
RELEASED_RATINGS = "text,rater,rating\nt,r,-99.0\nt,s,3.0\n"


@pytest.mark.parametrize("to", ["csv", "xlsx"])
def test_a_released_export_is_not_taken_for_a_typist_s_table(db, to):
    tables = {"units": RELEASED_UNITS, "ratings": RELEASED_RATINGS}
    if to == "csv":
        files = [put(f"{name}.csv", content) for name, content in tables.items()]
    else:
        sheets = {name: list(csv.reader(content.splitlines())) for name, content in tables.items()}
        files = [put("all.xlsx", workbooks.write(sheets))]
    db.ingest(files, "c")
    records = {record["id"]: record for record in map(json.loads, db.export("c").content.splitlines())}
    units = {name: [tuple(unit.values()) for unit in record["units"]] for name, record in records.items()}
    assert units == {
        "t": [("a", ["NA"], "One."), ("b", ["x;y"], "#DIV/0!")],
        "T": [("c", ["None"], "Three.")],
        "Total": [("12",)],
        "#N/A": [("#REF!", ["x"], "Four.")],
    }
    assert [rating["rating"] for rating in records["t"]["ratings"]] == [-99, 3]


def test_an_export_that_someone_has_edited_is_checked_like_any_table(db):
    header, with_na, with_semicolon, *_ = RELEASED_UNITS.replace("#DIV/0!", "Two.").splitlines()
    saved_by_r = [header, with_na.replace("true", "TRUE"), "t,b,NA,x,Two.,,,TRUE"]
    db.ingest(put("r.csv", "\n".join(saved_by_r)), "c")
    assert [unit["cf"] for unit in json.loads(db.export("c").content)["units"]] == [[], ["x"]]
    with pytest.raises(InputError, match="has a semicolon"):
        db.ingest(put("typed.csv", "\n".join([header, with_na, with_semicolon])), "c", update=True)
    with pytest.raises(InputError, match="row of totals"):
        db.ingest(put("summed.csv", "\n".join([header, with_na, "Total,12,,,,,,"])), "d")
