"""Names that differ only in letter case or a final dot. Only their typist knows whether Ann and ann are one."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.words import quoted


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def alike(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name that is like an earlier one, after that one."""
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if (first := seen.setdefault(folded(name), name)) != name:
            yield first, name


def warn_of_case(what: str, places: Mapping[str, Any], intake: Intake, stored: Collection[str] = ()) -> None:
    """Warn of new names that are like each other or a stored one. Each of the `places` has a `file` and a `line`."""
    for first, name in alike([*stored, *places] if places else ()):
        if name in places and name not in stored:
            problem = f"the {what} {quoted(first)} and {quoted(name)} differ only in letter case or a final dot."
            message = f"{problem} They stay apart. If they are one, spell them alike."
            intake.warn(f"letter case of {what}", message, places[name].file, places[name].line)


def warn_of_entities(found: Found, intake: Intake) -> None:
    """Look at the CF lists of one text that was found."""
    warn_of_case("entities", {entity: found for unit in found.text.units for entity in unit.cf or ()}, intake)
