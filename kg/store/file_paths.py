"""The paths of recipes' files, as a store keeps them."""

# os.path throughout, because Path raises on a name that is too long, and drops parts that the user gave.
# ruff: noqa: PTH110, PTH111, PTH113, PTH118, PTH120

import os


def located(file: str | None) -> str | None:
    """Return the absolute path of a file or of an archive's member. A URL, or a name that is not on disk, stays."""
    if file is None or not holder_of(file):
        return file
    folder, name = os.path.split(file)
    return os.path.join(os.path.realpath(folder), name)


def holder_of(file: str) -> str | None:
    """Return the file itself, or the archive that has it as a member; None if neither is on disk."""
    while file and file != os.path.dirname(file) and not os.path.exists(file):
        file = os.path.dirname(file)
    return file if file != "-" and os.path.isfile(file) else None


def as_stored(file: str) -> str:
    """Write the home folder as `~`, so that an export does not give away the user's name."""
    home = os.path.realpath(os.path.expanduser("~")) + os.sep
    return f"~/{file.removeprefix(home)}" if file.startswith(home) else file


def from_stored(text: str) -> str:
    """Undo `as_stored`."""
    return os.path.join(os.path.realpath(os.path.expanduser("~")), text[2:]) if text.startswith("~/") else text
