import pytest

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.parse.spans.reader import with_spans


@pytest.mark.parametrize(
    ("line", "foods"),
    [
        ("8 oz unsalted, cultured butter", ["unsalted cultured butter"]),
        ("5 skinless, boneless chicken breast halves", ["chicken breast"]),
        ("2 large free-range eggs, at room temperature", ["egg"]),
        ("1 cup Heinz® ketchup", ["ketchup"]),
        ("200g gluten-free pasta", ["gluten-free pasta"]),
        ("200g pasta (gluten-free)", ["gluten-free pasta"]),
        ("2 tbsp vegan butter", ["vegan butter"]),
        ("1 cup not dairy-free yogurt", ["yogurt"]),
        ("1 cup non-vegan cheese", ["cheese"]),
        ("1 tsp smoked paprika", ["smoked paprika"]),
        ("1 cup almond flour", ["almond flour"]),
        ("1 c Flour,all-purpose,sifted", ["all-purpose flour"]),
        ("1 cup milk (soy)", ["soy milk"]),
        ("1 cup fresh or frozen peas", ["pea"]),
        ("1 can diced tomatoes", ["canned tomato"]),
        ("1 ready-to-bake pie crust", ["pie crust"]),
        ("2 large peppers, seeded", ["bell pepper"]),
        ("lemon, juice of", ["lemon juice"]),
        ("1 tsp vanilla", ["vanilla extract"]),
        ("1 lb mushrooms (such as morel, porcini, and cremini)", ["mushroom"]),
        ("1 jar Hill & Dale jam", ["hill and dale jam"]),
        ("1 tsp pepper", ["black pepper"]),
        ("handful coriander", ["cilantro"]),
        ("1 tsp coriander", ["ground coriander"]),
        ("1/2 tsp red pepper", ["cayenne pepper"]),
        ("salt and pepper", ["salt", "black pepper"]),
        ("Salt & freshly ground pepper, to taste", ["salt", "black pepper"]),
        ("salt, cumin, paprika", ["salt", "cumin", "paprika"]),
        ("2 red and green bell peppers", ["red bell pepper", "green bell pepper"]),
        ("zest and juice of 2 limes", ["lime zest", "lime juice"]),
        ("2 eggs, plus 1 egg yolk", ["egg", "egg yolk"]),
        ("2 tbsp butter, plus 1 tbsp for the pan", ["butter"]),
        ("1 jar olive and caper relish", ["olive and caper relish"]),
        ("1 cup peeled and diced carrots", ["carrot"]),
    ],
)
def test_the_foods_of_a_line(read, line, foods):
    assert [found.food.name for found in read(line)] == foods


@pytest.mark.parametrize(
    ("line", "food", "alternatives"),
    [
        ("1 tbsp butter or margarine, melted", "butter", ["margarine"]),
        ("veal or chicken stock", "veal stock", ["chicken stock"]),
        ("1 l crab or fish stock", "crab stock", ["fish stock"]),
        ("1 cup chicken (or vegetable) stock", "chicken stock", ["vegetable stock"]),
        ("2 tbsp lemon juice (or lime)", "lemon juice", ["lime juice"]),
        ("1 cup red or white wine", "red wine", ["white wine"]),
        ("1 tbsp sugar or maple syrup", "sugar", ["maple syrup"]),
        ("1 tbsp butter or olive oil", "butter", ["olive oil"]),
        ("1 tbsp red wine or red wine vinegar", "red wine", ["red wine vinegar"]),
        ("1 tsp garlic or garlic powder", "garlic", ["garlic powder"]),
        ("2 chicken breasts or thighs", "chicken breast", ["chicken thigh"]),
        ("500 g ground lamb or beef", "ground lamb", ["ground beef"]),
        ("2 tbsp chopped fresh basil or 2 tsp dried", "basil", ["dried basil"]),
        ("3 tb Basil; chopped or 3 ts dried", "basil", ["dried basil"]),
        ("1 c Water/milk", "water", ["milk"]),
        ("1 cup pecans and/or walnuts", "pecan", ["walnut"]),
        ("2 tbsp white wine, sherry, or water", "white wine", ["sherry", "water"]),
        ("1 cup milk (you can use water instead)", "milk", ["water"]),
        ("1 cup chicken stock (vegetarians can substitute vegetable stock)", "chicken stock", ["vegetable stock"]),
        ("2 tbsp lemon juice (lime juice works too)", "lemon juice", ["lime juice"]),
        ("1 tbsp butter or zorblat", "butter", ["zorblat"]),
        ("1 tsp salt, or more to taste", "salt", []),
        ("2 tbsp (or more) lime juice", "lime juice", []),
        ("1 onion, minced or grated", "onion", []),
        ("4 medium or 8 small eggplants", "eggplant", []),
        ("1 lb white fish, such as cod, hake, or pollock", "white fish", []),
        ("1 cup olives (red, green, or black)", "olive", []),
        ("1/4 cup olive or other oil", "olive oil", []),
        ("1 cup milk (do not substitute water)", "milk", []),
        ("1 cup buttermilk (or milk and lemon juice)", "buttermilk", []),
    ],
)
def test_alternatives(one, line, food, alternatives):
    found = one(line)
    assert (found.food.name, [other.name for other in found.alternatives]) == (food, alternatives)


@pytest.mark.parametrize(
    ("line", "preparation"),
    [
        ("1 onion, diced", "diced"),
        ("1 cup finely chopped onion", "finely chopped"),
        ("1 cup chopped onion, rinsed", "chopped, rinsed"),
        ("1 pear - peeled, cored and sliced", "peeled, cored and sliced"),
        ("1/2 lb Bacon cooked crisp and crumbled", "cooked crisp and crumbled"),
        ("3 tbsp butter, melted, divided", "melted"),
        ("1 lb ground beef", None),
        ("1 tsp ground cumin", None),
        ("1 can diced tomatoes", None),
        ("4 thick-cut bacon slices", None),
        ("1 cup firmly packed brown sugar", None),
        ("oil, for frying", None),
        ("1 lobster, halved, or 6 shrimp, peeled", "halved"),
    ],
)
def test_preparation(one, line, preparation):
    assert one(line).preparation == preparation


@pytest.mark.parametrize(
    ("line", "others"),
    [
        ("1 can tuna, packed in sesame oil", ["sesame oil"]),
        ("1 egg, beaten with 1 tbsp milk", ["milk"]),
        ("1 cup nuts (such as pecans or almonds)", ["almond", "pecan"]),
        ("1 cup buttermilk (or milk and lemon juice)", ["lemon juice", "milk"]),
        ("1 lb mushrooms (such as oyster)", ["oyster mushroom"]),
        ("1 lb mushrooms, with oysters", ["oyster"]),
        ("1 cup rice, with gluten-free soy sauce", ["gluten-free soy sauce"]),
        ("1 chili, seeds removed", []),
        ("1 cup margarine (not butter)", []),
        ("1 cup chocolate (nut-free)", []),
        ("1 (12 fluid ounce) can beer", []),
        ("1 cup chocolate (such as Zorblat)", []),
        ("butter, for the muffin tin", []),
    ],
)
def test_other_foods_that_a_line_names(one, line, others):
    assert [food.name for food in one(line).also_names] == others


@pytest.mark.parametrize(
    "line",
    [
        "1 cup zorblat flour",
        "1 cup flour zorblat",
        "1 cup flour, zorblat",
        "1 cup flour (fresh zorblat)",
        "1 cup flour, preferably zorblat",
        "1 can tuna in zorblat sauce",
        "1 cup olives stuffed with zorblat",
        "1 cup zorblat-stuffed olives",
        "salt and zorblat",
        "2 tbsp zorblat or olive oil",
        "1 cup large chopped zorblat leaves",
        "juice of 1 zorblat",
    ],
)
def test_an_unknown_word_is_not_dropped(read, lexicon, line):
    flow = Flow(recipe=Recipe(ingredients=(line,)), ingredients=read(line), equipment=(), actions=())
    foods = [food for found in flow.ingredients for food in (found.food, *found.alternatives)]
    spans = with_spans(flow, Knowledge(lexicon)).spans
    unknown = [span.words(flow.recipe) for span in spans if span.sense == "unknown"]
    assert "zorblat" in unknown or any("zorblat" in food.key for food in foods)


@pytest.mark.parametrize(
    ("line", "optional"),
    [
        ("1 egg (optional)", True),
        ("4 tb Sugar; optional", True),
        ("1 cup walnuts, if desired", True),
        ("Optional: 1 egg", True),
        ("1 egg", False),
    ],
)
def test_optional(one, line, optional):
    assert one(line).optional is optional
