"""`collect`: serving a task at one link. The database is read once, before the server starts."""

import time
from contextlib import suppress
from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.errors import ArgumentError, InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.model import FIXED
from corpusdb.services.collecting import folder, ordering_page
from corpusdb.services.collecting.collection import MOST_SEATS, Collection, Rules
from corpusdb.services.collecting.design import Conditions, Design, TaskName, Wording, choose_task, load, text_or_file
from corpusdb.services.collecting.places import ABANDON_AFTER
from corpusdb.services.collecting.status import Collected, status_of
from corpusdb.settings import Settings, as_list, check_range
from corpusdb.words import count

_MOST_MINUTES = 525_600
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@command(Section.DATA)
def collect(
    workspace: Workspace,
    corpus: str | None = None,
    output: Annotated[StrPath | None, Flag("--output", "FOLDER", required=True)] = None,
    *,
    status: bool = False,
    release: Annotated[str | None, Flag(metavar="ID")] = None,
    task: TaskName = None,
    condition: Conditions = None,
    scale: str | None = None,
    points: int | None = None,
    per_orderer: Annotated[int | None, Flag(metavar="K")] = None,
    participants: int | None = None,
    consent: Wording = None,
    instructions: Wording = None,
    code: Annotated[str | None, Flag(metavar="CODE")] = None,
    completion_url: Annotated[str | None, Flag(metavar="URL")] = None,
    attention_checks: int = 0,
    abandon_after: Annotated[float | None, Flag(metavar="MINUTES")] = None,
    stop_after: Annotated[float | None, Flag(metavar="MINUTES")] = None,
    host: Annotated[str, Flag(metavar="ADDRESS")] = "127.0.0.1",
    port: int = 8000,
    where: str | None = None,
    start: str = FIXED,
    seed: int = 0,
) -> Collected:
    """Let people order or judge texts at one link.

    It prints the link, and serves it until Ctrl-C. The same command goes on where it stopped. It needs the extra
    "collect".

    Args:
        output: The folder for the answers, which ingest takes as it is.
        status: Serve nothing, and list who has begun, finished, abandoned the study or failed a check.
        release: Serve nothing, and let this participant go on in another browser.
        task: What people do with each text: "order" it, which is the default, "rate" one ordering of it, or say
            which of two they "prefer".
        condition: An orderer whose orderings are judged: a person, a system, "original", or "RB" for random ones.
        scale: The name under which the judgements are stored, such as "coherence". The page shows it.
        points: A rating goes from 1 to this; 7 by default.
        per_orderer: Give each person this many of the texts that most need people. By default they get all.
        participants: Turn newcomers away while this many people have finished or are at work. Leave it out on a
            platform that replaces people itself.
        consent: What a person must agree to first: the text itself, or a file that holds it.
        instructions: What the page asks of the person: the text itself, or a file that holds it.
        code: The completion code. By default it is the link's, or else one is drawn and kept in the folder.
        completion_url: The link that takes a person back to Prolific or CloudResearch when they have finished.
        attention_checks: Mix in this many texts that say how they must be answered.
        abandon_after: Give a person's texts to others after this long without a word from them; 30 by default.
        stop_after: Stop by itself after this long.
        host: The address to listen on. The default, 127.0.0.1, can be reached from this machine only.
        port: The port to listen on; 8000 by default, and 0 for any that is free.
        where: Only the texts for which this SQL condition holds.
        start: "fixed" pins each text's first unit, in RB too. "free" pins none.
        seed: The seed of the shuffles and of the assignment.

    Example:
        >>> db.collect("demo", "answers/", task="rate", condition=["original", "RB"], consent="consent.txt")
    """
    if output is None:
        raise ArgumentError("Database.collect(): missing a required argument: 'output'. Name the folder for answers.")
    for option, minutes in (("--abandon-after", abandon_after), ("--stop-after", stop_after)):
        if minutes is not None and not 0 < minutes <= _MOST_MINUTES:
            raise UsageError(f"{option} is {minutes:g}. Give a number of minutes above 0, and up to a year.")
    if status or release is not None:
        return status_of(output, corpus, abandon_after, release)
    if corpus is None:
        raise UsageError("`collect` needs the corpus to serve, or else --status or --release.")
    asked = choose_task(task, as_list(condition), scale, points, instructions)
    rules = Rules(per_orderer, participants, attention_checks, abandon_after or ABANDON_AFTER, code, completion_url)
    consent = text_or_file(consent)
    check_range("port", port, 0, 65_535)
    if not host.strip():  # to a socket, that would mean every address
        raise UsageError("--host is empty. Give an address, or leave it out.")
    settings = Settings(start=start, seed=seed, where=where)
    try:
        import filelock  # noqa: F401

        from corpusdb.services.collecting import server
    except ModuleNotFoundError as error:
        remedy = "Install corpusdb with its extra: pip install '.[collect]'"
        raise InputError(f"`collect` needs the package {error.name}. {remedy}") from None
    design = load(workspace, corpus, asked, settings)
    design.keep_reorderable()
    design.remark_on(list(design.offers))
    each = _texts_each(design, rules)
    with folder.opened(output, design, rules.abandon_after) as opened:
        collection = Collection(opened, design, rules)
        page = ordering_page.served(asked, consent, opened.key)
        app = server.application(collection, page, workspace.monitor.tell)
        with server.serving(app, host, port) as link, suppress(KeyboardInterrupt):
            for message in [*design.notes, *(f"Warning: {warning}" for warning in _warnings(design, consent, host))]:
                workspace.monitor.tell(message)
            print(_announcement(link, collection, each), flush=True)
            _wait(stop_after)
    return status_of(output, corpus)


def _texts_each(design: Design, rules: Rules) -> int:
    each = min(rules.per_orderer or len(design.offers), len(design.offers))
    if each > MOST_SEATS:
        raise UsageError(f"Each person would get {each:,} texts, over the limit of {MOST_SEATS}. Give --per-orderer.")
    if rules.attention_checks > each:
        raise UsageError(f"--attention-checks is more than the {count(each, 'text')} that a person gets. Give fewer.")
    return each


def _warnings(design: Design, consent: str | None, host: str) -> list[str]:
    warnings = list(design.warnings)
    if not consent:
        warnings.append("The page asks for no consent. Give your text with --consent.")
    if host not in _LOOPBACK:
        warnings.append("Other machines can reach this server by plain HTTP. See docs/collecting.md for HTTPS.")
    return warnings


def _announcement(link: str, collection: Collection, each: int) -> str:
    design = collection.design
    ending = f"The completion code is {collection.code}." if collection.code else "They end with the completion link."
    lines = [
        f"Serving at {link}",
        f"Each person gets {each:,} of the {count(len(design.offers), 'text')} of {design.corpus}. {ending}",
        f"Answers go to {collection.folder.path}, which has {count(len(collection.places), 'participant')} so far. "
        "Ctrl-C stops the server.",
    ]
    return "\n".join(lines)


def _wait(minutes: float | None) -> None:
    end = time.monotonic() + (minutes or float("inf")) * 60
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 60))
