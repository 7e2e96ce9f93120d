"""The page, in Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kg import CookGraph
from tests.samples import many
from tests.web.serving import MARKUP, TOKEN, ask, column

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = int(os.environ.get("COOKGRAPH_TEST_PATIENCE_MS", 120_000))

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on the PATH"),
]
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CI must have Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog, a breach of the policy, or a request to another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    context.close()
    assert faults == []


def open_recipe(page, client, title):
    page.goto(f"{client.base_url}#/recipe/{title}")
    expect(page.locator(".flow svg")).to_be_visible()


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("The keyboard does not reach it.")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_search_to_a_saved_swap_by_keyboard(page, writable):
    page.goto(f"{writable.base_url}#token={TOKEN}")
    expect(page.get_by_role("searchbox")).to_be_focused()
    assert TOKEN not in page.url
    page.keyboard.type("pound")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Pound Cake")).to_be_focused()

    butter = page.get_by_role("button", name="1 cup unsalted butter")
    tab_to(page, butter)
    page.keyboard.press("Enter")
    swaps = page.get_by_role("region", name="Instead of unsalted butter")
    expect(swaps.locator(".amount").first).to_contain_text("cup")
    expect(swaps.locator(".why").first).not_to_be_empty()
    expect(page.locator(".steps .touched").first).to_contain_text("Cream the")
    expect(page.locator(".flow .chosen")).to_contain_text("unsalted butter")

    first = swaps.locator("strong").first.inner_text()
    tab_to(page, swaps.get_by_role("button", name="Not this").first)
    page.keyboard.press("Space")
    expect(swaps.get_by_role("status")).to_be_focused()
    assert first not in swaps.locator("strong").all_inner_texts()
    assert column(ask(writable, "SELECT ?name { ?swap cg:swappedInAs ?name ; cg:accepted false }")) == [first]

    swaps.get_by_role("button", name=f"Undo: {first}").click()
    expect(swaps.locator("strong").first).to_have_text(first)
    assert column(ask(writable, "SELECT ?name { ?swap cg:swappedInAs ?name }")) == []

    page.reload()
    swaps.get_by_role("button", name="Not this").first.click()
    expect(swaps.get_by_role("status")).to_be_focused()
    page.keyboard.press("Escape")
    expect(swaps).to_be_hidden()
    expect(butter).to_be_focused()
    page.get_by_role("link", name="Feedback").click()
    expect(page.locator(".narrow .feedback")).to_contain_text(f"{first} for 1 cup unsalted butter")


def test_the_place_in_a_filtered_list_survives_back_and_reload(page, writable, store):
    with CookGraph(store) as graph:
        graph.ingest(*many(130))
    page.goto(str(writable.base_url))
    page.get_by_role("searchbox").fill("pots")
    page.get_by_role("checkbox", name="no nut").check()
    expect(page.get_by_role("status")).to_contain_text("130 recipes · verdicts for no nut")
    page.get_by_role("button", name="Show more").click()
    card = page.locator(".cards li").nth(110)
    expect(card).to_contain_text("clear")
    card.click()
    expect(page.locator(".verdict")).to_contain_text("No conflicts")
    for move in (page.go_back, page.reload):
        move()
        expect(card).to_be_in_viewport()
        expect(page.get_by_role("searchbox")).to_have_value("pots")


def test_an_adapted_recipe_is_shown_saved_and_downloaded(page, writable):
    open_recipe(page, writable, "Pound Cake")
    tab_to(page, page.get_by_role("checkbox", name="no milk"))
    page.keyboard.press("Space")
    expect(page.locator(".verdict")).to_contain_text("3 conflicts")
    expect(page.locator(".flow .conflict").last).to_contain_text("milk")

    page.get_by_role("button", name="Adapt the recipe").click()
    expect(page.get_by_role("heading", name="Adapted: 3 swaps")).to_be_focused()
    page.reload()
    expect(page).to_have_title(re.compile(r"Pound Cake \("))
    expect(page.locator(".lines .new").first).to_be_visible()
    expect(page.locator(".lines")).not_to_contain_text("unsalted butter")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    again = writable.post("/api/parse", json={"text": download.value.path().read_text(encoding="utf-8")}).json()
    assert (again["title"], again["lines"]) == (
        page.locator("h1").inner_text(),
        page.locator("button.ingredient").all_inner_texts(),
    )

    page.get_by_role("button", name="Save").click()
    page.get_by_label("token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".saved")).to_contain_text("Saved to the collection")
    assert writable.get("/api/recipes?words=pound").json()["total"] == 2

    page.go_back()
    expect(page.locator("h1")).to_have_text("Pound Cake")
    page.get_by_role("checkbox", name="no milk").uncheck()
    expect(page.locator(".conflict")).to_have_count(0)


def test_allergies_do_not_slip(page, writable, store):
    open_recipe(page, writable, "Pound Cake")
    page.get_by_role("checkbox", name="no nut").check()
    expect(page.locator(".verdict")).to_contain_text("No conflicts")
    with CookGraph(store) as graph:
        graph.avoid("egg")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".verdict")).to_contain_text("1 conflict")

    page.get_by_role("button", name="more…").click()
    page.get_by_label("Avoid a food").fill("glutten")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Not added.*'gluten'"))
    expect(page.locator(".verdict")).to_contain_text("1 conflict")

    page.get_by_role("checkbox", name="no egg").uncheck()
    expect(page.locator(".warning")).to_contain_text("household's list: egg")

    tab = page.context.new_page()
    open_recipe(tab, writable, "Pound Cake?avoid=zorblat&avoid=dairy")
    expect(tab.get_by_role("alert")).to_contain_text("zorblat")
    expect(tab.locator(".chip:has(:checked)")).to_have_text(["no milk", "no egg", "no nut"])
    expect(tab.locator(".verdict")).to_contain_text("4 conflicts")


def test_a_conflict_that_only_the_second_check_finds_is_shown(page, client):
    def with_butter_left(route):
        adapted = route.fetch().json()
        route.fulfill(json=adapted | {"steps": [*adapted["steps"], "Top with whipped cream."], "unsolved": []})

    page.route("**/api/adapt", with_butter_left)
    open_recipe(page, client, "Pound Cake?avoid=milk&adapted=1")
    expect(page.locator(".adapted.unsolved .doubt", has=page.locator(".conflict"))).to_contain_text("cream")
    expect(page.locator("h1")).to_have_text("Pound Cake (partly adapted)")


def test_a_pasted_recipe_is_read_corrected_and_kept(page, client):
    draft = '{"title": "Toast", "ingredients": ["1 slice bread"], "steps": ["Toast the bread."], "extra": "2 eggs"'
    box = page.get_by_label("The recipe")
    page.goto(f"{client.base_url}#/paste")
    box.fill(draft)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("line 1.*JSON"))

    page.get_by_role("button", name="Try an example").click()
    page.get_by_role("button", name="Read the recipe").click()
    expect(page.get_by_role("heading", name="Lemon Drizzle Squares")).to_be_visible()
    page.locator(".steps .mention", has_text="eggs").hover()
    expect(page.locator(".lines .lit")).to_have_text("2 eggs")
    expect(page.locator(".flow .lit")).to_contain_text("2 eggs")
    expect(page.locator(".timeline")).to_contain_text("bake")
    expect(page.locator(".figures table")).to_contain_text("kcal")
    page.get_by_label("Servings").fill("18")
    page.keyboard.press("Enter")
    page.locator(".flow .ingredient", has_text="4 eggs").click()
    expect(page.get_by_role("region", name="Instead of egg")).to_be_visible()

    page.get_by_role("link", name="Paste").click()
    expect(box).to_have_value(draft)
    box.fill(draft + "}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("How it was read")).to_contain_text(re.compile("Could not be placed.*2 eggs"))
    page.get_by_role("link", name="Correct it").click()
    page.get_by_role("button", name="An ingredient").click()
    page.get_by_role("button", name="Read it again").click()
    expect(page.locator("button.ingredient")).to_have_text(["1 slice bread", "2 eggs"])

    page.get_by_role("link", name="Paste").click()
    box.fill("Odd\n\nIngredients\n1 zorblat\n\nMethod\nBoil the zorblat.")
    page.keyboard.press("Control+Enter")
    page.get_by_role("checkbox", name="no egg").check()
    expect(page.locator(".verdict")).to_contain_text("No swap can settle this")
    expect(page.get_by_role("button", name="Adapt")).to_have_count(0)


def test_sparql(page, client):
    editor, results = page.get_by_label("Query"), page.locator(".results")

    def run(query):
        editor.fill(query)
        page.keyboard.press("Control+Enter")

    page.goto(f"{client.base_url}#/sparql")
    expect(editor).to_contain_text("food:cheese")
    page.get_by_role("button", name="Run").click()
    expect(results).to_contain_text("Omelette")
    page.get_by_label("food:").fill("tahini")
    page.keyboard.press("Control+Enter")
    expect(results).to_contain_text("Hummus")

    run('SELECT ("=1+1" AS ?text) (-2 AS ?number) ("brûlée" AS ?é) {}')
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes() == '"text","number","é"\r\n"\'=1+1","-2","brûlée"\r\n'.encode("utf-8-sig")

    run("SELECT * { ?r a schema:Recipe } LIMT 1")
    expect(results).to_contain_text("line 1, column 33")
    expect(page.locator(".cm-lintRange-error")).to_have_text("LIMT")
    expect(page.get_by_role("table")).to_have_count(0)

    editor.fill("")
    page.keyboard.type("ASK { ?a cg:flowsI")
    page.get_by_role("option", name="cg:flowsInto").click()
    expect(editor).to_contain_text("?a cg:flowsInto")

    own = 'SELECT ?recipe { ?recipe schema:name "Omelette" }'
    for query, shown in [
        ("DROP ALL", "only reads"),
        ("DESCRIBE food:butter", "skos:prefLabel"),
        ("SELECT * { ?a cg:flowInto ?b }", "Did you mean cg:flowsInto?"),
        (own, "1 row"),
    ]:
        run(query)
        expect(results).to_contain_text(shown)
    page.get_by_role("link", name="omelette").click()
    page.get_by_role("link", name="As linked data").click()
    page.get_by_role("link", name="SPARQL", exact=True).click()
    expect(editor).to_have_text(own)
    page.get_by_label("Start from").select_option("recipes-with")
    expect(editor).to_contain_text("food:cheese")
    page.get_by_label("Start from").select_option("your own")
    expect(editor).to_have_text(own)


def test_hostile_text_stays_text_and_fits_a_phone(page, client):
    def is_sound():
        return fits_the_screen(page) and not page.locator("main :is(script, img, iframe, b, [onload])").count()

    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(str(client.base_url))
    expect(page.locator(".cards a").first).to_contain_text(MARKUP)
    assert is_sound()

    page.locator(".cards a").first.click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    page.get_by_role("checkbox", name="vegan").check()
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"1 conflict and \d+ foods? to check"))
    smallest = "svg => Math.min(...[...svg.querySelectorAll('text')].map(text => text.getBoundingClientRect().height))"
    assert page.locator(".flow svg").evaluate(smallest) >= 12
    expect(page.locator(".lines li", has=page.locator(".unknown"))).to_contain_text("zorblat")
    page.get_by_role("button", name="1 cup milk").click()
    expect(page.locator(".swaps li").first).to_be_visible()
    assert is_sound()

    page.get_by_role("button", name="Adapt the recipe").click()
    expect(page.locator(".adapted")).to_contain_text("zorblat")
    expect(page.locator(".lines li", has=page.locator(".unknown"))).to_contain_text("zorblat")
    assert is_sound()

    page.get_by_role("link", name="SPARQL").click()
    page.get_by_label("Query").fill(
        "SELECT * { ?r a schema:Recipe ; schema:name ?t BIND (<javascript:alert(6)> AS ?x) }"
    )
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("table")).to_contain_text(MARKUP)
    expect(page.get_by_role("link", name="javascript")).to_have_count(0)
    assert is_sound()

    page.goto(f"{client.base_url}#/recipe/<img src=x onerror=alert(7)>")
    expect(page.get_by_role("alert")).to_contain_text("No recipe")
    assert is_sound()
