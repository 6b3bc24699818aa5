"""Optional models that add a layer to a text, one module each. `contract` says what they promise."""

from corpusdb.models.annotators.contract import Annotator
from corpusdb.models.annotators.embeddings import Embeddings
from corpusdb.models.annotators.entities import Entities
from corpusdb.models.annotators.fluency import Fluency
from corpusdb.models.annotators.language_model import LanguageModel

ANNOTATORS: dict[str, type[Annotator]] = {
    "entities": Entities,
    "embeddings": Embeddings,
    "lm": LanguageModel,
    "fluency": Fluency,
}
