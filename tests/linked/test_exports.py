"""Each export, read by the tool that it is for."""

import gzip
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pyoxigraph
import pytest
import rdflib

from kg import CookGraph, Recipe
from kg.cli.linked_data import FORMATS
from kg.linked.export.formats import WRITERS
from kg.linked.export.schema_org import recipe_object
from kg.vocabulary import CG, DEFAULT_BASE, PREFIXES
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
    (table := folder / "footprints.csv").write_text("Food,CO2e\ndairy product,3.2\nzorblat relish,1\n")
    graph.join(table, source="footprints")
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


@pytest.mark.slow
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


def test_the_files_name_chooses_the_format(cookbook, tmp_path):
    cookbook.export(file := tmp_path / "one.NQ", recipes=["Omelette"])
    assert len(list(pyoxigraph.parse(path=file, format=pyoxigraph.RdfFormat.N_QUADS))) == len(
        cookbook.to_rdflib("Omelette")
    )


def test_schema_org_has_the_graphs_terms_and_the_sources_facts_and_no_local_path(graph, tmp_path):
    from recipe_scrapers import scrape_html

    facts = {"prep_minutes": 10, "cook_minutes": 90, "cuisines": ("Welsh",), "categories": ("Snack",), "rating": 4.5}
    facts |= {"published_nutrition": (("calories", "240 kcal"),), "date_published": "2020-01-02", "license": "CC0"}
    local = {"image": "/home/cook/toast.jpg", "step_images": ((0, "file:///home/cook/1.jpg"),)}
    graph.ingest(Recipe(title="Toast", ingredients=("1 slice bread",), steps=("Toast it.",), **facts, **local))
    text = exported(graph, tmp_path, "schema-org", "Toast").read_text()
    predicates = set(rdflib.Graph().parse(data=text, format="json-ld").predicates()) - {rdflib.RDF.type}
    assert {rdflib.SDO.datePublished, rdflib.SDO.license} < predicates
    assert all(each.startswith("https://schema.org/") for each in predicates) and "/home/" not in text
    page = scrape_html(
        f'<script type="application/ld+json">{text}</script>', "https://example.org/", supported_only=False
    )
    found = page.prep_time(), page.cook_time(), page.cuisine(), page.category(), page.ratings(), page.nutrients()
    assert found == (10, 90, "Welsh", "Snack", 4.5, {"calories": "240 kcal"})


def test_computed_nutrition_is_for_a_serving_and_says_that_it_is_computed(make_flow):
    flow = replace(make_flow(["2 eggs"], "boil i0"), nutrition=(("kcal", 150.0),))
    assert "nutrition" not in recipe_object(flow, "urn:eggs")
    assert "nutrition" not in recipe_object(replace(flow, serves=2, serves_estimated=True), "urn:eggs")
    nutrition = recipe_object(replace(flow, serves=2), "urn:eggs")["nutrition"]
    assert nutrition["calories"] == "75 kcal" and nutrition["description"].startswith("Computed")


def test_networkx_reads_the_graphml_as_the_graph_that_it_is_given(lived_in, tmp_path):
    import networkx

    read, given = networkx.read_graphml(exported(lived_in, tmp_path, "graphml")), lived_in.to_networkx()
    assert networkx.utils.graphs_equal(
        networkx.DiGraph(read.edges(data=True)), networkx.DiGraph(given.edges(data=True))
    )
    assert dict(read.nodes(data=True)) == dict(given.nodes(data=True))
    assert networkx.is_directed_acyclic_graph(read) and networkx.number_weakly_connected_components(read) == 3
    assert "i0" in lived_in.to_networkx(SALAD)


def test_the_neo4j_files_hold_every_node_and_edge(cookbook, tmp_path):
    import pandas

    cookbook.export(tmp_path / "import", "neo4j", recipes=["Omelette", "Hummus"])
    nodes, edges = (pandas.read_csv(tmp_path / "import" / name) for name in ("nodes.csv", "relationships.csv"))
    flows = cookbook.to_networkx("Omelette", "Hummus")
    assert dict(zip(nodes["id:ID"], nodes[":LABEL"], strict=True)) == dict(flows.nodes(data="kind"))
    assert set(zip(edges[":START_ID"], edges[":END_ID"], strict=True)) == set(flows.edges)
    cookbook.export(tmp_path / "import.zip", "neo4j", recipes=["Omelette", "Hummus"])
    assert zipfile.ZipFile(tmp_path / "import.zip").read("nodes.csv") == (tmp_path / "import/nodes.csv").read_bytes()


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="rustxes has no wheel for this Python")
def test_a_process_mining_library_reads_the_event_log(lived_in, tmp_path):
    import pandas
    import rustxes

    wanted = {
        each.id: [action.action for action in lived_in.flow(each.id).actions] for each in lived_in.search().recipes
    }
    lived_in.export(tmp_path / "log.xes")
    read, _ = rustxes.import_xes(str(tmp_path / "log.xes"))
    table = pandas.read_csv(exported(lived_in, tmp_path, "event-log"), parse_dates=["time:timestamp"])
    for log in (read.to_pandas(), table):
        events = log.sample(frac=1, random_state=0).sort_values("time:timestamp")
        assert events.groupby("case:concept:name")["concept:name"].agg(list).to_dict() == wanted
        assert 'Toast <&"> é' in set(log["case:title"])


def test_web_annotations_select_the_words_that_name_a_node(stocked, tmp_path):
    rdf = rdflib.Graph().parse(exported(stocked, tmp_path, "web-annotation", "Toast"), format="turtle")
    query = """SELECT ?body ?exact (SUBSTR(?text, ?start + 1, ?end - ?start) AS ?words) {
        ?annotation oa:hasBody ?body ; oa:hasTarget ?target . ?target oa:hasSource/schema:text ?text ;
        oa:hasSelector [ oa:start ?start ; oa:end ?end ], [ oa:exact ?exact ] }"""
    rows = list(rdf.query(query, initNs=PREFIXES))
    assert all(row.exact == row.words for row in rows)
    found = {(row.body.split("/")[-1], str(row.exact)) for row in rows}
    assert found >= {("i0", "bread"), ("i1", "butter"), ("i2", "honey"), ("a0", "Toast")}


def test_a_data_frame_keeps_its_columns_and_its_numbers(cookbook):
    assert list(cookbook.query("SELECT ?a ?b { ?a cg:nothing ?b }").to_frame().columns) == ["a", "b"]
    assert cookbook.query("SELECT ?n { VALUES ?n { 1 2 } }").to_frame().n.sum() == 3


def test_the_command_offers_every_format():
    assert set(FORMATS) == set(WRITERS)
