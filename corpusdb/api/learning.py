"""Learning metrics."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from corpusdb.api.base import Base, Options
from corpusdb.arguments import checked
from corpusdb.features.scorer import Scorer
from corpusdb.files import StrPath
from corpusdb.reports.result import Result
from corpusdb.settings import Settings, as_list


class Learning(Base):
    @checked("start", "orderers", "without", "where", "exact_up_to", "samples", "seed", "jobs")
    def fit(
        self,
        corpus: str,
        name: str,
        *,
        features: str | Scorer | Sequence[str | Scorer] | None = None,
        objective: str | None = None,
        fold_by: str | None = None,
        export: StrPath | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Learn a metric from the references, cross-validate it, and store it.

        Args:
            corpus: The corpus to learn from.
            name: What to call the metric, for `metrics=` in later calls.
            features: Names of features, of stored scores, or of the groups "centering", "grid" and "all"; and
                `Scorer`s. The default, "all", is what the corpus supports, apart from relations and features of
                whole orderings.
            objective: "rate" or "tau". By default "tau" with human references, and else "rate".
            fold_by: A field of `meta`. Texts that share its value stay in one fold, as for a new domain.
            export: Also write the metric to this file, for use elsewhere as "@FILE".
            **options: `start`, `orderers`, `without`, `where`, `exact_up_to`, `samples`, `seed` and `jobs`.

        Example:
            >>> found = db.fit("demo", "mine", features="centering,precedence")
            >>> [row.metric for row in found.cross_validated]
            ['mine', 'M.NOCB']
        """
        from corpusdb.services.studies.fit import FitOptions, fit

        own = FitOptions(features=as_list(features), objective=objective, fold_by=fold_by, export=export)
        return Result(fit(self._workspace, corpus, name, Settings(**options), own))

    @checked()
    def metrics(self, name: str | None = None, *, export: StrPath | None = None) -> Result:
        """List the metrics that the database knows, or give one with all that was learnt for it.

        Args:
            name: One metric. By default, all.
            export: Write that metric to this file.

        Example:
            >>> db.metrics("M.KP").metrics[0].formula
            'nocb + cheapness + coherence + salience'
        """
        from corpusdb.services.admin.metrics import describe

        return Result(describe(self._workspace, name, export))
