"""The examples in the README and the manual."""

import doctest
import json
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from kg.cli import main
from kg.cli.reference import reference
from kg.foods import extensions
from kg.linked.library import library
from tests.samples import TOAST, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs" / "cli.md"})]
NOTE = (
    "# Toast\n## Ingredients\n- 2 slices bread\n- 1 tbsp butter\n## Steps\n1. Toast the bread and spread with butter.\n"
)
FILES = {
    "toast.md": NOTE,
    "note.txt": NOTE,
    "recipes.jsonl": json.dumps({"title": "Ice", "ingredients": ["1 cup water"]}),
    "menu.csv": "Name,What you need,How\nTea,1 tea bag,Steep the tea bag.\n",
    "swaps.jsonl": json.dumps({"recipe": TOAST, "replace": "honey", "with": "jam"}),
}
NOT_RUN = re.compile(r"^(serve|evaluate|train|prn)(?!\S)|://|~/")
"""These never end, or need training, the network or the reader's own data. Only their options are checked."""
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
"""In shown output, `...` stands for anything, and so an example can be cut short."""
ROWS = {
    "diet:tree_nut": lambda rows: (
        {"almond", "walnut"} <= {row["name"] for row in rows} and {"name": "peanut"} not in rows
    ),
    "action:grate": lambda rows: [row["food"] for row in rows] == ["cheddar"],
    "action:cream": lambda rows: {"Pound Cake", "Chocolate Chip Cookies"} <= {row["title"] for row in rows},
    "?celsius > 200": lambda rows: "Scones" in {row["title"] for row in rows} and all(r["celsius"] > 200 for r in rows),
    "food:cheese .": lambda rows: {"title": "Hummus"} in rows and {"title": "Macaroni and Cheese"} not in rows,
    "cg:clearSet": lambda rows: {"title": "Guacamole"} in rows and {"title": "Pound Cake"} not in rows,
    "cg:lacks": lambda rows: [row["action"].rpartition("/")[2] for row in rows[1:]].count("bake") == 1,
    "default: leeks": lambda rows: rows == [{"title": "Potato Leek Soup"}],
}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def commands(page, *languages):
    lines = (line for text in blocks(page, *languages) for line in text.replace("\\\n", "").splitlines())
    return [match[1] for line in lines if (match := re.fullmatch(r"(?:\$ )?(?:\.venv/bin/)?cookgraph (.*)", line))]


def sessions(page):
    """Each command of the page in order, with the output that a `console` block shows for it."""
    for text in blocks(page, "sh", "console"):
        pattern = r"^(\$ )?(?:\.venv/bin/)?cookgraph (.*)\n(?(1)((?:(?!\$ ).*\n)*))"
        yield from ((line, shown) for _, line, shown in re.findall(pattern, text.replace("\\\n", ""), re.MULTILINE))


def each_page(*languages):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, *languages)], ids=lambda p: p.name)


@each_page("sh", "console", "text")
def test_commands_and_options_exist(page):
    for line in commands(page, "sh", "console", "text"):
        command, options, words = main, set(), shlex.split(line, comments=True)
        for word in ["", *words]:
            if isinstance(command, click.Group):
                command = command.get_command(None, word) or command
            options |= {name for each in command.params for name in each.opts + each.secondary_opts}
        assert command is not main, line
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options | {"--help"}, line


@each_page("sh", "console")
def test_commands_run(page, cookbook_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = shutil.copytree(cookbook_store, tmp_path / "demo-store")
    monkeypatch.setenv("COLUMNS", "100")
    shown_files = re.findall(r"^\$ cat (\S+)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    for name, text in (*FILES.items(), *shown_files):
        Path(name).write_text(text)
    for line, shown in sessions(page):
        if NOT_RUN.search(line):
            assert line == "serve" or not shown.strip(), f"{line}: its output is shown, but not checked"
        else:
            words, _, source = line.partition(" < ")
            result = run(store, *shlex.split(words.partition(" > ")[0], comments=True), input=FILES.get(source))
            assert result.exit_code == 0, f"{line}\n{result.output}"
            if shown.strip():
                is_same = doctest.OutputChecker().check_output(shown, result.output, LOOSELY)
                assert is_same, f"{line}\n{result.output}"


@each_page("sparql")
def test_queries_give_the_right_rows(page, cookbook):
    for query in blocks(page, "sparql"):
        [is_right] = (check for words, check in ROWS.items() if words in query)
        assert is_right(list(cookbook.query(query))), query


@each_page("python")
def test_python_runs(page, cookbook_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COOKGRAPH_STORE", str(shutil.copytree(cookbook_store, tmp_path / "demo-store")))
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    assert names.keys() - {"__builtins__"}


def test_the_swap_rule_is_a_valid_extension(tmp_path):
    [turtle] = blocks(ROOT / "docs" / "swap-rules.md", "turtle")
    (tmp_path / "swaps.ttl").write_text(turtle)
    extensions.check(tmp_path / "swaps.ttl", [])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_every_page_and_query_is_listed():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
            target = page.parent / (name or page.name)
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text(encoding="utf-8")] == []
    assert [name for name in library() if f"`{name}`" not in (ROOT / "docs" / "queries.md").read_text()] == []


def test_the_terms_and_files_that_the_manual_names_exist():
    vocabulary = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "ontology" / "vocabulary").glob("*.ttl"))
    defined = set(re.findall(r"^cg:\w+", vocabulary, re.MULTILINE))
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        paths = re.findall(r"\b(?:benchmarks|embed|kg|ontology|queries)/[\w/-]+\.\w+", text)
        assert [path for path in paths if not (ROOT / path).exists()] == [], page.name
        assert set(re.findall(r"\bcg:\w+", text)) - defined == set(), page.name


def test_the_command_line_reference_is_current():
    assert (ROOT / "docs" / "cli.md").read_text(encoding="utf-8") == reference(), "run `make docs`"
