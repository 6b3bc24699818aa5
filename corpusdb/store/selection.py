"""The texts and references of a study, and who was left out and why."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import InputError
from corpusdb.model import SYSTEM
from corpusdb.settings import Settings, as_list
from corpusdb.store import corpora, where
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import natural, quoted


class Purpose(Enum):
    """What texts are wanted for. Each value is SQL over `text_status`: the cause for leaving a text out, or NULL."""

    ORDER = "unscorable"
    SCORE = "if(too_short, 'too_short', NULL)"
    RATE = "coalesce(if(too_short, 'too_short', NULL), unscorable)"  # whatever its references
    EVALUATE = "CASE WHEN too_short THEN 'too_short' WHEN refs = 0 THEN 'no_reference' END"
    COMPARE = "compare_cause"
    BEST_ORDERS = "coalesce(compare_cause, if(too_long, 'too_long', NULL))"
    EXPERTS = "experts_cause"
    AGREEMENT = "agreement_cause"


class Selection:
    """A corpus, or two whose texts are paired by id, cut down to what the settings ask for.

    It is valid for as long as its session is open. `parameters` are those of the named queries. People's
    orderings that omit or tie units are references only with `partial`.
    """

    def __init__(
        self, session: Session, name: str, settings: Settings, against: str | None = None, partial: bool = False
    ) -> None:
        self.session, self.settings = session, settings
        whole = [corpora.get(session, each) for each in (name, against) if each is not None]
        self.corpora = whole if settings.where is None else self._kept(whole, settings.where)
        self.corpus = self.corpora[0]
        self._check_orderers(whole)
        ids = [number for corpus in self.corpora for number in corpus.only or ()]
        self.parameters: dict[str, Any] = {
            "corpus": name,
            "against": against or "",
            "text_ids": corpora.id_list(ids) if ids else "",
            "orderers": as_list(settings.orderers),
            "excluded": as_list(settings.without),
            "metrics": [],
            "layers": [],
            "start": settings.start,
            "partial": int(partial),
            "exact_up_to": settings.exact_up_to,
            "samples": settings.samples,
            "precision": settings.precision or 0,
            "seed": settings.seed,
            "draws": settings.draws,
            "random_orders": settings.random_orders,
            "store_permutations": settings.store_permutations,
        }
        self.references = as_list(name for corpus in self.corpora for name in self.references_of(corpus))

    def _kept(self, whole: list[Corpus], condition: str) -> list[Corpus]:
        """The condition chooses among the first corpus's texts, and the second follows by id."""
        kept = [where.keep(self.session, whole[0], condition)]
        for other in whole[1:]:
            names = corpora.text_rows(self.session, kept[0])
            paired = [row.id for name, row in corpora.text_rows(self.session, other).items() if name in names]
            kept.append(other._replace(only=tuple(paired)))
        return kept

    def _check_orderers(self, whole: list[Corpus]) -> None:
        chosen, without = as_list(self.settings.orderers), as_list(self.settings.without)
        for corpus in whole if chosen or without else ():
            known = corpora.choose_orderers(self.session, corpus, [*chosen, *without])
            for name in (*chosen, *without):
                if known[name].kind == SYSTEM:
                    raise InputError(f"{quoted(name)} is a system, and so never a reference. `evaluate` scores it.")

    def references_of(self, corpus: Corpus) -> list[str]:
        """The orderers whose orderings the query `reference_orderings` takes as references."""
        select = "SELECT DISTINCT orderer FROM reference_orderings WHERE corpus = $own"
        rows = self.session.select("reference_orderings", self.parameters | {"own": corpus.name}, select).fetchall()
        if not rows and as_list(self.settings.without) and corpus.only is None:
            raise InputError(f"--without leaves {quoted(corpus.name)} no reference. Leave fewer out.")
        return sorted((name for (name,) in rows), key=natural)

    def count_partial(self) -> int:
        """How many orderings that omit or tie units are references, or would be with `partial`."""
        select = "SELECT count(positions) AS n FROM reference_orderings"
        return self.session.query("reference_orderings", self.parameters | {"partial": 1}, select)[0]["n"]

    def beginnings(self) -> tuple[int, int]:
        """Of the texts with several references, how many a fixed start keeps, and how many begin differently.

        A text of two units whose references agree is in neither count: it has nothing left to put in order.
        """
        select = """
            SELECT count(*) FILTER (alike AND units > 2), count(*) FILTER (NOT alike)
            FROM (SELECT min(first) = max(first) AND count(first) = count(*) AS alike, max(len(units)) AS units
                  FROM reference_orderings GROUP BY text_id HAVING count(*) > 1)"""
        [(alike, different)] = self.session.select("reference_orderings", self.parameters, select).fetchall()
        return alike, different

    def require(self, metrics: Sequence[Metric], layers: Sequence[str] = ()) -> None:
        """From now on, a text is unscorable unless it has these layers and all that these metrics need."""
        needed = [*layers, *(layer for metric in metrics for layer in metric.needs)]
        self.parameters |= {"metrics": [metric.name for metric in metrics], "layers": as_list(needed)}

    def query(self, name: str) -> list[dict[str, Any]]:
        """The rows of a named query."""
        return self.session.query(name, self.parameters)

    def fixed_firsts(self) -> dict[int, str]:
        """For the id of each text, the unit that stays first when it is ordered anew, unless its start is free.

        That is the one that all complete references begin with, or else the text's `first`.
        """
        select = """SELECT text_id, if(count(DISTINCT r.first) = 1, min(r.first), min(named_first)) AS unit
                    FROM text_status LEFT JOIN reference_orderings r USING (text_id)
                    WHERE $start = 'fixed' GROUP BY text_id HAVING unit IS NOT NULL"""
        return dict(self.session.select("text_status", self.parameters, select).fetchall())

    def text_ids(self, purpose: Purpose) -> list[int]:
        """The first corpus's texts that take part, sorted by name."""
        select = f"SELECT text_id FROM text_status WHERE corpus = $corpus AND {purpose.value} IS NULL ORDER BY text"
        return [number for (number,) in self.session.select("text_status", self.parameters, select).fetchall()]

    def left_out(self, purpose: Purpose) -> dict[str, int]:
        """How many texts are left out, by cause."""
        select = f"""SELECT {purpose.value} AS cause, count(DISTINCT text) FROM text_status
                     WHERE cause IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"""
        return dict(self.session.select("text_status", self.parameters, select).fetchall())
