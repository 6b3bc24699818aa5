"""Reading a table: telling which kinds of record each row holds, and grouping the rows of each record."""

from collections.abc import Callable, Sequence

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundDetails
from corpusdb.formats.intake import Intake
from corpusdb.formats.records import judgements, metadata, one_per_row, orderings, surveys, texts, values
from corpusdb.formats.records.columns import Header
from corpusdb.formats.records.rows import RawRow, Row, check, named_rows
from corpusdb.garbage import drained
from corpusdb.judgements import Kind
from corpusdb.model import BEFORE, NEXT

Groups = dict[tuple[str, ...], list[Row]]


def read(names: Sequence[str], rows: list[RawRow], intake: Intake, file: str, line: int, from_cells: bool) -> None:
    """Read the table whose header is on `line`. `from_cells` says that all its values are text, numbers too.

    A table's rows take more memory than its texts, so each is let go once it is read, and `rows` may end up empty.
    """
    try:
        header = Header(names, intake)
    except InputError as error:
        raise InputError(error.problem, file, line) from None
    if not rows:
        intake.left_out["tables with a header and no rows"] += 1
        return
    named = named_rows(surveys.answers(names, rows, intake), header, intake, file, from_cells)
    if header.has_ranks:
        orderings.read_ranks(named, header, intake, file)
    elif one_per_row.fits(named, header, intake):
        one_per_row.read(named, header, intake, file, from_cells)
    else:
        _Table(header, intake, file, from_cells).read(named)


class _Table:
    def __init__(self, header: Header, intake: Intake, file: str, from_cells: bool) -> None:
        self.header, self.intake, self.file, self.from_cells = header, intake, file, from_cells
        self.texts: Groups = {}
        self.orderings: Groups = {}
        self.scores: Groups = {}
        self.relations: Groups = {}
        self.ratings: list[tuple[Row, bool]] = []  # each with whether other rows may repeat its ratings
        self.judgements: list[tuple[Kind, Row]] = []  # of the other kinds
        self.metadata_rows: dict[str, list[Row]] = {}  # the rows whose other columns may be metadata

    def read(self, rows: list[Row]) -> None:
        header, intake, file = self.header, self.intake, self.file
        if header.has_units or header.has_scores or header.has_relations:
            rows = _spread_faults(rows)
        for row in rows:
            self._classify(row)
        self._read_texts(rows)
        self._read_each("ordering", self.orderings, lambda group: orderings.read(group, header, intake, file))
        self._read_each("table of scores", self.scores, lambda group: judgements.read_scores(group, intake, file))
        self._read_each("set of relations", self.relations, lambda group: texts.read_relations(group, intake, file))
        for row, is_repeated in self.ratings:
            with intake.record("rating", file, row.line):
                judgements.read_ratings(row, header, is_repeated, intake, file)
        for kind, row in self.judgements:
            with intake.record(kind.noun, file, row.line):
                judgements.read(kind, row, intake, file)

    def _classify(self, row: Row) -> None:
        """Add a row to the group of each record that it is a part of."""
        header, text = self.header, row.get("text")
        is_ordering = header.has_orderings and self._is_ordering(row)
        names_feature = header.has_scores and any(map(row.get, ("feature", NEXT, BEFORE)))
        is_relation = header.has_relations and bool(row.get("relation") or (row.get("a") and not names_feature))
        is_score = names_feature or (header.has_scores and not is_relation and bool(row.get("a")))
        # A cell that cannot be read, such as #DIV/0!, is not among the row's cells, and must still be refused.
        unread = header.ours.keys() - row.cells.keys() if row.fault else set()
        is_rating = "rating" in row.cells or "rating" in unread
        kinds = [k for k in header.kinds if k.answer.heading in unread or any(map(row.get, k.needed - {"rater"}))]
        is_other = is_ordering or is_score or is_relation
        # A row that is nothing else counts as a text's, so that its empty cell is reported.
        is_nothing_else = not (is_other or kinds or row.get("rating"))
        if header.has_units:
            is_text = bool(row.get("unit" if "unit" in header.ours else "sentence")) or is_nothing_else
        else:
            is_text = bool(row.get("sentences")) or ("sentences" in row.cells and is_nothing_else)

        if is_text:
            self.texts.setdefault((text,), []).append(row)
        if is_ordering:
            self.orderings.setdefault((text, row.get("orderer"), row.get("run")), []).append(_of_orderer(row))
        if is_score:
            self.scores.setdefault((text, row.get("feature").lower()), []).append(row)
        if is_relation:
            self.relations.setdefault((text,), []).append(row)
        self.judgements += [(kind, row) for kind in kinds]
        if is_rating and (row.get("rating") or row.fault or not (header.has_units or "unit" in header.ours or kinds)):
            self.ratings.append((row, is_other or (is_text and header.has_units)))
        if (is_text and header.others) or not (is_text or is_other):
            self.metadata_rows.setdefault(text, []).append(row)

    def _is_ordering(self, row: Row) -> bool:
        header = self.header
        if row.get("orderer") or row.get("ordering"):
            return True
        if header.has_units or header.has_scores or header.has_relations:
            return False
        if "orderer" in header.ours and (row.get("sentences") or row.get("rating")):
            return False
        return self.from_cells or "ordering" in row.cells or "position" in row.cells or bool(header.places)

    def _read_texts(self, rows: list[Row]) -> None:
        header, intake, file = self.header, self.intake, self.file
        if header.has_units and file not in intake.exports:
            texts.refuse_divided({text: group for (text,), group in self.texts.items()}, file)
        fields = metadata.of_texts(self.metadata_rows, header.others, intake, file, self.from_cells)
        read_as_ours = {name for column, name in header.shared.items() if any(row.get(column) for row in rows)}
        left_out = metadata.not_kept([name for name in header.others if name not in read_as_ours], fields, rows)
        about_other_texts = {text: group for text, group in self.metadata_rows.items() if (text,) not in self.texts}
        raters = metadata.raters_of(fields, self.metadata_rows) if "rater" in header.ours | header.shared else {}
        self.metadata_rows.clear()
        rows.clear()

        def read_text(group: list[Row]) -> None:
            text, before = group[0].cells["text"], len(intake.texts)
            texts.read(group, fields.pop(text, {}), header, intake, file)
            for at, piece in enumerate(intake.texts[before:] if text in raters else (), before):
                intake.texts[at] = piece._replace(text=piece.text._replace(field_raters=raters[text]))

        self._read_each("text", self.texts, read_text)
        for text, group in about_other_texts.items():
            if text in fields or not header.has_judgements:
                with intake.record("record of metadata", file, group[0].line):
                    check(group)
                    meta = values.meta(fields.get(text, {}))
                    details = FoundDetails(group[0].need("text"), file, group[0].line, meta)
                    intake.details.append(details._replace(field_raters=raters.get(text, ())))
        for column in left_out:
            metadata.leave_out(column, intake)

    def _read_each(self, kind: str, groups: Groups, read_group: Callable[[list[Row]], None]) -> None:
        listed = list(groups.values())
        groups.clear()
        for group in drained(listed):
            with self.intake.record(kind, self.file, group[0].line):
                check(group)
                group[0].need("text")
                read_group(group)


def _of_orderer(row: Row) -> Row:
    """A row without its note and its time, if those are a rater's who did not make the ordering."""
    if row.get("rater") in ("", row.get("orderer")):
        return row
    return row._replace(cells=row.cells | {"note": "", "seconds": ""})


def _spread_faults(rows: list[Row]) -> list[Row]:
    """Give the neighbours of a row that names no text its fault, so that no text is stored with a row missing.

    Such a row has an empty `text` cell, or is the second half of a broken line. It may belong to either neighbour.
    """
    intact = {row.get("text") for row in rows if not row.fault} - {""}
    marked = list(rows)
    previous = None
    for at, row in enumerate(rows):
        if row.get("text") in intact:
            previous = at
            continue
        problem = row.fault or "the `text` cell is empty. Fill it in on every row."
        following = at + 1 if not row.get("text") and at + 1 < len(rows) else None
        for neighbour in (previous, following):
            if neighbour is not None and rows[neighbour].get("text") in intact and not marked[neighbour].fault:
                marked[neighbour] = rows[neighbour]._replace(line=row.line, fault=problem)
    return marked
