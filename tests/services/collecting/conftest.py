import shutil

import pytest

import corpusdb

from taking_part import stories_to_judge


@pytest.fixture(scope="session")
def judged_file(tmp_path_factory):
    database = corpusdb.connect(tmp_path_factory.mktemp("judged") / "judged.duckdb")
    database.ingest(stories_to_judge(), "c")
    return database.path


@pytest.fixture
def stories(db, judged_file):
    shutil.copy(judged_file, db.path)
    return db
