from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kg.core.cache import cached, cached_arrays, read_arrays, write_arrays
from kg.core.files import replace_text


def test_a_value_is_built_once_for_each_key(tmp_path):
    assert cached("words", 1, lambda: {"a": (1, 2)}, tmp_path) == {"a": [1, 2]}
    assert cached("words", 1, lambda: "not asked", tmp_path) == {"a": [1, 2]}
    assert cached("words", 2, lambda: "new", tmp_path) == "new"


def test_arrays_come_back_as_they_were(tmp_path):
    table = np.arange(6, dtype=np.float32).reshape(2, 3).T
    cached_arrays("vectors", 1, lambda: {"table": table}, tmp_path)
    assert np.array_equal(cached_arrays("vectors", 1, dict, tmp_path)["table"], table)


def test_arrays_with_plain_values_are_renewed_under_one_key_until_the_code_changes(tmp_path, monkeypatch):
    assert read_arrays("index", 1, tmp_path) is None
    for ids in (["a"], ["a", "b"]):
        write_arrays("index", 1, {"json": ids, "rows": np.zeros((0, 2))}, tmp_path)
        assert read_arrays("index", 1, tmp_path)["json"] == ids
    monkeypatch.setattr("kg.core.cache._code_version", list)
    assert read_arrays("index", 1, tmp_path) is None


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (path := tmp_path / "settings").touch(0o600)
    replace_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-1], lambda old: old.replace(b"1234", b"1235")])
def test_a_damaged_file_is_made_again(tmp_path, damage):
    cached("number", 1, lambda: 1234, tmp_path)
    [path] = (tmp_path / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cached("number", 1, lambda: 1234, tmp_path) == 1234
    assert cached("number", 1, lambda: "not asked", tmp_path) == 1234


def test_where_nothing_can_be_written_the_value_is_still_given(tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert cached("number", 1, lambda: 5, tmp_path) == 5
    assert cached("number", 1, lambda: 5, tmp_path / "no store") == 5
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_writers_at_once_get_right_values_and_old_versions_go(tmp_path):
    keys = list(range(20)) * 3
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda key: cached("number", key, lambda: key, tmp_path), keys)) == keys
    cached("number", "last", lambda: 0, tmp_path)
    assert len(list((tmp_path / "cache").iterdir())) == 2
