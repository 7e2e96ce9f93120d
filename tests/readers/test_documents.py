"""Word processors' files, spreadsheets and mail."""

import csv
import io
import re
from email.message import EmailMessage

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment

from kg.core.recipe import Skipped, Unread
from kg.readers import limits, read
from tests.readers.documents import docx, ods, odt, paragraph, pdf, run, stream, xlsx
from tests.readers.layouts import LAYOUTS, LINES, SOUP, STEPS, essentials

CARD = list(csv.reader(io.StringIO(LAYOUTS["card.csv"])))


def row(*cells):
    return f"<w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


LISTED, METHOD = ("".join(map(paragraph, texts)) for texts in (LINES, STEPS))


@pytest.mark.parametrize(
    "body",
    [
        f"{LISTED}{paragraph('')}{METHOD}",
        f"{paragraph('Ingredients', '<w:b/>')}{LISTED}{paragraph('Method', '<w:b/>')}{METHOD}",
        f"<w:tbl>{row(paragraph('Ingredients'), paragraph('Method'))}{row(LISTED, METHOD)}</w:tbl>",
        f"<w:tbl>{row(LISTED, METHOD)}</w:tbl>",
        paragraph(f"{LINES[0]}</w:t><w:tab/><w:t>{LINES[2]}")
        + paragraph(f"{LINES[1]}</w:t><w:tab/><w:t>salt")
        + METHOD,
    ],
    ids=["plain", "bold", "table", "table without a header", "tabs"],
)
def test_word(read_file, body):
    [recipe] = read_file("a.docx", docx(paragraph("Carrot Soup") + body, footer1=paragraph("Contains celery")))
    assert (essentials(recipe), recipe.unread) == (SOUP, (Unread("header or footer", "Contains celery"),))


def test_open_document(read_file):
    items = "".join(f"<text:list-item><text:p>{line}</text:p></text:list-item>" for line in LINES)
    text = odt(
        f"<text:h>Carrot Soup</text:h><text:list>{items}</text:list>{''.join(f'<text:p>{s}</text:p>' for s in STEPS)}"
    )
    for name, content in (("a.odt", text), ("a.ods", ods(CARD)), ("no suffix", text)):
        assert [essentials(recipe) for recipe in read_file(name, content)] == [SOUP]


def test_excel(read_file):
    def change(card):
        card["C5"].comment = Comment("or walnuts", "Ann")
        others = {
            "More": [["Title", "Ingredients"], ["Tea", "tea\nmilk"]],
            "Cover": [["Our recipes"], ["Tea"]],
            "Empty": [],
        }
        for title, rows in (others | {"Loose": [["2 eggs"]]}).items():
            sheet = card.parent.create_sheet(title)
            for cells in rows:
                sheet.append(cells)

    soup, tea, skipped = read_file(
        "a.xlsx", xlsx([[int(c) if c.isdigit() else c or None for c in row] for row in CARD], change)
    )
    assert (essentials(soup), soup.unread) == (
        SOUP,
        (Unread("comments", "or walnuts"), Unread("sheet 'Loose'", "2 eggs")),
    )
    assert tea.ingredients == ("tea", "milk") and skipped.file.endswith("a.xlsx/Loose")


def salt_in_excel(value, number_format="General"):
    rows = [["Ingredient", "Amount"], ["rice", "200 g"], ["salt", value]]
    return "a.xlsx", xlsx(rows, lambda sheet: setattr(sheet["B3"], "number_format", number_format))


def salt_in_calc(attributes, shown=""):
    cell = f"<table:table-cell {attributes}>{shown and f'<text:p>{shown}</text:p>'}</table:table-cell>"
    return "a.ods", ods([["Ingredient", "Amount"], ["rice", "200 g"], ["salt", cell]])


def salt_in_word(inside):
    return "a.docx", docx(f"{paragraph('Ingredients')}<w:p>{inside}{run(' tsp salt')}</w:p>")


def salt_in_mail(label, encoding, end="\n"):
    text = f"MIME-Version: 1.0\nContent-Type: text/plain; charset={label}\n\nIngredients\n1–2 tsp salt\n"
    return "a.eml", text.replace("\n", end).encode(encoding)


HALF = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
STRUCK = '<style:style style:name="s"><style:text-properties style:text-line-through-style="solid"/></style:style>'
RTF = "{\\rtf1 Ingredients\\par %s tsp salt\\par}"
AMOUNTS = {
    "Word: struck out": (salt_in_word(run("2", "<w:strike/>") + run("1")), "1"),
    "Word: struck out twice": (salt_in_word(run("2", "<w:dstrike/>") + run("1", '<w:strike w:val="0"/>')), "1"),
    "Word: moved away": (salt_in_word(f"<w:moveFrom>{run('2')}</w:moveFrom><w:ins>{run('1')}</w:ins>"), "1"),
    "Word: equation": (salt_in_word(f"{run('1')}<m:oMath>{HALF}</m:oMath>"), "1 1/2"),
    "Word: raised": (salt_in_word(run("1") + run("1", '<w:vertAlign w:val="superscript"/>') + run("/2")), "1 1/2"),
    "Writer": (
        (
            "a.odt",
            odt(
                '<text:h>Ingredients</text:h><text:p><text:span text:style-name="s">2</text:span>1 tsp salt</text:p>',
                STRUCK,
            ),
        ),
        "1",
    ),
    "RTF: struck out": (("a.rtf", RTF % "\\strike 2\\strike0 1"), "1"),
    "RTF: deleted": (("a.rtf", RTF % "{\\deleted\\revauthdel1 2}{\\revised 1}"), "1"),
    "RTF: link": (("a.rtf", RTF % '{\\field{\\*\\fldinst{HYPERLINK "http://a.org/2"}}{\\fldrslt{1}}}'), "1"),
    "Markdown": (("a.md", "## Ingredients\n- ~~2~~1 tsp salt"), "1"),
    "Markdown: tags": (("a.md", "## Ingredients\n- <del>2</del>1<sup>1</sup>/2 tsp salt"), "1 1/2"),
    "HTML": (("a.html", "<html><h2>Ingredients</h2><li><s>2</s>1<sup>1</sup>/<sub>2</sub> tsp salt"), "1 1/2"),
    "JSON": (("a.json", '{"recipeIngredient": ["<s>2</s>1<sup>1</sup>/2 tsp salt"]}'), "1 1/2"),
    "org": (("a.org", "** Ingredients\n- +2+ 1 tsp salt"), "1"),
    "mail: Windows as Latin-1": (salt_in_mail("iso-8859-1", "cp1252"), "1–2"),
    "mail: Windows as UTF-8": (salt_in_mail("utf-8", "cp1252"), "1–2"),
    "mail: UTF-8 as Latin-1": (salt_in_mail("iso-8859-1", "utf-8"), "1–2"),
    "mail: an unknown label, and CR": (salt_in_mail("nonsense", "utf-8", "\r"), "1–2"),
    "Excel: quoted unit": (salt_in_excel(1.5, '0" tsp"'), "1.5"),
    "Excel: escaped unit": (salt_in_excel(1.5, "[Blue]# ?/4\\ \\t\\s\\p_);-0"), "1.5"),
    "Excel: General and a unit": (salt_in_excel(2, 'General" tsp"'), "2"),
    "Excel: struck out": (salt_in_excel(CellRichText(TextBlock(InlineFont(strike=True), "2"), "1 tsp")), "1"),
    "Calc": (salt_in_calc('office:value-type="float" office:value="1.5"', "2 tsp"), "1.5"),
}


@pytest.mark.parametrize("case", AMOUNTS)
def test_an_amount_is_the_one_that_is_meant(read_file, case):
    file, amount = AMOUNTS[case]
    [recipe] = read_file(*file)
    assert (recipe.ingredients[-1], recipe.unread) == (f"{amount} tsp salt", ())


@pytest.mark.parametrize(
    "file",
    [salt_in_excel("=B2/2"), salt_in_excel("#REF!"), salt_in_calc('table:formula="of:=1"')],
    ids=["no value", "error", "Calc"],
)
def test_a_formula_without_a_value_is_named(read_file, file):
    [skipped] = read_file(*file)
    assert "has a formula" in skipped.reason


def test_a_footnote_stays_with_its_recipe(read_file):
    note = f"<w:p>{run('Stir.')}<w:r><w:footnoteReference w:id='2'/></w:r></w:p>"
    soups = (
        paragraph(title, "<w:b/>") + paragraph("Ingredients") + LISTED + METHOD for title in ("Red Soup", "Green Soup")
    )
    red, green = read_file(
        "a.docx", docx(note.join(soups), footnotes=f"<w:footnote w:id='2'>{paragraph('Add nuts.')}</w:footnote>")
    )
    assert (red.notes, green.notes) == (("Note: Add nuts.",), ())


def drawings():
    """Each form draws the next one ten times."""
    forms = (
        stream(
            100 + n,
            "/X Do 0 0 m 9 9 l S " * 10,
            f"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {101 + n} 0 R>>>>",
        )
        for n in range(9)
    )
    return pdf("/X Do", objects="".join(forms), resources="/XObject<</X 100 0 R>>")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("OPENING_SECONDS", 1, "limit of [12] seconds"), ("OPENING_MEMORY", 150_000_000, "memory .* limit of 150 MB")],
)
@pytest.mark.parametrize("name", ["a.docx", "a.pdf"])
def test_a_small_file_cannot_take_any_time_or_memory(read_file, monkeypatch, name, limit, value, reason):
    monkeypatch.setattr(limits, "OPENING_SECONDS", 30)
    monkeypatch.setattr(limits, "OPENING_MEMORY", 4_000_000_000)
    monkeypatch.setattr(limits, limit, value)
    [skipped] = read_file(name, drawings() if name == "a.pdf" else docx(f"<w:p>{run('a') * 400_000}</w:p>"))
    assert re.search(reason, skipped.reason)
    monkeypatch.undo()
    assert read_file("b.docx", docx(LISTED + METHOD))[0].ingredients == LINES


def test_mail_with_an_attachment(read_file):
    message = EmailMessage()
    message["Subject"] = "Dinner"
    message.set_content("Here it is.")
    message.add_attachment(docx(paragraph("Carrot Soup") + LISTED + METHOD), "application", "zip", filename="a.docx")
    assert [essentials(recipe) for recipe in read_file("a.eml", message.as_bytes())] == [SOUP]


def test_a_text_box_in_rtf_is_kept(read_file):
    boxed = LAYOUTS["soup.rtf"].replace("salt\\par", "salt\\par{\\shp{\\*\\shpinst{\\shptxt 50 g walnuts\\par}}}")
    assert read_file("a.rtf", boxed)[0].ingredients == (*LINES, "50 g walnuts")


def test_a_declared_character_set(read_file):
    page = LAYOUTS["table.html"].replace("<body>", '<meta charset="iso-8859-2">').replace("Carrot Soup", "Żurek")
    assert read_file("a.html", page.encode("iso-8859-2"))[0].title == "Żurek"
    assert read_file("a.html", page.replace("iso-8859-2", "nonsense").encode())[0].title == "Żurek"


def test_no_document_in_a_folder_is_passed_over(tmp_path):
    files = {
        "a.tex": b"Soup",
        "b.doc": b"\xd0\xcf\x11\xe0" + b"\1" * 99,
        "c.docx": docx(LISTED)[:99],
        "d.pdf": pdf(""),
    }
    files |= {"e.menu": b"@./Soup{}", "f.epub": b"PK\3\4", "g.odt": b"PK\3\4", "h.pdf": b"%PDF-1.4 cut"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert [(type(one), one.file) for one in read([tmp_path])] == [(Skipped, str(tmp_path / name)) for name in files]
