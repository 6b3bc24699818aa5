"""`annotate entities`: mentions, roles and CF lists from spaCy's parse of each sentence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpusdb.coherence.centering.ranking import Span, rank
from corpusdb.coherence.layers import CF
from corpusdb.errors import InputError, NotFoundError
from corpusdb.model import Text
from corpusdb.models.annotators import loading
from corpusdb.models.annotators.contract import Advance, Annotation, Annotator, ignore
from corpusdb.models.annotators.coreference import Resolver
from corpusdb.models.annotators.mentions import Phrase, phrases
from corpusdb.words import quoted

LONGEST_SENTENCE = 5_000  # characters
BATCH = 32  # sentences
_MEMORY = 400_000_000  # bytes, of a small pipeline with its largest batch


class Entities(Annotator):
    """Each sentence is parsed alone, and its mentions are ranked as those of an annotated corpus are."""

    gives = CF
    extra = "parse"
    default_model = "en_core_web_sm"

    def __init__(self, model: str, producer: str, memory: int) -> None:
        super().__init__(model, producer, memory)
        loading.check_memory(model, _MEMORY, memory)
        self._pipeline = _load(loading.library("spacy", self.extra), model)

    def annotate(self, text: Text, centering: Mapping[str, str], advance: Advance = ignore) -> Annotation:
        wordings = sorted(unit.sentence or "" for unit in text.units)
        parses = self._pipeline.pipe([wording[:LONGEST_SENTENCE] for wording in wordings], batch_size=BATCH)
        mentioned = {wording: phrases(parse) for wording, parse in zip(wordings, parses, strict=True)}
        resolver = Resolver([mentioned[wording] for wording in wordings])

        units = []
        for unit in text.units:
            spans = _spans(mentioned[unit.sentence or ""], resolver)
            cf, mentions = rank(spans, by=centering.get("rank", "role"), indirect=False)
            units.append(unit._replace(cf=cf, mentions=mentions))
        # A page focus that the input named is one of the entities that these replace.
        annotated = text._replace(units=tuple(units), page_focus=None, annotator=self.producer)
        advance(self.work(len(units)))
        return Annotation(annotated, sum(len(wording) > LONGEST_SENTENCE for wording in wordings))


def _spans(sentence: list[Phrase], resolver: Resolver) -> list[Span]:
    return [
        Span(resolver.entity(each, sentence), each.start, each.length, each.function, each.form, each.letters_before)
        for each in sentence
    ]


def _load(spacy: Any, model: str) -> Any:
    is_folder = Path(model).is_dir()
    if not is_folder and model not in spacy.util.get_installed_models():
        raise NotFoundError(
            f"spaCy's model {quoted(model)} is not installed. Check its name and run `python -m spacy download "
            f"{model}`, or give --model a folder that holds it."
        )
    try:
        pipeline = spacy.load(Path(model) if is_folder else model, exclude=["lemmatizer"])
    except Exception as error:  # spaCy raises many kinds
        problem = f"{quoted(model)} cannot be loaded as a spaCy model ({loading.first_line(error)})."
        raise InputError(f"{problem} Give another --model.") from error
    if "nsubj" not in pipeline.pipe_labels.get("parser", ()):
        raise InputError(
            f"The spaCy model {quoted(model)} has no parser that labels subjects `nsubj`, so its mentions cannot be "
            f"ranked. Give another --model, such as {Entities.default_model}."
        )
    return pipeline
