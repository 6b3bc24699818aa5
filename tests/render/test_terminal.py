"""What a study prints first, what it keeps for --full, and the command that gives it again."""

import io
import json
import os
import pickle
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest
from rich.console import Console
from scipy import stats

import corpusdb

from helpers import AMPHORA, SAMPLES, jsonl, text

pytestmark = pytest.mark.slow

WHERE = "text <> 'it''s  \"odd\"' -- a comment\nand units < 9"
STUDIES = {
    "compare": (["demo"], {"metrics": ["M.NOCB", "-shared"], "where": WHERE, "all_pairs": True, "seed": 3}),
    "agreement": (["demo"], {"keep_stand_alone": True, "random_orders": "all", "start": "fixed"}),
    "evaluate": (["demo"], {"by": "genre", "failures": "zero"}),
    "correlate": (["demo"], {"metrics": "M.NOCB"}),
    "consensus": (["demo", "amphora"], {"without": ["E3"], "effort": 2}),
    "experiment": (["demo"], {"cluster": "none"}),
    "fit": (["demo", "mine"], {"features": ["nocb", "cheapness"]}),
    "diff": (["demo", "copy"], {"orderer": "E1"}),
    "measure": (["demo"], {"metrics": "M.KP"}),
    "order": (["demo", "amphora"], {"top": 2}),
    "order_all": (["demo", "new"], {"start": "free", "dry_run": True}),
    "show": (["demo", "amphora"], {"orderer": "E1"}),
}


def printed(result, width):
    console = Console(file=io.StringIO(), width=width)
    console.print(result)
    return console.file.getvalue()


def said(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_opens_with_its_conclusion_and_its_command_gives_it_again(demo, run, study):
    if study in ("correlate", "experiment"):
        names = [row["text"] for row in demo.sql("SELECT text FROM texts ORDER BY text").rows]
        pairs = [(name, who, of) for name in names for who in "PQR" for of in ("E0", "E3")]
        demo.ingest(
            [{"text": t, "rater": r, "of": of, "rating": at % 5} for at, (t, r, of) in enumerate(pairs)], "demo"
        )
    elif study == "diff":
        demo.export("demo", "copy.jsonl"), demo.ingest("copy.jsonl", "copy")
    elif study == "evaluate":
        demo.order_all("demo", "system")
    arguments, options = STUDIES[study]
    found = getattr(demo, study)(*arguments, **options, full=True)
    opening = found._whole.blocks[0]
    assert opening.style == "finding" and len(re.findall(r"\.(?: |$)", opening.text)) <= 3

    program, *words = shlex.split(found.command)
    assert program == "corpusdb" and not {"--db", "--full", "--format"} & set(words)
    assert json.loads(run(*words, "--format", "json").stdout) == found.to_dict()
    assert found.to_dict()["command"] == found.command
    comments = [line[2:] for line in found.render("latex").split("\n\n")[0].splitlines() if line.startswith("% ")]
    assert "\n".join(comments).endswith(found.command)


def test_the_command_leaves_out_defaults_and_keeps_names_that_look_like_options(db, run):
    db.ingest(jsonl(text("-x", AMPHORA)), "c")
    assert db.compare("c", task="classification", seed=0, jobs=1).command == "corpusdb compare c"
    assert run(*shlex.split(db.show("c", "-x", seed=1).command)[1:]).stdout.startswith("-x, as ordered by")
    assert db.compare("c", where="text = '-x'").command == """corpusdb compare c --where "text = '-x'\""""
    for where in ("text <> '$HOME'", "text <> '`id`'", "text != '\\'"):
        echoed = subprocess.check_output(["sh", "-c", "printf '%s\\n' " + db.compare("c", where=where).command])
        assert echoed.decode().splitlines()[-1] == where
    scorer = corpusdb.Scorer("flat", lambda orderings: [0] * len(orderings))
    assert db.compare("c", metrics=scorer).to_dict()["command"] is None


@pytest.mark.parametrize("width", [80, 100])
@pytest.mark.parametrize(("study", "most", "detail"), [("compare", 34, "texts"), ("agreement", 59, "verdicts")])
def test_the_answer_is_short_and_names_the_other_tables(demo, study, most, detail, width):
    brief, full = (getattr(demo, study)("demo", full=each) for each in (False, True))
    assert printed(brief, width).count("\n") <= most
    assert re.search(rf"More with --full or --table: [\w, ]*{detail}", said(brief))
    caption = " ".join(brief.render(table=detail).split()[:4])
    assert caption not in said(brief) and caption in said(full) and caption in brief.render("markdown")
    assert (brief.tables, brief.to_dict()) == (full.tables, full.to_dict())


def test_compare_lists_its_texts_worst_first_with_their_opening_words(demo):
    found = demo.compare("demo")
    rows = json.loads(found.render("json", "texts"))
    for row in rows:
        rates = {rate.metric: rate.rate for rate in found.rates if rate.text == row["text"]}
        assert row.items() >= rates.items() and row["mean"] == pytest.approx(fmean(rates.values()))
    means = [round(row["mean"], 9) for row in rows]
    assert len(rows) == 16 and means == sorted(means, reverse=True)
    assert {row["text"]: row["opening"] for row in rows}["amphora"] == "This exhibit is an amphora."
    accuracies = list(demo.compare("demo", task="insertion").to_dataframe("texts")["mean"].round(9))
    assert accuracies == sorted(accuracies)


def test_a_text_whose_rate_is_only_bounded_is_not_listed_as_0(db):
    db.ingest(jsonl(text("chain", [[f"e{at}", f"e{at + 1}"] for at in range(18)])), "c")
    found = db.compare("c", metrics="M.NOCB", samples=1000)
    assert re.search(r"chain +e0, e1 +under 0\.\d+", found.render(table="texts"))
    assert "under 0." in db.compare("c", metrics="M.NOCB", samples=1000, by="units").render(table="groups")


def test_fit_prints_a_rate_that_is_only_bounded_as_compare_does(db):
    chains = {n: [[f"e{at}", f"e{at + 1}"] for at in range(12 + n)] for n in range(10)}
    db.ingest(jsonl(*(text(f"t{n}", chain) for n, chain in chains.items())), "c")
    options = {"samples": 1000, "exact_up_to": 4}
    [bound] = re.findall(r"M.NOCB +(under \S+)", str(db.compare("c", metrics="M.NOCB", **options)))
    assert f"mine {bound}" in said(db.fit("c", "mine", features=["nocb"], **options))


def test_fit_says_what_tau_a_fixed_start_gives_by_chance(demo):
    assert "Chance is .333." in said(demo.fit("demo", "mine", features=["nocb"]))  # 5 of the 15 pairs are given


def test_a_bound_hides_the_lowest_rate_only_if_it_could_be_the_lowest(demo):
    found = demo.compare("demo", metrics=["M.NOCB", "M.BFP"])
    for least, words in ((25, "M.NOCB has the lowest"), (15, "too small to tell")):  # M.NOCB has 19.67
        bounded = replace(found.metrics[1], average_rate=least, at_most=30)
        assert words in said(replace(found, metrics=[found.metrics[0], bounded]))


def test_order_prints_one_best_ordering_beside_the_original(db):
    db.ingest(jsonl(text("t", [["a"], ["b"], ["a"], ["b"], ["a"]])), "c")
    found = db.order("c", "t")
    tau = stats.kendalltau(range(5), list(map(int, found.orderings[0].units))).statistic
    assert (found.reference.score, found.reference.tau) == ([4], pytest.approx(tau))
    assert "The best score is 1, reached by 4 orderings. The original order scores 4, and has τ" in said(found)
    assert len(found.to_dict()["orderings"]) == 3 and "Ordering 2" not in said(found)


def test_a_systems_answer_comes_without_analysis_unless_that_is_asked_for(db, monkeypatch):
    db.ingest(jsonl(text("t", AMPHORA)), "c")
    db.ingest([{"text": "t", "orderer": "model", "kind": "system", "ordering": list("012354")}], "c")
    with monkeypatch.context() as patched:
        patched.delattr("corpusdb.services.studies.show.searching.standings")
        found = db.show("c", "t", orderer="model")
        assert "The answer has τ .867 with the original order." in said(found)
    assert pickle.loads(pickle.dumps(found)) == found and len(found.to_dict()["metrics"]) == 4
    assert "M.NOCB" not in said(found).partition("Signature")[0]
    assert found.metrics and "M.NOCB gives" in said(db.show("c", "t", orderer="model", metrics="M.NOCB"))


def test_power_is_said_of_the_pair_that_did_not_differ(demo):
    found = demo.compare("demo")
    [share] = re.findall(r"To tell M.NOCB from M.BFP reliably, one of them would have to win (\d+)%", said(found))
    # With that chance of winning a text, the exact test at Holm's strictest level finds it four times in five.
    needed = min(wins for wins in range(8, 17) if stats.binomtest(wins, 16).pvalue < 0.05 / 3)
    assert stats.binom.sf(needed - 1, 16, int(share) / 100) >= 0.8
    assert "reliably" not in said(demo.compare("demo", metrics=["M.NOCB", "M.CHEAP"]))


def test_agreement_says_where_tukeys_test_and_the_verdicts_differ(demo):
    found = demo.agreement("demo")
    assert "Tukey's test puts PF.BFP, PF.NOCB and PF.KP above chance" in found._whole.conclusion
    assert "Tukey's test does not, and differs on 5 pairs" in said(found)
    assert "only p is adjusted" in " ".join(found.render(table="verdicts").split())


def test_agreement_says_that_a_metric_which_cannot_tell_the_reverse_has_no_tau(demo):
    assert "The τ of PF.NOCB and M.NOCB is 0 on every text" in said(demo.agreement("demo", start="free"))
    assert "on every text" not in said(demo.agreement("demo"))


def test_no_missable_gap_is_wider_than_the_scale(demo):
    names = [row["text"] for row in demo.sql("SELECT text FROM texts ORDER BY text").rows]
    demo.ingest([SAMPLES / "units.csv", SAMPLES / "orderings.csv"], "town")
    few = demo.agreement("town")
    assert few.verdicts[0].above_chance.detectable > 1 - few.conditions[-1].tau
    assert "any gap between" in said(few)
    pairs = [(name, who) for name in names for who in "PQRS"]
    ratings = [
        {"text": name, "rater": who, "of": "E0" if who in "PQ" else "E3", "rating": 1 + at * at % 5}
        for at, (name, who) in enumerate(pairs)
    ]
    demo.ingest([row | {"rating": 5} if row["rater"] == "P" else row for row in ratings], "demo")
    found = demo.experiment("demo")
    assert found.tests[0].verdict.detectable > 4 and "any gap between E0 and E3 could have been missed" in said(found)


@pytest.mark.parametrize(
    "options", [[], ["--full"], ["--format", "markdown"], ["--format", "latex", "--table", "paper"]]
)
def test_a_warning_appears_once(demo, run, options):
    demo.consensus("demo", name="crowd")
    done = run("evaluate", "demo", *options)
    assert " ".join(done.stdout.split()).count("crowd is a consensus") == 1 and not done.stderr


def test_a_report_that_the_shell_saves_keeps_its_warning_and_the_terminal_shows_it(demo):
    demo.consensus("demo", name="crowd")
    screen, terminal = os.openpty()
    with open("saved.txt", "wb") as saved:
        command = [sys.executable, "-m", "corpusdb", "evaluate", "demo", "--db", demo.path]
        subprocess.run(command, stdout=saved, stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert shown.read(10_000).count(b"crowd is a consensus") == 1
    assert Path("saved.txt").read_text(encoding="utf-8").count("crowd is a consensus") == 1
