"""Runs work on batches of recipes in other processes: on this machine's cores, or on a Dask cluster."""

import logging
import os
import signal
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from kg.core import CookgraphError, MissingExtraError
from kg.core.process import claim_process
from kg.foods.knowledge import Knowledge
from kg.store.folder import FOODON_FILE
from kg.workspace.reader import WorkspaceReader, load_knowledge

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"), "1")
_AHEAD = 6
"""Batches in hand for each process: enough to keep it busy while the store is being written to."""
_RESTARTS = 3

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True)
class KnowledgeSnapshot:
    """A store's knowledge by value, since a worker may be on another machine."""

    version: str
    foodon: bytes | None
    lexicon_files: tuple[bytes, ...]
    corrections: tuple[tuple[str, str | None], ...]

    @classmethod
    def of(cls, workspace: WorkspaceReader) -> "KnowledgeSnapshot":
        """Pack the knowledge that a workspace has now."""
        knowledge = workspace.knowledge
        foodon = (workspace.folder / FOODON_FILE).read_bytes() if knowledge.foodon else None
        files = tuple(path.read_bytes() for path in workspace.lexicon_files)
        return cls(knowledge.version, foodon, files, tuple(knowledge.corrections.items()))

    @lru_cache(maxsize=1)  # noqa: B019 - a worker keeps its knowledge
    def load(self) -> Knowledge:
        """Return the knowledge. It is loaded once in a process."""
        with tempfile.TemporaryDirectory(prefix="cookgraph-", ignore_cleanup_errors=True) as name:
            index = Path(name, FOODON_FILE)
            files = {Path(name, f"{number}.ttl"): text for number, text in enumerate(self.lexicon_files)}
            for path, content in (files | ({index: self.foodon} if self.foodon else {})).items():
                path.write_bytes(content)
            knowledge = load_knowledge(index, files, dict(self.corrections))
        if knowledge.version != self.version:
            raise CookgraphError("A worker has another lexicon than this process. Install the same cookgraph on both.")
        return knowledge


class WorkerPool:
    """Processes, of which `width` work at once. `start` gives an executor, and a new one after a process has died."""

    def __init__(self, start: Callable[[], Executor], width: int) -> None:
        self._start, self._width = start, width
        self._executor = start()
        self._restarts = 0

    def map(self, work: Callable[[_Batch], _Result], batches: Iterable[_Batch]) -> Iterator[tuple[_Batch, _Result]]:
        """Yield each batch with its result, in order. Unlike an executor's `map`, it reads only a few ahead."""
        running: deque[tuple[_Batch, Executor, Future[_Result]]] = deque()

        def submitted(batch: _Batch) -> tuple[_Batch, Executor, Future[_Result]]:
            try:
                return batch, self._executor, self._executor.submit(work, batch)
            except BrokenExecutor:
                self._restart()
                return submitted(batch)

        def oldest() -> tuple[_Batch, _Result]:
            while isinstance(running[0][2].exception(), BrokenExecutor):
                if (broken := running[0][1]) is self._executor:
                    self._restart()
                for n, (batch, executor, future) in enumerate(list(running)):
                    if executor is broken and future.exception():
                        running[n] = submitted(batch)
            batch, _, future = running.popleft()
            return batch, future.result()

        for batch in batches:
            running.append(submitted(batch))
            while running and (len(running) > _AHEAD * self._width or running[0][2].done()):
                yield oldest()
        while running:
            yield oldest()

    def _restart(self) -> None:
        if self._restarts == _RESTARTS:
            raise CookgraphError(
                "Worker processes keep dying, perhaps for lack of memory. What was done so far is kept: "
                "run the same command again to go on, with fewer --workers."
            )
        _log.warning("A worker process died. Its work is being done again.")
        self._restarts += 1
        self._executor = self._start()


@contextmanager
def local_pool(count: int | None) -> Iterator[WorkerPool]:
    """Start processes on this machine; by default, one for each core."""
    # Unlike multiprocessing's, loky's processes inherit no lock or database, and need no guard in the user's script.
    from loky import ProcessPoolExecutor, cpu_count

    count = count or cpu_count()
    with ExitStack() as executors:

        def start() -> Executor:
            executor: Any = ProcessPoolExecutor(count, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD)
            executors.callback(executor.shutdown, kill_workers=True)
            return cast(Executor, executor)

        yield WorkerPool(start, count)


@contextmanager
def worker_pool(count: int | None, dask: str | None) -> Iterator[WorkerPool]:
    """Use the Dask scheduler at an address if one is given, and otherwise local processes."""
    if not dask:
        with local_pool(count) as pool:
            yield pool
        return
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError.needed("dask", "Parsing on a cluster") from None
    try:
        client: Any = Client(dask, timeout=20, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CookgraphError(f"Cannot reach a Dask scheduler at {dask}: {error}") from None
    with client:
        # Nothing is scattered: the scheduler keeps a task's arguments, so it can run it again when a worker dies.
        yield WorkerPool(partial(client.get_executor, pure=False), max(sum(client.nthreads().values()), 2))


def _start(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    claim_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
