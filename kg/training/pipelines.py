"""To a user's own PyKEEN pipeline and back: stored flows as a triples factory, and its result as a model."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embed.flow.settings import LearningError
from embed.flow.vectors import EATPIM, FLOW, FOODS, FlowVectors
from embed.pykeen import FlowLabels, FlowTriplesFactory
from embed.pykeen.factory import RELATIONS
from embed.pykeen.results import PykeenResult, entity_table, vectors_of
from kg.core import InputError, NotFoundError
from kg.substitute.feedback import all_feedback
from kg.substitute.model import Model, starter
from kg.training.data import TrainingData, stored_digests
from kg.training.runs import TrainReport, dotted
from kg.training.train import keep
from kg.vocabulary import ACTION, CG, DCTERMS, FOOD, RDFS, SCHEMA, SKOS
from kg.workspace.recipe_vectors import stored_foods
from kg.workspace.subgraphs import corpus, stored_facts
from kg.workspace.workspace import Workspace

_IN_BOTH = (CG.hasIngredient, CG.linkedClass, RDFS.subClassOf)
_FOR_FLOW = (CG.food, SCHEMA.name, DCTERMS.relation, CG.swappedIn, SKOS.broader)
_CLASSES = "http://purl.obolibrary.org/obo/"
_MEASURES = {"mrr": "inverse_harmonic_mean_rank", "hits_at_10": "hits_at_10"}


def triples_factory(
    workspace: Workspace, recipe_ids: Collection[str] | None, query: str | None, layout: str
) -> FlowTriplesFactory:
    """Return the factory for some stored recipes, or all, with IRIs as labels."""
    if layout not in (FLOW, EATPIM):
        raise NotFoundError.among("layout", layout, (FLOW, EATPIM), f"The layouts are {FLOW} and {EATPIM}.")
    if layout == FLOW:
        data = TrainingData.of_store(workspace, recipe_ids, ())
        data.add_feedback(workspace, all_feedback(workspace)[0])
        flows = data.with_swaps(data.corpus, data.offers + data.feedback)
    else:
        flows = corpus(workspace, recipe_ids)
    if not any(flow.foods for flow in flows.flows.values()):
        raise InputError("The store has no recipes with ingredients. Add some with `cookgraph ingest`.")
    base, relations = (
        workspace.base,
        {name: term.value for name, term in zip(RELATIONS, _IN_BOTH + _FOR_FLOW, strict=True)},
    )
    labels = FlowLabels(recipe=f"{base}recipe/", food=FOOD.iri, action=ACTION.iri, other=base, relations=relations)
    factory = FlowTriplesFactory.from_corpus(flows, labels, layout)
    factory.metadata = {**factory.metadata, "query": query}
    return factory


def add_model(workspace: Workspace, result: Any, name: str, *, use: bool) -> TrainReport:
    """Keep what `pipeline` returned, or what it saved in a folder. The counts of names and swaps are the starter's."""
    trained = _trained(result)
    prefix, used = f"{workspace.base}recipe/", np.unique(trained.triples[:, ::2]).tolist()
    labels = (trained.labels[entity] for entity in used)
    own = (label.removeprefix(prefix) for label in labels if label.startswith(prefix))
    recipes = stored_digests(workspace, {label.partition("/")[0] for label in own})
    vectors = vectors_of(trained.model) if hasattr(trained.model, "food_counts") else _food_vectors(trained)
    if not np.isfinite(vectors.arrays["scales"]).all():
        raise InputError("The model's vectors are not all numbers: its training failed.")
    losses, configured = trained.outcome["losses"], dotted(trained.outcome.get("configuration", {}))
    named = ((key, value) for key, value in configured if key.replace(".", "_").isidentifier())  # Each ends an IRI.
    settings = {key: value for key, value in named if isinstance(value, str | int | float)}
    tail = trained.outcome["metrics"].get("tail", {}).get("realistic", {})
    record = {
        "settings": settings | {"model": type(trained.model).__name__, "dimension": vectors.dimension},
        "data": {"recipes": len(recipes), "triples": len(trained.triples), "foods": len(vectors.counts)},
        "scores": {f"test_{key}": tail[measure] for key, measure in _MEASURES.items() if measure in tail}
        | ({"loss": losses[-1]} if losses else {}),
        "epochs": len(losses),
    }
    model = Model(
        flow=vectors,
        rank=replace(starter().rank, layers=()),
        seen=np.array(sorted(recipes.values()), np.uint32),
        materials=stored_facts(workspace, [food for food in stored_foods(workspace) if food.domain]),
        record={"pykeen": record},
        run={"query": trained.metadata.get("query"), "recipes": len(recipes), "feedback": 0, "started_from": None},
    )
    return keep(workspace, model, name, recipes or workspace.recipe_ids(), use=use)


def _trained(result: Any) -> PykeenResult:
    if isinstance(result, str | os.PathLike):
        try:
            return PykeenResult.read(Path(result))
        except LearningError as error:
            raise InputError(str(error)) from error
    if not hasattr(getattr(result, "training", None), "entity_id_to_label"):
        raise InputError(
            f"A {type(result).__name__} cannot be added. Give what `pipeline` returned for a factory with labels. "
            "After `hpo_pipeline`, run `pipeline` with the best parameters."
        )
    return PykeenResult.of(result)


def _food_vectors(trained: PykeenResult) -> FlowVectors:
    """Take a stock model by the vectors of its foods and FoodOn classes."""
    table, uses = entity_table(trained.model), Counter(trained.triples[:, 2].tolist())
    foods = {entity: FOOD(label) for entity, label in trained.labels.items() if label in FOOD}
    if table is None or not foods:
        raise InputError(
            "The model has no table of vectors for cookgraph's foods. Train it on `graph.triples_factory()`, or on "
            "`cookgraph export --format pykeen`."
        )
    terms = {entity: f"food {key}" for entity, key in foods.items()}
    terms |= {entity: f"class {label}" for entity, label in trained.labels.items() if label.startswith(_CLASSES)}
    counts = {key: uses[entity] for entity, key in foods.items() if uses[entity]}
    return FlowVectors.of(FOODS, [*terms.values()], table[[*terms]], {}, counts)
