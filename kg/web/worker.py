"""A process that answers SPARQL queries, one at a time. Oxigraph cannot interrupt one, but a process can be killed.

It reads a `QueryJob` a line on standard input, writes the answer to the job's file, and prints a status and a text.
"""

import faulthandler
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from kg.api.endpoint import ForbiddenQueryError, ReadOnlyEndpoint
from kg.core import CookgraphError, InputError
from kg.web.negotiation import GRAPHS, NONE_ACCEPTED, TABLES, choose

_GRACE_SECONDS = 5


class QueryJob(NamedTuple):
    """A request of the SPARQL protocol. The pool adds where to put its answer, and how long it may take."""

    sparql: str
    accept: str | None
    default_graphs: list[str]
    named_graphs: list[str]
    file: str = ""
    seconds: float = 0


def answer(endpoint: ReadOnlyEndpoint, job: QueryJob) -> tuple[int, str]:
    """Write a query's whole answer to the job's file. Return status 200 and its media type, or what went wrong."""
    try:
        result = endpoint.query(job.sparql, job.default_graphs, job.named_graphs)
        offers = GRAPHS if result.is_graph else TABLES
        if not (media_type := choose(job.accept, offers)):
            return 406, NONE_ACCEPTED + ", ".join(offers)
        with Path(job.file).open("r+b") as file:
            result.write(file, offers[media_type])
    except InputError as error:
        return 403 if isinstance(error, ForbiddenQueryError) else 400, str(error)
    except (CookgraphError, OSError, RuntimeError, ValueError) as error:
        return 500, f"The query failed: {error}"
    return 200, media_type


def _listen(jobs: "SimpleQueue[QueryJob]") -> None:
    """Queue the jobs on standard input. It ends when the server does, and this process then ends, even in a query."""
    job = None
    try:
        for line in sys.stdin:
            jobs.put(job := QueryJob(*json.loads(line)))
    finally:
        if job:
            with suppress(OSError):
                Path(job.file).unlink()
        os._exit(0)


def main(location: str) -> None:
    """Answer until the server goes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the server's to handle.
    endpoint = ReadOnlyEndpoint(location)
    jobs: SimpleQueue[QueryJob] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while job := jobs.get():
        # For an orphan whose query holds the GIL, so that `_listen` cannot run. This timer needs none.
        faulthandler.dump_traceback_later(job.seconds + _GRACE_SECONDS, exit=True)
        reply = answer(endpoint, job)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
