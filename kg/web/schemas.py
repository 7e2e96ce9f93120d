"""OpenAPI schemas made from the dataclasses whose JSON the routes send."""

import dataclasses
from functools import cache, reduce
from operator import or_
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from kg.core.food import Food
from kg.core.results import json_attributes


@cache
def schema_of(source: type) -> type[BaseModel]:
    """Return the schema of a dataclass's JSON. It only describes: answers are sent as the API gives them."""
    return schema(source.__name__, source)


def schema(name: str, source: type | None = None, /, **hints: Any) -> type[BaseModel]:
    """Return the schema of a body with some keys, beside those of a dataclass's JSON."""
    fields, own = dict[str, Any](), get_type_hints(source) if source else {}
    for key, attribute in json_attributes(source).items() if source else ():
        derived = getattr(source, attribute, None)
        hint = get_type_hints(derived.fget)["return"] if isinstance(derived, property) else own[attribute]
        # Pydantic calls a field with a factory optional, and states no default for it.
        may_lack = attribute in getattr(source, "only_if_set", ())
        fields[key] = _json_type(hint), Field(default_factory=list) if may_lack else ...
    fields |= {key: (_json_type(hint), ...) for key, hint in hints.items()}
    summary = ((source and source.__doc__) or "").partition("\n")[0]
    model: type[BaseModel] = create_model(name, __config__=ConfigDict(extra="allow"), __doc__=summary, **fields)
    return model


def _json_type(hint: Any) -> Any:
    origin = get_origin(hint)
    if hint is Food:
        return str
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return schema_of(hint)
    if origin is None or origin is Literal:
        return hint
    parts = tuple(map(_json_type, get_args(hint)))
    return reduce(or_, parts) if origin in (Union, UnionType) else origin[parts]
