"""What identifies a stored recipe: its IRIs, its key and the digests of its content."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import count
from operator import attrgetter
from pathlib import PurePath

from pyoxigraph import NamedNode

from kg.core import Flow, Recipe

_all_but_file = attrgetter(*(field.name for field in fields(Recipe) if field.name != "file"))


def recipe_iri(base: str, recipe_id: str) -> NamedNode:
    """`<base>recipe/pound-cake-1a2b3c4d`."""
    return NamedNode(f"{base}recipe/{recipe_id}")


def node_iri(recipe: NamedNode, node_id: str) -> NamedNode:
    """The IRI of an ingredient (`i0`), a piece of equipment (`e0`) or an action (`a0`)."""
    return NamedNode(f"{recipe.value}/{node_id}")


def step_iri(recipe: NamedNode, index: int) -> NamedNode:
    """The IRI of a step, counted from 0."""
    return node_iri(recipe, f"s{index}")


def last_part(iri: str) -> str:
    """The id of a recipe or a node, or the key of a food, an action or a piece of equipment."""
    return iri.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Identity:
    """A recipe's place in a store."""

    id: str
    key: str
    """Its URL; else its id within its source; else its source and its title."""
    content: str
    """A digest of its title, lines and steps. Recipes that share it are duplicates."""
    revision: str
    """A digest of everything but the file that it came from."""


def identify(recipe: Recipe, source: str | None = None) -> Identity:
    """Return the identity that a recipe has unless another one already holds its key."""
    source = source or _source_name(recipe.file)
    key = recipe.url or (f"{source}#id={recipe.id}" if recipe.id else f"{source}#title={recipe.title}")
    everything = [repr(value) for value in _all_but_file(recipe) if value]
    content = digest(recipe.title, recipe.ingredients, recipe.steps)
    return Identity(make_id(key), key, content, revision=digest(*everything)[:12])


def seal(flow: Flow) -> tuple[str, str]:
    """Return digests of a flow's text and of its graph. An export states them, so that an edit of it is noticed."""
    recipe = flow.recipe
    text = recipe.title, recipe.ingredients, recipe.steps, recipe.notes, recipe.description, recipe.servings
    leaves = [(each.id, each.food.key) for each in flow.ingredients], [(each.id, each.kind) for each in flow.equipment]
    actions = [(act.id, act.action, act.inputs, act.step, act.holds, act.heats, act.discards) for act in flow.actions]
    numbers = [f"{number:g}" for each in flow.actions for number in (*(each.minutes or ()), each.celsius or 0)]
    numbers += (f"{each.amount or 0:g} {each.unit}" for each in flow.ingredients)
    return digest(text)[:8], digest(leaves, actions, numbers)[:8]


def with_graph(identity: Identity, flow: Flow) -> Identity:
    """Return the identity of a flow that is kept as given: its revision is that of its text, and then of its graph."""
    graph = digest(repr((flow.ingredients, flow.equipment, flow.actions, flow.supplied_by)))[:8]
    return replace(identity, revision=f"{identity.revision.partition('+')[0]}+{graph}")


def make_id(key: str) -> str:
    """Return a readable id that depends on the key alone: `pound-cake-1a2b3c4d`."""
    name = re.split(r"#(?:id|title)=", key, maxsplit=1)[-1]
    if "://" in name:
        name = max(name.split("/")[3:] or [name], key=len)
    return f"{_slug(name)}-{digest(key)[:8]}"


def alternative_ids(key: str, title: str) -> Iterator[str]:
    """Yield ids for a recipe whose key another one holds: one from its title, then numbered ones."""
    if key.endswith(f"#title={title}"):
        first = make_id(key)
    else:
        first = f"{_slug(title)}-{digest(key, title)[:8]}"
        yield first
    yield from (f"{first}-{number}" for number in count(2))


def plain_title(recipe: Recipe) -> str:
    """Return a recipe's title without its case and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", recipe.title.casefold()))


def is_rewording(new: Recipe, old: Recipe) -> bool:
    """Tell whether `new` keeps most of the lines and steps of `old`, and is not mostly something else."""
    kept = (Counter(new.ingredients) & Counter(old.ingredients)).total()
    fresh = [step.split() for step in new.steps if step not in old.steps]
    kept += sum(step in new.steps or any(overlap(step.split(), words) >= 0.6 for words in fresh) for step in old.steps)
    before, after = (len(each.ingredients) + len(each.steps) for each in (old, new))
    return kept >= 0.6 * before and kept >= 0.4 * after


def overlap(one: Iterable[object], other: Iterable[object]) -> float:
    """Return the share of the larger collection that is also in the smaller."""
    first, second = Counter(one), Counter(other)
    return (first & second).total() / max(first.total(), second.total(), 1)


@lru_cache(maxsize=1)
def _source_name(file: str | None) -> str:
    return PurePath(file or "").name.removesuffix(".gz")


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name[:200]).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))[:40].strip("-") or "recipe"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
