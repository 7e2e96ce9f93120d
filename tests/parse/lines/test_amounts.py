import pytest


@pytest.mark.parametrize(
    ("line", "amount", "unit", "food"),
    [
        ("400g flour", 400, "gram", "flour"),
        ("12 grams cumin", 12, "gram", "cumin"),
        ("¾ c oil", 0.75, "cup", "oil"),
        ("1 ½ cup milk", 1.5, "cup", "milk"),
        ("1-1/2 cups milk", 1.5, "cup", "milk"),
        ("11/2 cups milk", 1.5, "cup", "milk"),
        ("1,5 kg potatoes", 1.5, "kilogram", "potato"),
        ("1,000 g flour", 1000, "gram", "flour"),
        ("1.000 g flour", 1000, "gram", "flour"),
        ("150g/5½oz butter", 150, "gram", "butter"),
        ("225ml/8fl oz milk", 225, "milliliter", "milk"),
        ("1kg/2lb 4oz lamb", 1, "kilogram", "lamb"),
        ("1 lb 4 oz lamb", 1.25, "pound", "lamb"),
        ("1 (14 ounce) can coconut milk", 1, "can", "coconut milk"),
        ("2 15- to 16-ounce cans coconut milk", 2, "can", "coconut milk"),
        ("2 x 400ml tins coconut milk", 2, "can", "coconut milk"),
        ("400ml tin coconut milk", 400, "milliliter", "coconut milk"),
        ("1 can or carton coconut milk", 1, "can", "coconut milk"),
        ("3 cups 2%-fat milk", 3, "cup", "low-fat milk"),
        ("2 eggs", 2, None, "egg"),
        ("1 dozen eggs", 12, None, "egg"),
        ("half a lemon", 0.5, None, "lemon"),
        ("a pinch of salt", 1, "pinch", "salt"),
        ("small handful of basil", None, "handful", "basil"),
        ("2 heaped tbsp. sugar", 2, "tablespoon", "sugar"),
        ("stock 0.5 l", 0.5, "liter", "stock"),
        ("flour: 200 g", 200, "gram", "flour"),
        ("flour (200 g)", 200, "gram", "flour"),
        ("eggs x2", 2, None, "egg"),
        ("juice of 1 lemon", 1, None, "lemon juice"),
        ("1 tsp yeast ((3 g))", 1, "teaspoon", "yeast"),
        ("&frac12; tsp salt", 0.5, "teaspoon", "salt"),
        ("Â½ tsp salt", 0.5, "teaspoon", "salt"),
        ("1 ts Salt", 1, "teaspoon", "salt"),
        ("2 tb Sugar", 2, "tablespoon", "sugar"),
        ("1 T sugar", 1, "tablespoon", "sugar"),
        ("1 t sugar", 1, "teaspoon", "sugar"),
        ("2 lg Eggs", 2, None, "egg"),
        ("pn Salt", None, "pinch", "salt"),
        ("1/2 cup plus 2 tablespoons sugar", 0.625, "cup", "sugar"),
        ("2 tablespoons plus 1/2 cup sugar", 10, "tablespoon", "sugar"),
        ("1 c Minus 2 tb sugar", 0.875, "cup", "sugar"),
        ("@olive oil{2%tbsp}", 2, "tablespoon", "olive oil"),
        ("- [ ] **2 cups** flour", 2, "cup", "flour"),
        ("8 whole cloves", 8, None, "clove"),
        ("2 cloves garlic", 2, "clove", "garlic"),
        ("3 garlic cloves", 3, "clove", "garlic"),
        ("2 T-bone steaks", 2, None, "t-bone steak"),
        ("1 T-bone", 1, None, "t bone"),
        ("2 8-ounce rib-eye steaks", 2, None, "rib-eye steak"),
        ("1 pound cake", 1, None, "pound cake"),
        ("1 pound cake flour", 1, "pound", "cake flour"),
        ("1 cup half-and-half", 1, "cup", "half-and-half"),
        ("500 g 00 flour", 500, "gram", "00 flour"),
        ("9-inch pie crust", None, None, "pie crust"),
        ("4 3x1/2-inch strips lemon peel", 4, "strip", "lemon zest"),
        ("豆腐 300g", 300, "gram", "豆腐"),
    ],
)
def test_amount_unit_and_food(one, line, amount, unit, food):
    found = one(line)
    assert (found.amount, found.unit, found.food.name) == (amount, unit, food)


@pytest.mark.parametrize(
    ("line", "low", "high"),
    [
        ("2-3 eggs", 2, 3),
        ("2 – 3 eggs", 2, 3),
        ("2 or 3 eggs", 2, 3),
        ("1 1/2 to 2 cups water", 1.5, 2),
        ("1 cup to 1 1/2 cups water", 1, 1.5),
        ("20-30g/¾-1oz butter", 20, 30),
        ("2 eggs", 2, None),
    ],
)
def test_ranges(one, line, low, high):
    found = one(line)
    assert (found.amount, found.max_amount) == (low, high)


def test_each_shares_the_amount(read):
    assert [found.amount for found in read("1/2 tsp each salt and pepper")] == [0.5, 0.5]
    assert [found.amount for found in read("1/2 tsp salt and pepper")] == [0.5, None]
