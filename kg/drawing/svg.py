"""The metro map as SVG, wide or narrow."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from kg.core.flow import Flow
from kg.drawing import captions
from kg.drawing.captions import wrap
from kg.drawing.layout import IngredientEntry, MapRow, rows
from kg.drawing.markup import BAND, LANE_COLOURS, LINE, MUTED, PAPER, add, as_text, new_picture, write, write_muted

_MARGIN, _GAP, _DOT = 16, 6, 7
_BOX, _BOX_EDGE = "#fff8e1", "#b08d3c"
_NARROW_WIDTH, _NARROWEST_TEXT = 340, 170
_LONGEST_TIP = 400
"""Each action's tooltip has its step. Uncut, a long step with many actions would give a huge picture."""
_CHARACTER = 7.5
"""Text is wrapped by a count of characters, for there is no font here to measure. This width allows for capitals."""


class _Columns:
    """Where things stand across the page. Ingredients are left of the lanes if it is wide, and else above the verb."""

    def __init__(self, last_lane: int, narrow: bool) -> None:
        self.narrow = narrow
        self.margin, self.first_lane, self.lane = (6, 40, 16) if narrow else (_MARGIN, 364, 28)
        self.bend = self.lane - 6
        """The radius with which one lane joins another."""
        self.labels = self.x(last_lane) + (30 if narrow else 22)
        self.width = max(_NARROW_WIDTH, self.labels + _NARROWEST_TEXT) if narrow else self.labels + 300
        self.box_left = self.labels if narrow else 52
        self.box_right = self.width - 6 if narrow else 312

    def x(self, lane: int) -> float:
        """Return the middle of a lane."""
        return self.first_lane + self.lane * lane


class _RowPlace(NamedTuple):
    """Where a row stands down the page."""

    row: MapRow
    top: float
    dot: float
    bottom: float


def draw_svg(flow: Flow, *, narrow: bool = False, heading: bool = True) -> str:
    """Draw the flow. Each node is a group with its id in `data-node`, and a stated action also has `data-step`."""
    laid = rows(flow)
    columns = _Columns(max(row.lane for row in laid), narrow)
    svg = new_picture(f"Flow graph of {captions.title(flow)}")
    room, top = columns.width - 2 * columns.margin, 0.0
    if heading:
        title = wrap(captions.title(flow), int(room / 13))
        top = write(svg, title, columns.margin, _MARGIN, line=26, font_size=20, font_weight=700) + 10
    places = _places(laid, top, columns)
    _draw_steps(svg, places, columns)
    _draw_lanes(svg, places, columns)
    for place in places:
        _draw_entries(svg, place, columns)
    for place in places:
        _draw_action(svg, flow, place, columns)
    marks = ("Dashed box:", "Hollow dot:", "Question mark and dotted line:")
    notes = captions.legend(flow, [row.action for row in laid], marks, int(room / 6.8))
    bottom = write_muted(svg, notes, columns.margin, places[-1].bottom + 10, font_size=12)
    return as_text(svg, columns.width, bottom + (_MARGIN if notes or heading else 0))


def _places(laid: list[MapRow], top: float, columns: _Columns) -> list[_RowPlace]:
    places = []
    for row in laid:
        boxes = sum(_box_height(entry, columns) + _GAP for entry in row.entries)
        details = LINE * (len(_details(row, columns)) + 0.5) + _GAP
        if columns.narrow:
            above, below = boxes + LINE, details
        else:
            above, below = max((boxes + _GAP) / 2, columns.bend), max((boxes + _GAP) / 2, details)
        places.append(_RowPlace(row, top, top + above, top + above + below))
        top += above + below
    return places


def _draw_steps(svg: Element, places: list[_RowPlace], columns: _Columns) -> None:
    """Shade every other step, and number each."""
    starts = [(place.row.step, place.top) for place in places if place.row.step is not None]
    for number, (step, top) in enumerate(starts):
        bottom = starts[number + 1][1] if number + 1 < len(starts) else places[-1].bottom
        if number % 2 == 0:
            add(svg, "rect", class_="band", y=top, width=columns.width, height=bottom - top, fill=BAND)
        write_muted(svg, [f"{step + 1}."], columns.margin, top + 12, font_size=15, font_weight=700)


def _draw_lanes(svg: Element, places: list[_RowPlace], columns: _Columns) -> None:
    """Draw a line from each result down its lane, bending at the last moment into the action that takes it."""
    dots = {place.row.action.id: place.dot for place in places}
    lanes = add(svg, "g", fill="none", stroke_width=3, stroke_linecap="round")
    for place in places:
        for node, lane in place.row.sources:
            x, to, y, radius = columns.x(lane), columns.x(place.row.lane), place.dot, columns.bend
            bend = f"V{y - radius:g}Q{x:g} {y:g} {x + (radius if to > x else -radius):g} {y:g}H{to:g}"
            route = f"M{x:g} {dots[node]:g}" + (f"V{y:g}" if x == to else bend)
            (colour, tint), ends = _paint(lane), {"data_from": node, "data_to": place.row.action.id}
            path = add(lanes, "path", class_=f"edge {tint}", d=route, stroke=colour, **ends)
            if captions.is_doubtful(place.row.action):
                path.set("stroke-dasharray", "1 6")


def _draw_entries(svg: Element, place: _RowPlace, columns: _Columns) -> None:
    """Draw the ingredients' boxes, and the lines that gather into one arrow at the action's dot."""
    heights, y = [_box_height(entry, columns) for entry in place.row.entries], place.dot
    if not heights:
        return
    side = 1 if columns.narrow else -1
    tip, knot = columns.x(place.row.lane) + side * (_DOT + 1), columns.first_lane - 20
    top = place.top + _GAP if columns.narrow else y - (sum(heights) + _GAP * (len(heights) - 1)) / 2
    feed = {"class_": "feed", "fill": "none", "stroke": _BOX_EDGE, "stroke_width": "1.5"}
    for entry, height in zip(place.row.entries, heights, strict=True):
        middle, half = top + height / 2, (columns.box_right + knot) / 2
        down = f"M{columns.box_left:g} {middle:g}q-9 0 -9 9V{y - 6:g}"
        across = f"M{columns.box_right:g} {middle:g}C{half:g} {middle:g} {half:g} {y:g} {knot:g} {y:g}"
        add(svg, "path", d=down if columns.narrow else across, **feed)
        _draw_box(svg, entry, top, columns)
        top += height + _GAP
    start = f"M{columns.box_left - 9:g} {y - 6:g}q0 6 -6 6" if columns.narrow else f"M{knot:g} {y:g}"
    add(svg, "path", d=f"{start}H{tip + 6 * side:g}", **feed)
    add(svg, "path", class_="arrow", d=f"M{tip:g} {y:g}l{8 * side} -4v8z", fill=_BOX_EDGE)


def _draw_box(svg: Element, entry: IngredientEntry, top: float, columns: _Columns) -> None:
    group, left = add(svg, "g", class_="ingredient", data_node=entry.ingredient.id), columns.box_left
    size = {"width": columns.box_right - left, "height": _box_height(entry, columns)}
    box = add(group, "rect", class_="box", x=left, y=top, rx=6, fill=_BOX, stroke=_BOX_EDGE, **size)
    if entry.ingredient.inferred:
        box.set("stroke-dasharray", "4 3")
    y = write(group, _box_lines(entry, columns), left + 9, top + 4)
    for action in entry.preparation:
        prepared = add(group, "g", class_="action", data_node=action.id)
        y = write_muted(prepared, [f"→ {captions.verb(action)}"], left + 9, y, font_size=12)


def _draw_action(svg: Element, flow: Flow, place: _RowPlace, columns: _Columns) -> None:
    row, action = place.row, place.row.action
    group = add(svg, "g", class_="action", data_node=action.id)
    if action.step is not None:
        group.set("data-step", str(action.step))
        step = flow.recipe.steps[action.step]
        SubElement(group, "title").text = captions.printable(step[:_LONGEST_TIP]) + "…" * (len(step) > _LONGEST_TIP)
    colour, tint = _paint(row.lane) if row.has_food else (MUTED, "muted")
    at = {"cx": columns.x(row.lane), "cy": place.dot}
    shape, fill = ("dot", colour) if action.verb is not None else ("hollow", PAPER)
    add(group, "circle", class_=f"{shape} {tint}", r=_DOT - 1, fill=fill, stroke=colour, **at)
    if action is flow.actions[-1]:
        add(group, "circle", class_=f"ring {tint}", r=_DOT + 3, fill="none", stroke=colour, stroke_width=2, **at)
    verb, top = [captions.verb(action)], place.dot - LINE / 2
    y = write(group, verb, columns.labels, top, class_=f"verb {tint}", fill=colour, font_size=15, font_weight=700)
    for node, line in _details(row, columns):
        parent = add(group, "g", class_="equipment", data_node=node) if node else group
        y = write_muted(parent, [line], columns.labels, y, font_style="italic" if node else "normal")


def _details(row: MapRow, columns: _Columns) -> list[tuple[str | None, str]]:
    """Return the lines under the verb, each with the id of the equipment that it names."""
    characters = int((columns.width - columns.labels) / _CHARACTER)
    return [*((None, line) for line in captions.wrapped(row.remarks, characters)), *row.tools]


def _box_lines(entry: IngredientEntry, columns: _Columns) -> list[str]:
    return wrap(entry.caption, int((columns.box_right - columns.box_left - 18) / _CHARACTER))


def _box_height(entry: IngredientEntry, columns: _Columns) -> float:
    return LINE * (len(_box_lines(entry, columns)) + len(entry.preparation)) + 8


def _paint(lane: int) -> tuple[str, str]:
    """Return a lane's colour and class."""
    return LANE_COLOURS[lane % len(LANE_COLOURS)], f"lane-{lane % len(LANE_COLOURS)}"
