"""A number, a unit or a page's control is never a food's name."""

import pytest


@pytest.mark.parametrize(
    ("line", "amount", "unit", "food"),
    [
        ("0.3333333 cup butter", 0.3333, "cup", "butter"),
        ("2/3rds cup sugar", 0.6667, "cup", "sugar"),
        ("1 1\\2 cups milk", 1.5, "cup", "milk"),
        ("two and a half cups milk", 2.5, "cup", "milk"),
        ("a cup and a half of flour", 1.5, "cup", "flour"),
        ("a third of a cup of sugar", 0.3333, "cup", "sugar"),
        ("twenty-four cookies", 24, None, "cookie"),
        ("2 one-and-a-half-pound lobsters", 2, None, "lobster"),
        ("2 + 1 eggs", 3, None, "egg"),
        ("2 x 1/2 lemon", 1, None, "lemon"),
        ("2 2 cups flour", 2, "cup", "flour"),
        ("2 2 lb chickens", 2, None, "chicken"),
        ("1 cup, plus 2 tbsp flour", 1.125, "cup", "flour"),
        ("1 cup (plus 2 tbsp) flour", 1.125, "cup", "flour"),
        ("75g/2½ butter", 75, "gram", "butter"),
        ("2 cups (500 ml milk", 2, "cup", "milk"),
        ("1 No. 2 can pineapple", 1, "can", "pineapple"),
        ("2 cups flour $0.30", 2, "cup", "flour"),
        ("1 lb 80/20 ground beef", 1, "pound", "ground beef"),
        ("1 cup 2 percent milk", 1, "cup", "low-fat milk"),
        ("3-bean salad", None, None, "3 bean salad"),
        ("2-chicken breasts", 2, None, "chicken breast"),
        ("2in length lemongrass", 2, "inch", "lemongrass"),
        ("1 cup any kind of berries", 1, "cup", "berry"),
        ("Milk, warm, 1 cup", 1, "cup", "milk"),
        ("Oil for frying, about 2 cups", 2, "cup", "oil"),
        ("4 rolls, split", 4, None, "bread roll"),
        ("3 lb ribs, cut apart", 3, "pound", "rib"),
        ("2 ribs celery", 2, "stalk", "celery"),
        ("2 leaves or sheets gelatine", 2, "leaf", "gelatin"),
        ("1 cup butter or navy beans", 1, "cup", "lima bean"),
        ("1 cup semi- or bittersweet chocolate chips", 1, "cup", "semisweet chocolate chip"),
        ("1 cup half and half", 1, "cup", "half-and-half"),
        ("1 lb (26 to 30 count shrimp) 4 per person", 1, "pound", "shrimp"),
        ("2 cups (packed baby spinach) washed", 2, "cup", "baby spinach"),
        ("1 c sifted, plus 2 tbsp flour", 1.125, "cup", "flour"),
        ("1 cup, packed, plus 2 tbsp brown sugar", 1.125, "cup", "brown sugar"),
        ("6 x 3cm thick rib-eye steaks", 6, None, "rib-eye steak"),
        ("2 lb rib-eye", 2, "pound", "rib-eye steak"),
        ("a 6-ounce can tomato paste", 1, "can", "tomato paste"),
        ("3 cloves of garlic", 3, "clove", "garlic"),
        ("8 x 1-inch-thick pork chops", 8, None, "pork chop"),
        ("a lemon", 1, None, "lemon"),
        ("a little oil", None, None, "oil"),
    ],
)
def test_amounts_as_people_write_them(one, line, amount, unit, food):
    found = one(line)
    assert (found.amount, found.unit, found.food.name) == (amount, unit, food)


@pytest.mark.parametrize(
    "line", ["1x 2x 3x", "½x1x2x", "US Customary - Metric", "Add to shopping list", "Serves 4", "200 g", "2"]
)
def test_controls_and_bare_amounts_are_no_ingredients(read, line):
    assert [each.food.name for each in read(line, "1 cup water")] == ["water"]


@pytest.mark.parametrize("lines", [("200 g", "flour", "2", "eggs"), ("flour", "200 g", "eggs", "2")])
def test_an_amount_on_its_own_line_joins_its_food(read, lines):
    assert [(each.amount, each.food.name) for each in read(*lines)] == [(200, "flour"), (2, "egg")]
