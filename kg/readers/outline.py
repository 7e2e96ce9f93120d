"""Make recipes of a run of blocks. Markdown, plain text, documents, sheets and bare pages all end here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kg.core import InputError, Recipe, Unread
from kg.readers import clues, details, facts, fields, keys, unread
from kg.readers.admission import named_language
from kg.readers.blocks import UNRANKED, Block, PlacedBlock, Purpose, tidied
from kg.readers.clues import Section
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.fields import NOTHING
from kg.readers.keys import LINES
from kg.readers.labelling import label
from kg.readers.splitting import RecipeText, split

_ADVICE = 'put "Ingredients" above it'
_NO_NAME = {"the", "for", "main", "recipe", "list", "of", "all", "your"}
_PLAIN_YIELD = re.compile(r"[\d\W]+(?:to [\d\W]+)?\w*(?: \w+)?")
_LABELS = ("tags", "categories", "cuisines", "nutrition", "url", "source")
"""Details that may name a food without saying that it is in the dish, or are notes already."""


def read(blocks: Iterable[Block], document: Document, stated: Recipe = NOTHING, unit: str = "line") -> Iterator[Found]:
    """Yield the recipes in the blocks.

    `stated` holds what is known from elsewhere, such as front matter. `unit` is what a block's `line` counts.
    """
    labelled = label(tidied(blocks), has_list=bool(stated.ingredients))
    texts = split(labelled, stated.title)
    if len(texts) == 1 and not stated.ingredients:
        _require_recipe(texts[0], document)
    shared = stated if len(texts) == 1 else replace(stated, id=None, url=None, image=None)
    for text in texts:
        line = next((one.line for one in text.blocks), None) if len(texts) > 1 and unit == "line" else None
        yield document.attempt(_recipe, text, shared, document.stem, unit, line=line)


def read_each(texts: Sequence[tuple[Iterable[Block], Recipe]], document: Document) -> Iterator[Found]:
    """Yield the recipes in each of a file's texts, with what it has stated. One without any does not end the rest."""
    for number, (blocks, stated) in enumerate(texts, 1):
        try:
            yield from read(blocks, document, stated)
        except InputError as error:
            if len(texts) == 1:
                raise
            yield document.skip(f"recipe {number} of {len(texts)}: {error}")


def with_method(recipe: Recipe, blocks: Iterable[Block]) -> Recipe:
    """Return the recipe with the steps, notes and photos of blocks that are known to be its method."""
    labelled = label([Block("heading", "Method", 1), *tidied(blocks)], has_list=True)
    # A list within a method is a part of a step, unless it adds a food.
    listed = clues.foods_in("\n".join(recipe.ingredients))
    for block in labelled:
        if block.purpose is Purpose.INGREDIENT and clues.foods_in(block.text) <= listed:
            block.purpose = Purpose.STEP
    return _Assembler(recipe, "line").assembled(labelled)


def _recipe(text: RecipeText, stated: Recipe, stem: str, unit: str) -> Recipe:
    stated = details.described(replace(stated, title=text.title), [("categories", list(text.categories))])
    stated = replace(stated, notes=(*stated.notes, *_if_instruction(text.title)))
    blocks = text.blocks
    # A bare line between the title and a list without groups describes the dish.
    listed = [n for n, one in enumerate(blocks) if one.purpose is Purpose.INGREDIENT or one.section]
    heads = [n - 1 for n in listed if n and blocks[n - 1].purpose is Purpose.HEADING]
    if text.title and heads and heads == [listed[0] - 1] and (line := blocks[heads[0]]).level == UNRANKED:
        is_phrase = line.text.count(" ") > 1 and not line.text.endswith(":") and not clues.names_part(line.text)
        if is_phrase and line.text.casefold() != text.title.casefold() and not blocks[listed[0]].section:
            line.purpose = Purpose.INTRODUCTION
    recipe = _Assembler(stated, unit).assembled(blocks)
    return recipe if recipe.title else replace(recipe, title=stem)


def _require_recipe(text: RecipeText, document: Document) -> None:
    """Refuse a text that has no ingredients, or is a shopping list, with the cause."""
    lines = [one.text for one in text.blocks if one.purpose is Purpose.INGREDIENT]
    steps = [one.text for one in text.blocks if one.purpose is Purpose.STEP]
    has_steps = not all(map(LINES["errands"].fullmatch, steps))
    is_labelled = any(one.section is Section.INGREDIENTS for one in text.blocks)
    if lines and is_labelled:
        return
    if language := named_language(" ".join([text.title, *(one.text for one in text.blocks[:200])])):
        raise NoRecipeError(f"no recipe in English found: the text seems to be in {language}")
    if lines and has_steps and any(map(clues.names_food, lines)):
        return
    if len(lines) > 1 and not has_steps:
        headings = (one.text for one in text.blocks if one.purpose is Purpose.HEADING)
        is_named_so = any(map(LINES["shopping"].fullmatch, (text.title, document.stem.replace("_", " "), *headings)))
        is_food = 5 * sum(map(clues.names_food, lines)) >= 4 * len(lines)
        if not is_named_so and not steps and is_food and 2 * sum(map(clues.is_measured, lines)) >= len(lines):
            return
        raise NoRecipeError(f"no recipe found: it looks like a shopping list, with no steps (if not, {_ADVICE})")
    if is_labelled:
        raise NoRecipeError('no recipe found: there is no list under the heading "Ingredients"')
    if len(text.blocks) == 1 and re.fullmatch(r"(?:https?://|www\.)\S+", text.blocks[0].text):
        raise InputError("this is only a web address; `cookgraph ingest URL` fetches it, or give the page's text")
    raise NoRecipeError(f"no recipe found: there is no list of ingredients ({_ADVICE})")


class _Assembler:
    """Puts each block into a field of the recipe."""

    def __init__(self, stated: Recipe, unit: str) -> None:
        self._stated, self._unit, self._image = stated, unit, stated.image
        self._lines, self._steps, self._notes = list(stated.ingredients), list(stated.steps), list(stated.notes)
        self._unread, self._links, self._photos = list(stated.unread), list(stated.sub_recipes), [*stated.step_images]
        self._introduction, self._facts = list[str](), list[facts.Fact]()
        self._headings: list[Block] = []
        """Those that wait for the block that says what they head."""
        self._section: Section | None = None
        self._group, self._in_method = "", False
        self._said = unread.words(stated.title, *stated.categories)

    def assembled(self, blocks: Iterable[PlacedBlock]) -> Recipe:
        """Return the recipe with each block added to the field that its purpose names."""
        for block in blocks:
            first_step, purpose = len(self._steps), block.purpose
            if purpose is Purpose.SECTION:
                self._open(block.text, block.section)
            elif purpose is Purpose.HEADING:
                self._headings.append(block)
            elif purpose is Purpose.FACT:
                self._facts += (stated := facts.stated_in(block.text))
                self._notes += [block.text] if any(_adds_food(*fact) for fact in stated) else []
            elif purpose is not Purpose.CLUTTER:
                self._place_headings(purpose)
                self._content(block, purpose)
            if self._in_method and self._steps:
                self._photos += ((min(first_step, len(self._steps) - 1), photo) for photo in block.photos)
            elif block.photos:
                self._image = self._image or block.photos[0]
        self._place_headings(Purpose.UNREAD)
        shown = 0 if self._stated.description else 3  # Paragraphs of the introduction that become the description.
        recipe = replace(
            self._stated,
            ingredients=tuple(self._lines),
            steps=tuple(self._steps),
            description=self._stated.description or " ".join(self._introduction[:shown]),
            notes=(*self._introduction[shown:], *self._notes),
            unread=tuple(self._unread),
            sub_recipes=tuple(dict.fromkeys(self._links)),
            step_images=tuple(self._photos),
            image=self._image,
        )
        return details.described(recipe, self._facts, "label")

    def _open(self, heading: str, section: Section | None) -> None:
        is_list = section is Section.INGREDIENTS
        if not (is_list and self._lines) or not self._headings:
            self._place_headings(Purpose.STEP if section is Section.STEPS else Purpose.UNREAD, keep_part=is_list)
        self._section, self._in_method = section, section is Section.STEPS
        group = LINES["named_lists"].search(heading) if is_list else None
        name = (group[1] or group[2]).strip(" :") if group else ""
        if not unread.words(name) <= self._said | _NO_NAME:
            self._group = name[0].upper() + name[1:]
        elif stated := LINES["heading_servings"].search(heading):
            self._facts.append(("servings", (stated[1] or stated[2]).strip(" :")))
        is_telling = section is Section.NOTES and heading.count(" ") > 1  # "Variation for Easter"
        if is_telling or (not self._group and self._has_other_food(heading)):
            self._notes.append(heading)

    def _content(self, block: Block, purpose: Purpose) -> None:
        if purpose is Purpose.INGREDIENT:
            self._links += (replace(link, line=len(self._lines)) for link in block.links)
            self._lines.append(block.text)
        elif purpose is Purpose.STEP:
            steps, self._in_method = fields.split_numbered(block.text), True
            local = (link for link in block.links if steps and "://" not in link.target)
            self._links += (replace(link, step=len(self._steps)) for link in local)
            self._steps += steps
        elif purpose is Purpose.NOTE:
            self._notes.append(f"Equipment: {block.text}" if self._section is Section.EQUIPMENT else block.text)
        elif purpose is Purpose.INTRODUCTION:
            self._introduction.append(block.text)
        elif purpose is Purpose.NUTRITION:
            self._facts.append(("nutrition", block.text))
        elif any(map(str.isalpha, block.text)):
            self._unread.append(Unread(f"{self._unit} {block.line}", block.text))

    def _place_headings(self, purpose: Purpose, *, keep_part: bool = False) -> None:
        """Put the waiting headings with what they head. One that only repeats the title or a part's name is dropped."""
        waiting, self._headings = self._headings, []
        last = waiting[-1].text if waiting else ""
        if keep_part and waiting and (clues.names_part(last) or unread.words(last) < self._said):
            self._headings.append(waiting.pop())
        if purpose is Purpose.INGREDIENT:
            if waiting and (self._lines or last.casefold() != self._stated.title.casefold()):
                heading, self._group = waiting.pop(), last
                self._links += (replace(link, line=len(self._lines)) for link in heading.links)
                self._notes += [last] if heading.may_be_item and self._has_other_food(last) else []
            if self._group:
                self._lines.append(fields.heading(self._group))
                self._notes += _if_instruction(self._group)
                self._said, self._group = self._said | unread.words(self._group), ""
        for heading in (one for one in waiting if unread.words(one.text) - self._said - {"for", "the", "step", "make"}):
            if purpose is Purpose.STEP:
                name = fields.without_number(heading.text).rstrip(":")
                self._notes.append(f"{name} (from step {len(self._steps) + 1})")
            elif purpose in (Purpose.NOTE, Purpose.INGREDIENT, Purpose.INTRODUCTION):
                self._notes.append(heading.text)
            elif not clues.COLLECTION.fullmatch(heading.text) or clues.names_food(heading.text):
                self._content(heading, Purpose.UNREAD)

    def _has_other_food(self, heading: str) -> bool:
        return not clues.foods_in(heading) <= clues.foods_in(self._stated.title)


def _adds_food(key: str, value: str) -> bool:
    """Return True for a detail such as "Serves 4 with rice", which is a note too."""
    field = keys.field_named(key)
    is_plain = field in _LABELS or (field == "servings" and _PLAIN_YIELD.fullmatch(value) and "with" not in value)
    return not is_plain and bool(clues.foods_in(value))


def _if_instruction(heading: str) -> list[str]:
    """Return a heading such as "Serve with tahini" for the notes, since it adds a food and is no mere name."""
    is_said = clues.look(heading) is clues.Look.ORDER or heading.endswith(".")
    return [heading] if is_said and not clues.names_part(heading) and clues.names_food_plainly(heading) else []
