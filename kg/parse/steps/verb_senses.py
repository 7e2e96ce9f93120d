"""Chooses among the senses of a clause's verb, once its arguments are known."""

from itertools import takewhile

from kg.parse import grammar
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.clause import Clause
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import Verb

_STATES = {"boil": "boil", "boiling": "boil", "simmer": "simmer", "simmering": "simmer"}
_COOKING_WITH = {"stove": "cook", "oven": "bake", "mixer": "mix"}
"""What goes on at the new setting of each appliance."""


def settle_particle(clause: Clause, sentence: Sentence, verb: Verb, vocabulary: StepWords) -> None:
    """Choose the action by its particle: "stir in a bowl" only stirs, and "crumble in the cheese" adds."""
    labels, first, particle = vocabulary.actions.labels, sentence.words[verb.start], sentence.words[verb.end - 1]
    head = vocabulary.gerunds.get(first, first)
    if verb.end == verb.start + 1:
        if action := labels.get(f"{head} {_stranded_particle(sentence, verb)}"):
            clause.mean(action, vocabulary)
    elif particle in ("in", "over", "on") and head in labels:
        following = next((argument for argument in clause.arguments if argument.term.start >= verb.end), None)
        is_place = following and following.term.kind is Kind.EQUIPMENT and following.preposition == particle
        if is_place or _is_manner(sentence.word(verb.end), sentence.word(verb.end + 1)):
            clause.mean(labels[head], vocabulary)
            clause.verb, clause.span = sentence.written(verb.start, verb.start + 1), sentence.spans[verb.start]
        elif clause.action not in ("turn", "flip", "fold_over", "pick", "smooth"):
            clause.manner = Manner.ADDS


def settle_sense(clause: Clause, sentence: Sentence, verb: Verb, listing: IngredientIndex) -> None:
    """Read "reduce the heat" as reducing no sauce, "let set" as placing nothing, and "butter" as a food too."""
    vocabulary, word, ahead = listing.vocabulary, sentence.words[verb.start], sentence.words[verb.end : verb.end + 10]
    is_setting = not vocabulary.word_lists["setting"].isdisjoint(ahead[:2]) and ahead[0] not in grammar.PREPOSITIONS
    is_setting = is_setting or (word == "set" and ahead[1:2] in (["low"], ["high"]) and ahead[0] != "over")
    seasonings = [each for each in clause.arguments if each.term.name in vocabulary.word_lists["to_taste"]]
    if is_setting and (clause.action in ("reduce", "turn") or word == "set"):
        clause.mean("adjust", vocabulary)
    elif clause.action in ("adjust", "taste") and seasonings:
        clause.mean("season", vocabulary)
        for argument in seasonings:
            argument.role = Role.OTHER if argument.term.name == "seasoning" else Role.COMPANION
    elif word == "lower" and not is_setting and clause.having(Role.TARGET):
        clause.mean("place", vocabulary)
    elif clause.action == "place" and sentence.words[: verb.end][-2:] in (["to", "set"], ["let", "set"]):
        clause.mean("firm", vocabulary)
    elif "top" in ahead and clause.manner is Manner.WORKS and _goes_on_top(ahead):
        clause.manner = Manner.ADDS
    elif word in vocabulary.food_verbs and (food := listing.foods.exact((word,))):
        term = Term(Kind.FOOD, verb.start, verb.start + 1, word, food, listing.match((word,), food))
        clause.arguments.append(Argument(term, Role.VERB))


def settle_heat(clause: Clause, vocabulary: StepWords, is_alone: bool) -> None:
    """Read "bring to a boil" as boiling, "bring to room temperature" as resting, and "lower the heat" as a setting."""
    action, words = clause.action, clause.words
    if action not in ("bring", "return", "reduce", "adjust") or (action == "return" and clause.having(Role.TARGET)):
        return
    if states := [_STATES[word] for word in (words[words.index("to") :] if "to" in words else ()) if word in _STATES]:
        action = states[0]
    elif action == "bring":
        is_heated = clause.temperature or not {"heat", "temperature", "pressure", "bubble"}.isdisjoint(words)
        action = "rest" if "room" in words else "heat" if is_heated else "move"
    elif action == "adjust" and (appliance := _appliance(clause)):
        if clause.duration or clause.until or (is_alone and appliance == "stove"):
            # With no other verb to take the setting, the sentence says how the cooking goes on.
            action = "remove" if "off" in words else _COOKING_WITH[appliance]
        else:
            clause.setting = appliance
    if action != clause.action:
        clause.mean(action, vocabulary)


def settle_tool(clause: Clause, vocabulary: StepWords, is_british: bool) -> None:
    """Read "pass through a pasta machine" as what that machine does, and a British grill as a broiler."""
    for argument in clause.arguments:
        is_grill = argument.last_word == argument.term.name == "grill" and argument.term.kind is Kind.EQUIPMENT
        if is_grill and (argument.preposition == "under" or is_british):
            argument.term.name = "broiler"
    if clause.action == "sieve":
        performed = (vocabulary.performed_by.get(argument.term.name) for argument in clause.arguments)
        clause.mean(next(filter(None, performed), clause.action), vocabulary)


def settle_roles(clause: Clause, vocabulary: StepWords) -> None:
    """Find the result in "shape into balls" and "blend to a paste", and two objects in "add leeks with the stock"."""
    forms = clause.action in vocabulary.forms
    for argument in clause.arguments:
        term, modifiers = argument.term, argument.modifiers
        if argument.preposition in ("into", "to") and term.kind is Kind.MIXTURE and "the" not in modifiers:
            is_shape = forms and not term.clues and term.name != "mixture"
            if is_shape or (clause.manner is not Manner.ADDS and "a" in modifiers):
                argument.role = Role.RESULT
        elif clause.action == "prepare" and argument.role is Role.RESULT and clause.verb.lower() == "make":
            if "another" in modifiers or "more" in modifiers:
                argument.role = Role.OBJECT
                clause.mean("repeat", vocabulary)
            elif clause.follower == "name" and is_shaped(argument.last_word, vocabulary):
                clause.mean("form", vocabulary)
            elif term.fit >= LineFit.FULL:
                argument.role = Role.OBJECT
    if clause.is_put_in and (clause.action == "add" or "in" in clause.verb.split()):
        foods = [argument for argument in clause.arguments if argument.term.is_edible]
        for argument in foods if foods and foods[0].role is Role.OBJECT else ():
            argument.role = Role.OBJECT if argument.role is Role.COMPANION else argument.role


def is_shaped(word: str, vocabulary: StepWords) -> bool:
    """Return True for the patties of "make patties", which are formed from what is at hand."""
    return vocabulary.mixture_kind(vocabulary.stem(word)).key == "patty"


def _appliance(clause: Clause) -> str | None:
    """Return the appliance that a clause adjusts, unless it adjusts some food."""
    if any(argument.is_active and argument.term.is_edible for argument in clause.arguments):
        return None
    if "speed" in clause.words or "mixer" in clause.words:
        return "mixer"
    if "oven" in clause.words or (clause.temperature or "")[:1].isdigit():
        return "oven"
    return None if {"heat", "temperature", "flame", "low", "high"}.isdisjoint(clause.words) else "stove"


def _stranded_particle(sentence: Sentence, verb: Verb) -> str:
    """Return a particle that stands after the object: "aside" in "set the pan aside"."""
    for index, word in enumerate(sentence.words[verb.end : verb.end + 7], verb.end):
        if word in grammar.PARTICLES and index > verb.end:
            is_last = sentence.word(index + 1) in grammar.JOINTS or index + 1 == len(sentence.words)
            return word if is_last or word in ("aside", "out", "through") or sentence.tags[index] == "RP" else ""
        if word in grammar.JOINTS or word in grammar.CONDITIONS:
            break
    return ""


def _is_manner(word: str, after: str) -> bool:
    """Return True if the words after "in" say how: "cut in half", "fry in batches", not "cut in half the butter"."""
    is_whole = not after or after in grammar.JOINTS or after in grammar.PREPOSITIONS - {"of"} or after.endswith("wise")
    return word in ("half", "halves", "batches", "two", "quarters", "pieces") and is_whole


def _goes_on_top(ahead: list[str]) -> bool:
    """Return True for "tear the basil over the top" and "grate the cheese on top"."""
    words = list(takewhile(lambda word: word not in grammar.JOINTS, ahead))
    return "top" in words and not {"over", "on"}.isdisjoint(words[: words.index("top")][-2:])
