"""Flow -> RDF. Statements are written as N-Triples text, which is cheap to make, to send and to load."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

from kg.core import Flow, Food, Recipe
from kg.flow.routes import content_bits, contents, first_joins, left_behind
from kg.store import layout
from kg.store.file_paths import as_stored, with_paths
from kg.store.identity import Identity, recipe_iri, seal
from kg.store.layout import FLAG, FOODS, HERE, INTEGER, NODE, TEXT, TEXT_NODE, TEXTS, Codec, Fields, term


@dataclass(frozen=True, slots=True)
class RecipeRdf:
    """All the statements about one recipe, and the foods that they point to."""

    iri: str
    packed: bytes
    """N-Triples, compressed, since an ingest holds thousands of recipes between two writes."""
    foods: frozenset[Food]
    paths: Sequence[str]
    """The paths whose folders it states as digests."""
    verdicts: Sequence[str] = ()
    """The statements that give its diet verdicts."""
    warning: str | None = None

    @property
    def ntriples(self) -> bytes:
        return zlib.decompress(self.packed).replace(HERE.encode(), self.iri.encode())

    @property
    def statements(self) -> list[str]:
        """The statements, each without its line end."""
        return self.ntriples.decode().split("\n")[:-1]


def flow_to_rdf(
    flow: Flow, identity: Identity, base: str, *, given: bool = False, origins: Sequence[tuple[str, str]] = ()
) -> RecipeRdf:
    """State a flow. It is `given` if it was not parsed from the recipe's text, and so must never be parsed anew."""
    paths: dict[str, str] = {}
    recipe = with_paths(flow.recipe, lambda path: paths.setdefault(path, as_stored(path)), is_adapted=bool(origins))
    groups = (
        layout.STANDING.write("", None, given=given, seal=seal(flow)),
        *_about_text(flow, recipe),
        *_about_figures(flow),
        *_about_flow(flow),
        *(layout.ORIGINS.write(node, None, origins=[origin]) for node, origin in origins),
        # These come last, so that a server without transactions never shows a part of a recipe as a recipe.
        layout.IDENTITY.write("", identity),
        [f"<{HERE}> {term('rdf:type')} {term('schema:Recipe')} .", ""],
    )
    text = "\n".join(dict.fromkeys(chain.from_iterable(groups)))
    named = (food for item in flow.ingredients for food in (item.food, *item.alternatives, *item.also_names))
    iri = recipe_iri(base, identity.id).value
    return RecipeRdf(iri, zlib.compress(text.encode(), 1), frozenset((*named, *flow.unlisted)), list(paths))


def _about_text(flow: Flow, recipe: Recipe) -> Iterator[list[str]]:
    with_food = {ingredient.line for ingredient in flow.ingredients}
    yield layout.RECIPE.write("", recipe)
    for n, line in enumerate(recipe.ingredients):
        if n in with_food:
            yield _state("", "schema:recipeIngredient", TEXT, line)
        else:
            yield _part(f"h{n}", TEXT_NODE, None, line=n, text=line)
    for n, step in enumerate(recipe.steps):
        yield _part(f"s{n}", TEXT_NODE, None, text=step) + _state(f"s{n}", "schema:position", INTEGER, n + 1)
    yield from (TEXT_NODE.write(f"s{n}", None, images=[image]) for n, image in recipe.step_images if recipe.steps[n:])
    for mark in recipe.marks:
        numbers = tuple(number for number in (mark.start, mark.end, mark.line) if number is not None)
        yield TEXT_NODE.write(f"s{mark.step}", None, marks=[numbers])
    yield from (TEXT_NODE.write(f"s{step}", None, unread=[(a, b)]) for step, a, b in flow.unread_instructions)
    yield from (_part(f"n{n}", TEXT_NODE, None, text=note) for n, note in enumerate(recipe.notes))
    yield from (_part(f"u{n}", TEXT_NODE, piece) for n, piece in enumerate(recipe.unread))
    yield from (_part(f"r{n}", layout.SUB_RECIPE, link) for n, link in enumerate(recipe.sub_recipes))
    yield from (_part(f"k{n}", layout.CORRECTION, each) for n, each in enumerate(recipe.corrections))


def _about_figures(flow: Flow) -> Iterator[list[str]]:
    recipe = flow.recipe
    times = {"prep": recipe.prep_minutes, "cook": recipe.cook_minutes, "total": recipe.total_minutes}
    for name, minutes in times.items():
        yield _state("", f"schema:{name}Time", TEXTS, [] if minutes is None else [f"PT{minutes:.0f}M"])
    if recipe.rating is not None or recipe.rating_count is not None:
        yield _part("g0", layout.RATING, recipe)
    for name, text in recipe.published_nutrition:
        yield _part("p0", Fields(), None) + _state("p0", f"schema:{name}", TEXT, text)
    yield layout.FLOW.write("", flow)
    if flow.nutrition:
        yield _part("c0", layout.NUTRITION, None, **dict(flow.nutrition)) + _state("c0", "cg:computed", FLAG, True)
        yield _state("c0", "schema:servingSize", TEXT, "1 serving" if flow.serves else "the whole dish")
    for name, amount in flow.nutrition:
        if (terms := layout.NUTRIENT_TERMS[name]).per_serving:
            yield _state("c0", f"schema:{terms.per_serving}", TEXT, f"{amount / (flow.serves or 1):.0f} {terms.unit}")


def _about_flow(flow: Flow) -> Iterator[list[str]]:
    for each in flow.ingredients:
        yield _part(each.id, layout.INGREDIENT, each)
        yield _state(each.id, "schema:text", TEXT, flow.recipe.ingredients[each.line])
    yield from (_part(tool.id, layout.EQUIPMENT, tool) for tool in flow.equipment)
    for n, action in enumerate(flow.actions):
        least, most = action.minutes or (None, None)
        yield _part(action.id, layout.ACTION, action) + _state(action.id, "cg:order", INTEGER, n)
        yield layout.ACTION_EXTRAS.write(action.id, None, least=least, most=most, holds_nothing=action.holds == ())
        yield _links(f"action:{action.action}", ((source, action.id) for source in action.inputs))
    yield _links("cg:flowsInto", ((source, action.id) for action in flow.actions for source in action.inputs))
    yield _links("cg:next", pairwise(action.id for action in flow.actions))
    yield _links("cg:joinsAt", first_joins(flow).items())
    yield _links("cg:lacks", left_behind(flow))
    yield _links("cg:mentions", ((f"s{span.index}", node) for span in flow.mentions for node in span.nodes))
    yield _links("cg:reusesMarinadeOf", _reused_marinades(flow))
    yield from (_state(node, "cg:neverHeated", FLAG, True) for node in _never_heated(flow))
    yield _state("", "cg:output", NODE, flow.actions[-1].id) + _state("", "cg:unlisted", FOODS, flow.unlisted)


def _never_heated(flow: Flow) -> list[str]:
    """List the ingredients that pass no heat, on a way that is no guess."""
    if not flow.recipe.steps or flow.unread_instructions:
        return []
    inside, ruled_out = content_bits(flow), 0
    for each in flow.actions:
        is_guess = not each.verb or each.action == "prepare" or (each.confidence is not None and each.confidence < 0.7)
        if is_guess or each.heats or (each.celsius or 0) > 50:
            ruled_out |= inside[each.id]
    return [each.id for each in flow.ingredients if not (each.inferred or inside[each.id] & ruled_out)]


def _reused_marinades(flow: Flow) -> Iterator[tuple[str, str]]:
    """Yield each action that goes back to a marinade after a part of it was taken out, with all that was in it."""
    steps = {n for n, text in enumerate(flow.recipe.steps) if "marinade" in text.lower()}
    for place, bath in enumerate(flow.actions if steps else ()):
        later, uses = set[str](), sum(bath.id in each.inputs for each in flow.actions)
        for each in flow.actions[place:] if uses > 1 and not bath.heats else ():
            is_back = not later.isdisjoint(each.inputs)
            later.update([each.id] if is_back or bath.id in each.inputs else ())
            is_kept = each.step in steps and each.action not in ("discard", "remove")
            if is_kept and bath.id in each.inputs and (is_back or each.holds):
                yield from ((each.id, ingredient) for ingredient in sorted(contents(flow)[bath.id]))


def _part(node: str, fields: Fields, item: object, **more: object) -> list[str]:
    return [*_heading(node), *fields.write(node, item, **more)]


@lru_cache(1024)
def _heading(node: str) -> tuple[str, str]:
    link, kind = map(term, layout.PARTS[node[0]])
    return f"<{HERE}> {link} <{HERE}/{node}> .", f"<{HERE}/{node}> {term('rdf:type')} {kind} ."


def _state(node: str, predicate: str, codec: Codec, value: object) -> list[str]:
    return [f"<{HERE}{node and '/'}{node}> {term(predicate)} {written} ." for written in codec.write(value)]


def _links(predicate: str, pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"<{HERE}/{source}> {term(predicate)} <{HERE}/{target}> ." for source, target in pairs]
