"""Learning metrics."""

import os
from typing import Annotated, Unpack

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.files import StrPath
from corpusdb.services.studies.fit import FitOptions, Fitted
from corpusdb.services.studies.fit import fit as _fit_service
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, SearchOptions, Settings, Specs, as_list


class SharedFitOptions(SearchOptions, total=False):
    where: str | None
    cluster: Names
    samples: int
    jobs: int | None


@study(Section.FURTHER)
def fit(
    workspace: Workspace,
    corpus: str,
    name: Annotated[str, Flag("--name")],
    *,
    features: Annotated[Specs, Flag(metavar="LIST")] = None,
    objective: Annotated[str | None, Flag(choices=("rate", "tau"))] = None,
    fold_by: Field = None,
    export: StrPath | None = None,
    model: Annotated[StrPath | None, Flag(metavar="NAME_OR_FOLDER")] = None,
    epochs: int | None = None,
    **options: Unpack[SharedFitOptions],
) -> Fitted:
    """Learn a metric, test it on held-out texts, and store it.

    Args:
        corpus: The corpus to learn from.
        name: What to call the metric. Later studies take it by that name.
        features: Names of features, of stored scores, or of the groups "centering", "grid" and "all", split by
            commas. The default, "all", is what the corpus supports, apart from relations and features of whole
            orderings. In Python it also takes `Scorer`s.
        objective: "rate" or "tau". By default "tau" with human references, and else "rate".
        fold_by: A field of `meta`. Texts that share its value stay in one fold, as for a new domain.
        export: Also write the metric to this file, for use elsewhere as "@FILE". With `model` it is a folder.
        model: Also fine-tune this encoder, such as sentence-transformers/all-MiniLM-L6-v2. It needs the extra
            `models`, and `export`.
        epochs: The most passes over the texts in fine-tuning. By default 4, and up to 10 for a small corpus.

    Example:
        >>> result = db.fit("demo", "mine", features="centering,precedence")
        >>> [row.metric for row in result.cross_validated]
        ['mine', 'M.NOCB']
    """

    model = None if model is None else os.path.expanduser(model)
    own = FitOptions(
        features=as_list(features), objective=objective, fold_by=fold_by, export=export, model=model, epochs=epochs
    )
    return _fit_service(workspace, corpus, name, Settings(**options), own)
