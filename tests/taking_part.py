"""A corpus to judge, and people who answer its pages without a browser."""

import json
import re
import resource
import signal
from contextlib import contextmanager
from subprocess import PIPE, Popen

from helpers import COMMAND, put

CONDITIONS = ["original", "backwards", "RB"]


def story(name, size=4, **more):
    return {"id": name, "units": [{"id": str(n), "sentence": f"Part {n} of {name}."} for n in range(size)], **more}


def stories_to_judge(number=6):
    """The system `backwards` keeps the first sentence and turns the rest round. `copy` changes only t0."""
    records = []
    for at in range(number):
        orderings = {"backwards": list("054321"), "copy": list("012345" if at else "021345")}
        records.append(story(f"t{at}", 6, orderings=orderings, orderers={who: {"kind": "system"} for who in orderings}))
    return records


def study_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def parts(sentences):
    """'0132' for the parts of a story in that order."""
    return "".join(sentence[5] for sentence in sentences)


def choice(passages):
    """That of a person who likes the parts in their order: 7 for the original, 1 for `backwards`, and else 4."""
    first, *other = map(parts, passages)
    if other:
        return "left" if first < other[0] else "right"
    return {"012345": "7", "054321": "1"}.get(first, "4")


def judge(page, name, saved="2026-01-01T10:00:00Z", choose=choice, **more):
    """The file that such a person saves."""
    study, answers = study_of(page), []
    for task in study["tasks"]:
        answer = {"text": task["text"], "confirmed": True, "seen": task["seen"], "choice": choose(task["passages"])}
        answers += [answer | more, *task.get("ties", ())]
    return put(name, json.dumps(study["header"] | {"saved": saved, "answers": answers + study["ties"]}))


@contextmanager
def collecting(options, port=0, open_files=None):
    """`collect` as a process of its own, and its link. It stops by itself if the test is killed."""
    command = [*COMMAND, "collect", "c", "--output", "answers", "--port", str(port), "--stop-after", "3", *options]

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore Ctrl-C
        if open_files:
            resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))

    with Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=prepare) as server:
        try:
            line = server.stdout.readline()
            assert line, server.stderr.read()
            yield server, line.split()[-1]
        finally:
            server.kill()
