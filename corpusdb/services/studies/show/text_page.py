"""The page of `show CORPUS TEXT`, on which the entities are marked."""

import base64
import hashlib

from markupsafe import Markup

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.command.result import page
from corpusdb.model import sentence_starts
from corpusdb.render.document import Paragraph
from corpusdb.render.pages import TEMPLATES, block, filled, footer, fragment
from corpusdb.services.studies.show import text_tables
from corpusdb.services.studies.show.explain import Explained
from corpusdb.services.studies.show.reading import ShownText


@page(Explained)
def explained(finding: Explained) -> str:
    document = finding._answer
    remarks = [each for each in document.blocks if isinstance(each, Paragraph) and each.style in ("note", "warning")]
    is_said_below = len(finding.beside) == 1 and finding.is_about_the_answer  # by the one run's own verdict
    reading = ShownText(finding.content, finding.entities)
    own = [ordering for ordering in finding.orderings if ordering.orderer == finding.orderer]
    # The units stand in an orderer's order only if it is complete. Otherwise they are merely listed.
    order = tuple(step.unit for step in finding.units)
    followed = next((ordering for ordering in own if ordering.valid and tuple(ordering.units) == order), None)
    has_failed = bool(own) and all(ordering.is_failure for ordering in own)
    standings = [] if finding.is_about_the_answer and not finding.full else list(finding.metrics or ())
    script = (TEMPLATES / "chains.js").read_text(encoding="utf-8")
    return filled(
        "text.html",
        title=f"{finding.text}, which {finding.orderer} failed to order" if has_failed else document.title,
        finding=finding,
        transitions=NAMES,
        answers=reading.answers(finding.beside),
        partial=reading.ordering(own[0]).places if own and not followed and not finding.beside else None,
        followed=followed,
        starts=sentence_starts(finding.sentence_sizes),
        cuts=text_tables.CUTS if any(each.sentence_sizes for each in finding.orderings) else None,
        units=reading.units(finding.units),
        focus=reading.chip(finding.page_focus) if finding.page_focus else None,
        conclusion=None if is_said_below else document.conclusion,
        scores=block(text_tables.standings_table(standings)) if standings else None,
        weakest=text_tables.weakest(standings) if standings else None,
        orderings=[reading.ordering(ordering) for ordering in finding.orderings],
        closing=fragment(remarks) + footer(document),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
