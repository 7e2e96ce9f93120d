"""Parsing batches of recipes in other processes: on this machine's cores, or on a Dask cluster."""

import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.errors import CookgraphError, MissingExtraError
from kg.flow.graph import Flow
from kg.ingest.admission import Admitted
from kg.recipe import Recipe
from kg.store.flow_reader import StoredFlow
from kg.store.flow_writer import RecipeRdf, flow_to_rdf
from kg.workspace import FOODON_FILE, Workspace, load_knowledge

if TYPE_CHECKING:
    from kg.flow.parser import FlowParser

Submit = Callable[[Sequence[Admitted]], "Future[list[RecipeRdf]]"]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class _Kit:
    """A store's knowledge by value, since a worker may be on another machine."""

    base: str
    version: str
    foodon: bytes | None
    lexicon_files: tuple[bytes, ...]
    corrections: tuple[tuple[str, str | None], ...]

    @classmethod
    def of(cls, workspace: Workspace) -> "_Kit":
        knowledge = workspace.knowledge
        return cls(
            workspace.base,
            knowledge.version,
            (workspace.folder / FOODON_FILE).read_bytes() if knowledge.foodon else None,
            tuple(path.read_bytes() for path in workspace.lexicon_files),
            tuple(knowledge.corrections.items()),
        )


def to_rdf(batch: Sequence[Admitted], parser: "FlowParser", base: str) -> list[RecipeRdf]:
    """Parse the recipes of a batch and state their flows."""
    parsed = parser.parse([admitted.item for admitted in batch if isinstance(admitted.item, Recipe)])

    def stated(admitted: Admitted) -> RecipeRdf:
        match admitted.item:
            case StoredFlow(flow=flow, given=given, origins=origins):
                return flow_to_rdf(flow, admitted.identity, base, given=given, origins=origins)
            case Flow() as flow:
                return flow_to_rdf(flow, admitted.identity, base, given=True)
        return flow_to_rdf(next(parsed), admitted.identity, base)

    return [stated(admitted) for admitted in batch]


@contextmanager
def local_workers(workspace: Workspace, count: int) -> Iterator[tuple[Submit, int]]:
    """A way to hand out batches to `count` processes, and that count."""
    # Unlike multiprocessing's, loky's processes inherit no lock or database, and need no guard in the user's script.
    from loky import ProcessPoolExecutor

    kit = _Kit.of(workspace)
    pool = ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        yield lambda batch: pool.submit(_work, kit, batch), count
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def dask_workers(workspace: Workspace, address: str) -> Iterator[tuple[Submit, int]]:
    """A way to hand out batches to a Dask cluster, and how many it can parse at once."""
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError.needed("dask", "Parsing on a cluster") from None
    try:
        client: Any = Client(address, timeout=20, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CookgraphError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        # Not scattered: the scheduler keeps a task's arguments, so it can run it again when a worker dies.
        kit, pool = _Kit.of(workspace), client.get_executor(pure=False)
        yield lambda batch: pool.submit(_work, kit, batch), max(sum(client.nthreads().values()), 2)


_one_parse_at_a_time = threading.Lock()


def _work(kit: _Kit, batch: Sequence[Admitted]) -> list[RecipeRdf]:
    with _one_parse_at_a_time:  # A Dask worker may have several threads, and they share the parser.
        return to_rdf(batch, _parser(kit), kit.base)


@lru_cache(maxsize=1)
def _parser(kit: _Kit) -> "FlowParser":
    from kg.flow.parser import FlowParser

    with tempfile.TemporaryDirectory(prefix="cookgraph-", ignore_cleanup_errors=True) as name:
        index, files = (
            Path(name, FOODON_FILE),
            {Path(name, f"{n}.ttl"): text for n, text in enumerate(kit.lexicon_files)},
        )
        for path, content in (files | ({index: kit.foodon} if kit.foodon else {})).items():
            path.write_bytes(content)
        knowledge = load_knowledge(index, files, dict(kit.corrections))
    if knowledge.version != kit.version:
        raise CookgraphError("A worker has another lexicon than this process. Install the same cookgraph on both.")
    return FlowParser(knowledge)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
