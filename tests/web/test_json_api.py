import json

import jsonschema
import pytest
from openapi_spec_validator import validate

from kg import CookGraph
from kg.resources import bundled
from kg.store.settings import FILE_NAME
from tests.web.serving import BEARER, RICE, TOKEN, ask, column, serving

pytestmark = pytest.mark.slow

SWAP = {"recipe": "Omelette", "replace": "butter"}


def post(client, name, **body):
    response = client.post(f"/api/{name}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def names(client, **question):
    return [each["name"] for each in post(client, "substitute", **question)["substitutes"]]


def test_a_repeated_key_hides_no_allergen(client):
    body = '{"recipe": {"ingredients": ["1 cup peanuts"], "ingredients": ["1 cup rice"]}, "avoid": ["peanut"]}'
    answer = client.post("/api/check", content=body, headers={"Content-Type": "application/json"})
    assert answer.json()["verdict"] == "conflict"


def test_answers_are_those_of_the_library(client, store):
    with CookGraph(store) as graph:
        substitutes = graph.substitute("Omelette", "butter", top=3, avoid="milk").to_json()
        assert post(client, "substitute", **SWAP, top=3, avoid=["milk"]) == substitutes
        assert post(client, "check", recipe="Pound Cake", avoid=["egg"]) == graph.check("Pound Cake", "egg").to_json()
        assert post(client, "adapt", recipe="Omelette", avoid=["milk"]) == graph.adapt("Omelette", "milk").to_json()
        parsed, flow = post(client, "parse", recipe="hummus"), graph.flow_json("Hummus")
        assert (flow.keys() - parsed.keys(), parsed["file"]) == (set(), None)
        assert all(parsed[key] == flow[key] for key in flow.keys() - {"id", "file"})
        assert (parsed["id"], parsed["svg"]) == (graph.find("Hummus"), graph.draw("Hummus", "svg"))


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("parse", {"servings": 3, "units": "metric", "picture": "narrow"}),
        ("check", {"avoid": ["vegan"]}),
        ("substitute", {"replace": "milk"}),
        ("adapt", {"avoid": ["vegan"]}),
        ("nutrition", {}),
        ("timeline", {}),
        ("similar", {}),
    ],
)
def test_answers_fit_their_schemas(client, name, more):
    document = client.get("/openapi.json").json()
    schema = document["paths"][f"/api/{name}"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema.validate(post(client, name, recipe="Pound Cake", **more), document | schema)


def test_a_recipe_may_come_with_the_request(client):
    assert [each["name"] for each in post(client, "parse", recipe=RICE)["ingredients"]] == ["rice", "butter"]
    text = (bundled("cookbook") / "scones.md").read_text(encoding="utf-8")
    assert post(client, "check", text=text, avoid=["gluten"])["verdict"] == "conflict"
    assert sorted(names(client, recipe=RICE, replace="i1", pantry=["Ghee", "jam"])) == ["Ghee", "jam"]
    assert client.get("/api/recipes").json()["total"] == 4


def test_no_answer_tells_of_the_servers_folders(tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    (folder / "green.md").write_text("# Pesto\n\n## Ingredients\n- 1 cup basil\n\n## Steps\n1. Blend the basil.\n")
    (folder / "toast.jpg").touch()
    (folder / "toast.md").write_text(
        "# Toast\n\n![](toast.jpg)\n\n## Ingredients\n- 1 slice bread\n- 1 tbsp butter\n- 2 tbsp [sauce](green.md)\n"
        "- 1 tbsp [pesto](lost.md)\n\n## Steps\n1. Spread the butter, sauce and pesto on the bread.\n"
    )
    with CookGraph(folder / "store") as graph:
        graph.ingest(folder / "green.md", folder / "toast.md", workers=1)
    with serving(folder / "store", token=TOKEN) as client:
        asked = {"recipe": "Toast", "avoid": ["milk"]}
        made, saved = post(client, "adapt", **asked), client.post("/api/adaptations", json=asked, headers=BEARER).json()
        assert [link["target"] for link in made["sub_recipes"]] == ["Pesto", "./lost.md"]
        resent = {"ingredients": made["ingredients"][:3], "sub_recipes": made["sub_recipes"][:1]}
        assert post(client, "check", recipe=resent, avoid=["basil"])["verdict"] == "conflict"
        for file in folder.glob("*.md"):
            file.write_text(f"{file.read_text()}2. Serve.\n")
        answers = [made, saved, client.get("/api/recipes").json(), client.get("/api/about").json()]
        for recipe in ("Toast", saved["id"]):
            answers += [post(client, name, recipe=recipe) for name in ("parse", "nutrition", "timeline", "similar")]
            answers += [post(client, name, recipe=recipe, avoid=["vegan"]) for name in ("check", "adapt")]
            answers += [post(client, "plan", recipes=[recipe], avoid=["egg"])]
            answers += [post(client, "substitute", recipe=recipe, replace="bread", avoid=["egg"])]
        (folder / "store" / FILE_NAME).write_text("damaged")
        answers.append(client.post("/api/check", json=asked).json())
    assert "The store at STORE is damaged" in answers[-1]["error"]
    assert [answer for answer in answers if "private" in json.dumps(answer)] == []


def test_a_name_is_never_a_path_or_a_url(client, mock, tmp_path):
    url, requests = mock
    file = tmp_path / "private.json"
    file.write_text(json.dumps(RICE))
    for name in (str(file), str(tmp_path), file.as_uri(), url, "-"):
        assert client.post("/api/parse", json={"recipe": name}).status_code == 404
        assert client.post("/api/parse", json={"text": name}).status_code == 400
    assert requests == []


def test_search(client):
    def titles(**parameters):
        return [each["title"] for each in client.get("/api/recipes", params=parameters).json()["recipes"]]

    assert titles(words="CAKE pou") == ["Pound Cake"]
    assert titles(limit=2, offset=1) == ["Hummus", "Omelette"]
    assert titles(words='" } DROPALL') == []
    assert titles(food="eggs", technique="bake") == ["Pound Cake"]
    assert titles(words="tahini", avoid="vegan") == ["Hummus"]
    assert client.get("/api/recipes?at_most=kcal").status_code == 400


def test_the_library_gives_sparql_that_the_endpoint_runs(client):
    assert len(client.get("/api/queries").json()["queries"]) >= 20
    sparql = client.get("/api/queries/recipes-with", params={"food": "tahini"}).json()["sparql"]
    assert column(ask(client, sparql)) == ["Hummus"]
    assert client.get("/api/queries/ASK {}").status_code == 404


@pytest.mark.parametrize(
    ("name", "body", "status", "words"),
    [
        ("parse", "{}", 400, '"recipe"'),
        ("parse", "{", 422, "JSON"),
        ("parse", "[" * 100_000, 400, "body"),
        ("parse", '{"recipe": "Hummus", "text": "x"}', 422, "not both"),
        ("parse", '{"recipe": {"title": "Air"}}', 400, "ingredients"),
        ("parse", '{"recipe": "Humus"}', 404, "Hummus"),
        ("parse", '{"recipe": "\\ud800"}', 422, "recipe"),
        ("parse", json.dumps({"text": json.dumps([RICE, RICE])}), 400, "more than one"),
        ("check", '{"recipe": "Hummus"}', 400, "Nothing to check"),
        ("check", '{"recipe": "Hummus", "avoids": ["milk"]}', 422, "avoids"),
        ("check", '{"recipe": "Hummus", "avoid": ["vegn"]}', 404, "vegan"),
        ("substitute", '{"recipe": "Hummus", "replace": "beef"}', 404, "tahini"),
        ("substitute", '{"recipe": "Hummus", "replace": "tahini", "top": 0}', 422, "top"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_question_is_told_why(client, name, body, status, words):
    response = client.post(f"/api/{name}", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, words in response.json()["error"]) == (status, True), response.text


def test_it_is_read_only_by_default(client):
    response = client.post("/api/feedback", json=SWAP | {"with": "ghee"}, headers=BEARER)
    assert (response.status_code, "--writable" in response.json()["error"]) == (403, True)


def test_feedback_needs_the_token_and_counts_at_once(writable):
    first = names(writable, **SWAP)[0]
    rejection = SWAP | {"with": first, "accepted": False}
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        assert writable.post("/api/feedback", json=rejection, headers=headers).status_code == 401
    assert names(writable, **SWAP)[0] == first

    assert writable.post("/api/feedback", json=rejection, headers=BEARER).status_code == 204
    assert first not in names(writable, **SWAP)
    (listed,) = post(writable, "feedback/list", **SWAP)["feedback"]
    assert (listed["with"], listed["accepted"]) == (first, False)
    assert writable.delete(f"/api/feedback/{listed['id']}").status_code == 401
    assert writable.post("/api/adaptations", json={"recipe": "Omelette", "avoid": ["milk"]}).status_code == 401
    assert writable.post("/api/feedback", json={"replace": "egg", "with": "tofu"}, headers=BEARER).status_code == 204
    assert sorted(column(ask(writable, "SELECT ?name { ?swap cg:swappedInAs ?name }"))) == sorted([first, "tofu"])


def test_openapi(client):
    document = client.get("/openapi.json").json()
    validate(document)
    assert {"/sparql", *(f"/api/{name}" for name in ("parse", "substitute", "check", "feedback"))} <= set(
        document["paths"]
    )
    assert document["paths"]["/api/feedback"]["post"]["security"]
    assert "with" in document["components"]["schemas"]["Feedback"]["required"]
