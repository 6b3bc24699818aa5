"""A language model from prompt to table, with a stand-in that knows the right order."""

import json
import random
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from extras import need

from corpusdb import Database, InputError, UsageError
from corpusdb.services.collecting import prompts

from helpers import ROOT, jsonl, put


def story(name, size=5, **more):
    return {"id": name, "sentences": [f"In tale {name[:9]} comes event {at}." for at in range(size)], **more}


def asked(db, corpus="c", **options):
    content = db.export(corpus, blank=True, to="batch", **{"orderer": "org/m", "start": "free"} | options).content
    return list(map(json.loads, content.splitlines()))


def events(request):
    """The true place of each unit, in the prompt's order."""
    return list(map(int, re.findall(r"(?m)^\d+\. .* event (\d+)\.$", request["body"]["messages"][-1]["content"])))


def right(request):
    places = events(request)
    return "Order: " + ", ".join(str(at + 1) for at in sorted(range(len(places)), key=places.__getitem__))


def result(request, content=right, finish_reason="stop", **message):
    message |= {"role": "assistant", "content": content(request) if callable(content) else content}
    body = {"model": "org/m", "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}
    response = {"status_code": 200, "request_id": "req_1", "body": body}
    return {"id": "batch_req_1", "custom_id": request["custom_id"], "response": response, "error": None}


def stored(db, corpus="c"):
    query = f"SELECT text, run, units, failure_cause FROM orderings WHERE kind = 'system' AND corpus = '{corpus}'"
    return {(row["text"], row["run"]): row["failure_cause"] or list(row["units"]) for row in db.sql(query).rows}


def in_order(size=5):
    return list(map(str, range(size)))


def test_the_round_trip_gives_back_each_text_run_and_shuffle(db, run):
    sizes = {"t": 4, "1.10": 2, "故事/" * 90: 12, "long": 2000}
    db.ingest([story(name, size) for name, size in sizes.items()], "c")
    run("export", "c", "--blank", "--to", "batch", "--orderer", "org/m", "--runs", "2", "--output", "requests.jsonl")
    with pytest.raises(InputError, match="this is a request"):
        db.ingest("requests.jsonl", "c")
    with open("requests.jsonl") as file:
        requests = list(map(json.loads, file))
    assert len({request["custom_id"] for request in requests}) == 6  # two units have one ordering with a fixed start
    for request in requests:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", request["custom_id"]) and events(request)[0] == 0
        assert (request["method"], request["url"]) == ("POST", "/v1/chat/completions")
        assert request["body"]["model"] == "org/m"
    results = jsonl(*map(result, reversed(requests)), name="results.jsonl")
    assert "org/m (system)" in run("ingest", results, "--corpus", "c", "--index-base", "0").stdout
    assert stored(db) == {(name, r): in_order(size) for name, size in sizes.items() if size > 2 for r in "12"}
    assert [(system.runs, system.changed) for system in db.evaluate("c", where="text = 't'").systems] == [(2, 0)]
    with pytest.raises(InputError, match="would be lost"):
        db.export("c", results, blank=True, orderer="org/m")


def test_the_shuffle_is_uniform_and_does_not_follow_the_listed_order(db):
    units = [{"id": str(at), "sentence": words} for at, words in enumerate(story("t", 3)["sentences"])]
    db.ingest([{"id": "t", "units": units}], "c")
    db.ingest([{"id": "t", "units": units[::-1]}], "reversed")
    requests = asked(db, runs=600)
    shuffles = Counter(tuple(events(request)) for request in requests)
    assert len(shuffles) == 6 and min(shuffles.values()) > 70
    assert requests[:20] == asked(db, "reversed", runs=20) != asked(db, runs=20, seed=1)


def test_results_outlive_renames_and_fit_another_database_but_not_other_wording(db):
    db.ingest([story("t"), story("u", genre="x")], "c")
    assert "Be brief." in asked(db, instructions="Be brief.")[0]["body"]["messages"][0]["content"]
    assert asked(db, where="genre = 'x'") == asked(db)[1:]
    results = list(map(result, asked(db)))
    db.rename("c", "d")
    db.rename("d", "v", text="t")
    db.ingest(results, "d", name="mine")
    assert stored(db, "d") == {("v", None): in_order(), ("u", None): in_order()}

    other, changed = Database("other.duckdb"), story("u")
    changed["sentences"][2] += " Twice."
    other.ingest([story("t"), changed], "c")
    with pytest.raises(InputError, match="'u' does not have the wording"):
        other.ingest(results, "c")
    with pytest.raises(InputError, match="no text of this corpus"):
        other.ingest(results, "unknown")
    other.ingest(results, "c", skip_bad=True)
    assert stored(other) == {("t", None): in_order()}


def test_the_services_failures_are_missing_and_a_retry_completes_them(db):
    db.ingest([story(name) for name in "abcdefghi"], "c")
    a, b, c, d, e, f, g, h, i = requests = asked(db)
    first = jsonl(
        result(a, reasoning_content="Order: 1, 2, 3, 4, 5"),
        result(b, finish_reason="length"),
        result(c, None, "length", reasoning="Order: 1, 2, 3, 4, 5"),
        result(d, None, refusal="That is against the rules."),
        result(e, None),
        result(f) | {"response": None, "error": {"code": "batch_expired", "message": "It expired."}},
        result(g) | {"response": {"status_code": 429, "body": {"error": {"message": "Slow down."}}}},
        result(h, None, "content_filter"),
        result(i, [{"type": "thinking", "thinking": "Order: 1, 2, 3, 4, 5"}, {"type": "text", "text": right(i)}]),
        name="first.jsonl",
    )
    assert db.ingest(first, "c").left_out == {"requests that the service failed": 3}
    expected = {"a": in_order(), "b": "cut_off", "c": "cut_off", "d": "refusal", "e": "empty", "i": in_order()}
    assert stored(db) == {(text, None): outcome for text, outcome in expected.items()}
    retry = jsonl(*map(result, (b, c, f, g, h)), name="retry.jsonl")
    db.ingest(retry, "c")
    expected |= dict.fromkeys("bcfgh", in_order())
    assert db.ingest([retry, first], "c").orderings["unchanged"] == len(requests)
    assert stored(db) == {(text, None): outcome for text, outcome in expected.items()}
    with pytest.raises(InputError, match="given otherwise"):
        db.ingest([result(a), result(a, "Order: 1, 2")], "c", name="twice")


@pytest.mark.parametrize("header", ["custom_id,ordering,finish_reason", "Custom ID,Ordering,Finish reason,id"])
def test_any_table_may_answer_prompts(db, header):
    ids = ["s2", "s1", "s4", "s3"]  # a prompt shows no ids, so s1 in an answer is its first line
    units = [{"id": unit, "sentence": words} for unit, words in zip(ids, story("t", 4)["sentences"], strict=True)]
    db.ingest([{"id": "t", "units": units}], "c")
    a, b, c, d = asked(db, runs=4)
    example = re.search(r'"(Order: .*)"', c["body"]["messages"][0]["content"])[1]
    answers = [re.sub(r"(\d)", r"s\1", right(a)), f"Order: 4, 3, 2, 1\nThat needs work.\n{right(b)}", example, right(d)]
    rows = [
        f'{request["custom_id"]},"{answer}",{"length" if request is d else "stop"}{",7" * header.endswith(",id")}\n'
        for request, answer in zip((a, b, c, d), answers, strict=True)
    ]
    db.ingest(put("answers.csv", f"{header}\n{''.join(rows)}"), "c", name="m")
    assert stored(db) == {("t", "1"): ids, ("t", "2"): ids, ("t", "3"): "unknown_unit", ("t", "4"): "cut_off"}
    with pytest.raises(InputError, match="requests that the service failed"):
        db.ingest([{"custom_id": a["custom_id"], "ordering": None, "error": "timeout"}], "c", name="m")
    with pytest.raises(InputError, match="is not one that `export"):
        db.ingest([{"custom_id": "request-1", "ordering": "1 2 3 4"}], "c", name="m")


def test_the_last_line_is_final_unless_it_answers_a_question_that_the_model_made_up(db):
    db.ingest([story("t"), story("u")], "c")
    t, u = asked(db)
    draft, made_up = "Order: 5, 4, 3, 2, 1", "Shuffled sentences:\n1. He ate.\n2. He cooked."
    answers = result(t, f"{draft}\nThat needs work.\n{right(t)}"), result(u, f"{right(u)}\n\n{made_up}\n\n{draft}")
    db.ingest(list(answers), "c")
    assert stored(db) == {("t", None): in_order(), ("u", None): "ambiguous"}


def test_a_model_that_was_told_the_first_unit_is_set_against_chance_with_that_help(db):
    db.ingest([story(f"t{at}") for at in range(60)], "c")
    draw = random.Random(0)

    def guess(_):
        kept = draw.random() < 0.7
        return f"Order: {[1, *draw.sample(range(2, 6), 4)] if kept else draw.sample(range(1, 6), 5)}"

    db.ingest([result(request, guess) for request in asked(db, start="fixed")], "c")
    found = db.evaluate("c")
    assert (found.start, found.leader, found.systems[0].valid) == ("fixed", None, 60)


def test_a_folder_gets_files_that_a_service_takes(db, monkeypatch):
    monkeypatch.setattr(prompts, "MOST_REQUESTS", 4)
    db.ingest([story("t"), story("u")], "c")
    files = db.export("c", "out/", blank=True, to="batch", orderer="m", runs=5).files
    assert [len(Path(file).read_text().splitlines()) for file in files] == [4, 4, 2]
    for wrong in ({"orderer": ["m", "n"]}, {"runs": 0}, {"per_orderer": 1}, {"task": "rate"}):
        with pytest.raises(UsageError):
            asked(db, **wrong)


@pytest.mark.slow
@pytest.mark.xdist_group("models")
def test_the_tutorials_round_trip_with_a_real_model(db, run):
    need("lm")
    db.ingest([{"id": "t", "sentences": ["Ann woke.", "She ate.", "She left."]}], "stories")
    block = re.search(r"```sh\n(corpusdb export stories .*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.S)[
        1
    ]
    export, ask, ingest, evaluate = (shlex.split(line)[1:] for line in block.replace("\\\n", "").splitlines())
    run(*export)
    script, requests, _, results = ask
    with open(results, "w") as file:
        subprocess.run([sys.executable, ROOT / script, requests], stdout=file, check=True)
    run(*ingest)
    run(*evaluate)
    [row] = db.sql("SELECT raw_answer, start FROM orderings WHERE orderer = 'smol'").rows
    assert row == {"raw_answer": json.loads(Path(results).read_text())["ordering"].strip(), "start": "free"}
