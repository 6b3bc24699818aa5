"""What `annotate` and `add_feature` share."""

from collections.abc import Iterator

from corpusdb.command.workspace import Workspace
from corpusdb.model import Text
from corpusdb.render.document import Document
from corpusdb.store import contents
from corpusdb.store.inventory import Holding
from corpusdb.words import count

_BATCH_SIZE = 2_000  # texts


def each_text(workspace: Workspace, holdings: list[Holding]) -> Iterator[tuple[Holding, Text]]:
    """Each holding with its text. Texts are loaded in batches, so the database is closed while a slow model works.

    A text that another process has removed meanwhile is skipped.
    """
    for start in range(0, len(holdings), _BATCH_SIZE):
        batch = holdings[start : start + _BATCH_SIZE]
        with workspace.store.reading() as session:
            texts = contents.load_texts(session, [holding.id for holding in batch])
        for holding in batch:
            if holding.id in texts:
                yield holding, texts[holding.id]


def say_left_out(document: Document, left_out: dict[str, int]) -> None:
    document.keep("left_out", ({"cause": cause, "count": texts} for cause, texts in left_out.items()))
    document.columns["left_out"] = ["cause", "count"]
    for cause, texts in left_out.items():
        document.say(f"Left out {count(texts, 'text')}: {cause}.", "note")
