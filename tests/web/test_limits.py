import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.parse import urlencode, urlsplit

import httpx
import psutil
import pytest

from tests.samples import run
from tests.web.serving import RUNAWAY, ask, column, serving, workers

pytestmark = pytest.mark.slow

ONE = "SELECT (1 AS ?n) {}"


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


@contextmanager
def running_away(url, worker):
    """A runaway query is under way in the worker for as long as this block, and its connection, last."""
    used, address = worker.cpu_times().user, urlsplit(str(url))
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"GET /sparql?{urlencode({'query': RUNAWAY})} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert eventually(lambda: worker.cpu_times().user > used + 0.1)
        yield


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_runaway_is_killed_at_the_time_limit(store):
    with serving(store, query_timeout=2) as client, ThreadPoolExecutor() as threads:
        runaway = threads.submit(ask, client, RUNAWAY)
        assert eventually(lambda: workers(store))
        (worker,) = workers(store)
        assert runaway.result().status_code == 504
        assert "--query-timeout" in runaway.result().text
        assert has_ended(worker)


def test_a_query_waits_for_a_worker_only_so_long(store):
    with serving(store, query_timeout=1, workers=1) as client, ThreadPoolExecutor(6) as threads:
        assert {each.status_code for each in threads.map(ask, [client] * 6, [RUNAWAY] * 6)} == {503, 504}


def test_others_go_on_beside_a_runaway_which_ends_when_its_client_leaves(store):
    with serving(store, query_timeout=600) as client:
        ask(client, ONE)
        (worker,) = workers(store)
        with running_away(client.base_url, worker):
            assert column(ask(client, ONE)) == ["1"]
            assert client.post("/api/parse", json={"recipe": "Hummus"}).status_code == 200
            assert not has_ended(worker)
        assert eventually(lambda: has_ended(worker))
    assert workers(store) == []


@pytest.mark.parametrize("order", ["ORDER BY ?a", ""], ids=["in the worker", "in the answer"])
def test_a_query_is_killed_at_the_memory_limit(store, order):
    with serving(store, query_memory=128, query_timeout=600) as client:
        response = ask(client, f'SELECT * {{ ?a ?b ?c . ?d ?e ?f BIND ("{"x" * 2000}" AS ?long) }} {order}')
        assert (response.status_code, "--query-memory" in response.text) == (507, True)
        assert column(ask(client, ONE)) == ["1"]


def test_a_worker_that_dies_harms_nothing_else(store):
    with serving(store) as client:
        assert ask(client, "ASK " + "{" * 100_000 + "}" * 100_000).status_code in (400, 500)
        assert column(ask(client, ONE)) == ["1"]
        (worker,) = workers(store)
        worker.kill()
        assert eventually(lambda: has_ended(worker) and (not worker.is_running() or worker.num_threads() == 1))
        assert column(ask(client, ONE)) == ["1"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_the_command_serves_on_loopback_and_leaves_nothing_behind(store, tmp_path_factory, stop):
    scratch = tmp_path_factory.mktemp("scratch")
    command = [sys.executable, "-m", "kg.cli", "--store", store, "serve", "--port", "0", "--writable"]
    environment = os.environ | {"TMPDIR": str(scratch), "COOKGRAPH_SERVE_TOKEN": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--query-timeout", "600"], env=environment, **pipes) as server:
        try:
            url, _, token = server.stdout.readline().split()[1].partition("#token=")
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
                assert (
                    client.post("/api/feedback", json={}, headers={"Authorization": f"Bearer {token}"}).status_code
                    == 422
                )
                assert column(ask(client, ONE)) == ["1"]
            (worker,) = workers(store, server.pid)
            with running_away(url, worker):
                server.send_signal(stop)
                assert server.wait(120) == (0 if stop == signal.SIGINT else -stop)
            assert eventually(lambda: has_ended(worker))
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()
    assert list(scratch.iterdir()) == []


def test_the_command_explains_what_it_cannot_do(store, monkeypatch):
    def refusal(*words):
        result = run(store, "serve", *words)
        assert result.exit_code == 1
        return result.stderr

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refusal("--port", str(taken.getsockname()[1]))
    assert "not an origin" in refusal("--port", "0", "--allow-origin", "example.org")
    assert "not a host" in refusal("--port", "0", "--allow-host", "https://example.org/")
    monkeypatch.setenv("COOKGRAPH_SERVE_TOKEN", "short")
    assert "16 or more" in refusal("--port", "0", "--writable")
