"""Adding layers: from a model, or from a function of your own."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from corpusdb.api.base import Base
from corpusdb.arguments import checked
from corpusdb.files import StrPath
from corpusdb.reports.result import Result


class Annotating(Base):
    @checked()
    def annotate(
        self, corpus: str, annotator: str, *, model: StrPath | None = None, yes: bool = False, dry_run: bool = False
    ) -> Result:
        """Run a model over the sentences, and store what it gives as a model-labelled layer.

        Texts that already have this model's layer are passed over, so a call that was interrupted can be repeated.

        Args:
            corpus: the corpus's name.
            annotator: "entities" gives mentions, roles and CF lists, and needs the extra `parse`. "embeddings"
                gives the feature `cosine` and "lm" the feature `surprisal`; they need the extra `models`.
            model: a spaCy model's name for "entities", else a Hugging Face name; or a folder that holds the model.
            yes: replace people's annotation too.
            dry_run: say what would change. The model is not loaded.

        Example:
            >>> db.annotate("stories", "embeddings", model="sentence-transformers/all-MiniLM-L6-v2")
            >>> db.compare("stories", metrics=["-cosine", "-word_overlap"])
        """
        from corpusdb.services.corpus.annotate import annotate

        name = None if model is None else os.path.expanduser(model)
        return Result(annotate(self._workspace, corpus, annotator, name, yes=yes, dry_run=dry_run))

    @checked()
    def add_feature(
        self,
        corpus: str,
        name: str,
        function: Callable[..., Any],
        scope: str = "next",
        *,
        batch: bool = False,
        dry_run: bool = False,
    ) -> Result:
        """Store what your function says of each pair of units, as a feature for formulas.

        The function is run now, and only its values are kept. They replace any feature of this name in the corpus.

        Args:
            corpus: the corpus's name.
            name: what formulas call the feature. Lower is better, so they give a similarity a minus sign.
            function: takes two units, a and b, and gives a number. A unit is a string with its wording, and has
                `sentence`, `cf` and `fact` as well. Units come sorted by their content, and have no ids.
            scope: "next" sums the values over neighbours, a just before b; "before" over all pairs with a
                anywhere before b.
            batch: the function takes the list of a text's units, and gives the matrix [a, b]. Its diagonal is ignored.
            dry_run: run the function, and store nothing.

        Example:
            >>> db.add_feature("stories", "longer", lambda a, b: len(b) - len(a), scope="before")
            >>> db.compare("stories", metrics=["-longer"])
        """
        from corpusdb.services.corpus.add_feature import add_feature

        return Result(add_feature(self._workspace, corpus, name, function, scope=scope, batch=batch, dry_run=dry_run))
