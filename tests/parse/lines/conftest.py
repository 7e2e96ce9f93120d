import pytest

from kg.lexicon.loading import load_lexicon
from kg.parse.lines import read_lines


@pytest.fixture
def read():
    return lambda *lines: read_lines(lines, load_lexicon())


@pytest.fixture
def one(read):
    def only(line):
        (ingredient,) = read(line)
        return ingredient

    return only
