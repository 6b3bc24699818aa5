"""Going through many texts with the database closed, for work that takes long."""

from collections.abc import Iterator

from corpusdb.model import Text
from corpusdb.services.workspace import Workspace
from corpusdb.store import contents
from corpusdb.store.inventory import Holding

_AT_ONCE = 2_000  # texts


def each_text(workspace: Workspace, holdings: list[Holding]) -> Iterator[tuple[Holding, Text]]:
    """A text that has been removed meanwhile is passed over."""
    for start in range(0, len(holdings), _AT_ONCE):
        some = holdings[start : start + _AT_ONCE]
        with workspace.store.reading() as session:
            texts = contents.load_texts(session, [holding.id for holding in some])
        for holding in some:
            if holding.id in texts:
                yield holding, texts[holding.id]
