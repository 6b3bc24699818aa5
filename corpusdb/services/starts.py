"""Which unit stays first when a text is to be ordered anew."""

from collections.abc import Iterable

from corpusdb.model import FREE, Ordering, Text
from corpusdb.services.study import Study


def fixed_first(text: Text, orderings: Iterable[Ordering], study: Study) -> str | None:
    """The unit that all references begin with, else the text's `first`, else None: the start is free."""
    if study.settings.start == FREE:
        return None
    firsts = {ordering.units[0] for ordering in orderings if ordering.orderer in study.references}
    return firsts.pop() if len(firsts) == 1 else text.first
