"""The JSON Lines of coreference resolvers: a document a line, with its words and clusters of their spans."""

import re
from functools import partial
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import jsonl, limits
from corpusdb.formats.conll import chains
from corpusdb.formats.conll.chains import MarkedMention
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import clean
from corpusdb.formats.source import Source
from corpusdb.model import Text
from corpusdb.words import quoted

_CLUSTERS = re.compile(r'"(?:predicted_|span_|word_|mention_)?clusters"\s*:\s*\[\s*[\[\]]')
_REMEDY = (
    "Give `sentences` as lists of words, and each mention in `clusters` as [first word, last word], counted from 0 "
    "through the document; or give CoNLL-2012."
)
# Keys that give away a layout whose numbers mean something else.
_OTHER_LAYOUTS = {
    "subtoken_map": "its sentences are a BERT model's segments, and its mentions count word pieces",
    "span_clusters": "it is the layout of word-level resolvers",
    "mention_clusters": "it is the layout of PreCo",
}
_RESOLVER = "a coreference resolver"


def recognise(head: list[str]) -> bool:
    start = head[0] if len(head[0].strip()) > 1 else "".join(head)  # indented JSON opens with a lone bracket
    return start.lstrip().startswith(("{", "[")) and bool(_CLUSTERS.search(start)) and '"units":' not in start


def read(source: Source, intake: Intake) -> None:
    for line, default_id, record in jsonl.records(source, intake):
        with intake.record("text", source.name, line):
            intake.add(Found(_text(record, default_id, line, source.name, intake), source.name, line))


def _text(record: Any, default_id: str, line: int, file: str, intake: Intake) -> Text:
    sentences = _sentences(record)
    is_predicted = "predicted_clusters" in record
    key = "predicted_clusters" if is_predicted else "clusters"
    mentions = _mentions(record.get(key), sum(map(len, sentences)), line)
    warn = partial(intake.warn, file=file, line=line)
    if is_predicted and record.get("clusters"):
        warn("two sets of clusters", "`predicted_clusters` was read, not `clusters`. Remove it to read the other.")
    if mentions and all(len(mention.tokens) > 1 for mention in mentions):
        warn("no mention of one word", f"no mention is one word long, so their ends may be one too far. {_REMEDY}")
    if len(sentences) == 1 and chains.looks_like_several_sentences(sentences[0]):
        warn("no sentence breaks", "`sentences` has one list, so the document is one unit. Give a list for each.")
    # A resolver may find no chain, but in the files that it is given, `clusters` is empty for want of annotation.
    is_annotated = is_predicted or bool(mentions)
    if not is_annotated:
        warn("no clusters", "`clusters` is empty, so the text is stored as not annotated.")

    units = chains.sentence_units(sentences, mentions if is_annotated else None, [None] * len(sentences), file, intake)
    name = next((record[key] for key in ("doc_key", "doc_id", "id") if isinstance(record.get(key), str | int)), "")
    return Text(clean(str(name)) or default_id, units, annotator=_RESOLVER if is_predicted else None)


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(type(item) is kind for item in value)


def _sentences(record: Any) -> list[list[str]]:
    if not isinstance(record, dict):
        raise InputError("this line is not a JSON object. Put one document on each line.")
    for key, layout in _OTHER_LAYOUTS.items():
        if key in record:
            raise InputError(f"this document has `{key}`: {layout}. That is not read. {_REMEDY}")
    sentences = record.get("sentences")
    if not isinstance(sentences, list) or not all(_is_list_of(words, str) for words in sentences):
        raise InputError(f"this document has clusters, and its words are not grouped into sentences. {_REMEDY}")
    return [words for words in sentences if words]


def _mentions(clusters: Any, size: int, line: int) -> list[MarkedMention]:
    """Entities are named by their cluster's place, from 0, as resolvers do when they write CoNLL-2012."""
    if not _is_list_of(clusters, list):
        raise InputError(f"`clusters` is not a list of lists. {_REMEDY}")
    mentions = []
    covered = 0
    for number, cluster in enumerate(clusters):
        for span in cluster:
            if not (_is_list_of(span, int) and len(span) == 2 and 0 <= span[0] <= span[1] < size):
                raise InputError(f"the mention {quoted(span)} is no span of the document's {size:,} words. {_REMEDY}")
            covered += span[1] - span[0] + 1
            if covered > limits.NESTING * size:
                raise InputError(f"the mentions nest deeper than the limit of {limits.NESTING}. {_REMEDY}")
            mentions.append(MarkedMention(str(number), tuple(range(span[0], span[1] + 1)), line))
    return mentions
