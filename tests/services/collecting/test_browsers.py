"""The round trip of each task in Chromium and in Firefox, by mail and by `collect`."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import browser
import pytest
from browser import texts, until

from helpers import column, put
from taking_part import choice, collecting, parts, story

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browsers")]
TASKS = ["order", "rate", "prefer"]
PHONE = {"viewport": {"width": 390, "height": 500}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def either(request, tmp_path_factory):
    """A page, and the folder of its downloads."""
    downloads = tmp_path_factory.mktemp("downloads")
    if request.param == "firefox":
        with browser.firefox(downloads) as page:
            yield page, downloads
        return

    def save(download):
        download.save_as(downloads / "part")
        (downloads / "part").rename(downloads / download.suggested_filename)

    with request.getfixturevalue("chromium").new_context() as context:
        page = context.new_page()
        page.on("download", save)
        yield page, downloads


def card(place):
    return f".card:nth-child({place + 1})"


def cards(page):
    return parts(texts(page, ".wording"))


def answer(page, task):
    """Answer the text in view, and give what the database should come to hold of it."""
    until(lambda: texts(page, "#heading"))
    if task == "order":
        a, b, c, d, e, f = cards(page)
        page.click(f"{card(5)} [data-step='-1']")
        page.drag_and_drop(f"{card(2)} .grip", f"{card(0)} .wording")
        assert cards(page) == a + c + b + d + f + e
        text, given = texts(page, ".wording")[0][-3:-1], cards(page)
    else:
        sentences = texts(page, ".passage span")
        passages = [sentences[at : at + 6] for at in range(0, len(sentences), 6)]
        page.click(f"input[value='{choice(passages)}']")
        text, given = sentences[0][-3:-1], "original"
        if task == "rate":
            given = {"7": "original 7", "1": "backwards 1"}[choice(passages)]
    page.fill("#comment", f"Über {text}")
    page.click("#confirm")
    return text, given, f"Über {text}"


def stored(db, task):
    query = {
        "order": "SELECT text, array_to_string(units, ''), note FROM orderings WHERE orderer = 'Ann'",
        "rate": """SELECT text, "of" || ' ' || rating::INT, note FROM ratings WHERE rater = 'Ann'""",
        "prefer": "SELECT text, preferred, note FROM preferences WHERE rater = 'Ann'",
    }
    return {tuple(row.values()) for row in db.sql(query[task]).rows}


def mailed(db, task="order", **options):
    condition = None if task == "order" else ["original", "backwards"]
    db.export("c", "Ann.html", blank=True, orderer="Ann", task=task, condition=condition, **options)
    return Path("Ann.html").resolve()


def options_of(task):
    conditions = "" if task == "order" else "--condition original --condition backwards"
    return f"--task {task} {conditions} --per-orderer 2 --code C7XK2".split()


@pytest.mark.parametrize("task", TASKS)
def test_the_round_trip_by_mail(stories, either, task):
    page, downloads = either
    page.goto(mailed(stories, task, per_orderer=2).as_uri())
    given = {answer(page, task)}
    page.reload()
    given.add(answer(page, task))
    page.click("#save")
    [file] = until(lambda: texts(page, "#closing") and [f for f in downloads.glob("*.json") if f.stat().st_size])
    stories.ingest(shutil.move(file, "."), "c")
    assert stored(stories, task) == given and len(given) == 2


@pytest.mark.parametrize("task", TASKS)
def test_the_round_trip_at_one_link(stories, either, task):
    page, _ = either
    with collecting([*options_of(task), "--consent", "May we <b>keep</b> this?"]) as (_, link):
        page.goto(f"{link}?STUDY_ID=1&{'participant' if task == 'rate' else 'PROLIFIC_PID'}=Ann")
        assert texts(page, "#consent") == ["May we <b>keep</b> this?"] and not list(Path("answers").glob("*.json"))
        page.click("#agree")
        given = {answer(page, task)}
        until(lambda: texts(page, "#closing") == ["All your work so far is saved."])
        page.reload()
        assert "C7XK2" not in page.evaluate("document.documentElement.outerHTML")
        given.add(answer(page, task))
        assert until(lambda: texts(page, "#code")) == ["C7XK2"]
    stories.ingest("answers", "c")
    assert stored(stories, task) == given and len(given) == 2


def test_a_page_that_is_cut_off_by_a_kill_sends_its_work_later(stories, chromium):
    with chromium.new_context() as context:
        page = context.new_page()
        with collecting(options_of("rate")) as (server, link):
            page.goto(link)
            page.fill("#id", "Ann")
            page.click("#agree")
            given = {answer(page, "rate")}
            until(lambda: texts(page, "#closing") == ["All your work so far is saved."])
            server.kill()
        given.add(answer(page, "rate"))
        until(lambda: "Not saved yet" in page.text_content("#closing"))
        assert not texts(page, "#code")
        with collecting(options_of("rate"), urlsplit(link).port):
            assert until(lambda: texts(page, "#code")) == ["C7XK2"]
    stories.ingest("answers", "c")
    assert stored(stories, "rate") == given


@pytest.mark.parametrize("edge", [20, 480])
def test_a_click_or_a_resting_finger_near_the_edge_moves_nothing(db, chromium, edge):
    db.ingest([story("long", 30)], "c")
    with browser.opened(chromium, mailed(db), **PHONE) as page:
        page.click("#confirm")
        before = texts(page, ".wording")
        page.evaluate(f"scrollBy(0, document.querySelector('{card(15)}').getBoundingClientRect().top + 25 - {edge})")
        page.mouse.click(150, edge, delay=400)
        screen = page.context.new_cdp_session(page)
        screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": 150, "y": edge}]})
        page.wait_for_selector(".dragged")
        page.wait_for_timeout(400)
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert texts(page, ".wording") == before and page.text_content("#count") == "1 of 1 confirmed"


@pytest.mark.parametrize("pointer", ["mouse", "finger"])
def test_an_arrow_that_is_clicked_twice_moves_its_card_twice(stories, chromium, pointer):
    device = PHONE | {"viewport": {"width": 390, "height": 1200}} if pointer == "finger" else {}
    with browser.opened(chromium, mailed(stories), **device) as page:
        a, b, c, d, e, f = cards(page)
        box = page.locator(f"{card(4)} [data-step='-1']").bounding_box()
        for _ in range(2):
            (page.mouse.click if pointer == "mouse" else page.touchscreen.tap)(box["x"] + 20, box["y"] + 15)
        assert cards(page) == a + b + e + c + d + f


def test_work_that_was_never_confirmed_is_not_lost_and_a_new_export_opens_empty(stories, chromium):
    with browser.opened(chromium, mailed(stories, per_orderer=3), **PHONE) as page:
        page.click("#save")
        assert "Nothing was saved" in page.text_content("#closing")
        for _ in range(2):
            page.click(f"{card(1)} [data-step='1']")
            page.click("#next")
        page.click("#save")
        assert "texts 1, 2 without confirming" in page.text_content("#closing")
        with page.expect_download() as download:
            page.click("#confirm-all")
        box = page.locator("#closing").bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= 500 and box["x"] + box["width"] <= 390
        stories.ingest(put("in.json", download.value.path().read_bytes()), "c")
        assert column(stories, "SELECT count(*) FROM orderings WHERE orderer = 'Ann'") == [2]

        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#start-over")
        page.reload()
        assert page.text_content("#count") == "0 of 3 confirmed"
        mailed(stories)
        page.reload()
        page.click("#confirm")
        mailed(stories)
        page.reload()
        assert page.text_content("#count") == "0 of 6 confirmed"


def test_all_sentences_of_a_text_run_one_way(db, chromium):
    db.ingest([{"id": "t", "sentences": ["Google היא חברה.", "היא גדולה מאוד.", "IBM קטנה ממנה."]}], "c")
    with browser.opened(chromium, mailed(db)) as page:
        directions = "cards => cards.map((card) => getComputedStyle(card).direction)"
        assert page.eval_on_selector_all(".wording", directions) == ["rtl"] * 3
