"""A server that misbehaves gives an error or the whole answer, never less data."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pyoxigraph
import pytest

from kg import InputError, StoreError
from kg.core.progress import silent
from kg.store import endpoint, graphs, remote
from kg.store.embedded import EmbeddedStore
from kg.store.interface import Change, RolledBackError
from kg.store.remote import RemoteStore

NUMBERS = "SELECT ?n WHERE { VALUES ?n { " + " ".join(map(str, range(25))) + " } }"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.requests.append((self.path, self.headers.get("Authorization"), form))
        reply = {}
        if "query" in form:
            reply = json.loads(
                self.server.graph.query(form["query"][0]).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
            )
            if "results" in reply:
                reply["results"]["bindings"] = reply["results"]["bindings"][: self.server.cap]
        status, body = self.server.spoil(json.dumps(reply).encode())
        if status == 200 and self.path != "/login" and "update" in form:
            self.server.graph.update(form["update"][0])
        self.send_response(status)
        self.send_header("Location", "/login")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(endpoint, "_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.cap, server.spoil = [], None, lambda body: (200, body)
        server.graph = pyoxigraph.Store()
        server.url = f"http://127.0.0.1:{server.server_port}/query"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def numbers(server, tmp_path):
    return sorted(int(row["n"].value) for row in RemoteStore(server.url, tmp_path).query(NUMBERS))


@pytest.mark.parametrize("cap", [5, 7, 25])
def test_a_silent_row_cap_is_paged_past(server, tmp_path, cap):
    server.cap = cap
    assert numbers(server, tmp_path) == list(range(25))


def test_a_cut_off_answer_is_an_error_after_bounded_retries(server, tmp_path):
    server.spoil = lambda body: (200, body[:-40])
    with pytest.raises(StoreError, match="cut off"):
        numbers(server, tmp_path)
    assert len(server.requests) == 3


def test_a_busy_server_is_tried_again(server, tmp_path):
    server.spoil = lambda body: (503, b"busy") if len(server.requests) < 3 else (200, body)
    assert len(numbers(server, tmp_path)) == 25


@pytest.mark.slow
def test_a_silent_server_times_out_and_is_not_asked_again(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COOKGRAPH_TIMEOUT", "1")
    released = threading.Event()
    server.spoil = lambda body: (released.wait(60), (200, body))[1]
    with pytest.raises(StoreError, match="timed out"):
        numbers(server, tmp_path)
    released.set()
    assert len(server.requests) == 1


def test_credentials_and_the_update_url_come_from_the_environment(server, tmp_path, monkeypatch):
    server.spoil = lambda body: (200, body) if server.requests[-1][1] else (401, b"")
    with pytest.raises(StoreError, match="COOKGRAPH_USER"):
        numbers(server, tmp_path)
    monkeypatch.setenv("COOKGRAPH_USER", "cook")
    monkeypatch.setenv("COOKGRAPH_PASSWORD", "salt")
    RemoteStore(server.url, tmp_path).apply(Change().clear(graphs.USER))
    monkeypatch.setenv("COOKGRAPH_UPDATE_URL", server.url + "/elsewhere")
    RemoteStore(server.url, tmp_path).apply(Change().clear(graphs.USER))
    sent = [request[:2] for request in server.requests if "update" in request[2]]
    assert sent == [("/update", "Basic Y29vazpzYWx0"), ("/query/elsewhere", "Basic Y29vazpzYWx0")]


def test_credentials_in_the_url_are_refused(server, tmp_path):
    with pytest.raises(InputError, match="not in its URL"):
        RemoteStore(server.url.replace("//", "//cook:salt@"), tmp_path)


def notes(count, text="note"):
    return Change().add_statements(graphs.USER, [f'<a:{n}> <a:says> "{text}" .' for n in range(count)])


def updates(server):
    return [form["update"][0] for *_, form in server.requests if "update" in form]


@pytest.mark.parametrize("status", [301, 302, 303, 307])
def test_a_redirect_is_an_error_and_is_not_followed(server, tmp_path, status):
    server.spoil = lambda body: (status, b"")
    with pytest.raises(StoreError, match="redirects to /login"):
        RemoteStore(server.url, tmp_path).apply(notes(1000))
    assert (len(server.requests), list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize(
    "change", [notes(2), Change().clear(graphs.USER), Change().forget(graphs.USER, [pyoxigraph.NamedNode("a:0")])]
)
def test_a_write_that_is_answered_but_not_made_is_an_error(server, tmp_path, monkeypatch, change):
    RemoteStore(server.url, tmp_path).apply(notes(1))
    monkeypatch.setenv("COOKGRAPH_UPDATE_URL", server.url.replace("/query", "/login"))
    with pytest.raises(StoreError, match="does not show it"):
        RemoteStore(server.url, tmp_path).apply(change)


def test_requests_are_bounded_and_a_change_that_is_cut_short_is_finished(server, tmp_path):
    server.spoil = lambda body: (200 if len(server.requests) < 2 else 503, body)
    with pytest.raises(StoreError, match="failed 3 times"):
        RemoteStore(server.url, tmp_path).apply(notes(3000, "long " * 20))
    assert 0 < len(server.graph) < 3000
    server.spoil = lambda body: (200, body)
    with RemoteStore(server.url, tmp_path).writing(silent):
        assert len(server.graph) == 3000
    assert max(map(len, updates(server))) <= remote.REQUEST_SIZE + 100


def test_a_replacement_that_fails_half_way_puts_the_old_graph_back(server, tmp_path):
    remote, staged = RemoteStore(server.url, tmp_path), EmbeddedStore(tmp_path / "staged")
    remote.apply(notes(3))
    before = set(server.graph)
    with staged.writing(silent):
        staged.apply(notes(5, "refused"))
    server.spoil = lambda body: (400 if "refused" in str(server.requests[-1][2].get("update")) else 200, body)
    with pytest.raises(RolledBackError):
        remote.replace_with(tmp_path / "staged")
    assert set(server.graph) == before
