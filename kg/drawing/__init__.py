"""Pictures of a flow: for the terminal, as SVG, and as DOT or Mermaid source. None needs a system package."""

from kg.core.errors import NotFoundError
from kg.core.flow import Flow
from kg.drawing.languages import draw_dot, draw_mermaid
from kg.drawing.svg import draw_svg
from kg.drawing.terminal import draw_text

FORMATS = ("text", "svg", "dot", "mermaid")


def draw(flow: Flow, format: str = "text", *, width: int = 100) -> str:
    """The picture of `flow` in one of `FORMATS`. `width` is the number of columns that `text` may fill."""
    if format not in FORMATS:
        raise NotFoundError.among("picture format", format, FORMATS, f"Choose from {', '.join(FORMATS)}.")
    if format == "text":
        return draw_text(flow, width)
    return {"svg": draw_svg, "dot": draw_dot, "mermaid": draw_mermaid}[format](flow)
