"""`--scale`: which of the scales on which people judged a corpus to study."""

from corpusdb.errors import NotFoundError, UsageError
from corpusdb.words import listing, quoted, suggestion


def choose_scale(asked: str | None, scales: list[str], corpus: str, judgements: str) -> str:
    """The scale that was asked for, or the only one. `judgements` is what the messages call those on the scales."""
    if asked is None and len(scales) > 1:
        choices = listing(map(quoted, scales), 12, "or")
        raise UsageError(f"{corpus} has {judgements} on several scales. Give --scale {choices}.")
    if asked is not None and asked not in scales:
        remedy = f"Its {judgements} name none, so leave --scale out." if scales == [""] else suggestion(asked, scales)
        raise NotFoundError(f"The corpus {corpus} has no scale {quoted(asked)}. {remedy}")
    return scales[0] if asked is None else asked
