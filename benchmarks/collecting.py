"""200 participants at once on `collect`, whose server is killed halfway and started again."""

import json
import os
import random
import secrets
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import corpusdb
from benchmarks.bench import CORPUS, Bench

PEOPLE, EACH, TEXTS = 200, 10, 100


def _start(db: Path, folder: Path, port: int) -> tuple["subprocess.Popen[str]", int]:
    options = f"--task rate --condition original --condition RB --per-orderer {EACH} --port {port} --stop-after 10"
    command = [sys.executable, "-m", "corpusdb", "collect", CORPUS, "--db", db, "--output", folder, *options.split()]
    server = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    line = server.stdout.readline() if server.stdout else ""
    if not line:
        sys.exit("`collect` did not start. Install the extra `collect`.")
    return server, urlsplit(line.split()[-1]).port or port


class _Crowd:
    """People who take no time to read. Each holds a connection open, and tries again as the page does."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.together, self.halfway = threading.Barrier(PEOPLE), threading.Event()
        self.confirmed: set[tuple[str, str, float]] = set()  # what the server has said is on disk
        self.waits: list[float] = []

    def take_part(self, person: str) -> str:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=20)
        identity = {"id": person, "secret": secrets.token_hex(16)}
        self.together.wait()
        reply = self._post(connection, "/join", identity)
        for number in range(len(reply["tasks"])):
            rating, note = random.randint(1, 7), f"answer {number}"
            work = {"answer": {"choice": str(rating)}, "note": note, "seconds": 1, "confirmed": True, "version": 1}
            reply = self._post(connection, "/answer", identity | work | {"number": number})
            self.confirmed.add((person, note, rating))
            if len(self.confirmed) >= PEOPLE * EACH // 2:
                self.halfway.set()
        connection.close()
        return reply["code"]

    def _post(self, connection: HTTPConnection, path: str, body: dict[str, Any]) -> dict[str, Any]:
        for _ in range(120):
            began = time.perf_counter()
            try:
                connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
                reply = json.loads(connection.getresponse().read())
            except (OSError, HTTPException):
                connection.close()
                time.sleep(1)
            else:
                self.waits.append(time.perf_counter() - began)
                return reply
        raise TimeoutError("The server does not answer.")


def _bare_writes(folder: Path, content: bytes, times: int) -> float:
    """Seconds to write a file to disk so many times, with nothing else to do."""
    began = time.perf_counter()
    for _ in range(times):
        with open(folder / "bare", "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    return time.perf_counter() - began


def collect(bench: Bench) -> None:
    sentence = "This is sentence {} of story {}, and it is about as long as a sentence in a newspaper."
    stories = [{"id": f"t{t}", "sentences": [sentence.format(s, t) for s in range(8)]} for t in range(TEXTS)]
    db, folder = bench.ingest("stories", stories)[0], bench.folder / "answers"
    server, port = _start(db, folder, 0)
    crowd, began = _Crowd(port), time.perf_counter()
    try:
        with ThreadPoolExecutor(PEOPLE) as pool:
            codes = pool.map(crowd.take_part, [f"P{number}" for number in range(PEOPLE)])
            crowd.halfway.wait(120)
            server.kill()
            server.wait()
            killed = time.perf_counter()
            server, _ = _start(db, folder, port)
            began += time.perf_counter() - killed
            finished = sum(map(bool, codes))
        seconds = time.perf_counter() - began
    finally:
        server.kill()
        server.wait()

    database = corpusdb.connect(db)
    database.ingest(folder, CORPUS)
    stored = {(row["rater"], row["note"], row["rating"]) for row in database.sql("FROM ratings").rows}
    seen = database.sql(
        'SELECT min(n) AS least, max(n) AS most FROM (SELECT count(*) n FROM ratings GROUP BY text, "of")'
    )
    bare = _bare_writes(bench.folder, next(folder.glob("*.json")).read_bytes(), len(crowd.waits))
    print(
        f"collect, {PEOPLE} people at once, with one kill: {len(crowd.waits):,} requests in {seconds:.1f} s; as many "
        f"bare writes: {bare:.1f} s; {seconds / bare:.1f}× as long\n"
        f"  a reply takes {statistics.median(crowd.waits):.2f} s, and at most {max(crowd.waits):.2f} s\n"
        f"  {finished} people got the code; {len(crowd.confirmed - stored)} of {len(crowd.confirmed):,} answers lost; "
        f"each text has {seen.rows[0]['least']} to {seen.rows[0]['most']} ratings in each condition",
        flush=True,
    )
    if stored != crowd.confirmed or finished < PEOPLE:
        sys.exit("The database does not hold exactly what the server said it had saved.")


PARTS = (collect,)
