"""Make recipes of a run of blocks. Markdown, plain text, documents, sheets and bare pages all end here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from kg.core.errors import InputError
from kg.core.recipe import Recipe, SubRecipe, Unread
from kg.readers import clues, details, facts, fields, keys, limits, unread
from kg.readers.blocks import Block
from kg.readers.clues import Section
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.english import named_language
from kg.readers.labelling import LabelledBlock, Purpose, label
from kg.readers.splitting import RecipeText, split
from kg.readers.tidying import tidied

_NOTHING = Recipe(ingredients=())
_ADVICE = 'put "Ingredients" above it'
_DESCRIPTION_PARAGRAPHS = 3
_GROUP = re.compile(r"ingredients (for (?!\d)[^(]+)|([^(]+) ingredients\W*$", re.I)
_PLAIN_YIELD = re.compile(r"[\d\W]+(?:to [\d\W]+)?\w*(?: \w+)?")
_LABELS = ("tags", "categories", "cuisines", "nutrition", "url", "source")
"""Details that may name a food without saying that it is in the dish, or are notes already."""


def read(blocks: Iterable[Block], document: Document, stated: Recipe = _NOTHING, unit: str = "line") -> Iterator[Found]:
    """Yield the recipes in the blocks.

    `stated` holds what is known from elsewhere, such as front matter. `unit` is what a block's `line` counts.
    """
    labelled = label(prepared(blocks), has_list=bool(stated.ingredients))
    texts = split(labelled, stated.title)
    if len(texts) == 1 and not stated.ingredients:
        _require_recipe(texts[0], document)
    shared = stated if len(texts) == 1 else replace(stated, id=None, url=None, image=None)
    for text in texts:
        line = next((one.block.line for one in text.blocks), None) if len(texts) > 1 and unit == "line" else None
        yield document.attempt(partial(_recipe, text, shared, document.stem, unit), line)


def with_method(recipe: Recipe, blocks: Iterable[Block]) -> Recipe:
    """Return the recipe with the steps, notes and photos of blocks that are known to be its method."""
    labelled = label([Block("heading", "Method", 1), *prepared(blocks)], has_list=True)
    # A list within a method is a part of a step, unless it adds a food.
    listed = clues.foods_in("\n".join(recipe.ingredients))
    return assembled(recipe, [_as_step(one, listed) for one in labelled])


def _as_step(one: LabelledBlock, listed: set[str]) -> LabelledBlock:
    is_repeated = one.purpose is Purpose.INGREDIENT and clues.foods_in(one.block.text) <= listed
    return one._replace(purpose=Purpose.STEP) if is_repeated else one


def prepared(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks, tidied and each with a number."""
    numbered = [block if block.line else replace(block, line=index) for index, block in enumerate(blocks, 1)]
    limits.require(len(numbered), limits.TEXT_LINES, "lines or paragraphs")
    return tidied(numbered)


def assembled(stated: Recipe, blocks: Sequence[LabelledBlock], unit: str = "line") -> Recipe:
    """Return `stated` with each block added to the field that its purpose names."""
    assembler = _Assembler(stated, unit)
    for one in blocks:
        assembler.add(one)
    return assembler.result()


def _recipe(text: RecipeText, stated: Recipe, stem: str, unit: str) -> Recipe:
    stated = details.described(replace(stated, title=text.title), [("categories", list(text.categories))])
    recipe = assembled(replace(stated, notes=(*stated.notes, *_if_instruction(text.title))), text.blocks, unit)
    return recipe if recipe.title else replace(recipe, title=stem)


def _require_recipe(text: RecipeText, document: Document) -> None:
    """Refuse a text that has no ingredients, or is a shopping list, with the cause."""
    lines = [one.block.text for one in text.blocks if one.purpose is Purpose.INGREDIENT]
    steps = [one.block.text for one in text.blocks if one.purpose is Purpose.STEP]
    has_steps = not all(map(clues.ERRAND.fullmatch, steps))
    is_labelled = any(one.section is Section.INGREDIENTS for one in text.blocks)
    if lines and is_labelled:
        return
    if language := named_language(" ".join([text.title, *(one.block.text for one in text.blocks[:200])])):
        raise NoRecipeError(f"no recipe in English found: the text seems to be in {language}")
    if lines and has_steps and any(map(clues.names_food, lines)):
        return
    if len(lines) > 1 and not has_steps:
        headings = (one.block.text for one in text.blocks if one.purpose is Purpose.HEADING)
        is_named_so = any(map(clues.SHOPPING.fullmatch, (text.title, document.stem.replace("_", " "), *headings)))
        is_food = 5 * sum(map(clues.names_food, lines)) >= 4 * len(lines)
        if not is_named_so and not steps and is_food and 2 * sum(map(clues.is_measured, lines)) >= len(lines):
            return
        raise NoRecipeError(
            f"no recipe found: it looks like a shopping list, with no steps (if it is a recipe, {_ADVICE})"
        )
    if is_labelled:
        raise NoRecipeError('no recipe found: there is no list under the heading "Ingredients"')
    if len(text.blocks) == 1 and re.fullmatch(r"(?:https?://|www\.)\S+", text.blocks[0].block.text):
        raise InputError("this is only a web address; `cookgraph ingest URL` fetches it, or give the page's text")
    raise NoRecipeError(f"no recipe found: there is no list of ingredients ({_ADVICE})")


class _Assembler:
    """Puts each block into a field of the recipe."""

    def __init__(self, stated: Recipe, unit: str) -> None:
        self._stated = stated
        self._unit = unit
        self._lines = list(stated.ingredients)
        self._steps = list(stated.steps)
        self._notes = list(stated.notes)
        self._unread = list(stated.unread)
        self._links = list(stated.sub_recipes)
        self._photos = list(stated.step_images)
        self._image = stated.image
        self._introduction: list[str] = []
        self._facts: list[facts.Fact] = []
        self._headings: list[Block] = []
        """Those that wait for the block that says what they head."""
        self._group = ""
        self._note_label = ""
        self._said = unread.words(stated.title, *stated.categories)
        self._in_method = False

    def add(self, one: LabelledBlock) -> None:
        """Place one block."""
        block, first_step = one.block, len(self._steps)
        if one.purpose is Purpose.SECTION:
            self._section(block, one.section)
        elif one.purpose is Purpose.HEADING:
            self._headings.append(block)
        elif one.purpose is Purpose.FACT:
            self._fact(block.text)
        elif one.purpose is not Purpose.CLUTTER:
            self._content(block, one.purpose)
        if block.photos and self._in_method and self._steps:
            self._photos += ((min(first_step, len(self._steps) - 1), photo) for photo in block.photos)
        elif block.photos:
            self._image = self._image or block.photos[0]

    def result(self) -> Recipe:
        """Return the recipe."""
        self._place_headings(Purpose.UNREAD)
        shown = 0 if self._stated.description else _DESCRIPTION_PARAGRAPHS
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

    def _section(self, heading: Block, section: Section | None) -> None:
        is_list = section is Section.INGREDIENTS
        if not (is_list and self._lines) or not self._headings:
            self._place_headings(Purpose.STEP if section is Section.STEPS else Purpose.UNREAD, keep_part=is_list)
        self._in_method = section is Section.STEPS
        self._note_label = "Equipment: " if section is Section.EQUIPMENT else ""
        group = _GROUP.search(heading.text) if is_list else None
        name = (group[1] or group[2]).strip(" :") if group else ""
        if name and not unread.words(name) <= self._said | {
            "the",
            "for",
            "main",
            "recipe",
            "list",
            "of",
            "all",
            "your",
        }:
            self._group = name[0].upper() + name[1:]
        elif stated := re.search(
            r"(?i)(?:serves|makes|for|servings:?) (\d[^()]*)|(\d+ (?:servings|portions))", heading.text
        ):
            self._facts.append(("servings", (stated[1] or stated[2]).strip(" :")))
        is_telling = section is Section.NOTES and heading.text.count(" ") > 1  # "Variation for Easter"
        if is_telling or (not self._group and not clues.foods_in(heading.text) <= clues.foods_in(self._stated.title)):
            self._notes.append(heading.text)

    def _fact(self, text: str) -> None:
        stated = facts.stated_in(text)
        self._facts += stated
        for key, value in stated:
            field = keys.field_named(key)
            is_plain = field in _LABELS or (
                field == "servings" and _PLAIN_YIELD.fullmatch(value) and "with" not in value
            )
            if not is_plain and clues.foods_in(value):
                self._notes.append(text)
                break

    def _content(self, block: Block, purpose: Purpose) -> None:
        self._place_headings(purpose)
        if purpose is Purpose.INGREDIENT:
            self._links += (replace(link, line=len(self._lines)) for link in block.links)
            self._lines.append(block.text)
        elif purpose is Purpose.STEP:
            self._in_method = True
            steps = fields.split_numbered(block.text)
            self._links += (replace(link, step=len(self._steps)) for link in block.links if steps and _is_local(link))
            self._steps += steps
        elif purpose is Purpose.NOTE:
            self._notes.append(self._note_label + block.text)
        elif purpose is Purpose.INTRODUCTION:
            self._introduction.append(block.text)
        elif purpose is Purpose.NUTRITION:
            self._facts.append(("nutrition", block.text))
        else:
            self._leave(block)

    def _place_headings(self, purpose: Purpose, *, keep_part: bool = False) -> None:
        """Put the waiting headings with what they head. One that only repeats the title or a part's name is dropped."""
        waiting, self._headings = self._headings, []
        if keep_part and waiting and _heads_part(waiting[-1], self._said):
            self._headings.append(waiting.pop())
        if purpose is Purpose.INGREDIENT:
            if waiting and not (self._lines == [] and waiting[-1].text.casefold() == self._stated.title.casefold()):
                last = waiting.pop()
                self._links += (replace(link, line=len(self._lines)) for link in last.links)
                self._group = last.text
                self._notes += [last.text] * (
                    last.may_be_item and not clues.foods_in(last.text) <= clues.foods_in(self._stated.title)
                )
            if self._group:
                self._lines.append(fields.heading(self._group))
                self._notes += _if_instruction(self._group)
                self._said |= unread.words(self._group)
            self._group = ""
        for heading in waiting:
            if unread.words(heading.text) <= self._said | {"for", "the", "step", "make"}:
                continue
            if purpose is Purpose.STEP:
                self._notes.append(
                    f"{fields.without_number(heading.text).rstrip(':')} (from step {len(self._steps) + 1})"
                )
            elif purpose in (Purpose.NOTE, Purpose.INGREDIENT, Purpose.INTRODUCTION):
                self._notes.append(heading.text)
            elif not clues.COLLECTION.fullmatch(heading.text) or clues.names_food(heading.text):
                self._leave(heading)

    def _leave(self, block: Block) -> None:
        if any(map(str.isalpha, block.text)):
            self._unread.append(Unread(f"{self._unit} {block.line}", block.text))


def _if_instruction(heading: str) -> list[str]:
    """Return a heading such as "Serve with tahini" for the notes, since it adds a food and is no mere name."""
    is_said = clues.look(heading) is clues.Look.ORDER or heading.endswith(".")
    return [heading] if is_said and not clues.names_part(heading) and clues.names_food_plainly(heading) else []


def _heads_part(heading: Block, title_words: set[str]) -> bool:
    return clues.names_part(heading.text) or unread.words(heading.text) < title_words


def _is_local(link: SubRecipe) -> bool:
    return "://" not in link.target
