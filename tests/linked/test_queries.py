"""Each query of the library, against the answer that plain Python finds in the flows."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from kg import InputError, NotFoundError
from kg.flow.routes import contents
from kg.lexicon.loading import Actions, Equipments
from kg.linked.library import library
from kg.store.identity import last_part
from kg.workspace.workspace import Workspace
from tests.samples import run

CHEESE = "http://purl.obolibrary.org/obo/FOODON_03000287"


class Oracle:
    """One method a query, which asserts its rows."""

    def __init__(self, graph, folder):
        self.graph, workspace = graph, Workspace(folder)
        self.flows = {stored.flow.recipe.title: stored.flow for stored in workspace.flows()}
        self.knowledge = workspace.knowledge
        self.actions, self.equipment = (workspace.lexicon.view(kinds) for kinds in (Actions, Equipments))
        self.uses = [(title, flow, each) for title, flow in self.flows.items() for each in flow.ingredients]
        self.best = cache(lambda title, node: graph.substitute(title, node, top=3).suggestions)

    def rows(self, name, columns, **parameters):
        found = [tuple(row[column] for column in columns.split()) for row in self.graph.query(name, parameters)]
        assert found
        short = [tuple(last_part(c) if str(c).startswith("https://w3id") else c for c in row) for row in found]
        return [row[0] if len(row) == 1 else row for row in short]

    def of(self, key):
        kinds = self.knowledge.foods.ancestors
        return [use for use in self.uses if key in {food.key for food in (use[2].food, *kinds(use[2].food))}]

    @staticmethod
    def after(flow, node):
        reached = {node}
        return [each for each in flow.actions if reached & set(each.inputs) and not reached.add(each.id)]

    def recipes_with(self):
        through_foodon = {title for title, _, each in self.uses if CHEESE in self.knowledge.classes(each.food)}
        assert set(self.rows("recipes-with", "title")) == {title for title, *_ in self.of("cheese")} | through_foodon

    def recipes_in_class(self):
        wanted = {title for title, _, each in self.uses if CHEESE in self.knowledge.classes(each.food)}
        wanted |= {title for title, *_ in self.of("cheese")}
        assert set(self.rows("recipes-in-class", "title")) == wanted >= {"Macaroni and Cheese"}

    def ingredients(self):
        flow = self.flows["Pound Cake"]
        wanted = [(each.food.key, each.amount, each.unit) for each in flow.ingredients]
        assert self.rows("ingredients", "food amount unit", recipe="pound cake") == wanted

    def what_happens_to(self):
        [(_, flow, egg)] = [use for use in self.of("egg") if use[0] == "Pound Cake"]
        wanted = [each.action for each in self.after(flow, egg.id)]
        assert self.rows("what-happens-to", "action", recipe="Pound Cake", food="eggs") == wanted

    def flow(self):
        edges = {
            row for row in self.rows("flow", "subject predicate object", recipe="Omelette") if "#label" not in row[1]
        }
        assert edges == {
            (node, each.action, each.id) for each in self.flows["Omelette"].actions for node in each.inputs
        }

    def timings(self):
        timed = [
            each
            for each in self.flows["Pound Cake"].actions
            if each.duration or each.temperature or each.until or each.minutes or each.celsius is not None
        ]
        assert self.rows("timings", "action duration", recipe="Pound Cake") == [(a.action, a.duration) for a in timed]

    def side_by_side(self):
        flow = self.flows["Pound Cake"]
        steps = {each.step for each in flow.actions} - {None}
        needed = {(each.step, later.step) for each in flow.actions for later in self.after(flow, each.id)}
        wanted = sorted((a + 1, b + 1) for a in steps for b in steps if a < b and (a, b) not in needed)
        assert self.rows("side-by-side", "step alongside", recipe="Pound Cake") == wanted

    def one_then_another(self):
        wanted = {
            title
            for title, flow in self.flows.items()
            for each in flow.actions
            if self.actions.is_a(each.action, "fry") and each.step is not None
            if any(self.actions.is_a(later.action, "bake") for later in self.after(flow, each.id))
        }
        assert set(self.rows("one-then-another", "title")) == wanted >= {"Eggplant Parmesan"}

    def no_oven(self):
        baked = {
            t
            for t, f in self.flows.items()
            for a in f.actions
            for k in ("bake", "broil")
            if self.actions.is_a(a.action, k)
        }
        assert set(self.rows("no-oven", "title")) == self.flows.keys() - baked - self.using("oven")

    def using(self, kind):
        return {
            title for title, flow in self.flows.items() for e in flow.equipment if self.equipment.is_a(e.kind, kind)
        }

    def recipes_using(self):
        assert set(self.rows("recipes-using", "title", equipment="frying pan")) == self.using("skillet")

    def free_of(self):
        wanted = {title for title, flow in self.flows.items() if self.graph.check(flow, "vegan").verdict == "clear"}
        assert set(self.rows("free-of", "title", avoid="vegan")) == wanted

    def one_swap_away(self):
        def is_clear(suggestion):
            return (
                self.graph.check({"ingredients": [food.name for food in suggestion.foods]}, "milk").verdict == "clear"
            )

        wanted = set()
        for title, flow in self.flows.items():
            checked = self.graph.check(flow, "milk").to_json()
            doubtful = [
                i for i, c in zip(flow.ingredients, checked["ingredients"], strict=True) if c["verdict"] != "clear"
            ]
            if len(doubtful) == 1 and all(
                each["verdict"] == "clear" for each in checked["in_steps"] + checked["in_notes"]
            ):
                wanted |= {(title, n) for n, each in enumerate(self.best(title, doubtful[0].id), 1) if is_clear(each)}
        assert set(self.rows("one-swap-away", "title rank", avoid="dairy")) == wanted

    def allergens_in(self):
        found = set(self.rows("allergens-in", "avoided food", recipe="Pound Cake"))
        assert {("egg", "egg"), ("milk", "milk"), ("gluten", "all_purpose_flour")} <= found
        assert not {avoided for avoided, _ in found} & {"fish", "peanut", "vegetarian"}

    def substitutes_by_action(self):
        wanted = Counter(
            (action, best.foods[0].key if len(best.foods) == 1 else best.name)
            for title, flow, each in self.of("butter")
            for action in {a.action for a in flow.actions if each.id in a.inputs}
            for best in self.best(title, each.id)[:1]
        )
        assert {row[:2]: row[2] for row in self.rows("substitutes-by-action", "action substitute uses")} == wanted

    def saved(self, title):
        flow = self.flows[title]
        ranked = ((i, n, each) for i in flow.ingredients for n, each in enumerate(self.best(title, i.id), 1))
        return {
            (flow.recipe.ingredients[i.line], n, each.foods[0].name if len(each.foods) == 1 else each.name)
            for i, n, each in ranked
        }

    def substitutes_in(self):
        assert set(self.rows("substitutes-in", "line rank substitute", recipe="Omelette")) == self.saved("Omelette")

    def substitutions(self):
        rows = self.rows("substitutions", "title line rank substitute substituteClass", limit="100000")
        assert {row[1:4] for row in rows if row[0] == "Omelette"} == self.saved("Omelette")
        foods = self.knowledge.foods
        assert all(row[4] == getattr(self.knowledge.link(foods.food(row[3])), "iri", None) for row in rows if row[4])
        assert sum(bool(row[4]) for row in rows) > len(rows) / 2

    def authors_swaps(self):
        wanted = Counter(food.key for *_, each in self.of("nut") for food in each.alternatives)
        assert dict(self.rows("authors-swaps", "instead lines", food="nut")) == wanted

    def firsts(self, key):
        return [(flow, each, a) for _, flow, each in self.of(key) for a in flow.actions if each.id in a.inputs]

    def actions_on(self):
        assert dict(self.rows("actions-on", "action times")) == Counter(a.action for *_, a in self.firsts("onion"))

    def goes_with(self):
        def joins_at(flow, ingredient):
            return next((a.id for a in self.after(flow, ingredient.id) if len(contents(flow)[a.id]) > 1), None)

        met = {
            (title, action, other.food.key)
            for title, flow, each in self.of("garlic")
            for other in flow.ingredients
            if (action := joins_at(flow, each)) == joins_at(flow, other) and other.food != each.food
        }
        assert "onion" in {food for *_, food in met}
        assert dict(self.rows("goes-with", "companion times", limit="999")) == Counter(m[2] for m in met)

    def common_foods(self):
        counts = Counter(each.food.key for *_, each in self.uses)
        assert (
            self.rows("common-foods", "food uses", limit="5") == sorted(counts.items(), key=lambda c: (-c[1], c[0]))[:5]
        )

    def unlinked(self):
        wanted = Counter(each.food.name for *_, each in self.uses if not self.knowledge.link(each.food))
        assert dict(self.rows("unlinked", "name uses")) == wanted

    def guessed_places(self):
        wanted = {(title, flow.recipe.ingredients[each.line]) for title, flow, each in self.uses if each.inferred}
        joins = ((title, flow, each) for title, flow in self.flows.items() for each in flow.actions)
        wanted |= {
            (t, flow.recipe.steps[a.step]) for t, flow, a in joins if a.confidence is not None and a.confidence < 0.7
        }
        assert set(self.rows("guessed-places", "title line")) == wanted

    def never_heated(self):
        found = set(self.rows("never-heated", "title"))
        assert "Chocolate Mousse" in found and not found & {"Omelette", "Pound Cake"}

    def ingredient_states(self):
        states = [
            state for line, state in self.rows("ingredient-states", "line state", recipe="Pound Cake") if "eggs" in line
        ]
        assert states.index("baked") < states.index("sliced")


@pytest.fixture(scope="module")
def oracle(cookbook, cookbook_store):
    return Oracle(cookbook, cookbook_store)


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        metafunc.parametrize("name", [name for name in library() if hasattr(Oracle, name.replace("-", "_"))])


def test_every_other_query_is_run_by_another_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].rglob("test_*.py"))
    assert [name for name in library() if f'"{name}"' not in tests] == []


def test_the_library(oracle, name):
    getattr(oracle, name.replace("-", "_"))()


@pytest.mark.parametrize("text", ['" } UNION { ?r ?p ?o } #', "\\u0022 }", "$other", "a\nb"])
def test_a_parameter_stays_a_value(cookbook, text):
    query = 'SELECT ?got ?kept WHERE { BIND ($text AS ?got) BIND ("$text" AS ?kept) } # $other'
    assert list(cookbook.query(query, {"text": text})) == [{"got": text, "kept": "$text"}]


def test_mistakes_get_the_nearest_names(cookbook):
    for query, parameters, nearest in [
        ("recipe-with", {}, "recipes-with"),
        ("recipes-with", {"fod": "egg"}, "food"),
        ("recipes-with", {"food": "cheeez"}, "cheese"),
        ("free-of", {"avoid": "vegn"}, "vegan"),
    ]:
        with pytest.raises(NotFoundError, match=f"Nearest: '{nearest}'"):
            cookbook.query(query, parameters)
    with pytest.raises(InputError, match="--param recipe="):
        cookbook.query("ingredients")
    with pytest.raises(InputError, match="only reads"):
        cookbook.query("PREFIX a: <a:> DROP ALL")


def test_own_prefixes_and_from_are_respected(cookbook):
    assert not list(cookbook.query("PREFIX schema: <http://example.org/> SELECT * { ?r a schema:Recipe }"))
    assert not list(cookbook.query("SELECT * FROM graph:user { ?r a schema:Recipe }"))
    assert list(cookbook.query("SELECT * { ?r a schema:Recipe FILTER (?r != 'from') } # from"))


def test_output_formats(cookbook_store):
    query = 'SELECT ?a ?b { BIND ("=1+1\\u001B[2J" AS ?a) BIND (-2 AS ?b) }'
    assert run(cookbook_store, "query", query, "--format", "csv").stdout.split() == ["a,b", "'=1+1\x1b[2J,-2"]
    assert json.loads(run(cookbook_store, "query", query, "--format", "json").stdout)["head"]["vars"] == ["a", "b"]
    assert "=1+1\ufffd[2J" in run(cookbook_store, "query", query).stdout
    assert "@prefix" in run(cookbook_store, "query", "flow", "--param", "recipe=Omelette").stdout
    assert "no-oven" in run(cookbook_store, "query").stdout
