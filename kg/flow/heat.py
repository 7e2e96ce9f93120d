"""Follows the oven, the grill and the frying oil through a recipe, to find how hot each action is."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from kg.core.flow import Action, Flow
from kg.flow.action_facts import ActionFacts
from kg.lexicon.loading import Lexicon
from kg.quantities.reading import Quantities
from kg.quantities.spans import Quantity, QuantityKind, Scale
from kg.vocabulary import CG

OVEN = "oven"
FAT = "frying_fat"

_METRIC_UNITS = frozenset({"gram", "kilogram", "milliliter", "liter"})
_US_UNITS = frozenset({"cup", "ounce", "pound"})
_SETTERS = ("preheat", "adjust", "light")
_SWITCHED_OFF = re.compile(r"\b(?:turn|switch|shut)\w* (?:off (?:the )?(?:oven|heat)|(?:the )?oven off)", re.I)
_TO_BEFORE = re.compile(r"\bto (?:about |around |between |at least )?$", re.I)
_OWN_HEAT = re.compile(r"heat|flame", re.I)


class Heat(NamedTuple):
    """Where an action is heated (a key such as `oven`), how hot it is there, and what the food is to reach."""

    source: str | None = None
    celsius: float | None = None
    target_celsius: float | None = None


class HeatSources:
    """The lexicon's sources of heat. Get it with `lexicon.view(HeatSources)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        sources = lexicon.of_type(CG.HeatSource)
        self.of_action = {kind.key: key for kind in lexicon.of_type(CG.ActionKind) for key in kind.keys(CG.heatedIn)}
        idle = [entry for entry in lexicon.of_type(CG.WordList) if entry.key == "no_heat_source"]
        self._by_word: dict[str, str | None] = {word: None for entry in idle for word in entry.values(CG.word)}
        self._by_word |= {word.lower(): entry.key for entry in sources for word in entry.values(CG.word)}
        words = sorted(self._by_word, key=len, reverse=True)
        self._pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b")

    def named(self, text: str) -> list[str]:
        """Return the sources that `text` names, in order."""
        words = self._pattern.findall(text.lower().replace("-", " "))
        return [source for word in words if (source := self._by_word.get(word))]


def heats(flow: Flow, texts: Mapping[str, str], lexicon: Lexicon) -> dict[str, Heat]:
    """Return the heat of each action, by id. `texts` are the flow's `passages`."""
    quantities, kinds = lexicon.view(Quantities), (QuantityKind.TEMPERATURE, QuantityKind.CHANGE)
    steps = {action.id: flow.recipe.steps[action.step] for action in flow.actions if action.step is not None}
    found = {node: quantities.within(steps.get(node, text), text, *kinds) for node, text in texts.items()}
    acted = {action.step for action in flow.actions}
    remarks = {n: text for n, text in enumerate(flow.recipe.steps) if n not in acted and "oven" in text.lower()}
    tracker = _HeatTracker(lexicon, usual_scale(flow, [each for several in found.values() for each in several]))
    pending = sorted(remarks, reverse=True)
    for action in flow.actions:
        while pending and action.step is not None and pending[-1] < action.step:
            tracker.read_remark(remarks[pending.pop()])
        tracker.follow(action, texts.get(action.id, ""), found.get(action.id, []))
    for step in pending:
        tracker.read_remark(remarks[step])
    return tracker.result()


def usual_scale(flow: Flow, stated: list[Quantity]) -> Scale:
    """Return the scale of a bare number of degrees: that of the other temperatures, or else of the recipe's units."""
    if scales := Counter(each.measure.scale for each in stated if each.measure.scale):
        return scales.most_common(1)[0][0]
    units = [ingredient.unit for ingredient in flow.ingredients]
    metric, us = (sum(unit in system for unit in units) for system in (_METRIC_UNITS, _US_UNITS))
    if metric != us:
        return "C" if metric > us else "F"
    # Few ovens are set to under 225°F, and no food is cooked to over 100°C.
    return "C" if all(each.measure.low < (100 if each.is_target else 225) for each in stated) else "F"


class _HeatTracker:
    """Keeps the setting of each source of heat, and the source that each result lies in."""

    def __init__(self, lexicon: Lexicon, scale: Scale) -> None:
        self._facts = lexicon.view(ActionFacts)
        self._sources = lexicon.view(HeatSources)
        self._quantities = lexicon.view(Quantities)
        self._scale = scale
        self._settings: dict[str, float | None] = {}
        self._oven_settings: list[float] = []
        self._last_set = OVEN
        self._heats: dict[str, Heat] = {}
        self._before_any_setting: list[str] = []
        self._setters: set[str] = set()

    def read_remark(self, text: str) -> None:
        """Take the setting from a step with no action, such as "Oven: 350°F"."""
        for each in self._quantities.within(text, text, QuantityKind.TEMPERATURE)[:1]:
            self._set(OVEN, each.celsius(self._scale))

    def follow(self, action: Action, text: str, stated: list[Quantity]) -> None:
        """Find the heat of the next action."""
        source = self._source(action, text)
        around = target = None
        has_setting = False
        change = next((each for each in stated if each.kind is QuantityKind.CHANGE), None)
        for each in (each for each in stated if each.kind is QuantityKind.TEMPERATURE):
            degrees, near = each.celsius(self._scale), self._sources.named(text[: each.end + 12])
            named = near[-1] if near else None
            if self._is_target(action, text, each, named):
                target = degrees if target is None else target
            elif not has_setting:
                has_setting = True
                source, around = self._apply(action, source, named, degrees)
        changed = source or self._last_set
        if changed in self._settings and action.action == "adjust" and change:
            self._change(changed, change)
        if _SWITCHED_OFF.search(text) and (OVEN in text.lower() or source == OVEN):
            self._settings[OVEN] = None
        elif source and not has_setting:
            around = self._settings.get(source)
            if source == OVEN and OVEN not in self._settings:
                self._before_any_setting.append(action.id)
        self._heats[action.id] = Heat(source, around, target)
        if action.action in _SETTERS:
            self._setters.add(action.id)

    def result(self) -> dict[str, Heat]:
        """Return the heats. An oven that has one setting only has it from the start, wherever the text gives it."""
        if len(set(self._oven_settings)) == 1:
            for node in self._before_any_setting:
                self._heats[node] = self._heats[node]._replace(celsius=self._oven_settings[0])
        return self._heats

    def _apply(
        self, action: Action, source: str | None, named: str | None, degrees: float | None
    ) -> tuple[str | None, float | None]:
        """Set the source that a temperature is for, and return the action's own source and degrees."""
        is_setter = action.action in _SETTERS
        if named == FAT and source not in (None, FAT):
            named = source  # "Brush with oil and bake at 200C"
        if is_setter:
            named = named or source or (self._last_set if action.action == "adjust" else OVEN)
        if whose := named or source:
            self._set(whose, degrees)
        if (
            is_setter
            or self._facts.is_any(action.action, "heat", "chill", "wait", "dry")
            or (named and self._facts.is_any(action.action, "move"))
        ):
            return whose, degrees
        return source, self._settings.get(source or "")

    def _is_target(self, action: Action, text: str, temperature: Quantity, named: str | None) -> bool:
        """Tell "heat the milk to 80°C" from "heat the oil to 180°C"."""
        is_warming = action.action in (*_SETTERS, "heat", "warm", "bring", "pour", "melt", "fill", "add", "return")
        if named and is_warming:
            return False
        is_reached = _TO_BEFORE.search(text, max(temperature.start - 20, 0), temperature.start)
        is_food = named is None and action.action not in _SETTERS and not re.search(r"heat to|temp\w* to", text)
        return temperature.is_target or bool(is_reached and is_food)

    def _source(self, action: Action, text: str) -> str | None:
        """Return the source that an action happens in: the one that it names, its kind's, or its input's."""
        is_heating, key = self._facts.is_any(action.action, "heat"), action.action
        usual = self._sources.of_action.get(key)
        inputs = (self._heats[node].source for node in action.inputs if node in self._heats)
        inherited = next(filter(None, inputs), None)
        if is_heating or key in _SETTERS or self._facts.is_any(action.action, "place", "transfer", "return", "finish"):
            named = [source for source in self._sources.named(text) if source != FAT or FAT in self._settings]
            if named and not (named[0] == FAT and usual) and key not in ("broil", "microwave"):
                return named[0]
        if usual:
            return inherited if inherited not in (None, OVEN, FAT) else usual
        if inherited is None or _OWN_HEAT.search(action.temperature or ""):
            return None
        is_joined = sum(node[0] != "e" and node not in self._setters for node in action.inputs) > 1
        if inherited == FAT:
            return (
                FAT
                if self._facts.stays_in_place(key) or self._facts.is_any(action.action, "fry", "add", "place")
                else None
            )
        return inherited if self._facts.stays_in_place(key) and not is_joined else None

    def _change(self, source: str, change: Quantity) -> None:
        """Follow "reduce the heat by 25°F"."""
        setting = self._settings[source]
        self._set(source, setting and setting + (change.celsius(self._scale) or 0))

    def _set(self, source: str, degrees: float | None) -> None:
        self._settings[source], self._last_set = degrees, source
        if source == OVEN and degrees is not None:
            self._oven_settings.append(degrees)
