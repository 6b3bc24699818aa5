"""Choosing among the versions of an answer, since a person may send several files.

The latest confirmed version counts. A later file in which the text is not confirmed does not take it back: the person
may have done the rest in another browser.
"""

from collections import defaultdict
from collections.abc import Hashable

from corpusdb.formats.found import FoundAnswer, FoundOrdering
from corpusdb.formats.intake import Intake
from corpusdb.words import quoted

COMMENT = "comment"  # begins the kind of each doubt that passes one on


def take_answers(intake: Intake) -> None:
    """Hand the answers that count to the intake's other lists."""
    by_text: dict[Hashable, list[FoundAnswer]] = defaultdict(list)
    for answer in sorted(intake.answers, key=lambda answer: answer.saved):
        by_text[answer.question, answer.person, answer.text].append(answer)
    intake.answers.clear()
    for answers in by_text.values():
        confirmed = [answer for answer in answers if answer.find]
        for conditions in dict.fromkeys(answer.conditions for answer in confirmed):
            _take_latest([answer for answer in confirmed if answer.conditions == conditions], intake)
        if unconfirmed := [answer for answer in answers if not answer.find]:
            _leave_out(unconfirmed, confirmed[-1] if confirmed else None, intake)


def _take_latest(versions: list[FoundAnswer], intake: Intake) -> None:
    """Files without a time are all equally late. Their answers must agree, which the merge sees to."""
    last = versions[-1]
    latest = [answer for answer in versions if answer.saved == last.saved]
    if earlier := len(versions) - len(latest):
        intake.left_out[f"{last.question[0]}s that a later file has too"] += earlier
    if len(notes := list(dict.fromkeys(answer.note for answer in latest if answer.note))) > 1:
        problem = f"The files of {quoted(last.person)} do not say which is the later, and one of these comments on"
        pass_on(f"{problem} {quoted(last.text)} is stored: {', '.join(map(repr, notes))}.", last, intake)
    finds: list = intake.orderings if isinstance(last.find, FoundOrdering) else intake.judgements
    finds += [answer.find for answer in latest]


def _leave_out(unconfirmed: list[FoundAnswer], confirmed: FoundAnswer | None, intake: Intake) -> None:
    """A comment is often the reason why a text was skipped, so each is passed on whole."""
    last = unconfirmed[-1]
    intake.left_out[f"{last.question[0]}s that are not confirmed"] += len(unconfirmed)
    if confirmed and confirmed.saved < last.saved:
        intake.remarks["Answers kept from an earlier file, since the later one leaves them unconfirmed: {n}."] += 1
    commented = [a for a in unconfirmed if a.note and not (confirmed and confirmed.saved > a.saved and confirmed.note)]
    for answer in commented:
        if answer.saved == commented[-1].saved and not (confirmed and confirmed.note == answer.note):
            message = f"{quoted(answer.person)} did not confirm {quoted(answer.text)}, and wrote {answer.note!r}."
            pass_on(message, answer, intake)


def pass_on(message: str, answer: FoundAnswer, intake: Intake) -> None:
    """Of the doubts of one kind the user sees only the first, so each comment is a kind of its own."""
    intake.warn(f"{COMMENT} {message}", message, answer.file)
