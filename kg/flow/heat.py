"""Follows the oven, the grill and the frying oil through a recipe, to find how hot each action is."""

import re
from collections import Counter
from typing import NamedTuple

from kg.core import Action
from kg.flow.uses import FlowUses
from kg.lexicon.loading import Lexicon
from kg.quantities.reading import Quantities
from kg.quantities.spans import DEGREES, Quantity, QuantityKind, Scale
from kg.vocabulary import CG

OVEN, _FAT = "oven", "frying_fat"
_SETTERS = ("preheat", "adjust", "light")
_WARMING = (*_SETTERS, "heat", "warm", "bring", "pour", "melt", "fill", "add", "return")
_SWITCHED_OFF = re.compile(r"\b(?:turn|switch|shut)\w* (?:off (?:the )?(?:oven|heat)|(?:the )?oven off)", re.I)
_TO_BEFORE = re.compile(r"\bto (?:about |around |between |at least )?$", re.I)


class Heat(NamedTuple):
    """Where an action is heated (a key such as `oven`), how hot it is there, and what the food is to reach."""

    source: str | None = None
    celsius: float | None = None
    target_celsius: float | None = None


class HeatSources:
    """The lexicon's sources of heat. Get it with `lexicon.view(HeatSources)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        idle = [entry for entry in lexicon.of_type(CG.WordList) if entry.key == "no_heat_source"]
        sources = {word.lower(): each.key for each in lexicon.of_type(CG.HeatSource) for word in each.values(CG.word)}
        self._by_word = {word: None for entry in idle for word in entry.values(CG.word)} | sources
        words = sorted(self._by_word, key=len, reverse=True)
        self._pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b")

    def named(self, text: str) -> list[str]:
        """Return the sources that `text` names, in order."""
        words = self._pattern.findall(text.lower().replace("-", " "))
        return [source for word in words if (source := self._by_word.get(word))]


def usual_scale(uses: FlowUses) -> Scale:
    """Return the scale of a bare number of degrees: that of the other temperatures, or else of the recipe's units."""
    flow, read = uses.flow, uses.lexicon.view(Quantities).read
    stated = [each for step in flow.recipe.steps for each in read(step) if each.kind is QuantityKind.TEMPERATURE]
    if scales := Counter(each.measure.scale for each in stated if each.measure.scale):
        return scales.most_common(1)[0][0]
    if system := uses.units.usual_system(each.unit for each in flow.ingredients):
        return "C" if system == "metric" else "F"
    # Few ovens are set to under 225°F, and no food is cooked to over 100°C.
    return "C" if all(each.measure.low < (100 if each.is_target else 225) for each in stated) else "F"


class HeatTracker:
    """`heats` has the heat of each action, by id, and `spellings` the author's words for each setting in Celsius."""

    def __init__(self, uses: FlowUses) -> None:
        flow, lexicon = uses.flow, uses.lexicon
        self._uses, self._sources, quantities = uses, lexicon.view(HeatSources), lexicon.view(Quantities)
        self._scale, self._last_set = usual_scale(uses), OVEN
        self._settings, self._oven_settings = dict[str, float | None](), set[float]()
        self._before_any_setting, self._heated_in = list[str](), dict[str, str | None]()
        self._idle = {each.id for each in flow.actions if each.action in _SETTERS}
        self._idle |= {each.id for each in flow.ingredients if each.inferred}
        """Inputs that bring no new food to an action."""
        self.heats, self.spellings = dict[str, Heat](), dict[float, str]()
        for action in flow.actions:
            text = uses.passages[action.id]
            whole = text if action.step is None else flow.recipe.steps[action.step]
            self.heats[action.id] = self._follow(action, text, quantities.within(whole, text, *DEGREES) if text else [])
        if self._before_any_setting and not self._oven_settings:
            for step in (step for step in flow.recipe.steps if OVEN in step.lower()):  # "Oven: 350°F" has no action.
                for each in quantities.within(step, step, QuantityKind.TEMPERATURE)[:1]:
                    self._set(OVEN, None if each.is_target else self._celsius(step, each))
        # An oven that has one setting only has it from the start, wherever the text gives it.
        for node in self._before_any_setting if len(self._oven_settings) == 1 else ():
            self.heats[node] = self.heats[node]._replace(celsius=min(self._oven_settings))

    def _follow(self, action: Action, text: str, stated: list[Quantity]) -> Heat:
        source, target, has_setting = self._source(action, text), None, False
        for each in stated:
            near = self._sources.named(text[: each.end + 12])
            degrees, named = self._celsius(text, each), near[-1] if near else None
            if each.kind is QuantityKind.CHANGE:  # "Reduce the heat by 25°F"
                if action.action == "adjust" and (setting := self._settings.get(source or self._last_set)):
                    self._set(source or self._last_set, setting + (degrees or 0))
            elif self._is_target(action, text, each, named):
                target = degrees if target is None else target
            elif not has_setting:
                has_setting = True
                source, around, _ = self._apply(action, source, named, degrees)
        if "off" in text and _SWITCHED_OFF.search(text) and (OVEN in text.lower() or source == OVEN):
            self._settings[OVEN] = None
        if source == OVEN and OVEN not in self._settings:
            self._before_any_setting.append(action.id)
        self._heated_in[action.id] = source
        return Heat(source, around if has_setting else self._settings.get(source or ""), target)

    def _celsius(self, text: str, temperature: Quantity) -> float | None:
        degrees = temperature.celsius(self._scale)
        if degrees and temperature.kind is QuantityKind.TEMPERATURE:
            self.spellings.setdefault(degrees, "/".join(text[each.start : each.end] for each in temperature.spellings))
        return degrees

    def _apply(self, action: Action, source: str | None, named: str | None, degrees: float | None) -> Heat:
        """Set the source that a temperature is for, and return the action's own heat."""
        does = self._uses.does
        if named == _FAT and source:
            named = source  # "Brush with oil and bake at 200C"
        if is_setter := action.action in _SETTERS:
            named = named or source or (self._last_set if action.action == "adjust" else OVEN)
        if whose := named or source:
            self._set(whose, degrees)
        is_in_it = is_setter or does(action, "heat", "chill", "wait", "dry") or (named and does(action, "move"))
        return Heat(whose, degrees) if is_in_it else Heat(source, self._settings.get(source or ""))

    def _is_target(self, action: Action, text: str, temperature: Quantity, named: str | None) -> bool:
        """Tell "heat the milk to 80°C" from "heat the oil to 180°C"."""
        if named and action.action in _WARMING:
            return False
        is_reached = _TO_BEFORE.search(text, max(temperature.start - 20, 0), temperature.start)
        is_food = named is None and action.action not in _SETTERS and not re.search(r"heat to|temp\w* to", text)
        return temperature.is_target or bool(is_reached and is_food)

    def _source(self, action: Action, text: str) -> str | None:
        """Return the source that an action happens in: the one that it names, its kind's, or its input's."""
        kind, key, does = self._uses.kind[action.id], action.action, self._uses.does
        usual, inherited = kind.heated_in, next(filter(None, map(self._heated_in.get, action.inputs)), None)
        if key in _SETTERS or does(action, "heat", "place", "transfer", "return", "finish"):
            named = [source for source in self._sources.named(text) if source != _FAT or _FAT in self._settings]
            if named and not (named[0] == _FAT and usual) and key not in ("broil", "microwave"):
                return named[0]
        if usual:
            return inherited if inherited not in (None, OVEN, _FAT) else usual
        if inherited is None or re.search("heat|flame", action.temperature or "", re.I):
            return None
        if inherited == _FAT:
            return _FAT if kind.stays_in_place or does(action, "fry", "add", "place") else None
        is_joined = sum(node[0] != "e" and node not in self._idle for node in action.inputs) > 1
        return inherited if kind.stays_in_place and not is_joined else None

    def _set(self, source: str, degrees: float | None) -> None:
        self._settings[source], self._last_set = degrees, source
        if source == OVEN and degrees is not None:
            self._oven_settings.add(degrees)
