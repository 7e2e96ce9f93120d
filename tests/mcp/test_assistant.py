"""`cookgraph mcp`, through the SDK's own client over standard input and output."""

import asyncio
import json
import os

import pytest

from tests.samples import COMMAND, TOAST

mcp = pytest.importorskip("mcp")


def session(store, *options, calls):
    """The names of the tools, and for each call whether it failed and its texts."""

    async def talk():
        command, *words = [*COMMAND, "--store", str(store), "mcp", *options]
        async with mcp.Client(mcp.StdioServerParameters(command=command, args=words, env=dict(os.environ))) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            results = {key: await client.call_tool(key.split()[0], arguments) for key, arguments in calls.items()}
        return tools, {
            key: (bool(each.is_error), [part.text for part in each.content]) for key, each in results.items()
        }

    return asyncio.run(talk())


def test_an_assistant_reads_the_store_and_nothing_else(stocked, store, tmp_path):
    (secret := tmp_path / "secret.json").write_text(json.dumps(TOAST | {"title": "Secret"}))
    (query := tmp_path / "own.rq").write_text("ASK {}")
    answered = {
        "search": {"words": "cucumber", "avoid": ["milk"]},
        "check": {"recipe": "Toast", "avoid": ["milk"]},
        "substitute": {"recipe": "Toast", "replace": "honey"},
        "adapt": {"recipe": "Toast", "avoid": ["honey"]},
        "plan": {"recipes": ["Toast", "Salad"], "serve_at": "19:00"},
    }
    queries = {
        "sparql by name": {"query": "recipes-with", "parameters": {"food": "honey"}},
        "sparql misspelt": {"query": "SELECT (COUNT(*) AS ?n) { ?i cg:fod ?food }"},
    }
    refused = {
        "check a path": ({"recipe": str(secret)}, "No recipe"),
        "plan a path": ({"recipes": [str(secret)]}, "No recipe"),
        "check too much": ({"text": "x" * 1_100_000}, "over the limit"),
        "search misspelt": ({"avoids": ["milk"]}, "avoids: Extra inputs are not permitted"),
        "sparql a path": ({"query": str(query)}, "No query"),
        "sparql update": ({"query": "DROP ALL"}, "only reads"),
        "sparql service": ({"query": "ASK { SERVICE <urn:elsewhere> {} }"}, "SERVICE is refused"),
        "sparql endless": ({"query": "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"}, "was stopped"),
        "correct": ({"recipe": "Toast", "step": 0, "holds": [0]}, "--writable"),
    }
    calls = answered | queries | {key: arguments for key, (arguments, _) in refused.items()}
    tools, results = session(store, "--query-timeout", "4", calls=calls)
    assert "correct" not in tools and "replace" in tools["substitute"].input_schema["required"]
    assert [key for key, (failed, _) in results.items() if failed] == list(refused)
    assert {key: results[key] for key, (_, said) in refused.items() if said not in results[key][1][0]} == {}
    answers = {key: json.loads(results[key][1][0]) for key in answered}
    assert [each["title"] for each in answers["search"]["recipes"]] == ["Salad"]
    assert answers["check"]["verdict"] == "conflict"
    assert answers["substitute"] == stocked.substitute("Toast", "honey").to_json()
    assert answers["adapt"] == stocked.adapt("Toast", "honey").to_json()
    assert "honey" in {each["food"] for each in answers["plan"]["shopping"]}
    assert "Toast,1 tsp honey" in results["sparql by name"][1][0]
    assert "Did you mean cg:food?" in results["sparql misspelt"][1][1]


def test_a_writable_one_corrects_and_supplies_flows(stocked, store):
    flow = {
        "title": "Tea",
        "made_by": "an assistant",
        "ingredients": [{"id": "tea", "name": "tea"}, {"id": "water", "name": "water"}],
        "actions": [{"id": "brew", "action": "steep", "inputs": ["tea", "water"]}],
    }
    calls = {"correct": {"recipe": "Toast", "step": 0, "holds": [0, 1]}, "supply_flow": flow}
    _, results = session(store, "--writable", calls=calls | {"supply_flow broken": flow | {"actions": []}})
    assert [failed for failed, _ in results.values()] == [False, False, True]
    assert [each.holds for each in stocked.corrections("Toast")] == [(0, 1)]
    assert stocked.flow("Tea").supplied_by == "an assistant"
