"""Entity grids: a row per entity (plain or padded), or transposed, with a row per sentence."""

import itertools
import re
from collections import Counter

from corpusdb.errors import InputError
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import ROLES, Mention, Text, Unit, digest
from corpusdb.words import count, quoted

_CELLS = frozenset("SOX-sox")
_DOCUMENT = re.compile(r"\s*#\s*id\s*=(.*)", re.IGNORECASE)

Rows = list[tuple[int, str]]  # with line numbers
Grid = dict[str, str]  # each entity's roles, with a character for each sentence


def _is_only_cells(line: str) -> bool:
    return _CELLS.issuperset(line.strip()) or _CELLS.issuperset(line.split())


def recognise(head: list[str]) -> bool:
    if _DOCUMENT.match(head[0]) or _is_only_cells(head[0]):
        return True
    rows = [line.split() for line in head[:20]]
    return 2 * sum(len(row) > 1 and row[-1] in _CELLS for row in rows) >= len(rows)


def read(source: Source, intake: Intake) -> None:
    rows = [(number, line.strip()) for number, line in source.filled_lines()]
    start, first = rows[0]
    if _DOCUMENT.match(first) or _CELLS.issuperset(first):
        _read_transposed(rows, source, intake)
    elif all(_is_only_cells(line) for _, line in rows):
        message = (
            f"no row of this grid begins with a name, as in {quoted(first)}, so each row was read as a sentence and "
            "each column as an entity. If the rows are entities, begin each with its name."
        )
        intake.warn("grid without names", message, source.name, start)
        _read_transposed(rows, source, intake)
    else:
        _warn_of_gap(rows, source, intake)
        intake.add(Found(_text(source.file_id, _by_entity(rows), intake.parameter("ties")), source.name, start))


def _warn_of_gap(rows: Rows, source: Source, intake: Intake) -> None:
    after_gap = [line for (before, _), (line, _) in itertools.pairwise(rows) if line > before + 1]
    if 0 < len(after_gap) < len(rows) - 1:  # a gap after every row is only double spacing
        message = (
            "the rows before and after this blank line were read as one grid. If they are two texts, give each a "
            "file of its own, or in a transposed grid an `# id=` line."
        )
        intake.warn("blank line in a grid", message, source.name, after_gap[0] - 1)


def _read_transposed(rows: Rows, source: Source, intake: Intake) -> None:
    documents: list[tuple[str, int, Rows]] = []
    for number, line in rows:
        if header := _DOCUMENT.match(line):
            documents.append((clean(header[1]) or source.file_id, number, []))
            continue
        if not documents:
            documents.append((source.file_id, number, []))
        documents[-1][2].append((number, "".join(line.split())))
    for text_id, number, sentences in documents:
        with intake.record("text", source.name, number):
            _warn_of_gap(sentences, source, intake)
            columns, ties = _columns(sentences), intake.parameter("ties")
            if ties == "frequent":
                columns, ties = _by_frequency(columns), "row"
            grid = {f"e{at}": cells for at, cells in enumerate(columns, 1)}
            intake.add(Found(_text(text_id, grid, ties), source.name, number))


def _check_widths(widths: dict[int, int]) -> None:
    usual = Counter(widths.values()).most_common(1)[0][0]
    for line, width in widths.items():
        if width != usual or not width:
            others = f", and others have {usual}" if usual else ""
            problem = f"this row of the grid has {count(width, 'cell')} of S, O, X or -{others}"
            raise InputError(f"{problem}. Mend the row, or copy the file again if it is truncated.", line=line)


def _by_entity(rows: Rows) -> Grid:
    grid: Grid = {}
    widths = {}
    for number, line in rows:
        words = line.split()
        name_ends = max(at for at, word in enumerate(words, 1) if at == 1 or word not in _CELLS)
        entity = clean(" ".join(words[:name_ends]))
        if entity in grid or not entity:
            raise InputError(f"the entity {quoted(entity)} has a second row. Merge or rename them.", line=number)
        grid[entity] = "".join(words[name_ends:]).upper()
        widths[number] = len(grid[entity])
    _check_widths(widths)
    return grid


def _columns(rows: Rows) -> list[str]:
    """Each entity's roles, from a row for each sentence."""
    if not rows:
        raise InputError("this grid has no rows. Remove its `# id=` line.")
    for number, line in rows:
        if stray := next((cell for cell in line if cell not in _CELLS), None):
            raise InputError(f"the grid has the cell {stray!r}. Use S, O, X or -.", line=number)
    _check_widths({number: len(line) for number, line in rows})
    return list(map("".join, zip(*(line.upper() for _, line in rows), strict=True)))


def _by_frequency(columns: list[str]) -> list[str]:
    """Nameless entities by their number of sentences, and then by a draw that owes nothing to any listed order.

    Toolkits list entities by first mention, so a name made from a column's number would give the original away.
    Instead, an entity is known by its roles in its sentences, and a sentence by the roles of its entities, for as
    many rounds as tell more entities apart (colour refinement). That pattern stands in for its name.
    """
    mentions = [[(at, role) for at, role in enumerate(cells) if role != "-"] for cells in columns]
    patterns, distinct = [0] * len(columns), 0
    while len(set(patterns)) > distinct:
        distinct = len(set(patterns))
        held: list[list[tuple[int, str]]] = [[] for _ in columns[0]]
        for pattern, own in zip(patterns, mentions, strict=True):
            for at, role in own:
                held[at].append((pattern, role))
        sentences = [digest(sorted(entities)) for entities in held]
        patterns = [digest(sorted((sentences[at], role) for at, role in own)) for own in mentions]
    seed = digest(sorted(patterns))
    # Entities with one pattern are mirror images of each other. A second draw orders them.
    draws = {cells: (digest(seed, own), digest(seed, cells)) for own, cells in zip(patterns, columns, strict=True)}
    return sorted(columns, key=lambda cells: (cells.count("-"), draws[cells]))


def _tie_order(grid: Grid, ties: str) -> list[str]:
    """The entities in the order in which they rank where their roles are equal."""
    if ties == "row":
        return list(grid)
    if ties == "earlier":
        return sorted(grid, key=lambda entity: len(grid[entity]) - len(grid[entity].lstrip("-")))
    names = sorted(grid)
    sentences = sorted(map("".join, zip(*(grid[name] for name in names), strict=True)))
    seed = digest(names, sentences)
    return sorted(names, key=lambda entity: (grid[entity].count("-"), digest(seed, entity)))


def _text(text_id: str, grid: Grid, ties: str) -> Text:
    place = {entity: at for at, entity in enumerate(_tie_order(grid, ties))}
    units = []
    for number, roles in enumerate(zip(*grid.values(), strict=True), 1):
        mentions = tuple(Mention(entity, role) for entity, role in zip(grid, roles, strict=True) if role != "-")
        ranked = sorted(mentions, key=lambda mention: (ROLES.index(mention.role), place[mention.entity]))
        units.append(Unit(f"s{number}", tuple(mention.entity for mention in ranked), mentions=mentions))
    return Text(text_id, tuple(units))
