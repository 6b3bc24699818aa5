import shutil

import pytest

import corpusdb

from changing import A, T
from helpers import jsonl


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    database = corpusdb.connect(folder / "small.duckdb")
    database.ingest(jsonl(A, T, name=folder / "in.jsonl"), "c")
    return database.path


@pytest.fixture
def small(db, small_file):
    shutil.copy(small_file, db.path)
    return db
