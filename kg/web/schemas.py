"""OpenAPI schemas made from the dataclasses whose JSON the routes send."""

import dataclasses
import json
from collections.abc import Iterable
from functools import reduce
from operator import or_
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from kg.core.food import Food

_models: dict[type, type[BaseModel]] = {}


def schema_of(name: str, source: type, /, *, without: Iterable[str] = (), **added: Any) -> type[BaseModel]:
    """Return a schema with a dataclass's fields, less those that its JSON leaves out and with those that it adds.

    A field that holds another dataclass refers to that one's schema, which is made here if there is none yet. The
    schema only describes: answers are sent as the API gives them, so a new field needs no change in this package.
    """
    hints, left_out = get_type_hints(source), {*without, *added}
    fields: dict[str, Any] = {}
    for field in dataclasses.fields(source):
        if field.name not in left_out:
            has_default = (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
            # Pydantic calls a field with a factory optional, and states no default for it.
            fields[field.name] = _json_type(hints[field.name]), Field(default_factory=list) if has_default else ...
    model = _models[source] = _model(name, (source.__doc__ or "").partition("\n")[0], fields | _required(added))
    return model


def schema(name: str, summary: str, /, **fields: Any) -> type[BaseModel]:
    """Return the schema of a body that no dataclass stands behind."""
    return _model(name, summary, _required(fields))


def _required(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: (_json_type(hint), ...) for key, hint in fields.items()}


def _model(name: str, summary: str, fields: dict[str, Any]) -> type[BaseModel]:
    model: type[BaseModel] = create_model(name, __config__=ConfigDict(extra="allow"), __doc__=summary, **fields)
    return model


def _json_type(hint: Any) -> Any:
    origin = get_origin(hint)
    if hint is Food:
        return str
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _models.get(hint) or schema_of(hint.__name__, hint)
    if origin is None or origin is Literal:
        return hint
    parts = tuple(map(_json_type, get_args(hint)))
    return reduce(or_, parts) if origin in (Union, UnionType) else origin[parts]


def json_response(body: object) -> Response:
    """Return a body as it is. FastAPI would otherwise rebuild it from the route's schema."""
    return Response(json.dumps(body, separators=(",", ":")), media_type="application/json")
