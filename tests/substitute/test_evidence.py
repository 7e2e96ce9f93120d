"""Stored recipes that bear a swap out."""


def cookies(title, nut):
    lines = ["1 cup butter", "1 cup sugar", "2 cups flour", f"1 cup {nut}"]
    steps = ["Cream the butter and sugar.", f"Stir in the flour and {nut}.", "Bake at 350F for 12 minutes."]
    return {"title": title, "ingredients": lines, "steps": steps}


def cited(graph):
    answer = graph.substitute("Pecan Cookies", "pecans", pantry=["walnuts", "almonds"], save=True)
    return {each.name: [recipe.title for recipe in each.evidence] for each in answer.suggestions}


def test_a_like_recipe_with_the_substitute_at_that_place_is_cited_for_as_long_as_it_is_stored(graph):
    salad = {"title": "Salad", "ingredients": ["1 lettuce", "1 cup almonds"], "steps": ["Toss lettuce and almonds."]}
    graph.ingest(cookies("Pecan Cookies", "pecans"), cookies("Walnut Cookies", "walnuts"), salad)
    assert cited(graph) == {"walnuts": ["Walnut Cookies"], "almonds": []}
    walnuts = graph.find("Walnut Cookies")
    assert {each.evidence for each in graph.saved_substitutes()} == {(walnuts,), ()}
    shown = [
        (row["food"], row["substitute"], row["example"]) for row in graph.query("swaps-shown") if row["how"] == "alike"
    ]
    assert shown == [("pecan", "walnut", "Walnut Cookies")]
    graph.remove(walnuts)
    assert {each.evidence for each in graph.saved_substitutes()} == {()}
    assert cited(graph) == {"walnuts": [], "almonds": []}
