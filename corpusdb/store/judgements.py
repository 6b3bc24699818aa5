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


def ranges(session: Session, corpus: Corpus) -> set[tuple[str, int | None, float]]:
    """Each scale of the whole corpus with its points, where ratings say those, and its highest rating."""
    rated = f"base_ratings JOIN (SELECT text_id FROM {TEXTS}) USING (text_id)"
    sql = f"SELECT scale, points, max(rating) FROM {rated} GROUP BY ALL"
    return set(session.rows(sql, **corpus._replace(only=None).parameters))


def conditions_and_raters(session: Session, corpus: Corpus) -> tuple[list[str], list[str]]:
    conditions = _distinct(session, corpus, "orderer", "base_ratings")
    conditions += _distinct(session, corpus, "unnest([left_orderer, right_orderer])", "base_preferences")
    raters = _distinct(session, corpus, "rater", "base_ratings")
    raters += _distinct(session, corpus, "rater", "base_preferences")
    return sorted(set(conditions), key=natural), sorted(set(raters) - {""}, key=natural)


def failed_checks(session: Session, corpus: Corpus) -> list[str]:
    """Who failed a check on any text of the corpus, whether or not a study takes that text."""
    return _distinct(session, corpus._replace(only=None), "rater", "base_attention_checks", "NOT passed")
