"""A recipe's timeline, or a meal's, as a chart: for the terminal and as SVG."""

from itertools import accumulate, groupby, pairwise
from xml.etree.ElementTree import Element

from rich.cells import cell_len, set_cell_size

from kg.drawing.captions import printable, wrap, wrapped
from kg.drawing.markup import BAND, LANE_COLOURS, LINE, MUTED, add, as_text, new_picture, write, write_muted
from kg.flow.planning import Plan
from kg.flow.schedule import Instruction, ScheduledAction, Timeline

_LONGEST_SPAN = 60
"""A longer stretch in which nothing starts or ends is drawn this long, so that one night leaves room for the rest."""
_ATTENDED, _UNATTENDED = LANE_COLOURS[:2]
_MARGIN, _WIDEST_DISH = 12, 18


def draw_timeline_text(timeline: Timeline, width: int) -> str:
    """Draw one row for each instruction: its start, a bar, its dish and step, and what to do."""
    cells, positions, rows = max(min(width // 7, 24), 6), _positions(timeline), timeline.instructions
    sources = _sources(timeline)
    left, middle = (max(map(cell_len, column)) for column in (["start", *(row.at for row in rows)], ["step", *sources]))
    lines = [*wrap(_title(timeline), width), "", *wrapped(_warnings(timeline), width)]
    lines += [f"{'start':>{left}}  {' ' * cells}  step"]
    for row, source, earlier in zip(rows, sources, ["", *(row.at for row in rows)], strict=False):
        first = min(round(positions[row.start] * cells), cells - 1)
        length = max(round(positions[row.end] * cells) - first, 1)
        bar = " " * first + (("█" if row.attended else "░") * length if row.end > row.start else "·")
        head = f"{row.at * (row.at != earlier):>{left}}  {set_cell_size(bar, cells)}  {set_cell_size(source, middle)}  "
        for line in wrap(_caption(row), max(width - cell_len(head), 16)):
            lines.append(head + line)
            head = " " * cell_len(head)
    lines += ["", "█ needs the cook   ░ goes on by itself   ~ an estimate", ""]
    lines += wrapped([*_summary(timeline), *_shopping(timeline)], width)
    return "\n".join(line.rstrip() for line in lines) + "\n"


def draw_timeline_svg(timeline: Timeline, narrow: bool, heading: bool) -> str:
    """Draw a Gantt chart. Each action is a group with its id in `data-node`."""
    width, chart = (340, 70) if narrow else (760, 220)
    left = _MARGIN + 7 * max(len(row.at) for row in timeline.instructions) + 8
    labels, positions = left + chart + 12, {at: left + chart * place for at, place in _positions(timeline).items()}
    actions = {(action.recipe, action.id): action for action in timeline.actions}
    svg, y = new_picture(f"Timeline of {_title(timeline)}"), 0.0
    if heading:
        y = write(svg, wrap(_title(timeline), width // 14), _MARGIN, _MARGIN, 26, font_size=20, font_weight=700) + 10
    columns = int((width - 2 * _MARGIN) / 6.8)
    y = write(svg, wrapped(_warnings(timeline), columns - 4), _MARGIN, y, font_size=12, font_weight=700)
    for number, (row, source) in enumerate(zip(timeline.instructions, _sources(timeline, width), strict=True)):
        lines = wrap(f"{source}: " * bool(source) + _caption(row), int((width - labels) / 7.2))
        if number % 2 == 0:
            add(svg, "rect", class_="band", y=y, width=width, height=LINE * len(lines) + 6, fill=BAND)
        if number == 0 or timeline.instructions[number - 1].at != row.at:
            write_muted(svg, [row.at], _MARGIN, y + 3)
        group = svg
        for node in row.actions:
            group = add(svg, "g", class_="action", data_node=node, data_step=row.step)
            _add_bar(group, actions[row.recipe, node], positions, y)
        if not row.actions:
            _add_bar(group, row, positions, y)
        y = write(group, lines, labels, y + 3) + 3
    notes = ["Orange needs the cook, green goes on by itself, and ~ marks an estimate.", *_summary(timeline)]
    y = write_muted(svg, wrapped(notes, columns), _MARGIN, y + 10, font_size=12)
    return as_text(svg, width, write(svg, wrapped(_shopping(timeline), columns), _MARGIN, y, font_size=12) + _MARGIN)


def _add_bar(group: Element, span: ScheduledAction | Instruction, positions: dict[float, float], y: float) -> None:
    x, end = positions[span.start], positions[span.end]
    if span.end > span.start:
        kind, colour = ("attended", _ATTENDED) if span.attended else ("unattended", _UNATTENDED)
        add(group, "rect", class_=kind, x=x, y=y + 5, width=max(end - x, 2), height=13, rx=2, fill=colour)
    else:
        add(group, "circle", class_="untimed", cx=x, cy=y + 11.5, r=2, fill=MUTED)


def _title(timeline: Timeline) -> str:
    return printable(timeline.title) or "Untitled recipe"


def _positions(timeline: Timeline) -> dict[float, float]:
    """Place each start and end across the chart, from 0 to 1."""
    spans: list[ScheduledAction | Instruction] = [*timeline.actions, *timeline.instructions]
    times = sorted({time for span in spans for time in (span.start, span.end)})
    places = [0, *accumulate(min(later - earlier, _LONGEST_SPAN) for earlier, later in pairwise(times))]
    return {time: place / (places[-1] or 1) for time, place in zip(times, places, strict=True)}


def _sources(timeline: Timeline, widest: int = _WIDEST_DISH) -> list[str]:
    """For each row, its step's number, after its dish if there are several."""
    names = {row.recipe: printable(row.recipe) for row in timeline.instructions}
    short = {key: set_cell_size(n, widest - 1) + "…" if cell_len(n) > widest else n for key, n in names.items()}
    names = dict.fromkeys(names, "") if len(names) == 1 else short if len(set(short.values())) == len(names) else names
    return [f"{names[row.recipe]} {'' if row.step is None else row.step + 1}".strip() for row in timeline.instructions]


def _caption(row: Instruction) -> str:
    minutes = row.end - row.start
    length = "~" * row.estimated + _clock(round(minutes)) if minutes >= 2 else ""
    who = (f"{name} {number}" for name, number in (("cook", row.cook), ("oven", row.oven)) if number)
    details = ", ".join(filter(None, (length, *who)))
    return printable(row.text) + (f" ({details})" if details else "")


def _clock(minutes: float) -> str:
    """Write a length of time: "45 s", "20 min", "1 h 5 min", "2 d 3 h"."""
    days, seconds = divmod(round(minutes * 60), 86400)
    parts = {"d": days, "h": seconds // 3600, "min": seconds // 60 % 60, "s": seconds % 60}
    return " ".join([f"{number} {unit}" for unit, number in parts.items() if number][:2]) or "0 min"


def _summary(timeline: Timeline) -> list[str]:
    if not timeline.total_minutes:
        return ["The recipe has no steps, so its time is not known."]
    counts = {"cook": timeline.cooks, "oven": timeline.ovens}
    kitchen = " and ".join(f"{count} {noun}s" if count > 1 else f"one {noun}" for noun, count in counts.items())
    total = f"About {_clock(timeline.total_minutes)} with {kitchen}"
    said = f" The stated times alone come to {_clock(timeline.stated_minutes)}." if timeline.stated_minutes else ""
    return [f"{total}; {_clock(timeline.hands_on_minutes)} is hands-on.{said}", *timeline.notes]


def _warnings(timeline: Timeline) -> list[str]:
    if not isinstance(timeline, Plan) or not timeline.unsolved:
        return []
    return ["NOT CLEAR for what you avoid:", *(f"- {each}" for each in timeline.unsolved), ""]


def _shopping(timeline: Timeline) -> list[str]:
    if not isinstance(timeline, Plan):
        return []
    lines = ["", "Swapped:", *(f"- {each}" for each in timeline.swaps)] if timeline.swaps else []
    lines += ["", "Shopping list"]
    for aisle, items in groupby(timeline.shopping, key=lambda item: item.aisle):
        lines += ["", f"{aisle.capitalize()}:", *(f"- {item.text}" for item in items)]
    return lines
