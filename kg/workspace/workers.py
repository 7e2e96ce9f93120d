"""Work on batches of recipes in other processes: on this machine's cores, or on a Dask cluster."""

import os
import signal
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from kg.core.errors import CookgraphError, MissingExtraError
from kg.core.process import claim_process
from kg.foods.knowledge import Knowledge
from kg.workspace.workspace import FOODON_FILE, Workspace, load_knowledge

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"), "1")
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
"""Otherwise glibc hands each large array back to the system, and every page of the next one is a fault."""
_AHEAD = 6
"""Batches in hand for each process: enough to keep it busy while the store is being written to."""


@dataclass(frozen=True)
class Kit:
    """A store's knowledge by value, since a worker may be on another machine."""

    version: str
    foodon: bytes | None
    lexicon_files: tuple[bytes, ...]
    corrections: tuple[tuple[str, str | None], ...]

    @classmethod
    def of(cls, workspace: Workspace) -> "Kit":
        """Pack the knowledge that a workspace has now."""
        knowledge = workspace.knowledge
        return cls(
            knowledge.version,
            (workspace.folder / FOODON_FILE).read_bytes() if knowledge.foodon else None,
            tuple(path.read_bytes() for path in workspace.lexicon_files),
            tuple(knowledge.corrections.items()),
        )


@lru_cache(maxsize=1)
def unpacked(kit: Kit) -> Knowledge:
    """The knowledge in a kit, loaded once a process."""
    with tempfile.TemporaryDirectory(prefix="cookgraph-", ignore_cleanup_errors=True) as name:
        index = Path(name, FOODON_FILE)
        files = {Path(name, f"{number}.ttl"): text for number, text in enumerate(kit.lexicon_files)}
        for path, content in (files | ({index: kit.foodon} if kit.foodon else {})).items():
            path.write_bytes(content)
        knowledge = load_knowledge(index, files, dict(kit.corrections))
    if knowledge.version != kit.version:
        raise CookgraphError("A worker has another lexicon than this process. Install the same cookgraph on both.")
    return knowledge


@dataclass(frozen=True)
class Pool:
    """Processes, of which `width` work at once."""

    executor: Executor
    width: int

    def map(self, work: Callable[[_Batch], _Result], batches: Iterable[_Batch]) -> Iterator[tuple[_Batch, _Result]]:
        """Each batch with its result, in order. Unlike an executor's `map`, it takes only a few batches ahead."""
        running: deque[tuple[_Batch, Future[_Result]]] = deque()
        try:
            for batch in batches:
                running.append((batch, self.executor.submit(work, batch)))
                while running and (len(running) > _AHEAD * self.width or running[0][1].done()):
                    done, future = running.popleft()
                    yield done, future.result()
            while running:
                done, future = running.popleft()
                yield done, future.result()
        except BrokenExecutor:
            raise CookgraphError(
                "A worker process died, perhaps for lack of memory. What was stored so far is kept: "
                "run the same command again to go on, with fewer --workers if it happens again."
            ) from None


@contextmanager
def local_pool(count: int | None) -> Iterator[Pool]:
    """So many processes on this machine; by default, one for each core."""
    # Unlike multiprocessing's, loky's processes inherit no lock or database, and need no guard in the user's script.
    from loky import ProcessPoolExecutor, cpu_count

    count = count or cpu_count()
    executor = ProcessPoolExecutor(count, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD | _KEEP_MEMORY)
    try:
        yield Pool(executor, count)
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    """The workers of a Dask cluster."""
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError.needed("dask", "Parsing on a cluster") from None
    try:
        client: Any = Client(address, timeout=20, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CookgraphError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        # Nothing is scattered: the scheduler keeps a task's arguments, so it can run it again when a worker dies.
        yield Pool(client.get_executor(pure=False), max(sum(client.nthreads().values()), 2))


def _start(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    claim_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
