"""Getting data in: from files, from a model, or from a function of your own."""

from collections.abc import Callable
from typing import Any

from corpusdb.command.declaration import command
from corpusdb.command.workspace import Workspace
from corpusdb.services.corpus.add_feature import FeatureAdded
from corpusdb.services.corpus.add_feature import add_feature as _add_feature_service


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
