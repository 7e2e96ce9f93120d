"""Nutrients of recipes."""

from kg.api.base import Base


class NutritionMethods(Base):
    """Nutrients of recipes."""
