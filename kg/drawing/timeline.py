"""A timeline as a chart, for the terminal and as SVG."""

from itertools import pairwise

from rich.cells import cell_len, set_cell_size

from kg.drawing.captions import clock, printable, wrap
from kg.drawing.markup import BAND, LANE_COLOURS, LINE, MUTED, add, as_text, new_picture, write, write_muted
from kg.flow.schedule import ScheduledAction, Timeline

_LONGEST_SPAN = 90
"""A longer stretch in which nothing starts or ends is drawn this long, so that one night leaves room for the rest."""
_ATTENDED, _UNATTENDED = LANE_COLOURS[:2]
_MARGIN = 12


def draw_timeline_text(timeline: Timeline, width: int) -> str:
    """Draw one row for each action: its start, its step, a bar, and what to do."""
    cells = max(min(width // 4, 30), 8)
    positions = _positions(timeline)
    doing = _captions(timeline)
    starts = [_time_of_day(action.start) for action in timeline.actions]
    left = max(map(cell_len, ["start", *starts]))
    lines = [*wrap(_title(timeline), width), "", f"{'start':>{left}}  step"]
    for action, start, earlier in zip(timeline.actions, starts, ["", *starts], strict=False):
        first = min(round(positions[action.start] * cells), cells - 1)
        length = max(round(positions[action.end] * cells) - first, 1)
        bar = ("█" if action.attended else "░") * length if action.end > action.start else "·"
        step = "" if action.step is None else action.step + 1
        head = f"{start if start != earlier else '':>{left}}  {step:>4}  {set_cell_size(' ' * first + bar, cells)}  "
        for line in wrap(doing[action.id], max(width - len(head), 16)):
            lines.append(head + line)
            head = " " * len(head)
    notes = ["█ needs the cook   ░ goes on by itself   · no stated time", "", *_summary(timeline)]
    lines += ["", notes[0], *(line for note in notes[1:] for line in wrap(note, width))]
    return "\n".join(line.rstrip() for line in lines) + "\n"


def draw_timeline_svg(timeline: Timeline, *, narrow: bool = False, heading: bool = True) -> str:
    """Draw a Gantt chart. Each action is a group with its id in `data-node`."""
    width, chart = (340, 90) if narrow else (760, 300)
    left = _MARGIN + 8 * max(len(_time_of_day(action.start)) for action in timeline.actions) + 8
    labels, positions = left + chart + 12, _positions(timeline)
    doing = _captions(timeline)
    svg, y = new_picture(f"Timeline of {_title(timeline)}"), 0.0
    if heading:
        y = write(svg, wrap(_title(timeline), width // 14), _MARGIN, _MARGIN, 26, font_size=20, font_weight=700) + 10
    for number, action in enumerate(timeline.actions):
        lines = wrap(doing[action.id], int((width - labels) / 7.2))
        group = add(svg, "g", class_="action", data_node=action.id)
        if action.step is not None:
            group.set("data-step", str(action.step))
        if number % 2 == 0:
            add(group, "rect", class_="band", y=y, width=width, height=LINE * len(lines) + 6, fill=BAND)
        if number == 0 or timeline.actions[number - 1].start != action.start:
            write_muted(group, [_time_of_day(action.start)], _MARGIN, y + 3)
        x, end = left + chart * positions[action.start], left + chart * positions[action.end]
        if action.end > action.start:
            kind, colour = ("attended", _ATTENDED) if action.attended else ("unattended", _UNATTENDED)
            add(group, "rect", class_=kind, x=x, y=y + 5, width=max(end - x, 2), height=13, rx=3, fill=colour)
        else:
            add(group, "circle", class_="untimed", cx=x, cy=y + 11.5, r=3, fill=MUTED)
        y = write(group, lines, labels, y + 3) + 3
    notes = ["Orange needs the cook, green goes on by itself, and a dot has no stated time.", *_summary(timeline)]
    lines = [line for note in notes for line in wrap(note, int((width - 2 * _MARGIN) / 6.8))]
    return as_text(svg, width, write_muted(svg, lines, _MARGIN, y + 10, font_size=12) + _MARGIN)


def _title(timeline: Timeline) -> str:
    return printable(timeline.title) or "Untitled recipe"


def _positions(timeline: Timeline) -> dict[float, float]:
    """Place each start and end across the chart, from 0 to 1."""
    times = sorted({time for action in timeline.actions for time in (action.start, action.end)})
    places = {times[0]: 0.0}
    for earlier, later in pairwise(times):
        places[later] = places[earlier] + min(later - earlier, _LONGEST_SPAN)
    return {time: place / (places[times[-1]] or 1) for time, place in places.items()}


def _time_of_day(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    return f"{hours}:{rest:02}"


def _captions(timeline: Timeline) -> dict[str, str]:
    """Say what each action does, and name its foods unless the row above has just named them."""
    foods = ["", *(action.foods for action in timeline.actions)]
    return {each.id: _doing(each, each.foods != above) for each, above in zip(timeline.actions, foods, strict=False)}


def _doing(action: ScheduledAction, with_foods: bool) -> str:
    length = clock(action.end - action.start) if action.end > action.start else ""
    degrees = "" if action.celsius is None else f"{action.celsius:g}°C"
    details = ", ".join(filter(None, (length, degrees)))
    words = action.action.replace("_", " ") + (f" ({details})" if details else "")
    return printable(words + (f": {action.foods}" if with_foods and action.foods else ""))


def _summary(timeline: Timeline) -> list[str]:
    if not timeline.total_minutes:
        return ["The recipe states no times, so this is only the order of its actions."]
    total = f"At least {clock(timeline.one_cook_minutes)} with one cook and one oven"
    if timeline.total_minutes < timeline.one_cook_minutes:
        total += f" ({clock(timeline.total_minutes)} along the critical path)"
    notes = [f"{total}, of which {clock(timeline.hands_on_minutes)} is stated hands-on time."]
    if timeline.untimed:
        notes.append(
            f"No time is stated for {len(timeline.untimed)} of {len(timeline.actions)} actions; they count as 0."
        )
    if slow := [action for action in timeline.untimed if action.slow]:
        names = (
            each.action.replace("_", " ") + ("" if each.step is None else f" (step {each.step + 1})") for each in slow
        )
        notes.append(f"These may take long: {', '.join(dict.fromkeys(names))}.")
    return notes
