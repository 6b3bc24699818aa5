"""Loading texts in batches, so that the database is closed while a slow model works on them."""

from collections.abc import Iterator

from corpusdb.command.workspace import Workspace
from corpusdb.model import Text
from corpusdb.store import contents
from corpusdb.store.inventory import Holding

_BATCH_SIZE = 2_000  # texts


def each_text(workspace: Workspace, holdings: list[Holding]) -> Iterator[tuple[Holding, Text]]:
    """Each holding with its text. A text that another process has removed meanwhile is skipped."""
    for start in range(0, len(holdings), _BATCH_SIZE):
        batch = holdings[start : start + _BATCH_SIZE]
        with workspace.store.reading() as session:
            texts = contents.load_texts(session, [holding.id for holding in batch])
        for holding in batch:
            if holding.id in texts:
                yield holding, texts[holding.id]
