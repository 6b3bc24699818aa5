"""What a table says about itself in `schema.py`. Consent, undo, redo, rename, purge and `check` follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Content:
    """A kind of thing that a table holds. A change counts those that go, and asks if any is people's work.

    `name` is its key in counts, and `noun` is what one is called when it is people's work. A thing stays if some
    row still has its values in the `identity` columns. So a column that is left out may be replaced without a
    question, and one that is named may not.

    The other fields are SQL conditions on a row as it was before the change, when the tables were `old_TABLE`.
    """

    name: str
    noun: str
    identity: tuple[str, ...]
    rows: str = "true"  # the rows that hold such a thing
    is_peoples_work: str = "false"
    is_replaced: str = "false"  # the row went because of a cell that the input filled, which is consent
    unit_lists: tuple[str, ...] = ()  # the columns of `identity` that list units, which may have new ids now


@dataclass(frozen=True, kw_only=True)
class TableDeclaration:
    """`owner` is the column with the id of the corpus, text or orderer that a row belongs to.

    It is None where rows are no part of a corpus, and so are neither logged nor undone. One owner's rows fall into
    slots by their `slot` columns. A slot is what the history saves and counts, under the key `logged_as`.

    `person` has the columns that hold a person's name or `orderer_id`, the author's first. `free_text` has the
    columns that hold what a user typed, each with what a message calls it. `derived` rows can be computed again.
    """

    owner: str | None
    person: tuple[str, ...]
    free_text: Mapping[str, str]
    contents: tuple[Content, ...]
    slot: tuple[str, ...] = ()
    logged_as: str | None = None
    derived: bool = False

    @property
    def part(self) -> str:
        """The SQL expression that tells one owner's slots apart. Databases hold its values."""
        if len(self.slot) > 1:
            return f"json_array({', '.join(self.slot)})::VARCHAR"
        return f"{self.slot[0]}::VARCHAR" if self.slot else "''"

    @property
    def is_about_a_text(self) -> bool:
        """Whether the rows say something about a text, as an ordering does, and are no part of the text itself."""
        return self.owner == "text_id" and self.logged_as is not None
