"""Scoring on a Dask cluster of real processes, on the loopback address."""

import os
import signal
import socket
from concurrent.futures import CancelledError
from contextlib import contextmanager

import pytest

import corpusdb
from corpusdb.command.workspace import Monitor
from corpusdb.scoring import cluster as clusters

from helpers import column, jsonl, random_texts

distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")

ROWS = "SELECT * EXCLUDE (corpus) FROM classification WHERE corpus = $c ORDER BY ALL"
OPTIONS = {"samples": 40, "precision": 0.1}


@pytest.mark.slow
def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(db, monkeypatch):
    records = jsonl(*random_texts(20, 2, sizes=(5, 12, 13, 20)))
    db.ingest(records, "here")
    db.ingest(records, "there")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, death_timeout=60, **loopback
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victims, steps = list(client.run(os.getpid).values())[:1], []

        class Killer(Monitor):
            @contextmanager
            def progress(self, label, total):
                yield self.advance

            def advance(self, amount):
                steps.append(amount)
                if victims and sum(map(bool, steps)) == 3:
                    os.kill(victims.pop(), signal.SIGKILL)

        there = corpusdb.Database(db.path, Killer()).compare("there", scheduler=cluster.scheduler_address, **OPTIONS)

        # What Dask does with work from a client of another version, as far as one installation can show it.
        def misunderstood(*_):
            raise CancelledError

        versions = client.get_versions(packages=["corpusdb"])
        monkeypatch.setattr(clusters.Cluster, "submit", misunderstood)
        with pytest.raises(corpusdb.InputError, match="was lost"):
            db.compare("here", scheduler=cluster.scheduler_address)
        versions["scheduler"]["packages"]["dask"] = "2024.8.0"
        monkeypatch.setattr(distributed.Client, "get_versions", lambda *_, **__: versions)
        with pytest.raises(corpusdb.InputError, match=r"dask is .* here, and 2024\.8\.0 on the scheduler"):
            db.compare("here", scheduler=cluster.scheduler_address)
    assert "splitting" in column(db, "SELECT method FROM classification WHERE corpus = 'there'")
    assert not victims and len(steps) > 10
    assert there.sign_tests == db.compare("here", **OPTIONS).sign_tests
    assert db.sql(ROWS, {"c": "there"}).rows == db.sql(ROWS, {"c": "here"}).rows


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer_gets_a_message(db, run, monkeypatch):
    db.ingest(jsonl(*random_texts(2, 1)), "c")
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # holding the port makes sure that nobody else's server is on it
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "No Dask scheduler answers" in run("compare", "c", "--scheduler", address, code=1).stderr
