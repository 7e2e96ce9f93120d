import gzip
import socket

import pytest

from kg.core.errors import InputError, StoreError
from kg.foods import foodon as module
from kg.foods.foodon import FoodOn
from kg.vocabulary import OBO, obo_class


def iri(number):
    return f"{OBO.iri}FOODON_{number:08}"


@pytest.fixture
def edited(release, tmp_path):
    def compile_with(old, new):
        text = release.read_text()
        assert old in text
        (tmp_path / "edited.owl").write_text(text.replace(old, new, 1))
        return FoodOn.compile(tmp_path / "edited.owl")

    return compile_with


def test_hierarchy(foodon):
    assert foodon.version == "fixture-1"
    assert [foodon.label(each) for each in foodon.ancestors(iri(3301777))][:2] == ["butter", "dairy food product"]
    assert foodon.sources(iri(3310351)) == (iri(2020891),)


def test_a_definition_gives_its_genus_and_ingredients_but_no_analog(foodon):
    assert foodon.parents(iri(99000009)) == (iri(1002),)
    assert foodon.sources(iri(99000009)) == (iri(3316061),)


def test_agency_codes_and_deprecated_classes_are_left_out(foodon):
    assert iri(99000006) not in foodon
    assert iri(99000007) not in foodon
    assert (foodon.current(iri(99000007)), foodon.current(iri(99000008))) == (iri(99000001), None)


def test_a_malformed_label_is_read_and_english_wins(foodon):
    assert foodon.label(iri(99000010)) == "brillig"


def test_a_successor_may_be_given_as_text(edited):
    old = '<obo:IAO_0100001 rdf:resource="&obo;FOODON_99000001"/>'
    assert edited(old, "<obo:IAO_0100001>FOODON:99000002</obo:IAO_0100001>").current(iri(99000007)) == iri(99000002)


def test_a_cycle_of_parents_ends(edited):
    label = '<rdfs:label xml:lang="en">dairy food product</rdfs:label>'
    cyclic = edited(label, label + '<rdfs:subClassOf rdf:resource="&obo;FOODON_03310351"/>')
    assert iri(1002) in cyclic.ancestors(iri(3310351))


def test_gzip_gives_the_same_index(release, foodon, tmp_path):
    (tmp_path / "packed").write_bytes(gzip.compress(release.read_bytes()))
    assert FoodOn.compile(tmp_path / "packed").digest == foodon.digest


def test_a_loaded_index_survives_being_replaced(foodon, edited, tmp_path):
    foodon.save(tmp_path / "index")
    loaded = FoodOn.load(tmp_path / "index")
    edited("quorl cheese", "other cheese").save(tmp_path / "index")
    assert list(loaded.triples()) == list(foodon.triples())
    assert loaded.search(("quorl",), 3) == foodon.search(("quorl",), 3)


def test_imports_are_named_and_not_followed(edited, caplog):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        imports = f'<owl:imports rdf:resource="http://127.0.0.1:{server.getsockname()[1]}/more.owl"/>'
        assert edited("<owl:versionInfo>", imports + "<owl:versionInfo>").version == "fixture-1"
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "loaded only in part" in caplog.text and "/more.owl" in caplog.text


@pytest.mark.parametrize("entity", ['a "&obo;&obo;"', 'a SYSTEM "{file}"', '% a "x"', f'a "{"x" * 1000}"'])
def test_entities_that_could_explode_or_read_files_are_refused(edited, tmp_path, entity):
    (tmp_path / "note").write_text("private")
    with pytest.raises(InputError, match="declares the XML entity 'a'"):
        edited("]>", f"<!ENTITY {entity.format(file=(tmp_path / 'note').as_uri())}> ]>")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda good: b"", "not RDF/XML"),
        (lambda good: b"@prefix a: <urn:a> .", "ontology extend"),
        (lambda good: b"<html></html>", "starts with <html>"),
        (lambda good: good[:3000], "not valid RDF/XML"),
        (lambda good: gzip.compress(good)[:300], "damaged gzip"),
        (lambda good: good.replace(b"FOODON_", b"OTHER_"), "no FoodOn classes"),
    ],
)
def test_bad_files_are_named(release, tmp_path, spoil, message):
    (tmp_path / "bad.owl").write_bytes(spoil(release.read_bytes()))
    with pytest.raises(InputError, match=f"bad.owl.*{message}"):
        FoodOn.compile(tmp_path / "bad.owl")


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "LARGEST_RELEASE", 1_000_000)
    (tmp_path / "big.gz").write_bytes(gzip.compress(bytes(2_000_000)))
    with pytest.raises(InputError, match="limit of 1 MB"):
        FoodOn.compile(tmp_path / "big.gz")


def test_a_damaged_index_says_what_to_run(tmp_path):
    (tmp_path / "index").write_bytes(b"nonsense")
    with pytest.raises(StoreError, match="ontology load"):
        FoodOn.load(tmp_path / "index")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("FoodOn:00001256", "FOODON_00001256"),
        ("obo:foodon_00001256", "FOODON_00001256"),
        ("https://purl.obolibrary.org/obo/NCBITaxon_9913", "NCBITaxon_9913"),
        ("dairy food product", None),
    ],
)
def test_a_class_id_is_read_however_it_is_written(name, key):
    assert obo_class(name) == (key and OBO.iri + key)
