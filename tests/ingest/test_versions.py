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
    return [listing.title for listing in graph.search().recipes]


def ids(graph):
    return {listing.title: listing.id for listing in graph.search().recipes}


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
    [first] = graph.search().recipes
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
    assert graph.ingest(*recipes).added == graph.search().total == 30
    assert len(caplog.records) == 11
    assert graph.ingest(*recipes).unchanged == 30


def note(path, title, *lines, steps=("Whisk it all together.",)):
    path.parent.mkdir(parents=True, exist_ok=True)
    listed = "".join(f"- {line}\n" for line in lines)
    path.write_text(f"# {title}\n\n## Ingredients\n\n{listed}\n## Steps\n\n" + "".join(f"1. {s}\n" for s in steps))
    return path


SAUCE = ("1 lemon", "2 tbsp olive oil", "1 tsp salt")


@pytest.fixture
def folder(graph, tmp_path):
    """A sauce and a salad that links to it, both stored and clear of sesame."""
    note(tmp_path / "mine" / "sauce.md", "Sauce", *SAUCE)
    note(tmp_path / "mine" / "salad.md", "Salad", "1 lettuce", "2 tbsp [sauce](sauce.md)", steps=["Toss."])
    graph.ingest(tmp_path / "mine")
    assert clear_of_sesame(graph) == {"Salad", "Sauce"}
    return tmp_path / "mine"


def clear_of_sesame(graph):
    found = {hit.title for hit in graph.search(avoid="sesame").recipes}
    assert found == {title for title, name in ids(graph).items() if graph.check(name, "sesame").verdict == "clear"}
    return found


@pytest.mark.parametrize(("name", "title"), [("dressing.md", "Sauce"), ("sauce.md", "Dip"), ("deep/dip.md", "Dip")])
def test_a_new_name_or_title_is_a_new_version(graph, folder, name, title):
    before = ids(graph)["Sauce"]
    (folder / "sauce.md").unlink()
    note(folder / name, title, *SAUCE, "2 tbsp tahini")
    report = graph.ingest(folder)
    assert (report.added, [each.id for each in report.replacements], report.left) == (0, [before], ())
    assert clear_of_sesame(graph) == set()
    assert graph.ingest(folder).unchanged == 2


def test_a_recipe_whose_file_has_changed_is_not_clear_until_it_is_ingested_again(graph, folder, caplog):
    (folder / "sauce.md").touch()
    assert clear_of_sesame(graph) == {"Salad", "Sauce"}
    note(folder / "sauce.md", "Sauce", *SAUCE, "1 tsp sugar")
    assert clear_of_sesame(graph) == set()
    assert "`cookgraph ingest`" in graph.check("Salad", "sesame").ingredients[1].why
    assert "'Sauce' may be out of date" in caplog.text
    graph.ingest(folder / "sauce.md")
    assert clear_of_sesame(graph) == {"Salad", "Sauce"}


def test_a_recipe_that_has_left_its_file_stays_is_named_and_is_no_longer_linked_to(graph, folder, caplog):
    note(folder / "sauce.md", "Halva", "1 cup tahini", "1 cup honey", steps=["Boil the honey, and stir in the tahini."])
    report = graph.ingest(folder)
    assert (report.added, [each.id for each in report.left]) == (1, [ids(graph)["Sauce"]])
    assert graph.check("Salad", "sesame").verdict == "conflict"
    graph.flow("Sauce")
    assert "'Sauce' is as it was stored" in caplog.text


def test_a_moved_folder_is_followed(graph, folder, caplog):
    moved = folder.rename(folder.with_name("moved"))
    graph.flow("Sauce")
    assert "no longer found" in caplog.text
    caplog.clear()
    assert graph.ingest(moved).unchanged == 2
    assert graph.flow("Sauce").recipe.file == str(moved / "sauce.md")
    assert (clear_of_sesame(graph), caplog.text) == ({"Salad", "Sauce"}, "")


@pytest.mark.parametrize("second", [("gran", "recipes"), (".", "gran/recipes/pie.md")])
def test_a_relative_path_is_not_taken_for_another_folders_file(graph, tmp_path, monkeypatch, second):
    note(tmp_path / "mum" / "recipes" / "pie.md", "Pie", *DOUGH, "4 apples")
    note(tmp_path / "gran" / "recipes" / "pie.md", "Pie", *DOUGH, "4 pears")
    for place, path in (("mum", "recipes"), second):
        monkeypatch.chdir(tmp_path / place)
        assert graph.ingest(path).added == 1


def test_the_home_folder_stays_out_of_the_graph(graph, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    graph.ingest(note(tmp_path / "mine" / "sauce.md", "Sauce", *SAUCE))
    [row] = graph.query("SELECT ?file { ?r cg:file ?file }")
    assert row["file"].split("/")[::2] == ["~", "sauce.md"]
    assert graph.flow("Sauce").recipe.file == str(tmp_path / "mine" / "sauce.md")
