"""Similar recipes, and nearest foods and actions."""

from kg.api.base import Base


class SimilarityMethods(Base):
    """Similar recipes, and nearest foods and actions."""
