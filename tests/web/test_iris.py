import lxml.html
import pytest
import rdflib

from kg import CookGraph
from kg.vocabulary import CG, DEFAULT_BASE, ROOT
from kg.web.resources import path_of
from tests.samples import FOODON, many
from tests.web.serving import MARKUP, RICE, serving

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::DeprecationWarning:(rdflib|SPARQLWrapper)\\..*")]

BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


def iri_of(client, words):
    return client.get("/api/recipes", params={"words": words}).json()["recipes"][0]["iri"]


def subjects(response):
    assert response.status_code == 200, response.text
    graph = rdflib.Graph().parse(data=response.content, format=response.headers["content-type"].partition(";")[0])
    return set(map(str, graph.subjects()))


@pytest.mark.parametrize("accept", ["*/*", "application/ld+json", "application/rdf+xml", "application/n-triples"])
def test_a_recipe_resolves_with_its_nodes(client, accept):
    iri = iri_of(client, "hostile")
    response = client.get(iri.removeprefix(ROOT), headers={"Accept": accept})
    assert {iri, f"{iri}/i0", f"{iri}/a0", f"{iri}/s0"} <= subjects(response)
    assert response.headers["vary"] == "Accept"


@pytest.mark.parametrize("path", ["food/butter", "action/bake", "equipment/skillet", "diet/vegan"])
def test_the_lexicon_resolves(client, path):
    assert subjects(client.get(path)) == {ROOT + path}
    assert subjects(client.get("/resource", params={"iri": ROOT + path})) == {ROOT + path}


def test_the_vocabulary_resolves(client):
    assert {CG.flowsInto.value, CG.Ingredient.value} <= subjects(client.get("/ns"))
    assert lxml.html.fromstring(client.get("/ns", headers=BROWSER).text).get_element_by_id("flowsInto").tag == "h2"


def test_a_browser_gets_inert_html_whose_links_resolve(client):
    iri = iri_of(client, "hostile")
    page = lxml.html.fromstring(client.get(path_of(iri, DEFAULT_BASE), headers=BROWSER).text)
    assert page.findtext(".//h1").startswith(MARKUP)
    assert page.xpath("//script | //iframe | //svg | //main//img") == []
    links = {link.partition("#")[0] for link in page.xpath("//a/@href")}
    assert {"Recipes", "SPARQL"} <= set(page.xpath("//nav/a/text()"))
    assert {"/food/milk", path_of(f"{iri}/i0", DEFAULT_BASE)} <= links
    assert {link: client.head(link).status_code for link in links} == dict.fromkeys(links, 200)


def test_a_class_shows_its_family_and_a_food_pages_its_uses(store):
    with CookGraph(store) as graph:
        graph.load_foodon(FOODON)
        graph.ingest(*({**each, "ingredients": [*each["ingredients"], "1 oz cheddar"]} for each in many(60)))

    def under(page, heading):
        return page.xpath("//h2[starts-with(., $heading)]/following-sibling::ul[1]/li/a", heading=heading)

    with serving(store) as client:

        def opened(address):
            return lxml.html.fromstring(client.get(address, headers=BROWSER).raise_for_status().text)

        cheese = opened("/resource?iri=FOODON:03000287")
        assert cheese.findtext(".//h1") == "cheese"
        assert cheese.xpath("//a[@rel]/@href") == ["http://purl.obolibrary.org/obo/FOODON_03000287"]
        assert "Omelette" in [each.text for each in under(cheese, "Recipes")]
        assert "cheese" in opened(under(cheese, "Children")[0].get("href")).xpath(
            "//dt[.='parents']/following::a/text()"
        )

        (link,) = (each for each in under(cheese, "Foods in this class") if each.text == "cheddar")
        first = opened(link.get("href"))
        second = opened(first.xpath("//a[.='Next']/@href")[0])
        uses = [each.get("href") for page in (first, second) for each in under(page, "Ingredient lines")]
        assert len(uses) == len(set(uses)) >= 60
        assert "in Pot " in second.text_content()


def test_a_foods_page_gives_units_and_reasons(client):
    def stated(path, name):
        page = lxml.html.fromstring(client.get(path, headers=BROWSER).text)
        return page.xpath("string(//dt[.=$name]/following-sibling::dd)", name=name).strip()

    assert (stated("/food/butter", "cup"), stated("/food/egg", "large")) == ("227 g", "50 g")
    checked = client.post("/api/check", json={"recipe": {"ingredients": ["soy sauce"]}, "avoid": ["gluten"]}).json()
    assert stated("/food/soy_sauce", "gluten") == f"conflict {checked['ingredients'][0]['why']}"
    recipe = lxml.html.fromstring(client.get(path_of(iri_of(client, "pound"), DEFAULT_BASE), headers=BROWSER).text)
    assert len(recipe.xpath("//dl[not(ancestor::details)]")) == 1 < len(recipe.xpath("//details/dl"))


def test_void_names_the_endpoint(client):
    graph = rdflib.Graph().parse(data=client.get("/.well-known/void").text, format="turtle")
    assert str(graph.value(rdflib.URIRef(DEFAULT_BASE), rdflib.VOID.sparqlEndpoint)) == f"{client.base_url}/sparql"
    assert graph.value(rdflib.URIRef(DEFAULT_BASE), rdflib.VOID.triples).value > 1000


def test_what_is_not_there(client):
    for path in ("/food/no_such_food", "/recipe/%3E%20%7D", "/resource?iri=no iri", "/api/nothing", "/docs"):
        assert client.get(path).status_code == 404, path
    missing = client.get("/resource", params={"iri": MARKUP}, headers=BROWSER)
    assert (missing.status_code, "<nav" in missing.text, "<script" in missing.text) == (404, True, False)
    assert client.get("/food/butter", headers={"Accept": "image/png"}).status_code == 406


def test_a_base_of_the_users_own(tmp_path):
    with CookGraph(tmp_path / "store", base="https://kitchen.example/ours/") as graph:
        graph.ingest(RICE)
    with serving(tmp_path / "store") as client:
        iri = iri_of(client, "rice")
        assert iri in subjects(client.get(iri.removeprefix("https://kitchen.example")))
        assert iri in subjects(client.get(iri.removeprefix("https://kitchen.example/ours")))
