"""A `CookGraph` for a process that runs one command, and so should import only the parts that it calls."""

from importlib import import_module
from typing import Any

from kg.api.base import Base
from kg.core.cache import cached


class OnDemand(Base):
    """Takes on each part of `CookGraph` as a further base class when one of its methods is first asked for."""

    def __getattr__(self, name: str) -> Any:
        if name not in (parts := cached("api", (), _parts)):
            raise AttributeError(f"'CookGraph' object has no attribute {name!r}")
        module, class_name = parts[name]
        if not isinstance(self, part := getattr(import_module(module), class_name)):
            others = (each for each in type(self).__bases__ if not issubclass(part, each) and each is not OnDemand)
            self.__class__ = type("CookGraph", (part, *others, OnDemand), {})
        return object.__getattribute__(self, name)


def _parts() -> dict[str, tuple[str, str]]:
    """Return the module and the class that define each member."""
    from kg.web.graph import CookGraph

    return {name: (part.__module__, part.__name__) for part in CookGraph.__mro__[-2::-1] for name in vars(part)}
