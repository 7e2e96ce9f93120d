"""Servers on loopback, and the recipes that the web tests share."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import httpx
import psutil
import uvicorn

from kg import CookGraph

TOKEN = "a-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
MARKUP = "</title></script><img src=x onerror=alert(1)><script>alert(2)</script>\"'&amp; ${x}"
HOSTILE = {
    "id": "hostile",
    "title": f"{MARKUP} \x1b[31m{'W' * 150}",
    "description": "<b>bold</b>",
    "url": 'https://example.org/"><script>alert(3)</script>',
    "ingredients": ["1 cup milk <svg onload=alert(4)>", "1 zorblat", "salt and pepper"],
    "steps": ["Boil the milk and the zorblat. <iframe src=javascript:alert(5)></iframe>", "Season with salt."],
}
RICE = {"id": "rice", "title": "Plain Rice", "ingredients": ["1 cup rice", "1 tbsp butter"]}
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


def dinners():
    """240 recipes that state their servings and times."""
    mains = ("chicken", "beef", "pork", "tofu", "chickpeas", "shrimp")
    vegetables = ("spinach", "eggplant", "leeks", "carrots", "mushrooms", "broccoli", "zucchini", "cabbage")
    starches = {"Skillet": "rice", "Soup": "barley", "Salad": "couscous", "Bake": "macaroni", "Stew": "lentils"}
    for n, (main, vegetable, (dish, starch)) in enumerate(product(mains, vegetables, starches.items())):
        fat, minutes = ("butter", "olive oil")[n % 2], 10 + n % 7 * 10
        steps = [
            f"Boil the {starch} for {minutes} minutes.",
            f"Fry the {main} in the {fat} for 5 minutes.",
            f"Add the {vegetable} and cook for 3 minutes.",
            f"Serve with the {starch}.",
        ]
        yield {
            "title": f"{main} and {vegetable} {dish}".title(),
            "servings": 4,
            "total_minutes": minutes + 5,
            "ingredients": [f"1 lb {main}", f"8 oz {vegetable}", f"1 cup {starch}", f"2 tablespoons {fat}"],
            "steps": steps,
        }


@contextmanager
def serving(store, **options):
    """A client of the store's app, which runs under uvicorn on a thread."""
    with CookGraph(store) as graph:
        app = graph.web_app(**options)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def counting_endpoint():
    """The URL of a mock endpoint, and the list of the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            body = b'{"head": {"vars": []}, "results": {"bindings": [{}]}}'
            self.send_response(200)
            self.send_header("Content-Type", "application/sparql-results+json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.do_POST()

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sparql", requests
        finally:
            server.shutdown()


def ask(client, query, accept="application/sparql-results+json", **options):
    return client.post("/sparql", data={"query": query}, headers={"Accept": accept}, **options)


def column(response):
    """The values of a table's first variable."""
    assert response.status_code == 200, response.text
    table = response.json()
    return [row[table["head"]["vars"][0]]["value"] for row in table["results"]["bindings"]]


def workers(store, parent=None):
    """The query workers for a store that a process, by default this one, has started."""
    found = []
    for child in psutil.Process(parent).children():
        try:
            if child.cmdline()[-2:] == ["kg.web.worker", str(store)]:
                found.append(child)
        except psutil.Error:
            continue
    return found
