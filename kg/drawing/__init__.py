"""Pictures of a flow and of its timeline: for the terminal, as SVG, and as DOT or Mermaid source."""

from kg.core.errors import NotFoundError
from kg.core.flow import Flow
from kg.drawing.languages import draw_dot, draw_mermaid
from kg.drawing.svg import draw_svg
from kg.drawing.terminal import draw_text
from kg.drawing.timeline import draw_timeline_svg, draw_timeline_text
from kg.flow.schedule import Timeline

FORMATS = ("text", "svg", "dot", "mermaid")
TIMELINE_FORMATS = ("text", "svg")


def draw(flow: Flow, format: str = "text", *, width: int = 100, narrow: bool = False, heading: bool = True) -> str:
    """Draw a flow in one of `FORMATS`. `width` is for text, and `narrow` and `heading` are for SVG."""
    _check(format, FORMATS)
    if format == "text":
        return draw_text(flow, width)
    if format == "svg":
        return draw_svg(flow, narrow=narrow, heading=heading)
    return draw_dot(flow) if format == "dot" else draw_mermaid(flow)


def draw_timeline(
    timeline: Timeline, format: str = "text", *, width: int = 100, narrow: bool = False, heading: bool = True
) -> str:
    """Draw a timeline in one of `TIMELINE_FORMATS`, with the options of `draw`."""
    _check(format, TIMELINE_FORMATS)
    if format == "text":
        return draw_timeline_text(timeline, width)
    return draw_timeline_svg(timeline, narrow=narrow, heading=heading)


def _check(format: str, choices: tuple[str, ...]) -> None:
    if format not in choices:
        raise NotFoundError.among("picture format", format, choices, f"Choose from {', '.join(choices)}.")
