"""Every verdict has a simulation, and a seeded part of the simulations stays within the limits."""

import re
from dataclasses import replace

import numpy as np
import pytest

from calibration import simulation
from calibration.catalogue import SIMULATIONS
from calibration.simulation import Simulation, Trial
from corpusdb.stats import means
from corpusdb.stats.verdict import Method

from helpers import ROOT

FIRST_OF_EACH_CLAIM = list({each.claim: each for each in reversed(SIMULATIONS)}.values())


def test_every_way_of_reaching_a_verdict_has_a_simulation():
    trials = [each.draw(np.random.default_rng(0), 0) for each in SIMULATIONS]
    assert set(Method) - {verdict.method for trial in trials for verdict in trial.verdicts} == set()


def faults(each, runs):
    return simulation.faults(each, simulation.run(each, runs), few_runs=runs)


@pytest.mark.parametrize("each", FIRST_OF_EACH_CLAIM, ids=lambda each: each.claim)
def test_one_design_of_each_verdict(each):
    assert faults(each, 60) == []


@pytest.mark.slow
@pytest.mark.parametrize("each", SIMULATIONS, ids=lambda each: f"{each.claim}, {each.data}")
def test_a_tenth_of_every_simulation(each):
    assert faults(each, each.runs // 10) == []


def test_honest_people_with_hard_batches_of_their_own_are_not_flagged():
    [each] = [each for each in SIMULATIONS if each.data == "2 a text, a batch for each person"]
    assert faults(each, 40) == []


def test_a_test_that_ignores_clusters_is_caught():
    def draw(random, effect):
        return Trial([means.difference(effect + np.repeat(random.normal(size=20), 5))])

    assert faults(Simulation("Wrong", "20 values, 5 times each", draw, 1), 60) == ["false alarms", "coverage"]


def test_withholding_everything_is_caught():
    def draw(random, effect):
        verdict = means.difference(effect + random.normal(size=30))
        return Trial([verdict.withhold("too_few")], verdict.p)

    timid = Simulation("Timid", "30 texts", draw, 1)
    assert faults(timid, 60) == []
    assert faults(replace(timid, independent=True), 60) == ["power"]


def test_only_the_statistics_compare_a_p_with_the_level():
    sources = [path for path in (ROOT / "corpusdb").rglob("*.py") if "stats" not in path.parts[-2:]]
    assert [path.name for path in sources if re.search(r"\bALPHA\b|[<>]=? 0\.05\b", path.read_text("utf-8"))] == []
