"""Word processors' files, spreadsheets, PDF and mail."""

import csv
import io
import zipfile
from email.message import EmailMessage

import pytest

from kg.core.recipe import Skipped, Unread
from kg.readers import read
from tests.readers.layouts import LAYOUTS, LINES, SOUP, STEPS, essentials

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
CARD = list(csv.reader(io.StringIO(LAYOUTS["card.csv"])))


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def paragraph(text, properties="", run=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def docx(body, footer=""):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w") as package:
            package.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
            package.writestr("word/footer1.xml", f"<w:ftr {WORD}>{paragraph(footer)}</w:ftr>")

    return saved(save)


def row(*cells):
    return f"<w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


LISTED, METHOD = ("".join(map(paragraph, texts)) for texts in (LINES, STEPS))


@pytest.mark.parametrize(
    "body",
    [
        f"{LISTED}{paragraph('')}{METHOD}",
        f"{paragraph('Ingredients', run='<w:b/>')}{LISTED}{paragraph('Method', run='<w:b/>')}{METHOD}",
        f"<w:tbl>{row(paragraph('Ingredients'), paragraph('Method'))}{row(LISTED, METHOD)}</w:tbl>",
        f"<w:tbl>{row(LISTED, METHOD)}</w:tbl>",
        paragraph(f"{LINES[0]}</w:t><w:tab/><w:t>{LINES[2]}")
        + paragraph(f"{LINES[1]}</w:t><w:tab/><w:t>salt")
        + METHOD,
    ],
    ids=["plain", "bold", "table", "table without a header", "tabs"],
)
def test_word(read_file, body):
    [recipe] = read_file("a.docx", docx(paragraph("Carrot Soup") + body, footer="Contains celery"))
    assert (essentials(recipe), recipe.unread) == (SOUP, (Unread("header or footer", "Contains celery"),))


@pytest.mark.slow
def test_open_document(read_file):
    import odfdo

    text = odfdo.Document("text")
    text.body.clear()
    for part in (odfdo.Header(1, "Carrot Soup"), odfdo.List(list(LINES)), *map(odfdo.Paragraph, STEPS)):
        text.body.append(part)
    sheet, table = odfdo.Document("spreadsheet"), odfdo.Table("Soup")
    table.set_values(CARD)
    sheet.body.clear()
    sheet.body.append(table)
    for name, document in (("a.odt", text), ("a.ods", sheet), ("no suffix", text)):
        assert [essentials(recipe) for recipe in read_file(name, saved(document.save))] == [SOUP]


@pytest.mark.slow
def test_excel(read_file):
    import openpyxl

    book = openpyxl.Workbook()
    for cells in CARD:
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in cells])
    book.active["C5"].comment = openpyxl.comments.Comment("or walnuts", "Ann")
    for title, rows in (
        ("More", [["Title", "Ingredients"], ["Tea", "tea\nmilk"]]),
        ("Costs", [["Rent", 5]]),
        ("Empty", []),
    ):
        sheet = book.create_sheet(title)
        for cells in rows:
            sheet.append(cells)
    soup, tea, skipped = read_file("a.xlsx", saved(book.save))
    assert (essentials(soup), soup.unread) == (SOUP, (Unread("comments", "or walnuts"),))
    assert tea.ingredients == ("tea", "milk") and skipped.file.endswith("a.xlsx/Costs")


def pdf(*pages):
    """A page is a list of texts, each with its place, or None for a scan."""
    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def named(entries):
        values = (NameObject(value) if isinstance(value, str) else named(value) for value in entries.values())
        return DictionaryObject(zip(map(NameObject, entries), values, strict=True))

    writer = PdfWriter()
    for texts in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        page[NameObject("/Resources")] = named({"/Font": {"/F1": font}})
        drawn = "".join(f"BT /F1 11 Tf {x} {750 - 14 * y} Td ({text}) Tj ET\n" for x, y, text in texts or ())
        content.set_data(drawn.encode() or b"q BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q")
        page.replace_contents(content)
    return saved(writer.write)


def column(x, top, texts):
    return [(x, top + n, text) for n, text in enumerate(texts)]


TOP = column(50, 0, ["Carrot Soup"]) + column(50, 2, ["Ingredients", *LINES])


@pytest.mark.parametrize(
    "pages",
    [
        [TOP + column(50, 8, ["Method", *STEPS])],
        [TOP + column(260, 2, ["Method", *STEPS])],
        [[*TOP, (300, 50, "1")], [*column(50, 0, STEPS), (300, 50, "2")]],
    ],
    ids=["one column", "two columns", "two pages"],
)
def test_pdf(read_file, pages):
    assert [essentials(recipe) for recipe in read_file("a.pdf", pdf(*pages))] == [SOUP]


def test_a_scan_is_refused_by_name(read_file):
    [skipped] = read_file("a.pdf", pdf(None))
    page, recipe = read_file("a.pdf", pdf(TOP, None))
    assert "a scan" in skipped.reason and page.reason.startswith("page 2 of the PDF is a scan")
    assert recipe.ingredients == LINES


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
        "d.pdf": pdf(None),
    }
    files |= {"e.menu": b"@./Soup{}", "f.epub": b"PK\3\4", "g.odt": b"PK\3\4", "h.pdf": b"%PDF-1.4 cut"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert [(type(one), one.file) for one in read([tmp_path])] == [(Skipped, str(tmp_path / name)) for name in files]
