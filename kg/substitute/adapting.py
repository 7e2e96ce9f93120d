"""Adapting a whole recipe to what someone avoids."""

from collections.abc import Iterator
from dataclasses import replace

from kg.core.flow import IMPLIED_ACTION, Action, Flow, Ingredient
from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.diets.verdicts import REMINDER
from kg.store.flow_writer import flow_to_rdf
from kg.store.identity import identify
from kg.store.iris import node_iri
from kg.substitute.amounts import amounts
from kg.substitute.answers import Adaptation, Substitutes, Unsolved
from kg.substitute.options import TRUST, VOUCHED
from kg.substitute.ranking import Asking
from kg.substitute.rewriting import Replacement, rewritten
from kg.substitute.rules import SwapRules
from kg.vocabulary import CG, SKOS
from kg.workspace.writer import Writer


class Adapter:
    """Swaps what conflicts, where a substitute is better than a guess, and names all that is left."""

    def __init__(self, asking: Asking, flow: Flow, stored_id: str | None) -> None:
        self._asking, self._flow, self._stored_id = asking, flow, stored_id
        ranker = asking.ranker
        self._avoid, self._diets, self._knowledge = ranker.avoid, ranker.diets, ranker.knowledge
        self._swaps: list[Substitutes] = []
        replacements = [*self._for_lines(), *self._for_steps()]
        variant, self._origins = rewritten(flow, replacements, self._knowledge.lexicon)
        self._changed = bool(replacements)
        self._variant = replace(variant, recipe=self._renamed(variant.recipe)) if replacements else flow

    def adaptation(self) -> Adaptation:
        """What is unsolved comes from checking the variant, so nothing that was passed over goes unsaid."""
        check = self._diets.check(self._variant, self._avoid)
        unsolved = tuple(
            Unsolved(each.text, each.verdict, each.why)
            for each in (*check.ingredients, *check.in_steps, *check.in_notes)
            if each.verdict != "clear"
        )
        notes = ["The recipe needs no change."] * (not unsolved and not self._changed)
        return Adaptation(flow=self._variant, swaps=tuple(self._swaps), unsolved=unsolved, notes=(*notes, REMINDER))

    def save(self, writer: Writer) -> str | None:
        """Store the variant beside its original, and return its id; None if nothing was changed."""
        if not self._changed or self._stored_id is None:
            return None
        workspace = writer.workspace
        identity = identify(self._variant.recipe, "variant")
        original = workspace.iri(self._stored_id)
        origins = [("", original.value), *((new, node_iri(original, old).value) for new, old in self._origins.items())]
        writer.put_recipes([flow_to_rdf(self._variant, identity, workspace.base, given=True, origins=origins)])
        return identity.id

    def _for_lines(self) -> Iterator[Replacement]:
        ranker = self._asking.ranker
        for ingredient in self._flow.ingredients:
            verdict = self._diets.ingredient_verdict(ingredient, self._avoid).verdict
            if verdict == "clear":
                continue
            if not ranker.is_clear([ingredient.food]):
                yield from self._swapped(self._flow, ingredient, ingredient, verdict == "conflict")
            elif ranker.is_clear(ingredient.also_names):
                # "Oil or butter": only the choice has to go.
                yield Replacement(ingredient.food, ingredient.food.name, (ingredient.food,), (None,), ingredient)

    def _for_steps(self) -> Iterator[Replacement]:
        for food in self._flow.unlisted:
            verdict = self._diets.food_verdict(food, self._avoid).verdict
            if verdict != "clear":
                flow = _beside_the_others(food, self._flow)
                yield from self._swapped(flow, flow.ingredients[-1], None, verdict == "conflict")

    def _swapped(
        self, flow: Flow, ingredient: Ingredient, listed: Ingredient | None, must: bool
    ) -> Iterator[Replacement]:
        """A food that may well be fine is swapped only for a sure form of itself, such as vegan chocolate."""
        answer, lexicon = self._asking.answer(flow, ingredient, self._stored_id), self._knowledge.lexicon
        good = [each for each in answer.suggestions if each.confidence != "low"]
        good = good if must else [each for each in good if self._is_form_of(each.foods, ingredient.food)]
        if not good:
            return
        matches = lexicon.view(SwapRules).matches(flow, ingredient)
        fitting = {match.rule.foods for match in matches if match.fit in TRUST}
        # Nobody picks from a list here, so what a rule, the recipe or the user vouches for goes before the rest.
        chosen = next((each for each in good if each.foods in fitting or each.score > VOUCHED), good[0])
        others = (each for each in answer.suggestions if each is not chosen)
        self._swaps.append(replace(answer, suggestions=(chosen, *others), notes=()))
        rule = next((match.rule for match in matches if chosen.amount and match.rule.foods == chosen.foods), None)
        measures = amounts(rule, ingredient, lexicon) if rule else (None,) * len(chosen.foods)
        yield Replacement(ingredient.food, chosen.name, chosen.foods, measures, listed)

    def _is_form_of(self, parts: tuple[Food, ...], food: Food) -> bool:
        foods = self._knowledge.foods
        return len(parts) == 1 and (food in foods.ancestors(parts[0]) or foods.base(food).name in parts[0].name)

    def _renamed(self, recipe: Recipe) -> Recipe:
        diets = {entry.value(SKOS.prefLabel) for entry in self._knowledge.lexicon.of_type(CG.Diet)}
        names = sorted(self._avoid.names)
        label = ", ".join(name if name in diets else f"no {name}" for name in names)
        variant_id = f"{self._stored_id} {label}" if self._stored_id else None
        title = f"{recipe.title or 'Recipe'} ({label})"
        return Recipe(
            ingredients=recipe.ingredients, steps=recipe.steps, title=title, id=variant_id, servings=recipe.servings
        )


def _beside_the_others(food: Food, flow: Flow) -> Flow:
    """A flow without steps that lists one more food, so that it can be asked about."""
    added = Ingredient(id=f"i{len(flow.ingredients)}", line=len(flow.recipe.ingredients), food=food)
    ingredients = (*flow.ingredients, added)
    return Flow(
        recipe=replace(flow.recipe, ingredients=(*flow.recipe.ingredients, food.name), steps=(), marks=()),
        ingredients=ingredients,
        equipment=(),
        actions=(Action(id="a0", action=IMPLIED_ACTION, inputs=tuple(each.id for each in ingredients)),),
    )
