"""The metro map as SVG. It has no scripts, styles or ids, so a web page can embed any number of them."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from kg.core.flow import Flow
from kg.drawing import captions
from kg.drawing.captions import wrap
from kg.drawing.layout import Entrant, Row, rows

# Text is wrapped by a count of characters, for there is no font here to measure. The columns allow for capitals.
_INGREDIENT_CHARACTERS, _DETAIL_CHARACTERS, _TITLE_CHARACTERS, _NOTE_CHARACTERS = 32, 40, 48, 80
_MARGIN, _BOX_LEFT, _BOX_RIGHT, _FIRST_LANE, _LANE, _LABEL_WIDTH = 16, 52, 312, 364, 28, 300
_LINE, _GAP, _BEND, _DOT = 17, 6, 22, 7

_INK, _MUTED, _BAND, _BOX, _BOX_EDGE = "#22201c", "#5f5a52", "#f6f3ee", "#fff8e1", "#b08d3c"
_LANE_COLOURS = ("#c2410c", "#0f766e", "#6d28d9", "#1d4ed8", "#be185d", "#4d7c0f")


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a row stands on the page."""

    row: Row
    top: float
    dot: float
    bottom: float


def draw_svg(flow: Flow) -> str:
    """Each node is a group with its id in `data-node`; an action that a step states also has `data-step`."""
    laid = rows(flow)
    labels = _x(max(row.lane for row in laid)) + 22
    width = labels + _LABEL_WIDTH
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg"})
    SubElement(svg, "title").text = f"Flow graph of {captions.title(flow)}"
    _add(svg, "rect", width="100%", height="100%", fill="#fff")
    heading = wrap(captions.title(flow), _TITLE_CHARACTERS)
    y = _write(svg, heading, _MARGIN, _MARGIN, line=26, font_size=20, font_weight=700)
    places = _places(laid, y + 10)
    _draw_steps(svg, places, width)
    _draw_lanes(svg, places)
    for place in places:
        _draw_entrants(svg, place)
    for place in places:
        _draw_action(svg, flow, place, labels)
    notes = [line for note in _notes(flow, laid) if note for line in wrap(note, _NOTE_CHARACTERS)]
    height = _write(svg, notes, _MARGIN, places[-1].bottom + 10, fill=_MUTED, font_size=12) + _MARGIN
    svg.attrib |= _attributes(width=width, height=height, viewBox=f"0 0 {width:g} {height:g}", role="img")
    svg.attrib |= _attributes(font_family="system-ui, Helvetica, Arial, sans-serif", font_size=13, fill=_INK)
    return tostring(svg, encoding="unicode") + "\n"


def _places(laid: list[Row], top: float) -> list[_Place]:
    places = []
    for row in laid:
        boxes = sum(_box_height(entrant) + _GAP for entrant in row.entrants)
        above = max(boxes / 2 + _GAP / 2, _BEND)
        below = max(boxes / 2 + _GAP / 2, _LINE * (len(_details(row)) + 0.5) + _GAP)
        places.append(_Place(row, top, top + above, top + above + below))
        top += above + below
    return places


def _draw_steps(svg: Element, places: list[_Place], width: float) -> None:
    """Shade every other step, and number each."""
    starts = [(place.row.step, place.top) for place in places if place.row.step is not None]
    for number, (step, top) in enumerate(starts):
        bottom = starts[number + 1][1] if number + 1 < len(starts) else places[-1].bottom
        if number % 2 == 0:
            _add(svg, "rect", y=top, width=width, height=bottom - top, fill=_BAND)
        _write(svg, [f"{step + 1}."], _MARGIN, top + 12, fill=_MUTED, font_size=15, font_weight=700)


def _draw_lanes(svg: Element, places: list[_Place]) -> None:
    """A line from each result down its lane, bending at the last moment into the action that takes it."""
    dots = {place.row.action.id: place.dot for place in places}
    lanes = _add(svg, "g", fill="none", stroke_width=3, stroke_linecap="round")
    for place in places:
        for node, lane in place.row.sources:
            x, to, y = _x(lane), _x(place.row.lane), place.dot
            bend = f"V{y - _BEND:g}Q{x:g} {y:g} {x + (_BEND if to > x else -_BEND):g} {y:g}H{to:g}"
            _add(lanes, "path", d=f"M{x:g} {dots[node]:g}" + (f"V{y:g}" if x == to else bend), stroke=_colour(lane))


def _draw_entrants(svg: Element, place: _Place) -> None:
    entrants = place.row.entrants
    top = place.dot - (sum(map(_box_height, entrants)) + _GAP * (len(entrants) - 1)) / 2
    knot, tip, y = _FIRST_LANE - 20, _x(place.row.lane) - _DOT - 1, place.dot
    for entrant in entrants:
        height = _box_height(entrant)
        middle, half = top + height / 2, (_BOX_RIGHT + knot) / 2
        curve = f"M{_BOX_RIGHT} {middle:g}C{half:g} {middle:g} {half:g} {y:g} {knot} {y:g}"
        _add(svg, "path", d=curve, fill="none", stroke=_BOX_EDGE, stroke_width=1.5)
        _draw_box(svg, entrant, top)
        top += height + _GAP
    if entrants:
        _add(svg, "path", d=f"M{knot} {y:g}H{tip - 6:g}", stroke=_BOX_EDGE, stroke_width=1.5)
        _add(svg, "path", d=f"M{tip:g} {y:g}l-8 -4v8z", fill=_BOX_EDGE)


def _draw_box(svg: Element, entrant: Entrant, top: float) -> None:
    group = _add(svg, "g", class_="ingredient", data_node=entrant.ingredient.id)
    box = _add(group, "rect", x=_BOX_LEFT, y=top, width=_BOX_RIGHT - _BOX_LEFT, height=_box_height(entrant), rx=6)
    box.attrib |= _attributes(fill=_BOX, stroke=_BOX_EDGE)
    if entrant.ingredient.inferred:
        box.set("stroke-dasharray", "4 3")
    y = _write(group, wrap(entrant.caption, _INGREDIENT_CHARACTERS), _BOX_LEFT + 9, top + 4)
    for action in entrant.preparation:
        prepared = _add(group, "g", class_="action", data_node=action.id)
        y = _write(prepared, [f"→ {captions.verb(action)}"], _BOX_LEFT + 9, y, fill=_MUTED, font_size=12)


def _draw_action(svg: Element, flow: Flow, place: _Place, labels: float) -> None:
    row, action = place.row, place.row.action
    group = _add(svg, "g", class_="action", data_node=action.id)
    if action.step is not None:
        group.set("data-step", str(action.step))
        SubElement(group, "title").text = captions.printable(flow.recipe.steps[action.step])
    colour, stated = _colour(row.lane) if row.has_food else _MUTED, action.verb is not None
    _add(group, "circle", cx=_x(row.lane), cy=place.dot, r=_DOT - 1, fill=colour if stated else "#fff", stroke=colour)
    if action is flow.actions[-1]:
        _add(group, "circle", cx=_x(row.lane), cy=place.dot, r=_DOT + 3, fill="none", stroke=colour, stroke_width=2)
    verb = [captions.verb(action)]
    y = _write(group, verb, labels, place.dot - _LINE / 2, fill=colour, font_size=15, font_weight=700)
    for node, line in _details(row):
        parent = _add(group, "g", class_="equipment", data_node=node) if node else group
        y = _write(parent, [line], labels, y, fill=_MUTED, font_style="italic" if node else "normal")


def _details(row: Row) -> list[tuple[str | None, str]]:
    """The lines under the verb, each with the id of the equipment that it names."""
    conditions = captions.conditions(row.action)
    return [*((None, line) for line in wrap(conditions, _DETAIL_CHARACTERS) if line), *row.tools]


def _notes(flow: Flow, laid: list[Row]) -> list[str]:
    guessed = any(ingredient.inferred for ingredient in flow.ingredients)
    implied = any(row.action.verb is None for row in laid)
    return [
        captions.unlisted_note(flow),
        "Dashed box: no step names this ingredient, so its place is a guess." if guessed else "",
        "Hollow dot: the steps do not state this action." if implied else "",
    ]


def _box_height(entrant: Entrant) -> float:
    return _LINE * (len(wrap(entrant.caption, _INGREDIENT_CHARACTERS)) + len(entrant.preparation)) + 8


def _x(lane: int) -> float:
    return _FIRST_LANE + _LANE * lane


def _colour(lane: int) -> str:
    return _LANE_COLOURS[lane % len(_LANE_COLOURS)]


def _write(parent: Element, lines: list[str], x: float, top: float, line: float = _LINE, **style: str | float) -> float:
    """Add lines of text, and return where they end."""
    for number, text in enumerate(lines):
        _add(parent, "text", x=x, y=top + line * (number + 0.77), **style).text = text
    return top + line * len(lines)


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    return SubElement(parent, tag, _attributes(**attributes))


def _attributes(**attributes: str | float) -> dict[str, str]:
    return {
        name.rstrip("_").replace("_", "-"): value if isinstance(value, str) else f"{value:g}"
        for name, value in attributes.items()
    }
