"""What `remove` returns and prints."""

from dataclasses import dataclass, field

from corpusdb.command.result import Receipt, layout
from corpusdb.render.document import Document, summary
from corpusdb.services.corpus.history import in_words


@dataclass(frozen=True)
class Removed(Receipt):
    """`gone` counts all that went from the corpus, by kind, and `scores` the stored results that went with it.

    `backups` are the files beside the database that still hold what was `purged`.
    """

    corpus: str
    whole: bool
    texts: int
    orderings: int
    scores: int
    ratings: int
    purged: bool = False
    backups: list[str] = field(default_factory=list)
    gone: dict[str, int] = field(default_factory=dict)

    @classmethod
    def counting(cls, corpus: str, whole: bool, numbers: dict[str, int], scores: int) -> "Removed":
        texts, orderings, ratings = (numbers.get(kind, 0) for kind in ("texts", "orderings", "ratings"))
        return cls(corpus, whole, texts, orderings, scores, ratings, gone={k: n for k, n in numbers.items() if n})


@layout(Removed)
def _summary(found: Removed) -> Document:
    what = in_words(found.gone | {"scores": found.scores}) or "what the history held"
    what = f"the corpus {found.corpus}, with {what}" if found.whole else f"{what} from {found.corpus}"
    if found.dry_run:
        sentence = f"Would {'erase' if found.purged else 'remove'} {what}."
    elif found.purged:
        sentence = f"Erased {what}. The rows that its history had saved are gone too, so `undo` stops here."
    else:
        sentence = f"Removed {what}. `undo` takes this back."
    return summary(found, "corpus", "whole", "texts", "orderings", "scores", "ratings").close(found, sentence)
