"""Pictures of a flow and of its timeline: for the terminal, as SVG, and as DOT or Mermaid source."""

from kg.core import Flow, NotFoundError
from kg.drawing.languages import draw_dot, draw_mermaid
from kg.drawing.svg import MetroMap
from kg.drawing.terminal import draw_text
from kg.drawing.timeline import draw_timeline_svg, draw_timeline_text
from kg.flow.schedule import Timeline

FORMATS = ("text", "svg", "dot", "mermaid")


def draw(flow: Flow, format: str = "text", *, width: int = 100, narrow: bool = False, heading: bool = True) -> str:
    """Draw a flow in one of `FORMATS`. `width` is for text, and `narrow` and `heading` are for SVG."""
    _check(format, *FORMATS)
    if format == "text":
        return draw_text(flow, width)
    if format == "svg":
        return MetroMap(flow, narrow).draw(heading)
    return draw_dot(flow) if format == "dot" else draw_mermaid(flow)


def draw_timeline(timeline: Timeline, format: str, *, width: int, narrow: bool, heading: bool) -> str:
    """Draw a timeline as `text` or `svg`, with the options of `draw`."""
    _check(format, "text", "svg")
    return draw_timeline_text(timeline, width) if format == "text" else draw_timeline_svg(timeline, narrow, heading)


def _check(format: str, *choices: str) -> None:
    if format not in choices:
        raise NotFoundError.among("picture format", format, choices, f"Choose from {', '.join(choices)}.")
