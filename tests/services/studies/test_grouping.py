"""Grouping into sentences: the search, the learning and the measures against brute force, and the commands."""

import itertools
import json
import math
import random
import re
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

from corpusdb import InputError, UsageError
from corpusdb.model import Fact, Unit
from corpusdb.services.studies.fit.grouping import cues, model, search


def groupings(units):
    for cuts in itertools.product((False, True), repeat=units - 1):
        ends = [0, *(at for at, is_cut in enumerate(cuts, 1) if is_cut), units]
        yield tuple(b - a for a, b in itertools.pairwise(ends))


def spans(sizes):
    return list(itertools.pairwise([0, *itertools.accumulate(sizes)]))


def cues_of(units, sizes):
    own, of_counts = cues.OrderingCues(units), cues.count_cues(len(units))
    names = [cue for start, end in spans(sizes) for cue in own.of_sentence(start, end)]
    names += [cue for start, _ in spans(sizes)[1:] for cue in own.of_cut(start)]
    return names + of_counts[len(sizes) % len(of_counts)]


def facts(lots, size):
    found = [Fact(lots.choice("pqr"), (lots.choice("abc"), lots.choice("bcdef"))) for _ in range(size)]
    return [Unit(str(at), fact.cf, fact) for at, fact in enumerate(found)]


def ingest(db, records, corpus="c", **options):
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    db.ingest("in.jsonl", corpus, **options)


@pytest.mark.parametrize(("units", "longest", "is_counted"), [(1, 1, True), (6, 6, True), (8, 3, True), (9, 4, False)])
def test_the_partition_function_the_probabilities_and_the_best_grouping_are_exact(units, longest, is_counted):
    lots = np.random.default_rng(units)
    scores = search.Lattice(lots.normal(size=(5, units, longest)), 2 * lots.normal(size=(5, units * is_counted + 1)))
    log_partition, shares = search.probabilities(scores)
    for at, best in enumerate(search.best(scores)):
        weights = {
            sizes: math.exp(sum(scores.sentences[at, a, b - a - 1] for a, b in spans(sizes)))
            * math.exp(scores.counts[at, len(sizes) * is_counted])
            for sizes in groupings(units)
            if max(sizes) <= longest
        }
        assert best == max(weights, key=weights.get)
        assert log_partition[at] == pytest.approx(math.log(sum(weights.values())))
        for start, size in itertools.product(range(units), range(1, longest + 1)):
            having = sum(weight for sizes, weight in weights.items() if (start, start + size) in spans(sizes))
            assert shares.sentences[at, start, size - 1] == pytest.approx(having / sum(weights.values()))


def test_the_weights_maximise_the_penalised_likelihood_and_cut_as_brute_force_does():
    lots = random.Random(1)
    orderings = [facts(lots, size) for size in (2, 3, 4, 4, 5, 5, 6)]
    given = [lots.choices(list(groupings(len(units))), k=3) for units in orderings]
    table = model.CueTable(orderings, 6)
    weights = dict(zip(table.names, table.learn(given, np.ones(7, bool))[0], strict=True))

    slope = {cue: -model.PENALTIES[cues.WORDS] * weight for cue, weight in weights.items()}
    for units, own in zip(orderings, given, strict=True):
        odds = {sizes: math.exp(sum(map(weights.get, cues_of(units, sizes)))) for sizes in groupings(len(units))}
        for sizes, weight in odds.items():
            for cue in cues_of(units, sizes):
                slope[cue] += own.count(sizes) - len(own) * weight / sum(odds.values())
    assert max(abs(value) for cue, value in slope.items() if cue.startswith(cues.WORDS)) < 0.02  # they are learnt last

    new = [facts(lots, size) for size in (1, 5, 7, 13, 14)]  # the last two have no count of sentences, and one batch
    for units, best in zip(new, model.best_groupings(new, weights), strict=True):
        totals = {
            sizes: sum(weights.get(cue, 0) for cue in cues_of(units, sizes))
            for sizes in groupings(len(units))
            if max(sizes) <= 6
        }
        assert totals[best] == pytest.approx(max(totals.values()))


def test_an_ordering_that_is_padded_to_share_a_batch_teaches_the_same():
    lots = random.Random(2)
    orderings, given = [facts(lots, 13), facts(lots, 16)], [[(3, 4, 1, 2, 3)], [(4, 4, 4, 4)]]
    together, alone = model.CueTable(orderings, 4), model.CueTable(orderings[:1], 4)
    weights = dict(zip(together.names, together.learn(given, np.array([True, False]))[0], strict=True))
    assert [weights[cue] for cue in alone.names] == pytest.approx(alone.learn(given[:1], np.ones(1, bool))[0], abs=1e-3)


def by_brute_force(plan, references):
    def pairs(order, sizes):
        return {frozenset(pair) for a, b in spans(sizes) for pair in itertools.combinations(order[a:b], 2)}

    def f1(own, other):
        return 2 * len(own & other) / (len(own) + len(other)) if own or other else 1

    return np.array([plan in references, fmean(f1(pairs(*plan), pairs(*other)) for other in references)])


def figures(row):
    return row.grouping_match and pytest.approx([row.grouping_match.mean, row.same_sentence_f1.mean])


@pytest.mark.parametrize(("start", "failures", "omits"), [("free", "chance", 0), ("fixed", "zero", 1)])
def test_the_measures_of_systems_chance_and_humans_equal_brute_force(db, start, failures, omits):
    lots, records, expected = random.Random(3), [], {key: [] for key in ("cut", "RB", "humans", "cut LOO", "RB LOO")}
    for number, size in enumerate([3, 3, 3, 3, 3, 4, 4, 4, 5, 3, 3, 3]):
        ids = "abcde"[:size]
        pool = [(tuple(lots.sample(ids, size)), lots.choice(list(groupings(size)))) for _ in range(2)]
        pool += [(pool[0][0], (1,) * size), (pool[0][0][: size - omits], (size - omits,))]
        references, plan = lots.choices(pool, k=number % 4), lots.choice(pool)
        plans = {f"W{at}": one for at, one in enumerate(references)} | {"uncut": (ids, None), "bare": (ids, None)}
        plans["cut"] = {1: (ids[0] * 2, None), 2: (ids, None)}.get(number, plan)
        about = {name: {"sentence_sizes": sizes} for name, (_, sizes) in plans.items()}
        about |= {name: about[name] | {"kind": "system"} for name in ("cut", "bare")}
        orderings = {name: list(order) for name, (order, _) in plans.items()}
        records.append({"id": number, "units": [{"id": u, "cf": [u]} for u in ids], "orderings": orderings})
        records[-1]["orderers"] = about
        if not references:
            continue
        firsts = [order[0] for order, _ in references] if start == "fixed" else ids
        drawn = [(order, sizes) for order in itertools.permutations(ids) for sizes in groupings(size)]
        drawn = [one for first in firsts for one in drawn if one[0][0] == first]
        others = [references[:at] + references[at + 1 :] for at in range(len(references))]
        for suffix, sets in (("", [references]), (" LOO", others if len(others) > 1 else [])):
            if sets:
                chance = np.mean([by_brute_force(one, own) for one in drawn for own in sets], axis=0)
                own = np.mean([by_brute_force(plan, own) for own in sets], axis=0)
                expected["RB" + suffix].append(chance)
                expected["cut" + suffix].append(chance * (failures == "chance") if number in (1, 2) else own)
        if len(others) > 1:
            expected["humans"].append(np.mean(list(map(by_brute_force, references, others)), axis=0))
    ingest(db, records, partial=bool(omits))

    found = db.evaluate("c", start=start, failures=failures)
    rows = {f"{row.name} LOO": row for row in found.leave_one_out.rows} | {row.name: row for row in found.all.rows}
    rows["humans"] = rows["humans LOO"]
    for name, values in expected.items():
        assert list(np.mean(values, axis=0)) == figures(rows[name]), name
    assert (found.all.grouped_texts, found.leave_one_out.grouped_texts, figures(rows["bare"])) == (9, 6, None)
    assert {test.a for test in found.all.tests if test.measure == "grouping_match"} == {"cut"}
    assert "without `sentence_sizes` counts as" in found.notes[-1] and "Match, LOO" in str(found)


def written(count, seed, by_subject=True, content="fact", lengths=(3, 4, 5)):
    """Texts whose writer begins a sentence at each new subject, or else at random."""
    lots, records = random.Random(seed), []
    for number in range(count):
        size = lots.choice(lengths)
        changes = [0, *(lots.random() < 0.5 for _ in range(size - 1))]
        subjects = [f"s{seed}x{number}x{at}" for at in itertools.accumulate(changes)]
        spelt = {"fact": "p{0}({1}, o{0})", "cf": "{1}|o{0}", "sentence": "The {1} is it{0}"}[content]
        units = [{"id": at, content: spelt.format(at, subject)} for at, subject in enumerate(subjects)]
        cuts = changes if by_subject else [0, *(lots.random() < 0.5 for _ in range(size - 1))]
        sizes = [len(list(own)) for _, own in itertools.groupby(itertools.accumulate(cuts))]
        record = {"id": number, "units": units, "meta": {"topic": f"t{number % 8}"}, "orderer": "Ann"}
        records.append(record | {"ordering": list(range(size)), "sentence_sizes": sizes})
    return records


def stored(db, corpus, orderer):
    select = f"SELECT sentence_sizes FROM orderings WHERE corpus = '{corpus}' AND orderer = '{orderer}' ORDER BY text"
    return [row["sentence_sizes"] for row in json.loads(db.sql(select).render("json"))]


@pytest.mark.parametrize("content", ["fact", "cf", "sentence"])
def test_a_rule_is_learnt_from_facts_cf_lists_or_sentences_and_holds_at_other_lengths(db, content):
    ingest(db, written(80, 1, content=content))
    fitted = db.fit("c", "cuts", objective="grouping", fold_by="topic")
    own, baseline = (row.value for row in fitted.cross_validated)
    assert own > 0.9 and baseline < 0.4 and fitted.folds == 8 and "cuts beats sizes alone" in str(fitted)
    long = written(12, 2, content=content, lengths=[8, 14, 30])
    ingest(db, [record for record in long if max(record["sentence_sizes"]) < 5], "long")  # as sentences that it knows
    found = db.group("long", "planner", orderer="Ann", metrics="cuts")
    assert found.accuracy == 1 and found.judged > 4


@pytest.mark.parametrize("kind", ["system", "human"])
def test_evaluate_counts_texts_of_two_units_whoever_holds_the_given_order(db, kind):
    ingest(db, written(30, 1, by_subject=False))
    db.fit("c", "cuts", objective="grouping")
    new = written(20, 2, lengths=[1, 2, 2, 5])
    given = [{"id": each["id"], "orderer": "given", "kind": kind, "ordering": each["ordering"]} for each in new]
    ingest(db, new + given, "new")
    several = sum(len(each["units"]) > 1 for each in new)
    grouped = db.group("new", "planner", orderer="given", metrics="cuts")
    found = db.evaluate("new").all
    [planner] = [row for row in found.rows if row.name == "planner"]
    assert (grouped.orderings, grouped.judged, found.grouped_texts) == (20, several, several)
    assert planner.grouping_match.mean == pytest.approx(grouped.accuracy)


def test_random_cuts_teach_nothing(db):
    ingest(db, written(150, 3, by_subject=False))
    fitted = db.fit("c", "cuts", objective="grouping")
    assert not fitted.significant_gain and "beats" not in str(fitted)


@pytest.mark.slow
def test_group_stores_a_system_that_evaluate_and_show_treat_fairly(db, run):
    ingest(db, written(40, 1))
    db.fit("c", "cuts", objective="grouping", export="cuts.json")
    new = written(12, 2, lengths=[2, 4])
    ingest(db, new, "new")
    ingest(
        db,
        [{"id": at, "orderer": "lm", "kind": "system", "ordering": "1 0" if at else "no"} for at in range(12)],
        "new",
    )
    run("group", "new", "--orderer", "Ann", "--metric", "@cuts.json", "--as", "given")
    assert stored(db, "new", "given") == stored(db, "new", "Ann")
    assert db.group("new", "lm+cuts", orderer="lm", metrics="cuts").ungrouped == 1 + sum(
        len(r["units"]) > 2 for r in new[1:]
    )

    found = db.evaluate("new")
    systems = {system.name: system for system in found.systems}
    assert systems["lm+cuts"].failure_causes == systems["lm"].failure_causes and systems["lm+cuts"].metric is None
    assert found.texts == 12 and found.leader is None and figures(found.all.rows[0]) == [1, 1]
    assert {test.withheld for test in found.all.tests if test.a == "given"} == {"saw_references"}
    sentences = len(new[3]["sentence_sizes"])
    assert str(db.show("new", "3")).count("¶") == 1 + sentences
    assert str(db.show("new", "3", orderer="given")).count("¶") == 1 + 2 * sentences
    assert len(re.findall("<strong>¶", db.show("new", "3").render("html"))) == sentences

    db.order_all("c", "nocb", metrics="M.NOCB", start="free")
    assert "fitted on 40 of" in db.group("c", "seen", orderer="nocb", metrics="cuts").warnings[0]
    against_chance = {t.measure: t.withheld for t in db.evaluate("c").all.tests if (t.a, t.b) == ("seen", "RB")}
    assert against_chance["tau"] is None and against_chance["same_sentence_f1"] == "fitted"
    db.undo("c")
    assert stored(db, "c", "seen") == []


def test_what_cannot_be_grouped_is_refused(demo):
    with pytest.raises(InputError, match="has `sentence_sizes` to learn from"):
        demo.fit("demo", "cuts", objective="grouping")
    with pytest.raises(UsageError, match="scores orderings"):
        demo.group("demo", "planner", orderer="E1", metrics="M.NOCB")
    with pytest.raises(UsageError, match="takes one"):
        demo.group("demo", "planner", orderer="E1")
