import pytest


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Topping:", "Topping"),
        ("For the sauce", "For the sauce"),
        ("FILLING", "FILLING"),
        ("--- Glaze ---", "Glaze"),
        ("## Dough", "Dough"),
        ("**Icing:**", "Icing"),
        ("(Shortbread Crust):", "Shortbread Crust"),
        ("Crunchy Pear Salsa", "Crunchy Pear Salsa"),
    ],
)
def test_headings(read, heading, section):
    found = read(heading, "1 egg", "2 pears")
    assert [(each.id, each.line, each.section) for each in found] == [("i0", 1, section), ("i1", 2, section)]


@pytest.mark.parametrize(
    "food",
    [
        "Pizza Sauce",
        "Frosting",
        "BUTTER",
        "Salad dressing",
    ],
)
def test_a_food_without_an_amount_is_no_heading(read, food):
    assert [each.line for each in read("1 egg", food, "2 pears", "1 cup milk")] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        (["1 c Butter or", "Margarine"], "1 c Butter or Margarine"),
        (["1 c Butter", "OR", "1 c Margarine"], "1 c Butter or Margarine"),
        (["1 c Butter", "Or margarine"], "1 c Butter or margarine"),
        (["1/4 c Butter --", "Melted"], "1/4 c Butter, Melted"),
        (["2 Onions", "Finely chopped"], "2 Onions, Finely chopped"),
        (["3 tb Chopped green", "Olives"], "3 tb Chopped green Olives"),
        (["1 c Cranberries (fresh or", "Frozen)"], "1 c Cranberries"),
        (["4 Chicken", "Breast halves"], "4 Chicken Breast halves"),
        (["2 Onions", "(about 2 cups)"], "2 Onions"),
        (["1 tbsp tahini*", "*Available at Middle Eastern markets."], "1 tbsp tahini"),
    ],
)
def test_a_wrapped_line_reads_as_if_it_were_whole(read, wrapped, whole):
    assert read(*wrapped) == read(whole)


@pytest.mark.parametrize(
    "lines",
    [
        ("8 oz Corn,", "Salt"),
        ("lemon, juice of", "salt"),
        ("1 egg", "mixed berries"),
        ("1 egg", "crumbs"),
        ("black", "salami"),
        ("1 egg (see", "Sour cream"),
        ("filling", "egg"),
        ("1 egg", "flowers, to decorate"),
    ],
)
def test_no_food_is_taken_for_the_rest_of_a_line(read, lines):
    assert [each.line for each in read(*lines)] == [0, 1]


def test_a_label_holds_for_its_own_line(read):
    found = read("Garnish: mint; lime wedges", "1 egg")
    assert [(each.food.name, each.section) for each in found] == [
        ("mint", "Garnish"),
        ("lime", "Garnish"),
        ("egg", None),
    ]


def test_tools_are_no_ingredients(read):
    assert [each.line for each in read("1 egg", "Special equipment: a cookie cutter", "", "1 pear")] == [0, 3]


def test_the_foods_of_a_footnote_are_kept(read):
    starred, _ = read("1 cup creme fraiche*", "1 egg", "*Available at some shops. If unavailable, mix in buttermilk.")
    assert "buttermilk" in {food.name for food in (*starred.also_names, *starred.alternatives)}


@pytest.mark.parametrize("lines", [["Topping:"], [""], ["---", "???"]])
def test_a_recipe_always_has_an_ingredient(read, lines):
    assert len(read(*lines)) == 1
