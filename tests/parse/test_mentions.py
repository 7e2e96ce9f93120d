"""The words of a step that name a food, mixture or tool, and the nodes that they mean."""


def mentions(parsed):
    steps = parsed.flow.recipe.steps
    return [(steps[m.step][m.start : m.end], *m.nodes) for m in parsed.flow.mentions]


def test_foods_mixtures_and_tools_are_tied_to_their_nodes(cook):
    parsed = cook(
        "flour; 2 eggs; butter",
        "In a large bowl, whisk the flour and 2 eggs.",
        "Melt the butter.  Pour the batter over the butter, and cook until the eggs set.",
    )
    assert mentions(parsed) == [
        ("bowl", "e0"),
        ("flour", "i0"),
        ("eggs", "i1"),
        ("butter", "i2"),
        ("batter", "a0"),
        ("butter", "i2"),
        ("eggs", "i1"),
    ]


def test_each_mention_of_a_food_listed_twice_has_its_own_line(cook):
    parsed = cook("1 cup sugar; 2 tbsp sugar; plums", "Toss the plums with 2 tbsp sugar.", "Top with the sugar.")
    assert mentions(parsed) == [("plums", "i2"), ("sugar", "i1"), ("sugar", "i0")]


def test_an_adjective_is_no_listed_food(cook):
    lines = "1 lb chicken tenders; 2 carrots; 1 bag potato crisps"
    parsed = cook(lines, "Boil the carrots until tender and crisp.", "Fry the tenders.", "Add the crisps.")
    assert mentions(parsed) == [("carrots", "i1"), ("tenders", "i0"), ("crisps", "i2")]


def test_a_group_means_each_of_its_ingredients(cook):
    assert mentions(cook("oats; milk", "Mix all the ingredients.")) == [("ingredients", "i0", "i1")]


def test_an_action_knows_where_its_verb_stands(cook):
    step = "Boil the rice,  then stir in the peas."
    assert [step[slice(*action.span)] for action in cook("rice; peas", step).flow.actions] == ["Boil", "stir in"]


def test_what_is_thrown_away_is_marked(cook):
    parsed = cook("beef; 1 bay leaf", "Simmer the beef with the bay leaf.", "Discard the bay leaf.", "Serve.")
    assert [action.discards for action in parsed.flow.actions] == [(), ("i1",), ()]
