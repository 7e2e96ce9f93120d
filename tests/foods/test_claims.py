"""One reading of claims serves titles, searches and verdicts."""

import pytest

from kg.diets import claimed
from kg.foods.claims import Claims
from kg.foods.knowledge import Knowledge


@pytest.mark.parametrize(
    ("text", "names", "rest"),
    [
        ("Porridge (no soy)", "soy", "Porridge ()"),
        ("Vegan brownies", "vegan", "brownies"),
        ("egg and nut free cookies", "egg nut", "cookies"),
        ("Gluten-, Dairy- & Egg-Free Pancakes", "gluten milk egg", "Pancakes"),
        ("gluten/dairy free bread", "gluten milk", "bread"),
        ("cake without eggs or milk", "egg milk", "cake"),
        ("cake without eggs, milk, or any butter", "egg milk butter", "cake"),
        ("without eggs or soy, muffins", "egg soy", ", muffins"),
        ("no nuts and no eggs or celery, chicken and rice", "nut egg celery", "and , chicken and rice"),
        ("no eggs, muffins", "egg", ", muffins"),
        ("without raisins, banana bread", "raisin", ", banana bread"),
        ("no eggs, soy, chicken soup", "egg soy", ", chicken soup"),
        ("muffins, raisin free", "raisin", "muffins,"),
        ("soup, onion and garlic free", "onion garlic", "soup,"),
        ("stew without rice, pasta, bread", "rice pasta bread", "stew"),
        ("stew without eggs, mushrooms", "egg mushroom", "stew"),
        ("stew without eggs, bread and rice", "egg bread rice", "stew"),
        ("stew without eggs or milk, soy", "egg milk soy", "stew"),
        ("stew without eggs or milk, mushrooms or olives", "egg milk mushroom olive", "stew"),
        ("cake w/o eggs with chocolate", "egg", "cake with chocolate"),
        ("no egg no milk chocolate cake", "egg milk", "chocolate cake"),
        ("no sugar cookies", "sugar", "cookies"),
        ("soup free from celery and mushrooms", "celery mushroom", "soup"),
        ("onion and garlic free curry", "onion garlic", "curry"),
        ("sugar and gluten free muffins", "sugar gluten", "muffins"),
        ("Chicken and gluten-free dumplings", "gluten", "Chicken and dumplings"),
        ("Eggless GF sponge", "egg gluten", "sponge"),
        ("Non-dairy ice cream", "milk", "ice cream"),
        ("shellfish-free paella", "shellfish", "paella"),
        ("Egg fried rice with shellfish and kosher salt", "", None),
        ("No-bake cheesecake (not vegan)", "", None),
        ("chicken free range", "", None),
    ],
)
def test_claims_are_read_whole(lexicon, text, names, rest):
    claims = lexicon.view(Claims).in_text(text)
    assert [name for claim in claims for name in claim.names] == names.split()
    left = "".join(letter for at, letter in enumerate(text) if not any(c.start <= at < c.end for c in claims))
    assert " ".join(left.split()) == (rest or text)


def test_the_claims_of_a_title_are_things_to_avoid(lexicon):
    assert claimed("Nut-free granola, no honey", Knowledge(lexicon)).kept_out() == ["tree nut", "peanut", "honey"]
    assert not claimed("Granola", Knowledge(lexicon))
