"""The whole graph as source for other tools to lay out: Graphviz's DOT, and Mermaid."""

from collections.abc import Iterator

from kg.core import Flow
from kg.drawing import captions
from kg.drawing.captions import wrap

_LABEL_CHARACTERS = 30

_DOT_STYLES = {
    "ingredient": 'shape=box, style="rounded,filled", fillcolor="#fff8e1"',
    "guessed": 'shape=box, style="rounded,filled,dashed", fillcolor="#fff8e1"',
    "equipment": 'shape=box, style=filled, fillcolor="#eeeeee"',
    "action": 'shape=ellipse, style=filled, fillcolor="#ffe4d6"',
    "implied": "shape=ellipse, style=dashed",
}
_MERMAID_SHAPES = {
    "ingredient": ("(", ")", "fill:#fff8e1,stroke:#b08d3c"),
    "guessed": ("(", ")", "fill:#fff8e1,stroke:#b08d3c,stroke-dasharray:4 3"),
    "equipment": ("[", "]", "fill:#eeeeee,stroke:#777777"),
    "action": ("([", "])", "fill:#ffe4d6,stroke:#c2410c"),
    "implied": ("([", "])", "fill:#ffffff,stroke:#c2410c,stroke-dasharray:4 3"),
}


def draw_dot(flow: Flow) -> str:
    """Write the flow in DOT, for `dot -Tpng` and the like."""
    graph = f"  graph [label={_dot_string([captions.title(flow)])}, labelloc=t, fontname=Helvetica, fontsize=20];"
    nodes = (f"  {node} [label={_dot_string(label)}, {_DOT_STYLES[kind]}];" for node, kind, label in _nodes(flow))
    edges = (f"  {node} -> {action.id};" for action in flow.actions for node in action.inputs)
    return "\n".join(["digraph flow {", graph, "  node [fontname=Helvetica];", *nodes, *edges, "}\n"])


def draw_mermaid(flow: Flow) -> str:
    """Write the flow for a `mermaid` block in Markdown."""
    lines = ["flowchart TD"]
    for node, kind, label in _nodes(flow):
        opening, closing, _ = _MERMAID_SHAPES[kind]
        lines.append(f'  {node}{opening}"{"<br>".join(map(_mermaid_text, label))}"{closing}:::{kind}')
    lines += [f"  {node} --> {action.id}" for action in flow.actions for node in action.inputs]
    lines += [f"  classDef {kind} {style},color:#22201c" for kind, (_, _, style) in _MERMAID_SHAPES.items()]
    return "\n".join(lines) + "\n"


def _nodes(flow: Flow) -> Iterator[tuple[str, str, list[str]]]:
    """The id, kind and lines of text of every node."""
    for ingredient, caption in captions.of_ingredients(flow):
        yield ingredient.id, "guessed" if ingredient.inferred else "ingredient", wrap(caption, _LABEL_CHARACTERS)
    for tool in flow.equipment:
        yield tool.id, "equipment", [captions.printable(tool.name)]
    for action in flow.actions:
        heading = captions.verb(action) + ("" if action.step is None else f" (step {action.step + 1})")
        details = captions.wrapped(captions.remarks(flow, action), _LABEL_CHARACTERS)
        yield action.id, "implied" if action.verb is None else "action", [heading, *details]


def _dot_string(lines: list[str]) -> str:
    """Graphviz reads backslash codes and HTML entities even inside quotes."""
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def _mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown, maths and icon names in a label, so all doubtful ASCII goes as entity codes."""
    return "".join(c if c.isalnum() or c in " ,/()'" or not c.isascii() else f"#{ord(c)};" for c in text)
