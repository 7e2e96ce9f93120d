"""A server that misbehaves gives an error or the whole answer, never less data."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pyoxigraph
import pytest

from kg import InputError, StoreError
from kg.store import endpoint, graphs
from kg.store.change import Change
from kg.store.remote import RemoteStore

NUMBERS = "SELECT ?n WHERE { VALUES ?n { " + " ".join(map(str, range(25))) + " } }"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.requests.append((self.path, self.headers.get("Authorization"), form))
        reply = {}
        if "query" in form:
            reply = json.loads(
                pyoxigraph.Store().query(form["query"][0]).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
            )
            reply["results"]["bindings"] = reply["results"]["bindings"][: self.server.cap]
        status, body = self.server.spoil(json.dumps(reply).encode())
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(endpoint, "_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.cap, server.spoil = [], None, lambda body: (200, body)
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


def test_a_silent_server_times_out(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COOKGRAPH_TIMEOUT", "1")
    monkeypatch.setattr(endpoint, "_PAUSES", ())
    released = threading.Event()
    server.spoil = lambda body: (released.wait(60), (200, body))[1]
    with pytest.raises(StoreError, match="timed out"):
        numbers(server, tmp_path)
    released.set()


def test_credentials_and_the_update_url_come_from_the_environment(server, tmp_path, monkeypatch):
    server.spoil = lambda body: (200, body) if server.requests[-1][1] else (401, b"")
    with pytest.raises(StoreError, match="COOKGRAPH_USER"):
        numbers(server, tmp_path)
    monkeypatch.setenv("COOKGRAPH_USER", "cook")
    monkeypatch.setenv("COOKGRAPH_PASSWORD", "salt")
    RemoteStore(server.url, tmp_path).apply(Change().clear(graphs.USER))
    monkeypatch.setenv("COOKGRAPH_UPDATE_URL", server.url + "/elsewhere")
    RemoteStore(server.url, tmp_path).apply(Change().clear(graphs.USER))
    sent = [request[:2] for request in server.requests[-2:]]
    assert sent == [("/update", "Basic Y29vazpzYWx0"), ("/query/elsewhere", "Basic Y29vazpzYWx0")]


def test_credentials_in_the_url_are_refused(server, tmp_path):
    with pytest.raises(InputError, match="not in its URL"):
        RemoteStore(server.url.replace("//", "//cook:salt@"), tmp_path)
