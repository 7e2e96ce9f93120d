"""SVG elements and colours for all pictures. They have no scripts, styles or ids, so a page can embed many.

Colours are presentation attributes, which any CSS rule overrules. Each coloured part has a class for that.
"""

from xml.etree.ElementTree import Element, SubElement, tostring

LINE = 17
INK, MUTED, PAPER, BAND = "#22201c", "#5f5a52", "#fff", "#f6f3ee"
LANE_COLOURS = ("#c2410c", "#0f766e", "#6d28d9", "#1d4ed8", "#be185d", "#4d7c0f")


def new_picture(title: str) -> Element:
    """Return an `svg` element with a title and a background."""
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg"})
    add(svg, "title").text = title
    add(svg, "rect", class_="paper", width="100%", height="100%", fill=PAPER)
    return svg


def as_text(svg: Element, width: float, height: float) -> str:
    """Give a picture its size and font, and serialise it."""
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}", "viewBox": f"0 0 {width:g} {height:g}"}
    svg.attrib |= {"role": "img", "font-family": "system-ui, Helvetica, Arial, sans-serif", "font-size": "13"}
    svg.set("fill", INK)
    return tostring(svg, encoding="unicode") + "\n"


def write(parent: Element, lines: list[str], x: float, top: float, line: float = LINE, **style: str | float) -> float:
    """Add lines of text, and return where they end."""
    for number, text in enumerate(lines):
        add(parent, "text", x=x, y=top + line * (number + 0.77), **style).text = text
    return top + line * len(lines)


def write_muted(parent: Element, lines: list[str], x: float, top: float, **style: str | float) -> float:
    """Add lines of secondary text, and return where they end."""
    return write(parent, lines, x, top, LINE, class_="muted", fill=MUTED, **style)


def add(parent: Element, tag: str, **attributes: str | float | None) -> Element:
    """Add an element. `stroke_width` becomes `stroke-width`, `class_` becomes `class`, and None is left out."""
    given = {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items() if value is not None}
    return SubElement(parent, tag, {name: v if isinstance(v, str) else f"{v:g}" for name, v in given.items()})
