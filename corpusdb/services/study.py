"""A corpus opened for a study: its references and metrics, its signature, and the caveats that apply."""

from collections.abc import Iterable, Sequence
from typing import Any

from corpusdb.errors import InputError
from corpusdb.metrics import files as metric_files
from corpusdb.metrics import fingerprints
from corpusdb.metrics.formulas import PRECEDENCE, Metric
from corpusdb.model import CENTERING, FREE, HUMAN, ORIGINAL, SYSTEM, Ordering, Text, digest
from corpusdb.services.admin.metrics import resolve
from corpusdb.settings import Settings, as_list
from corpusdb.store import corpora
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.version import __version__
from corpusdb.words import count, listing, quoted

SYNTHETIC = "This corpus is synthetic: its figures show how corpusdb works, and nothing about people."
RECONSTRUCTION = "The page focus (PF.) is our reconstruction: the papers do not define it."
BRIDGING = (
    "Bridging was annotated on the original order, so a gain from indirect realisation cannot be told apart "
    "from that leak."
)


def ordered_parameters(centering: dict[str, str]) -> dict[str, str]:
    return {name: centering[name] for name in (*CENTERING, "split") if name in centering}


def signature(session: Session, studied: Iterable[Corpus], metrics: Sequence[Metric], **options: object) -> str:
    """One line with all that decides a result. Names of corpora decide nothing, and are not in it."""
    fields = []
    for label, corpus in zip(("content", "against"), studied, strict=False):
        fields.append(f"{label}:{corpora.content_hash(session, corpus)}")
        fields += [f"{name}:{value}" for name, value in ordered_parameters(corpus.centering).items()]
    for metric in metrics:
        table = f"#{digest(metric_files.to_record(metric)[PRECEDENCE]) >> 31:08x}" if metric.precedence else ""
        fields.append(f"{metric.name}={metric.formula.replace(' ', '')}{table}")
    fields += [f"{name.replace('_', '-')}:{value}" for name, value in options.items()]
    return " | ".join([*fields, f"corpusdb:{__version__}"])


class Study:
    """Valid for as long as its session is open."""

    def __init__(
        self, session: Session, corpus: str, settings: Settings, defaults: Sequence[str], against: str | None = None
    ) -> None:
        self.session, self.settings = session, settings
        self.corpora = [corpora.get(session, name) for name in (corpus, *([] if against is None else [against]))]
        self.corpus = self.corpora[0]
        self.metrics = resolve(session, as_list(settings.metrics) or defaults)
        self.references = as_list(name for studied in self.corpora for name in self._references(studied))
        for studied in self.corpora:
            self._check_support(studied)
        self.parameters: dict[str, Any] = {
            **{name: getattr(settings, name) for name in ("start", "exact_up_to", "samples", "seed", "draws")},
            "corpus": corpus,
            "against": against or "",
            "orderers": as_list(settings.orderers),
            "metrics": [metric.name for metric in self.metrics],
            "random_orders": settings.random_orders,
            "store_permutations": settings.store_permutations,
        }

    def _references(self, corpus: Corpus) -> list[str]:
        chosen = as_list(self.settings.orderers)
        known = corpora.choose_orderers(self.session, corpus, chosen)
        for name in chosen:
            if known[name].kind == SYSTEM:
                raise InputError(f"{quoted(name)} is a system, and so never a reference. Use `evaluate` to score it.")
        humans = [name for name, orderer in known.items() if orderer.kind == HUMAN]
        return [name for name in known if name in chosen] or humans or [ORIGINAL] * (ORIGINAL in known)

    def _check_support(self, corpus: Corpus) -> None:
        has_roles, has_facts = corpora.supports(self.session, corpus)
        for metric in self.metrics:
            lacks = "roles" if metric.uses_roles and not has_roles else None
            if lacks := "facts" if metric.uses_predicates and not has_facts else lacks:
                raise InputError(
                    f"The metric {quoted(metric.name)} needs a corpus with {lacks}, and {quoted(corpus.name)} has "
                    "none. Use another metric."
                )

    def query(self, name: str, select: str | None = None) -> list[dict[str, Any]]:
        return self.session.query(name, self.parameters, select)

    def left_out(self, cause: str) -> dict[str, int]:
        """The texts that a column of `text_status` leaves out, by cause."""
        select = (
            f"SELECT {cause} AS cause, count(DISTINCT text) AS texts FROM text_status GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        return {row["cause"]: row["texts"] for row in self.query("text_status", select) if row["cause"]}

    def text_ids(self, condition: str) -> list[int]:
        select = f"SELECT text_id FROM text_status WHERE corpus = $corpus AND {condition} ORDER BY text"
        return [row["text_id"] for row in self.query("text_status", select)]

    def signature(self, *names: str, **options: object) -> str:
        """`names` are the settings, besides the start and the references, that the result depends on."""
        chosen = ",".join(self.references) if as_list(self.settings.orderers) else "default"
        settings = {name: getattr(self.settings, name) for name in names}
        return signature(
            self.session,
            self.corpora,
            self.metrics,
            start=self.settings.start,
            references=chosen,
            **settings,
            **options,
        )

    def fixed_first(self, text: Text, orderings: Iterable[Ordering]) -> str | None:
        """The unit that stays first when a text is ordered anew.

        That is the one that all references begin with, else the text's `first`, else None: the start is free.
        """
        if self.settings.start == FREE:
            return None
        firsts = {ordering.units[0] for ordering in orderings if ordering.orderer in self.references}
        return firsts.pop() if len(firsts) == 1 else text.first

    def notes(self, independence: bool = True) -> list[str]:
        """`independence` says that the result rests on texts being independent."""
        notes = []
        if any(corpora.is_synthetic(self.session, corpus) for corpus in self.corpora):
            notes.append(SYNTHETIC)
        if any(metric.uses_focus for metric in self.metrics):
            notes.append(RECONSTRUCTION)
        if any(corpus.centering.get("realisation") == "indirect" for corpus in self.corpora):
            notes.append(BRIDGING)
        if independence and (cut := max(corpora.split_documents(self.session, c) for c in self.corpora)):
            notes.append(
                f"The texts include pieces of {count(cut, 'document')}. Pieces of one document are not "
                "independent, so p values are too small and intervals too narrow."
            )
        return notes

    def warnings(self, condition: str) -> list[str]:
        """About learnt metrics that meet their training texts among those for which `condition` holds."""
        learnt = [metric for metric in self.metrics if metric.seen]
        texts = corpora.load_texts(self.session, self.text_ids(condition)).values() if learnt else []
        met = {metric.name: sum(fingerprints.is_among(text, metric.seen) for text in texts) for metric in learnt}
        return [
            f"{name} was fitted on {number:,} of these {count(len(texts), 'text')}, so its figures are too good. "
            "Use other texts, or the cross-validated figures of `fit`."
            for name, number in met.items()
            if number
        ]


def name_references(references: Sequence[str]) -> str:
    return "the original order" if list(references) == [ORIGINAL] else listing(references) or "none"
