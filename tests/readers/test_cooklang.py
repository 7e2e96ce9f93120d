import pytest

from kg.readers import read_text

PANCAKES = """---
title: Pancakes
servings: 2
---
-- Gran's way
> Best on Sundays.

= Batter
Whisk @eggs{2} and @plain flour{1/2%cup}(sifted) in a #large bowl{}. [- not too long -]
-- or overnight
Rest for ~{10%minutes}.

== Frying ==
Melt @butter in a #pan, add the @eggs and more @butter{=5%g}.
"""


def test_lines_steps_and_marks():
    [recipe] = read_text(PANCAKES)
    assert (recipe.title, recipe.servings) == ("Pancakes", "2")
    assert recipe.ingredients == ("Batter:", "2 eggs", "1/2 cup plain flour, sifted", "Frying:", "butter", "5 g butter")
    assert recipe.steps == (
        "Whisk eggs and plain flour in a large bowl. Rest for 10 minutes.",
        "Melt butter in a pan, add the eggs and more butter.",
    )
    assert [(recipe.steps[mark.step][mark.start : mark.end], mark.line) for mark in recipe.marks] == [
        *(("eggs", 1), ("plain flour", 2), ("large bowl", None)),
        *(("butter", 4), ("pan", None), ("eggs", 1), ("butter", 5)),
    ]


@pytest.mark.parametrize(
    ("source", "line", "step"),
    [
        ("Add @?thyme.", "thyme (optional)", "Add thyme."),
        ("Add @./sauces/Pesto{2%tbsp}.", "2 tbsp Pesto", "Add Pesto."),
        ("Add @white wine|wine{}.", "white wine", "Add white wine."),
        ("Add @jalapeño, @ will.", "jalapeño", "Add jalapeño, @ will."),
        ("Boil a #10 can of @beans ~5 minutes \\@ home.", "beans", "Boil a #10 can of beans ~5 minutes @ home."),
        (">> source: Gran\nAdd @salt --- slowly.", "salt", "Add salt --- slowly."),
    ],
)
def test_components(source, line, step):
    [recipe] = read_text(source, "a.cook")
    assert (recipe.ingredients, recipe.steps) == ((line,), (step,))


def test_title_and_photos_come_from_file_names(read_file, tmp_path):
    (tmp_path / "Boiled egg.2.jpg").touch()
    [recipe] = read_file("Boiled egg.cook", "Boil an @egg.\n\nPeel it.")
    assert (recipe.title, recipe.step_images) == ("Boiled egg", ((1, str(tmp_path / "Boiled egg.2.jpg")),))


def test_no_marked_ingredient():
    [skipped] = read_text("Boil an egg.", "a.cook")
    assert "marked with @" in skipped.reason


def test_locked_amounts_sizes_and_batches():
    text = ">> servings: 2|4\nMix @flour{100|200%g}, @salt{=1%tsp}, @./Roux{1/2} and @./Stock{2%l}. Stir the @./Roux{}."
    [recipe] = read_text(text, "a.cook")
    assert (recipe.servings, recipe.ingredients[:2], recipe.locked) == ("2", ("100 g flour", "1 tsp salt"), (1,))
    assert [(link.name, link.times) for link in recipe.sub_recipes] == [("Roux", 0.5), ("Stock", None)]
    assert next(read_text("---\nyield: 500%ml\n---\nBoil @milk{}.", "a.cook")).servings == "500 ml"
