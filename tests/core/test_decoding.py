import pytest

from kg.core.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["1½ tbsp café", "purée", "• 2 eggs\n• ¾ cup milk", "Chill at 4°C – don’t freeze."])
def test_short_texts(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_windows_byte_at_the_end_of_a_long_text():
    text = "2 eggs\n" * 50_000 + "½ cup milk"
    assert decode(text.encode("cp1252")) == text
