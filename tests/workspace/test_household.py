"""What a request avoids adds to the household's list."""

from tests.samples import run

FRIED = {"title": "Fried", "ingredients": ["2 tbsp sesame oil", "1 onion"], "steps": ["Fry the onion in the oil."]}


def test_the_list_stays_on_beside_what_is_asked(graph):
    graph.ingest(FRIED, {"title": "Satay", "ingredients": ["1 cup peanuts"]})
    graph.avoid("peanut")
    assert graph.check("Satay", "sesame").verdict == "conflict"
    assert graph.adapt("Satay", "sesame").swaps
    offered = graph.substitute("Fried", "sesame oil", avoid="sesame", pantry=["peanut oil", "sunflower oil"])
    assert [each.name for each in offered.suggestions] == ["sunflower oil"]
    assert not graph.search(avoid="sesame").recipes
    assert not graph.search("sesame-free").recipes
    assert not graph.similar("Fried", avoid="sesame").similar


def test_none_starts_from_nothing_and_says_so(stocked, store):
    stocked.avoid("milk")
    result = run(store, "check", "Toast", "--avoid", "none,fish")
    assert "clear (avoiding fish)" in result.stdout
    assert "not avoiding milk" in result.stderr
