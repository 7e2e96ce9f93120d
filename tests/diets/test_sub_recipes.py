"""Verdicts flow through sub-recipes: on disk, within one export, and in the store."""

import json
from dataclasses import replace

import pytest

from kg import CookGraph
from kg.core.recipe import Recipe, SubRecipe
from kg.diets import Diets
from kg.diets.references import RecipeNames, ReferenceIndex


def recipe(title, *lines, uses=(), file="book.json"):
    """A recipe whose last lines stand for the recipes that it `uses`."""
    links = tuple(SubRecipe(target=name, line=len(lines) + n) for n, name in enumerate(uses))
    all_lines = (*lines, *(f"1 cup {name}" for name in uses))
    return Recipe(title=title, ingredients=all_lines, sub_recipes=links, file=file)


INDEX = ReferenceIndex(
    (RecipeNames(*names), names[-1])
    for names in [
        ("book/sauces/Green sauce.cook", "", "", "green"),
        ("book/stock.md", "", "https://example.org/stock/", "Stock"),
        ("other/stock.md", "", "", "Brown stock"),
        ("a.json", "1", "", "First of a"),
        ("b.json", "1", "", "First of b"),
        ("cloud/Pesto/recipe.json", "7", "", "Pesto"),
        ("a.json", "2", "", "Twin"),
        ("b.json", "2", "", "twin"),
    ]
)


@pytest.mark.parametrize(
    ("file", "target", "name", "expected"),
    [
        ("book/mains/rice.cook", "./sauces/Green sauce", "", "green"),
        ("book/mains/rice.md", "../stock.html", "", "Stock"),
        ("book/mains/rice.md", "./stock.md", "Stock", None),
        ("book/rice.md", "stock.md", "Brown stock", "Stock"),
        ("x.md", "http://www.example.org/stock#top", "", "Stock"),
        ("x.md", "https://example.org/other", "Stock", None),
        ("b.json", "1", "", "First of b"),
        ("c.json", "1", "", None),
        ("c.json", "1", "Something else", None),
        ("cloud/Pasta/recipe.json", "7", "", "Pesto"),
        ("export.paprikarecipes", "PESTO", "", "Pesto"),
        ("a.json", "Twin", "", "Twin"),
        ("c.json", "Twin", "", None),
    ],
)
def test_a_reference_means_one_recipe_or_none(file, target, name, expected):
    assert INDEX.find(Recipe(ingredients=(), file=file), SubRecipe(target=target, name=name)) == expected


@pytest.mark.slow
def test_files_are_followed_only_from_a_path(tmp_path):
    (tmp_path / "sauces").mkdir()
    (tmp_path / "mains").mkdir()
    (tmp_path / "sauces" / "green.cook").write_text("Blend @parsley{1%bunch} with @walnuts{50%g}.\n")
    main, lost = tmp_path / "mains" / "rice.cook", tmp_path / "mains" / "lost.cook"
    main.write_text("Boil @rice{200%g}. Pour over @./sauces/green{150%ml}.\n")
    lost.write_text("Boil @rice{200%g}. Pour over @./sauces/water{150%ml}.\n")
    with CookGraph(tmp_path / "store") as graph:
        result = graph.check(main, "tree-nut")
        assert (result.verdict, graph.check(main, "milk").verdict) == ("conflict", "clear")
        assert "walnut" in result.ingredients[1].why
        assert '"water" was not found' in graph.check(lost, "milk").ingredients[1].why
        pasted = Recipe(
            ingredients=("1 cup water",), file=str(main), sub_recipes=(SubRecipe(target="./sauces/green", line=0),)
        )
        assert graph.check(pasted, "milk").verdict == "unknown"


@pytest.mark.slow
def test_an_export_is_searched_for_the_id(tmp_path):
    for number, (title, line) in enumerate([("Noodles", "#r/1"), ("Dip", "2 tbsp tahini")]):
        (tmp_path / title).mkdir()
        fields = {"@type": "Recipe", "id": str(number), "name": title, "recipeIngredient": ["1 lemon", line]}
        (tmp_path / title / "recipe.json").write_text(json.dumps(fields))
    with CookGraph(tmp_path / "store") as graph:
        verdicts = [graph.check(tmp_path / "Noodles" / "recipe.json", avoid).verdict for avoid in ("sesame", "milk")]
    assert verdicts == ["conflict", "clear"]


@pytest.mark.slow
def test_the_graph_follows_links_and_cycles_as_recipes_come_and_go(tmp_path):
    def clear_of(avoid):
        listed = {row["title"] for row in graph.query("free-of", {"avoid": avoid})}
        titles = [each.title for each in graph.search().recipes]
        assert listed == {title for title in titles if graph.check(title, avoid).verdict == "clear"}
        return listed

    with CookGraph(tmp_path / "store") as graph:
        graph.ingest(recipe("Bowl", "1 cup rice", uses=["Zorblat"]), recipe("Zorblat", "1 lime", uses=["Glim"]))
        assert clear_of("milk") == set()
        graph.ingest(recipe("Glim", "1 cup walnuts", uses=["Bowl"]))
        assert (clear_of("milk"), clear_of("tree-nut")) == ({"Bowl", "Zorblat", "Glim"}, set())
        assert graph.check("Bowl", "tree-nut").verdict == "conflict"
        assert len(list(graph.query("SELECT * WHERE { ?a cg:hasSubRecipe/cg:refersTo ?b ; cg:usesRecipe ?b }"))) == 3
        graph.ingest(recipe("Glim", "1 cup walnuts", "1 tbsp butter", uses=["Bowl"]))
        assert (clear_of("milk"), clear_of("egg")) == (set(), {"Bowl", "Zorblat", "Glim"})
        graph.remove("Glim")
        assert clear_of("egg") == set()


def test_a_missing_recipe_is_not_named_by_its_whole_path(make_flow, plain_knowledge, tmp_path):
    flow, diets = make_flow(["1 leek"]), Diets(plain_knowledge)
    link = SubRecipe(target=str(tmp_path / "stock.md"), line=0)
    found = diets.check(replace(flow, recipe=replace(flow.recipe, sub_recipes=(link,))), diets.avoid("milk"))
    assert found.ingredients[0].why.startswith('the recipe "stock.md" was not found')


def test_each_sub_recipe_is_read_once_however_many_lead_to_it(make_flow, plain_knowledge):
    def flow(name, *uses):
        made = make_flow(["1 cup peanuts" if name == "part 29" else "1 leek", *(f"1 cup {use}" for use in uses)])
        return replace(made, recipe=replace(recipe(name, "x", uses=uses), ingredients=made.recipe.ingredients))

    parts, asked = {f"part {n}": flow(f"part {n}", f"part {(n + 1) % 30}") for n in range(30)}, []
    diets = Diets(plain_knowledge)
    found = diets.check(
        flow("all", *parts), diets.avoid("peanut"), lambda _, link: asked.append(link) or parts[link.target]
    )
    assert ([each.verdict for each in found.ingredients], len(asked)) == (["clear", *["conflict"] * 30], 60)
