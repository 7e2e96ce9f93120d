"""Results as JSON. A result is declared once, as a dataclass; its JSON and its response schema follow from that."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, ClassVar, cast

from kg.core.food import Food


class Result:
    """The base of a dataclass that is printed or sent as JSON: its fields, with the changes that it declares."""

    __slots__ = ()

    not_in_json: ClassVar[tuple[str, ...]] = ()
    """Fields that are only for Python."""
    also_in_json: ClassVar[tuple[str, ...]] = ()
    """Properties to add. Their return types go into the schema."""
    only_if_set: ClassVar[tuple[str, ...]] = ()
    """Fields that are left out where they are None."""
    json_names: ClassVar[Mapping[str, str]] = {}
    """The key in JSON of each attribute whose name differs."""

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--format jsonl` prints."""
        return cast(dict[str, Any], as_json(self))


@cache
def json_attributes(kind: type) -> dict[str, str]:
    """Return the attribute of a dataclass behind each key of its JSON."""
    rules = kind if issubclass(kind, Result) else Result
    names = (*(field.name for field in fields(kind)), *rules.also_in_json)
    return {rules.json_names.get(name, name): name for name in names if name not in rules.not_in_json}


def as_json(value: Any) -> Any:
    """Return a value as plain lists and dictionaries. A food is its name."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [as_json(each) for each in value]
    if isinstance(value, Food):
        return value.name
    if not is_dataclass(value):
        return {key: as_json(each) for key, each in value.items()}
    kind: type = type(value)
    optional = getattr(value, "only_if_set", ())
    members = ((key, name, getattr(value, name)) for key, name in json_attributes(kind).items())
    return {key: as_json(each) for key, name, each in members if each is not None or name not in optional}
