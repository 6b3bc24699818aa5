"""Tables as people and spreadsheets save them, and an expert's sheet on its way out and back."""

import csv
import datetime
import io

import openpyxl
import pytest
from reading import CASES, merged, texts

import corpusdb

from helpers import SAMPLES, cf_lists, column, content_hash, jsonl, put, text

UNITS = (SAMPLES / "units.csv").read_text(encoding="utf-8")


def rewritten(delimiter=",", cell=str):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(map(cell, row) for row in csv.reader(UNITS.splitlines()))
    return output.getvalue()


def workbook(name, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)
    return name


VARIANTS = {
    "semicolons": rewritten(";"),
    "tabs": rewritten("\t"),
    "byte-order mark": UNITS.encode("utf-8-sig"),
    "UTF-16": rewritten("\t").encode("utf-16"),
    "UTF-16 without a mark": UNITS.encode("utf-16-le"),
    "Windows-1252": UNITS.encode("cp1252"),
    "old Mac lines": UNITS.replace("\n", "\r"),
    "title": "Units of the town guide, second draft\n,,,\n" + UNITS,
    "empty rows": UNITS.replace("\nbridge,a", "\n\n,,,\nbridge,a") + "\n\n",
    "stray spaces": rewritten(cell=lambda cell: f" {cell}  "),
    "spaces around quotes": UNITS.replace(',"Inside', ', "Inside').replace('up."', 'up." '),
    "header case": UNITS.replace("text,unit,cf,sentence", "Text,UNIT,CF,Sentence"),
    "empty last column": UNITS.replace("\n", ",\n"),
    "decomposed accents": UNITS.replace("| café", "| cafe\u0301"),
}


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_a_table_reads_the_same(db, variant):
    db.ingest(SAMPLES / "units.csv", "plain")
    db.ingest(put("table", VARIANTS[variant]), "c")
    assert content_hash(db) == content_hash(db, "plain")


@pytest.mark.slow
def test_long_and_wide_orderings_and_a_workbook_read_the_same(db):
    db.ingest([SAMPLES / "orderings.csv", SAMPLES / "units.csv"], "wide")
    db.ingest(SAMPLES / "workbook.xlsx", "book")
    rows = list(csv.reader((SAMPLES / "orderings.csv").read_text().splitlines()))[1:]
    long = sorted(f"{t},{who},{unit},{at}\n" for t, who, order in rows for at, unit in enumerate(order.split(), 1))
    db.ingest([SAMPLES / "units.csv", put("long.csv", "text,orderer,unit,position\n" + "".join(long))], "long")
    assert content_hash(db, "wide") == content_hash(db, "book") == content_hash(db, "long")
    assert db.agreement("long").texts == 6


def test_ids_stay_text(db):
    db.ingest(SAMPLES / "long.tsv", "c")
    db.ingest(put("a.csv", 'text,orderer,ordering\n007,E2,"1.0, 2.0, NA, 3.0"\n007,E3,NA|3|2|1\n'), "c")
    db.ingest(
        workbook(
            "b.xlsx",
            ["text", "orderer", "unit", "position"],
            *(["007", 4.0, u, at] for at, u in enumerate([3.0, 1, "NA", 2.0])),
        ),
        "c",
    )
    found = column(
        db, "SELECT text || ' ' || orderer || ': ' || list_aggr(units, 'string_agg', ' ') FROM orderings ORDER BY 1"
    )
    assert found == [
        "007 4: 3 1 NA 2",
        "007 E1: 1 3 2 NA",
        "007 E2: 1 2 NA 3",
        "007 E3: NA 3 2 1",
        "007 original: 1 2 3 NA",
    ]


@pytest.mark.parametrize(
    ("cell", "cause"), [(datetime.date(2020, 1, 2), "a date"), ("=A1", "no stored value"), ("#N/A", "the error")]
)
def test_a_cell_that_a_spreadsheet_has_mangled_is_refused(db, cell, cause):
    with pytest.raises(corpusdb.InputError, match=f"line 3: the `unit` cell holds .*{cause}"):
        db.ingest(workbook("b.xlsx", ["text", "unit", "cf"], ["t", "a", "x"], ["t", cell, "x"]), "c")


def test_blank_cells_and_unknown_columns_are_reported(db):
    result = db.ingest(put("a.csv", "text,unit,cf,remark\nt,a,x,hm\nt,b,,\nt,c,?,\nu,a,,\n"), "c")
    assert cf_lists(db) == [["x"], [], None, None]
    assert result.left_out == {"unknown column 'remark' in a table": 1}
    assert "Blank `cf` cells read as an empty CF list: 1" in result.notes[0]


@pytest.mark.slow
def test_a_correction_in_a_table_keeps_what_tables_cannot_hold(db):
    db.ingest(SAMPLES / "lighthouse.conllu", "c", split="paragraph")
    put("fixed.csv", db.export("c", to="csv").content.replace("keeper | lamp | dusk", "lamp | keeper"))
    assert db.ingest("fixed.csv", "c", update=True).texts == {"added": 0, "updated": 1, "unchanged": 1, "removed": 0}
    assert column(db, "SELECT entity || role FROM mentions WHERE unit = 's1' ORDER BY 1") == ["keeperS", "lampO"]
    assert column(db, "SELECT DISTINCT meta->>'genre' FROM texts") == ["story"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sheet.csv", "sheet.tsv", "sheet.xlsx"])
def test_a_blank_sheet_comes_back_as_it_is(db, name):
    db.ingest(SAMPLES / "units.csv", "c")
    db.export("c", name, blank=True, orderer="new")
    if name.endswith("xlsx"):
        head, *rows = map(list, openpyxl.load_workbook(name).active.values)
    else:
        with open(name, encoding="utf-8-sig") as file:
            head, *rows = csv.reader(file, delimiter="," if "csv" in name else "\t")
    assert head == ["text", "orderer", "unit", "sentence", "position", "note"]
    listed = {row["sentence"]: row["position"] for row in db.sql("SELECT * FROM cf_lists").rows}
    assert [(listed[row[3]], str(row[4])) for row in rows if row[5]] == [(1, "1")] * 6
    assert [listed[row[3]] for row in rows] != [1, 2, 3, 4, 5] * 6
    assert [listed[row[3]] for row in sorted(rows[:10], key=lambda row: (row[0], row[2]))] != [1, 2, 3, 4, 5] * 2
    with pytest.raises(corpusdb.InputError, match="not filled in"):
        db.ingest(name, "c")

    for row in rows[:25]:  # the last text is left for another day
        row[4] = row[4] or 7 - listed[row[3]]
    if name.endswith("xlsx"):
        workbook(name, head, *rows)
    else:
        with open(name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([head, *rows])
    assert db.ingest(name, "c").left_out == {"orderings that are not filled in": 1}
    assert column(db, "SELECT units FROM orderings WHERE orderer = 'new'") == [list("aedcb")] * 5
    with pytest.raises(corpusdb.InputError, match="has been filled in"):
        db.export("c", name, blank=True, orderer="new")


def test_exported_cells_never_run_as_formulas(db):
    db.ingest(jsonl(text("=1+1", [["@x"], ["-2+3"]], {"+who": [1, 0]})), "c")
    db.export("c", "out.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet.rows for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"} and "=1+1" in [cell.value for cell in cells]
    rows = csv.reader(db.export("c", to="csv").content.splitlines())
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_names_that_look_alike_are_kept_apart_with_a_warning(db):
    units = put("a.csv", "text,unit,cf\nmill,a,wheel\nmill,b,Wheel\nmill.,a,wheel\n")
    result = db.ingest([units, put("b.csv", "text,orderer,ordering\nmill,e1,a b\nmill,E1,b a\n")], "c")
    assert result.texts["added"] == result.orderings["added"] == 2
    pairs = ["entities 'wheel' and 'Wheel'", "orderers 'e1' and 'E1'", "texts 'mill' and 'mill.'"]
    assert all(pair in warning for pair, warning in zip(pairs, result.warnings, strict=True))
    with pytest.raises(corpusdb.InputError, match="line 2: this row has the text 'Mill', and others 'mill'"):
        db.ingest(put("c.csv", "text,unit,cf\nMill,a,x\nmill,b,x\nmill,c,x\n"), "d", skip_bad=True)


@pytest.mark.parametrize(
    ("name", "old", "new", "refusal"),
    [
        ("error-cell", "", "", "line 2: the `unit` cell holds the error #DIV/0!"),
        ("error-cell", "#DIV/0!", "#N/A", "line 2: the `unit` cell holds the error #N/A"),
        ("error-cell", "#DIV/0!,The mill stands by the river.", "1,#NAME?", "line 2: the `sentence` cell holds"),
        ("total-row", "", "", "line 8: the text 'Total' has only this row"),
        ("total-row", "Total", "Gesamt", "line 8: the text 'Gesamt' has only this row"),
    ],
)
def test_what_a_spreadsheet_leaves_in_a_table_is_refused(db, name, old, new, refusal):
    file = put("a.csv", (CASES / "stray-cells" / f"{name}.csv").read_text().replace(old, new))
    with pytest.raises(corpusdb.InputError, match=refusal):
        db.ingest(file, "c")
    db.ingest(file, "c", skip_bad=True)
    assert column(db, "SELECT text FROM texts ORDER BY 1") == (["ferry", "mill"] if name == "total-row" else ["ferry"])


@pytest.mark.parametrize("code", ["0.00", "#,##0.00", "#.00", "0.00_ ", "0.00;[Red]-0.00"])
def test_an_id_keeps_the_decimals_that_its_number_format_shows(code):
    book = openpyxl.Workbook()
    for row in (["id", "sentences"], [1.1, "We left."], [1.1, "It rained."]):
        book.active.append(row)
    book.active["A2"].number_format = code
    book.save("ids.xlsx")
    assert list(texts(merged("ids.xlsx"))) == ["1.10", "1.1"]
