"""Flows as an event log for process mining: a case for each recipe, and an event for each action.

A recipe has no dates, so each case starts at the same made-up instant, and its actions follow one another.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import IO
from xml.sax.saxutils import quoteattr

from kg.core import Flow
from kg.linked.answer import write_csv, xml_file
from kg.linked.export.selection import Selection

_START = datetime(2000, 1, 1, tzinfo=UTC)
_ATTRIBUTES = {"concept:name": "string", "start_timestamp": "date", "time:timestamp": "date", "order": "int"}
_ATTRIBUTES |= {"step": "int", "verb": "string", "foods": "string", "stated_minutes": "float", "celsius": "float"}
"""Each attribute of an event, with its type in XES."""
_XES_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
<classifier name="Activity" keys="concept:name"/>
<string key="source" value="cookgraph"/>
"""


def write_table(selection: Selection, output: IO[bytes]) -> None:
    """Write a row for each event, under the names that XES gives the columns."""
    cases = ((each.identity.id, each.flow) for each in selection.flows())
    rows = ((case, flow.recipe.title, *event) for case, flow in cases for event in _events(flow))
    write_csv(output, ["case:concept:name", "case:title", *_ATTRIBUTES], rows)


def write_xes(selection: Selection, output: IO[bytes]) -> None:
    """Write the log in XES (IEEE 1849)."""
    output.write(_XES_OPENING.encode())
    for stored in selection.flows():
        lines = ["<trace>", _xes("concept:name", stored.identity.id), _xes("title", stored.flow.recipe.title)]
        for event in _events(stored.flow):
            stated = (_xes(key, value) for key, value in zip(_ATTRIBUTES, event, strict=True) if value is not None)
            lines.append(f"<event>{''.join(stated)}</event>")
        xml_file(output).write("\n".join([*lines, "</trace>\n"]).encode())
    output.write(b"</log>\n")


def _events(flow: Flow) -> Iterator[tuple[str | float | None, ...]]:
    names, end = {each.id: each.food.name for each in flow.ingredients}, _START
    for order, action in enumerate(flow.actions):
        stated = action.minutes[0] if action.minutes else None
        # Tools sort events by their times, so no two may be the same.
        seconds = min(max(round(60 * (stated or action.estimated_minutes or 0)), 1), 10**8)
        start, end = end, end + timedelta(seconds=seconds)
        step = None if action.step is None else action.step + 1
        foods = "; ".join(names[node] for node in action.inputs if node in names) or None
        yield action.action, start.isoformat(), end.isoformat(), order, step, action.verb, foods, stated, action.celsius


def _xes(key: str, value: object) -> str:
    return f'<{_ATTRIBUTES.get(key, "string")} key="{key}" value={quoteattr(str(value))}/>'
