import pytest

from kg.core.errors import InputError
from kg.foods.names import Foods
from kg.foods.nutrients import FoodNutrients
from kg.foods.units import Units, Weights
from kg.lexicon.loading import load_lexicon
from kg.vocabulary import CG, ROOT, SKOS


@pytest.mark.parametrize(
    ("name", "amount", "unit", "to", "wanted"),
    [
        ("butter", 1, "stick", "g", 113),
        ("butter", 227, "g", "cup", 1),
        ("egg", 150, "gram", None, 3),
        ("zorblat", 1, "cup", "tbsp", 16),
        ("zorblat", 1, "lb", "oz", 16),
    ],
)
def test_conversion(lexicon, name, amount, unit, to, wanted):
    food = lexicon.view(Foods).food(name)
    assert lexicon.view(Weights).convert(food, amount, unit, to) == pytest.approx(wanted, rel=1e-4)


def test_no_conversion_without_a_density(lexicon):
    assert lexicon.view(Weights).convert(lexicon.view(Foods).food("zorblat"), 1, "cup", "gram") is None


@pytest.mark.parametrize(
    ("name", "line", "record"),
    [
        ("sharp cheddar", "", "Cheese, cheddar"),
        ("black bean", "1 can black beans", "canned"),
        ("black bean", "1 cup dried black beans", "raw"),
    ],
)
def test_a_record_is_inherited_and_follows_the_foods_form(lexicon, name, line, record):
    assert record in lexicon.view(FoodNutrients).record(lexicon.view(Foods).food(name), line).name


def test_every_fact_is_about_a_food_and_points_to_something(lexicon):
    for entry in lexicon.entries.values():
        if any(predicate in entry.statements for predicate in (CG.usdaFood, CG.gramsEach, CG.poured, CG.negligible)):
            assert entry.iri.startswith(f"{ROOT}variant/") or entry.value(SKOS.prefLabel), entry.iri
        assert all(lexicon.entries[iri].value(CG.kcal) for iri in entry.values(CG.usdaFood))


def test_every_unit_of_weight_and_volume_but_three_links_to_qudt(lexicon):
    exact = [entry for entry in lexicon.of_type(CG.Unit) if lexicon.view(Units).get(entry.key).is_exact]
    assert [entry.key for entry in exact if not entry.value(SKOS.exactMatch)] == [
        "dessertspoon",
        "metric_cup",
        "australian_tablespoon",
    ]


def test_a_users_units_and_weights_count_and_a_bad_one_is_named(tmp_path):
    (own := tmp_path / "own.ttl").write_text(
        f"""@prefix cg: <{CG.iri}> . @prefix skos: <{SKOS.iri}> .
        <{ROOT}unit/go> a cg:Unit ; skos:prefLabel "gō" ; skos:altLabel "GO" ; cg:milliliters 180 .
        <{ROOT}food/egg> cg:gramsEach 60 . <{ROOT}food/leek> cg:gramsEach "heavy" .""",
        encoding="utf-8",
    )
    lexicon = load_lexicon([own])
    weigh, food = lexicon.view(Weights).weigh, lexicon.view(Foods).food
    assert (round(weigh(food("water"), 1, "GO").grams), weigh(food("egg"), 2, None).grams) == (180, 120)
    with pytest.raises(InputError, match="food/leek"):
        weigh(food("leek"), 1, None)
