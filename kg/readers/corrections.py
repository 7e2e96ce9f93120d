"""Read and check the `"corrections"` of a recipe's JSON."""

from collections.abc import Mapping, Sequence

from kg.core import Correction, InputError, Recipe
from kg.readers import details, keys, limits
from kg.readers.fields import Record

_SHAPES = '{"step": 3, "holds": [0, 1]} or {"step": 1, "verb": "sweat", "action": "saute"}'


def stated(value: object, record: Record, recipe: Recipe) -> tuple[Correction, ...]:
    """Return the corrections in `value`, which count the members of `record`'s lists, as counting those of `recipe`."""
    if not isinstance(value, list | tuple):
        raise InputError(f'"corrections" must be a list of objects such as {_SHAPES}')
    limits.require(len(value), limits.STEPS, "corrections")
    lines, steps = _positions(record, "ingredients", recipe.ingredients), _positions(record, "steps", recipe.steps)
    found = []
    for number, one in enumerate(value, 1):
        try:
            found.append(_correction(one, lines, steps, recipe))
        except InputError as error:
            raise InputError(f"correction {number} of {len(value)}: {error}") from None
    return tuple(dict.fromkeys(found))


def _correction(one: object, lines: Sequence[int | None], steps: Sequence[int | None], recipe: Recipe) -> Correction:
    shapes = ({"step", "holds"}, {"step", "verb", "action"}, {"step", "holds", "verb", "action"})
    if not isinstance(one, Mapping) or {key for key in one if one[key] is not None} - {"saved_as"} not in shapes:
        raise InputError(f"it must be an object such as {_SHAPES}")
    step, holds, verb, action = _index(one["step"], steps, "step"), *map(one.get, ("holds", "verb", "action"))
    if holds is not None:
        if not isinstance(holds, list | tuple):
            raise InputError('"holds" must be a list of the numbers of ingredient lines, counted from 0')
        holds = tuple(sorted({_index(line, lines, "ingredient line") for line in holds}))
    if verb is not None:
        if not all(isinstance(word, str) and word.strip() and word.isprintable() for word in (verb, action)):
            raise InputError('"verb" and "action" must be words')
        if verb.casefold() not in recipe.steps[step].casefold():
            raise InputError(f"step {one['step']}, counted from 0, does not say {verb[:80]!r}")
    return Correction(step=step, holds=holds, verb=verb, action=action)


def _index(number: object, positions: Sequence[int | None], what: str) -> int:
    if type(number) is not int or not 0 <= number < len(positions):
        raise InputError(f"there is no {what} {str(number)[:20]}: the recipe has {len(positions)}, counted from 0")
    if (position := positions[number]) is None:
        raise InputError(f"{what} {number}, counted from 0, is empty")
    return position


def _positions(record: Record, field: str, read: tuple[str, ...]) -> Sequence[int | None]:
    """Return where each member of a list stands in the recipe; None if reading dropped it for being empty."""
    given = next((value for key, value in record.items() if value and keys.field_named(str(key)) == field), None)
    if not isinstance(given, list | tuple) or len(given) == len(read) or tuple(given) == read[: len(given)]:
        return range(len(read))
    filled = (index for index, member in enumerate(given) if any(details.leaves(member)))
    if len(places := {index: place for place, index in enumerate(filled)}) != len(read):
        raise InputError(f"corrections count the {field}, so these must be one flat list, with one in each member")
    return [places.get(index) for index in range(len(given))]
