import random
from pathlib import Path

import pytest

from kg.readers import describe_unread, read, unread
from kg.readers.pdf import blocks_of, lines_of
from kg.readers.pdf_columns import columns_of, rows_of
from kg.readers.pdf_words import Word
from tests.readers.documents import column, pdf
from tests.readers.layouts import LINES, SOUP, STEPS, essentials

FILES = Path(__file__).with_name("files")
TITLE = column(60, 5, ["Carrot Soup"], 20)
TOP = TITLE + column(60, 8, ["Ingredients", *LINES])
METHOD = ["Method", *STEPS]
NARROW = [
    "1. Fry the carrots in the",
    "butter.",
    "2. Add the stock and simmer for",
    "20 minutes.",
    "3. Season and blend.",
]
AMOUNTS, NAMES = ["4", "2 tbsp", "1 l"], ["carrots, sliced", "butter", "stock", "salt"]


def margins(number):
    header = column(20, 0, ["3/9/24, 10:15"], 8) + column(250, 0, ["Carrot Soup | Home Kitchen"], 8)
    return header + column(20, 54, ["https://example.org/soup"], 8) + column(560, 54, [f"{number}/2"], 8)


LAYOUTS = {
    "one column": [TOP + column(60, 14, METHOD)],
    "beside the steps": [TOP + column(260, 8, METHOD)],
    "beside the steps, with no headings": [
        column(220, 5, ["Carrot Soup"], 20) + column(60, 8, LINES) + column(230, 8, NARROW)
    ],
    "to the right of the steps": [TITLE + column(60, 8, NARROW) + column(400, 8, LINES)],
    "a sidebar beside the title": [
        column(40, 5, ["Ingredients", *LINES]) + column(240, 5, ["Carrot Soup"], 20) + column(240, 7, METHOD)
    ],
    "a list in two columns": [
        TITLE + column(60, 8, ["Ingredients", *LINES[:2]]) + column(300, 9, LINES[2:]) + column(60, 12, METHOD)
    ],
    "amounts before names": [TITLE + column(60, 8, AMOUNTS) + column(130, 8, NAMES) + column(60, 14, METHOD)],
    "amounts after names": [TITLE + column(60, 8, NAMES) + column(200, 8, AMOUNTS) + column(60, 14, METHOD)],
    "amounts, names and steps": [TITLE + column(40, 8, AMOUNTS) + column(100, 8, NAMES) + column(260, 8, NARROW)],
    "steps in a grid": [
        TOP
        + column(60, 14, ["1. Fry the carrots in the", "butter.", "3. Season and blend."])
        + column(320, 14, NARROW[2:4])
    ],
    "a card's details above the list": [
        TITLE
        + "".join(column(x, 7, pair) for x, pair in ((60, ["Prep Time", "5 mins"]), (400, ["Servings", "4"])))
        + column(60, 10, ["Ingredients", *LINES, "", *METHOD])
    ],
    "a newspaper's columns": [TOP + column(60, 14, ["Method", *NARROW[:3]]) + column(320, 8, NARROW[3:])],
    "page numbers": [TOP + column(300, 52, ["1"]), column(60, 5, STEPS) + column(300, 52, ["2"])],
    "a running footer": [
        page + column(60, 52, [f"The Smiths' Table - {n}"]) for n, page in enumerate([TOP, column(60, 5, METHOD)])
    ],
    "a browser's margins": [
        TITLE + column(60, 8, LINES[:2]) + margins(1),
        column(60, 3, [*LINES[2:], *METHOD]) + margins(2),
    ],
    "columns over two pages": [
        TITLE + column(60, 8, LINES[:2]) + column(260, 8, NARROW[:3]),
        column(60, 5, LINES[2:]) + column(260, 5, NARROW[3:]),
    ],
    "on its side": [f"0 1 -1 0 800 0 cm {TOP}{column(260, 8, METHOD)}".replace("800 0 cm", "760 0 cm")],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read_file, layout):
    [recipe] = read_file("a.pdf", pdf(*LAYOUTS[layout]))
    assert (essentials(recipe), describe_unread(recipe)) == (SOUP, None)


def test_a_table_with_weights_and_measures(read_file):
    cells = (60, ["Ingredient", "flour", "eggs"]), (200, ["Weight", "250 g", ""]), (300, ["Measure", "1½ cups", "2"])
    [recipe] = read_file("a.pdf", pdf(TITLE + "".join(column(x, 8, texts) for x, texts in cells)))
    assert recipe.ingredients == ("250 g flour (1½ cups)", "2 eggs")


def test_lines_that_a_narrow_column_broke(read_file):
    lines = ["2 cups all-purpose", "flour", "salt", "1 cup smooth peanut", "butter", "1 large onion, finely", "chopped"]
    steps = ["1. Mix them all with the wal-", "nuts in a good-sized, non-", "stick pan."]
    [recipe] = read_file("a.pdf", pdf(TITLE + column(60, 8, lines) + column(260, 8, steps)))
    assert recipe.ingredients == (
        "2 cups all-purpose flour",
        "salt",
        "1 cup smooth peanut butter",
        "1 large onion, finely chopped",
    )
    assert "with the walnuts in" in recipe.steps[0]


def test_a_struck_out_amount_and_a_raised_fraction(read_file):
    struck = column(60, 13, ["21 tsp cumin"]) + "60 601 6 0.5 re f\n"
    raised = "BT /F 11 Tf 60 584 Td (1) Tj /F 7 Tf 4 Ts (1) Tj 0 Ts (/2) Tj /F 11 Tf ( cups rice) Tj ET\n"
    [recipe] = read_file("a.pdf", pdf(TOP + struck + raised + column(60, 16, METHOD)))
    assert recipe.ingredients[4:] == ("1 tsp cumin", "1 1/2 cups rice")


def test_lost_ligatures_are_mended_or_named(read_file):
    content = (FILES / "ligatures.pdf").read_bytes()
    [mended], [damaged] = read_file("a.pdf", content), read_file("a.pdf", content.replace(b"002our", b"002xyz"))
    assert mended.ingredients[:2] == ("2 cups all-purpose flour", "1/2 cup firmly packed brown sugar")
    assert describe_unread(mended) is None and "lost letters" in describe_unread(damaged)


def test_columns_that_run_into_each_other_are_named(read_file):
    [recipe] = read_file("a.pdf", pdf(TITLE + column(60, 8, ["2 cups flour 1. Heat the oven.", "2 eggs 2. Mix them."])))
    assert "the layout of the PDF is ambiguous" in describe_unread(recipe)


def test_an_empty_password_is_none():
    assert next(read([FILES / "aes.pdf"])).ingredients == ("200 g rice", "2 carrots")


def test_a_scan_is_refused_by_name(read_file):
    scan = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    [skipped] = read_file("a.pdf", pdf(scan))
    page, recipe = read_file("a.pdf", pdf(TOP, scan))
    assert "a scan" in skipped.reason and page.reason.startswith("page 2 of the PDF is a scan")
    assert recipe.ingredients == LINES


def test_a_page_that_a_browser_printed_with_its_menus(read_file):
    menu = column(60, 3, ["Ingredients"], 14) + column(60, 5, ["Chicken", "Beef", *(f"Menu {n}" for n in range(40))])
    card = TITLE + column(60, 8, ["Ingredients"], 14) + column(60, 10, LINES) + column(60, 15, ["Method"], 14)
    rest = column(60, 21, ["Comments"], 14) + column(
        60, 23, ["2 cups walnuts are good", *(f"Ann {n}" for n in range(20))]
    )
    [recipe] = read_file("a.pdf", pdf(menu + margins(1), card + column(60, 17, STEPS) + rest + margins(2)))
    assert essentials(recipe) == SOUP and "2 cups walnuts are good" in [piece.text for piece in recipe.unread]


def test_words_anywhere_on_a_page_are_all_kept():
    rng = random.Random(1)
    for _ in range(150):
        texts = rng.choices([*AMOUNTS, *NAMES, *NARROW, "Method", "Topping:", "•"], k=rng.randint(1, 40))
        places = ((text, rng.choice([40, 60, 130, 300, rng.uniform(0, 500)]), rng.randrange(60) * 7) for text in texts)
        words = [Word(text, x, x + 5 * len(text), y, rng.choice([11, 11, 18])) for text, x, y in places]
        shown = " ".join(line.text for found in columns_of(rows_of(words)) for line in found)
        assert all(word in unread.letters(shown) for word in unread.words(*texts))


def test_a_line_that_ends_in_ly_takes_the_next_only_if_it_is_cut():
    lines = ["1 lb pork belly", "2 eggs", "1 onion, chopped finely", "2 carrots", "1 leek, thinly", "sliced"]
    column = [Word(text, 0, 5 * len(text), 12 * index, 10) for index, text in enumerate(lines)]
    found = blocks_of(list(lines_of(column, 1, 500)), 10)
    assert [block.text for block in found] == [*lines[:4], "1 leek, thinly sliced"]
