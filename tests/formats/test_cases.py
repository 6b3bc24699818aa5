"""Files as other tools write them: each is read right, or gets a message that names the cause.

The folders of `cases/` hold one small file of each kind. The tests try others of the same kind beside it.
"""

import csv
import io
import json
import random
import re
import zipfile

import openpyxl
import pytest

from corpusdb import InputError, UsageError
from corpusdb.formats import limits
from corpusdb.formats.conll import clusters
from corpusdb.formats.intake import Intake
from corpusdb.formats.reading import read_source
from corpusdb.formats.source import Source
from corpusdb.formats.tables import cells, workbooks

from helpers import ROOT, SAMPLES

CASES = ROOT / "tests" / "cases"


def case(name):
    (path,) = (CASES / name).iterdir()
    return path.read_bytes()


class Read:
    """What the readers make of one file, without a database."""

    def __init__(self, content, encoding=None, **parameters):
        self.intake = Intake(parameters)
        read_source(Source("f", content.encode() if isinstance(content, str) else content, encoding), self.intake)
        self.texts = [found.text for found in self.intake.texts]
        units = [unit for text in self.texts for unit in text.units]
        self.cfs = [None if unit.cf is None else " ".join(unit.cf) for unit in units]
        self.sentences = [unit.sentence for unit in units]
        self.roles = [unit.roles and "".join(unit.roles) for unit in units]
        self.forms = [mention.form for unit in units for mention in unit.mentions]
        self.warnings = "\n".join(self.intake.warnings())


def conll(*sentences):
    """CoNLL-2012 from sentences of `word parse coreference` triples."""
    blocks = []
    for sentence in sentences:
        words = [word.split() for word in sentence.split(",")]
        blocks.append("".join(f"d 0 {at} {word} X {parse} {mark}\n" for at, (word, parse, mark) in enumerate(words)))
    return "#begin document (d); part 000\n" + "\n".join(blocks) + "\n#end document\n"


def conllu(*sentences, header="# global.Entity = eid-etype-head\n"):
    """CoNLL-U from sentences of `word head relation misc`. A word that ends in -s is a finite verb."""
    lines = [header]
    for sentence in sentences:
        for at, word in enumerate(sentence.split(", "), 1):
            form, head, relation, misc = word.split()
            tag = "VBZ" if form.endswith("s") else "_"
            lines.append(f"{at}\t{form}\t_\t_\t{tag}\t_\t{head}\t{relation}\t_\t{misc}\n")
        lines.append("\n")
    return "".join(lines)


# Encodings


def test_a_file_that_is_not_unicode_shows_a_word_and_can_be_named():
    assert re.search("line 2: .*'cafŽ'.*--encoding", Read(case("mac-roman")).warnings)
    named = Read(case("mac-roman"), "mac-roman")
    assert (named.sentences, named.warnings) == (["Le café ouvre.", "Il a fermé."], "")
    assert Read("CAFÉ S O\n".encode("cp1252")).cfs == ["CAFÉ"] * 2
    mixed = "text,unit,cf\nt,a,thé\n".encode("cp1252") + "t,b,café\n".encode()
    assert re.search("line 3: .*'cafÃ©'", Read(mixed).warnings)


def test_a_wrong_or_missing_encoding_is_refused():
    with pytest.raises(InputError, match="line 2: the byte 0x8e is not utf-8"):
        Read(case("mac-roman"), "utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(UsageError, match="is not an encoding"):
            Read(case("mac-roman"), name)
    japanese = "text,unit,cf\nt,a,東京。\n".encode("shift-jis")
    for padding in (b"", b"\n"):  # an even number of bytes would pass for UTF-16
        with pytest.raises(InputError, match="--encoding"):
            Read(japanese + padding)
    assert Read(japanese, "shift-jis").cfs == ["東京。"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_short_files_full_of_symbols_are_decoded_right(encoding):
    chance = random.Random(0)
    for _ in range(100):
        words = [*"ab12SO-|()_", "the", "boat", chance.choice("™½ñ©’€é")]
        size = chance.choice([3, 40, 400])
        text = "text,unit,cf\n" + "".join(chance.choice(words) + chance.choice(",\t \n") for _ in range(size))
        assert Source("f", text.encode(encoding)).text() == text


def test_a_json_array_may_pass_the_limit_on_a_line(monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    assert Read(f"[{resolved()}]").cfs == ["0", "0"]
    with pytest.raises(InputError, match="line 1: the line is longer"):
        Read(resolved())


# Quotes


def test_no_cell_is_edited_to_get_past_a_space():
    assert Read(case("csv-space-after-quote")).sentences == ['He said "no" , then left', "ok"]
    with pytest.raises(InputError, match="line 3: a cell opens with a double quote"):
        Read('text,unit,sentence\nt,a,"fine"\nt,b,"Stop" he said\n')


def test_tsv_with_and_without_quoting():
    assert Read(case("tsv-with-quotes")).sentences == ['"Stop," he said.', "ok"]
    for sentences in (['"Stop.', 'Go on."'], ['"Stop."', 'a 5" nail'], ['"Stop', "ok"], ['"Stop," he said.', '"No"']):
        rows = [["text", "unit", "sentence"], ["t", "a", sentences[0]], ["t", "b", sentences[1]]]
        saved = io.StringIO()
        csv.writer(saved, "excel-tab").writerows(rows)
        for content in ("\n".join(map("\t".join, rows)), saved.getvalue()):
            found = Read(content)
            assert (found.sentences, found.warnings) == (sentences, "")
    assert Read('text\tunit\tsentence\nt\ta\t"two\nlines"\n').sentences == ["two\nlines"]
    assert re.search('line 2: .*"Stop."', Read('text\tunit\tsentence\nt\ta\t"Stop."\n').warnings)


AWKWARD = [
    "hi;=1+1;",
    "a; -1",
    'a;"=1"',
    "a;'=b",
    "a\n@b",
    "a\t+b",
    "'=x",
    "1.0",
    "a\rb",
    "_x0041_",
    "it's",
    "p(x, -1)",
]


@pytest.mark.parametrize("mark", ",\t")
def test_no_delimiter_uncovers_a_formula(mark):
    content = cells.write_delimited([["t", cell] for cell in AWKWARD], mark)
    for other in {mark, ";", "\t"}:
        found = [cell for row in csv.reader(io.StringIO(content, newline=""), delimiter=other) for cell in row]
        assert not [cell for cell in found if cell.lstrip(' "').startswith(tuple("=+-@"))]
    sheet = cells.read_delimited(Source("f", content.encode()), mark)
    assert [cells.unguard(row[1]) for _, row in sheet.rows] == AWKWARD


# Workbooks


def workbook(*rows, merge=(), formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merge:
        book.active.merge_cells(area)
    for place, code in formats:
        book.active[place].number_format = code
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def test_xlsx_holds_a_cell_as_it_is_or_refuses_it():
    (sheet,) = workbooks.read(Source("f", workbooks.write({"s": [AWKWARD]})))
    assert [cells.unguard(cell) for cell in sheet.rows[0][1]] == AWKWARD
    for character in "\0\ufffe\uffff":
        with pytest.raises(InputError, match="xlsx cannot hold"):
            workbooks.write({"s": [[f"a{character}"]]})


def test_strict_xlsx():
    assert Read(case("strict-xlsx")).cfs == ["ann", "ann boat", "boat", "boat sea"]


def test_a_merged_cell_counts_in_each_of_its_rows():
    assert [text.unit_ids for text in Read(case("merged-cells")).texts] == [("a", "b", "c")]
    rows = [["A title"], ["text", "unit", "cf"], ["t", "a", "x"], [None, "b"], [], ["u", "a", "y"], [None, "b", "z"]]
    found = Read(workbook(*rows, merge=["A1:C1", "A3:A5", "C3:C4", "A6:A9"]))
    assert ([text.id for text in found.texts], found.cfs) == (["t", "u"], ["x", "x", "y", "z"])


def test_hidden_sheets_are_left_out_and_hidden_rows_are_read():
    found = Read(case("hidden-sheet"))
    assert [(text.id, text.unit_ids) for text in found.texts] == [("t", ("a", "b", "c"))]
    assert "'old' is hidden, and was left out" in found.warnings and "line 4: this row is hidden" in found.warnings


def test_an_id_keeps_the_zeros_that_the_sheet_shows():
    found = Read(workbook(["text", "unit", "cf"], [7, 1, "x"], formats=[("A2", "000"), ("B2", "0.00")]))
    assert (found.texts[0].id, found.texts[0].unit_ids) == ("007", ("1",))
    rows = [["text", "unit", "cf"], [1.1, 1, "x"], [1.1, 1, "x"], [2, 1, "x"], [3.125, 1, "x"]]
    found = Read(workbook(*rows, formats=[("A2", "0.0"), ("A3", "0.00"), ("A4", "0.00"), ("A5", "0.00")]))
    assert [text.id for text in found.texts] == ["1.1", "1.10", "2.00", "3.125"]


def test_a_vast_or_damaged_sheet_is_refused():
    small = zipfile.ZipFile(io.BytesIO(workbook(["text", "unit"], ["t", 1])))
    for new, cause in [(b'r="XFD1048576"', "limit of 16,000,000 cells"), (b'r="?"', "damaged")]:
        changed = io.BytesIO()
        with zipfile.ZipFile(changed, "w") as archive:
            for name in small.namelist():
                archive.writestr(name, small.read(name).replace(b'r="B2"', new))
        with pytest.raises(InputError, match=cause):
            Read(changed.getvalue())


# CoNLL-2012


def test_function_tags_decide_the_roles():
    assert Read(case("conll-function-tags")).cfs == ["1 3"]
    found = Read(
        conll(
            "Ann (S(NP*) (1), today (NP-TMP=2*) (2), sold (VP* -, it (NP*) (3), Monday (NP-TMP*))) (4)",
            "sold (S(VP* -, it (NP-OBJ*) (3), Ann (NP-PN-SBJ-1*))) (1)",
        )
    )
    assert (found.cfs, found.roles) == (["1 3 2 4", "1 3"], ["SOXX", "SO"])


def test_unknown_parse_labels_give_word_order_and_no_roles():
    found = Read(case("conll-other-parse-labels"))
    assert (found.cfs, found.roles) == (["1 2", "3 1"], ["SO", None])
    assert re.search("line 6: .*'SMAIN'.*word order", found.warnings)
    assert Read(conll("Anna (S(NP*) (1), sieht * -, sie (NP*)) (2)")).roles == [None]
    fragment = Read(conll("Ann (TOP(FRAG(NP*))) (1)"))
    assert (fragment.roles, fragment.warnings) == (["X"], "")


def test_the_words_follow_their_numbers_or_are_not_stored():
    found = Read(case("conll-word-in-other-column"))
    assert found.sentences == ["Ann rows", "She rests"] and "column 2" in found.warnings
    for lines in ("Ann ann _ NNP x (1)\nrows row _ VBZ x -\n", "0 Ann (1)\n1 rows -\n"):
        found = Read(f"#begin document d\n{lines}#end document\n")
        assert found.sentences == [None] and "line 2: the wording was not stored" in found.warnings
    assert Read((SAMPLES / "ferry.conll").read_bytes()).warnings == ""


def test_a_document_without_sentence_breaks():
    restarting = conll("Ann - (1), rows - -", "She - (1), rests - -").replace("-\n\nd", "-\nd")
    assert Read(restarting).sentences == ["Ann rows", "She rests"]
    assert "line 2: this document has no blank line" in Read(case("conll-no-sentence-breaks")).warnings
    assert Read(conll("Ann - (1), rows - -, . - -")).warnings == ""


def test_craft_parts_are_one_mention_of_their_entity():
    found = Read(case("conll-craft-parts"))
    assert (found.cfs, found.forms) == (["5", "5"], ["red boats", "They"])
    assert re.search("line 2: '5a'", found.warnings)


def test_an_id_may_be_repeated_on_the_inner_words_of_its_mention():
    found = Read(case("conll-middle-token-ids"))
    assert (found.cfs, found.forms) == (["1", "1"], ["The old ferry", "It"])
    assert Read(conll("The - (1, old - 1|(2, red - 2|1, mill - 2)|1, door - 1)")).forms[1] == "old red mill"
    with pytest.raises(InputError, match=r"line 3: '1' .* is not coreference"):
        Read(conll("Ann - (1), rows - 1"))


def test_typed_ids():
    assert Read(case("conll-typed-ids")).cfs == ["person-1 object-2", "person-1"]
    with pytest.raises(InputError, match="is not coreference"):
        Read(conll("Ann - (ARG0*)"))


def test_a_span_in_two_chains_is_shown():
    assert re.search("line 5: .*'1' and '2'", Read(case("span-in-two-chains-no-location")).warnings)
    assert re.search("line 2: .*'e1' and 'e2'", Read(conllu("Ann 0 root Entity=(e1-x)(e2-x)")).warnings)


# CoNLL-U


def test_early_releases_of_gum():
    named, unnamed = Read(case("gum-old-header")), Read(case("gum-old-no-header"))
    assert named.cfs == unnamed.cfs == ["1", "2"]
    assert named.warnings == "" and re.search(r"line 3: .*\(person-1\).*second", unnamed.warnings)
    bridged = ["boat 0 root Entity=(object-1)", "oar 0 root Bridge=object-1<object-2|Entity=(object-2-Oar)"]
    assert Read(conllu(*bridged, header=""), realisation="indirect").cfs == ["1", "2 1"]
    assert "first was taken" in Read(conllu("Ann 0 root Entity=(person-new-1)", header="")).warnings
    assert Read(conllu("Ann 0 root Entity=(e1-person-1)", header="")).warnings == ""


def test_the_head_field_counts_where_the_tree_allows_it():
    assert Read(case("conllu-head-field")).cfs == ["e1 e2"]
    for head in ("1", "9", ""):
        sentence = f"it 4 obj Entity=(e2-x-1), the 3 det Entity=(e1-x-{head}, man 4 nsubj Entity=e1), sees 0 root _"
        assert Read(conllu(sentence)).cfs == ["e1 e2"]


def test_newpar_in_misc():
    assert [text.unit_ids for text in Read(case("conllu-newpar"), split="paragraph").texts] == [("1",), ("2",)]
    on_multiword = conllu("Ann 0 root Entity=(e1)", "a 0 root _, el 1 det _").replace(
        "1\ta\t", "1-2\tal" + "\t_" * 7 + "\tNewPar=Yes|SpaceAfter=No\n1\ta\t"
    )
    found = Read(on_multiword, split="paragraph")
    assert (len(found.texts), found.sentences) == (2, ["Ann", "al"])


def test_a_clause_spells_multiword_tokens():
    assert Read(case("conllu-multiword-clause"), unit="clause").sentences == ["Ana va al mar .", "y él duerme"]


def test_conllu_plus():
    with pytest.raises(InputError, match=r"line 4: .*Universal Anaphora") as refusal:
        Read(case("conllu-plus-columns"))
    assert "truncated" not in str(refusal.value)
    rows = "1\tEntity=(e2)\tit\t3\tobj\tx\n2\tEntity=(e1)\tAnn\t3\tnsubj\tx\n3\t_\tsees\t0\troot\tx\n\n"
    found = Read(f"# global.columns = ID MISC FORM HEAD DEPREL PARSEME:MWE\n{rows}")
    assert (found.cfs, found.sentences) == (["e1 e2"], ["it Ann sees"])
    with pytest.raises(InputError, match=r"11 columns, not 10\. Name all columns"):
        Read(conllu("Ann 0 root Entity=(e1)").replace("(e1)", "(e1)\tmore"))


def test_relations_of_another_scheme_give_no_roles():
    content = conllu("Anna 2 SB Entity=(e1), sieht 0 ROOT _, sie 2 OA Entity=(e2)")
    found = Read(content)
    assert found.roles == [None] and "line 2: 'SB'" in found.warnings
    with pytest.raises(InputError, match="--unit sentence"):
        Read(content, unit="clause")


# Rhetorical relations

STORY = conllu(
    "Storm 0 root Discourse=heading:1->2:1:_|Entity=(e1)",
    "It 2 nsubj Discourse=ROOT:2:0, rains 0 root _, - 2 punct Discourse=cause:3->2:0:_, as 6 mark _, it 6 nsubj _, "
    "cools 2 advcl _",
    "Ann 2 nsubj Discourse=joint-list_m:4->2:0:_;background:4->1:0:0:_, rows 0 root _",
)


def related(content, **parameters):
    return [" ".join(relation) for relation in Read(content, **parameters).texts[0].relations]


def test_relations_join_the_units_that_hold_their_ends():
    assert related(STORY) == ["s1 s2 heading", "s2 s3 joint-list_m", "s3 s1 background", "s3 s2 joint-list_m"]
    assert related(STORY, unit="clause") == [
        "s1 s2.1 heading",
        "s2.1 s3 joint-list_m",
        "s2.2 s2.1 cause",
        "s3 s1 background",
        "s3 s2.1 joint-list_m",
    ]
    early = conllu("A 0 root Discourse=ROOT:1", "B 0 root Discourse=sequence:2->1")
    assert related(early) == ["s1 s2 sequence", "s2 s1 sequence"]


def test_a_piece_keeps_the_relations_within_it():
    assert [text.relations for text in Read(STORY, split="2").texts] == [(("s1", "s2", "heading"),), ()]


def test_skipping_leaves_out_a_whole_document():
    good, bad = conllu("Ann 0 root Entity=(e1)"), conllu("Ann 0 root Entity=(e1)", "Bob 9 root Entity=(e2)")
    intake = Intake(skip_bad=True)
    read_source(Source("f", f"# newdoc id = bad\n{bad}# newdoc id = good\n{good}".encode()), intake)
    assert [found.text.id for found in intake.texts] == ["good"] and len(intake.skipped) == 1


def test_relations_that_are_missing_or_unreadable():
    assert Read(conllu("Ann 0 root Entity=(e1)")).texts[0].relations is None
    assert related(conllu("Ann 0 root Discourse=ROOT:1:0")) == []
    assert "line 2: the relation 'heading:1->9' leaves" in Read(STORY.replace("1->2", "1->9")).warnings
    for mark in ("Yes", "heading:2->4"):
        found = Read(STORY.replace("heading:1->2:1:_", mark))
        assert found.texts[0].relations is None and "without relations" in found.warnings


@pytest.mark.slow
def test_the_relations_of_gum_connect_each_document(corpora):
    """They are a tree over the discourse units, so every sentence can be reached from the first."""
    for path in sorted(corpora.glob("gum/**/*.conllu"))[::6]:
        (text,) = Read(path.read_bytes()).texts
        reached = {text.units[0].id}
        for _ in text.units:
            reached |= {end for a, b, _ in text.relations if a in reached or b in reached for end in (a, b)}
        assert reached == set(text.unit_ids)


# Resolvers


def test_stanza():
    found = Read(case("stanza-coref-chains"))
    assert (found.cfs, found.texts[0].annotator) == (["0", "0"], "stanza")
    nested = "her 3 nmod coref_chains=start-id1,unit-id0, old 3 amod coref_chains=middle-id1, boat 0 root "
    assert Read(conllu(nested + "coref_chains=end-repr-id1", header="")).forms == ["her old boat", "her"]
    with pytest.raises(InputError, match="never closed"):
        Read(conllu(nested + "_", header=""))


def resolved(**changes):
    record = json.loads(case("coref-jsonlines")) | changes
    return json.dumps(record)


def test_json_lines_of_clusters():
    found = Read(case("coref-jsonlines"))
    assert (found.texts[0].id, found.cfs, found.forms) == ("nw/d_0", ["0", "0"], ["Ann", "She"])
    assert (found.sentences, found.warnings) == (["Ann rows .", "She rests ."], "")
    predicted = Read(resolved(predicted_clusters=[[[4, 4]], [[0, 1], [3, 3]]]))
    assert predicted.cfs == ["1", "1 0"] and predicted.texts[0].annotator and "not `clusters`" in predicted.warnings
    for whole in (f"[{resolved()}]", json.dumps(json.loads(resolved()), indent=2)):
        assert Read(whole).texts == found.texts
    assert Read(resolved(clusters=[])).cfs == [None, None]
    assert Read(resolved(clusters=[], predicted_clusters=[])).cfs == ["", ""]
    assert "one too far" in Read(resolved(clusters=[[[0, 1], [3, 4]]])).warnings
    assert not clusters.recognise(['{"id": "t", "units": [{"id": "a"}], "meta": {"clusters": [[1]]}}'])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"subtoken_map": [0, 0]}, "word pieces"),
        ({"sentences": None, "document": ["Ann", "rows"]}, "not grouped into sentences"),
        ({"clusters": [[[0, 6]]]}, "no span of the document's 6 words"),
        ({"clusters": [[[0, 0, 1]]]}, "no span"),
    ],
)
def test_other_layouts_of_clusters_are_named(changes, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        Read(resolved(**changes))


# Grids and WebNLG


def test_a_transposed_grid_with_spaces():
    found = Read(case("grid-spaced-transposed"), ties="earlier")
    assert found.cfs == ["e1 e2", "e1 e3", "e2 e4 e1"] and "read as a sentence" in found.warnings
    assert Read("# id=d\nS\tO\n-\tX\n", ties="row").cfs == ["e1 e2", "e2"]
    assert Read("X S O\nY O S\n").cfs == ["X Y", "Y X"]
    assert "line 3: the rows before and after" in Read("SO\nOS\n\nS-\n-S\n").warnings


def test_plain_webnlg():
    found = Read(case("webnlg-plain"))
    assert len(found.cfs) == 2 and not found.intake.left_out and not found.intake.orderings
    assert re.search("not the enriched release.*no orderings", found.warnings)


def test_a_resolver_s_document_without_a_name_takes_the_number_of_its_line():
    line = json.dumps({"sentences": [["Ann", "rows"], ["She", "rests"]], "clusters": [[[0, 0], [2, 2]]]})
    assert [text.id for text in Read(f"{line}\n\n{line}\n").texts] == ["f:1", "f:3"]
