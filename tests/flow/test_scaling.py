import math
from dataclasses import replace

import pytest

from kg.core.errors import InputError
from kg.flow.scaling import scaled


@pytest.mark.parametrize(
    ("line", "factor", "units", "wanted"),
    [
        ("1 egg", 3, None, "3 eggs"),
        ("2-3 large tomatoes, cut into 8 wedges", 2, None, "4 to 6 large tomatoes, cut into 8 wedges"),
        ("1 egg white", 4, None, "4 egg whites"),
        ("1 large egg white, beaten", 2, None, "2 large egg whites, beaten"),
        ("1 bone-in chicken tender", 2, None, "2 bone-in chicken tenders"),
        ("&frac12; onion (red or white)", 4, None, "2 onions (red or white)"),
        ("1 whole-wheat sandwich wrap", 2, None, "2 whole-wheat sandwich wraps"),
        ("2 bay leaves", 0.5, None, "1 bay leaf"),
        ("1 jalapeno pepper", 2, None, "2 jalapeno peppers"),
        ("juice of 1 lemon", 2, None, "juice of 2 lemons"),
        ("1 lime zest", 3, None, "zest of 3 limes"),
        ("1 large lemon zest and juice, strained", 2, None, "zest and juice of 2 large lemons, strained"),
        ("1 grated lime zest or lemon", 2, None, "grated zest of 2 limes or lemon"),
        ("1 lemon zest strip", 2, None, "2 lemon zest strips"),
        ("1 parmesan rind", 2, None, "2 parmesan rinds"),
        ("half a lemon", 2, None, "1 lemon"),
        ("1/4 cup sugar", 0.25, None, "1 tablespoon sugar"),
        ("2 tsp salt", 3, None, "2 tbsp salt"),
        ("750 g flour", 2, None, "1.5 kg flour"),
        ("150g/5oz butter", 2, None, "300 g/10 oz butter"),
        ("1 (14 ounce) can tomatoes", 2, None, "2 (14 ounce) cans tomatoes"),
        ("2 sticks (226 g) butter", 0.5, None, "1 stick (113 g) butter"),
        ("1/4 cup lime juice (about 2 limes)", 2, None, "1/2 cup lime juice (about 4 limes)"),
        ("1 cup 2% milk", 2, None, "2 cups 2% milk"),
        ("1 (9 inch) pie crust", 2, None, "2 (9 inch) pie crusts"),
        ("salt to taste", 2, "metric", "salt to taste"),
        ("2 cups flour", 1, "metric", "250 g flour"),
        ("1 cup milk", 1, "metric", "235 ml milk"),
        ("1 cup zorblat", 1, "metric", "235 ml zorblat"),
        ("1 teaspoon salt", 1, "metric", "1 teaspoon salt"),
        ("1 cup (120 g) flour", 2, "metric", "240 g flour"),
        ("1 (14 ounce) can tomatoes", 2, "metric", "2 (395 g) cans tomatoes"),
        ("250 g flour", 1, "us", "2 cups flour"),
        ("900 g beef", 1, "us", "2 lb beef"),
        ("150g/5oz cheddar", 1, "us", "5 oz cheddar"),
        ("20g/1oz cheddar", 1, "us", "3/4 oz cheddar"),
        ("600ml/1 pint milk", 1, "us", "2 1/2 cups milk"),
        ("1 lb 4 oz flour", 1, "metric", "565 g flour"),
        ("500g/1lb 2oz pasta", 1.5, "metric", "750 g pasta"),
        ("1.000 g carrots", 2, None, "2 kg carrots"),
        ("2 tbsp olive oil", 2, "metric", "4 tbsp olive oil"),
        ("8 tbsp butter", 2, "metric", "225 g butter"),
        ("2 heaped tbsp cocoa", 2, None, "4 heaped tbsp cocoa"),
        ("1/8 tsp salt", 0.25, None, "1 pinch salt"),
        ("1 pinch salt", 0.5, None, "1 pinch salt"),
        ("small handful of basil", 2, None, "2 small handfuls of basil"),
        ("1 stick butter", 1, "metric", "115 g butter"),
        ("a 28-ounce can tomatoes", 2, "metric", "2 x 795 g cans tomatoes"),
        ("400g tin tomatoes", 2, "us", "2 x 14 oz tins tomatoes"),
        ("1 chicken (about 4 lb)", 2, None, "2 chickens (about 4 lb each)"),
        ("1 1/2 cups grated parmesan (3 ounces)", 2, "metric", "170 g grated parmesan"),
        ("1 cup sliced onion (1 large)", 2, None, "2 cups sliced onion (2 large)"),
        ("1 lb shrimp (21 to 25 per lb)", 2, None, "2 lb shrimp (21 to 25 per lb)"),
        ("1/2 cup half and half", 2, None, "1 cup half and half"),
        ("1 lb steak, cut into 4 pieces", 2, None, "2 lb steak, cut into 8 pieces"),
        ("2-inch piece ginger", 2, "metric", "10 cm piece ginger"),
        ("9-grain bread, 2 slices", 2, None, "9-grain bread, 4 slices"),
        ("3 cloves garlic", 1.5, None, "4 to 5 cloves garlic"),
        ("4 sweet potatoes", 2 / 3, None, "2 1/2 sweet potatoes"),
        ("570ml/1 pint water", 2 / 3, None, "380 ml / 2/3 pint water"),
        ("0 cups flour", 2, "metric", "0 cups flour"),
        ("&frac12; tsp salt", 2, None, "1 tsp salt"),
        ("@salt{1%tsp}", 2, None, "2 × @salt{1%tsp}"),
    ],
)
def test_a_line(parsed, lexicon, line, factor, units, wanted):
    assert scaled(parsed(line, "Mix."), lexicon, factor=factor, units=units).recipe.ingredients == (wanted,)


@pytest.mark.parametrize(
    ("step", "units", "wanted"),
    [
        ("Mix 1 cup of the flour and 2 eggs.", None, "Mix 2 cups of the flour and 4 eggs."),
        ("Mix 1 cup of the flour.", "metric", "Mix 250 g of the flour."),
        ("Use 1/4 cup flour for each pancake.", None, "Use 1/4 cup flour for each pancake."),
        ("Bake in a 2 quart dish at 180C for 20 minutes.", None, "Bake in a 2 quart dish at 180C for 20 minutes."),
        ("Bake in a 9x13-inch pan at 350°F.", "metric", "Bake in a 23x33 cm pan at 175°C."),
        ("Bake at 180C.", "us", "Bake at 350°F."),
        ("Bake at 180C (160C fan).", "us", "Bake at 350°F (325°F fan)."),
        ("Bake at 170-180C.", "us", "Bake at 350°F."),
        ("Turn the oven down by 20C.", "us", "Turn the oven down by 35°F."),
        ("Grease an 8-inch pan and two 2 quart dishes.", "metric", "Grease a 20 cm pan and two 1.9 l dishes."),
        ("Add 2 teaspoons baking powder.", None, "Add 4 teaspoons baking powder."),
        ("Add 1 egg and the juice of 1 lemon.", None, "Add 2 eggs and the juice of 2 lemons."),
        (
            "Form into about 6 patties, and serve on 3 plates.",
            None,
            "Form into about 12 patties, and serve on 6 plates.",
        ),
        ("Cut the dough into 8 pieces. Makes 8.", None, "Cut the dough into 16 pieces. Makes 16."),
        *(
            (step, None, step)
            for step in (
                "Mix the first 2 ingredients in 2 batches with 1/2 the flour.",
                "Top each with 1 tablespoon flour and 1 egg.",
                "Cut the eggs into 4 wedges. 2. Sift the flour.",
                "Grease two 9-inch cake pans.",
                "Per serving: 200 calories, 6 g fat.",
            )
        ),
        ("Bake at 180C/350F/Gas 4.", "us", "Bake at 180C/350F/Gas 4."),
    ],
)
@pytest.mark.slow
def test_a_step(parsed, lexicon, step, units, wanted):
    assert scaled(parsed("2 cups flour|3 eggs", step), lexicon, factor=2, units=units).recipe.steps == (wanted,)


@pytest.mark.slow
def test_numbers_mentions_and_verbs_move_with_the_text(parsed, lexicon):
    flow = parsed("2 cups flour|3 eggs", "Sift 1/2 cup flour, then beat in the eggs.", servings="Serves 4")
    more = scaled(flow, lexicon, servings=10, units="metric")
    step = more.recipe.steps[0]
    assert [step[each.start : each.end] for each in more.mentions] == ["flour", "eggs"]
    assert [step[slice(*each.span)] for each in more.actions if each.span] == ["Sift", "beat in"]
    assert [(each.amount, each.unit, each.grams) for each in more.ingredients] == [(625, "gram", 625), (7.5, None, 375)]
    assert (more.serves, dict(more.nutrition)["kcal"]) == (
        10,
        pytest.approx(2.5 * dict(flow.nutrition)["kcal"], abs=0.1),
    )


@pytest.mark.slow
def test_a_locked_line_keeps_its_amount_everywhere(parsed, lexicon):
    flow = parsed("200 g rice|1 tsp salt", "Boil 200 g rice with 1 tsp salt.")
    more = scaled(replace(flow, recipe=replace(flow.recipe, locked=(1,))), lexicon, factor=3)
    assert more.recipe.ingredients + more.recipe.steps == (
        "600 g rice",
        "1 tsp salt",
        "Boil 600 g rice with 1 tsp salt.",
    )
    assert more.ingredients[1] == flow.ingredients[1]
    assert dict(more.nutrition)["sodium_mg"] == pytest.approx(dict(flow.nutrition)["sodium_mg"], rel=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"servings": 4}, "states no number of servings"),
        ({"servings": 0}, "above 0"),
        ({"servings": math.nan}, "above 0"),
        ({"factor": 0}, "factor must be"),
        ({"factor": math.inf}, "factor must be"),
        ({"servings": 2, "factor": 2}, "not both"),
        ({"units": "imperial"}, "metric or us"),
    ],
)
def test_nonsense_is_refused(make_flow, lexicon, options, message):
    with pytest.raises(InputError, match=message):
        scaled(make_flow(["1 egg"], "boil i0"), lexicon, **options)
