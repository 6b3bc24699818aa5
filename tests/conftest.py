import os
import shutil
from pathlib import Path

import hypothesis
import pytest
from click.testing import CliRunner

import corpusdb
from corpusdb.cli import cli
from corpusdb.store import revisions
from corpusdb.store.connection import Store

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Each test works in an empty folder, with none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("CORPUSDB_DB", "CORPUSDB_MEMORY", "CORPUSDB_WAIT", "COLUMNS", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def empty_file(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("empty") / "empty.duckdb", print)
    store.create()
    return store.path


@pytest.fixture(autouse=True)
def quick_creation(request, monkeypatch, empty_file):
    """Copying an empty database is much quicker than migrating one. Tests about the file itself still do the latter."""

    def create(store):
        if not store.exists():
            shutil.copy(empty_file, store.path)

    if request.path.stem not in ("test_safety", "test_migrations", "test_cli"):
        monkeypatch.setattr(Store, "create", create)


@pytest.fixture
def db(tmp_path):
    """The database that commands use by default. It does not exist yet."""
    return corpusdb.connect(tmp_path / "corpus.duckdb")


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    database = corpusdb.connect(tmp_path_factory.mktemp("demo") / "demo.duckdb")
    database.demo()
    return database.path


@pytest.fixture
def demo(db, demo_file):
    """The default database, holding the corpus `demo` and the scores of both studies."""
    shutil.copy(demo_file, db.path)
    return db


@pytest.fixture
def run():
    """Run a command in this process, and check its exit code."""

    def command(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return command


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("CORPUSDB_TEST_CORPORA")
    if not folder:
        pytest.skip("CORPUSDB_TEST_CORPORA does not name the folder of public corpora, which may not be bundled")
    return Path(__file__).parent.parent / folder


SECOND_FORMAT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{head}"


def upgrade():
    op.add_column("base_corpora", sa.Column("licence", sa.String))
    op.execute("UPDATE base_corpora SET licence = 'unknown'")
"""


@pytest.fixture
def second_format(tmp_path_factory, monkeypatch):
    """Makes this a later corpusdb, with one more migration. Gives that migration's file."""
    folder = shutil.copytree(revisions.MIGRATIONS, tmp_path_factory.mktemp("later") / "migrations")
    path = folder / "versions" / "9000_throwaway.py"
    path.write_text(SECOND_FORMAT.format(head=revisions.revisions()[-1]))
    monkeypatch.setattr(revisions, "MIGRATIONS", folder)
    return path
