import math

import pyshacl
import pytest
from rdflib import Graph

from kg.foods.knowledge import Knowledge, food_triples
from kg.lexicon.loading import load_lexicon
from kg.resources import bundled
from kg.vocabulary import CG, FOOD, OBO

LEXICON = load_lexicon()


def link(knowledge, name):
    return knowledge.link(knowledge.foods.food(name))


def similarity(knowledge, one, other):
    return knowledge.similarity(knowledge.foods.food(one), knowledge.foods.food(other))


@pytest.mark.parametrize(
    ("name", "label", "match", "method"),
    [
        ("sweet butter", "butter (unsalted)", "close", "lexicon"),
        ("glimfish", "piece of glimfish (raw)", "close", "label"),
        ("smoked glimfish", "glimfish (smoked)", "close", "label"),
        ("mountain quorl", "quorl cheese", "close", "label"),
        ("smoked frumple pie", "frumple pie", "broad", "tfidf"),
        ("zorblat cheddar", "cheddar cheese", "broad", "broader"),
        ("zorblat yorblat frumple pie", "frumple pie", "broad", "broader"),
    ],
)
def test_each_method(foodon, name, label, match, method):
    found = link(Knowledge(LEXICON, foodon), name)
    assert (found.label, found.match, found.method) == (label, match, method)


@pytest.mark.parametrize(
    "name", ["snarkberry", "vermeil", "wuzzle", "frumple", "glimfish zorblat", "smoked", "mock cheddar"]
)
def test_no_link_is_better_than_a_plant_a_colour_a_code_or_another_food(foodon, name):
    assert link(Knowledge(LEXICON, foodon), name) is None


def test_the_lexicon_serves_without_foodon():
    found = link(Knowledge(LEXICON), "zorblat butter")
    assert (found.iri, found.label, found.match) == (OBO.FOODON_03310351.value, "butter", "broad")


def test_a_correction_wins_is_inherited_and_follows_a_retired_class(foodon):
    knowledge = Knowledge(LEXICON, foodon, {"cheddar": OBO.FOODON_99000007.value, "butter": None})
    assert (link(knowledge, "cheddar").label, link(knowledge, "cheddar").method) == ("quorl cheese", "correction")
    assert link(knowledge, "zorblat cheddar").label == "quorl cheese"
    assert link(knowledge, "butter") is None


def test_the_version_follows_foodon_and_corrections(foodon):
    versions = [Knowledge(LEXICON, *rest).version for rest in [(), (foodon,), (foodon, {"egg": None}), (foodon, {})]]
    assert len(set(versions)) == 3


def test_links_fit_their_shapes(foodon):
    knowledge = Knowledge(LEXICON, foodon, {"egg": OBO.FOODON_99000001.value})
    foods = map(knowledge.foods.food, ["butter", "egg", "glimfish", "smoked frumple pie", "zorblat cheddar"])
    good = "".join(f"{triple} .\n" for food in foods for triple in food_triples(food, knowledge))
    bad = good + f"{FOOD.egg} {CG.linkedClass} {OBO.FOODON_99000002} ."
    shapes = str(bundled("ontology") / "shapes" / "links.ttl")
    assert [pyshacl.validate(Graph().parse(data=data), shacl_graph=shapes)[0] for data in (good, bad)] == [True, False]


def test_wpath(foodon):
    knowledge = Knowledge(LEXICON, foodon)
    cheeses = 4
    assert similarity(knowledge, "cheddar", "parmesan") == pytest.approx(
        1 / (1 + 2 * 0.8 ** math.log(len(foodon) / cheeses))
    )


@pytest.mark.parametrize("loaded", [True, False])
def test_similarity_orders_foods(foodon, loaded):
    knowledge = Knowledge(LEXICON, foodon if loaded else None)
    assert 1 > similarity(knowledge, "basil", "parsley") > similarity(knowledge, "basil", "bacon") >= 0
    assert similarity(knowledge, "basil", "parsley") == similarity(knowledge, "parsley", "basil")
    assert (similarity(knowledge, "zorblat", "zorblat"), similarity(knowledge, "zorblat", "basil")) == (1, 0)


@pytest.mark.parametrize("name", ["unsalted butter", "zorblat butter"])
def test_triples_describe_the_food_and_repeat_nothing(foodon, name):
    knowledge = Knowledge(LEXICON, foodon)
    food = knowledge.foods.food(name)
    triples = set(food_triples(food, knowledge))
    assert {triple.subject for triple in triples} == {FOOD[food.key]}
    assert triples.isdisjoint(LEXICON.triples)
    assert {(CG.kindOf, FOOD.butter), (CG.foodClass, OBO.FOODON_00001256)} <= {(t.predicate, t.object) for t in triples}
