import gzip
import json

import pytest

from kg.flow.validate import faults
from kg.readers import read

MIXED = {"pred mix in": ["scallion", "green onion", "bowl", "all-purpose flour", "all purpose flour", "salt & pepper"]}
GRAPHS = [
    {"OUT_1": {"pred bake": [{"pred preheat": ["oven"]}, MIXED, {"pred chill": [MIXED, "scallion"]}]}},
    {"OUT_2": {"pred preheat": ["oven"]}},
    {"OUT_3": {"pred bake": "scallion"}},
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "graphs.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, GRAPHS)).encode()))
    (tmp_path / "ingredients.json").write_text(json.dumps([leaf for leaf in MIXED["pred mix in"] if leaf != "bowl"]))
    return tmp_path


@pytest.mark.parametrize("input_format", [None, "paper-graphs"])
def test_a_folder_of_graphs(folder, input_format):
    flow, empty, malformed = read([folder], input_format=input_format)
    assert faults(flow) == []
    assert [(action.action, action.inputs) for action in flow.actions] == [
        ("mix_in", ("i0", "i1", "i2", "i3", "i4")),
        ("chill", ("i0", "a0")),
        ("bake", ("a0", "a1")),
    ]
    assert (flow.recipe.id, flow.recipe.ingredients[0], flow.recipe.steps) == ("OUT_1", "scallion", ())
    assert (empty.line, malformed.line) == (2, 3)


def test_the_authors_names_stay_distinct_foods(folder):
    flow = next(read([folder / "graphs.jsonl.gz"]))
    keys = [ingredient.food.key for ingredient in flow.ingredients]
    assert keys == ["scallion", "green_onion", "all%2Dpurpose_flour", "all_purpose_flour", "salt_%26_pepper"]


def test_the_list_of_foods_is_needed(folder):
    (folder / "ingredients.json").unlink()
    [skipped] = read([folder])
    assert "need ingredients.json in the same folder" in skipped.reason
