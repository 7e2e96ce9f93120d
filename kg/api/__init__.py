"""`CookGraph`, the public API: one part for each feature."""

from typing import TYPE_CHECKING

from kg.core.lazy import import_on_use

if TYPE_CHECKING:
    from kg.api.whole import CookGraph as CookGraph
else:
    __getattr__ = import_on_use(__name__)
