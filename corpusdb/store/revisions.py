"""Which formats this version knows. Revisions are numbered, so that telling needs no Alembic."""

from pathlib import Path

from corpusdb.files import bundled

MIGRATIONS = bundled("migrations")


def revisions(folder: Path | None = None) -> list[str]:
    """Oldest first."""
    return sorted(path.name[:4] for path in ((folder or MIGRATIONS) / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))
