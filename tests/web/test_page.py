"""The page, in a browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from kg import CookGraph
from tests.samples import FOODON
from tests.web.serving import MARKUP, RUNAWAY, TOKEN, ask, column

pytestmark = pytest.mark.slow

SOUP = """Leek Soup

Ingredients
2 leeks
1 tbsp buter
2 potatoes

Method
1. Fry the leeks in the butter.
2. Boil the potatoes.
3. Blend everything."""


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


def test_the_place_in_a_filtered_list_survives_back_and_reload(page, kitchen):
    page.goto(str(kitchen.base_url))
    page.get_by_role("searchbox").fill("boiled")
    page.get_by_role("checkbox", name="no nut").check()
    expect(page.get_by_role("status")).to_contain_text("240 recipes · verdicts for no nut")
    page.get_by_role("button", name="Show more").click()
    card = page.locator(".cards li").nth(110)
    expect(card).to_contain_text("clear")
    card.click()
    expect(page.locator(".verdict")).to_contain_text("No conflicts")
    for move in (page.go_back, page.reload):
        move()
        expect(card).to_be_in_viewport()
        expect(page.get_by_role("searchbox")).to_have_value("boiled")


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
    tips = writable.post("/api/adapt", json={"recipe": "Pound Cake", "avoid": ["milk"]}).json()["tips"]
    assert again["notes"][: len(tips)] == tips != []

    page.get_by_role("button", name="Save").click()
    page.get_by_label("token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".saved")).to_contain_text("Saved to the collection")

    page.get_by_role("button", name="Save").click()
    expect(page.locator(".saved")).to_contain_text("saved already")
    page.get_by_role("button", name="Not this").first.click()
    expect(page.locator(".saved")).to_contain_text("does not work")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("other swaps is saved already")
    page.get_by_role("button", name="Replace it").click()
    expect(page.get_by_role("status").first).to_contain_text("Replaced")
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

    page.get_by_role("link", name="Try an example").click()
    expect(box).to_have_value(re.compile("^Lemon"))
    page.get_by_role("button", name="Read the recipe").click()
    expect(page.get_by_role("heading", name="Lemon Drizzle Squares")).to_be_visible()
    page.locator(".steps .mention", has_text="eggs").hover()
    expect(page.locator(".lines .lit")).to_have_text("2 eggs")
    expect(page.locator(".flow .lit")).to_contain_text("2 eggs")
    expect(page.locator(".timeline")).to_contain_text("Bake for 25 minutes")
    expect(page.locator(".figures table")).to_contain_text("kcal")
    page.get_by_label("Servings").fill(" 18 ")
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
    editor, results = page.get_by_label("Query", exact=True), page.locator(".results")

    def run(query):
        editor.fill(query)
        page.keyboard.press("Control+Enter")

    page.goto(f"{client.base_url}#/sparql")
    expect(page.get_by_label("food:")).to_have_value("cheese")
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
        ("SELECT ?record { food:butter cg:usdaFood ?record }", re.compile("Butter.* usda:01001", re.I)),
        ("ASK { ?a cg:food ?b OPTIONAL { ?a cg:gramms ?c } }", re.compile(r"Did you mean cg:grams\?.*Yes")),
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
    expect(page.get_by_label("food:")).to_have_value("cheese")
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
    page.get_by_label("Query", exact=True).fill(
        "SELECT * { ?r a schema:Recipe ; schema:name ?t BIND (<javascript:alert(6)> AS ?x) }"
    )
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("table")).to_contain_text(MARKUP)
    expect(page.get_by_role("link", name="javascript")).to_have_count(0)
    assert is_sound()

    page.goto(f"{client.base_url}#/recipe/<img src=x onerror=alert(7)>")
    expect(page.get_by_role("alert")).to_contain_text("No recipe")
    assert is_sound()


def test_plain_words_and_the_fridge(page, kitchen):
    page.goto(str(kitchen.base_url))
    box, titles = page.get_by_role("searchbox"), page.locator(".cards a")
    box.fill("non-dairy aubergene with tofu under 60 minutes")
    expect(page.locator(".understood")).to_contain_text(re.compile("(?=.*milk)(?=.*aubergine)(?=.*60 minutes)"))
    expect(titles.first).to_contain_text("Tofu And Eggplant")
    expect(page.locator(".cards li").first).to_contain_text(re.compile(r"about \d+\smin"))
    box.fill("beef under 2 minutes")
    expect(page.locator(".warning")).to_contain_text("at most 2 minutes")
    box.fill("eggless tofu cake, low sodium")
    expect(page.locator(".understood")).to_contain_text(re.compile("(?=.*avoiding egg)(?=.*mg of sodium)"))
    expect(page.locator(".warning")).to_contain_text("These are the nearest")
    expect(titles.first).to_contain_text("Tofu")
    box.fill("")
    page.get_by_label("fridge").fill("shrimp, leeks, couscous, butter")
    page.keyboard.press("Enter")
    expect(titles.first).to_have_text("Shrimp And Leeks Salad")
    expect(page.locator(".stock").first).to_contain_text("You have it all")
    expect(page.locator(".stock").last).to_contain_text("Missing: ")


def test_a_size_in_metric_outlasts_the_panel(page, kitchen):
    open_recipe(page, kitchen, "Beef And Leeks Stew")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Serves4Takesabout \d.*Stated total"))
    butter = page.get_by_role("button", name=re.compile("^[0-9].* butter$"))
    butter.click()
    expect(page.locator(".swaps .evidence a").first).to_contain_text("And")
    page.get_by_label("Servings").fill("8")
    page.get_by_label("Units").select_option("metric")
    page.get_by_label("Servings").blur()
    beef = page.get_by_role("button", name=re.compile(r"^9\d\d g beef"))
    expect(beef).to_be_visible()
    expect(butter).to_have_attribute("aria-expanded", "true")
    page.go_back()
    expect(butter).to_have_attribute("aria-expanded", "false")
    expect(beef).to_be_visible()
    expect(page.get_by_label("Servings")).to_have_value("8")


def test_a_stored_flow_is_corrected_and_that_undone(page, kitchen, client):
    open_recipe(page, kitchen, "Pork And Cabbage Soup")
    before = page.locator(".flow").inner_html()
    page.locator(".flow .action[data-step='2'] .verb").first.click()
    panel = page.get_by_role("region", name="What step 3 acts on")
    expect(panel.locator("label:has(:checked)")).to_contain_text(["pork", "cabbage", "tablespoons"])
    for name, is_held in {"pork": False, "tablespoons": False, "barley": True}.items():
        panel.get_by_label(name).set_checked(is_held)
    panel.get_by_role("button", name="Apply").click()
    page.get_by_label("token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".steps li").nth(2)).to_contain_text("corrected")
    assert page.locator(".flow").inner_html() != before
    page.reload()
    page.get_by_role("button", name="Correct step 3").click()
    expect(panel.locator("label:has(:checked)")).to_have_text(["8 oz cabbage", "1 cup barley"])
    page.get_by_role("button", name="Undo the correction").click()
    expect(page.locator(".steps")).not_to_contain_text("corrected")
    assert kitchen.get("/api/corrections").json() == {"corrections": []}

    open_recipe(page, client, "Hummus")
    page.get_by_role("button", name="Correct step 1").click()
    expect(page.locator(".corrector")).to_contain_text("--writable")


def test_a_message_is_read_and_a_join_opens_its_step(page, client):
    page.goto(f"{client.base_url}#/paste")
    message = SOUP.replace("Leek Soup", "Hi Sam,\n\nLeek Soup\nServes 4, ready in 20 minutes")
    page.get_by_label("The recipe").fill(message)
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("Leek Soup")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"^Serves4Takes.*Stated total20\smin"))
    join = page.locator(".flow .edge").last
    join.evaluate("edge => edge.scrollIntoView({block: 'center'})")
    place = join.evaluate("""edge => {
        const { x, y } = edge.getPointAtLength(edge.getTotalLength() / 2).matrixTransform(edge.getScreenCTM());
        return { x, y };
    }""")
    page.mouse.click(place["x"] + 4, place["y"])
    expect(page.get_by_role("region", name="What step 3 acts on")).to_be_visible()

    page.get_by_role("link", name="Edit the text").click()
    page.get_by_label("The recipe").fill(SOUP)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".facts .estimate").first).to_have_css("font-style", "italic")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"^Servesabout \dTakesabout"))


def test_classes_have_labels_and_a_recipes_iri_page_is_short(page, writable, store):
    with CookGraph(store) as graph:
        graph.load_foodon(FOODON)
    page.goto(f"{writable.base_url}#/sparql?query=SELECT ?class {{ food:butter cg:linkedClass ?class }}")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("cell")).to_have_text(re.compile(r"butter.* obo:FOODON_\d+"))
    open_recipe(page, writable, "Pound Cake")
    page.get_by_role("link", name="As linked data").click()
    expect(page.get_by_text(re.compile(r"Its \d+ nodes"))).to_be_visible()
    assert page.evaluate("document.documentElement.scrollHeight") < 2500


def test_a_meal_is_planned_on_a_phone_and_printed(page, kitchen):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{kitchen.base_url}#/?words=tofu+spinach")
    for dish in ("Soup", "Salad"):
        page.get_by_role("button", name=f"On the menu: Tofu And Spinach {dish}").click()
    page.get_by_role("link", name="Menu").click()
    page.get_by_label("Serve at").fill("12:30")
    page.get_by_label("Units").select_option("metric")
    timeline, shopping = page.get_by_label("Timeline"), page.get_by_label("Shopping list")
    expect(timeline.locator("time").last).to_have_text(re.compile("12:(2.|30)"))
    expect(shopping.locator("label", has_text=" tofu ").filter(has_text=re.compile(r"^9\d\d g"))).to_have_count(1)
    ticks = shopping.get_by_label("g barley"), timeline.get_by_label("Boil the couscous")
    for tick in ticks:
        tick.check()
    page.reload()
    for tick in ticks:
        expect(tick).to_be_checked()
    expect(page.locator(".meal :checked")).to_have_count(2)
    assert fits_the_screen(page)

    page.get_by_role("checkbox", name="no gluten").check()
    expect(page.locator(".notices")).to_contain_text("for 1 cup barley")
    page.emulate_media(media="print")
    expect(shopping).to_be_visible()
    expect(timeline).to_be_visible()
    expect(page.locator("button:visible, select:visible")).to_have_count(0)


def test_corrections_outlast_an_edit_and_no_draft_is_lost(page, client):
    def read():
        page.keyboard.press("Control+Enter")
        expect(page.locator(".flow svg")).to_be_visible()

    box, lines = page.get_by_label("The recipe"), page.locator("button.ingredient")
    page.goto(f"{client.base_url}#/paste?example=1")
    box.fill(SOUP)
    read()
    page.get_by_role("link", name="Correct it").click()
    page.get_by_label("Ingredients").fill("2 leeks\n1 tbsp butter\n2 potatoes")
    read()
    page.get_by_role("button", name="Correct step 2").click()
    for name in ("leeks", "butter"):
        page.locator(".corrector").get_by_label(name).check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".steps")).to_contain_text("corrected")

    page.get_by_role("link", name="Edit the text").click()
    edited = SOUP.replace("2 leeks", "1 onion\n2 leeks").replace("potatoes.", "potatoes well.")
    box.fill(edited)
    read()
    expect(lines).to_have_text(["1 onion", "2 leeks", "1 tbsp butter", "2 potatoes"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    again = client.post("/api/parse", json={"text": download.value.path().read_text(encoding="utf-8")}).json()
    assert (again["corrections"], again["unread"]) == ([{"step": 1, "holds": [1, 2, 3]}], [])

    tab = page.context.new_page()
    tab.goto(f"{client.base_url}#/paste")
    expect(tab.get_by_label("The recipe")).to_be_empty()
    tab.get_by_role("link", name="Leek Soup").click()
    expect(tab.get_by_label("The recipe")).to_have_value(edited)
    tab.get_by_label("The recipe").fill(edited.replace("1 onion", "9 onions"))
    page.reload()
    expect(lines.first).to_have_text("1 onion")

    page.get_by_role("link", name="Paste").click()
    box.fill("Toast\n\nIngredients\n1 slice bread\n\nMethod\nToast the bread.")
    expect(page.get_by_label("Your other drafts").get_by_role("link")).to_contain_text(["9 onions", "1 onion"])
    read()
    expect(lines).to_have_text(["1 slice bread"])


def test_the_editor_loses_nothing(page, kitchen):
    editor, results = page.get_by_label("Query", exact=True), page.locator(".results")
    own = "# $food (food): what to find [default: leeks]\n"
    own += "SELECT ?title { ?r cg:hasIngredient/cg:food $food ; schema:name ?title }"
    page.add_init_script(f"localStorage.query ??= {json.dumps(json.dumps('ASK { ?from ?the ?last_release }'))}")
    page.goto(f"{kitchen.base_url}#/sparql")
    editor.fill(own)
    page.keyboard.type(" ORDER BY ?tit")
    expect(page.get_by_role("option", name="?title")).to_be_visible()
    page.keyboard.type("le")
    expect(page.get_by_role("option", name="?title")).to_be_hidden()
    page.keyboard.type("\nLIMIT 99")
    page.keyboard.press("Control+Enter")
    expect(results).to_contain_text("30 rows")
    page.get_by_label("food:").fill(" tofu ")
    page.keyboard.press("Control+Enter")
    expect(results).to_contain_text("40 rows")

    for name in ("similar-recipes", "what-happens-to"):
        page.get_by_label("Start from").select_option(name)
        page.get_by_role("button", name="Run").click()
        expect(results.get_by_role("status")).to_contain_text("row")
    editor.press("End")
    page.keyboard.type(" ")
    page.goto(f"{kitchen.base_url}#/sparql?query=ASK+%7B%7D")
    expect(editor).to_have_text("ASK {}")
    editor.press("End")
    page.keyboard.type(" ")
    page.reload()
    kept = ["Everything that happens", re.compile(r"\?title LIMIT 99$"), "last_release"]
    expect(page.get_by_label("Your other queries").get_by_role("link")).to_contain_text(kept)


def test_a_running_query_can_always_be_stopped(page, client):
    editor, stop = page.get_by_label("Query", exact=True), page.get_by_role("button", name="Stop")
    page.goto(f"{client.base_url}#/sparql")
    editor.fill(RUNAWAY)
    for leave in (stop, page.get_by_role("link", name="Feedback")):
        with page.expect_request("**/sparql"):
            editor.press("Control+Enter")
        page.keyboard.type(" ")
        with page.expect_event("requestfailed", lambda request: request.url.endswith("/sparql")):
            leave.click()


def test_a_query_that_timed_out_gets_its_hints(page, client):
    page.route("**/sparql", lambda route: route.fulfill(status=504, body="The query was stopped after 30 seconds."))
    page.goto(f"{client.base_url}#/sparql?query=SELECT * {{ ?a cg:flowInto ?b }}")
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".results")).to_contain_text(re.compile("Did you mean cg:flowsInto.*after 30 seconds"))
