"""What `collect` promises, tried on its application without a socket, and then as a process."""

import itertools
import json
import os
import signal
import socket
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import corpusdb
from corpusdb.formats.pages.trials import Task
from corpusdb.services.collecting import collection, design, folder, places, server
from corpusdb.settings import Settings

from helpers import ROOT, column, put
from taking_part import CONDITIONS, choice, collecting, parts, story

RATE, ORDER = Task("rate", tuple(sorted(CONDITIONS))), Task()
PREFER = RATE._replace(name="prefer")


@pytest.fixture(scope="module")
def designs(judged_file):
    workspace = corpusdb.connect(judged_file)._workspace
    return {task.name: design.load(workspace, "c", task, Settings()) for task in (RATE, PREFER, ORDER)}


@contextmanager
def started(plan, output="answers", **rules):
    rules = collection.Rules(**{"code": "DONE"} | rules)
    with folder.opened(output, plan, rules.abandon_after) as opened:
        client = server.application(collection.Collection(opened, plan, rules), "", print).test_client()
        client.application.collection = opened.key
        yield client


class Person:
    def __init__(self, client, name, secret="0" * 32, agrees=True):
        self.client = client
        self.identity = {"collection": client.application.collection, "id": name, "secret": secret}
        self.joined = client.post("/join", json=self.identity | {"agrees": agrees})
        self.state, self.tasks = self.joined.json["state"], self.joined.json.get("tasks")
        self.identity["key"] = self.joined.json.get("key")

    def send(self, number, **changes):
        work = {"note": "", "seconds": 2.5, "confirmed": True, "version": 1} | changes
        work.setdefault("answer", self.tasks and self._answer(self.tasks[number]))
        return self.client.post("/answer", json=self.identity | {"number": number} | work)

    def submit(self, versions=None):
        return self.client.post("/finish", json=self.identity | {"versions": versions or [1] * len(self.tasks)}).json

    def finish(self):
        for number in range(len(self.tasks)):
            self.send(number)
        return self.submit()["code"]

    def texts(self):
        return {task["passages"][0][0][-3:-1] for task in self.tasks}

    def _answer(self, task):
        if "cards" in task:
            return {"units": [card["code"] for card in sorted(task["cards"], key=lambda card: card["wording"])]}
        return {"choice": choice(task["passages"])}


def on_disk(name):
    [path] = Path("answers").glob(f"participant-{name}-*.json")
    return json.loads(path.read_text())


def pass_time(monkeypatch, minutes):
    later = places.now() + timedelta(minutes=minutes)
    monkeypatch.setattr(places, "now", lambda: later)
    monkeypatch.setattr(collection, "now", lambda: later)


def test_the_code_and_the_link_come_only_when_all_is_confirmed_and_reviewed(designs):
    url = "https://127.0.0.1/complete?cc=C7XK2"
    with started(designs["prefer"], per_orderer=2, code=None, completion_url=url) as client:
        ann = Person(client, "Ann")
        assert {*ann.tasks[0]} == {"direction", "passages"}
        replies = [ann.joined.json, ann.send(0).json, ann.submit([1, 0]), ann.send(1, confirmed=False).json]
        replies += [ann.submit(), ann.send(1, version=2).json, ann.submit()]
        assert "C7XK2" not in json.dumps(replies) and not on_disk("Ann")["finished"]
        assert ann.submit([1, 2]).items() >= {"code": "C7XK2", "url": url}.items()


def test_finished_work_is_final_and_does_not_open_again(designs):
    with started(designs["rate"]) as client:
        ann = Person(client, "Ann")
        ann.finish()
        before = on_disk("Ann")
        for reply in (ann.send(0, version=9, confirmed=False), Person(client, "Ann").joined):
            assert reply.json.keys() == {"state", "key", "code", "url"}
        assert on_disk("Ann") == before


def test_only_finished_work_is_ingested_unless_asked(stories, designs):
    with started(designs["rate"], per_orderer=2) as client:
        bo = Person(client, "Bo")
        bo.send(0), bo.send(1)
        with pytest.raises(corpusdb.InputError, match="unfinished=True"):
            stories.ingest("answers", "c")
        Person(client, "Ann").finish()
        assert stories.ingest("answers", "c").left_out == {"unfinished participants, whom --unfinished takes": 1}
        assert column(stories, "SELECT rater FROM ratings") == ["Ann"] * 2
        bo.send(0, version=2, answer={"choice": "2"})
        assert stories.ingest("answers", "c", unfinished=True).ratings["added"] == 2


def test_the_status_says_whom_to_pay_while_the_server_runs_and_after(db, run, designs, monkeypatch):
    with started(designs["rate"], per_orderer=2, attention_checks=1, abandon_after=5) as client:
        ann, bo = Person(client, "Ann"), Person(client, "Bo")
        bo.send(0)
        pass_time(monkeypatch, 6)
        for number, shown in enumerate(ann.tasks):
            ann.send(number, answer={"choice": "21"[obey(shown) == {"choice": "2"}]})
        ann.submit()
        Person(client, "Cy")
        during = db.collect("c", "answers", status=True)
    rows = [(p.participant, p.status, p.minutes, p.answers, p.failed_checks) for p in during.participants]
    assert rows == [("Ann", "finished", 6, 2, 1), ("Bo", "abandoned", 0, 1, 0), ("Cy", "working", 0, 0, 0)]
    status = "collect", "--status", "--output", "answers"
    assert json.loads(run(*status, "--format", "json").stdout) == during.to_dict()
    assert run(*status, "--format", "csv").stdout.splitlines()[2].startswith("Bo,abandoned,")
    assert "Failed an attention check: Ann" in run(*status).stdout
    assert "Ann has finished" in run("collect", "--release", "Ann", "--output", "answers").stdout
    assert "Did you mean 'Ann'" in run("collect", "--release", "Anne", "--output", "answers", code=1).stderr
    assert "has not served" in run("collect", "--status", "--output", "other", code=1).stderr
    assert not Path("other").exists() and not Path(db.path).exists()


def test_the_status_prints_a_platforms_id_whole(run, designs, monkeypatch):
    with started(designs["rate"]) as client:
        Person(client, "0E12" * 8)
    pass_time(monkeypatch, 31)
    assert "0E12" * 8 + "  abandoned" in run("collect", "--status", "--output", "answers").stdout


def test_a_released_id_goes_with_its_work_to_one_other_browser(db, designs):
    with started(designs["rate"], per_orderer=2, participants=1) as client:
        first = Person(client, "Ann")
        db.collect("c", "answers", release="Ann")
        first.send(0, note="kept")
        assert Person(client, "Ann", "1" * 32, agrees=False).joined.json == {"state": "consent"}
        second = Person(client, "Ann", "1" * 32)
        assert second.tasks == first.tasks and second.joined.json["works"][0]["note"] == "kept"
        assert first.send(1).json == Person(client, "Ann", "2" * 32).joined.json == {"state": "elsewhere"}
    db.collect(output="answers", release="Ann")
    with started(designs["rate"]) as client:
        assert Person(client, "Ann").finish() == "DONE" and Person(client, "Ann", "1" * 32).state == "elsewhere"


def test_what_people_filled_in_under_the_release_opens_and_their_study_goes_on(stories, designs):
    """Ann has her code. Bo has confirmed both texts but not the check. Cy had a page, and Di a sheet."""
    zipfile.ZipFile(ROOT / "tests/releases/0.3.0-answers.zip").extractall()
    people = stories.collect("c", "answers", status=True).participants
    assert [(p.participant, p.finished, p.answers) for p in people] == [("Ann", True, 2), ("Bo", False, 2)]
    assert stories.ingest("answers", "c", unfinished=True, dry_run=True).ratings["added"] == 4
    stories.ingest(["answers", "mailed"], "c")
    assert column(stories, "SELECT rater || rating::INT FROM ratings ORDER BY 1") == ["Ann5", "Ann5", "Cy3"]
    assert column(stories, "SELECT array_to_string(units, '') FROM orderings WHERE orderer = 'Di'") == ["012345"]
    stories.collect("c", "answers", release="Bo")
    with started(designs["rate"]) as client:
        bo = Person(client, "Bo")
        versions = [*bo.joined.json["received"][:2], 9]
        bo.send(2, version=9, answer=obey(bo.tasks[2]))
        assert bo.submit(versions)["code"] == "DONE"
    assert stories.ingest("answers", "c").ratings["added"] == 2


@pytest.mark.parametrize("conditions", [("copy", "original"), ("copy", "original", "twin"), ("RB", "original")])
@pytest.mark.parametrize(("texts", "each"), [(1, None), (5, 1), (5, 2)])
def test_nobody_gets_only_pairs_that_read_the_same(db, conditions, texts, each):
    systems = {"orderers": {"copy": {"kind": "system"}, "twin": {"kind": "system"}}}
    orderings = [{"copy": list("012" if at else "021"), "twin": list("012")} for at in range(texts)]
    db.ingest([story(f"t{at}", 3, orderings=given, **systems) for at, given in enumerate(orderings)], "c")
    plan = design.load(db._workspace, "c", Task("prefer", conditions), Settings())
    with started(plan, per_orderer=each) as client:
        for number in range(8):
            pairs = [task["passages"] for task in Person(client, f"P{number}").tasks]
            assert pairs and all(left != right for left, right in pairs)


@pytest.mark.parametrize("name", ["प्रिया", "สมศักดิ์", "علی\u200cرضا"])
def test_an_id_may_be_in_any_script(stories, designs, name):
    with started(designs["rate"], per_orderer=1) as client:
        Person(client, name).finish()
    stories.ingest("answers", "c")
    assert column(stories, "SELECT rater FROM ratings") == [name]


def test_a_mistyped_file_name_is_not_taken_for_the_text():
    put("consent.txt", "May we?")
    put("ethics form.docx", "")
    names = ["consent", "consent.TXT ", "consent.txt.", "consent,txt", "my form (2).rtf", "forms/ethics", "~/my form"]
    for name in [*names, "consent form", "Ethics form 2", "the consent", "Dr. Smith consent.txt", "forms/"]:
        with pytest.raises(corpusdb.InputError, match="no such file"):
            design.text_or_file(name)
    texts = ["I agree.", "Agree?", "我同意。", "Write to a@example.org", "I agree to take part", "A\nb.txt"]
    assert [design.text_or_file(text) for text in ["consent.txt", *texts]] == ["May we?", *texts]


def test_an_id_alone_opens_nothing(designs):
    with started(designs["rate"]) as client:
        ann = Person(client, "Ann")
        ann.finish()
        before, other = on_disk("Ann"), Person(client, "Ann", "1" * 32)
        other.identity["key"] = ann.identity["key"]
        replies = [other.joined.json, other.send(0, answer={"choice": "2"}, version=9).json, other.submit([1] * 6)]
        assert replies == [{"state": "elsewhere"}] * 3
        assert client.get(f"/{next(Path('answers').glob('*.json')).name}").status_code == 404
        assert on_disk("Ann") == before and ann.identity["secret"] not in json.dumps(before)
        assert Person(client, "ann", "1" * 32).tasks


@pytest.mark.parametrize("name", ["", "../x", "{{%PROLIFIC_PID%}}", "a" * 65, 7, "a\nb", "RB", "backwards"])
def test_an_id_that_could_not_be_stored_takes_no_place(designs, name):
    with started(designs["order"]) as client:
        assert Person(client, name).joined.json["refusal"] and not list(Path("answers").glob("*.json"))


def test_only_what_a_page_could_send_is_saved(designs):
    with started(designs["order"]) as client:
        ann = Person(client, "Ann")
        codes = [card["code"] for card in ann.tasks[0]["cards"]]
        answers = [{"units": codes[::-1]}, {"units": codes[:-1]}, {"units": [codes]}, {"choice": "1"}, []]
        wrong = [{"note": "x" * 10_001}, {"seconds": float("nan")}, {"version": "1"}, {"confirmed": 1}]
        assert {ann.send(0, **each).status_code for each in wrong + [{"answer": a} for a in answers]} == {400}
        assert ann.send(-1).status_code == 400 and not any(on_disk("Ann")["place"]["works"])
        for body in ("[]", "{", "[" * 50_000):
            assert client.post("/answer", data=body, content_type="application/json").status_code == 400
        assert ann.send(0, note="half an emoji: \ud83d").status_code == 200


def test_people_who_answer_at_once_lose_nothing_and_stay_balanced(designs):
    with started(designs["rate"], per_orderer=3) as client, ThreadPoolExecutor(12) as pool:
        people = list(pool.map(lambda n: Person(client.application.test_client(), f"P{n}"), range(6)))
        list(pool.map(lambda seat: seat[0].send(seat[1]), itertools.product(people, range(3))))
    files = [on_disk(f"P{n}") for n in range(6)]
    assert all(answer["confirmed"] for file in files for answer in file["answers"])
    assert len({(text, *cell) for file in files for text, cell in file["place"]["cells"].items()}) == 18


def test_a_request_that_was_held_up_undoes_nothing(designs):
    with started(designs["rate"]) as client:
        ann = Person(client, "Ann")
        ann.send(0, version=2, note="new")
        assert ann.send(0, version=1, note="old").json["received"][0] == 2
        assert on_disk("Ann")["answers"][0]["note"] == "new"


def test_an_answer_that_did_not_reach_the_disk_is_not_said_to_have(designs, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    with started(designs["rate"], per_orderer=1) as client:
        ann = Person(client, "Ann")
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            assert [(reply.status_code, reply.json) for reply in (ann.send(0), ann.send(0))] == [(503, {})] * 2
        assert not on_disk("Ann")["answers"][0]["confirmed"] and ann.finish() == "DONE"


def test_abandoned_texts_are_given_out_again_and_their_owner_may_still_finish(designs, monkeypatch):
    with started(designs["rate"], per_orderer=3, participants=2) as client:
        ann, bo = Person(client, "Ann"), Person(client, "Bo")
        assert not ann.texts() & bo.texts()
        ann.finish()
        bo.send(0)
        pass_time(monkeypatch, 29)
        assert Person(client, "Cy").state == "full"
        pass_time(monkeypatch, 2)
        assert Person(client, "Cy").texts() == bo.texts()
        assert bo.finish() == "DONE" and Person(client, "Di").state == "full"


def test_a_restart_goes_on_with_the_same_places_and_code(designs):
    with started(designs["rate"], per_orderer=3, code=None) as client:
        ann = Person(client, "Ann")
        code = ann.finish()
        with pytest.raises(corpusdb.InputError, match="another `collect`"), started(designs["rate"]):
            pass
    with started(designs["rate"], per_orderer=3, code=None) as client:
        assert Person(client, "Ann").joined.json["code"] == code
        assert not Person(client, "Bo").texts() & ann.texts()
    with pytest.raises(corpusdb.InputError, match="begun with --task 'rate'"), started(designs["prefer"]):
        pass


@pytest.mark.slow
def test_stored_answers_count_once_and_their_ids_are_closed(stories):
    def plan():
        return design.load(stories._workspace, "c", RATE, Settings())

    for name in ("Ann", "Bo", "Cy"):
        with started(plan(), per_orderer=2) as client:
            Person(client, name).finish()
        stories.ingest("answers", "c")
        if name == "Bo":
            next(Path("answers").glob("participant-Ann-*")).unlink()
    assert Counter(column(stories, "SELECT text FROM ratings")) == {f"t{at}": 1 for at in range(6)}
    with started(plan()) as client:
        assert (
            "taken part already" in Person(client, "Ann").joined.json["refusal"]
            and Person(client, "Cy").state == "done"
        )


def obey(task):
    """The answer that a check asks for, read from its words, or None if it is no check."""
    if "cards" in task:
        by_place = {card["wording"].split()[-1]: card["code"] for card in task["cards"]}
        return (
            {"units": [by_place[p] for p in ("first.", "second.", "third.", "last.")]} if "last." in by_place else None
        )
    label = task["passages"][0][-1].partition("“")[2].partition("”")[0]
    return label and {"choice": {"Version A": "left", "Version B": "right", "No difference": "tie"}.get(label, label)}


@pytest.mark.slow
@pytest.mark.parametrize(("task", "view"), [("rate", "ratings"), ("prefer", "preferences"), ("order", "orderings")])
def test_checks_are_stored_and_those_who_fail_are_kept(stories, designs, task, view):
    with started(designs[task], attention_checks=2) as client:
        for name in ("Ann", "Bo"):
            person = Person(client, name)
            for number, shown in enumerate(person.tasks):
                if not (asked := obey(shown)):
                    person.send(number)
                elif name == "Ann":
                    person.send(number, answer=asked)
                elif task == "order":
                    person.send(number, answer={"units": [card["code"] for card in shown["cards"]]})
                else:
                    other = next(value for value in designs[task].task.choices if value != asked["choice"])
                    person.send(number, answer={"choice": other})
            person.submit()
    stories.ingest("answers", "c")
    checks = Counter((row["rater"], row["passed"]) for row in stories.sql("FROM attention_checks").rows)
    assert checks == {("Ann", True): 2, ("Bo", False): 2}
    who = "orderer" if task == "order" else "rater"
    assert column(stories, f"SELECT count(*) FROM {view} WHERE {who} IN ('Ann', 'Bo') GROUP BY {who}") == [6, 6]


@pytest.mark.slow
@pytest.mark.parametrize("ingests", [[["first", "second"]], [["first"], ["second"]]])
def test_a_check_that_was_passed_in_a_later_study_does_not_hide_a_failure(stories, designs, ingests):
    for output, task in (("first", "rate"), ("second", "prefer")):
        with started(designs[task], output, attention_checks=6) as client:
            ann = Person(client, "Ann")
            for number, shown in enumerate(ann.tasks):
                if not (asked := obey(shown)):
                    ann.send(number)
                else:
                    ann.send(number, answer=asked if output == "second" else {"choice": "21"[asked["choice"] == "2"]})
            ann.submit()
    for folders in ingests:
        stories.ingest(folders, "c")
    assert column(stories, "SELECT count(*) FILTER (passed) FROM attention_checks GROUP BY study ORDER BY 1") == [0, 6]
    assert stories.experiment("c").failed_checks == ["Ann"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", ""], "--host is empty"),
        (["--port", "70000"], "from 0 to 65,535"),
        (["--abandon-after", "nan"], "minutes above 0"),
        (["--per-orderer", "501"], "from 1 to 500"),
        (["--code", " "], "printable text"),
        (["--completion-url", "javascript:alert(1)"], "from https://"),
        (["--completion-url", r"https://127.0.0.1/complete\?cc\=A1"], "exact link"),
        (["--completion-url", "https://127.0.0.1/complete?cc=A1", "--code", "B2"], "differs from the code 'A1'"),
    ],
)
def test_bad_options_start_no_server(run, options, cause):
    assert cause in run("collect", "c", "--output", "answers", *options, code=2).stderr


def test_the_link_does_not_spoil_the_json(stories, run):
    served = run("collect", "c", "--output", "answers", "--port", "0", "--stop-after", "0.001", "--format", "json")
    assert json.loads(served.stdout)["participants"] == [] and "Serving at http://127.0.0.1:" in served.stderr


@pytest.mark.slow
def test_the_process_leaves_the_database_free_limits_requests_and_keeps_no_address(stories, run):
    with collecting(["--task", "rate"], open_files=256) as (process, link), ExitStack() as idle:
        address = urlsplit(link)
        assert address.hostname == "127.0.0.1"

        def post(path, body, **headers):
            connection = HTTPConnection(address.netloc, timeout=20)
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"} | headers)
            return connection.getresponse()

        ann = {"collection": folder.Folder("answers").key, "id": "Ann", "secret": "0" * 32}
        joined = json.load(post("/join", ann | {"agrees": True}))
        assert parts(joined["tasks"][0]["passages"][0]) == "012345"
        ann["key"] = joined["key"]
        for _ in range(260):
            idle.enter_context(socket.create_connection((address.hostname, address.port)))
        work = {"number": 0, "answer": {"choice": "3"}, "note": "", "seconds": 1, "confirmed": True, "version": 1}
        assert post("/answer", ann | work).status == 200
        assert post("/answer", ann, **{"Content-Length": "200000"}).status == 413
        assert stories.ingest("answers", "c", unfinished=True).ratings["added"] == 1
        assert "Cannot listen" in run("collect", "c", "--output", "other", "--port", address.port, code=1).stderr
        process.send_signal(signal.SIGINT)
        printed, warned = process.communicate()
    assert process.returncode == 0 and "holds 1 answer" in printed and "asks for no consent" in warned
    kept = "".join(path.read_text() for path in Path("answers").rglob("*.json"))
    assert "127.0.0.1" not in kept + warned
