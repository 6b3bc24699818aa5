"""Mailed pages for ratings and preferences, and the files that come back from any page."""

import json
import random
import re
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

import corpusdb
from corpusdb.formats.pages.seals import Author, seal, unseal
from corpusdb.formats.pages.trials import direction

from helpers import column, put
from taking_part import CONDITIONS, judge, parts, story, study_of


def pages(db, people, task="rate", condition=CONDITIONS, **options):
    done = db.export("c", "pages/", blank=True, orderer=people, task=task, condition=condition, **options)
    return {person: Path(file).read_text() for person, file in zip(people, done.files, strict=True)}


def take_back(db, written, folder="in"):
    for person, page in written.items():
        judge(page, f"{folder}/{person}.json")
    return db.ingest(folder, "c")


def test_seals_never_change():
    sealed = seal(Author("model", "3"), [Author("model", "3")], ["bcd", "fgh"], random.Random(0))
    assert sealed == "cd072cd8be6f9f62c281b5f13939d7cf14d171051f7e" and unseal(sealed, ["bcd", "fgh"]) == ("model", "3")
    with pytest.raises(ValueError):
        unseal(sealed, ["fgh", "bcd"])


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["Google היא חברה גדולה.", "היא נוסדה מזמן."], "rtl"),
        (["BBC قناة إخبارية."], "rtl"),
        (["שלום is a greeting.", "It means peace."], "ltr"),
        (["1, 2, 3"], "ltr"),
    ],
)
def test_a_text_runs_as_most_of_its_words_do(sentences, expected):
    assert direction(sentences) == expected


@pytest.mark.slow
def test_ratings_rotate_and_come_back_with_the_ordering_that_was_seen(stories):
    written = pages(stories, ["Ann", "Bo", "Cy"], scale="flow")
    seen = {(who, t["text"]): parts(t["passages"][0]) for who in written for t in study_of(written[who])["tasks"]}
    take_back(stories, written)
    rows = stories.sql("FROM ratings WHERE scale = 'flow'").rows
    assert len({(row["text"], row["of"]) for row in rows}) == len(rows) == 18
    assert set(Counter((row["rater"], row["of"]) for row in rows).values()) == {2}
    for row in rows:
        shown = seen[row["rater"], row["text"]]
        assert shown == {"original": "012345", "backwards": "054321"}.get(row["of"], "".join(row["ordering"] or ""))
        assert shown[0] == "0" and row["rating"] == {"012345": 7, "054321": 1}.get(shown, 4)
    assert len({tuple(row["ordering"]) for row in rows if row["of"] == "RB"}) > 3


@pytest.mark.slow
def test_ratings_with_other_points_never_share_a_scale(stories):
    judge(pages(stories, ["Ann"], points=5)["Ann"], "in/Ann.json", choose=lambda _: "5")
    judge(pages(stories, ["Bo"])["Bo"], "in/Bo.json", choose=lambda _: "3")
    with pytest.raises(corpusdb.InputError, match="out of 5 and out of 7"):
        stories.ingest("in", "c")
    stories.ingest("in/Ann.json", "c")
    stories.export("c", "all.xlsx")
    stories.ingest("all.xlsx", "d")
    with pytest.raises(corpusdb.InputError, match="out of 5 and out of 7"):
        stories.ingest("in/Bo.json", "c")
    export = partial(stories.export, "d", "Cy.html", blank=True, orderer="Cy", task="rate")
    with pytest.raises(corpusdb.UsageError, match=r"out of 5.*a new `scale`"):
        export()
    assert export(scale="flow").files and export(points=5).files


def test_nothing_in_a_page_tells_the_conditions_apart(stories):
    written = pages(stories, [f"P{n}" for n in range(12)], "prefer", ["original", "backwards"])
    assert not any("original" in page or "backwards" in page for page in written.values())
    tasks = [task for page in written.values() for task in study_of(page)["tasks"]]
    seals = [side["seal"] for task in tasks for side in task["seen"]]
    assert len(set(seals)) == len(seals) and len(set(map(len, seals))) == 1
    assert 24 <= sum(parts(task["passages"][0]) == "012345" for task in tasks) <= 48


@pytest.mark.parametrize("kind", ["page", "sheet"])
def test_a_changed_answer_in_a_later_instalment_is_told_the_one_remedy_that_works(stories, run, kind):
    page = pages(stories, ["Ann"])["Ann"]

    def instalment(answer):
        if kind == "page":
            return judge(page, "in.json", choose=lambda _: answer)
        rows = "".join(f"t0,Ann,{unit},{at + 1}\n" for at, unit in enumerate({"1": "012345", "2": "021345"}[answer]))
        return put("in.csv", f"text,orderer,unit,position\n{rows}")

    stories.ingest(instalment("1"), "c")
    flags = re.findall(r"--\w+", run("ingest", instalment("2"), "--corpus", "c", code=1).stderr)
    assert flags == ["--update", "--yes"]
    run("ingest", instalment("2"), "--corpus", "c", *flags)
    second = "SELECT rating::INT FROM ratings UNION SELECT units[2]::INT FROM orderings WHERE orderer = 'Ann'"
    assert column(stories, second) == [2]


def test_conditions_that_read_the_same_in_every_text_are_refused(stories):
    with pytest.raises(corpusdb.InputError, match="read the same in every text"):
        pages(stories, ["Ann"], "prefer", ["original", "copy"], where="text <> 't0'")


def test_equal_orderings_are_not_shown_and_are_stored_as_ties(stories):
    written = pages(stories, ["Ann"], "prefer", ["original", "copy"])
    assert [task["text"] for task in study_of(written["Ann"])["tasks"]] == ["t0"]
    take_back(stories, written)
    assert column(stories, "SELECT preferred FROM preferences ORDER BY text") == ["original"] + ["tie"] * 5


@pytest.mark.slow
def test_a_second_batch_fills_the_gaps_and_keeps_the_first_pages(stories):
    first = pages(stories, ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"], per_orderer=3)
    take_back(stories, {person: page for person, page in first.items() if person != "Flo"})
    take_back(stories, pages(stories, ["Gus"], per_orderer=3), "later")
    assert column(stories, 'SELECT DISTINCT count(*) FROM ratings GROUP BY text, "of"') == [1]

    again = study_of(pages(stories, ["Ann"], per_orderer=3)["Ann"])
    assert Path("pages/Ann.html").read_text() == first["Ann"] and Path("pages/Ann~2.html").exists()
    assert not {task["text"] for task in again["tasks"]} & {task["text"] for task in study_of(first["Ann"])["tasks"]}
    assert again["file"] != study_of(first["Ann"])["file"]


@pytest.mark.slow
def test_a_judgement_follows_a_renamed_system_and_keeps_its_run(stories):
    runs = "".join(f"t{at},sampled,a,0 1 2 3 4 5\nt{at},sampled,b,0 2 1 3 4 5\n" for at in range(6))
    stories.ingest(put("runs.csv", f"text,orderer,run,ordering\n{runs}"), "c", kind="system")
    written = pages(stories, ["Ann", "Bo"], condition="sampled")
    stories.rename("c", orderer="sampled", to="model")
    take_back(stories, written)
    stored = {(row["of"], row["run"], "".join(row["ordering"])) for row in stories.sql("FROM ratings").rows}
    assert stored == {("model", "a", "012345"), ("model", "b", "021345")}


@pytest.mark.slow
def test_texts_that_a_condition_lacks_are_left_out_with_a_warning(stories):
    stories.ingest([story("new")], "c")
    done = stories.export("c", blank=True, orderer="Ann", task="rate", condition=CONDITIONS)
    assert done.texts == 6 and "1 of 7 texts are left out" in done.warnings[0] and "backwards" in done.warnings[0]


@pytest.mark.slow
def test_a_rating_of_the_original_is_not_given_to_a_new_order_of_the_text(stories):
    written, changed = pages(stories, ["Ann"], condition="original"), story("t0", 6)
    stories.ingest([changed | {"units": changed["units"][::-1]}], "c", update=True, yes=True)
    take_back(stories, written)
    [rated] = stories.sql("SELECT ordering FROM ratings WHERE text = 't0'").rows
    assert rated["ordering"] == [str(unit["id"]) for unit in changed["units"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--task rate", "no use for --task"),
        ("--blank --orderer A --condition RB", "Give --task rate"),
        ("--blank --orderer A --task prefer --condition RB", "two or more conditions"),
        ("--blank --orderer A --task prefer --points 5", "is for ratings"),
        ("--blank --orderer A --task rate --points 1", "from 2 to 11"),
        ("--blank --orderer A --task rate --to csv", "no sheet"),
    ],
)
def test_options_that_do_not_go_together(run, options, cause):
    assert cause in run("export", "c", *options.split(), code=2).stderr


def test_a_mistyped_condition_gets_a_suggestion(stories):
    with pytest.raises(corpusdb.NotFoundError, match="Did you mean 'backwards'"):
        pages(stories, ["Ann"], condition="backward")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"choice": "8"}, "`choice`"), ({"seen": []}, "`seen`"), ({"seen": [{"seal": "00", "units": []}]}, "`seal`")],
)
def test_a_damaged_judgement_gets_one_message(stories, change, cause):
    with pytest.raises(corpusdb.InputError, match=f"in.json.*{cause}"):
        stories.ingest(judge(pages(stories, ["Ann"])["Ann"], "in.json", **change), "c")


def test_the_later_file_counts_whatever_its_name(stories):
    page = pages(stories, ["Ann"])["Ann"]
    judge(page, "in/a.json", "2026-01-01T10:30:00Z", lambda _: "2", note="short")
    judge(page, "in/b.json", "2026-01-01T11:00:00+01:00", lambda _: "6", note="older and longer")
    stories.ingest("in", "c")
    assert column(stories, "SELECT DISTINCT [rating::INT::TEXT, note] FROM ratings") == [["2", "short"]]


def ordered(page, name, saved, backwards=False, **more):
    study, answers = study_of(page), []
    for task in study["tasks"]:
        cards = sorted(task["cards"], key=lambda card: card["wording"], reverse=backwards)
        answers.append({"text": task["text"], "confirmed": True, "units": [card["code"] for card in cards]} | more)
    return put(name, json.dumps(study["header"] | {"answers": answers} | ({"saved": saved} if saved else {})))


@pytest.fixture
def page(stories):
    return stories.export("c", to="html", blank=True, orderer="Ann", start="free").content


def test_a_changed_order_counts_if_its_file_is_the_later(stories, page):
    ordered(page, "in/a.json", "2026-01-02T00:00:00Z", backwards=True, note="new")
    ordered(page, "in/b.json", None, note="from a page that wrote no time", seconds=99)
    ordered(page, "in/c.json", "2026-01-03T00:00:00Z", confirmed=False)
    notes = " ".join(stories.ingest("in", "c").notes)
    assert column(stories, "SELECT DISTINCT [units[1], note] FROM orderings WHERE orderer = 'Ann'") == [["5", "new"]]
    assert "kept from an earlier file" in notes


@pytest.mark.slow
def test_a_file_from_a_released_page_comes_back(db):
    units = [{"id": "a", "sentence": "One  thing."}, {"id": "b", "cf": ["x", "y"]}]
    db.ingest([{"id": "t", "units": units}], "c")
    answer = {"text": "t", "confirmed": True, "note": "", "units": ["xrmpqzknsj", "qgvpdfptng"], "seconds": 4}
    saved = {"corpusdb_answers": 1, "corpus": "c", "orderer": "P", "answers": [answer]}
    db.ingest(put("a.json", json.dumps(saved)), "c")
    assert column(db, "SELECT units FROM orderings WHERE orderer = 'P'") == [["b", "a"]]


def test_files_without_a_time_must_agree(stories, page):
    ordered(page, "in/a.json", None, backwards=True)
    ordered(page, "in/b.json", None)
    with pytest.raises(corpusdb.InputError, match=r"is given otherwise in in/a\.json\. Keep one"):
        stories.ingest("in", "c")


@pytest.mark.slow
def test_every_comment_on_an_unconfirmed_text_is_passed_on_whole(stories, page):
    comment = "I skipped this because " + "it is very " * 40 + "odd."
    ordered(page, "in/a.json", "2026-01-02T00:00:00Z", confirmed=False, note=comment)
    with pytest.raises(corpusdb.InputError) as nothing_else:
        stories.ingest("in", "c")
    assert str(nothing_else.value).count(comment) == 6
    ordered(page.replace("Ann", "Bo"), "in/b.json", None)
    assert sum(comment in warning for warning in stories.ingest("in", "c").warnings) == 6


@pytest.mark.slow
def test_free_pages_lead_to_a_free_start(stories, page):
    ordered(page, "in/a.json", None, backwards=True)
    ordered(page.replace("Ann", "Bo"), "in/b.json", None)
    stories.ingest("in", "c")
    assert stories.agreement("c").texts == 6
