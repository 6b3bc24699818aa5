"""Texts that are stored as the splitter alone cuts them, with their lists' numbers, as earlier releases did.

Their files have not changed, so ingesting them again is no conflict. People's orderings rest on the stored units, and
so only --update cuts them anew.
"""

from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.model import Text, Unit
from corpusdb.services.corpus.merging.stored import StoredCorpus, document_of
from corpusdb.words import natural, quoted


def as_stored(intake: Intake, stored: StoredCorpus) -> list[Found]:
    """The texts that were read, with the stored units in each such text or its pieces."""
    if not stored.texts or not any(found.plain_cut for found in intake.texts):
        return intake.texts
    pieces: dict[str, list[Text]] = {}
    for name in sorted(stored.texts, key=natural):
        pieces.setdefault(document_of(name), []).append(stored.texts[name])
    texts = []
    kept = set()
    for found in intake.texts:
        name = found.text.id
        is_piece = found.text.document == document_of(name)
        whole = stored.texts.get(stored.former_texts.get(name, name))
        old = pieces.get(document_of(name), []) if is_piece else [whole] if whole else []
        if not found.plain_cut or found.plain_cut != tuple(unit.sentence for text in old for unit in text.units):
            texts.append(found)
        elif (document := document_of(name) if is_piece else name) not in kept:
            kept.add(document)
            texts += [_with_units_of(text, found, is_piece) for text in old]
            problem = (
                f"the text {quoted(document)} stays as it was cut when it was stored, with its list's numbers or a "
                "space in a broken word. --update cuts it anew."
            )
            intake.warn("stored cut", problem, found.file, found.line)
    return texts


def _with_units_of(old: Text, found: Found, is_piece: bool) -> Found:
    units = tuple(Unit(unit.id, sentence=unit.sentence) for unit in old.units)
    return found._replace(text=found.text._replace(id=old.id if is_piece else found.text.id, units=units))
