"""The figures that an independent implementation gives on the public corpora."""

import re

import pytest

import corpusdb
from corpusdb.formats.intake import Intake
from corpusdb.formats.paths import find_files
from corpusdb.formats.reading import read_files

from helpers import cf_lists, column, content_hash


@pytest.mark.slow
def test_the_earthquake_grids(db, corpora):
    with pytest.raises(corpusdb.InputError, match="the file is empty"):
        db.ingest(corpora / "grids/earthquakes", "c")
    assert db.ingest(corpora / "grids/earthquakes", "c", skip_bad=True, ties="earlier").left_out == {"bad files": 4}
    found = db.compare("c")
    assert (found.texts, found.sampled) == (196, 28)
    assert [m.average_rate for m in found.metrics] == pytest.approx([34.16, 62.43, 57.49, 37.65], abs=0.02)
    counts = [n for test in found.sign_tests for n in (test.lower, test.greater, test.ties)]
    assert counts == pytest.approx([146, 49, 1, 133, 61, 2, 107, 75, 14], abs=1)

    db.ingest(corpora / "grids/earthquakes", "row", skip_bad=True, ties="row")
    assert [m.average_rate for m in db.compare("row").metrics] == pytest.approx([34.2, 60.3, 60.1, 42.1], abs=0.1)


@pytest.mark.slow
def test_webnlg(db, corpora):
    read = db.ingest(corpora / "webnlg/train", "c")
    assert (read.texts["added"], read.orderings["added"]) == (1300, 2770)
    free = db.agreement("c")
    assert (free.start, free.texts, round(free.conditions[0].tau, 2)) == ("free", 1019, 0.29)
    found = db.agreement("c", start="fixed", random_orders="all")
    assert (found.texts, found.all_texts.texts, round(found.all_texts.tau, 2)) == (309, 1019, 0.29)
    expected = {"EXP": 0.7189, "PF.BFP": 0.5063, "PF.NOCB": 0.4993, "M.NOCB": 0.4915, "PF.KP": 0.4650, "RB": 0.3788}
    assert {c.name: round(c.tau, 4) for c in found.conditions} == expected
    assert (round(found.anova.f, 2), found.anova.df2, round(found.anova.epsilon, 2)) == (168.22, 1540, 0.47)
    assert round(found.critical_difference["0.05"], 4) == 0.0350
    assert found.paper_best == [] and len(found.above_random) == len(found.below_experts) == 4
    with pytest.raises(corpusdb.InputError, match=r"update=True.*`prefix"):  # dev reuses the ids for other facts
        db.ingest(corpora / "webnlg/dev/7triples", "c")


@pytest.mark.slow
@pytest.mark.parametrize(("genre", "sentences", "nocbs"), [("bio", 771, 182), ("news", 765, 345), ("voyage", 827, 450)])
def test_gum_has_the_nocbs_that_its_own_labels_give(db, corpora, genre, sentences, nocbs):
    db.ingest(corpora / "gum" / genre, "c")
    assert column(db, "SELECT count(*) FROM transitions") == [sentences]
    ours = column(db, "SELECT unit FROM transitions WHERE transition = 'nocb'")
    source = "".join(path.read_text(encoding="utf-8") for path in (corpora / "gum" / genre).iterdir())
    labels = re.findall(r"# sent_id = (\S+)\n(?:#.*\n)*?# transition = (\w+)", source)
    assert set(ours) == {unit for unit, label in labels if label in ("zero", "null") and not unit.endswith("-1")}
    assert len(ours) == nocbs


@pytest.mark.slow
def test_every_annotated_file_is_read_or_refused_for_a_true_reason(corpora):
    files, passed_over = find_files([corpora / name for name in ("gum", "webnlg", "grids", "litbank", "format-tests")])
    assert sorted(path.rsplit("/", 1)[1] for path in passed_over) == ["LICENSE", "LICENSE", "LICENSE.txt"]
    intake = Intake(skip_bad=True)
    read_files(files, intake, None, lambda: None)
    empty = {str(file) for file in files if not file.stat().st_size}
    assert {(skipped.error.file, skipped.error.problem[:17]) for skipped in intake.skipped} == {
        (f, "the file is empty") for f in empty
    }
    assert {found.file for found in intake.texts} == set(map(str, files)) - empty
    assert len({found.text.id for found in intake.texts}) == len(intake.texts)


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder", ["gum/news", "litbank", "grids/brown", "grids/cohere", "webnlg/dev/3triples", "format-tests"]
)
def test_real_corpora_survive_export(db, corpora, folder):
    db.ingest(corpora / folder, "c")
    for name in ("out.jsonl", "out.csv"):
        db.export("c", name)
        db.ingest(name, name)
        assert cf_lists(db, name) == cf_lists(db)
        assert not db.ingest(name, "c").texts["updated"]
    assert content_hash(db, "out.jsonl") == content_hash(db)
