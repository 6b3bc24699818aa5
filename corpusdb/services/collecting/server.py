"""A collection on the web: Flask for the routes, and Waitress to serve them. Neither logs requests."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import flask
import waitress
from waitress import wasyncore

from corpusdb.errors import InputError
from corpusdb.services.collecting.collection import Collection
from corpusdb.services.collecting.places import Refusal

_LIMITS = {
    "max_request_body_size": 128 << 10,  # room for the longest text's ordering and the longest comment
    "max_request_header_size": 32 << 10,
    "threads": 16,  # they mostly wait for the disk
    "channel_timeout": 30,
    "cleanup_interval": 5,
}
_MOST_CONNECTIONS = 500  # further ones wait their turn
_IDLE_WHEN_FULL = 2  # seconds after which an idle connection makes room for them
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def application(collection: Collection, page: str, tell: Callable[[str], None]) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)

    @app.get("/")
    def show_page() -> str:
        return page

    @app.post("/join")
    def join() -> dict[str, Any]:
        return collection.join(_sent())

    @app.post("/answer")
    def answer() -> dict[str, Any]:
        return collection.answer(_sent())

    @app.post("/finish")
    def finish() -> dict[str, Any]:
        return collection.finish(_sent())

    @app.errorhandler(Refusal)
    def refuse(refusal: Refusal) -> tuple[dict[str, str], int]:
        return {"state": "refused", "refusal": str(refusal)}, refusal.status

    @app.errorhandler(OSError)
    def put_off(error: OSError) -> tuple[dict[str, str], int]:
        """This is no refusal, so the page keeps the answer and sends it again."""
        tell(f"Warning: {collection.folder.path} cannot be written ({error.strerror}). Pages will keep trying.")
        return {}, 503

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _sent() -> dict[str, Any]:
    try:
        sent = flask.request.get_json(silent=True)
    except RecursionError:
        sent = None
    if not isinstance(sent, dict):
        raise Refusal("The request must be a JSON object.")
    return sent


@contextmanager
def serving(app: flask.Flask, host: str, port: int) -> Iterator[str]:
    """Serve during the block, and give the link."""
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port} ({cause}). Give another --port or --host.") from None
    # Waitress would report each short queue, and the address of each connection that breaks.
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    channels: dict[int, Any] = {}
    most = _MOST_CONNECTIONS
    if os.name == "posix":  # where connections and the files for answers share one limit
        most = min(most, os.sysconf("SC_OPEN_MAX") // 2)
    server = waitress.create_server(app, map=channels, sockets=[listener], connection_limit=most, **_LIMITS)
    stopped = threading.Event()

    def serve() -> None:  # `server.run` could be ended only by Ctrl-C
        while not stopped.is_set():
            wasyncore.loop(timeout=0.2, use_poll=True, map=channels, count=1)
            if len(channels) >= most:
                server.maintenance(time.time() + _LIMITS["channel_timeout"] - _IDLE_WHEN_FULL)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}/"
    finally:
        stopped.set()
        thread.join()
        server.task_dispatcher.shutdown()
        wasyncore.close_all(channels)
