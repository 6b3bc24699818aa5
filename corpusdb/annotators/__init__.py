"""Optional models that add a layer to a text, one module each. `contract` says what they promise."""

from corpusdb.annotators.contract import Annotator
from corpusdb.annotators.embeddings import Embeddings
from corpusdb.annotators.entities import Entities
from corpusdb.annotators.language_model import LanguageModel

ANNOTATORS: dict[str, type[Annotator]] = {"entities": Entities, "embeddings": Embeddings, "lm": LanguageModel}
