"""schema.org's Recipe, as web pages and Nextcloud Cookbook write it."""

import re
from collections.abc import Iterator, Mapping

from kg.core import Recipe, SubRecipe
from kg.readers import clues, details, fields, keys, limits, unread
from kg.readers.fields import Record

_PREFIX = re.compile(r"^(?:schema:|https?://(?:www\.)?schema\.org/)")
_MEMBERS = ("itemListElement", "steps", "step", "item")
_WORDINGS = ("text", "description", "@value", "instruction")
_REFERRING = {"recipeIngredient", "recipeInstructions", "author", "image", "nutrition", "aggregateRating", *_MEMBERS}
_STEP_KEYS = ("recipeInstructions", "instructions", "recipeDirections", "step", "steps")
_AROUND = keys.OTHERS["surroundings"]
_NEXTCLOUD_LINK = re.compile(r"(?<!\w)#r/(\d{1,12})\b")


def matches(record: Record) -> bool:
    """Whether it is typed as a Recipe, or has a Recipe's ingredients."""
    kinds = record.get("@type") or record.get("type")
    names = (kind for kind in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(kind, str))
    return "recipeIngredient" in record or any(_PREFIX.sub("", name).lower() == "recipe" for name in names)


def find(value: object) -> Iterator[Record]:
    """The Recipes anywhere in a value: in a `@graph`, a list, or a page's `mainEntity`."""
    return fields.outermost(linked(value), matches)


def linked(value: object) -> object:
    """A JSON-LD document with its Recipes' references filled in, where its `@graph` lists steps or authors apart."""
    graph = value.get("@graph") if isinstance(value, Mapping) else None
    if not isinstance(graph, list):
        return value
    objects = [node for node in graph if isinstance(node, Mapping) and len(node) > 1]
    nodes = {node["@id"]: node for node in objects if isinstance(node.get("@id"), str) and not matches(node)}
    return [_filled(node, nodes, 0) for node in objects if matches(node)] or value


def _filled(value: object, nodes: dict[str, Record], depth: int) -> object:
    """Each node is handed out once, so that references can neither loop nor multiply."""
    if depth > limits.NESTING:
        return None
    if isinstance(value, list):
        return [_filled(member, nodes, depth + 1) for member in value]
    if not isinstance(value, Mapping):
        return value
    node = nodes.pop(value["@id"], value) if len(value) == 1 and isinstance(value.get("@id"), str) else value
    return {key: _filled(part, nodes, depth + 1) if key in _REFERRING else part for key, part in node.items()}


def to_recipe(record: Record) -> Recipe:
    rest = {_PREFIX.sub("", str(key)): value for key, value in record.items() if key not in _AROUND}
    listed = {key: rest.pop(key) for key in ("recipeIngredient", "recipeIngredients", "ingredients") if rest.get(key)}
    method = {key: rest.pop(key) for key in _STEP_KEYS if rest.get(key)}
    lines: tuple[str, ...] = ()
    for value in listed.values():
        lines += tuple(line for line in ingredient_lines(value) if line not in lines[: limits.INGREDIENTS])
    steps = list(_steps(next(iter(method.values()), None)))
    names = {text: name for text, _ in steps if text[0] == "[" and (name := clues.unbracketed(text)) != text}
    steps = [step for step in steps if step[0] not in names]  # RecipeSage writes a heading as a step: "[Crust]".
    texts = tuple(text for text, _ in steps)
    recipe = Recipe(
        ingredients=lines,
        steps=texts,
        notes=(*(name[:-1] for name in names.values() if name not in lines), *_authors_comments(record)),
        step_images=tuple((index, photo) for index, (_, photo) in enumerate(steps) if photo),
        title=fields.text(fields.first(rest, "name", "headline", "title")),
        tags=fields.tags(rest.get("recipeCategory"), rest.get("recipeCuisine"), rest.pop("cookingMethod", None)),
        sub_recipes=(
            *(SubRecipe(target=id_, line=n) for n, line in enumerate(lines) for id_ in _NEXTCLOUD_LINK.findall(line)),
            *(SubRecipe(target=id_, step=n) for n, step in enumerate(texts) for id_ in _NEXTCLOUD_LINK.findall(step)),
        ),
    )
    unused = list(method.items())[1:]
    return unread.with_leftovers(details.described(recipe, [*rest.items(), *unused]), listed | method)


def _authors_comments(record: Record) -> Iterator[str]:
    """Yield the comments that no one else has signed. RecipeSage keeps the author's notes among them."""
    authors = set(fields.texts(record.get("author")))
    for one in fields.objects(record.get("comment"), "text"):
        is_own = "author" in fields.text(one.get("name")).lower()
        if is_own or set(fields.texts(fields.first(one, "author", "creator"))) <= authors:
            yield from fields.unwrap(fields.split_lines(fields.block(fields.first(one, "text", "description"))))


def ingredient_line(record: Record) -> str:
    """The line for an ingredient given in parts, as a PropertyValue or a HowToSupply does."""
    quantity = fields.first(record, "value", "amount", "quantity", "qty", "requiredQuantity", "measure")
    measure = quantity if isinstance(quantity, Mapping) else {**record, "value": quantity}
    amount = fields.amount(measure.get("value"))
    coded = keys.UNIT_CODES.get(fields.text(measure.get("unitCode")))
    unit = fields.text(fields.first(measure, "unitText", "unit", "units", "uom")) or coded
    name = fields.text(fields.first(record, "text", "name", "ingredient", "food", "item", "@value", "description"))
    if name and amount and name.startswith(f"{amount} "):
        return name
    note = fields.text(fields.first(record, "note", "notes", "preparation", "prep", "comment"))
    return ", ".join(filter(None, (" ".join(filter(None, (amount, unit, name))), note)))


def ingredient_lines(value: object) -> tuple[str, ...]:
    """The lines in a string, a list, or groups of either."""
    lines = list(_lines(value))
    return tuple(fields.split_run(lines[0]) if isinstance(value, str) and len(lines) == 1 else lines)


def _lines(value: object, depth: int = 0) -> Iterator[str]:
    members = list(fields.flatten(value, depth))
    for member in members:
        if isinstance(member, str):
            # In a list, a line break is only the page's own layout.
            lines = fields.split_lines(member if len(members) == 1 else fields.squeeze(member))
            yield from map(clues.unbracketed, lines)
        elif isinstance(member, Mapping):
            yield from _lines_of_object({str(key): part for key, part in member.items()}, depth)


def _lines_of_object(member: Record, depth: int) -> Iterator[str]:
    """An object is a named group, one ingredient in parts, or a table from headings to lists or foods to amounts."""
    lowered = {key.lower(): part for key, part in member.items()} | dict(member)
    if inner := fields.first(lowered, "itemListElement", "ingredients", "recipeIngredient", "items", "list", "@list"):
        yield from map(fields.heading, fields.texts(fields.first(lowered, "name", "title", "group", "section"))[:1])
        yield from _lines(inner, depth + 1)
    elif line := ingredient_line(lowered):
        yield line
    elif "@type" not in member:
        for key, part in member.items():
            if isinstance(part, list | Mapping):
                yield from (fields.heading(key), *_lines(part, depth + 1))
            else:
                yield fields.measured(key, fields.amount(part))


def step_texts(value: object) -> tuple[str, ...]:
    """The steps in a string, a list, or sections of either."""
    return tuple(text for text, _ in _steps(value))


def _steps(value: object, depth: int = 0) -> Iterator[tuple[str, str | None]]:
    """Each step's text and photo. The names of sections are not steps."""
    members = fields.objects(value, "text", depth)
    for step in members:
        is_section = any(kind.endswith(("Section", "ItemList")) for kind in fields.texts(step.get("@type")))
        # A step's name stands in for a missing text. If it is only "Step 1", nothing is left of it.
        wording = fields.block(fields.first(step, *_WORDINGS, *(() if is_section else ("name",))))
        groups = [] if wording or "@type" in step else [part for part in step.values() if isinstance(part, list)]
        found = list(_steps(fields.first(step, *_MEMBERS, "@list") or groups, depth + 1))
        if not found and (texts := fields.split_steps(wording)):
            # One string may hold all the steps. Among several, each is the step that its author meant.
            found = [(text, None) for text in (texts if len(members) == 1 else [" ".join(texts)])]
        photo = next(iter(fields.links(step.get("image"))), None)
        yield from ((text, own or (None if index else photo)) for index, (text, own) in enumerate(found))
