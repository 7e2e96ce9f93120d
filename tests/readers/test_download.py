import gzip
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kg.core.errors import InputError
from kg.readers import read
from kg.readers.sources import fetch

TOAST = b"## Ingredients\n- bread\n## Steps\n1. Toast it. ![](toast.jpg)\n"
ANSWERS = {
    "/book/Plain%20toast.md": (200, {}, TOAST),
    "/moved": (302, {"Location": "/book/Plain%20toast.md"}, b""),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(TOAST)),
    "/swelling": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(100_000))),
    "/declared": (200, {"Content-Length": "5000"}, b""),
    "/undeclared": (200, {}, bytes(5000)),
    "/cut": (200, {"Content-Length": "500"}, b"short"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/silent":
            self.server.closing.wait()
            return
        status, headers, body = ANSWERS.get(self.path, (200 if self.path == "/trickle" else 404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)
            while self.path == "/trickle" and not self.server.closing.wait(0.02):
                self.wfile.write(b"x")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.closing.set()
        server.shutdown()


def test_a_url_is_read_like_a_file(site):
    lost, recipe = read([f"{site}/lost", f"{site}/book/Plain%20toast.md"])
    assert "404 Not Found" in lost.reason
    assert (recipe.title, recipe.file) == ("Plain toast", f"{site}/book/Plain%20toast.md")
    assert recipe.step_images == ((0, f"{site}/book/toast.jpg"),)


@pytest.mark.parametrize("path", ["/moved", "/packed"])
def test_redirects_and_compression(site, path):
    with fetch(site + path) as body:
        assert body.read() == TOAST


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/declared", "over the limit of 1,000 bytes"),
        ("/undeclared", "over the limit of 1,000 bytes"),
        ("/swelling", "over the limit of 1,000 bytes"),
        ("/loop", "redirects"),
        ("/cut", "the download failed"),
    ],
)
def test_failures_name_their_cause(site, path, reason):
    with pytest.raises(InputError, match=reason), fetch(site + path, max_bytes=1000):
        pass


@pytest.mark.parametrize("path", ["/silent", "/trickle"])
def test_a_slow_server_times_out(site, path):
    with pytest.raises(InputError, match="timed out"), fetch(site + path, timeout=0.3):
        pass
