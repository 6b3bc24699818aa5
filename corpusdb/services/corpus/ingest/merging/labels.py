"""Labels that people type in place of entities' ids, when they correct a stored text."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from corpusdb.errors import InputError
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.model import Text, Unit
from corpusdb.words import listing, quoted


def resolved(found: Found, old: Text, labels: Mapping[str, str], intake: Intake) -> Found:
    """The text with the entity's id wherever it has one of the stored text's `labels`. An id always means itself."""
    text = found.text
    if not intake.options.patch:
        if "mentions" not in found.silent:  # a record with mentions of its own may have numbered the entities anew
            kept = {entity for entity, _ in _mentions(text) & _mentions(old)}
            labels = {entity: label for entity, label in labels.items() if entity in kept}
        given = _entities(text)
        if 2 * len(given & {*_entities(old), *labels.values()}) < len(given):
            return found  # it is no correction, but another annotation with names of its own
    names = _Names(old, labels, found, intake)
    units = tuple(map(names.in_unit, text.units))
    return found._replace(text=text._replace(units=units, page_focus=text.page_focus and names.entity(text.page_focus)))


def _mentions(text: Text) -> set[tuple[str, str | None]]:
    return {(mention.entity, mention.form) for unit in text.units for mention in unit.mentions}


def _entities(text: Text) -> set[str]:
    entities = {entity for entity, _ in _mentions(text)}
    for unit in text.units:
        entities.update(unit.cf or (), unit.fact.args if unit.fact else ())
    return entities


def _key(words: str) -> str:
    """Words without what a typist or a spreadsheet changes: case, spaces, curly apostrophes and … for three dots."""
    return "".join(unicodedata.normalize("NFKC", words).casefold().replace("’", "'").split())


class _Names:
    def __init__(self, old: Text, labels: Mapping[str, str], found: Found, intake: Intake) -> None:
        self._labels, self._found, self._intake = labels, found, intake
        self._ids = _entities(old)
        self._labelled: dict[str, list[str]] = defaultdict(list)
        for entity, label in labels.items():
            name = label.removesuffix(f" #{entity}")
            for key in {_key(name), _key(f"{name} #{entity}")}:
                self._labelled[key].append(entity)
        self._called = {
            _key(form): entity for entity, form in sorted(_mentions(old), key=str) if form and entity in labels
        }

    def in_unit(self, unit: Unit) -> Unit:
        cf = unit.cf and self._intake.cf([self.entity(name) for name in unit.cf])
        mentions = tuple(mention._replace(entity=self.entity(mention.entity)) for mention in unit.mentions)
        fact = unit.fact and unit.fact._replace(args=tuple(map(self.entity, unit.fact.args)))
        return unit._replace(cf=cf, mentions=mentions, fact=fact)

    def entity(self, name: str) -> str:
        if name in self._ids:
            return name
        entities = self._labelled.get(_key(name), [])
        if len(entities) > 1:
            choices = listing((quoted(self._labels[entity]) for entity in entities), last="or")
            raise InputError(
                f"{quoted(name)} could mean {len(entities)} entities of the text {quoted(self._found.text.id)}. "
                f"Write {choices}."
            )
        if entities:
            self._intake.remarks["Labels that were read as the entities that they stand for: {n}."] += 1
            return entities[0]
        self._doubt(name)
        self._ids.add(name)
        return name

    def _doubt(self, name: str) -> None:
        """Warn of a new entity that looks like a stored one."""
        close = difflib.get_close_matches(_key(name), self._labelled, n=1, cutoff=0.8)
        entity = self._called.get(_key(name)) or (self._labelled[close[0]][0] if close else None)
        if entity is not None and not name.isdecimal():
            message = (
                f"{quoted(name)} is no id or label of the text {quoted(self._found.text.id)}, so it is a new entity. "
                f"If you mean {quoted(self._labels[entity])}, write that."
            )
            self._intake.warn("new entity", message, self._found.file, self._found.line)
