"""Freezes a new format: a store, its models and a backup. Never change a frozen file to make a test pass.

python -m tests.releases.freeze
"""

import json
import shutil
import tarfile
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from embed.prn.settings import SIZES
from kg import CookGraph
from kg.resources import bundled
from kg.store import settings
from tests.samples import FOODON

HERE = Path(__file__).parent
LEXICON = """@prefix cg: <https://w3id.org/cookgraph/ns#> .
@prefix food: <https://w3id.org/cookgraph/food/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
food:house_spread a cg:Food ; skos:prefLabel "house spread" ; skos:broader food:butter .
"""
NOTES = "<https://example.org/me> <https://example.org/likes> <https://w3id.org/cookgraph/food/leek> .\n"
TOAST = "---\ntitle: Buttered toast\n---\nToast the @bread{2%slices}, and add @./spread{}.\n\n> Good with jam.\n"
PRICES = "Food,Price\nbutter,9.50\ncheese,20\n"
STEW = {"title": "Two pots", "ingredients": ["1 leek", "1 egg"], "steps": ["Boil.", "Zizzle it all."]}
SUPPLIED = {
    "title": "Tagged eggs",
    "made_by": "our tagger",
    "steps": ["Do the usual."],
    "ingredients": [{"id": "egg", "text": "2 eggs", "name": "egg"}, {"id": "fat", "name": "butter"}],
    "actions": [
        {"id": "beaten", "action": "beat", "inputs": ["egg"], "step": 0},
        {"id": "done", "action": "fry", "inputs": ["beaten", "fat"], "step": 0, "minutes": 3},
    ],
}
PROCEDURE = {
    "title": "Agar plate",
    "domain": "wet lab",
    "hierarchy": {"LB agar": "medium"},
    "ingredients": [{"id": 1, "name": "LB agar"}],
    "actions": [{"id": 2, "action": "autoclave", "inputs": [1]}],
}


def facts(graph):
    """What a user would miss."""

    def scores(method):
        answer = graph.substitute("Scones", "i0", method=method, pantry=["oats", "sugar", "leek"])
        return {each.name: each.score for each in answer.suggestions}

    return {
        "recipes": {each.id: each.title for each in graph.search().recipes},
        "scones": [list(graph.flow("Scones").recipe.ingredients), list(graph.flow("Scones").recipe.steps)],
        "avoided": graph.avoided(),
        "lexicon": [each.name for each in graph.lexicon_extensions()],
        "foodon": graph.status().foodon,
        "model": graph.status().model,
        "slot scores": scores("slot"),
        "eatpim scores": scores("eatpim"),
        "state": list(next(graph.prn_vectors("Scones")).vector),
    }


def facts_since_format_2(graph):
    """What a user would miss of the things that format 1 could not store."""
    flow = graph.flow("Buttered toast")
    return {
        "saved": sorted(each.substitute for each in graph.saved_substitutes()),
        "models": sorted(each.name for each in graph.models()),
        "similar": [row["title"] for row in graph.query("similar-recipes", {"recipe": "Scones"})],
        "notes": list(flow.recipe.notes),
        "verdict through a sub-recipe": graph.check(flow, "milk").verdict,
    }


def facts_since_format_3(graph):
    """What a user would miss of the things that format 2 could not store."""
    supplied, corrected = (graph.flow(title) for title in ("Tagged eggs", "Two pots"))
    price = "SELECT * { food:cheddar column:price ?price ; inherited:price ?kind }"
    return {
        "corrections": sorted(each.id for each in graph.corrections()),
        "corrected": ["blend" in {each.action for each in corrected.actions}, len(corrected.recipe.corrections)],
        "supplied": [supplied.supplied_by, [[each.action, *each.inputs] for each in supplied.actions]],
        "procedure": [graph.flow("Agar plate").recipe.domain, *graph.flow("Agar plate").ingredients[0].kinds],
        "sources": {each.name: each.statements for each in graph.status().sources},
        "inherited": list(graph.query(price)),
        "nearest by an imported model": [each.name for each in graph.nearest("butter", top=3, model="imported")],
        "folder": Path(graph.flow("Buttered toast").recipe.file).parent.name,
    }


def trained_elsewhere(graph):
    from pykeen.pipeline import pipeline

    training, testing = graph.triples_factory("no-oven").split(0.9, random_state=0)
    small = {"model_kwargs": {"embedding_dim": 4}, "training_kwargs": {"num_epochs": 1}, "use_tqdm": False}
    return pipeline(training=training, testing=testing, model="TransE", random_seed=0, device="cpu", **small)


def fill(graph):
    """Use every feature that stores something."""
    graph.load_foodon(FOODON)
    Path("house.ttl").write_text(LEXICON)
    graph.extend_lexicon("house.ttl")
    Path("notes.nt").write_text(NOTES)
    Path("cookbook", "toast.cook").write_text(TOAST)
    Path("cookbook", "spread.cook").write_text("Beat @butter{50%g} with @salt{1%pinch}.")
    Path("prices.csv").write_text(PRICES)
    graph.ingest("cookbook", STEW, SUPPLIED, PROCEDURE, workers=1)
    graph.ingest("notes.nt", source="notes")
    graph.join("prices.csv", source="prices")
    graph.correct("Two pots", 0, ["egg"])
    graph.correct("Two pots", 1, verb="Zizzle", action="blend")
    graph.correct_link("leek", None)
    graph.add_feedback("butter", "duck fat")
    graph.add_feedback("butter", "lard", recipe="Scones", accepted=False)
    for listing in graph.search().recipes:
        if listing.title != PROCEDURE["title"] and (
            suggestions := graph.substitute(listing.id, "i1", top=1).suggestions
        ):
            graph.add_feedback("i1", suggestions[0].name, recipe=listing.id)
    graph.train(from_scratch=True)
    graph.train(select="no-oven", name="small", settings={"dimension": 4, "epochs": 1}, from_scratch=True, use=False)
    graph.add_model(trained_elsewhere(graph), name="imported", use=False)
    graph.similar_all(top=2, save=True)
    graph.substitute("Pound Cake", "sugar", pantry=["date sugar"], save=True)
    random = np.random.default_rng(0)
    Path("glove.txt").write_text("".join(f"{w} {random.normal()} {random.normal()}\n" for w in ("flour", "the")))
    with mock.patch.dict(SIZES, small=replace(SIZES["small"], units=4, filters=4, item_layers=(8,))):
        graph.prn_train(glove="glove.txt", epochs=1, device="cpu")
    graph.adapt("Omelette", "milk", save=True)
    graph.avoid("peanut")
    graph.annotate("Scones")


def freeze_format():
    target = HERE / f"format-{settings.FORMAT}"
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(bundled("cookbook"), "cookbook")
        with CookGraph("store") as graph:
            fill(graph)
            graph.backup(target / "backup.zip")
            found = facts(graph) | facts_since_format_2(graph) | facts_since_format_3(graph)
            (target / "facts.json").write_text(json.dumps(found, indent=1) + "\n")
        with tarfile.open(target / "store.tar.xz", "w:xz") as archive:
            archive.add("store", filter=lambda file: None if Path(file.name).name in ("LOG", "writer.txt") else file)


if __name__ == "__main__":
    freeze_format()
