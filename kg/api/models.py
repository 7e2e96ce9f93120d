"""The store's trained models."""

from kg.api.base import Base


class ModelsMethods(Base):
    """The store's trained models."""
