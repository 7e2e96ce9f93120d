import pytest
from fastapi.testclient import TestClient

from kg import InputError
from kg.flow.validate import faults
from tests.samples import run


def test_every_variant_is_a_valid_flow_that_owns_up_to_what_is_left(cookbook):
    avoid = "vegan", "gluten"
    for listing in cookbook.search().recipes:
        adapted = cookbook.adapt(listing.id, avoid)
        assert faults(adapted.flow) == []
        assert bool(adapted.unsolved) == (cookbook.check(adapted.flow, avoid).verdict != "clear")


def test_lines_and_steps_name_the_new_foods(cookbook):
    adapted = cookbook.adapt("Pound Cake", "vegan")
    recipe, swaps = adapted.flow.recipe, {swap.ingredient.id: swap.suggestions[0].name for swap in adapted.swaps}
    assert recipe.title == "Pound Cake (partly adapted)"
    assert set(swaps) == {"i0", "i1", "i8"}
    assert f"1 cup {swaps['i1']}, softened" in recipe.ingredients
    assert recipe.ingredients[0].endswith(", for greasing")
    assert swaps["i8"].endswith(" milk")
    assert recipe.steps[0].endswith(f"{swaps['i0']}.")
    assert recipe.steps[1].startswith(f"Cream the {swaps['i1']} and sugar")
    assert [(left.text, left.line) for left in adapted.unsolved] == [(recipe.ingredients[3], 3)]


def test_verbs_and_other_foods_keep_their_words(cookbook):
    recipe = {
        "ingredients": ["1 cup butter", "1 cup peanut butter", "1 cup heavy cream", "1 cup sugar"],
        "steps": [
            "Butter a pan.",
            "Cream the butter, peanut butter and sugar.",
            "Stir in the cream.",
            "Pour into a buttered dish.",
        ],
    }
    adapted = cookbook.adapt(recipe, "milk")
    butter, cream = (swap.suggestions[0].name for swap in adapted.swaps[:2])
    assert adapted.flow.recipe.steps == (
        "Grease a pan.",
        f"Cream the {butter}, peanut butter and sugar.",
        f"Stir in the {cream}.",
        "Pour into a greased dish.",
    )


@pytest.mark.parametrize(
    ("step", "wanted"),
    [
        ("Top with the whipped cream.", "Top with the whipped coconut cream."),
        ("Stir in the sugar, then cream.", "Stir in the sugar, then coconut cream."),
        ("Whisk the sugar and cream together.", "Whisk the sugar and coconut cream together."),
    ],
)
def test_no_step_goes_on_asking_for_the_old_food(cookbook, step, wanted):
    recipe = {"ingredients": ["1 cup heavy cream", "1 tbsp sugar", "1 cup berries"], "steps": ["Whip the cream.", step]}
    assert cookbook.adapt(recipe, "milk", pantry="coconut cream").flow.recipe.steps[1] == wanted


def test_a_food_that_only_a_step_names_is_swapped_too(cookbook):
    adapted = cookbook.adapt({"ingredients": ["1 lb rice"], "steps": ["Boil the rice.", "Top with parmesan."]}, "vegan")
    assert adapted.flow.recipe.steps[1] == f"Top with {adapted.swaps[0].suggestions[0].name}."
    assert adapted.unsolved == ()


def test_a_preparation_stays_only_with_a_food_of_the_same_kind(cookbook):
    recipe = {"ingredients": ["1 tbsp butter, melted", "1 leek"], "steps": ["Fry the leek in the butter."]}
    oil, solid = (
        cookbook.adapt(recipe, "milk", pantry=name).flow.recipe.ingredients[0] for name in ("olive oil", "vegan butter")
    )
    assert ("melted" in oil, "melted" in solid) == (False, True)


def test_an_amount_that_no_rule_knows_is_marked_as_an_estimate(graph):
    graph.add_feedback("milk", "apple juice")
    adapted = graph.adapt({"ingredients": ["1 1/4 cups milk"]}, "milk")
    assert adapted.flow.recipe.ingredients == ("about 1 1/4 cups apple juice",)


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("1 cup butter, plus extra for greasing", "butter, plus extra for greasing"),
        ("1 cup butter (plus 2 tbsp for the pan)", "butter (plus 2 tbsp for the pan)"),
        ("1 cup butter and more for frying", "butter, and more for frying"),
        ("1 cup plus 2 tbsp butter for frying", "butter, for frying"),
    ],
)
def test_the_purpose_of_an_extra_amount_is_not_that_of_all(cookbook, line, ending):
    [new] = cookbook.adapt({"ingredients": [line]}, "milk", pantry="vegan butter").flow.recipe.ingredients
    assert new.endswith(ending)


def test_a_folder_is_adapted_into_files_that_read_back_clear(cookbook, cookbook_folder, jsonl, tmp_path):
    toast = {"title": "Toast", "ingredients": ["1 tbsp butter", "1 leek"], "steps": ["Fry the leek in the butter."]}
    jsonl(toast, toast | {"ingredients": ["1 cup milk"], "steps": []}, "not JSON")
    target = tmp_path.with_name("adapted")
    for _ in range(2):
        result = run(cookbook_folder, "substitute", tmp_path, "--avoid", "dairy", "--output", target)
        assert result.exit_code == 3
        assert sorted(path.name for path in target.iterdir()) == ["toast-no-milk-2.md", "toast-no-milk.md"]
    assert [check.verdict for check in cookbook.check_all(target, avoid="dairy")] == ["clear", "clear"]


def test_a_choice_keeps_what_is_clear(cookbook):
    recipe = {"ingredients": ["2 tablespoons olive oil or butter", "1 cup water or milk"]}
    assert cookbook.adapt(recipe, "milk").flow.recipe.ingredients == ("2 tablespoons olive oil", "1 cup water")


def test_what_cannot_be_solved_is_listed_and_left(cookbook):
    adapted = cookbook.adapt({"ingredients": ["2 eggs", "1 cup qwxz"]}, "egg", pantry=["thyme"])
    assert [(left.text, left.verdict) for left in adapted.unsolved] == [
        ("2 eggs", "conflict"),
        ("1 cup qwxz", "unknown"),
    ]
    assert adapted.flow.recipe.ingredients == ("2 eggs", "1 cup qwxz")


def test_a_saved_variant_is_derived_from_its_original(graph):
    adapted = graph.adapt("Omelette", "vegan", save=True)
    assert graph.adapt("Omelette", "vegan", save=True).saved_as == adapted.saved_as
    assert graph.flow(adapted.saved_as) == adapted.flow
    derived = "SELECT ?new ?old { ?variant schema:name ?new ; prov:wasDerivedFrom/schema:name ?old }"
    assert list(graph.query(derived)) == [{"new": "Omelette (vegan)", "old": "Omelette"}]
    graph.remove(adapted.saved_as)
    assert list(graph.query("SELECT ?node { ?node prov:wasDerivedFrom ?other }")) == []


def test_a_saved_variant_with_other_swaps_is_replaced_only_when_asked(graph):
    def save(food, **options):
        return graph.adapt("Omelette", "milk", pantry=[food, "soy milk"], save=True, **options)

    first = save("olive oil")
    with pytest.raises(InputError, match="saved already"):
        save("vegan butter")
    assert graph.flow(first.saved_as) == first.flow
    outcomes = first.outcome, save("olive oil").outcome, save("vegan butter", overwrite=True).outcome
    assert outcomes == ("added", "unchanged", "replaced")


def test_the_server_refuses_to_replace_it_with_status_409(graph):
    graph.adapt("Omelette", "milk", pantry=["olive oil", "soy milk"], save=True)
    token = "a-token-for-this-test"
    with TestClient(graph.web_app(token=token), "http://localhost") as client:
        client.headers["Authorization"] = f"Bearer {token}"
        asked = {"recipe": "Omelette", "avoid": ["milk"], "pantry": ["vegan butter", "soy milk"]}
        assert client.post("/api/adaptations", json=asked).status_code == 409
        assert client.post("/api/adaptations?overwrite=true", json=asked).json()["outcome"] == "replaced"


def test_a_counted_substitute_is_in_the_plural(cookbook):
    recipe = {"title": "Omelette", "ingredients": ["2 eggs", "1 tsp oil"], "steps": ["Beat the eggs. Cook in the oil."]}
    assert cookbook.substitute(recipe, "egg", pantry=["egg white"]).suggestions[0].amount == "4 egg whites"


def test_a_recipe_that_needs_no_change_is_not_saved(graph):
    adapted = graph.adapt("Guacamole", "milk", save=True)
    assert (adapted.saved_as, adapted.notes[0]) == (None, "The recipe needs no change.")


def test_adapting_needs_something_to_avoid(cookbook):
    with pytest.raises(InputError, match="--avoid vegan"):
        cookbook.adapt("Omelette")


@pytest.fixture
def linked(tmp_path):
    """A recipe whose only sesame is in the file that it links to."""
    (folder := tmp_path / "my recipes").mkdir()
    (folder / "house sauce.md").write_text("# House sauce\n\n## Ingredients\n\n- 2 tbsp tahini\n- 1 lemon\n")
    (folder / "bowl.md").write_text(
        "# Bowl\n\nAuthor: Ann Lee\n\nSource: https://example.org/bowl\n\n## Ingredients\n\n- 1 cup rice\n- 1 egg\n"
        "- 1 cup bread crumbs\n- 2 tbsp [sauce](house%20sauce.md)\n\n## Steps\n\n"
        "1. Mix the rice, egg and bread crumbs, shape into balls and fry.\n2. Serve with the sauce.\n\n"
        "## Notes\n\n- The egg should be cold.\n"
    )
    return folder / "bowl.md"


@pytest.mark.parametrize("form", ["folder", "text", "jsonl"])
def test_a_kept_adaptation_has_its_links_tips_label_warning_and_source(
    cookbook, cookbook_folder, linked, tmp_path, form
):
    (target := tmp_path / "far" / "away").mkdir(parents=True)
    options = ("--output", target) if form == "folder" else ("--format", form)
    printed = run(cookbook_folder, "substitute", linked, "--avoid", "egg", *options).stdout
    if form != "folder":
        (target / ("bowl.md" if form == "text" else "bowl.jsonl")).write_text(printed)
    [kept] = target.iterdir()
    assert [cookbook.check(kept, name).verdict for name in ("sesame", "egg")] == ["conflict", "clear"]
    recipe = cookbook.flow(kept).recipe
    assert recipe.author == "Ann Lee"
    assert all(words in " ".join(recipe.notes) for words in ("be cold", "denser", "the label", "example.org/bowl"))


def test_a_saved_adaptation_keeps_its_link_and_its_tips(graph, linked):
    graph.ingest(linked.parent)
    saved = graph.adapt("Bowl", "egg", save=True).saved_as
    assert [graph.check(saved, name).verdict for name in ("sesame", "egg")] == ["conflict", "clear"]
    assert "Check the label" in " ".join(graph.flow(saved).recipe.notes)


def test_a_line_that_is_added_to_an_adapted_file_counts(cookbook, cookbook_folder, tmp_path):
    run(cookbook_folder, "substitute", "Mashed Potatoes", "--avoid", "milk", "--output", tmp_path)
    [kept] = tmp_path.glob("*.md")
    kept.write_text(kept.read_text() + "- Top with chopped peanuts.\n")
    assert cookbook.check(kept, "peanut").verdict != "clear"
