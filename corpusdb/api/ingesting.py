"""Getting data in: from files, from a model, or from a function of your own."""

import os
from collections.abc import Callable
from typing import Annotated, Any

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.files import StrPath
from corpusdb.services.corpus.add_feature import FeatureAdded
from corpusdb.services.corpus.add_feature import add_feature as _add_feature_service
from corpusdb.services.corpus.annotate import AnnotationAdded
from corpusdb.services.corpus.annotate import annotate as _annotate_service


@command(Section.DATA)
def annotate(
    workspace: Workspace,
    corpus: str,
    annotator: Annotated[str, Flag(metavar="entities|embeddings|lm")],
    *,
    model: Annotated[StrPath | None, Flag(metavar="NAME_OR_FOLDER")] = None,
    yes: bool = False,
    dry_run: bool = False,
) -> AnnotationAdded:
    """Run a model, and store its entities or its scores of pairs.

    They are marked as model-labelled. Texts that already have this model's layer are passed over, so a call that
    was interrupted can be repeated. Install an extra with, for example, pip install '.[parse]'.

    Args:
        annotator: "entities" gives mentions, roles and CF lists, and needs the extra `parse`. "embeddings"
            gives the feature `cosine` and "lm" the feature `surprisal`; they need the extra `models`.
        model: A spaCy model's name for "entities", else a Hugging Face name; or a folder that holds the model.
            The default is a small English one, which `dry_run` names.
        yes: Replace people's annotation too.
        dry_run: Say what would change. The model is not loaded.

    Example:
        >>> db.annotate("stories", "embeddings", model="sentence-transformers/all-MiniLM-L6-v2")
        >>> db.compare("stories", metrics=["-cosine", "-word_overlap"])
    """

    name = None if model is None else os.path.expanduser(model)
    return _annotate_service(workspace, corpus, annotator, name, yes=yes, dry_run=dry_run)


@command(None)
def add_feature(
    workspace: Workspace,
    corpus: str,
    name: str,
    function: Callable[..., Any],
    scope: str = "next",
    *,
    batch: bool = False,
    dry_run: bool = False,
) -> FeatureAdded:
    """Store what your function says of each pair of units, as a feature for formulas.

    The function is run now, and only its values are kept. They replace any feature of this name in the corpus.

    Args:
        name: What formulas call the feature. Lower is better, so they give a similarity a minus sign.
        function: takes two units, a and b, and gives a number. A unit is a string with its wording, and has
            `sentence`, `cf` and `fact` as well. Units come sorted by their content, and have no ids.
        scope: "next" sums the values over neighbours, a just before b; "before" over all pairs with a
            anywhere before b.
        batch: The function takes the list of a text's units, and gives the matrix [a, b]. Its diagonal is ignored.
        dry_run: Run the function, and store nothing.

    Example:
        >>> db.add_feature("stories", "longer", lambda a, b: len(b) - len(a), scope="before")
        >>> db.compare("stories", metrics=["-longer"])
    """

    return _add_feature_service(workspace, corpus, name, function, scope=scope, batch=batch, dry_run=dry_run)
