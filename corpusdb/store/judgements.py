"""What a corpus holds of an experiment: its scales, its conditions, and who failed an attention check."""

from corpusdb.model import ORIGINAL
from corpusdb.store.corpora import TEXTS, Corpus
from corpusdb.store.session import Session
from corpusdb.words import natural


def _distinct(session: Session, corpus: Corpus, value: str, table: str, condition: str = "true") -> list[str]:
    sql = f"SELECT DISTINCT {value} FROM {table} JOIN (SELECT text_id FROM {TEXTS}) USING (text_id) WHERE {condition}"
    return sorted((each for (each,) in session.rows(sql, **corpus.parameters)), key=natural)


def experiment_scales(session: Session, corpus: Corpus) -> tuple[list[str], list[str]]:
    """The scales on which orderings were rated, and those on which they were preferred. One without a name is ''."""
    rated = _distinct(session, corpus, "scale", "base_ratings", f"orderer <> '{ORIGINAL}'")
    return rated, _distinct(session, corpus, "scale", "base_preferences")


def range_of_ratings(session: Session, corpus: Corpus, scale: str) -> tuple[float, float] | None:
    """The lowest and the highest rating on a scale, of any text of the corpus."""
    rated = f"base_ratings JOIN (SELECT text_id FROM {TEXTS}) USING (text_id)"
    sql = f"SELECT min(rating), max(rating) FROM {rated} WHERE scale = $scale"
    [(lowest, highest)] = session.rows(sql, scale=scale, **corpus._replace(only=None).parameters)
    return None if lowest is None else (lowest, highest)


def conditions_and_raters(session: Session, corpus: Corpus) -> tuple[list[str], list[str]]:
    conditions = _distinct(session, corpus, f"coalesce(orderer, '{ORIGINAL}')", "base_ratings")
    conditions += _distinct(session, corpus, "unnest([left_orderer, right_orderer])", "base_preferences")
    raters = _distinct(session, corpus, "rater", "base_ratings")
    raters += _distinct(session, corpus, "rater", "base_preferences")
    return sorted(set(conditions), key=natural), sorted(set(raters) - {""}, key=natural)


def failed_checks(session: Session, corpus: Corpus) -> list[str]:
    """Who failed a check on any text of the corpus, whether or not a study takes that text."""
    return _distinct(session, corpus._replace(only=None), "rater", "base_attention_checks", "NOT passed")
