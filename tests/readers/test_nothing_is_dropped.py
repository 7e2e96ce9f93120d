"""Wherever a document shows a food, the recipe holds it, and so no verdict can pass over it."""

import json
import random

import pytest
from openpyxl.comments import Comment

from kg.readers import clues, unread
from tests.readers.documents import NAMES, column, docx, mail, ods, odt, paragraph, pdf, run, stream, xlsx, zipped
from tests.readers.layouts import LINES, STEPS

TEXTS = ("Carrot Soup", "Ingredients", *LINES, "2 tbsp almond milk", "Method", *STEPS)
PLAIN, HTML = "\n".join(TEXTS), "".join(f"<p>{text}</p>" for text in TEXTS)
WORD, WRITER = "".join(map(paragraph, TEXTS)), HTML.replace("p>", "text:p>")
ROWS, PAGE = [[text] for text in TEXTS], column(60, 6, TEXTS)
RTF = "{\\rtf1 " + "\\par ".join(TEXTS) + "\\par %s}"
RST = "Soup\n====\n\nIngredients\n-----------\n\n* 4 carrots\n* almond milk\n\nMethod\n------\n\n#. Boil.\n\n"
SAGE = {"@type": "Recipe", "author": "Ann", "recipeIngredient": LINES}
DRAWN = "/Subtype/Form/BBox[0 0 240 20]/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
STRUCK = '<style:style style:name="s"><style:text-properties style:text-line-through-style="solid"/></style:style>'


def in_word(inside, **parts):
    return "a.docx", docx(f"{WORD}<w:p>{inside}</w:p>", **parts)


def chunk(content):
    return "a.docx", docx(f'{WORD}<w:altChunk r:id="c"/>', chunk=content)


def in_excel(change=lambda sheet: None, **members):
    return "a.xlsx", xlsx(ROWS, change, **members)


def flowed(body, options=""):
    return "a.eml", f"MIME-Version: 1.0\nContent-Type: text/plain; format=flowed{options}\n\n{PLAIN}\n{body}"


def in_json(**more):
    return "a.json", json.dumps(SAGE | more)


def named_part(text, disposition):
    message = mail("mixed", ("html", HTML), ("html", f"<p>{text}</p>"))
    message.get_payload(1)["Content-Disposition"] = disposition
    return "a.eml", message.as_bytes()


PLACES = {
    **{
        f"Word: {tag}": lambda x, tag=tag: in_word(f"<w:{tag}>{run(x)}</w:{tag}>")
        for tag in ("fldSimple", "customXml", "moveTo", "ins", "smartTag", "hyperlink", "unheardOf")
    },
    **{
        f"Word: {part}": lambda x, part=part: in_word("", **{part: paragraph(x)})
        for part in ("header1", "footer2", "comments")
    },
    **{
        f"Word: {look}": lambda x, look=look: in_word(run(x, f"<w:{look}/>"))
        for look in ("strike", "dstrike", "vanish")
    },
    "Word: content control": lambda x: in_word(f"<w:sdt><w:sdtContent>{run(x)}</w:sdtContent></w:sdt>"),
    "Word: equation": lambda x: in_word(f"<m:oMath><m:r><m:t>{x}</m:t></m:r></m:oMath>"),
    "Word: text box": lambda x: in_word(
        f"<w:r><w:drawing><w:txbxContent>{paragraph(x)}</w:txbxContent></w:drawing></w:r>"
    ),
    "Word: WordArt": lambda x: in_word(f'<w:r><w:pict><v:shape><v:textpath string="{x}"/></v:shape></w:pict></w:r>'),
    "Word: drop-down": lambda x: in_word(
        f'<w:r><w:fldChar><w:ddList><w:listEntry w:val="{x}"/></w:ddList></w:fldChar></w:r>'
    ),
    "Word: footnote": lambda x: in_word(
        '<w:r><w:footnoteReference w:id="2"/></w:r>', footnotes=f'<w:footnote w:id="2">{paragraph(x)}</w:footnote>'
    ),
    "Word: SmartArt": lambda x: in_word("", **{"diagrams/data1": f"<a:p><a:r><a:t>{x}</a:t></a:r></a:p>"}),
    "Word: HTML chunk": lambda x: chunk(f"<html><p>{x}</p></html>"),
    "Word: text chunk": chunk,
    "Word: RTF chunk": lambda x: chunk(f"{{\\rtf1 {x}}}"),
    "Word: Word chunk": lambda x: chunk(docx(paragraph(x))),
    "Word: saved page chunk": lambda x: chunk(mail("related", ("html", f"<p>{x}</p>")).as_bytes()),
    **{
        f"Writer: {tag}": lambda x, tag=tag: (
            "a.odt",
            odt(f"{WRITER}<text:p><{tag}><text:p>{x}</text:p></{tag}></text:p>"),
        )
        for tag in ("text:note-body", "office:annotation", "draw:text-box", "draw:custom-shape")
    },
    "Writer: footer": lambda x: ("a.odt", odt(WRITER, f"<style:footer><text:p>{x}</text:p></style:footer>")),
    "Writer: form": lambda x: (
        "a.odt",
        odt(f'{WRITER}<office:forms><office:text office:current-value="{x}"/></office:forms>'),
    ),
    "Writer: struck out": lambda x: ("a.odt", odt(f'{WRITER}<text:p text:style-name="s">{x}</text:p>', STRUCK)),
    **{
        f"RTF: {group}": lambda x, group=group: ("a.rtf", RTF % f"{{\\{group} {x}}}")
        for group in ("footnote", "footer", "*\\annotation", "strike", "v", "fldrslt")
    },
    "Calc: comment": lambda x: (
        "a.ods",
        ods(
            [
                *ROWS,
                [f"<table:table-cell><office:annotation><text:p>{x}</text:p></office:annotation></table:table-cell>"],
            ]
        ),
    ),
    "Calc: drawing": lambda x: ("a.ods", ods(ROWS, f"<table:shapes><text:p>{x}</text:p></table:shapes>")),
    "Calc: header": lambda x: ("a.ods", ods(ROWS, styles=f"<style:header><text:p>{x}</text:p></style:header>")),
    "Excel: comment": lambda x: in_excel(lambda sheet: setattr(sheet["A3"], "comment", Comment(x, "Ann"))),
    "Excel: footer": lambda x: in_excel(lambda sheet: setattr(sheet.oddFooter.center, "text", x)),
    "Excel: cover sheet": lambda x: in_excel(lambda sheet: sheet.parent.create_sheet("About").append([x])),
    "Excel: format": lambda x: in_excel(lambda sheet: setattr(sheet["A3"], "number_format", f'@" and {x}"')),
    "Excel: text box": lambda x: in_excel(**{"xl/drawings/drawing1.xml": f"<a:p {NAMES}><a:t>{x}</a:t></a:p>"}),
    "Excel: thread": lambda x: in_excel(**{"xl/threadedComments/threadedComment1.xml": f"<c><text>{x}</text></c>"}),
    **{
        f"PDF: {kind}": lambda x, kind=kind: ("a.pdf", pdf(PAGE, annotation=f"/Subtype/{kind}/Contents({x})"))
        for kind in ("FreeText", "Text", "Highlight")
    },
    "PDF: field": lambda x: ("a.pdf", pdf(PAGE, annotation=f"/Subtype/Widget/FT/Tx/T(a)/V({x})")),
    "PDF: a field's parent": lambda x: (
        "a.pdf",
        pdf(
            PAGE,
            annotation="/Subtype/Widget/Parent 4 0 R",
            objects=f"4 0 obj<</FT/Tx/T(a)/V({x})/Kids[3 0 R]>>endobj",
            catalog="/AcroForm<</Fields[4 0 R]>>",
        ),
    ),
    "PDF: stamp": lambda x: (
        "a.pdf",
        pdf(
            PAGE,
            annotation="/Subtype/Stamp/AP<</N 4 0 R>>",
            objects=stream(4, f"BT /F 11 Tf 2 4 Td ({x}) Tj ET", DRAWN),
        ),
    ),
    "PDF: sideways": lambda x: ("a.pdf", pdf(f"{PAGE}BT /F 11 Tf 0 1 -1 0 560 300 Tm ({x}) Tj ET")),
    "PDF: watermark": lambda x: ("a.pdf", pdf(f"{PAGE}BT /F 30 Tf .7 .7 -.7 .7 100 100 Tm ({x}) Tj ET")),
    "PDF: running footer": lambda x: (
        "a.pdf",
        pdf(*(page + column(60, 54, [x]) for page in (PAGE, column(60, 6, ["Serve."])))),
    ),
    "PDF: advert": lambda x: ("a.pdf", pdf(PAGE + column(400, 8, [x, "$1.99"]))),
    "mail: second HTML part": lambda x: ("a.eml", mail("mixed", ("html", HTML), ("html", f"<p>{x}</p>")).as_bytes()),
    "mail: related part": lambda x: ("a.eml", mail("related", ("html", HTML), ("html", f"<p>{x}</p>")).as_bytes()),
    "mail: part with a name": lambda x: named_part(x, 'inline; filename="more.html"'),
    "mail: part that Exchange attached": lambda x: named_part(x, 'attachment; filename="ATT00001.htm"'),
    "mail: text after HTML": lambda x: ("a.eml", mail("mixed", ("html", HTML), ("plain", x)).as_bytes()),
    "mail: only in the HTML": lambda x: ("a.eml", mail("alternative", ("plain", PLAIN), ("html", HTML + x)).as_bytes()),
    "mail: above a forwarded one": lambda x: (
        "a.eml",
        mail("mixed", ("plain", x), mail("mixed", ("plain", PLAIN))).as_bytes(),
    ),
    "mail: subject": lambda x: ("a.eml", mail("mixed", ("plain", PLAIN), subject=f"Re: with {x}").as_bytes()),
    "mail: subject before a colon": lambda x: ("a.eml", mail("mixed", ("plain", PLAIN), subject=f"{x}: A").as_bytes()),
    "mail: flowed": lambda x: flowed(f"Stir it and leave it to cool for as long as you can, and add \n{x}"),
    "mail: flowed within a word": lambda x: flowed(f"Add {x[:-2]} \n{x[-2:]}", "; delsp=yes"),
    **{
        f"reStructuredText: {start}": lambda x, start=start: ("a.rst", f"{RST}{start} {x}\n")
        for start in ("..", ".. tip::", ".. unheard-of::", ".. [1]", ":Topping:")
    },
    "org: comment": lambda x: ("a.org", f"* Soup\n{PLAIN}\n# {x}\n"),
    "schema.org: author's notes": lambda x: in_json(comment=[{"name": "Notes", "text": x}]),
    "schema.org: signed notes": lambda x: in_json(comment={"name": "Author Notes", "author": "A. Cook", "text": x}),
    "JSON: a key": lambda x: in_json(**{x: 50}),
    "JSON: a key within": lambda x: in_json(extras={x: 50}),
    "JSON: a note in parts": lambda x: in_json(notes=[{"title": "Tip", "text": x}]),
    "JSON: a second description": lambda x: in_json(description="Good.", summary=x),
    "Cooklang: alias": lambda x: ("a.cook", f"Boil @rice|{x}{{}}."),
    "Cooklang: beside a list": lambda x: ("a.cook", f">> [mode]: components\n@rice{{}} or {x}"),
    "Meal-Master: heading": lambda x: ("a.mmf", f"Title: Rice\n\n      1 c  Rice\n\n  Boil.\n-----{x}-----\n  Eat."),
    "schema.org: author's comment": lambda x: in_json(comment={"author": "Ann", "text": x}),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_food_anywhere_is_held(read_file, place):
    """A bare "milk" must be found beside the recipe's own "almond milk"."""
    for text in ("milk", random.Random(place).choice(["50 g peanuts", "Top with sesame seeds", "Contains shrimp"])):
        recipe, *_ = read_file(*PLACES[place](text))
        assert clues.foods_in(text) <= {
            food for line in unread.text_held(recipe).split("\n") for food in clues.foods_in(line)
        }


def test_what_cannot_be_read_is_a_doubt(read_file):
    members = {"word/document.xml": f"<w:document {NAMES}><w:body>{WORD}</w:body></w:document>"}
    [embedding] = read_file("a.docx", zipped(members | {"word/embeddings/sheet.xlsx": "PK"}))
    steps = [{"instruction": "", "ingredients": []}, {"instruction": "Boil.", "ingredients": [{"food": "rice"}]}]
    [tandoor] = read_file("a.json", json.dumps({"name": "Rice", "steps": steps}))
    assert "an embedded object" in unread.describe_unread(embedding)
    assert unread.describe_unread(tandoor).startswith("'Rice': step 1 is empty")


def test_a_comment_in_restructured_text_is_named_by_its_line(read_file):
    [recipe] = read_file("a.rst", f"{RST}.. add walnuts\n")
    assert [piece.place for piece in recipe.unread] == ["line 15"]
