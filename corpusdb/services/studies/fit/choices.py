"""Which features `fit` weighs, and what it sets the result against."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from corpusdb.coherence import layers
from corpusdb.coherence.features import FEATURES, centering, grid, stored
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.built_in import BUILT_IN, FOR_PLAIN_TEXT
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.study import Study
from corpusdb.errors import InputError
from corpusdb.model import WHOLE
from corpusdb.store import corpora
from corpusdb.store.contents import Scorable
from corpusdb.words import listing, quoted, suggestion

ALL = "all"
_GROUPS = {"centering": centering.FEATURES, "grid": grid.ROLE_FEATURES}

# A feature costs the texts that lack its layers. So unless it is asked for, over half of them must have the annotation
# that it needs, and nearly all must have anything else.
_ANNOTATION = (layers.CF, layers.FOCUS, layers.ROLES, layers.FACTS, layers.ARGUMENTS)
_NEARLY_ALL = 0.9


class Choice(NamedTuple):
    features: list[Feature]
    notes: list[str]


def choose_features(study: Study, asked: Sequence[str], scorers: Sequence[Feature]) -> Choice:
    """Each of `asked` holds names of features or of groups, split by commas. None at all means the group `all`."""
    known = dict(FEATURES)
    for name, scope in corpora.stored_features(study.session, study.corpus).items():
        known.setdefault(name, stored.stored(name, scope))
    known |= {scorer.name: scorer for scorer in scorers}
    shares = {layer: about.share for layer, about in study.layers[0].items()}

    words = [word for spec in asked for word in spec.replace(",", " ").lower().split()]
    chosen = {scorer.name for scorer in scorers}
    for word in words:
        if word != ALL:
            chosen.update(_named(word, known, shares, study.corpus.name))
    notes = []
    if ALL in words or not chosen:
        # Features of whole orderings would lose the exact search, and those that leak would flatter the result.
        offered = [feature for feature in known.values() if feature.scope != WHOLE and not feature.leak]
        offered = [feature for feature in offered if not stored.is_encoder(feature.name)]  # it may know the answers
        chosen.update(feature.name for feature in _supported(offered, shares, study.corpus.name))
        notes = _passed_over([feature for feature in offered if feature.name not in chosen], shares)
    return Choice([feature for name, feature in known.items() if name in chosen], notes)


def _share(feature: Feature, shares: Mapping[str, float]) -> float:
    return min((shares.get(layer, 0.0) for layer in feature.needs), default=1.0)


def _is_common(layer: str, shares: Mapping[str, float]) -> bool:
    share = shares.get(layer, 0.0)
    return share > 0.5 if layer in _ANNOTATION else share >= _NEARLY_ALL


def _named(word: str, known: Mapping[str, Feature], shares: Mapping[str, float], corpus: str) -> list[str]:
    if word in known:
        features = [known[word]]
    elif word.rstrip("_*") in _GROUPS:
        features = _GROUPS[word.rstrip("_*")]
    else:
        raise InputError(f"There is no feature {quoted(word)}. {suggestion(word, (*_GROUPS, *known), 40)}")
    for feature in features:
        if lacks := layers.first_missing(feature.needs[::-1], shares):
            what, remedy = layers.describe(lacks)
            raise InputError(f"{feature.name} needs a corpus with {what}, and {quoted(corpus)} has none. {remedy}")
    return [feature.name for feature in features]


def _supported(offered: Sequence[Feature], shares: Mapping[str, float], corpus: str) -> list[Feature]:
    """The features that suit enough texts; or, if none does, those that suit most."""
    common = [feature for feature in offered if all(_is_common(layer, shares) for layer in feature.needs)]
    if common:
        return common
    most = max(_share(feature, shares) for feature in offered)
    if not most:
        raise InputError(
            f"The corpus {quoted(corpus)} has nothing to learn from. Add sentences, CF lists, facts or scores of pairs "
            "with `ingest`."
        )
    return [feature for feature in offered if _share(feature, shares) == most]


def _passed_over(others: Sequence[Feature], shares: Mapping[str, float]) -> list[str]:
    """A note on the evidence that only some texts have."""
    partial = [feature for feature in others if _share(feature, shares)]
    rare = layers.in_order(layer for feature in partial for layer in feature.needs if not _is_common(layer, shares))
    if not rare:
        return []
    evidence = listing(dict.fromkeys(layers.describe(layer)[0] for layer in rare))
    return [f"Too few texts have {evidence}, so these were not used. Name their features to use them."]


def choose_baselines(features: Sequence[Feature], texts: Iterable[Scorable]) -> list[Metric]:
    """The built-in metrics that can score all these texts; or, if none can, chance."""
    everywhere = set.intersection(*(set(text.layers) for text in texts))
    supported = [metric for metric in (*BUILT_IN.values(), *FOR_PLAIN_TEXT) if everywhere.issuperset(metric.needs)]
    return supported or [Metric("chance", (((features[0].name, 0),),), own=(features[0],))]
