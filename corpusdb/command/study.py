"""A corpus opened for a study: its selection and metrics, its signature, and the caveats that apply."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from corpusdb.coherence import layers
from corpusdb.coherence.features import FEATURES
from corpusdb.coherence.features.centering import RANKED
from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.features.stored import is_encoder
from corpusdb.coherence.metrics import fingerprints
from corpusdb.coherence.metrics.built_in import FOR_PLAIN_TEXT
from corpusdb.coherence.metrics.metric import ORDERING, Metric
from corpusdb.command import signatures
from corpusdb.command.clustering import Clustering
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError
from corpusdb.model import FREE, Ordering, Text
from corpusdb.settings import Settings, as_list
from corpusdb.store import contents, corpora, judgements, where
from corpusdb.store import metrics as stored
from corpusdb.store.selection import Purpose, Selection
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted

MOST_FITTED = 0.1  # the share of texts that a metric may have learnt from, if its lead is to count

SYNTHETIC = "This corpus is synthetic: its figures show how corpusdb works, and nothing about people."
RECONSTRUCTION = "The page focus (PF.) is our reconstruction: the papers do not define it."
BRIDGING = (
    "Bridging was annotated on the original order, so a gain from indirect realisation cannot be told apart "
    "from that leak."
)
TIES = "The grids' ties are ranked by first mention, which gives the original order away."
RANK_FAIRLY = "To rank ties without the original order, ingest the grids with --ties frequent."
LEAVE_OUT = "--without leaves a person out."
FAIR_TEST = "Other texts, or its cross-validated figures, would be a fair test."


def resolve(workspace: Workspace, corpus: str, condition: str) -> where.Resolved:
    """Run a --where condition, once for all that a command does."""
    Settings(where=condition)  # refuses an empty one
    with workspace.store.reading() as session:
        return where.resolved(session, where.keep(session, corpora.get(session, corpus), condition), condition)


class Study(Selection):
    """A selection with its metrics. `defaults` are those to take if the settings name none.

    `kinds` are the kinds of metric that the command can use.
    """

    def __init__(
        self,
        session: Session,
        corpus: str,
        settings: Settings,
        defaults: Sequence[str],
        against: str | None = None,
        partial: bool = False,
        kinds: Collection[str] = (ORDERING,),
    ) -> None:
        super().__init__(session, corpus, settings, against, partial)
        self.clustering = Clustering(session, self.corpus, settings.cluster)
        asked = as_list(settings.metrics)
        self.has_fallen_back = bool(not asked and defaults and self._plain_text_metrics())
        if self.has_fallen_back:
            asked = [metric.name for metric in self._plain_text_metrics()]
        self.metrics: list[Metric] = []
        if asked or defaults:
            try:
                self.metrics = stored.resolve(session, asked or defaults, self.stored_features, settings.call, kinds)
            except (InputError, NotFoundError):
                self._refuse_fields(asked)
                raise
        self._check_support()
        self.require(self.metrics)
        for metric in self.metrics:
            if metric.call:  # a faulty scorer is refused before anything is stored for it
                signatures.probe(session, self.corpus, metric, texts=1)

    @cached_property
    def layers(self) -> list[dict[str, corpora.LayerSummary]]:
        """For each corpus, the layers that it holds."""
        return [corpora.layers(self.session, corpus) for corpus in self.corpora]

    @cached_property
    def stored_features(self) -> list[str]:
        """The features with pair scores anywhere in the first corpus."""
        return list(corpora.stored_features(self.session, self.corpus._replace(only=None)))

    @cached_property
    def failed_checks(self) -> list[str]:
        """The people who failed an attention check."""
        return judgements.failed_checks(self.session, self.corpus)

    def _refuse_fields(self, specs: Sequence[object]) -> None:
        """Explain a metric that is unknown because it is a field of the texts."""
        names = {str(spec).strip().lstrip("+-").lower() for spec in specs} - {*FEATURES, *self.stored_features}
        for field in where.meta_fields(self.session, self.corpus):
            if field.lower() in names:
                raise InputError(
                    f"{quoted(field)} is a field of the texts, and cannot score their orderings. To set it against "
                    "people's ratings, give it to `correlate` as --score."
                ) from None

    def _plain_text_metrics(self) -> list[Metric]:
        """The built-in metrics that can score the corpus, if it has no CF lists."""
        if all(layers.CF in held for held in self.layers):
            return []
        return [metric for metric in FOR_PLAIN_TEXT if all(held.keys() >= set(metric.needs) for held in self.layers)]

    def _check_support(self) -> None:
        """Refuse a metric that no text of the corpus could serve. A lack of CF lists is left for the report to say."""
        for corpus, held in zip(self.corpora, self.layers if self.metrics else (), strict=False):
            for metric in self.metrics:
                needs = [layer for layer in metric.needs if layer not in (layers.CF, layers.FOCUS)]
                lacks = layers.first_missing(needs, held)
                if lacks and (
                    corpus.only is None or lacks not in corpora.layers(self.session, corpus._replace(only=None))
                ):
                    what, remedy = layers.describe(lacks)
                    raise InputError(
                        f"The metric {quoted(metric.name)} needs a corpus with {what}, and {quoted(corpus.name)} has "
                        f"none. {remedy}"
                    )

    def leaks(self, features: Iterable[Feature]) -> list[str]:
        """The ways in which the original order has got into these features, as sentences."""
        bridged = {corpus.centering.get("realisation") == "indirect" for corpus in self.corpora}
        causes = []
        for feature in features:
            is_ranked = feature.name in RANKED
            if feature.leak:
                causes.append(feature.leak)
            if is_ranked and self._ties_leak:
                causes.append(TIES)
            # Bridging adds entities too, which helps any metric against itself on a corpus without them.
            if True in bridged and (is_ranked or (False in bridged and layers.CF in feature.needs)):
                causes.append(BRIDGING)
        return as_list(causes)

    @cached_property
    def _ties_leak(self) -> bool:
        """`row` leaks only where a toolkit has listed the entities by first mention."""
        return any(
            corpus.centering.get("ties") == "earlier"
            or (corpus.centering.get("ties") == "row" and corpora.ranks_by_first_mention(self.session, corpus))
            for corpus in self.corpora
        )

    @cached_property
    def leaky(self) -> list[str]:
        """The metrics that the original order has leaked into. No lead by or over one of them counts."""
        return [metric.name for metric in self.metrics if self.leaks(metric.features.values())]

    def notes_with_leaks(self) -> list[str]:
        """The caveats of a study that sets metrics against each other on the original order."""
        return as_list([*self.notes(), *self.leaks(f for metric in self.metrics for f in metric.features.values())])

    def fixed_first(self, text: Text, orderings: Iterable[Ordering]) -> str | None:
        """The unit that stays first when a text is ordered anew.

        That is the one that all complete references begin with, else the text's `first`, else None: the start is free.
        """
        if self.settings.start == FREE:
            return None
        firsts = {ordering.units[0] for ordering in orderings if ordering.valid and ordering.orderer in self.references}
        return firsts.pop() if len(firsts) == 1 else text.first

    def signature(self, *names: str, **options: object) -> str:
        """The signature. `names` are the settings that the result depends on, besides the start and the selection."""
        settings = self.settings
        chosen: dict[str, object] = {"start": settings.start, "references": "default"}
        if as_list(settings.orderers):
            chosen["references"] = ",".join(self.references)
        if without := as_list(settings.without):
            chosen["without"] = ",".join(sorted(without))
        if cluster := as_list(settings.cluster):
            chosen["cluster"] = ",".join(sorted(cluster))
        chosen |= {name: getattr(settings, name) for name in ("where", *names) if getattr(settings, name) is not None}
        if "effort" in chosen:  # 1 and 1.0 are the same
            chosen["effort"] = f"{settings.effort:g}"
        given = {name: value for name, value in options.items() if value is not None}
        return signatures.signature(self.session, self.corpora, self.metrics, self.parameters["layers"], chosen | given)

    def signature_of_judgements(self, **options: object) -> str:
        """The signature of a study that has no references and no search space."""
        cluster = ",".join(sorted(as_list(self.settings.cluster)))
        chosen = {"cluster": cluster, "where": self.settings.where, **options}
        return signatures.signature(self.session, self.corpora, options={k: v for k, v in chosen.items() if v})

    def notes_on_texts(self) -> list[str]:
        notes = []
        if any(corpora.is_synthetic(self.session, corpus) for corpus in self.corpora):
            notes.append(SYNTHETIC)
        if self.settings.where is not None:
            kept = count(len(self.corpus.only or ()), "text")
            notes.append(f"Selected by the condition {' '.join(self.settings.where.split())}: {kept}.")
        return notes

    def notes(self) -> list[str]:
        """The caveats that apply."""
        notes = self.notes_on_texts()
        notes += failed_checks_note(name for name in self.failed_checks if name in self.references)
        if self.clustering.is_one_document:
            notes.append("The texts are pieces of one document, so the figures hold for that document only.")
        if partial := self.count_partial():
            use = "taken as references" if self.parameters["partial"] else "left out where complete ones are needed"
            notes.append(f"People's orderings that omit or tie units, {use}: {partial:,}.")
        notes += self.notes_on_metrics()
        if any(corpus.centering.get("realisation") == "indirect" for corpus in self.corpora):
            notes.append(BRIDGING)
        return notes

    def notes_on_metrics(self) -> list[str]:
        notes = []
        if self.has_fallen_back:
            chosen = listing(metric.name for metric in self.metrics)
            notes.append(f"The corpus has no CF lists, so it was scored by what it supports: {chosen}.")
        needed = self.parameters["layers"]
        if layers.FOCUS in needed:
            notes.append(RECONSTRUCTION)
        for layer in needed:
            producers = as_list(name for held in self.layers if layer in held for name in held[layer].producers)
            if producers and layer not in (layers.FOCUS, layers.ROLES):
                notes.append(f"The {layers.describe(layer)[0]} are model-labelled, by {listing(producers)}.")
        notes += as_list(f.leak for metric in self.metrics for f in metric.features.values() if f.leak)
        return notes

    def advice(self) -> list[str]:
        """What to run differently, where `notes` give cause or the corpus has scores that no metric uses."""
        advice = []
        if TIES in self.leaks(feature for metric in self.metrics for feature in metric.features.values()):
            advice.append(RANK_FAIRLY)
        if set(self.failed_checks) & set(self.references):
            advice.append(LEAVE_OUT)
        own = [name for name in self.stored_features if name not in FEATURES] if self.metrics else []
        if own and not as_list(self.settings.metrics):
            flags = f"--metric={own[0]}, or --metric=-{own[0]} if higher is better"
            advice.append(f"To use the scores of {listing(own)}, give {flags}.")
        return advice

    def encoders(self, features: Iterable[str]) -> list[Metric]:
        """For each of these features that is an encoder's, a metric of that name with the texts that it has seen."""
        names = set(filter(is_encoder, features))
        learnt = stored.learnt(self.session).values() if names else ()
        return list(
            {m.encoder: replace(m, name=m.encoder) for m in learnt if m.encoder and m.encoder in names}.values()
        )

    @cached_property
    def _learnt(self) -> dict[str, list[Metric]]:
        """For each metric, itself and its encoders, as far as they carry the texts that they were fitted on."""
        parts = {m.name: [m, *self.encoders(() if m.encoder else m.features)] for m in self.metrics}
        return {name: seen for name, own in parts.items() if (seen := [part for part in own if part.seen])}

    def _texts(self, purpose: Purpose) -> dict[str, list[Text]]:
        """The texts that take part, in each corpus."""
        own = list(contents.load_texts(self.session, self.text_ids(purpose)).values())
        texts = {self.corpus.name: own}
        for other in self.corpora[1:]:
            rows = corpora.text_rows(self.session, other)
            texts[other.name] = list(contents.load_texts(self.session, [rows[text.id].id for text in own]).values())
        return texts

    def overfitted(self, purpose: Purpose) -> list[str]:
        """The metrics that were fitted on so many of these texts that no lead of theirs counts."""
        studied = self._texts(purpose).values() if self._learnt else ()
        return as_list(
            name
            for name, parts in self._learnt.items()
            for part, texts in itertools.product(parts, studied)
            if is_overfitted(part, texts)
        )

    def warnings(self, purpose: Purpose) -> list[str]:
        """Warn of each learnt metric that was fitted on some of these texts."""
        fitted = list({part.name: part for parts in self._learnt.values() for part in parts}.values())
        warnings = []
        for name, texts in self._texts(purpose).items() if fitted else ():
            warnings += fitted_warnings(fitted, texts, "" if name == self.corpus.name else f" in {name}")
        return warnings


def failed_checks_note(people: Iterable[str]) -> list[str]:
    names = listing(people, 50)
    return [f"These people failed an attention check, and are not left out: {names}."] if names else []


def is_overfitted(metric: Metric, texts: Sequence[Text]) -> bool:
    return sum(fingerprints.is_among(text, metric.seen) for text in texts) > MOST_FITTED * len(texts)


def fitted_warnings(metrics: Sequence[Metric], texts: Sequence[Text], place: str = "") -> list[str]:
    warnings = []
    for metric in metrics:
        if met := sum(fingerprints.is_among(text, metric.seen) for text in texts if metric.seen):
            which = "this text" if len(texts) == 1 else f"{met:,} of these {len(texts):,} texts"
            warnings.append(f"{metric.name} was fitted on {which}{place}, so its figures are too good. {FAIR_TEST}")
    return warnings
