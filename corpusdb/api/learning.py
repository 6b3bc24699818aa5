"""Learning metrics."""

import os
from typing import TYPE_CHECKING, Annotated, Unpack

from corpusdb.api.runner import Base, Field, Section, command
from corpusdb.arguments import Flag
from corpusdb.files import StrPath
from corpusdb.reports.result import Result
from corpusdb.settings import Options, Settings, Specs, as_list

if TYPE_CHECKING:
    from corpusdb.services.admin.metrics import MetricList
    from corpusdb.services.studies.fit import Fitted
else:
    MetricList = Fitted = object


class FitResult(Result, Fitted, layout="fit.fitted"):
    """A learnt metric, and how it does on held-out texts."""


class MetricsResult(Result, MetricList, layout="fit.metric_list"):
    """The metrics that the database knows."""


class Learning(Base):
    @command(
        Section.FURTHER, "start", "orderers", "without", "where", "cluster", "exact_up_to", "samples", "seed", "jobs"
    )
    def fit(
        self,
        corpus: str,
        name: Annotated[str, Flag("--name")],
        *,
        features: Annotated[Specs, Flag(metavar="LIST")] = None,
        objective: Annotated[str | None, Flag(choices=("rate", "tau"))] = None,
        fold_by: Field = None,
        export: StrPath | None = None,
        model: Annotated[StrPath | None, Flag(metavar="NAME_OR_FOLDER")] = None,
        epochs: int | None = None,
        **options: Unpack[Options],
    ) -> FitResult:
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
        from corpusdb.services.studies.fit import FitOptions, fit

        model = None if model is None else os.path.expanduser(model)
        own = FitOptions(
            features=as_list(features), objective=objective, fold_by=fold_by, export=export, model=model, epochs=epochs
        )
        return FitResult(fit(self._workspace, corpus, name, Settings(**options), own))

    @command(Section.FURTHER)
    def metrics(self, name: str | None = None, *, export: StrPath | None = None) -> MetricsResult:
        """List the metrics, or print or export one.

        Args:
            name: One metric, to give with all that was learnt for it. By default, all are listed.
            export: Write that metric to this file.

        Example:
            >>> db.metrics("M.KP").metrics[0].formula
            'nocb + cheapness + coherence + salience'
        """
        from corpusdb.services.admin.metrics import describe

        return MetricsResult(describe(self._workspace, name, export))
