"""Real SPARQL servers on loopback, for the tests that every kind of store must pass."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

OXIGRAPH = Path(sys.executable).with_name("oxigraph")
VIRTUOSO = shutil.which("virtuoso-t")
VIRTUOSO_ROW_CAP = 2000


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def _running(command, folder, url):
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        for _ in range(600):
            try:
                urllib.request.urlopen(f"{url}?query=ASK%7B%7D", timeout=5).close()
                break
            except OSError:
                assert server.poll() is None, (folder / "server.log").read_text()
                time.sleep(0.2)
        yield url
    finally:
        server.kill()
        server.wait()


@contextmanager
def oxigraph(folder):
    port = free_port()
    with _running([OXIGRAPH, "serve", "--bind", f"127.0.0.1:{port}"], folder, f"http://127.0.0.1:{port}/query") as url:
        yield url


@contextmanager
def virtuoso(folder):
    sql, http = free_port(), free_port()
    (folder / "virtuoso.ini").write_text(
        "[Database]\nDatabaseFile=v.db\nErrorLogFile=v.log\nTransactionFile=v.trx\nxa_persistent_file=v.pxa\n"
        f"[Parameters]\nServerPort=127.0.0.1:{sql}\nDisableUnixSocket=1\nCaseMode=2\n"
        # The limits in Debian's virtuoso.ini. Only the row cap is lower, so that a small store reaches it.
        "NumberOfBuffers=10000\nMaxDirtyBuffers=6000\nMaxMemPoolSize=200000000\nMaxQueryMem=2G\nVectorSize=1000\n"
        "MaxVectorSize=1000000\nAdjustVectorSize=0\nThreadsPerQuery=4\nAsyncQueueMaxThreads=10\n"
        f"[HTTPServer]\nServerPort=127.0.0.1:{http}\nServerThreads=10\nHTTPThreadSize=280000\nCharset=UTF-8\n"
        f"[SPARQL]\nResultSetMaxRows={VIRTUOSO_ROW_CAP}\nMaxQueryCostEstimationTime=400\nMaxQueryExecutionTime=60\n"
    )
    with _running([VIRTUOSO, "+foreground"], folder, f"http://127.0.0.1:{http}/sparql") as url:
        grant = ["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", 'exec=GRANT SPARQL_UPDATE TO "SPARQL";']
        subprocess.run(grant, check=True, capture_output=True)
        yield url
