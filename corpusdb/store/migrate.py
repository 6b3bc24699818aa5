"""Running the migrations on an open connection."""

import duckdb
from alembic import command
from alembic.config import Config
from duckdb_sqlalchemy import ConnectionWrapper
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from corpusdb.store import revisions


def migrate(connection: duckdb.DuckDBPyConnection) -> None:
    """Bring a database, which may be empty, to the current format in one transaction."""
    config = Config()
    config.set_main_option("script_location", str(revisions.MIGRATIONS).replace("%", "%%"))
    # The package `duckdb-engine` registers a dialect for plain duckdb:// too.
    engine = create_engine(
        "duckdb+duckdb_sqlalchemy://", creator=lambda: ConnectionWrapper(connection.cursor()), poolclass=NullPool
    )
    try:
        with engine.begin() as config.attributes["connection"]:
            command.upgrade(config, "head")
    except DBAPIError as error:
        raise error.orig or error from None
