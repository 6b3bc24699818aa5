"""`evaluate` on partial orderings, failures and runs, against brute force. An ordering is a list of tied groups."""

import csv
import itertools
import json
import random
import shutil
import statistics
import subprocess
from functools import cache

import numpy as np
import pytest
from scipy import stats

import corpusdb
from corpusdb.services.studies.evaluate.measures import MEASURES
from corpusdb.stats import partial

import brute
from helpers import jsonl, put, text

SELECTION = ("precision", "recall", "f1")


def untied(units):
    return tuple((unit,) for unit in units)


def spans(groups):
    """The places over which each unit's group extends."""
    starts = itertools.accumulate(map(len, groups), initial=0)
    return {unit: set(range(at, at + len(group))) for group, at in zip(groups, starts, strict=False) for unit in group}


def overlap(a, b):
    return len(set(a) & set(b)) / max(len(a), len(b))


@cache
def pair(ours, theirs):
    a, b = spans(ours), spans(theirs)
    shared = [unit for unit in a if unit in b]

    def agree(units):
        signs = [[np.sign(min(own[x]) - min(own[y])) for x, y in itertools.combinations(units, 2)] for own in (a, b)]
        return signs[0] == signs[1]

    subsets = (units for size in range(len(shared) + 1) for units in itertools.combinations(shared, size))
    in_place = {unit: overlap(a.get(unit, ()), b[unit]) for unit in b}
    return {
        "tau": brute.tau_b(ours, theirs),
        "tau_best": brute.tau_b(ours, theirs),
        "perfect_match": float(a == b),
        "position_accuracy": brute.mean(in_place.values()),
        "lcs": max(map(len, filter(agree, subsets))) / len(b),
        "first_accuracy": overlap(ours[0], theirs[0]),
        "last_accuracy": overlap(ours[-1], theirs[-1]),
        "precision": len(shared) / len(a),
        "recall": len(shared) / len(b),
        "f1": 2 * len(shared) / (len(a) + len(b)),
        **{at: brute.mean(in_place[unit] for unit in b if at in b[unit]) for at in range(len(b))},
    }


def known_mean(values):
    values = [value for value in values if value is not None]
    return brute.mean(values) if values else None


def averaged(scores):
    scores = list(scores)
    return {key: known_mean(each.get(key) for each in scores) for key in set().union(*scores)}


def against(ordering, references):
    each = [pair(ordering, reference) for reference in references]
    best = {
        key: max((own[key] for own in each if own[key] is not None), default=None)
        for key in ("tau_best", "perfect_match")
    }
    return averaged(each) | best


def left_out_in_turn(ordering, references):
    return averaged(against(ordering, references[:at] + references[at + 1 :]) for at in range(len(references)))


def completed(rule, begun, units, references):
    rest = [unit for unit in units if unit not in begun]
    return averaged(rule(untied([*begun, *tail]), references) for tail in itertools.permutations(rest))


def by_chance(rule, units, references, start):
    firsts = [own[0] if start == "fixed" and len(own[0]) == 1 and own[0][0] in units else () for own in references]
    return averaged(completed(rule, first, units, references) for first in firsts)


def own_chance(rule, answer, size, references, start):
    everything = by_chance(rule, range(size), references, start)
    if not isinstance(answer, tuple):
        return everything
    own = by_chance(rule, list(spans(answer)), references, start)
    return {key: everything[key] if value is None else value for key, value in own.items()}


def scored(rule, answer, size, references, start, failures):
    """A valid answer is a tuple of groups, a failure is a list, and a missing one is None."""
    chance = own_chance(rule, answer, size, references, start)
    if isinstance(answer, tuple):
        filling = dict.fromkeys(chance, 0) if failures == "zero" else chance
        return {key: filling[key] if value is None else value for key, value in rule(answer, references).items()}
    if failures == "repair":
        return completed(rule, [unit for unit in dict.fromkeys(answer or ()) if unit < size], range(size), references)
    return chance | dict.fromkeys(SELECTION if failures == "chance" else chance, 0)


def made_up(seed, is_partial):
    """Each text's size, references, and answers by system and run."""
    chance = random.Random(seed)

    def ordering(size, may_be_partial):
        groups = brute.random_groups(chance, size) if may_be_partial else untied(chance.sample(range(size), size))
        return tuple(tuple(sorted(group)) for group in groups)

    def answer(size):
        failures = [None, [9, 9], [1, 9, 1], [*chance.sample(range(size), 2), 9]]
        return chance.choice(failures) if chance.random() < 0.3 else ordering(size, is_partial)

    texts = []
    for number in range(12):
        size = 3 + number % 2
        references = [ordering(size, is_partial and number % 3 and at) for at in range(3 if number > 2 else 1)]
        answers = {key: answer(size) for key in [("a", "1"), ("a", "2"), ("a", "3"), ("b", None)]}
        texts.append((size, references, answers | {("a", "1"): answers["a", "1"] or ordering(size, False)}))
    return texts


def store(db, texts, corpus="c", is_partial=True, rename=lambda unit: unit):
    def spelt(answer):
        if isinstance(answer, list):
            return list(map(rename, answer))
        return [rename(group[0]) if len(group) == 1 else list(map(rename, group)) for group in answer]

    rows = []
    for number, (size, references, answers) in enumerate(texts):
        name = f"t{number:02}"
        rows.append(text(name, [[]] * size))
        rows += [{"text": name, "orderer": f"P{at}", "ordering": spelt(own)} for at, own in enumerate(references)]
        rows += [
            {"text": name, "orderer": system, "kind": "system", "run": run, "ordering": spelt(answer)}
            for (system, run), answer in answers.items()
            if answer is not None
        ]
    db.ingest(jsonl(*rows), corpus, partial=is_partial)


def check_against_brute_force(found, texts, start, failures):
    measures = [name for name in MEASURES if getattr(found.all.rows[0], name)]
    for scope, rule, chosen in [(found.leave_one_out, left_out_in_turn, texts[3:]), (found.all, against, texts)]:
        if rule is left_out_in_turn:
            humans = [
                averaged(against(own, refs[:at] + refs[at + 1 :]) for at, own in enumerate(refs))
                for _, refs, _ in chosen
            ]
            chosen = [each for each, own in zip(chosen, humans, strict=True) if own["tau"] is not None]
            expected = averaged(own for own in humans if own["tau"] is not None)
            assert [getattr(scope.rows[-1], name).mean for name in measures] == pytest.approx(
                [expected[name] for name in measures]
            )
        runs, chances = {"a": [], "b": []}, {"a": [], "b": []}
        for key in texts[0][2]:
            runs[key[0]].append(averaged(scored(rule, own[key], n, refs, start, failures) for n, refs, own in chosen))
            chances[key[0]].append(averaged(own_chance(rule, own[key], n, refs, start) for n, refs, own in chosen))
        rows = {name: averaged(own) for name, own in runs.items()} | {"RB": averaged(map(averaged, chances.values()))}
        for row, name in itertools.product(scope.rows[:3], measures):
            assert getattr(row, name).mean == pytest.approx(rows[row.name][name], abs=1e-12), (row.name, name)
        for name in measures:
            assert getattr(scope.rows[0], name).sd == pytest.approx(statistics.stdev(run[name] for run in runs["a"]))
        for test in scope.tests:
            if test.family == "RB":
                gain = rows[test.a][test.measure] - averaged(chances[test.a])[test.measure]
                assert test.difference == pytest.approx(gain, abs=1e-12)
    assert [each.accuracy for each in found.by_position] == pytest.approx(
        [rows[name][at] for name in rows for at in range(4)]
    )
    return measures


@pytest.mark.slow
def test_partial_orderings_and_runs_score_as_by_brute_force(db):
    texts = made_up(2, is_partial=True)[:6]
    store(db, texts)
    found = db.evaluate("c", start="fixed")
    check_against_brute_force(found, texts, "fixed", "chance")
    assert "count as chance (as 0 in precision, recall and F1)" in found.render("latex", "paper")


@pytest.mark.slow
@pytest.mark.parametrize("is_partial", [True, False])
def test_every_measure_equals_brute_force_under_each_rule_for_failures(db, is_partial):
    texts = made_up(1, is_partial)
    store(db, texts, is_partial=is_partial)
    for start, failures in itertools.product(["fixed", "free"], ["chance", "zero", "repair"]):
        found = db.evaluate("c", start=start, failures=failures)
        measures = check_against_brute_force(found, texts, start, failures)
        assert ("f1" in measures, "failures:" in found.signature) == (is_partial, failures != "chance")
    answers = [own["a", run] for _, _, own in texts for run in "123"]
    counts = [sum(isinstance(answer, kind) for answer in answers) for kind in (tuple, list, type(None))]
    system = found.systems[0]
    assert [system.valid, system.failed, system.missing, system.runs] == [*counts, 3]
    assert system.failure_causes == {"unknown_unit": counts[1]} and system.valid_share == counts[0] / 36
    taus = [against(own["b", None], refs)["tau"] for _, refs, own in texts if isinstance(own["b", None], tuple)]
    assert next(each.tau for each in found.worst if each.system == "b") == pytest.approx(min(filter(None, taus)))


@pytest.mark.slow
def test_tau_b_equals_scipys_and_its_mean_given_the_first_unit_equals_brute_force():
    chance = random.Random(0)
    for _ in range(25):
        ours, *references = (tuple(map(tuple, brute.random_groups(chance, 4))) for _ in range(3))
        own, *theirs = (partial.places_of(groups, range(4)) for groups in (ours, *references))
        expected = brute.tau_b(ours, references[0])
        assert partial.tau_b(own[None], theirs[0])[0] == pytest.approx(
            np.nan if expected is None else expected, nan_ok=True
        )
        expected = by_chance(against, list(spans(ours)), references, "fixed")["tau"]
        assert partial.tau_given_first(own, np.array(theirs)) == pytest.approx(expected or 0, abs=1e-12)


@pytest.mark.slow
def test_a_sampled_repair_is_exact_in_tau_and_owes_nothing_to_unit_ids(db):
    reference = untied(random.Random(0).sample(range(12), 12))
    texts = [(12, [reference], {("a", None): [reference[3][0], reference[3][0]]})]
    store(db, texts)
    store(db, texts, "d", rename=lambda unit: (5 * unit + 1) % 12)
    found, renamed = (db.evaluate(corpus, failures="repair").all for corpus in "cd")
    assert found == renamed
    assert found.rows[0].tau.mean == pytest.approx((8 - 3) / 66)
    assert found.rows[0].position_accuracy.mean == pytest.approx(10 / 11 / 12)


def noisy(chance, skill, units=range(6)):
    return untied(sorted(units, key=lambda unit: skill * unit + chance.gauss(0, 1)))


def test_complete_orderings_in_one_run_keep_their_means(db):
    chance, rows = random.Random(0), []
    for number in range(30):
        size = 4 + number % 3
        rows.append(text(f"t{number}", [[]] * size))
        for name, skill in {"P": 2, "Q": 1, "a": 1, "b": 0.3}.items():
            order = [unit for (unit,) in noisy(chance, skill, range(size))]
            order = order[1:] if name == "b" and number % 10 == 0 else order
            kind = "system" if name.islower() else "human"
            rows.append({"text": f"t{number}", "orderer": name, "kind": kind, "ordering": order})
    db.ingest(jsonl(*rows), "c")
    found = db.evaluate("c", start="fixed")
    measures = ("tau", "tau_best", "perfect_match", "position_accuracy", "lcs")
    rows = [*found.all.rows, found.leave_one_out.rows[-1]]
    assert {row.name: [round(getattr(row, name).mean, 6) for name in measures] for row in rows} == {
        "a": [0.666667, 0.78, 0.333333, 0.490833, 0.7575],
        "b": [0.298889, 0.377778, 0.108889, 0.318333, 0.653981],
        "RB": [0.356111, 0.448889, 0.081944, 0.360833, 0.66787],
        "humans": [0.706667, 0.706667, 0.266667, 0.521111, 0.782222],
    }


def winners(found, measure="tau"):
    return {(test.a, test.b): test.withheld or test.winner for test in found.all.tests if test.measure == measure}


def test_no_system_leads_by_tau_over_one_whose_recall_is_significantly_higher(db):
    chance = random.Random(0)
    answers = [{("easy", None): untied([0, 5]), ("whole", None): noisy(chance, 0.5)} for _ in range(40)]
    store(db, [(6, [untied(range(6))], own) for own in answers])
    found = db.evaluate("c", start="fixed")
    assert (found.all.rows[0].tau.mean, found.leader, found.highest["tau"]) == (1, None, ["whole"])
    assert (winners(found)["easy", "whole"], winners(found, "recall")["easy", "whole"]) == ("lower_recall", "whole")
    assert winners(found)["easy", "RB"] is None  # of two units, one of which is given, chance gets the order right
    assert "whole reaches" in " ".join(str(found).split()) and r"1.000$^{\ddagger\mathsection}$" in found.render(
        "latex", "paper"
    )


@pytest.mark.slow
def test_runs_are_one_system_and_a_gap_within_their_spread_is_no_lead(db):
    chance = random.Random(0)
    skills = {("a", "1"): 0.3, ("a", "2"): 0.7, ("a", "3"): 1.5, ("b", "1"): 0.2, ("b", "2"): 0.5, ("b", "3"): 0.9}
    skills |= {("weak", run): 0 for run in "123"} | {("strong", run): 1 for run in "123"}
    texts = [(6, [untied(range(6))], {key: noisy(chance, skill) for key, skill in skills.items()}) for _ in range(80)]
    store(db, texts)
    found = db.evaluate("c", start="free")
    assert stats.ttest_rel(found.text_values["a"], found.text_values["b"]).pvalue < 0.001
    assert [winners(found)[each] for each in [("a", "b"), ("strong", "weak"), ("a", "RB")]] == [None, "strong", "a"]
    assert len(str(found).splitlines()) <= 36

    alone = db.evaluate("c", start="free", systems=["b", "a"])
    assert alone.all.rows[:2] == found.all.rows[:2] and len(alone.systems) == 2 and "systems:a,b" in alone.signature
    with pytest.raises(corpusdb.CorpusDBError, match=r"no orderer 'wek'.*weak"):
        db.evaluate("c", systems="wek")
    with pytest.raises(corpusdb.InputError, match="not a system"):
        db.evaluate("c", systems="P0")
    with pytest.raises(corpusdb.CorpusDBError, match="chance, zero or repair"):
        db.evaluate("c", failures="skip")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_table_for_a_paper_is_one_float_that_fits_the_page(db):
    chance = random.Random(0)
    skills = {"gpt-4o-mini_2024 & 50%": 2, "weak": 0.4, "blind": 0}
    runs = [(name, run) for name in skills for run in "12"]
    for corpus, kept in (("whole", 6), ("partial", 5)):
        answers = [{key: noisy(chance, skills[key[0]], range(kept)) for key in runs} for _ in range(30)]
        store(db, [(6, [untied(range(6))], own) for own in answers], corpus)
        found = db.evaluate(corpus, start="free")
        rows = found.to_dataframe("paper")
        assert list(zip(rows.tau_bold, rows.tau_marks, strict=True)) == [(0, "†‡"), (1, ""), (0, "†"), (0, "")]
        found.save(f"{corpus}.tex", table="paper")
        source = found.render("latex", "paper")
        printed = [line for line in source.splitlines() if line and not line.startswith("%")]
        assert printed[0].startswith(r"\begin{table*}") and printed[-1] == r"\end{table*}"
        assert r"$\dagger$: significantly below" in source and f"% Signature: {found.signature}" in source
    put(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{whole}\input{partial}\end{document}",
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], capture_output=True, check=True)
    assert b"Overfull" not in done.stdout


def test_equally_bad_texts_are_listed_as_people_count(db):
    db.ingest(jsonl(*(text(f"t{t}", [[]] * 3) for t in range(13))), "c")
    db.ingest([{"text": f"t{t}", "ordering": [0, 2, 1] if t < 12 else [2, 1, 0]} for t in range(13)], "c", name="gpt")
    assert [each.text for each in db.evaluate("c").worst] == [f"t{t}" for t in (12, *range(9))]


@pytest.mark.slow
def test_failures_are_counted_by_cause_and_keep_their_raw_text(db):
    answers = ["I can't help with that.", "Sure: 0, 1", "Sure: 0, 2", [0, 0, 1], "", "The order is 2, 1, 0."]
    db.ingest(jsonl(*(text(f"t{t}", [[]] * 3) for t in range(6))), "c")
    db.ingest([{"text": f"t{t}", "ordering": answer} for t, answer in enumerate(answers)], "c", name="gpt")
    found = db.evaluate("c")
    assert found.systems[0].failure_causes == {"empty": 1, "refusal": 1, "repeated_unit": 1, "omitted_unit": 2}
    assert [each.raw_answer for each in found.failures] == [*answers[:3], "0 0 1", ""]
    assert "Failures: gpt (2 omitted unit, 1 empty" in str(found) and answers[0] in found.render(table="failures")
    assert [(each.text, each.tau) for each in found.worst] == [("t5", -1)]
    db.ingest(jsonl(text("new", [[]] * 3)), "c")
    assert db.evaluate("c", systems="gpt", where="text = 'new'").left_out == {"no_system": 1}


@pytest.mark.slow
def test_a_language_models_answers_score_the_same_however_they_are_wrapped(db, corpora):
    [path] = (corpora / "roc-llm").glob("*.csv")
    columns = {"id": "story_id", "sentences": "gold", "ordering": "model_reordered"}
    db.ingest(path, "c", columns=columns, separator=" | ", name="plain")
    with path.open(encoding="utf-8") as file:
        answers = {row["story_id"]: row["model_reordered"].split(" | ") for row in csv.DictReader(file)}
    answers = dict(list(answers.items())[::5])
    wrappings = {
        "preamble": lambda own: f"Sure! Here is the story in order: {' | '.join(own)}",
        "fence": lambda own: f"```json\n{json.dumps({'order': own})}\n```",
        "tag": lambda own: "<think>There are 5 sentences; 2, 1, 0?</think><answer>" + "\n".join(own) + "</answer>",
        "prose": lambda own: f"The story goes {' '.join(own)} Hope this helps!",
        "list": lambda own: "In order:\n" + "".join(f"{at}. {one}\n" for at, one in enumerate(own, 1)) + "\nEnjoy!",
    }
    for name, wrap in wrappings.items():
        db.ingest([{"text": story, "ordering": wrap(own)} for story, own in answers.items()], "c", name=name)
    found = db.evaluate("c", where=f"text IN {tuple(answers)}")
    assert found.texts == 490 and found.all.rows[0].tau.mean > 0.7
    assert [found.text_values[name] for name in wrappings] == [found.text_values["plain"]] * len(wrappings)


def test_a_lead_that_vanishes_where_both_are_valid_is_a_lead_in_format(db):
    draw = random.Random(0)
    rows = []
    for at in range(80):
        good, is_gap = [*draw.sample(range(2), 2), 2, 3, 4], at % 5 < 2
        answers = {"tidy": good, "chatty": "No idea." if is_gap else good, "weak": "Eh?" if is_gap else [2, 1, 0, 4, 3]}
        answers |= {} if is_gap else {"unasked": good}
        rows += [{"id": at, "sentences": list("abcde"), "orderer": who, "ordering": it} for who, it in answers.items()]
    db.ingest(rows, "c", kind="system")
    found = db.evaluate("c", start="free")
    assert found.leader == "tidy"
    assert [(lead.loser, lead.texts, lead.difference) for lead in found.format_leads] == [
        ("chatty", 48, 0),
        ("unasked", 48, 0),
    ]
    printed = " ".join(str(found).split())
    assert "tidy's lead over chatty is a lead in format" in printed and "unasked is owed to missing" in printed
