"""Getting a corpus out, and handing texts to people."""

from functools import partial
from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.files import StrPath
from corpusdb.model import FIXED
from corpusdb.services.collecting.collect import Collected, Serving
from corpusdb.services.collecting.collect import collect as _collect_service
from corpusdb.services.collecting.collection import Rules
from corpusdb.services.collecting.design import Conditions, TaskName, Wording, choose_task, text_or_file
from corpusdb.settings import Settings, as_list


@command(Section.DATA)
def collect(
    workspace: Workspace,
    corpus: str,
    output: Annotated[StrPath, Flag("--output", "FOLDER")],
    *,
    task: TaskName = None,
    condition: Conditions = None,
    scale: str | None = None,
    points: int | None = None,
    per_orderer: Annotated[int | None, Flag(metavar="K")] = None,
    participants: int | None = None,
    consent: Wording = None,
    instructions: Wording = None,
    code: Annotated[str | None, Flag(metavar="CODE")] = None,
    attention_checks: int = 0,
    abandon_after: Annotated[float, Flag(metavar="MINUTES")] = 30,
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
        task: What people do with each text: "order" it, which is the default, "rate" one ordering of it, or say
            which of two they "prefer".
        condition: An orderer whose orderings are judged: a person, a system, "original", or "RB" for random ones.
        scale: The name under which the judgements are stored, such as "coherence".
        points: A rating goes from 1 to this; 7 by default.
        per_orderer: Give each person this many of the texts that most need people. By default they get all.
        participants: Turn newcomers away while this many people have finished or are at work.
        consent: What a person must agree to first: the text itself, or a file that holds it.
        instructions: What the page asks of the person: the text itself, or a file that holds it.
        code: The completion code. By default one is drawn, and kept in the folder.
        attention_checks: Mix in this many texts that say how they must be answered.
        abandon_after: Give a person's open texts to others after this long without a word from them; 30 by default.
        stop_after: Stop by itself after this long.
        host: The address to listen on. The default, 127.0.0.1, can be reached from this machine only.
        port: The port to listen on; 8000 by default, and 0 for any that is free.
        where: Only the texts for which this SQL condition holds.
        start: "fixed" pins each text's first unit, in RB too. "free" pins none.
        seed: The seed of the shuffles and of the assignment.

    Example:
        >>> db.collect("demo", "answers/", task="rate", condition=["original", "RB"], consent="consent.txt")
    """

    asked = choose_task(task, as_list(condition), scale, points, instructions)
    rules = Rules(per_orderer, participants, attention_checks, abandon_after, code)
    serving = Serving(output, text_or_file(consent), host, port, stop_after)
    settings = Settings(start=start, seed=seed, where=where)
    announce = partial(print, flush=True)
    return _collect_service(workspace, corpus, asked, rules, serving, settings, announce)
