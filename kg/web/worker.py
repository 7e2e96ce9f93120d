"""A process that answers SPARQL queries, one at a time. Oxigraph cannot interrupt one, but a process can be killed.

It reads a `Job` a line on standard input, writes the answer to the job's file, and prints a `Reply`.
"""

import faulthandler
import json
import os
import re
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NamedTuple, cast

from pyoxigraph import NamedNode, QueryBoolean, QueryResultsFormat, QuerySolutions

from kg.core.errors import CookgraphError, InputError
from kg.linked.answer import write_triples
from kg.store.embedded import EmbeddedStore
from kg.store.interface import Dataset, Result, Store
from kg.store.location import locate
from kg.store.sparql import with_prefixes
from kg.web.negotiation import GRAPHS, TABLES, choose, none_accepted
from kg.web.screening import ForbiddenQueryError, screen

_GRACE_SECONDS = 5


class Question(NamedTuple):
    """A request of the SPARQL protocol."""

    sparql: str
    accept: str | None
    default_graphs: list[str]
    named_graphs: list[str]


class Job(NamedTuple):
    """A question, where to put its answer, and how long it may take."""

    question: Question
    file: str
    seconds: float


class Reply(NamedTuple):
    """An HTTP status, with the answer's media type for 200, and otherwise what went wrong."""

    status: int
    text: str


def answer(store: Store, job: Job) -> Reply:
    """Screen a query, run it, and write its whole answer."""
    question = job.question
    try:
        sparql = with_prefixes(question.sparql)
        screen(sparql, for_another_engine=not isinstance(store, EmbeddedStore))
        store.catch_up()
        result = store.query(sparql, _dataset(question))
        offers = TABLES if isinstance(result, QuerySolutions | QueryBoolean) else GRAPHS
        if not (media_type := choose(question.accept, offers)):
            return Reply(406, none_accepted(offers))
        with Path(job.file).open("r+b") as file:
            _write(result, file, media_type)
    except InputError as error:
        return Reply(403 if isinstance(error, ForbiddenQueryError) else 400, str(error))
    except (CookgraphError, OSError, RuntimeError, ValueError) as error:
        return Reply(500, f"The query failed: {error}")
    return Reply(200, media_type)


def _dataset(question: Question) -> Dataset | None:
    try:
        dataset = Dataset([*map(NamedNode, question.default_graphs)], [*map(NamedNode, question.named_graphs)])
    except ValueError as error:
        raise InputError(f"default-graph-uri and named-graph-uri must be absolute IRIs: {error}") from None
    return dataset if any(dataset) else None


def _write(result: Result, file: IO[bytes], media_type: str) -> None:
    if not isinstance(result, QuerySolutions | QueryBoolean):
        write_triples(result, file, GRAPHS[media_type])
    elif TABLES[media_type] == QueryResultsFormat.XML:
        result.serialize(cast(IO[bytes], _XmlFile(file)), QueryResultsFormat.XML)
    else:
        result.serialize(file, TABLES[media_type])


class _XmlFile:
    """XML 1.0 cannot hold most control characters, and one of them in a title would spoil a whole answer."""

    _FORBIDDEN = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, data: bytes) -> int:
        self._file.write(self._FORBIDDEN.sub("\ufffd".encode(), data))
        return len(data)


def _listen(jobs: "SimpleQueue[Job]") -> None:
    """Standard input ends when the server does, however it does. This process then ends too, even within a query."""
    job = None
    try:
        for line in sys.stdin:
            question, file, seconds = json.loads(line)
            jobs.put(job := Job(Question(*question), file, seconds))
    finally:
        if job:
            with suppress(OSError):
                Path(job.file).unlink()
        os._exit(0)


def main(location: str) -> None:
    """Answer until the server goes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the server's to handle.
    store, _ = locate(location)
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while job := jobs.get():
        # For an orphan whose query holds the GIL, so that `_listen` cannot run. This timer needs none.
        faulthandler.dump_traceback_later(job.seconds + _GRACE_SECONDS, exit=True)
        reply = answer(store, job)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
