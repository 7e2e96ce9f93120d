"""Start `cookgraph serve` on loopback, and let several clients use it at once for a fixed time.

    python benchmarks/serve_load.py STORE [--clients 8] [--seconds 60]

Each client picks a recipe at random and asks everything that the page would about it, without pause. The exit status is
1 if any request failed. It only reads the store.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx
import psutil

ABOUT_ONE_RECIPE = ("ingredients", "flow", "timings", "allergens-in")


class Timing(NamedTuple):
    kind: str
    seconds: float
    fault: str | None


class Client:
    """Times each request that it makes."""

    def __init__(self, url: str) -> None:
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self.timings: list[Timing] = []

    def send(self, kind: str, method: str, path: str, **options: Any) -> Any:
        """The JSON of the answer, or None if the request failed."""
        started, answer, fault = time.perf_counter(), None, None
        try:
            answer = self.http.request(method, path, headers={"Accept": "application/json"}, **options)
            answer = answer.raise_for_status().json()
        except (httpx.HTTPError, ValueError) as error:
            answer, fault = None, f"{error!r} {getattr(answer, 'text', '')[:200]}"
        self.timings.append(Timing(kind, time.perf_counter() - started, fault))
        return answer

    def visit(self, recipe: dict[str, str], draw: random.Random) -> None:
        """One of each kind of request."""
        named = {"recipe": recipe["id"]}
        self.send("search", "GET", "/api/recipes", params={"words": recipe["title"][:12]})
        self.send("IRI", "GET", f"/recipe/{recipe['id']}")
        self.send("check", "POST", "/api/check", json=named | {"avoid": ["vegan"]})
        if (parsed := self.send("parse", "POST", "/api/parse", json=named)) and parsed["ingredients"]:
            ingredient = draw.choice(parsed["ingredients"])["id"]
            self.send("substitute", "POST", "/api/substitute", json=named | {"replace": ingredient})
        if prepared := self.send("library", "GET", f"/api/queries/{draw.choice(ABOUT_ONE_RECIPE)}", params=named):
            self.send("SPARQL", "POST", "/sparql", data={"query": prepared["sparql"]})


@contextmanager
def serving(store: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "kg.cli", "--store", store, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            first_line = server.stdout.readline() if server.stdout else ""
            if not first_line:
                sys.exit("The server did not start.")
            yield first_line.split()[1], psutil.Process(server.pid)
        finally:
            server.terminate()


def all_recipes(client: Client) -> list[dict[str, str]]:
    recipes: list[dict[str, str]] = []
    while page := client.http.get("/api/recipes", params={"limit": 1000, "offset": len(recipes)}).json()["recipes"]:
        recipes += page
    return recipes


def load(url: str, recipes: list[dict[str, str]], clients: int, seconds: float) -> list[Timing]:
    end = time.monotonic() + seconds

    def keep_visiting(seed: int) -> list[Timing]:
        client, draw = Client(url), random.Random(seed)
        with client.http:
            while time.monotonic() < end:
                client.visit(draw.choice(recipes), draw)
        return client.timings

    with ThreadPoolExecutor(clients) as threads:
        return [timing for timings in threads.map(keep_visiting, range(clients)) for timing in timings]


def usage(server: psutil.Process) -> tuple[float, float]:
    """CPU seconds and resident megabytes of the server with its workers."""
    family = [server, *server.children()]
    return sum(sum(each.cpu_times()[:2]) for each in family), sum(each.memory_info().rss for each in family) / 2**20


def report(timings: list[Timing]) -> None:
    by_kind = defaultdict(list)
    for timing in timings:
        by_kind[timing.kind].append(timing)
    print("| request | count | errors | median ms | 95% ms |\n| --- | ---: | ---: | ---: | ---: |")
    for kind, group in by_kind.items():
        times, errors = sorted(1000 * each.seconds for each in group), sum(bool(each.fault) for each in group)
        median, high = statistics.median(times), times[int(0.95 * len(times))]
        print(f"| {kind} | {len(group):,} | {errors} | {median:,.0f} | {high:,.0f} |")
    for fault in [each.fault for each in timings if each.fault][:5]:
        print(fault, file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with serving(arguments.store) as (url, server):
        first = Client(url)
        recipes = all_recipes(first) or sys.exit("The store has no recipes.")
        first.visit(recipes[0], random.Random(0))  # The model is loaded before the clock starts.
        (cpu_before, _), started = usage(server), time.monotonic()
        timings = load(url, recipes, arguments.clients, arguments.seconds)
        (cpu, megabytes), seconds = usage(server), time.monotonic() - started
    report(timings)
    errors = sum(bool(each.fault) for each in timings)
    print(
        f"\n{len(recipes):,} recipes, {arguments.clients} clients, {seconds:.0f} s: {len(timings):,} requests, "
        f"{errors} errors. The server and its workers used {1000 * (cpu - cpu_before) / len(timings):.1f} CPU-ms "
        f"a request, and hold {megabytes:,.0f} MB."
    )
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
