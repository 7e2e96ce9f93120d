"""Runs each SPARQL query in a worker process, and kills the one that goes past a limit.

pebble's pool would not do. It starts all its workers at once, a busy one outlives a server that is killed, and it does
not tell which process runs a job, which the memory limit needs.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, cast

import psutil
from starlette.exceptions import HTTPException

from kg.web.options import QueryLimits
from kg.web.worker import ProtocolRequest, QueryJob, WorkerReply

_WATCH_SECONDS = 0.05
_MEGABYTE = 1 << 20


class _WorkerProcess:
    """The server's end of one `kg.web.worker`."""

    def __init__(self, location: str) -> None:
        # It finds modules where this process does, and (-P) not in whatever folder the server was started in.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kg.web.worker", location],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._jobs = cast(IO[bytes], self._process.stdin)
        self._replies: SimpleQueue[WorkerReply | None] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as lines, suppress(ValueError):  # A kill may cut a line short.
            for line in lines:
                self._replies.put(WorkerReply(*json.loads(line)))
        self._replies.put(None)

    def run(self, job: QueryJob, watch: Callable[[], None]) -> WorkerReply:
        """Return the reply to a job. `watch` is called while it runs, and raises to give up."""
        with suppress(OSError):  # A worker that has died is noticed below.
            self._jobs.write(json.dumps(job).encode() + b"\n")
            self._jobs.flush()
        while True:
            try:
                reply = self._replies.get(timeout=_WATCH_SECONDS)
            except Empty:
                watch()
                continue
            if reply is None:
                raise HTTPException(500, "The query ended the process that ran it. It may be nested too deeply.")
            return reply

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory(self) -> int:
        """Resident bytes. Children count, since on Windows a virtual environment's python is only a launcher."""
        try:
            process = psutil.Process(self._process.pid)
            family = [process, *process.children()] if os.name == "nt" else [process]
            return sum(each.memory_info().rss for each in family)
        except psutil.Error:
            return 0

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._jobs.close()


class QueryPool:
    """Runs queries in worker processes, which start on need and are used again until one has to be killed."""

    def __init__(self, location: str, limits: QueryLimits) -> None:
        self._location = location
        self._limits = limits
        self._threads = ThreadPoolExecutor(limits.workers, "sparql")
        self._idle: list[_WorkerProcess] = []
        self._stopped = False

    async def answer(
        self, request: ProtocolRequest, client_left: Callable[[], Awaitable[bool]]
    ) -> tuple[IO[bytes], str]:
        """Return the whole answer as a file that is gone once closed, and its media type; or raise `HTTPException`.

        Nothing is sent before the query has ended, so that a status of 200 always comes with all the rows.
        """
        unwanted, give_up_at = threading.Event(), time.monotonic() + self._limits.seconds
        work = self._threads.submit(self._answer, request, unwanted)
        done = asyncio.wrap_future(work)
        try:
            while not (await asyncio.wait([done], timeout=0.25))[0]:
                if await client_left():
                    raise HTTPException(408, "The client has gone.")
                if time.monotonic() > give_up_at and work.cancel():
                    raise HTTPException(503, "All workers are busy with other queries.", {"Retry-After": "5"})
            return done.result()
        finally:
            unwanted.set()
            done.cancel()

    def stop(self) -> None:
        """Make every query fail, from now on."""
        self._stopped = True

    def close(self) -> None:
        """End every query and worker."""
        self.stop()
        self._threads.shutdown()
        while self._idle:
            self._idle.pop().kill()

    def _answer(self, request: ProtocolRequest, unwanted: threading.Event) -> tuple[IO[bytes], str]:
        handle, name = tempfile.mkstemp(prefix="cookgraph-answer-")
        os.close(handle)
        try:
            reply = self._run(QueryJob(request, name, self._limits.seconds), unwanted)
            if reply.status != 200:
                raise HTTPException(reply.status, reply.text)
            # Windows cannot delete an open file, but has a flag to do so on closing.
            flags = os.O_RDONLY | getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
            return os.fdopen(os.open(name, flags), "rb"), reply.text
        finally:
            with suppress(OSError):
                Path(name).unlink()

    def _run(self, job: QueryJob, unwanted: threading.Event) -> WorkerReply:
        worker, limits = self._take(), self._limits
        deadline = time.monotonic() + limits.seconds

        def watch() -> None:
            if self._stopped or unwanted.is_set():
                raise HTTPException(503, "The query was stopped.")
            if time.monotonic() > deadline:
                raise HTTPException(504, f"The query was stopped after {limits.seconds:g} seconds (--query-timeout).")
            if worker.memory + Path(job.file).stat().st_size > limits.megabytes * _MEGABYTE:
                raise HTTPException(507, f"The query was stopped at {limits.megabytes:,} MB (--query-memory).")

        try:
            reply = worker.run(job, watch)
        except BaseException:
            worker.kill()
            raise
        # Memory that a large query leaves behind would count against the next one.
        if worker.memory > limits.megabytes * _MEGABYTE / 2:
            worker.kill()
        else:
            self._idle.append(worker)
        return reply

    def _take(self) -> _WorkerProcess:
        if self._stopped:
            raise HTTPException(503, "The server is shutting down.")
        with suppress(IndexError):
            while not (worker := self._idle.pop()).is_alive:
                worker.kill()
            return worker
        return _WorkerProcess(self._location)
