"""The methods of `CookGraph`: one part for each feature."""

from typing import TYPE_CHECKING

from kg.core.lazy import import_on_use

if TYPE_CHECKING:
    from kg.api.whole import Api as Api
else:
    __getattr__ = import_on_use(__name__)
