"""The errors that the flow models raise on purpose."""


class LearningError(Exception):
    """The base of every error below, and the error for settings that cannot work."""


class TooFewRecipesError(LearningError):
    """There are too few recipes to hold some back and learn from the rest."""

    def __init__(self, found: int, needed: int) -> None:
        super().__init__(found, needed)
        self.found = found
        self.needed = needed

    def __str__(self) -> str:
        return f"This needs at least {self.needed} recipes with ingredients, and there are {self.found}."


class CheckpointError(LearningError):
    """A checkpoint is damaged, or belongs to other data or settings."""
