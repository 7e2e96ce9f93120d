"""Every command, API method and route, on a usual input and on one of ten times the size.

    python benchmarks/wide.py FOODON RECIPES.jsonl.gz [--count 10] [--only PATTERN]

The small run has COUNT stored recipes and asks about one that is not among them. The large run has ten times as many,
and asks about ten recipes written as one. Times are CPU-milliseconds. A quick job that only reads runs twice, and the
second time counts. All run in this process, after the imports, but for `serve` and `mcp`, which count from their start
to their end. A route's time leaves out the SPARQL workers. The last lines name the worst growth, what failed and what
has no job here; with either of the last two, the exit status is 1.
"""

import argparse
import asyncio
import gzip
import inspect
import json
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click
import httpx
import mcp
from click.testing import CliRunner
from fastapi.testclient import TestClient
from pykeen.pipeline import pipeline

from kg import CookGraph
from kg.cli import main as command_line

COMMAND = [sys.executable, "-m", "kg.cli", "--store", "store"]
TOKEN = "a-token-for-the-benchmark"
FOOD = "https://w3id.org/cookgraph/food/butter"
SPARQL = "SELECT * { ?recipe cg:hasIngredient/cg:food food:butter }"
LEXICON = f'<{FOOD}> <http://www.w3.org/2004/02/skos/core#altLabel> "beurre doux" .'

# "Dish" is the stored recipe that is asked about, and dish.json its file. A job that writes is marked with "!".
# ID stands for the first id in the answer before.
METHODS = """
    status(); triple_counts(); verify(); find("dish"); flow("Dish"); flow_json("Dish"); parse("dish.json")
    draw("Dish", "svg"); states("Dish"); search("cheese", avoid="onion", limit=50); nutrition("Dish")
    nutrition_all("Dish"); timeline("Dish"); draw_timeline("Dish", "svg"); scale("Dish", factor=2, units="metric")
    plan("Dish", OTHER); check("Dish", "milk"); check_all("few.jsonl", avoid="milk"); diets(); avoided()
    avoid_names("dairy"); substitute("Dish", "i0"); substitute_batch(QUESTIONS); adapt("Dish", "vegan")
    adapt_all("Dish", OTHER, avoid="gluten"); similar("Dish"); similar_all(); similar_to_text("creamy soup")
    nearest("butter"); vectors("foods"); map("recipes"); link("smoked butter"); doubtful_links(); link_corrections()
    lexicon_extensions(); queries(); query("common-foods"); sparql("no-oven"); query_fault(SPARQL); terms(); void()
    query_hints(SPARQL); describe(FOOD); labels([FOOD]); to_rdflib("Dish"); to_networkx(); export("all.nq")
    models(); model("starter"); training_settings(); triples_factory(); web_app(); backup("all.zip")
    !write_shards("shards", "few.jsonl", workers=1); !ingest("few.jsonl", workers=1); !avoid("peanut"); !allow("peanut")
    !add_feedback("butter", "lard"); feedback(); !remove_feedback("butter", "lard"); !import_feedback("swaps.jsonl")
    !correct("Dish", 0, holds=[0]); corrections(); correction_labels(); !undo_correction(graph.corrections()[0].id)
    !join("prices.csv"); !remove_source("prices.csv"); !correct_link("butter", None)
    !remove_link_correction("butter"); !forget_feedback(graph.feedback()[0].id); recipes("cake")
    !annotate(workers=1); saved_substitutes(computed=True); !remove_saved_substitutes(computed=True)
    !train(name="own"); !use_model("starter")
    compare_models("starter", "own"); !remove_model("own"); !add_model("pykeen", name="stock", use=False)
    evaluate(["cooccurrence", "slot"], ["inductive"]); prn_nearest("onion"); prn_attention("short.json", "heeds.svg")
    prn_map("states.svg", "short.json"); prn_vectors("Dish")
    !prn_train("taught.jsonl", tasks=["cloze"], epochs=1, from_scratch=True); prn_evaluate("unseen.jsonl")
    prn_answer("unseen.jsonl")
    !extend_lexicon("own.ttl"); !remove_lexicon_extension("own"); !remove(OTHER)
    !restore("all.zip", overwrite=True); !load_foodon(FOODON); close()
"""
COMMANDS = """
    status; list; list chicken under 1 hour; list --have egg --have rice; show Dish; show Dish --timeline; states Dish
    show "Dsih"; parse dish.json; nutrition Dish; plan Dish; check Dish --avoid milk; avoid; substitute Dish i0
    substitute Dish --avoid egg; similar Dish --avoid egg; nearest butter; map foods -o map.svg; vectors foods -o v.npz
    link butter; ontology list; query common-foods; export -o all.ttl; models list; models show starter; saved
    feedback list; corrections list; corrections labels; backup again.zip; serve; mcp; !ingest dish.json; !annotate Dish
    !feedback add butter lard; !feedback remove butter lard; !feedback import swaps.jsonl; !join prices.csv
    !correct Dish --step 1 --holds 1,2 --format jsonl; !corrections undo ID; !train --name own --no-use
    models compare starter own; !models remove own; !models import pykeen --name stock; !models use starter
    evaluate --row cooccurrence --protocol inductive; prn nearest onion; prn attention short.json --output heeds.svg
    prn map short.json --output states.svg; prn vectors Dish
    !prn train taught.jsonl --task cloze --epochs 1 --from-scratch; prn evaluate unseen.jsonl; prn answer unseen.jsonl
    !ontology extend own.ttl; !ontology remove own; !ontology load FOODON; !remove Dish; !restore again.zip --overwrite
    !demo; !feedback add butter ghee; feedback list --format jsonl; !feedback forget ID
"""
DISH, QUERY = {"recipe": "Dish"}, {"query": SPARQL}
ROUTES: dict[str, Any] = {
    **dict.fromkeys(["GET /", "GET /api/about", "GET /api/queries", "GET /api/terms", "GET /api/corrections"]),
    **dict.fromkeys(["GET /api/recipes?words=soup", "GET /api/avoid-names?name=dairy", "GET /api/queries/no-oven"]),
    **dict.fromkeys(["GET /.well-known/void", f"GET /resource?iri={FOOD}", "GET /sparql?query=ASK{}"]),
    **dict.fromkeys(["POST /api/queries", "POST /api/query-hints", "POST /api/query-parameters"], QUERY),
    **dict.fromkeys(["POST /api/parse", "POST /api/nutrition", "POST /api/timeline", "POST /api/similar"], DISH),
    **dict.fromkeys(["POST /api/check", "POST /api/adapt", "!POST /api/adaptations"], DISH | {"avoid": ["milk"]}),
    "POST /api/labels": {"iris": [FOOD]},
    "POST /api/plan": {"recipes": ["Dish"]},
    "POST /api/substitute": DISH | {"replace": "i0"},
    "POST /sparql": SPARQL,
    "GET /food/butter": None,
    "!POST /api/feedback": {"replace": "butter", "with": "lard"},
    "POST /api/feedback/list": {"replace": "butter"},
    "!DELETE /api/feedback/ID": None,
    "!POST /api/corrections": DISH | {"step": 0, "holds": [0]},
    "!DELETE /api/corrections/ID": None,
    "!POST /api/flows": "FLOW",
}
TOOLS = {"search": {"words": "soup"}, "check": DISH | {"avoid": ["milk"]}, "sparql": {"query": "common-foods"}}


def jobs(text: str) -> list[str]:
    return [job.strip() for job in re.split(r"[;\n]", text) if job.strip()]


def write_inputs(recipes: list[dict[str, Any]], count: int, times: int) -> None:
    """Write the collection, the dish, and the other inputs, each `times` the usual size."""
    stored, others = recipes[: count * times], recipes[10 * count :]
    parts = [each for each in others if 8 <= len(each["ingredients"]) <= 12 and len(each.get("steps", ())) > 3][:times]
    dish = {key: [text for part in parts for text in part[key]] for key in ("ingredients", "steps")} | {"title": "Dish"}
    longer = [each for each in others if len(each.get("steps", ())) > 4]
    rows = {
        "all.jsonl": stored,
        "dish.json": [dish],
        "short.json": [{key: dish[key][: 3 * times] for key in ("ingredients", "steps")}],  # Attention's limit is 30.
        "few.jsonl": others[-5 * times :],
        "taught.jsonl": longer[: 15 * times],
        "unseen.jsonl": longer[150 : 150 + 5 * times],
        "swaps.jsonl": [{"recipe": each, "replace": "i0", "with": "tofu"} for each in stored[: 5 * times]],
    }
    for name, values in rows.items():
        Path(name).write_text("".join(json.dumps(value) + "\n" for value in values), encoding="utf-8")
    lines = (line for each in stored for line in each["ingredients"])
    names = sorted({word for line in lines for word in re.findall(r"[a-z]{4,}$", line)})[: 20 * times]
    Path("prices.csv").write_text("food,price\n" + "".join(f"{name},1\n" for name in names), encoding="utf-8")
    Path("own.ttl").write_text(LEXICON, encoding="utf-8")


def call(job: str, names: dict[str, Any]) -> None:
    result = eval(f"graph.{job}", names)
    if isinstance(result, Iterator) or job.startswith("query("):
        list(result)


def filled(job: str, names: dict[str, Any]) -> str:
    return re.sub(r"\b(?:ID|FOODON)\b", lambda name: str(names[name[0]]), job)


def note_id(answer: str, names: dict[str, Any]) -> None:
    if found := re.search(r'"id": ?"([^"]+)', answer):
        names["ID"] = found[1]


def run(job: str, names: dict[str, Any]) -> None:
    result = CliRunner().invoke(command_line, ["--store", "store", *(filled(word, names) for word in shlex.split(job))])
    if result.exit_code in (1, 2) and "Dsih" not in job:
        raise RuntimeError(result.stderr.strip())
    note_id(result.stdout, names)


def request(client: TestClient, job: str, body: Any, names: dict[str, Any]) -> None:
    content = {"data": {"query": body}} if body == SPARQL else {"json": names["FLOW"] if body == "FLOW" else body}
    accept = {"Accept": "text/html" if "GET /food/" in job else "*/*"}
    if (response := client.request(*filled(job, names).split(" ", 1), headers=accept, **content)).is_error:
        raise RuntimeError(response.text)
    note_id(response.text, names)


def serve() -> None:
    """Start the server on loopback, search once, and stop it."""
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1]
            httpx.get(f"{url}api/recipes?words=soup", timeout=120, trust_env=False).raise_for_status()
        finally:
            server.terminate()


async def assist() -> None:
    """Start `mcp`, call some tools, and leave. Each tool is a route, and so has a job of its own too."""
    start = mcp.StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
    async with mcp.Client(start) as client:
        for name, arguments in TOOLS.items():
            if (result := await client.call_tool(name, arguments)).is_error:
                raise RuntimeError(result.content[0].text)


def write_pykeen_result(graph: CookGraph) -> None:
    triples = graph.triples_factory()
    few = triples.clone_and_exchange_triples(triples.mapped_triples[:20])
    result = pipeline(training=triples, testing=few, model="TransE", epochs=1, use_tqdm=False, random_seed=0)
    result.save_to_directory("pykeen")


def all_jobs(foodon: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    with CookGraph("store") as graph:
        yield "!ingest of the collection", lambda: graph.ingest("all.jsonl", "dish.json", workers=1)
        names = {"graph": graph, "OTHER": graph.search(limit=1).recipes[0].id, "FOODON": foodon, "FOOD": FOOD}
        ids = [hit.id for hit in graph.search().recipes[::20]]
        names["QUESTIONS"] = [{"recipe": each, "replace": "i0"} for each in ids]
        names |= {"SPARQL": SPARQL, "FLOW": graph.flow_json("Dish") | {"title": "Supplied", "made_by": "the benchmark"}}
        yield "!PyKEEN's pipeline, for add_model and models import", partial(write_pykeen_result, graph)
        for job in jobs(METHODS):
            yield job, partial(call, job.lstrip("!"), names)
        app, headers = graph.web_app(token=TOKEN), {"Authorization": f"Bearer {TOKEN}"}
    with TestClient(app, base_url="http://localhost", headers=headers) as client:
        for job, body in ROUTES.items():
            yield job, partial(request, client, job.lstrip("!"), body, names)
    # The demo brings its own recipes, so it gets a store of its own and is the same at both sizes.
    apart = {"serve": serve, "mcp": lambda: asyncio.run(assist()), "!demo": partial(run, "--store demo demo", names)}
    for job in jobs(COMMANDS):
        work = apart.get(job, partial(run, job.lstrip("!"), names))
        yield "!" * job.startswith("!") + f"cookgraph {job.lstrip('!')}", work


def milliseconds(work: Callable[[], object]) -> float:
    """The CPU time of this process, and of the children that end meanwhile."""
    started = time.process_time() + sum(os.times()[2:4])
    work()
    return 1000 * (time.process_time() + sum(os.times()[2:4]) - started)


def measured(foodon: Path, only: str, failures: dict[str, str], repeats: dict[str, bool]) -> dict[str, float]:
    costs = {}
    for job, work in all_jobs(foodon):
        if re.search(f"{only}|the collection", job):
            try:
                cost = milliseconds(work)
                is_repeated = repeats.setdefault(job, not job.startswith("!") and cost < 1500)  # At both sizes alike.
                costs[job.lstrip("!")] = milliseconds(work) if is_repeated else cost
                print(f"{costs[job.lstrip('!')]:9,.0f} {job}", file=sys.stderr)
            except Exception as error:
                failures[job] = f"{type(error).__name__}: {str(error)[:200]}"
                print(f"   failed {job}: {failures[job]}", file=sys.stderr)
    return costs


def without_a_job() -> list[str]:
    def commands(group: click.Group, prefix: str = "") -> Iterator[str]:
        for name in group.list_commands(context := click.Context(group)):
            inner = group.get_command(context, name)
            yield from commands(inner, f"{name} ") if isinstance(inner, click.Group) else [prefix + name]

    methods = (rf"{name}(?=\()" for name, _ in inspect.getmembers(CookGraph, inspect.isfunction) if name[0] != "_")
    paths = CookGraph("none").web_app().openapi()["paths"]
    routes = (f"{verb.upper()} {path}" for path, verbs in paths.items() for verb in verbs)
    covered = "\n".join(job.lstrip("!") for job in (*jobs(METHODS), *jobs(COMMANDS), *ROUTES))
    wanted = {each: re.sub(r"{\w+}", r"[\\w-]+", each) for each in (*methods, *commands(command_line), *routes)}
    return [each for each, pattern in wanted.items() if not re.search(rf"^{pattern}([ (?]|$)", covered, re.MULTILINE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("foodon", type=lambda name: Path(name).resolve())
    parser.add_argument("recipes", type=Path)
    parser.add_argument("--count", type=int, default=10, help="the size of the small collection")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the jobs to run")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with gzip.open(options.recipes, "rt", encoding="utf-8") as file:
        recipes = [json.loads(line) for line in islice(file, 10 * options.count + 1500)]
    costs, failures, repeats = [], {}, {}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        with CookGraph("empty") as graph:
            graph.load_foodon(options.foodon)
        for times in (1, 10):
            shutil.copytree("empty", f"{times}/store")
            with chdir(str(times)):
                write_inputs(recipes, options.count, times)
                costs.append(measured(options.foodon, options.only, failures, repeats))
        missing = without_a_job()
    small, large = costs
    growth = {job: large[job] / max(small[job], 1) for job in small if job in large}
    print("| job | usual, ms | ten times, ms | growth |\n| --- | ---: | ---: | ---: |")
    for job in sorted(growth, key=large.__getitem__, reverse=True):
        print(f"| `{job}` | {small[job]:,.0f} | {large[job]:,.0f} | {growth[job]:.1f} |")
    worst = sorted(growth, key=growth.__getitem__, reverse=True)[:8]
    print("\nThe worst growth:", "; ".join(f"{job} {growth[job]:.0f}" for job in worst))
    print(*(f"Failed: {job}: {why}" for job, why in failures.items()), sep="\n")
    print("No job here:", ", ".join(each.partition("(")[0] for each in missing) or "nothing")
    sys.exit(bool(failures or missing))


if __name__ == "__main__":
    main()
