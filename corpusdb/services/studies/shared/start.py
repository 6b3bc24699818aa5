"""The start that a study takes if the user names none.

A fixed start suits people who were given the first unit. Where they chose it, a fixed start would keep only the texts
on which they agree most, and would hand chance and the systems a hint that the people never had.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from corpusdb.command.workspace import Workspace
from corpusdb.model import FIXED, FREE
from corpusdb.settings import EXACT_LIMITS, STORED_LIMITS, Settings
from corpusdb.store.selection import Selection
from corpusdb.words import count


def settings_with_start(workspace: Workspace, corpus: str, options: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The settings, whose default start is fixed only if that keeps nine texts in ten, and a note if it is free."""
    settings = Settings(**options)
    if "start" in options:
        return settings, []
    with workspace.store.reading() as session:
        alike, different = Selection(session, corpus, replace(settings, start=FIXED), partial=True).beginnings()
    if alike >= 9 * different:
        return replace(settings, start=FIXED), []
    free = replace(
        settings,
        start=FREE,
        exact_up_to=min(settings.exact_up_to, EXACT_LIMITS[FREE]),
        store_permutations=min(settings.store_permutations, STORED_LIMITS[FREE]),
    )
    texts = count(alike + different, "text")
    return free, [f"The start is free, because people began {different:,} of {texts} with different units."]
