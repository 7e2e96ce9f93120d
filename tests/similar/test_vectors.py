"""Vectors by IRI: their files, their neighbours and their maps."""

from xml.etree import ElementTree

import numpy as np
import pandas
import pytest

from kg import InputError, NotFoundError
from kg.similar.spaces import PARTS
from kg.similar.vectors import Vectors, draw_map
from kg.vocabulary import ACTION, EQUIPMENT, FOOD
from tests.samples import run

ODD = Vectors([f"urn:{n}" for n in range(5)], ["<b>&", "a\tb\nc", "\x01", "é", ""], np.eye(5, dtype=np.float32) / 3)


@pytest.mark.parametrize(("kind", "part"), [(kind, part) for kind, parts in PARTS.items() for part in parts])
def test_every_part_gives_its_vectors_by_iri(cookbook, kind, part):
    vectors = cookbook.vectors(kind, part=part)
    examples = {"foods": FOOD.butter.value, "actions": ACTION.bake.value, "equipment": EQUIPMENT.bowl.value}
    assert vectors.array.shape[0] == len(set(vectors.iris)) == len(vectors.labels) > 0
    assert vectors.array.dtype == np.float32 and np.isfinite(vectors.array).all()
    assert all(iri.startswith("http") for iri in vectors.iris)
    if kind == "recipes":
        assert set(vectors.iris) == {each.iri for each in cookbook.search().recipes}
    elif kind in examples:
        assert vectors[examples[kind]].any()


def test_a_part_without_such_vectors_names_those_that_have_them(cookbook):
    with pytest.raises(InputError, match="These parts do: dish, eatpim"):
        cookbook.vectors("recipes", part="slot")


def test_the_three_formats_hold_the_same_numbers(tmp_path):
    for name in ("v.txt", "v.npz", "v.tsv"):
        ODD.write(tmp_path / name)
    text = pandas.read_csv(tmp_path / "v.txt", sep=" ", skiprows=1, header=None, index_col=0)
    arrays, metadata = np.load(tmp_path / "v.npz"), pandas.read_csv(tmp_path / "v.metadata.tsv", sep="\t")
    assert list(text.index) == arrays["iris"].tolist() == list(metadata.iri) == list(ODD.to_frame().index) == ODD.iris
    assert (tmp_path / "v.txt").read_text().startswith("5 5\n")
    for numbers in (text.to_numpy(), arrays["vectors"], np.loadtxt(tmp_path / "v.tsv", delimiter="\t")):
        np.testing.assert_allclose(numbers, ODD.array, atol=1e-5)


def test_the_command_writes_them(cookbook_store, tmp_path):
    assert run(cookbook_store, "vectors", "actions", "--part", "eatpim", "-o", tmp_path / "a.npz").exit_code == 0
    assert ACTION.bake.value in np.load(tmp_path / "a.npz")["iris"]


@pytest.mark.parametrize(
    ("name", "kind", "near"),
    [("Walnuts", "foods", "pecan"), ("sauté", "actions", "fry"), ("frying pan", "equipment", "wok")],
)
def test_nearest_by_any_spelling(cookbook, name, kind, near):
    found = cookbook.nearest(name, kind)
    assert near in [each.name for each in found] and len(found) == 10 and found[0].score < 1


@pytest.mark.parametrize("kind", ["foods", "actions"])
def test_an_unknown_name_has_no_neighbours(cookbook, kind):
    with pytest.raises(NotFoundError, match="qwzx"):
        cookbook.nearest("qwzx", kind)


def points(svg):
    circles = ElementTree.fromstring(svg).iterfind(".//{*}circle")
    return {each[0].text: np.array([each.get("cx"), each.get("cy")], float) for each in circles}


@pytest.mark.slow
def test_a_map_puts_like_recipes_together(cookbook):
    cake, sponge, soup = map(points(cookbook.map("recipes")).get, ("Pound Cake", "Victoria Sponge", "Miso Soup"))
    assert np.linalg.norm(cake - sponge) < np.linalg.norm(cake - soup)


@pytest.mark.slow
def test_a_map_has_a_point_for_each_recipe_and_keeps_titles_as_text(cookbook):
    assert len(points(cookbook.map("recipes"))) == cookbook.search().total
    assert "<b>&" in points(draw_map(ODD, "things", 0))
