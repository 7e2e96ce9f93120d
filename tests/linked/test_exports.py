"""Each export, read by the tool that it is for."""

import gzip
import json
import subprocess

import numpy as np
import pytest
import rdflib

from kg import CookGraph
from kg.vocabulary import CG, DEFAULT_BASE
from tests import servers
from tests.samples import SALAD, TOAST, quads, run

PRICES = """
@prefix food: <https://w3id.org/cookgraph/food/> . @prefix shop: <https://example.org/shop/> .
food:butter shop:offer [ shop:price 2.5 ] .
"""


def exported(graph, tmp_path, format, *recipes):
    graph.export(file := tmp_path / f"export.{format}", format, recipes=recipes)
    return file


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lived-in")
    (prices := folder / "prices.ttl").write_text(PRICES)
    graph = CookGraph(folder / "store")
    graph.ingest(TOAST | {"title": 'Toast <&"> é'}, SALAD, prices)
    graph.correct_link("cucumber", None)
    graph.add_feedback("honey", "zorblat syrup", recipe="1")
    graph.adapt("1", "vegan", save=True)
    graph.annotate()
    return graph


def test_rdflib_reads_the_same_triples_from_every_syntax(cookbook, tmp_path):
    names = {
        "ntriples": "nt",
        "turtle": "turtle",
        "trig": "trig",
        "nquads": "nquads",
        "jsonld": "json-ld",
        "rdfxml": "xml",
    }
    read = [
        {
            quad[:3]
            for quad in rdflib.Dataset().parse(exported(cookbook, tmp_path, ours, "Omelette"), format=theirs).quads()
        }
        for ours, theirs in names.items()
    ]
    assert all(triples == read[0] for triples in read)
    assert [str(value) for _, predicate, value in read[0] if predicate == rdflib.SDO.name] == ["Omelette"]
    assert "cg" in json.loads((tmp_path / "export.jsonld").read_text())["@context"]


def test_the_oxigraph_command_loads_it(cookbook, tmp_path):
    load = [servers.OXIGRAPH, "load", "--location", tmp_path / "db", "--file", exported(cookbook, tmp_path, "nquads")]
    subprocess.run([*load, "--format", "nq"], check=True, capture_output=True)
    count = ["--query", "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }", "--results-format", "csv"]
    said = subprocess.check_output([servers.OXIGRAPH, "query", "--location", tmp_path / "db", *count], text=True)
    assert int(said.split()[1]) == sum(cookbook.triple_counts().values())


def test_owlready2_reads_it(cookbook, tmp_path):
    import owlready2

    world = owlready2.World()
    with exported(cookbook, tmp_path, "rdfxml", "Omelette").open("rb") as file:
        world.get_ontology(DEFAULT_BASE).load(fileobj=file)
    assert len(world[CG.Ingredient.value].instances()) == len(cookbook.flow("Omelette").ingredients)


def test_void_counts_and_credits(cookbook, tmp_path):
    void = rdflib.Graph().parse(exported(cookbook, tmp_path, "void"), format="turtle")
    assert int(void.value(rdflib.URIRef(DEFAULT_BASE), rdflib.VOID.triples)) == sum(cookbook.triple_counts().values())
    assert "Dooley" in next(void.objects(None, rdflib.DCTERMS.bibliographicCitation))


def test_recipe_scrapers_reads_schema_org(cookbook, tmp_path):
    from recipe_scrapers import scrape_html

    script = exported(cookbook, tmp_path, "schema-org", "Omelette").read_text()
    page = scrape_html(
        f'<script type="application/ld+json">{script}</script>', "https://example.org/", supported_only=False
    )
    recipe = cookbook.flow("Omelette").recipe
    assert (page.title(), page.ingredients(), page.instructions_list()) == (
        "Omelette",
        [*recipe.ingredients],
        [*recipe.steps],
    )
    assert len(list(cookbook.parse(exported(cookbook, tmp_path, "schema-org", "Omelette", "Hummus")))) == 2


def test_sssom_reads_every_link(cookbook, tmp_path):
    from sssom.parsers import parse_sssom_table

    table = parse_sssom_table(exported(cookbook, tmp_path, "sssom")).df
    assert len(table) == cookbook.status().linked_foods
    [butter] = table[table.subject_id == "food:butter"].object_id
    assert cookbook.link("butter").link.iri.endswith(butter.replace(":", "_"))


def test_pykeen_reads_the_triples(cookbook, tmp_path):
    from pykeen.triples import TriplesFactory

    triples = TriplesFactory.from_path(exported(cookbook, tmp_path, "pykeen", "Omelette")).triples
    edges = sum("/action/" in relation for _, relation, _ in triples)
    assert edges == sum(len(action.inputs) for action in cookbook.flow("Omelette").actions)


def test_word2vec_text(cookbook, tmp_path):
    header, *rows = exported(cookbook, tmp_path, "word2vec").read_text().splitlines()
    vectors = {key: np.array(numbers, float) for key, *numbers in map(str.split, rows)}
    assert header == f"{len(vectors)} {len(vectors['butter'])}"
    assert len(vectors) == cookbook.status().foods - 1 and "zorblat" not in vectors
    unit = {key: vector / np.linalg.norm(vector) for key, vector in vectors.items()}
    assert unit["butter"] @ unit["unsalted_butter"] > unit["butter"] @ unit["carrot"]


@pytest.mark.parametrize("format", ["nquads", "trig", "turtle", "ntriples", "jsonld", "rdfxml"])
def test_an_export_ingests_back_to_the_same_graph(lived_in, graph, tmp_path, format):
    file = exported(lived_in, tmp_path, format)
    assert graph.ingest(file).added == 3
    assert quads(graph) == quads(lived_in)


def test_an_export_moves_to_another_base(lived_in, tmp_path):
    moved = CookGraph(tmp_path / "moved", base="https://example.org/")
    moved.ingest(exported(lived_in, tmp_path, "turtle"))
    assert quads(moved) == sorted(line.replace(DEFAULT_BASE, "https://example.org/") for line in quads(lived_in))


def test_the_users_own_rdf_joins_and_loads_only_once(stocked, tmp_path):
    (file := tmp_path / "prices.gz").write_bytes(gzip.compress(PRICES.encode()))
    stocked.ingest(file)
    stocked.ingest(file)
    query = "SELECT ?line ?price { ?i cg:food/<https://example.org/shop/offer> ?o ; schema:text ?line . ?o ?p ?price }"
    assert list(stocked.query(query)) == [{"line": "1 tbsp butter", "price": 2.5}]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (PRICES + "food:egg oops", "cannot be read as RDF"),
        ('<!DOCTYPE rdf:RDF [<!ENTITY a "b">]><rdf:RDF/>', "entities"),
    ],
)
def test_bad_rdf_changes_nothing(store, graph, tmp_path, text, reason):
    (file := tmp_path / "bad").write_text(text)
    result = run(store, "ingest", file)
    assert (result.exit_code, reason in result.stderr, quads(graph, "user")) == (1, True, [])
