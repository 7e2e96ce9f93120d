"""Files, folders, archives and standard input, and the exports of recipe managers."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import replace

import pytest

from kg.core.errors import NotFoundError
from kg.core.recipe import Recipe, Skipped
from kg.readers import limits, read, read_text

RECORD = {"title": "Crème", "ingredients": ["½ cup crème", "sugar"], "steps": ["Chill at 4°C – don’t freeze."]}
LINE = json.dumps(RECORD, ensure_ascii=False) + "\n"
SAVED = {
    "a.jsonl": LINE,
    "a.json": json.dumps([RECORD], ensure_ascii=False, indent=1),
    "a.csv": 'title,ingredients,steps\nCrème,"½ cup crème\nsugar",Chill at 4°C – don’t freeze.\n',
    "a.md": "# Crème\n## Ingredients\n- ½ cup crème\n- sugar\n## Steps\nChill at 4°C – don’t freeze.\n",
    "a.txt": "Crème\n\nIngredients\n½ cup crème\nsugar\n\nSteps\nChill at 4°C – don’t freeze.\n",
    "a.html": f'<html><script type="application/ld+json">{{"@type": "Recipe", {LINE[1:]}</script></html>',
}
EXPECTED = Recipe(title="Crème", ingredients=("½ cup crème", "sugar"), steps=("Chill at 4°C – don’t freeze.",))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def plain(found):
    return [replace(recipe, file=None, description=None) for recipe in found]


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: ("\n\n" + text).replace("\n", "\r").encode(),
        lambda text: text.replace("è", "e\u0300").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: bz2.compress(text.encode()),
        lambda text: bz2.compress(text.encode(), compresslevel=1),
        lambda text: lzma.compress(text.encode(), preset=0),
    ],
)
def test_the_same_recipe_however_it_was_saved(read_file, name, save):
    assert plain(read_file(name, save(SAVED[name]))) == plain(read_file("no suffix", save(SAVED[name]))) == [EXPECTED]


def test_a_windows_byte_far_into_a_stream(read_file):
    found = read_file("a.jsonl", (json.dumps(RECORD) + "\n").encode() * 1000 + LINE.encode("cp1252"))
    assert plain(found) == [EXPECTED] * 1001


def test_the_format_can_be_overruled(read_file):
    assert read_file("a.txt", "Boil an @egg.", input_format="cooklang")[0].ingredients == ("egg",)
    with pytest.raises(NotFoundError, match="Nearest: 'markdown'"):
        read([], input_format="markdwn")


def test_standard_input(monkeypatch):
    for content in (LINE.encode(), zipped({"a.md": SAVED["a.md"]})):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        [recipe] = read(["-"])
        assert (recipe.title, recipe.file) == ("Crème", "-")


def test_pasted_text_opens_no_file(tmp_path):
    (tmp_path / "a.md").write_text(SAVED["a.md"], encoding="utf-8")
    [skipped] = read_text(str(tmp_path / "a.md"))
    assert isinstance(skipped, Skipped)


def test_a_folder_reports_only_files_that_should_hold_recipes(tmp_path, monkeypatch):
    files = {
        "b/z.md": SAVED["a.md"],
        "a.jsonl": LINE,
        ".git/a.md": SAVED["a.md"],
        "diary.md": "It rained.",
        "scan.pdf": "%PDF",
    }
    files |= {
        "LICENSE.txt": "Use it freely.",
        "README.md": "# Mine",
        "a.jpg": "",
        "x.py": "eggs = 2\nmilk = 1",
        "db": "\0" * 9 + "\1" * 99,
    }
    for name, content in files.items():
        (tmp_path / "book" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "book" / name).write_text(content, encoding="utf-8")
    (tmp_path / "book/b/loop").symlink_to(tmp_path / "book")
    monkeypatch.chdir(tmp_path)
    assert [(type(one), one.file) for one in read(["./book"])] == [
        (Recipe, "./book/a.jsonl"),
        (Skipped, "./book/diary.md"),
        (Skipped, "./book/scan.pdf"),
        (Recipe, "./book/b/z.md"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.md", " \n", "it is empty"),
        ("LICENSE.txt", "Use it freely.", "no list of ingredients"),
        ("a.jpg", bytes(range(32)) * 9, "not a text file"),
        ("a.xlsx", zipped({"sheet.xml": "<a/>"}), "the Excel file is damaged"),
        ("a.zip", zipped({"a.jpg": "x"}), "no recipe found"),
        ("a.zip", zipped({"a.md": "x"})[:40], "damaged"),
        ("a.csv", "title,ingredients\n", "no recipe found"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_named_file_with_no_recipe_is_reported(read_file, name, content, reason):
    [skipped] = read_file(name, content)
    assert reason in skipped.reason


def test_missing_files_and_empty_folders_are_reported(tmp_path):
    reasons = [skipped.reason for skipped in read([tmp_path / "lost.md", tmp_path])]
    assert reasons == ["no such file or folder", "no recipe found in this folder"]


def test_a_compressed_file_that_is_cut_short(read_file):
    *recipes, skipped = read_file("a.jsonl.gz", gzip.compress(LINE.encode() * 3)[:-6])
    assert plain(recipes) == [EXPECTED] * 3 and "cut short" in skipped.reason


def test_members_are_never_written_and_links_are_not_followed(read_file, tmp_path):
    (tmp_path / "private.md").write_text(SAVED["a.md"], encoding="utf-8")
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        link, member = tarfile.TarInfo("link.md"), tarfile.TarInfo("../out.jsonl")
        link.type, link.linkname, member.size = tarfile.SYMTYPE, str(tmp_path / "private.md"), len(LINE.encode())
        archive.addfile(link)
        archive.addfile(member, io.BytesIO(LINE.encode()))
    for name, content in (("in/a.tgz", buffer.getvalue()), ("in/a.zip", zipped({"../out.jsonl": LINE}))):
        [recipe] = read_file(name, content)
        assert recipe.file == str(tmp_path / name)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tgz", "a.zip", "in", "private.md"]


def test_unpacking_has_one_allowance_for_all_members(read_file, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_SIZE", limits.MEGABYTE)
    inner = zipped({"a.jsonl": LINE + (" " * 9_999 + "\n") * 50})
    *recipes, skipped = read_file("a.zip", zipped({f"{n}.zip": inner for n in range(20)}))
    assert 0 < len(recipes) < 10 and "unpacks to more than" in skipped.reason


def test_empty_lines_count_against_the_allowance(read_file, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_SIZE", limits.MEGABYTE)
    recipe, skipped = read_file("a.jsonl.gz", gzip.compress(LINE.encode() + b"\n" * 50_000))
    assert recipe.title == "Crème" and "unpacks to more than" in skipped.reason


def test_archives_within_archives(read_file):
    content = LINE.encode()
    for _ in range(limits.ARCHIVE_DEPTH):
        content = zipped({"a.zip": content})
    assert plain(read_file("a.zip", content)) == [EXPECTED]
    assert "layers" in read_file("a.zip", zipped({"a.zip": content}))[0].reason


def test_paprika(read_file):
    record = {"uid": "A1", "name": "Pasta", "ingredients": "**Sauce**\n1 cup [recipe:Pesto]\n\npasta", "notes": "Yum."}
    record |= {"directions": "1. Boil the **pasta**.\n\n2. Toss.", "source_url": "https://example.org/"}
    members = {"Pasta.paprikarecipe": record, "Z.paprikarecipe": {"uid": "A2", "name": "Z", "directions": "Wait."}}
    export = zipped({name: gzip.compress(json.dumps(value).encode()) for name, value in members.items()})
    pasta, skipped = read_file("My.paprikarecipes", export)
    assert (pasta.ingredients, pasta.steps) == (("Sauce:", "1 cup Pesto", "pasta"), ("Boil the pasta.", "Toss."))
    assert (pasta.id, pasta.url) == ("A1", None)
    assert skipped.file.endswith("My.paprikarecipes/Z.paprikarecipe")


@pytest.mark.parametrize(
    "keys", [("recipe_ingredient", "recipe_instructions"), ("recipeIngredient", "recipeInstructions")]
)
def test_mealie(read_file, keys):
    parsed = {"quantity": 0.5, "unit": {"name": "cup"}, "food": {"name": "milk"}, "note": "warm"}
    ingredients = [{"title": "Dough", "note": "2 cups flour", "quantity": 1, "food": None}, parsed]
    record = {"name": "Buns", "slug": "buns", keys[0]: ingredients, keys[1]: [{"title": "Mix", "text": "Knead."}]}
    [recipe] = read_file("a.zip", zipped({"buns/buns.json": json.dumps(record), "__MACOSX/buns/._buns.json": "\0"}))
    assert (recipe.ingredients, recipe.steps) == (("Dough:", "2 cups flour", "1/2 cup milk, warm"), ("Knead.",))


def test_tandoor(read_file):
    ingredients = [
        {"is_header": True, "note": "Base"},
        {"food": {"name": "rice"}, "unit": {"name": "g"}, "amount": "250.0000"},
        {"food": {"name": "salt"}, "unit": {"name": "g"}, "amount": 1, "no_amount": True},
    ]
    step = {"instruction": "Boil {{ ingredients[1] }}.\n\n### Source\nA book", "ingredients": ingredients}
    [recipe] = read_file(
        "a.zip", zipped({"1.zip": zipped({"recipe.json": json.dumps({"name": "Rice", "steps": [step]})})})
    )
    assert (recipe.ingredients, recipe.steps) == (("Base:", "250 g rice", "salt"), ("Boil 250 g rice.",))


def test_nextcloud(read_file):
    record = {
        "@type": "Recipe",
        "id": 12,
        "name": "Rice",
        "recipeIngredient": ["rice"],
        "recipeInstructions": ["Boil.\n"],
    }
    [recipe] = read_file("a.zip", zipped({"Rice/recipe.json": json.dumps(record), "Rice/full.jpg": "x"}))
    assert (recipe.id, recipe.title, recipe.steps) == ("12", "Rice", ("Boil.",))


@pytest.mark.parametrize(
    ("text", "loaded"), [("# Rice\n## Ingredients\n- 1 cup rice", ["markdown_it"]), ('{"ingredients": ["rice"]}', [])]
)
def test_reading_loads_no_library_of_another_format(text, loaded):
    libraries = "httpx lxml bs4 markdown_it yaml recipe_scrapers docutils mammoth openpyxl pypdfium2 striprtf loky"
    code = f"import sys, kg.readers; list(kg.readers.read_text({text!r})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in libraries.split() if name in modules] == loaded
