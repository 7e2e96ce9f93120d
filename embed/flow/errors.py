"""The errors that training raises on purpose."""


class LearningError(Exception):
    """The settings or the data cannot work."""


class CheckpointError(LearningError):
    """A checkpoint is damaged, or belongs to other data or settings."""
