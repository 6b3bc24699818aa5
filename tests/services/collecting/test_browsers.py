"""The round trip of each task in Chromium and in Firefox, by mail and by `collect`, and each state of the page."""

import json
import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import browser
import pytest
from browser import texts, until

from corpusdb.formats.pages.trials import Task
from corpusdb.services.collecting import collection, design, folder, ordering_page, server
from corpusdb.settings import Settings

from helpers import column, put
from taking_part import choice, collecting, parts, story

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browsers")]
TASKS = ["order", "rate", "prefer"]
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
SAVED = ["All your work so far is saved."]
RATE = Task("rate", ("backwards", "original"), "fluency")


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


@pytest.fixture
def new_phone(chromium):
    """It gives a page in a new profile, as on another device. Like Safari 15, it has no AbortSignal.timeout."""
    contexts, faults = [], []

    def new():
        contexts.append(chromium.new_context(**PHONE))
        contexts[-1].add_init_script("delete AbortSignal.timeout")
        contexts[-1].on("weberror", lambda fault: faults.append(fault.error))
        return contexts[-1].new_page()

    yield new
    for context in contexts:
        context.close()
    assert not faults


@contextmanager
def serving(db, task=RATE, port=0, **rules):
    """What `collect` serves, without the second that a process takes to start."""
    plan = design.load(db._workspace, "c", task, Settings())
    with folder.opened("answers", plan, 30) as opened:
        served = collection.Collection(opened, plan, collection.Rules(**{"per_orderer": 2, "code": "C7XK2"} | rules))
        page = ordering_page.served(task, "We keep your answers. " * 80, opened.key)
        with server.serving(server.application(served, page, print), "127.0.0.1", port) as link:
            yield link


def state(page):
    return page.evaluate("document.body.dataset.state")


def reaches(page, name):
    until(lambda: state(page) == name)


def press(page, selector):
    """Click as a person does who has looked: the pointer comes from elsewhere."""
    page.click("h1")
    page.click(selector)


def is_in_view(page, selector):
    box, window = page.locator(selector).bounding_box(), page.viewport_size
    return 0 <= box["y"] <= window["height"] - box["height"] and 0 <= box["x"] <= window["width"] - box["width"]


def middle(page, selector):
    page.locator(selector).scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def take_part(page, link, name="Ann"):
    page.goto(f"{link}?participantId={name}")
    reaches(page, "consent")
    page.click("#agree")
    reaches(page, "working")
    page.click("h1")
    return page


def card(place):
    return f".card:nth-child({place + 1})"


def cards(page):
    return parts(texts(page, ".wording"))


def answer(page, task):
    """Answer the text in view, and give what the database should come to hold of it."""
    reaches(page, "working")
    page.click("#heading")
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
    press(page, "#finish")
    [file] = until(lambda: state(page) == "saved" and [f for f in downloads.glob("*.json") if f.stat().st_size])
    stories.ingest(shutil.move(file, "."), "c")
    assert stored(stories, task) == given and len(given) == 2


@pytest.mark.parametrize("task", TASKS)
def test_the_round_trip_at_one_link(stories, either, task):
    page, _ = either
    with collecting([*options_of(task), "--consent", "May we <b>keep</b> this?"]) as (_, link):
        page.goto(f"{link}?STUDY_ID=1&{'participant' if task == 'rate' else 'PROLIFIC_PID'}=Ann")
        reaches(page, "consent")
        assert texts(page, "#consent") == ["May we <b>keep</b> this?"] and not list(Path("answers").glob("*.json"))
        page.click("#agree")
        given = {answer(page, task)}
        until(lambda: texts(page, "#status") == SAVED)
        page.reload()
        given.add(answer(page, task))
        until(lambda: texts(page, "#status") == SAVED)
        assert "C7XK2" not in page.evaluate("document.documentElement.outerHTML")
        press(page, "#finish")
        assert until(lambda: texts(page, "#code")) == ["C7XK2"]
    stories.ingest("answers", "c")
    assert stored(stories, task) == given and len(given) == 2


def test_a_page_that_is_cut_off_by_a_kill_says_why_there_is_no_code_and_sends_its_work_later(stories, new_phone):
    page = new_phone()
    with collecting(options_of("rate")) as (process, link):
        given = {answer(take_part(page, link), "rate")}
        until(lambda: texts(page, "#status") == SAVED)
        process.kill()
    given.add(answer(page, "rate"))
    until(lambda: "Not saved yet" in page.text_content("#status"))
    assert is_in_view(page, "#status")
    press(page, "#finish")
    reaches(page, "offline")
    assert is_in_view(page, "section[data-in=offline]") and not texts(page, "#code")
    with collecting(options_of("rate"), urlsplit(link).port):
        assert until(lambda: texts(page, "#code")) == ["C7XK2"]
    stories.ingest("answers", "c")
    assert stored(stories, "rate") == given


def test_work_goes_on_at_another_port_and_once_released_on_another_device(stories, new_phone):
    first, second = new_phone(), new_phone()
    with serving(stories) as old_link:
        given = {answer(take_part(first, old_link), "rate")}
        until(lambda: texts(first, "#status") == SAVED)
    with serving(stories) as link:
        first.goto(f"{link}?id=Ann")
        reaches(first, "working")
        second.goto(f"{link}?id=Ann")
        reaches(second, "elsewhere")
        assert link != old_link and is_in_view(second, "section[data-in=elsewhere]")
        stories.collect("c", "answers", release="Ann")
        second.click("#again")
        press(second, "#agree")
        reaches(second, "working")
        assert second.text_content("#count") == "1 of 2 confirmed"
        first.fill("#comment", "too late")
        reaches(first, "elsewhere")
        assert "Über" not in first.evaluate("JSON.stringify(localStorage)")
        given.add(answer(second, "rate"))
        press(second, "#finish")
        reaches(second, "done")
    stories.ingest("answers", "c")
    assert stored(stories, "rate") == given


def test_a_person_may_decline_and_hears_that_the_study_is_full_before_consent(stories, new_phone):
    ann, bo = new_phone(), new_phone()
    with serving(stories, participants=1) as link:
        bo.goto(f"{link}?id=Bo")
        bo.click("#decline")
        assert "return the study" in texts(bo, "section")[0] and is_in_view(bo, "section[data-in=declined]")
        assert not [*Path("answers").glob("*.json"), *bo.context.cookies(), *bo.evaluate("Object.keys(localStorage)")]
        take_part(ann, link)
        bo.reload()
        reaches(bo, "full")
        assert is_in_view(bo, "section[data-in=full]") and not texts(bo, "#consent")


def test_the_task_opens_at_its_instructions_and_names_its_scale(stories, new_phone):
    page = new_phone()
    with serving(stories, RATE._replace(instructions="Read with care. " * 40)) as link:
        page.goto(f"{link}?id=Ann")
        page.click("#agree")
        reaches(page, "working")
        assert is_in_view(page, "#instructions") and "fluency" in page.text_content("legend")


def test_a_person_who_was_forgotten_is_asked_again(stories, new_phone):
    page = new_phone()
    with serving(stories) as link:
        answer(take_part(page, link), "rate")
        until(lambda: texts(page, "#status") == SAVED)
    next(Path("answers").glob("*.json")).unlink()
    with serving(stories, port=urlsplit(link).port):
        page.fill("#comment", "in the old tab")
        reaches(page, "consent")
        page.reload()
        reaches(page, "consent")
        assert not list(Path("answers").glob("*.json"))
        page.click("#agree")
        reaches(page, "working")
        assert page.text_content("#count") == "0 of 2 confirmed"


def test_a_review_comes_last_and_then_no_tab_has_the_answers(stories, new_phone):
    page, url = new_phone(), "http://127.0.0.1/complete?cc=C7XK2"
    with serving(stories, completion_url=url) as link:
        page.goto(link)
        page.fill("#id", "प्रिया")
        page.click("#continue")
        press(page, "#agree")
        answer(page, "rate"), answer(page, "rate")
        other = page.context.new_page()
        other.goto(f"{link}?id=प्रिया")
        reaches(other, "review")
        press(other, "#answers button")
        assert state(page) == "review" and is_in_view(page, "#finish") and url not in page.content()
        press(page, "#answers li:nth-child(2) button")
        press(page, "input[value='3']")
        page.click("#confirm")
        assert texts(page, "#answers b")[1] == "Text 2: 3"
        press(page, "#finish")
        for tab in (page, other):
            reaches(tab, "done")
            assert tab.get_attribute("#completion", "href") == url and "Part 1" not in tab.content()
        assert "Über" not in page.evaluate("JSON.stringify(localStorage) + document.querySelector('#comment').value")
        page.reload()
        other.reload()
        reaches(other, "done")
        assert state(page) == "who"
    stories.ingest("answers", "c")
    assert 3 in column(stories, "SELECT rating FROM ratings")


def test_the_next_person_at_a_computer_is_asked_for_their_id_and_gets_their_own_work(stories, new_phone):
    page = new_phone()
    with serving(stories) as link:
        for name in ("Ann", "Bo"):
            page.goto(link)
            page.fill("#id", name)
            page.click("#continue")
            press(page, "#agree")
            answer(page, "rate")
            assert texts(page, ".name, #count") == [name, "1 of 2 confirmed"]
        page.reload()
        page.click("#continue")
        answer(page, "rate")
        press(page, "#finish")
        reaches(page, "done")
    days = {each["name"][-2:]: round((each["expires"] - time.time()) / 86_400) for each in page.context.cookies()}
    assert days == {"nn": 30, "Bo": 1}


def test_after_a_scroll_or_a_pause_an_arrow_moves_its_own_card_and_a_key_no_unseen_one(db, chromium):
    db.ingest([story("long", 30)], "c")
    with browser.opened(chromium, mailed(db), viewport=PHONE["viewport"]) as page:
        spot = middle(page, f"{card(4)} [data-step='-1']")
        page.mouse.click(*spot)
        step = middle(page, card(4))[1] - middle(page, card(3))[1]
        page.mouse.wheel(0, 3 * step)
        until(lambda: page.evaluate("scrollY") >= 3 * step - 1)
        before = texts(page, ".wording")
        page.mouse.click(*spot)
        assert texts(page, ".wording") == [*before[:6], before[7], before[6], *before[8:]]
        page.wait_for_timeout(2100)
        page.mouse.click(*spot)
        assert texts(page, ".wording") == before
        page.evaluate("scrollTo(0, 9999)")
        page.keyboard.press("ArrowDown")
        assert texts(page, ".wording") == before
        page.keyboard.press("ArrowDown")
        assert texts(page, ".wording") == [*before[:6], before[7], before[6], *before[8:]]


@pytest.mark.parametrize("pointer", ["mouse", "finger"])
@pytest.mark.parametrize("button", ["#next", "#confirm", "#save"])
def test_the_second_half_of_a_double_click_does_nothing_in_the_new_view(db, chromium, pointer, button):
    db.ingest([story(f"t{at}", 12) for at in range(3)], "c")
    with browser.opened(chromium, mailed(db), **PHONE) as page:
        page.click(f"{card(1)} [data-step='1']")
        x, y = middle(page, button)
        # Whatever the layout, put the worst control of the next view under the pointer.
        worst = {"#next": f"#cards {card(2)} [data-step='1']", "#confirm": "#confirm", "#save": "#confirm-all"}[button]
        moved = "body[data-state=unconfirmed]" if button == "#save" else "body:has(#previous:enabled)"
        page.add_style_tag(content=f"{moved} {worst} {{ position: fixed; left: {x - 20}px; top: {y - 15}px }}")
        if pointer == "mouse":
            page.mouse.dblclick(x, y)
        else:
            screen, start = page.context.new_cdp_session(page), time.time()
            for at, points in enumerate([[{"x": x, "y": y}], []] * 2):  # with their times, in case the machine is busy
                touch = {"type": "touchStart" if points else "touchEnd", "touchPoints": points}
                screen.send("Input.dispatchTouchEvent", touch | {"timestamp": start + at * 0.06})
                page.wait_for_timeout(60)
        assert page.evaluate(f"document.elementFromPoint({x}, {y}).matches({json.dumps(worst)})")
        assert page.evaluate("works.map((work) => work.version)") == [1 + (button == "#confirm"), 0, 0]
        page.wait_for_timeout(550)
        page.mouse.click(x, y)
        assert page.evaluate("works[0].version + works[1].version") == 2 + (button == "#confirm")


def test_a_held_key_acts_once_and_quick_deliberate_use_is_not_held_up(stories, chromium):
    with browser.opened(chromium, mailed(stories), viewport={"width": 900, "height": 1200}) as page:
        page.focus("#confirm")
        for _ in range(4):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        assert page.text_content("#count") == "1 of 6 confirmed"
        a, b, c, d, e, f = cards(page)
        for key in ("Tab", "ArrowDown", "ArrowDown"):
            page.keyboard.press(key)
        assert cards(page) == a + c + d + b + e + f
        page.click("#next"), page.click("#next"), page.click("#confirm")
        page.dispatch_event("#confirm", "click")  # as a screen reader does
        assert texts(page, "#count, #heading") == ["3 of 6 confirmed", "Text 6 of 6"]


@pytest.mark.parametrize("edge", [20, 700])
def test_a_click_or_a_resting_finger_near_the_edge_moves_nothing(db, chromium, edge):
    db.ingest([story("long", 30)], "c")
    with browser.opened(chromium, mailed(db), **PHONE) as page:
        page.click("#confirm")
        press(page, "#answers button")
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
        assert state(page) == "empty"
        press(page, "#back")
        for _ in range(2):
            press(page, f"{card(1)} [data-step='1']")
            page.click("#next")
        press(page, "#save")
        assert "texts 1, 2 without confirming" in texts(page, "section")[0]
        with page.expect_download() as download:
            press(page, "#confirm-all")
        assert is_in_view(page, "#lacking") and "1 of the 3 texts" in page.text_content("#lacking")
        stories.ingest(put("in.json", download.value.path().read_bytes()), "c")
        assert column(stories, "SELECT count(*) FROM orderings WHERE orderer = 'Ann'") == [2]

        for button in ("#start-over", "#erase"):
            press(page, button)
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
