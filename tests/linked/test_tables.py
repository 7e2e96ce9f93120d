"""Tables by food name."""

import pytest

from kg import InputError
from kg.linked.food_tables import column_values
from tests.samples import printed, quads

CHEESE_TOAST = {
    "title": "Cheese toast",
    "servings": 2,
    "ingredients": ["100 g bread", "50 g cheddar", "20 g unsalted butter", "1 zorblat"],
}


def table(tmp_path, text, encoding="utf-8"):
    (file := tmp_path / "table.csv").write_text(text, encoding=encoding)
    return file


def prices(graph):
    query = "SELECT * { ?food column:price ?price OPTIONAL { ?food inherited:price ?kind } }"
    return {
        row["food"].split("/")[-1]: (row["price"], (row["kind"] or "").split("/")[-1]) for row in graph.query(query)
    }


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("9.50|$1,200.50|$3|n/a||1,200|-0.5|1e-05|.5", "9.5|1200.5|3|None|None|1200|-0.5|0.00001|0.5"),
        ("9,50 €|1.200 €|1 200,5 €|0,125|1,250", "9.5|1200|1200.5|0.125|1.25"),
        ("1,250|2|1.125", "fault|2|1.125"),
        ("3 days|1 day|2 weeks|3-5 days|100 days", "3|1|fault|fault|100"),
        ("2 per 100 g|3 per 100 g|4 per kg|1/2", "2|3|fault|fault"),
        ("007|2024-01-02|cheap|4", "007|2024-01-02|cheap|4"),
    ],
)
def test_cells_as_people_write_them(cells, values):
    read = column_values(cells.split("|")).values
    assert "|".join("fault" if isinstance(each, str) else str(each and each.value) for each in read) == values


def test_a_food_inherits_from_its_nearest_kind_also_when_it_comes_later(graph, tmp_path):
    graph.ingest({"title": "Milk", "ingredients": ["1 cup milk"]})
    before = quads(graph)
    graph.join(table(tmp_path, "Food,Price\ndairy product,1\ncheese,20\nButter,10\nbread,3\n"), source="shop")
    graph.ingest(CHEESE_TOAST)
    found = prices(graph)
    assert [found[key] for key in ("milk", "cheddar", "unsalted_butter", "bread")] == [
        (1, "dairy_product"),
        (20, "cheese"),
        (10, "butter"),
        (3, ""),
    ]
    [row] = (row for row in graph.query("per-serving") if not row["servesEstimated"])
    assert (row["perServing"], row["missing"], row["inherited"]) == (0.75, 1, 2)
    graph.join(table(tmp_path, "Food,Price\ncheddar,30\n"))
    assert prices(graph) == {"cheddar": (30, "")}
    graph.remove("Cheese toast")
    graph.remove_source("shop")
    assert quads(graph) == before


def test_doubtful_and_unmatched_rows_are_listed(store, graph, tmp_path):
    rows = """Prices at the market;;
        Group;Item;Price
        dairy;Cheese, cheddar;12,50 €
        dairy;butter, softened;8 €
        dairy;Butter;9 €
        meat;Beef (beef herd);20 €
        fruit;zorblat relish;4 €
        fruit;aubergene;2 €
        fruit;lemons;ask
        fruit;xyzzy;1 €"""
    [joined] = printed(store, "join", table(tmp_path, rows, "cp1252"), "--format", "jsonl", status=3)
    assert {each["place"]: each["status"] for each in joined["remarks"]} == {
        "row 4": "doubtful",
        "row 6": "doubtful",
        "row 7": "doubtful",
        "row 8": "doubtful",
        "row 9": "doubtful",
        "row 10": "unmatched",
    }
    assert joined["remarks"][3]["why"] == "it is taken for eggplant"
    stated = {"cheddar": 12.5, "butter": 9, "beef": 20, "zorblat_relish": 4, "eggplant": 2}
    assert prices(graph) == {food: (price, "") for food, price in stated.items()}


def test_a_table_that_cannot_be_used_changes_nothing(graph, tmp_path):
    graph.join(table(tmp_path, "Food,Price\nbutter,9\n"))
    for text, reason in [
        ("", "no value for any food"),
        ("butter\nmilk\n", "at least one of values"),
        ("butter,9\nmilk,1\n", "must name the columns"),
        ("Food,Price\nbutter,9,50\n", "Row 2 has more cells"),
        ("Food,Price,price\nbutter,9,8\n", "would both be column:price"),
        ('Food,Price\n"butter,9\nmilk,1\n', "quotation mark"),
        ("Part,Price\nbolt,9\n", "--food-column"),
    ]:
        with pytest.raises(InputError, match=reason):
            graph.join(table(tmp_path, text))
    assert prices(graph) == {"butter": (9, "")}


def test_every_sheet_of_a_workbook_is_read(graph, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for name, rows in {"Dairy": [("butter", 9.456)], "Fruit": [("lemons", 2), ("limes", 3)]}.items():
        sheet = book.create_sheet(name)
        for row in [("Food", "Price"), *rows]:
            sheet.append(row)
        sheet["B2"].number_format = '"£"#,##0.00'
    book.create_sheet("Notes").append(["Prices are by the kilogram."])
    book.save(tmp_path / "prices.xlsx")
    assert [each.place for each in graph.join(tmp_path / "prices.xlsx").remarks] == ["sheet Notes"]
    assert prices(graph) == {"butter": (9.456, ""), "lemon": (2, ""), "lime": (3, "")}
