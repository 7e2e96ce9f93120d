"""The metro map as SVG, wide or narrow."""

from itertools import pairwise

from kg.core import Flow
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


class MetroMap:
    """Ingredients stand left of the lanes, or above the verb if it is `narrow`."""

    def __init__(self, flow: Flow, narrow: bool) -> None:
        self._flow, self._rows, self._narrow = flow, list(rows(flow)), narrow
        self._svg = new_picture(f"Flow graph of {captions.title(flow)}")
        self._margin, self._first_lane, self._lane_width = (6, 40, 16) if narrow else (_MARGIN, 364, 28)
        self._bend_radius = self._lane_width - 6
        self._labels = self._x(max(row.lane for row in self._rows)) + (30 if narrow else 22)
        self._width = max(_NARROW_WIDTH, self._labels + _NARROWEST_TEXT) if narrow else self._labels + 300
        self._box_left: float = self._labels if narrow else 52
        self._box_right: float = self._width - 6 if narrow else 312

    def draw(self, heading: bool) -> str:
        """Each node is a group with its id in `data-node`, and a stated action also has `data-step`."""
        room, tops, dots = self._width - 2 * self._margin, [0.0], {}
        if heading:
            title = wrap(captions.title(self._flow), int(room / 13))
            tops = [write(self._svg, title, self._margin, _MARGIN, line=26, font_size=20, font_weight=700) + 10]
        for row in self._rows:
            above, below = self._room_around_dot(row)
            dots[row.action.id] = tops[-1] + above
            tops.append(tops[-1] + above + below)
        self._draw_steps(tops)
        self._draw_lanes(dots)
        for row, top in zip(self._rows, tops, strict=False):
            if row.entries:
                self._draw_entries(row, top, dots[row.action.id])
        for row in self._rows:
            self._draw_action(row, dots[row.action.id])
        marks = ("Dashed box:", "Hollow dot:", "Question mark and dotted line:")
        notes = captions.legend(self._flow, [row.action for row in self._rows], marks, int(room / 6.8))
        bottom = write_muted(self._svg, notes, self._margin, tops[-1] + 10, font_size=12)
        return as_text(self._svg, self._width, bottom + (_MARGIN if notes or heading else 0))

    def _room_around_dot(self, row: MapRow) -> tuple[float, float]:
        boxes = sum(self._box_height(entry) + _GAP for entry in row.entries)
        details = LINE * (len(self._details(row)) + 0.5) + _GAP
        half = (boxes + _GAP) / 2
        return (boxes + LINE, details) if self._narrow else (max(half, self._bend_radius), max(half, details))

    def _draw_steps(self, tops: list[float]) -> None:
        """Shade every other step, and number each."""
        starts = [(row.step, top) for row, top in zip(self._rows, tops, strict=False) if row.step is not None]
        for number, ((step, top), (_, bottom)) in enumerate(pairwise([*starts, (0, tops[-1])])):
            if number % 2 == 0:
                add(self._svg, "rect", class_="band", y=top, width=self._width, height=bottom - top, fill=BAND)
            write_muted(self._svg, [f"{step + 1}."], self._margin, top + 12, font_size=15, font_weight=700)

    def _draw_lanes(self, dots: dict[str, float]) -> None:
        """Draw a line from each result down its lane, bending at the last moment into the action that takes it."""
        lanes = add(self._svg, "g", fill="none", stroke_width=3, stroke_linecap="round")
        for row in self._rows:
            for node, lane in row.sources:
                x, to, y, radius = self._x(lane), self._x(row.lane), dots[row.action.id], self._bend_radius
                bend = f"V{y - radius:g}Q{x:g} {y:g} {x + (radius if to > x else -radius):g} {y:g}H{to:g}"
                route = f"M{x:g} {dots[node]:g}" + (f"V{y:g}" if x == to else bend)
                (colour, tint), ends = _paint(lane), {"data_from": node, "data_to": row.action.id}
                dashes = "1 6" if captions.is_doubtful(row.action) else None
                add(lanes, "path", class_=f"edge {tint}", d=route, stroke=colour, **ends, stroke_dasharray=dashes)

    def _draw_entries(self, row: MapRow, top: float, y: float) -> None:
        """Draw the ingredients' boxes, and the lines that gather into one arrow at the action's dot."""
        heights, side = list(map(self._box_height, row.entries)), 1 if self._narrow else -1
        tip, knot = self._x(row.lane) + side * (_DOT + 1), self._first_lane - 20
        top = top + _GAP if self._narrow else y - (sum(heights) + _GAP * (len(heights) - 1)) / 2
        feed = {"class_": "feed", "fill": "none", "stroke": _BOX_EDGE, "stroke_width": "1.5"}
        for entry, height in zip(row.entries, heights, strict=True):
            middle, half = top + height / 2, (self._box_right + knot) / 2
            down = f"M{self._box_left:g} {middle:g}q-9 0 -9 9V{y - 6:g}"
            across = f"M{self._box_right:g} {middle:g}C{half:g} {middle:g} {half:g} {y:g} {knot:g} {y:g}"
            add(self._svg, "path", d=down if self._narrow else across, **feed)
            self._draw_box(entry, top)
            top += height + _GAP
        start = f"M{self._box_left - 9:g} {y - 6:g}q0 6 -6 6" if self._narrow else f"M{knot:g} {y:g}"
        add(self._svg, "path", d=f"{start}H{tip + 6 * side:g}", **feed)
        add(self._svg, "path", class_="arrow", d=f"M{tip:g} {y:g}l{8 * side} -4v8z", fill=_BOX_EDGE)

    def _draw_box(self, entry: IngredientEntry, top: float) -> None:
        group, left = add(self._svg, "g", class_="ingredient", data_node=entry.ingredient.id), self._box_left
        place = {"x": left, "y": top, "width": self._box_right - left, "height": self._box_height(entry)}
        dashes = "4 3" if entry.ingredient.inferred else None
        add(group, "rect", class_="box", **place, rx=6, fill=_BOX, stroke=_BOX_EDGE, stroke_dasharray=dashes)
        y = write(group, self._box_lines(entry), left + 9, top + 4)
        for action in entry.preparation:
            prepared = add(group, "g", class_="action", data_node=action.id)
            y = write_muted(prepared, [f"→ {captions.verb(action)}"], left + 9, y, font_size=12)

    def _draw_action(self, row: MapRow, dot: float) -> None:
        action, at = row.action, {"cx": self._x(row.lane), "cy": dot}
        group = add(self._svg, "g", class_="action", data_node=action.id, data_step=action.step)
        if action.step is not None:
            step = self._flow.recipe.steps[action.step]
            add(group, "title").text = captions.printable(step[:_LONGEST_TIP]) + "…" * (len(step) > _LONGEST_TIP)
        colour, tint = _paint(row.lane) if row.has_food else (MUTED, "muted")
        shape, fill = ("dot", colour) if action.verb is not None else ("hollow", PAPER)
        add(group, "circle", class_=f"{shape} {tint}", r=_DOT - 1, fill=fill, stroke=colour, **at)
        if action is self._flow.actions[-1]:
            add(group, "circle", class_=f"ring {tint}", r=_DOT + 3, fill="none", stroke=colour, stroke_width=2, **at)
        verb, top = [captions.verb(action)], dot - LINE / 2
        y = write(group, verb, self._labels, top, class_=f"verb {tint}", fill=colour, font_size=15, font_weight=700)
        for node, line in self._details(row):
            parent = add(group, "g", class_="equipment", data_node=node) if node else group
            y = write_muted(parent, [line], self._labels, y, font_style="italic" if node else "normal")

    def _x(self, lane: int) -> float:
        return self._first_lane + self._lane_width * lane

    def _details(self, row: MapRow) -> list[tuple[str | None, str]]:
        """Return the lines under the verb, each with the id of the equipment that it names."""
        remarks = captions.wrapped(row.remarks, int((self._width - self._labels) / _CHARACTER))
        return [*((None, line) for line in remarks), *row.tools.items()]

    def _box_lines(self, entry: IngredientEntry) -> list[str]:
        return wrap(entry.caption, int((self._box_right - self._box_left - 18) / _CHARACTER))

    def _box_height(self, entry: IngredientEntry) -> float:
        return LINE * (len(self._box_lines(entry)) + len(entry.preparation)) + 8


def _paint(lane: int) -> tuple[str, str]:
    """Return a lane's colour and class."""
    return LANE_COLOURS[lane % len(LANE_COLOURS)], f"lane-{lane % len(LANE_COLOURS)}"
