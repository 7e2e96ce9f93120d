"""Write small Word, OpenDocument, Excel, PDF and mail files."""

import io
import zipfile
from email.message import EmailMessage

NAMES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
        "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
        "v": "urn:schemas-microsoft-com:vml",
        **{name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "text", "table", "style")},
        "draw": "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0",
    }.items()
)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def run(text, looks=""):
    return f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, looks=""):
    return f"<w:p>{run(text, looks)}</w:p>"


def docx(body, chunk="", **parts):
    """Each of `parts` is the inside of word/NAME.xml. `chunk` is the file that `<w:altChunk r:id="c"/>` merges in."""
    members = {"word/document.xml": f"<w:document {NAMES}><w:body>{body}</w:body></w:document>"}
    members |= {f"word/{name}.xml": f"<w:part {NAMES}>{inside}</w:part>" for name, inside in parts.items()}
    links = '<Relationships><Relationship Id="c" Target="chunk.dat"/></Relationships>'
    return zipped(members | {"word/_rels/document.xml.rels": links, "word/chunk.dat": chunk})


def open_document(kind, body, styles=""):
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document {NAMES}><office:body>{body}</office:body></office:document>",
            "styles.xml": f"<office:document-styles {NAMES}>{styles}</office:document-styles>",
        }
    )


def odt(body, styles=""):
    return open_document("text", f"<office:text>{body}</office:text>", styles)


def ods(rows, more="", styles=""):
    """A cell is a text, or the XML of a whole cell."""
    plain = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    cells = ("".join(cell if cell.startswith("<table") else plain.format(cell) for cell in row) for row in rows)
    table = more + "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    return open_document("spreadsheet", f'<table:table table:name="Soup">{table}</table:table>', styles)


def xlsx(rows, change=lambda sheet: None, **members):
    import openpyxl

    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(buffer)
    saved = zipfile.ZipFile(buffer)
    return zipped({name: saved.read(name) for name in saved.namelist()} | members)


def column(x, top, texts, size=11):
    """Lines of a PDF's page, of which there are 56."""
    return "".join(f"BT /F {size} Tf {x} {780 - 14 * (top + n)} Td ({text}) Tj ET\n" for n, text in enumerate(texts))


def pdf(*pages, annotation="", objects="", catalog="", resources=""):
    """A page is its content stream. `annotation` is the inside of one on each page."""
    kids = " ".join(f"{10 + 2 * n} 0 R" for n in range(len(pages)))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    text = f"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R{catalog}>>endobj\n{objects}\n"
    text += f"2 0 obj<</Type/Pages/MediaBox[0 0 600 800]/Count {len(pages)}/Kids[{kids}]>>endobj\n"
    text += f"3 0 obj<</Type/Annot/F 4/Rect[60 300 300 320]{annotation}>>endobj\n"
    for n, content in enumerate(pages):
        more = f"/Resources<<{font}{resources}>>{'/Annots[3 0 R]' * bool(annotation)}"
        text += f"{10 + 2 * n} 0 obj<</Type/Page/Parent 2 0 R/Contents {11 + 2 * n} 0 R{more}>>endobj\n"
        text += stream(11 + 2 * n, content)
    return f"{text}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def stream(number, content, entries=""):
    return f"{number} 0 obj<</Length {len(content)}{entries}>>stream\n{content}\nendstream endobj\n"


def mail(kind, *parts, subject="Dinner"):
    """Each part is a subtype of text with its content, or another message."""
    message = EmailMessage()
    message["Subject"] = subject
    getattr(message, f"make_{kind}")()
    for part in parts:
        inner = EmailMessage()
        inner.set_content(*([part] if isinstance(part, EmailMessage) else part[::-1]))
        message.attach(inner)
    return message
