import pytest

from kg.readers import read


@pytest.fixture
def read_file(tmp_path):
    """Save text or bytes under a name, and give all that is read from it."""

    def save_and_read(name, content, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read([path], **options))

    return save_and_read
