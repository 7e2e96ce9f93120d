"""The bundled foods are well formed."""

import re
import unicodedata
from collections import defaultdict

import pytest

from kg.foods.contents import Contents
from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.vocabulary import CG, OBO, RDF, SKOS

LEXICON = load_lexicon()
FOODS = LEXICON.view(Foods)
ENTRIES = LEXICON.of_type(CG.Food)


def test_a_key_follows_from_the_one_preferred_name():
    for entry in ENTRIES:
        (name,) = entry.values(SKOS.prefLabel)
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        assert entry.key == re.sub("[^a-z0-9]+", "_", letters).strip("_")


def test_no_name_means_two_foods():
    meanings = defaultdict(set)
    for food in FOODS.all():
        for name in FOODS.names(food):
            meanings[FOODS.words.stems(name)].add(food.key)
    assert {name: keys for name, keys in meanings.items() if len(keys) > 1} == {}


def test_every_name_finds_its_food():
    assert [name for food in FOODS.all() for name in FOODS.names(food) if FOODS.food(name) != food] == []


@pytest.mark.parametrize(
    ("predicate", "kind"),
    [
        (SKOS.broader, CG.Food),
        (CG.madeFrom, CG.Food),
        (CG.role, CG.Role),
        (CG.contains, CG.Allergen),
        (CG.mayContain, CG.Allergen),
        (CG.freeOf, CG.Allergen),
    ],
)
def test_all_that_is_pointed_to_is_defined(predicate, kind):
    used = {iri for entry in ENTRIES for iri in entry.values(predicate)}
    assert used
    assert used - {entry.iri for entry in LEXICON.of_type(kind)} == set()


def test_foods_form_trees_and_a_variant_is_one_of_its_parent():
    for food in FOODS.all():
        entry = FOODS.entry(food)
        assert len(entry.values(SKOS.broader)) <= 1
        assert entry.values(CG.variantOf) in ([], entry.values(SKOS.broader))
        assert not FOODS.entry((food, *FOODS.ancestors(food))[-1]).values(SKOS.broader)


def test_every_food_has_one_foodon_class():
    for entry in ENTRIES:
        (iri,) = entry.values(SKOS.closeMatch) + entry.values(SKOS.broadMatch)
        assert iri in OBO


def test_only_groups_leave_their_allergens_unstated():
    groups = {key for entry in ENTRIES for key in entry.keys(SKOS.broader)}
    contents = LEXICON.view(Contents)
    assert {food.key for food in FOODS.all() if not contents.of(food).complete} - groups == set()


def test_no_food_is_both_simple_and_compound():
    both = {CG.SimpleFood.value, CG.CompoundFood.value}
    assert [entry.key for entry in ENTRIES if both <= set(entry.values(RDF.type))] == []


@pytest.mark.parametrize(
    ("british", "american"),
    [
        ("courgettes", "zucchini"),
        ("plain flour", "all-purpose flour"),
        ("cornflour", "cornstarch"),
        ("icing sugar", "confectioners' sugar"),
        ("king prawns", "jumbo shrimp"),
        ("swede", "rutabaga"),
        ("bicarbonate of soda", "baking soda"),
    ],
)
def test_british_and_american_names_meet(british, american):
    assert FOODS.known(FOODS.food(british))
    assert FOODS.food(british) == FOODS.food(american)
