"""Only a new version of a recipe replaces it."""

import csv

import pytest

from kg.ingest import deduplication
from tests.samples import jsonl, many, printed

BLOG = "https://blog.example/recipes"
DOUGH = ["2 cups flour", "1 cup sugar", "1 cup butter", "2 eggs"]
COOKIES = {"title": "Cookies", "ingredients": [*DOUGH, "1 cup raisins"]}
CAKE = {"title": "Cake", "ingredients": [*DOUGH[:2], "2 sticks butter", "4 eggs", "1 lemon"]}
SCONES = {"title": "Scones", "ingredients": ["3 cups flour", "2 tbsp sugar", "50 g butter", "1 egg"]}
RICHER_COOKIES = COOKIES | {"ingredients": [*DOUGH, "1 cup walnuts"]}


def titles(graph):
    return [listing.title for listing in graph.recipes()]


def ids(graph):
    return {listing.title: listing.id for listing in graph.recipes()}


def table(path, recipes, **same):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["title", "ingredients", *same])
        rows.writerows([each["title"], "\n".join(each["ingredients"]), *same.values()] for each in recipes)
    return path


def markdown(path, recipe):
    lines = "".join(f"- {line}\n" for line in recipe["ingredients"])
    path.write_text(f"---\nsource: {BLOG}\n---\n# {recipe['title']}\n\n## Ingredients\n\n{lines}")
    return path


def test_rows_that_share_a_link_are_all_kept_and_keep_their_iris(graph, tmp_path):
    file = tmp_path / "a.csv"
    assert graph.ingest(table(file, [COOKIES, CAKE], link=BLOG)).added == 2
    before = ids(graph)
    report = graph.ingest(table(file, [SCONES, CAKE, RICHER_COOKIES], link=BLOG))
    assert (report.added, report.unchanged, [each.id for each in report.replacements]) == (1, 1, [before["Cookies"]])
    assert before.items() < ids(graph).items()
    assert graph.ingest(file).unchanged == 3


@pytest.mark.parametrize("together", [True, False])
def test_files_that_share_a_source_are_both_kept(graph, tmp_path, together):
    files = [markdown(tmp_path / f"{each['title']}.md", each) for each in (COOKIES, CAKE)]
    for batch in [files] if together else [files[:1], files[1:]]:
        graph.ingest(*batch)
    assert titles(graph) == ["Cake", "Cookies"]


@pytest.mark.parametrize("second", [CAKE, RICHER_COOKIES])
def test_one_id_in_two_files_of_one_name_is_two_recipes(graph, tmp_path, second):
    graph.ingest(table(tmp_path / "a" / "recipes.csv", [COOKIES], id="1"))
    [first] = graph.recipes()
    assert graph.ingest(table(tmp_path / "b" / "recipes.csv", [second], id="1")).added == 1
    assert graph.flow(first.id).recipe.ingredients == tuple(COOKIES["ingredients"])
    edit = second | {"ingredients": [*second["ingredients"], "1 fig"]}
    [replaced] = graph.ingest(table(tmp_path / "b" / "recipes.csv", [edit], id="1")).replacements
    assert replaced.id != first.id


def test_a_namesake_that_comes_before_the_unchanged_recipe_does_not_take_its_place(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(deduplication, "_LOOKED_UP_AT_ONCE", 1)
    graph.ingest(jsonl(tmp_path / "a.jsonl", COOKIES))
    report = graph.ingest(jsonl(tmp_path / "a.jsonl", RICHER_COOKIES, COOKIES))
    assert (report.added, report.unchanged, report.replaced) == (1, 1, 0)


def test_an_edit_is_recognised_after_its_file_has_moved(graph, tmp_path):
    graph.ingest(old := table(tmp_path / "a" / "recipes.csv", [COOKIES], id="1"))
    old.unlink()
    assert graph.ingest(table(tmp_path / "b" / "recipes.csv", [RICHER_COOKIES], id="1")).replaced == 1


def test_a_later_export_of_the_same_page_replaces_it(graph, tmp_path):
    graph.ingest(jsonl(tmp_path / "may.jsonl", COOKIES | {"url": BLOG}))
    assert graph.ingest(jsonl(tmp_path / "june.jsonl", RICHER_COOKIES | {"url": BLOG})).replaced == 1


def test_a_renamed_recipe_replaces_and_is_named(graph, store, tmp_path):
    graph.ingest(table(tmp_path / "a.csv", [COOKIES], id="1"))
    said = printed(store, "ingest", table(tmp_path / "a.csv", [COOKIES | {"title": "Biscuits"}], id="1"))
    assert f"Replaced 'Cookies' ({ids(graph)['Biscuits']}), now 'Biscuits'" in said


def test_many_recipes_under_one_key_are_kept_with_few_warnings(graph, caplog, monkeypatch):
    monkeypatch.setattr(deduplication, "_LOOKED_UP_AT_ONCE", 7)
    monkeypatch.setattr(deduplication, "_MOST_COMPARED", 5)
    recipes = [each | {"url": BLOG, "id": None, "title": f"Pot {n % 2}"} for n, each in enumerate(many(30))]
    assert graph.ingest(*recipes).added == len(graph.recipes()) == 30
    assert len(caplog.records) == 11
    assert graph.ingest(*recipes).unchanged == 30
