"""What the server's SPARQL endpoint needs of a store. It is apart from `CookGraph`, which may refresh and so write."""

from kg.linked.protocol import NAMED_GRAPHS, ReadOnlyEndpoint
from kg.linked.screening import ForbiddenQueryError

__all__ = ["NAMED_GRAPHS", "ForbiddenQueryError", "ReadOnlyEndpoint"]
