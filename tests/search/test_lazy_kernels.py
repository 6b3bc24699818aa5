"""A new installation runs short texts as plain Python, and must get what the compiled kernels get."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest

import corpusdb
from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import LimitError
from corpusdb.model import BEFORE, Evidence, PairScores
from corpusdb.search.kernels import jit, tables
from corpusdb.search.space import Space, all_orders

import brute
from helpers import ROOT


def interpret(monkeypatch):
    for name in ("relate", "weigh", "score_orders", "count_features"):
        monkeypatch.setattr(getattr(tables, name), "_dispatcher", None)
        monkeypatch.setattr(getattr(tables, name), "_steps_left", 10**9)


def everything(cfs, formula, size=1):
    early = size * np.random.default_rng(0).uniform(-1, 1, len(cfs) ** 2)
    space = Space(Evidence(cfs, "e1", scores={"early": PairScores("t", "early", BEFORE, tuple(early))}))
    costs = space.costs(BUILT_IN.get(formula) or Metric("own", parse_formula(formula)))
    orders = all_orders(len(cfs), None)
    scores = [costs.parts(score) for score in costs.score(orders)]
    return costs.span.bit_length(), scores, space.count_fused(orders).tolist()


@pytest.mark.parametrize("formula", ["PF.BFP", "M.KP", "1000000*shared - 0.5*coherence", "nocb, early"])
@pytest.mark.parametrize("units", [1, 2, 5])
def test_plain_python_gives_what_the_compiled_kernels_give(monkeypatch, formula, units):
    cfs = brute.random_cfs(random.Random(units), units, 4)
    monkeypatch.setattr(jit.LazyKernel, "__call__", lambda self, *arguments: self.compiled()(*arguments))
    compiled = everything(cfs, formula)
    monkeypatch.undo()
    interpret(monkeypatch)
    assert everything(cfs, formula) == compiled
    assert tables.weigh._dispatcher is None


@pytest.mark.filterwarnings("error")
def test_plain_python_refuses_scores_that_overflow(monkeypatch):
    interpret(monkeypatch)
    with pytest.raises(LimitError, match="do not fit"):
        everything(brute.random_cfs(random.Random(0), 5, 4), "early, early, early, early, early", size=1e9)


def test_a_kernel_is_compiled_once_python_has_done_its_share(monkeypatch):
    interpret(monkeypatch)
    costs = Space(Evidence([["a"], ["a"], ["b"]])).costs(BUILT_IN["M.NOCB"])
    monkeypatch.setattr(tables.score_orders, "_steps_left", 30)
    is_compiled = []
    for _ in range(3):
        assert costs.parts(costs.score([[0, 2, 1]])[0]) == (2,)
        is_compiled.append(tables.score_orders._dispatcher is not None)
    assert is_compiled == [False, False, True]


@pytest.mark.slow
def test_the_readmes_first_compare_compiles_nothing(tmp_path):
    path, cache = tmp_path / "stories.duckdb", tmp_path / "cache"
    corpusdb.connect(path).ingest(ROOT / "data/plain/stories.txt", corpus="stories", layout="lines")
    done = subprocess.run(
        [sys.executable, "-m", "corpusdb", "compare", "stories", "--db", path],
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "9.72" in done.stdout and "Compiling" not in done.stderr
    assert not list(cache.rglob("*.nbc"))
