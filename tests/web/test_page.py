"""The page, in Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.serving import MARKUP, TOKEN, ask, column

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 120_000

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on the PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CI must have Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog, a breach of the policy, or a request to another host."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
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

    page.keyboard.press("Escape")
    expect(swaps).to_be_hidden()
    expect(butter).to_be_focused()


def test_a_diet_shows_conflicts_and_the_adapted_recipe(page, writable):
    open_recipe(page, writable, "Pound Cake")
    tab_to(page, page.get_by_role("checkbox", name="no egg"))
    page.keyboard.press("Space")
    expect(page.locator(".verdict")).to_contain_text("1 conflict")
    expect(page.locator(".lines li", has=page.locator(".conflict"))).to_contain_text("eggs")
    expect(page.locator(".flow .conflict")).to_contain_text("eggs")

    page.get_by_role("button", name="Adapt the recipe").click()
    expect(page.get_by_role("heading", name="Adapted: 1 swap")).to_be_focused()
    expect(page.locator(".made del")).to_contain_text("eggs")
    expect(page.locator(".lines .new").first).to_be_visible()
    expect(page.locator(".lines")).not_to_contain_text("4 eggs")

    page.locator(".made").get_by_role("button", name="Works").click()
    page.get_by_label("token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".saved")).to_contain_text("works here")
    assert column(ask(writable, "SELECT ?food { ?swap cg:swappedOut ?food ; cg:accepted true }"))[0].endswith("/egg")

    page.get_by_role("button", name="Back to the original").click()
    page.get_by_role("checkbox", name="no egg").uncheck()
    expect(page.locator(".conflict")).to_have_count(0)


def test_a_pasted_recipe_beside_its_flow(page, client):
    page.goto(f"{client.base_url}#/paste")
    page.get_by_label("The recipe").fill("Hello.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("No recipe could be read")

    page.get_by_role("button", name="Try an example").click()
    page.get_by_role("button", name="Read the recipe").click()
    expect(page.get_by_role("heading", name="Lemon Drizzle Squares")).to_be_visible()
    steps, flow = page.locator(".steps").bounding_box(), page.locator(".flow").bounding_box()
    assert flow["x"] > steps["x"] + steps["width"]
    page.locator(".steps li", has_text="Bake").hover()
    expect(page.locator(".flow .pointed")).to_contain_text("bake")

    page.locator(".flow .ingredient", has_text="2 eggs").click()
    expect(page.get_by_role("region", name="Instead of egg").get_by_role("listitem")).to_have_count(4)
    expect(page.get_by_role("button", name="Works")).to_have_count(0)


def test_sparql_from_the_library(page, client):
    page.goto(f"{client.base_url}#/sparql")
    expect(page.get_by_label("Query")).to_have_value(re.compile("food:cheese"))
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("table")).to_contain_text("Omelette")

    page.get_by_label("Start from").select_option("ingredients")
    page.get_by_label("recipe:").fill("Hummus")
    page.keyboard.press("Enter")
    expect(page.get_by_role("table")).to_contain_text("tahini")

    page.get_by_label("Query").fill('SELECT ("=1+1" AS ?text) (-2 AS ?number) {}')
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("table")).to_contain_text("=1+1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_text().splitlines() == ['"text","number"', '"\'=1+1","-2"']

    for query, shown in [
        ("DROP ALL", "only reads"),
        ("ASK { food:butter a cg:Food }", "Yes."),
        ("DESCRIBE food:butter", "skos:prefLabel"),
        ('SELECT ?recipe { ?recipe schema:name "Omelette" }', "1 row"),
    ]:
        page.get_by_label("Query").fill(query)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".results")).to_contain_text(shown)
    page.get_by_role("link", name="omelette").click()
    expect(page.get_by_role("heading", name="Omelette")).to_be_visible()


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
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"1 conflict and \d foods? to check"))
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
