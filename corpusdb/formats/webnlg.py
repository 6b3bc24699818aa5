"""Enriched WebNLG: sets of RDF facts, each put in order and cut into sentences by several anonymous writers."""

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from corpusdb.errors import InputError
from corpusdb.formats import limits
from corpusdb.formats.found import Found, FoundOrdering
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import Fact, Text, Unit, digest, meta_json
from corpusdb.words import quoted


def recognise(head: list[str]) -> bool:
    return bool(re.match(r"\s*<(\?xml|!|benchmark|entries|entry)", head[0]))


def read(source: Source, intake: Intake) -> None:
    root, lines = _parse(source)
    entries = list(root.iter("entry"))
    if not entries:
        raise source.error("this XML has no <entry>, so it is not WebNLG. Leave the file out.", lines[root])
    is_enriched = root.find(".//sortedtripleset") is not None
    if not is_enriched:
        message = (
            "this is not the enriched release of WebNLG: it has no <sortedtripleset>, and so holds no orderings. "
            "Only its facts were read."
        )
        intake.warn("plain WebNLG", message, source.name, lines[entries[0]])
    for entry in entries:
        with intake.record("text", source.name, lines[entry]):
            text = _text(entry, lines)
            intake.add(Found(text, source.name, lines[entry]))
            if is_enriched:
                _add_orderings(entry, text, lines, source, intake)


def _parse(source: Source) -> tuple[Element, dict[Element, int]]:
    """The tree and each element's line. Expat is used directly, since it alone tells the lines."""
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    lines: dict[Element, int] = {}
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            problem = f"the XML is nested deeper than the limit of {limits.NESTING}. Check its closing tags."
            raise source.error(problem, parser.CurrentLineNumber)
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(*_: object) -> None:
        problem = "the XML uses entities of its own, which are never expanded. Write their text in their place."
        raise source.error(problem, parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = (start, end, builder.data)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(source.text().encode(), True)
    except expat.ExpatError as error:
        problem = f"broken XML ({expat.ErrorString(error.code)}). Mend it, or copy it again if it is truncated."
        raise source.error(problem, error.lineno) from None
    return builder.close(), lines


def _parts(triple: Element) -> tuple[str, ...]:
    return tuple(clean(part) for part in re.split(r"\s\|\s", triple.text or "", maxsplit=2))


def _unit_ids(triples: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Ids made from the facts' content, so that an ordering never fits other facts under a reused `eid`."""
    seen: Counter[tuple[str, ...]] = Counter()
    ids = []
    for triple in triples:
        seen[triple] += 1
        predicate = re.sub(r"\W", "", "".join(triple[1:2]))[:20]
        ids.append(f"{predicate}_{digest(triple, seen[triple]) >> 39:06x}")
    return tuple(ids)


def _text(entry: Element, lines: dict[Element, int]) -> Text:
    elements = [e for e in entry.findall("modifiedtripleset/*") if e.tag in ("mtriple", "otriple")]
    triples = [_parts(element) for element in elements]
    for element, triple in zip(elements, triples, strict=True):
        if len(triple) != 3 or not all(triple):
            problem = f"{quoted(element.text or '')} is not a fact. Write subject | predicate | object."
            raise InputError(problem, line=lines[element])
    category, eid = clean(entry.get("category", "")), clean(entry.get("eid", ""))
    if not eid:
        raise InputError("this <entry> has no `eid`. Give it one.")
    text_id = "/".join(filter(None, (clean(entry.get("size", "")) or str(len(triples)), category, eid)))
    ids = _unit_ids(triples)
    facts = [Fact(predicate, (subject, value)) for subject, predicate, value in triples]
    units = tuple(Unit(unit_id, fact.cf, fact) for unit_id, fact in zip(ids, facts, strict=True))
    meta = meta_json({"category": category} if category else {})
    return Text(text_id, units, ordered=False, meta=meta)


def _add_orderings(entry: Element, text: Text, lines: dict[Element, int], source: Source, intake: Intake) -> None:
    ids = text.unit_ids
    for number, lex in enumerate(entry.findall("lex"), 1):
        order = _unit_ids(map(_parts, lex.findall("sortedtripleset//striple")))
        if lex.get("comment", "good") != "good":
            intake.left_out["orderings not marked good"] += 1
        elif set(order) < set(ids) and not (order and intake.options.partial):
            intake.left_out[
                "orderings without any fact" if intake.options.partial else "orderings that omit facts"
            ] += 1
        elif not set(order) <= set(ids):
            intake.left_out["orderings that repeat or add facts"] += 1
        else:
            writer = clean(lex.get("lid", "")) or f"Id{number}"
            found = FoundOrdering(text.id, writer, order, source.name, lines[lex], anonymous=True)
            sizes = [len(sentence.findall("striple")) for sentence in lex.findall("sortedtripleset/sentence")]
            if sum(sizes) == len(order):  # a sentence that states none of the facts is empty, and does not count
                found = found._replace(sentence_sizes=tuple(filter(None, sizes)))
            elif sizes:
                intake.left_out["groupings with a fact outside any sentence"] += 1
            intake.orderings.append(found)
