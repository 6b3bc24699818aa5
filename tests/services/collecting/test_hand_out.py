"""Handing texts to people, and getting their answers back."""

import csv
import itertools
import json
import shutil
from collections import Counter
from pathlib import Path

import browser
import pytest

import corpusdb
from corpusdb.formats import blanks
from corpusdb.model import Text, Unit
from corpusdb.services.collecting.dealing import Dealer

from helpers import column, jsonl, put
from taking_part import story, study_of

MARKUP = "</script><b>{{ 7*7 }}</b> & <!-- \u2028 שלום"


@pytest.fixture(scope="module")
def stories_file(tmp_path_factory):
    database = corpusdb.connect(tmp_path_factory.mktemp("stories") / "stories.duckdb")
    database.ingest([story("mill"), story("gate"), story("well")], "c")
    return database.path


@pytest.fixture
def stories(db, stories_file):
    shutil.copy(stories_file, db.path)
    return db


def page_for(db, orderer="Ann", **options):
    return db.export("c", to="html", blank=True, orderer=orderer, **options).content


def answer(page, name="answers.json", texts=None):
    """The file of a person who puts the cards of `texts` in alphabetical order, and confirms no other."""
    study, answers = study_of(page), []
    for task in study["tasks"]:
        units = [card["code"] for card in sorted(task["cards"], key=lambda card: card["wording"])]
        confirmed = texts is None or task["text"] in texts
        answers.append({"text": task["text"], "confirmed": confirmed, "note": "", "units": units, "seconds": 2.5})
    return put(name, json.dumps(study["header"] | {"answers": answers}, indent=1, sort_keys=True))


def stored(db, orderer="Ann"):
    rows = db.sql("SELECT text, units FROM orderings WHERE orderer = $who", {"who": orderer}).rows
    return {row["text"]: "".join(row["units"]) for row in rows}


def test_codes_never_change():
    text = Text("t", (Unit("a", sentence="One  thing."), Unit("b", cf=("x", "y")), Unit("c", sentence="One thing.")))
    assert blanks.codes(text) == {"a": "qgvpdfptng", "b": "xrmpqzknsj", "c": "vzkhmfmhwx"}
    assert blanks.id_code("mill", "a") == "sbqnjzns"


@pytest.mark.slow
def test_what_is_handed_out_is_the_same_for_any_order_and_ids(stories):
    def handed():
        sheet = stories.export("c", blank=True, orderer="Ann", start="free").content
        return sheet, study_of(page_for(stories, start="free"))["tasks"]

    before = handed()
    units = [{"id": str(at), "sentence": f"Part {n} of mill."} for at, n in enumerate([3, 1, 0, 2])]
    assert stories.ingest([{"id": "mill", "units": units}], "c", update=True).texts["updated"] == 1
    assert handed() == before


def test_each_person_has_a_shuffle_of_their_own():
    text = Text("t", tuple(Unit(str(n), sentence=str(n)) for n in range(4)))
    seen = Counter("".join(c.wording for c in blanks.shuffled(text, "2", f"P{n}", 0).cards) for n in range(600))
    assert set(seen) == {"2" + "".join(rest) for rest in itertools.permutations("013")} and min(seen.values()) > 70


@pytest.mark.slow
def test_answers_come_back_half_done_and_twice(stories):
    page = page_for(stories)
    half = stories.ingest(answer(page, "in/half.json", ["gate"]), "c")
    assert half.left_out == {"orderings that are not confirmed": 2} and stored(stories) == {"gate": "0123"}
    answer(page, "in/all.json")
    assert stories.ingest("in", "c").orderings["added"] == 2
    assert stories.ingest("in/all.json", "c").orderings["unchanged"] == 3


@pytest.mark.slow
def test_answers_follow_their_sentences_and_never_attach_to_others(stories):
    answers = answer(page_for(stories))
    swapped, reworded = story("mill"), story("gate")
    swapped["units"][1]["id"], swapped["units"][2]["id"] = "2", "1"
    reworded["units"][3]["sentence"] = "Something else."
    stories.ingest(jsonl(swapped, reworded), "c", update=True)
    with pytest.raises(corpusdb.InputError, match="'gate' does not have the units that this person saw"):
        stories.ingest(answers, "c")
    stories.ingest(answers, "c", skip_bad=True)
    assert stored(stories) == {"mill": "0213", "well": "0123"}


@pytest.mark.slow
def test_answers_for_another_corpus_are_refused(stories):
    stories.ingest([story("mill"), story("gate"), story("well")], "other")
    with pytest.raises(corpusdb.InputError, match="'c'"):
        stories.ingest(answer(page_for(stories)), "other")
    assert not stored(stories)


@pytest.mark.slow
def test_answers_come_back_after_renames(stories):
    answers = answer(page_for(stories), texts=["mill", "gate"])
    stories.ingest(answer(page_for(stories), "early.json", ["gate"]), "c")
    stories.rename("c", to="Anne", orderer="Ann")
    stories.rename("c", to="windmill", text="mill")
    stories.rename("c", to="town")
    stories.ingest(answers, "town")
    assert stored(stories, "Anne") == {"windmill": "0123", "gate": "0123"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n}", "", "cut short"),
        ('"corpusdb_answers": 1', '"corpusdb_answers": 2', "later corpusdb"),
        ('"orderer"', '"who"', "`orderer` is missing"),
        ("2.5", "NaN", "`seconds`"),
        ('"note": ""', '"note": 3', "`note`"),
    ],
)
def test_a_damaged_answers_file_gets_one_message(stories, old, new, cause):
    path = answer(page_for(stories))
    with pytest.raises(corpusdb.InputError, match=f"answers.json.*{cause}"):
        stories.ingest(put(path, path.read_text().replace(old, new)), "c")


def test_a_sheet_with_the_codes_of_the_first_release_comes_back(stories):
    rows = "".join(f"mill,Ann,{blanks.id_code('mill', unit)},,{at},\n" for at, unit in enumerate("0321", 1))
    stories.ingest(put("old.csv", f"text,orderer,unit,sentence,position,note\n{rows}"), "c")
    assert stored(stories) == {"mill": "0321"}


def test_every_person_gets_a_sheet(stories, run):
    people = ["--orderer", "Ann", "--orderer", "ann", "--orderer", "../Bo"]
    rows = csv.DictReader(run("export", "c", "--blank", *people).stdout.splitlines())
    assert Counter(row["orderer"] for row in rows) == {"Ann": 12, "ann": 12, "../Bo": 12}
    run("export", "c", "--blank", *people, "--output", "sheets")
    owners = {path.name: path.read_text().splitlines()[-1].split(",")[1] for path in Path("sheets").iterdir()}
    assert owners == {"Ann.csv": "Ann", "ann-2.csv": "ann", "_Bo.csv": "../Bo"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--to html", "Add --blank"),
        ("--per-orderer 2", "no use for --per-orderer"),
        ("--orderer A --instructions Go!", "no use for --orderer and --instructions"),
        ("--blank", "needs --orderer"),
        ("--blank --orderer A --to jsonl", "--to is 'jsonl'"),
        ("--blank --orderer A --table units", "exclude each other"),
        ("--blank --orderer A --instructions Go!", "is for pages"),
        ("--blank --orderer A --per-orderer 0", "from 1"),
        ("--blank --orderer A --orderer B --output one.html", "Give a folder"),
    ],
)
def test_no_option_is_ignored(run, options, cause):
    assert cause in run("export", "c", *options.split(), code=2).stderr


def test_a_released_option_without_effect_gets_a_note(stories, run):
    assert "Without effect, except with --blank: --seed." in run("export", "c", "--seed", 0).stderr


def test_instructions_come_from_a_file_too(stories):
    assert "Läs noga." in page_for(stories, instructions=str(put("how.txt", "Läs noga.\n")))
    with pytest.raises(corpusdb.InputError, match=r"hwo\.txt"):
        page_for(stories, instructions="hwo.txt")


@pytest.mark.parametrize(("texts", "people", "each"), [(8, 8, 2), (30, 40, 5), (100, 20, 10), (7, 5, 3), (5, 3, 9)])
def test_assignments_cover_evenly_and_link_everybody(texts, people, each):
    names = [f"t{n}" for n in range(texts)]
    for seed in range(10):
        dealer, dealt = Dealer(names, [()], seed), {}
        for person in range(people):
            dealt[f"P{person}"] = dealer.choose(each)
            dealer.add(dealt[f"P{person}"].items())
        assert {len(set(own)) for own in dealt.values()} == {min(each, texts)}
        cover = Counter(text for own in dealt.values() for text in own)
        assert max(cover.values()) - min(cover[name] for name in names) <= 1
        reached = set(dealt["P0"])
        for own in list(dealt.values()) * people:
            reached |= set(own) if reached & set(own) else set()
        assert reached == set(names)


@pytest.mark.slow
def test_a_second_batch_fills_the_gaps(db):
    db.ingest(jsonl(*(story(f"t{n}") for n in range(6)), story("short", 2)), "c")
    first = db.export("c", "one", to="html", blank=True, orderer=["Ann", "Bo", "Cy"], per_orderer=2)
    assert "only one possible ordering: 1." in first.notes[0] and "No text will have two people" in first.notes[2]
    db.ingest([answer(Path(f"one/{who}.html").read_text(), f"{who}.json") for who in ("Ann", "Bo")], "c")
    second = db.export("c", "two", to="html", blank=True, orderer=["Di", "Ann"], per_orderer=2)
    assert second.assignments["Di"] == first.assignments["Cy"]
    assert not set(second.assignments["Ann"]) & set(first.assignments["Ann"])
    tasks = study_of(Path("two/Di.html").read_text())["tasks"]
    assert [task["cards"][0]["wording"][:6] for task in tasks if task["pinned"]] == ["Part 0"] * 2


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


def written(db, **options):
    return put("page.html", page_for(db, **options)).resolve()


def parts(page):
    return "".join(wording[5] for wording in page.locator(".wording").all_text_contents())


def centre(element):
    box = element.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


@pytest.mark.slow
def test_the_round_trip_by_keyboard_and_mouse(db, chromium):
    records = [story("mill"), story("gate"), story("well")]
    for record in records:
        record["units"][0]["sentence"] += MARKUP
    db.ingest(jsonl(*records), "c")
    path = written(db, instructions=MARKUP)
    names = [task["text"] for task in study_of(path.read_text(encoding="utf-8"))["tasks"]]
    with browser.opened(chromium, path, viewport={"width": 1000, "height": 900}) as page:
        assert page.text_content("#instructions") == MARKUP and page.text_content(".pinned .wording").endswith(MARKUP)
        _, a, b, c = parts(page)
        for key in ["Tab", "Tab", "ArrowUp"]:
            page.keyboard.press(key)
        assert "cannot go further up" in page.text_content("[role=status]")
        for key in ["ArrowDown", "Tab", "Tab", "Enter"]:
            page.keyboard.press(key)
        assert page.text_content("[role=status]").startswith(f"Moved to place 4 of 4: Part {a}")
        page.keyboard.press("Tab")
        page.keyboard.insert_text("Hard to say 🙂")
        page.reload()
        assert parts(page) == f"0{b}{c}{a}" and page.input_value("#comment") == "Hard to say 🙂"
        page.press("#confirm", "Enter")

        _, d, e, f = parts(page)
        page.mouse.move(**centre(page.locator(".card").last))
        page.mouse.down()
        page.mouse.move(**centre(page.locator(".pinned")), steps=3)
        page.mouse.up()
        page.dblclick("#confirm")
        page.reload()
        assert page.text_content("#heading") == "Text 3 of 3" and page.text_content("#count") == "2 of 3 confirmed"
        page.fill("#comment", "No idea")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(download.value.suggested_filename)

        page.click("#back")
        page.press("#previous", "Enter")
        page.locator("[data-step='1']").nth(1).click()
        assert page.text_content("#count") == "1 of 3 confirmed"

    assert "No idea" in db.ingest(download.value.suggested_filename, "c").warnings[0]
    assert stored(db) == {names[0]: f"0{b}{c}{a}", names[1]: f"0{f}{d}{e}"}
    assert column(db, "SELECT note FROM orderings WHERE note IS NOT NULL") == ["Hard to say 🙂"]
    assert all(0 < seconds < 300 for seconds in column(db, "SELECT seconds FROM orderings WHERE orderer = 'Ann'"))


@pytest.mark.slow
def test_a_finger_drags_by_the_grip_or_after_a_hold(stories, chromium):
    phone = {"viewport": {"width": 320, "height": 900}, "has_touch": True, "is_mobile": True}
    with browser.opened(chromium, written(stories, start="free"), **phone) as page:
        screen = page.context.new_cdp_session(page)

        def swipe(element, down, hold=False):
            at = centre(element)
            screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [at]})
            if hold:
                page.wait_for_selector(".dragged")
            for step in (0.3, 0.6, 1):
                point = at | {"y": at["y"] + down * step}
                screen.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            page.wait_for_selector(".dragged", state="detached")

        a, b, c, d = parts(page)
        page.locator("[data-step='-1']").last.tap()
        swipe(page.locator(".grip").first, 90)
        assert parts(page) == b + a + d + c
        swipe(page.locator(".wording").last, -300, hold=True)
        assert parts(page) == c + b + a + d
        assert page.evaluate("document.documentElement.scrollWidth") == 320
