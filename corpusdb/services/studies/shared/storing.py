"""Storing the orderings that a command found as those of a system."""

from corpusdb.coherence.metrics.built_in import RESERVED
from corpusdb.errors import InputError, UsageError
from corpusdb.model import SYSTEM, Ordering
from corpusdb.store import changes, contents, corpora, former_names, metrics, people
from corpusdb.store.session import Session
from corpusdb.words import quoted

CONSENSUS = "the consensus"  # in place of a metric, in the provenance of what `consensus` stores
GIVEN_ORDER = "a person's order"  # likewise, where `group` has cut an ordering that is no system's


def check_system_name(session: Session, corpus: corpora.Corpus, name: str) -> None:
    """Whether `--as` can store orderings under this name."""
    if not name.isprintable() or name != name.strip() or not name:
        raise UsageError("--as needs a name of printable text.")
    # Sheets that are out may still carry a person's former name.
    bearer = former_names.of_kind(session, corpus.id, former_names.ORDERER).get(name, name)
    old = corpora.orderers(session, corpus._replace(only=None)).get(bearer)
    is_a_persons = old.kind != SYSTEM if old else bearer in people.names(session, corpus)
    if name in RESERVED or name in metrics.current(session) or is_a_persons:
        raise InputError(
            f"The name {quoted(name)} is reserved, or is a metric's, or is or was a person's. Give --as another."
        )


def store_system(
    session: Session, corpus: corpora.Corpus, orderer: str, made: list[Ordering], *, update: bool, command: str
) -> None:
    """Make these a system's orderings of a corpus's texts, in place of those that it had."""
    is_new = orderer not in corpora.orderers(session, corpus)
    ids = [] if is_new else corpora.text_ids(session, corpus)
    stored = contents.load_orderings(session, ids, partial=True).values()
    old = {o.key: (o.groups, o.sentence_sizes) for orderings in stored for o in orderings if o.orderer == orderer}
    if old and not update and old != {new.key: (new.groups, new.sentence_sizes) for new in made}:
        raise InputError(
            f"The system {quoted(orderer)} has other orderings. Give --update to replace them, or another name."
        )
    change = changes.Changes(corpus.centering, orderings=made, orderers={orderer: (SYSTEM, False)}, command=command)
    change.removed_orderings = list(old)
    changes.apply(session, corpus.name, change)
