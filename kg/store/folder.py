"""A store's folder: which files in it are cookgraph's, and making a folder a store's."""

from pathlib import Path

from kg.core.errors import StoreError
from kg.store.settings import FILE_NAME, DamagedStoreError, Settings

FOODON_FILE = "foodon.index"
LEXICON_FOLDER = "lexicon"
MODEL_INDEX = "models/in-use.json"
UNFINISHED = "unfinished"
"""Exists from a writer's first change to recipes until it has renewed what depends on them."""
UNPUBLISHED = "unpublished"
"""Exists while the embedded database is ahead of the snapshot that readers open."""
UNSENT = "unsent.json"
"""Holds the updates of one change while they are being sent to a server."""
RESTORING = ".restoring"
"""Holds a restored store from the moment that it is committed until all of it is in place."""

_OWN_FILES = (FILE_NAME, FOODON_FILE, f"{LEXICON_FOLDER}/*.ttl", "prn.safetensors", "models/in-use", MODEL_INDEX)


def own_files(folder: Path) -> list[Path]:
    """List the settings, knowledge and model files, relative to `folder`. A backup holds these beside the graph."""
    models = (path for record in folder.glob("models/[!.]*/model.json") for path in record.parent.rglob("*"))
    found = [*(path for pattern in _OWN_FILES for path in folder.glob(pattern)), *models]
    return sorted(path.relative_to(folder) for path in found if path.is_file() and path.suffix != ".zip")


def lexicon_files(folder: Path) -> list[Path]:
    """List the user's own lexicon files, in the order in which they apply."""
    return sorted((folder / LEXICON_FOLDER).glob("*.ttl"))


def lexicon_sources(folder: Path) -> dict[str, str]:
    """Return the file that each of the user's lexicon files was copied from, by its name, where that is known."""
    return dict(Settings(folder).get("lexicon", {}))


def refuse_lost_lexicon(folder: Path) -> None:
    """Stop if a lexicon file that the user added is gone or empty: without its allergens, a dish may pass as clear."""
    for name, source in lexicon_sources(folder).items():
        path = folder / LEXICON_FOLDER / f"{name}.ttl"
        if not path.is_file() or not path.stat().st_size:
            cure = f"Add {source} again with `cookgraph ontology extend`, or run `cookgraph ontology remove {name}`."
            raise DamagedStoreError.at(folder, f"{LEXICON_FOLDER}/{path.name} is missing or empty", cure)


def is_unfinished(folder: Path) -> bool:
    """Tell whether a writer has left work to be finished, or is still at it."""
    return any((folder / marker).exists() for marker in (UNFINISHED, UNPUBLISHED, UNSENT))


def is_pending(folder: Path) -> bool:
    """Tell whether a restore was committed, but killed before it had moved everything into place."""
    return (folder / RESTORING).exists()


def claim_folder(folder: Path) -> None:
    """Make a folder a store's, unless it holds something else."""
    settings = Settings(folder)
    if settings.path.exists() or settings.were_written():
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        foreign = [path for path in folder.iterdir() if not path.name.startswith((".", "lost+found"))]
        if foreign and not settings.path.exists():
            raise StoreError(f"{folder} holds other files and is not a cookgraph store. Name a new or empty folder.")
        settings.set()
    except OSError as error:
        raise StoreError(f"Cannot make a store at {folder}: {error.strerror}.") from None
