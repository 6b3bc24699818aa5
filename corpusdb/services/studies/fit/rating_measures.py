"""Which measures and fields `fit --objective rating` learns from."""

from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import measures
from corpusdb.coherence.features import centering, grid
from corpusdb.command.study import Study
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.services.studies.shared.ratings import Rater
from corpusdb.services.studies.shared.whole_texts import FIELD, WholeTexts
from corpusdb.settings import as_list
from corpusdb.store import where
from corpusdb.words import listing, quoted, suggestion

ALL = "all"
_NEARLY_ALL = 0.9  # the share of texts that must have a measure that was not asked for, since the others are left out
_SAME = 0.999  # the correlation from which a field is a copy of the ratings


def choose_measures(
    study: Study, whole: WholeTexts, asked: Sequence[object], rated: list[int]
) -> tuple[dict[str, dict[int, float]], list[str]]:
    """The columns to learn from, and notes. A field is taken only if it is named, since it may be a rating itself."""
    offered = as_list([*whole.plain, *whole.of_model, *whole.features])
    groups = {
        "plain": measures.PLAIN,
        measures.FLUENCY: measures.OF_MODEL,
        "centering": [feature.name for feature in centering.FEATURES],
        "grid": [feature.name for feature in grid.ROLE_FEATURES],
    }
    fields = {field.lower(): field for own in whole.meta.values() for field in own}
    words: list[str] = []
    for spec in asked:
        if not isinstance(spec, str):
            raise UsageError("A Scorer cannot serve --objective rating. Ingest its scores as a field, and name that.")
        for part in filter(None, map(str.strip, spec.split(","))):
            words += [part] if part.lower().removeprefix(FIELD) in fields else part.split()
    named: list[str] = []
    notes = []
    for word in words:
        lower = word.lower()
        if lower in groups or whole.is_measure(lower):
            named += (meant := groups.get(lower, [lower]))
            if lower in fields:
                notes.append(f"{quoted(word)} names what corpusdb measures. For the field, write {FIELD}{word}.")
                if not set(meant) <= set(offered):
                    raise UsageError(notes[-1])
        elif lower.removeprefix(FIELD) in fields:
            field = where.find_field(
                study.session, study.corpus, word[len(FIELD) :] if lower.startswith(FIELD) else word
            )
            named.append(FIELD + field if whole.is_measure(field) else field)
        elif lower != ALL:
            advice = suggestion(word, [*groups, *offered, *fields.values()], 40)
            raise NotFoundError(f"There is no measure or field {quoted(word)}. {advice}")
    whole.check_offered(named, "--features")

    takes_all = not named or ALL in map(str.lower, words)
    columns = whole.columns(as_list([*offered, *named] if takes_all else named), rated)
    rare = [name for name, own in columns.items() if name not in named and len(own) < _NEARLY_ALL * len(rated)]
    if len(rare) == len(columns):
        raise InputError(
            f"The rated texts of {quoted(study.corpus.name)} have nothing to learn from. Add their sentences or CF "
            "lists in the written order with `ingest`, or name numeric fields with --features."
        )
    if rare:
        notes.append(f"Too few texts have {listing(rare, 4)}, so these were not used. --features can name them.")
    return {name: own for name, own in columns.items() if name not in rare}, notes


def refuse_rating(field: str, values: Array, means: Array, raters: Sequence[Rater]) -> None:
    """A field that repeats the mean ratings, or one rater's, would give the answer away."""
    pairs = [(values, means), *((values[rater.texts], rater.own) for rater in raters if len(rater.own) >= 20)]
    if any(np.ptp(a) and np.ptp(b) and abs(np.corrcoef(a, b)[0, 1]) > _SAME for a, b in pairs):
        raise InputError(f"The field {quoted(field)} repeats ratings that are to be learnt. Take it out of --features.")
