"""Runs each SPARQL query in a worker process, and kills the one that goes past a limit.

pebble's pool would not do. It starts all its workers at once, a busy one outlives a server that is killed, and it does
not tell which process runs a job, which the memory limit needs.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import IO

import psutil
from starlette.exceptions import HTTPException

from kg.web.guards import QueryLimits
from kg.web.worker import QueryJob

_WATCH_SECONDS = 0.05
_MEGABYTE = 1 << 20


class QueryPool:
    """Runs queries in worker processes, which start on need and are used again until one has to be killed."""

    def __init__(self, location: str, limits: QueryLimits) -> None:
        self._location, self._limits = location, limits
        self._slots = asyncio.Semaphore(limits.workers)
        self._threads = ThreadPoolExecutor(limits.workers, "sparql")
        self._idle: list[psutil.Popen] = []
        self.is_stopped = False
        """Once it is set, every query fails."""

    async def answer(self, job: QueryJob, client_left: Callable[[], Awaitable[bool]]) -> tuple[IO[bytes], str]:
        """Return the whole answer as a file that is gone once closed, and its media type; or raise `HTTPException`.

        Nothing is sent before the query has ended, so that a status of 200 always comes with all the rows.
        """
        handle, name = tempfile.mkstemp(prefix="cookgraph-answer-")
        os.close(handle)
        try:
            status, text = await self._run(job._replace(file=name, seconds=self._limits.seconds), client_left)
            if status != 200:
                raise HTTPException(status, text)
            # Windows cannot delete an open file, but has a flag to do so on closing.
            flags = os.O_RDONLY | getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
            return os.fdopen(os.open(name, flags), "rb"), text
        finally:
            with suppress(OSError):
                Path(name).unlink()

    def close(self) -> None:
        """End every query and worker."""
        self.is_stopped = True
        while self._idle:
            _kill(self._idle.pop())

    async def _run(self, job: QueryJob, client_left: Callable[[], Awaitable[bool]]) -> tuple[int, str]:
        try:
            await asyncio.wait_for(self._slots.acquire(), job.seconds)
        except TimeoutError:
            raise HTTPException(503, "All workers are busy with other queries.", {"Retry-After": "5"}) from None
        worker, megabytes, is_reusable = None, self._limits.megabytes, False
        try:
            worker, deadline = self._take(), time.monotonic() + job.seconds
            reply = asyncio.wrap_future(self._threads.submit(_exchange, worker, job))
            while not (await asyncio.wait([reply], timeout=_WATCH_SECONDS))[0]:
                if self.is_stopped or await client_left():
                    return 503, "The query was stopped."
                if time.monotonic() > deadline:
                    return 504, f"The query was stopped after {job.seconds:g} seconds (--query-timeout)."
                if _memory(worker) + Path(job.file).stat().st_size > megabytes * _MEGABYTE:
                    return 507, f"The query was stopped at {megabytes:,} MB (--query-memory)."
            # Memory that a large query leaves behind would count against the next one.
            is_reusable = reply.result()[0] != 500 and _memory(worker) < megabytes * _MEGABYTE / 2
            return reply.result()
        finally:
            self._slots.release()
            if worker:
                (self._idle.append if is_reusable and not self.is_stopped else _kill)(worker)

    def _take(self) -> psutil.Popen:
        if self.is_stopped:
            raise HTTPException(503, "The server is shutting down.")
        while self._idle:
            if (worker := self._idle.pop()).poll() is None:
                return worker
            _kill(worker)
        # It finds modules where this process does, and (-P) not in whatever folder the server was started in.
        command = [sys.executable, "-P", "-m", "kg.web.worker", self._location]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        return psutil.Popen(command, stdin=PIPE, stdout=PIPE, env=environment)


def _exchange(worker: psutil.Popen, job: QueryJob) -> tuple[int, str]:
    try:
        worker.stdin.write(json.dumps(job).encode() + b"\n")
        worker.stdin.flush()
        status, text = json.loads(worker.stdout.readline())
    except (OSError, ValueError):
        return 500, "The query ended the process that ran it. It may be nested too deeply."
    return status, text


def _memory(worker: psutil.Popen) -> int:
    """Resident bytes. Children count, since on Windows a virtual environment's python is only a launcher."""
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (worker, *(worker.children() if os.name == "nt" else ())))
    return 0


def _kill(worker: psutil.Popen) -> None:
    with suppress(OSError), worker, suppress(psutil.Error):  # Leaving it closes its pipes, and waits for it.
        worker.kill()
