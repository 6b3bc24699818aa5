"""`fit`: its options, and which function serves each objective."""

import os
from collections.abc import Callable
from typing import Annotated, NamedTuple, Unpack

from corpusdb.arguments import Flag, flag_name
from corpusdb.coherence.metrics.built_in import check_metric_name
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import StrPath, check_output
from corpusdb.models.annotators.loading import encoder_name
from corpusdb.services.studies.fit.grouping.fitting import FittedGrouping, fit_grouping
from corpusdb.services.studies.fit.orderings import fit_orderings
from corpusdb.services.studies.fit.rating_result import FittedRatings
from corpusdb.services.studies.fit.ratings import fit_ratings
from corpusdb.services.studies.fit.request import Request
from corpusdb.services.studies.fit.result import Fitted
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import OPTIONS, Names, SearchOptions, Settings, Specs, as_list, check_choice
from corpusdb.store import metrics


class _Objective(NamedTuple):
    """The function that learns, and the options that have an effect on it, besides those that always have."""

    learn: Callable[[Workspace, Request], Fitted | FittedRatings | FittedGrouping]
    options: str


_ALWAYS = "export where cluster call"
_ORDERINGS = _Objective(
    fit_orderings, "features fold_by model epochs start orderers without exact_up_to seed samples jobs"
)
OBJECTIVES = {
    "rate": _ORDERINGS,
    "tau": _ORDERINGS,
    "rating": _Objective(fit_ratings, "features scale fold_by without seed"),
    "grouping": _Objective(fit_grouping, "fold_by orderers without seed"),
}


class FitOptions(SearchOptions, total=False):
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
    objective: Annotated[str | None, Flag(choices=tuple(OBJECTIVES))] = None,
    scale: str | None = None,
    fold_by: Field = None,
    export: StrPath | None = None,
    model: Annotated[StrPath | None, Flag(metavar="NAME_OR_FOLDER")] = None,
    epochs: int | None = None,
    **options: Unpack[FitOptions],
) -> Fitted | FittedRatings | FittedGrouping:
    """Learn a metric, test it on held-out texts, and store it.

    Args:
        corpus: The corpus to learn from.
        name: What to call the metric. Later studies take it by that name.
        features: Names of features, of stored scores, or of the groups "centering", "grid" and "all", split by
            commas. The default, "all", is what the corpus supports, apart from relations and features of whole
            orderings. In Python it also takes `Scorer`s. For ratings it takes measures, the groups "plain" and
            "fluency", and numeric fields.
        objective: "rate" or "tau" learn to order texts: by default "tau" with human references, and else "rate".
            "rating" learns people's ratings of whole texts, and "grouping" where their sentences end.
        scale: The scale of the ratings to learn, if there are several.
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
    if objective is not None:
        check_choice("objective", objective, OBJECTIVES)
    own = {"features": features, "scale": scale, "fold_by": fold_by, "model": model, "epochs": epochs}
    _refuse_idle(objective, own | options)
    settings = Settings(**options)
    check_metric_name(name)
    if model is None and export is not None:
        check_output(export, workspace.store.path)
    with workspace.store.reading() as session:
        metrics.check_name_is_free(session, name)
    model = None if model is None else encoder_name(os.path.expanduser(model))
    request = Request(corpus, name, settings, as_list(features), objective, fold_by, export, model, epochs, scale)
    return OBJECTIVES[objective or "rate"].learn(workspace, request)


def _refuse_idle(objective: str | None, given: dict[str, object]) -> None:
    """Refuse an option that this objective would ignore."""
    useful = f"{_ALWAYS} {OBJECTIVES[objective or 'rate'].options}".split()
    for option, value in given.items():
        if option not in useful and as_list(value) and value != getattr(Settings, option, None):
            flag = flag_name(option, OPTIONS.get(option, str))
            when = f"with --objective {objective}" if objective else "without an --objective that takes it"
            raise UsageError(f"{flag} has no effect {when}. Leave it out.")
