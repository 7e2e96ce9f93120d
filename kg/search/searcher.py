"""Answering a search: read, match, filter, rank, and judge one page."""

import math
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import islice

from kg.core import InputError, NotFoundError, silent
from kg.diets.avoid import Avoid, DietNames, resolve
from kg.diets.rdf import evidence_clues
from kg.diets.verdicts import Level
from kg.linked import terms
from kg.search.index import SearchIndex
from kg.search.matching import match_words, with_action, with_foods
from kg.search.request import PHRASES, Bound, Phrasing, SearchHit, SearchResults, Shortfall
from kg.vocabulary import ACTION, DIET, FOOD
from kg.workspace.household import asked_or_saved
from kg.workspace.source_files import SourceFiles

Names = list[str]
_LEVELS = ("clear", "unknown", "conflict")
_NEAREST = 20
"""How many recipes stand in when none has every word."""


class SearchRun:
    """One search, with the arguments of `CookGraph.search`."""

    def __init__(
        self, index: SearchIndex, words: str, bounds: list[Bound], foods: Names, classes: Names, techniques: Names
    ) -> None:
        self._index, self._text, self._phrasing, workspace = index, words, Phrasing(index, words), index.workspace
        self._bounds = [*bounds, *self._phrasing.bounds]
        self._by_words = match_words(index, self._phrasing.words)
        kinds = {f"the food {name}": index.kinds_of(terms.food(workspace, name)) for name in foods}
        kinds |= {f"the class {name}": index.foods_under(terms.foodon_class(workspace, name)) for name in classes}
        actions = {f"the technique {name}": ACTION(terms.action(workspace, name).value) for name in techniques}
        self._by_filters = {name: with_foods(index, iris) for name, iris in kinds.items()}
        self._by_filters |= {name: with_action(index, key) for name, key in actions.items()}
        self._notes: list[str] = []
        self._is_approximate = False

    def results(self, have: Names, asked: Names, worst: Level | None, limit: int | None, offset: int) -> SearchResults:
        """Return one page of the recipes that pass every filter, the closest matches first and then by title."""
        if worst not in (None, *_LEVELS):
            raise NotFoundError.among("verdict", str(worst), _LEVELS, f"The verdicts are {', '.join(_LEVELS)}.")
        for number in (limit or 0, offset, *(bound.amount for bound in self._bounds)):
            if not 0 <= number < math.inf:
                raise InputError(f"A search's bounds must be numbers of 0 or more, not {number}.")
        avoid = asked_or_saved(self._index.workspace, [*asked, *self._phrasing.avoid])
        found = self._filtered(self._ranked())
        usual = "clear" if asked else "unknown" if self._phrasing.avoid or have else "conflict"
        allowed = _LEVELS[: _LEVELS.index(worst or usual) + 1]
        verdicts = _Suitability(self._index, avoid, allowed, found, self._changed() if avoid else set())
        likely, lacks = verdicts.allowed(found), {}
        if self._is_approximate:
            found = likely = list(islice(verdicts.surely_allowed(likely), _NEAREST))
        elif avoid and not worst and usual == "unknown":  # Among equal matches, what is clear comes first.
            likely.sort(key=lambda recipe: (self._distance(recipe), verdicts.level(recipe) != "clear"))
        if have:
            from kg.search.stock import Stock  # It loads the swap rules.

            lacks = Stock(self._index, have, avoid).shortfalls(likely)
            likely.sort(key=lambda recipe: (len(lacks[recipe].missing), -lacks[recipe].used, len(lacks[recipe].swaps)))
        page = list(islice(verdicts.surely_allowed(likely), offset, None if limit is None else offset + limit))
        left = verdicts.allowed(likely)
        if found and not left:
            self._notes.append(f"None of the {len(found):,} found is known to suit: {', '.join(avoid.names)}.")
        return SearchResults(
            total=len(left),
            total_is_exact=allowed == _LEVELS or verdicts.unjudged.isdisjoint(left),
            unsuitable=len(found) - len(left),
            avoid=avoid.names,
            recipes=tuple(self._hit(each, verdicts.level(each) if avoid else None, lacks.get(each)) for each in page),
            understood=tuple(self._phrasing.understood),
            is_approximate=self._is_approximate,
            notes=tuple(self._notes),
        )

    def _ranked(self) -> list[str]:
        titles, matches, phrasing = self._index.catalogue.titles, self._by_words, self._phrasing
        if not matches and not phrasing.named:
            signs = "" if phrasing.understood else self._text.strip()
            return [recipe for recipe, title in titles.items() if signs in title]
        common = set.intersection(*map(set, matches)) if matches else set()
        if common or phrasing.named or not titles:
            return sorted(filter(common.union(phrasing.named).__contains__, titles), key=self._distance)
        words = " ".join(phrasing.words)
        if set(phrasing.words) & set(PHRASES["denials"]):  # Then no word may be dropped.
            self._notes.append(f"No title has {words!r}, and what that rules out is no food or diet that is known.")
            return []
        held = Counter(recipe for each in matches for recipe in each)
        nearest = sorted(self._nearest(words) or sorted(held), key=lambda recipe: -held[recipe])
        self._is_approximate = bool(nearest)
        self._notes.append(f"No recipe has every word of {words!r}." + " These are the nearest." * bool(nearest))
        return nearest

    def _distance(self, recipe: str) -> int:
        return -1 if recipe in self._phrasing.named else sum([each[recipe].closeness for each in self._by_words])

    def _nearest(self, words: str) -> list[str]:
        """Rank all recipes by the flow model; none if it knows none of the words."""
        from kg.similar.search import RecipeSearch  # It loads NumPy and the model.
        from kg.substitute.model import model_in_use

        workspace, count = self._index.workspace, len(self._index.catalogue.titles)
        search = RecipeSearch(workspace, model_in_use(workspace.folder), count, Avoid(), lambda ids: (), silent)
        with suppress(InputError):
            return [each.id for each in search.near_text(words).similar]
        return []

    def _filtered(self, recipes: list[str]) -> list[str]:
        """Keep the recipes that pass every filter, and note the one that leaves none."""
        filters: dict[str, Container[str]] = dict(self._by_filters)
        filters |= {str(bound): bound.passing(self._index.figures(bound.figure)) for bound in self._bounds}
        for name, passing in filters.items():
            before, recipes = recipes, [recipe for recipe in recipes if recipe in passing]
            if before and not recipes:
                self._notes.append(f"None of the {len(before):,} found is known to pass this filter: {name}.")
        return recipes

    def _changed(self) -> set[str]:
        """Return the recipes whose files have changed since they were stored, and note those that are gone."""
        states = SourceFiles(self._index.workspace).out_of_date()
        notes = {
            "changed": "Not clear until their changed files are ingested again",
            "gone": "Judged as they were stored, since their files no longer have them",
        }
        self._notes += (f"{notes[state]}: {count:,}." for state, count in sorted(Counter(states.values()).items()))
        return {recipe for recipe, state in states.items() if state == "changed"}

    def _hit(self, recipe: str, verdict: Level | None, shortfall: Shortfall | None) -> SearchHit:
        index, matches = self._index, (each.get(recipe) for each in (*self._by_words, *self._by_filters.values()))
        names = ("kcal", *(bound.figure for bound in self._bounds if bound.figure != "minutes"))
        return SearchHit(
            id=recipe,
            title=index.catalogue.titles[recipe],
            iri=index.workspace.iri(recipe).value,
            source_id=index.catalogue.source_ids[recipe] or None,
            matched=tuple(dict.fromkeys(match.through for match in matches if match and match.through)),
            verdict=verdict,
            minutes=index.figures("minutes").get(recipe),
            per_serving={n: round(index.figures(n)[recipe], 1) for n in names if recipe in index.figures(n)},
            serves_estimated=recipe in index.estimated_servings,
            missing=shortfall.missing if shortfall else None,
            swaps=shortfall.swaps if shortfall else {},
        )


class _Suitability:
    """Reads the stored verdicts for allergens and diets. A single food or class is judged on request, by recipe."""

    def __init__(
        self, index: SearchIndex, avoid: Avoid, levels: Container[str], found: list[str], changed: set[str]
    ) -> None:
        self._index, self._levels, self._conflicting, self._doubtful = index, levels, set[str](), changed
        knowledge, key_of = index.workspace.knowledge, index.workspace.lexicon.view(DietNames).key_of
        for key in filter(None, map(key_of, avoid.names)):
            self._conflicting |= index.with_verdict("conflictSet", DIET[key])
            self._doubtful |= set(found) - index.with_verdict("clearSet", DIET[key])
        self._others = resolve((name for name in avoid.names if not key_of(name)), knowledge)
        self._of_marks: dict[str, Level] = {}
        self.unjudged: set[str] = set()
        """The recipes whose `level` may yet get worse."""
        if self._others:
            kinds = (iri for c in self._others.concerns if c.kind == "food" for iri in index.kinds_of(FOOD[c.key]))
            sure = {key for key in map(FOOD, kinds) if self._of_mark(key) == "conflict"}
            self._conflicting.update(each for each in found if not sure.isdisjoint(self._marks(each)))
            self.unjudged = set(found) - self._conflicting

    def level(self, recipe: str) -> Level:
        """Return the verdict that `check` gives; for one that is `unjudged`, the best that it can be."""
        return "conflict" if recipe in self._conflicting else "unknown" if recipe in self._doubtful else "clear"

    def allowed(self, recipes: list[str]) -> list[str]:
        """Return the recipes whose `level` is good enough so far."""
        return [recipe for recipe in recipes if self.level(recipe) in self._levels]

    def surely_allowed(self, recipes: list[str]) -> Iterator[str]:
        """Yield those that are still allowed once they are judged, which is done one at a time."""
        for recipe in recipes:
            if recipe in self.unjudged:
                self.unjudged.remove(recipe)
                # One food can rule a recipe out, so those come first that cost least: the judged, then the lexicon's.
                for mark in sorted(self._marks(recipe), key=lambda mark: (mark not in self._of_marks, "=" in mark)):
                    if (level := self._of_mark(mark)) != "clear":
                        (self._conflicting if level == "conflict" else self._doubtful).add(recipe)
                        if level not in self._levels:
                            break
            if self.level(recipe) in self._levels:
                yield recipe

    def _marks(self, recipe: str) -> list[str]:
        return self._index.evidence.get(recipe, "?").split("|")

    def _of_mark(self, mark: str) -> Level:
        if mark not in self._of_marks:
            clues = evidence_clues(mark, self._index.workspace.knowledge)
            self._of_marks[mark] = self._index.diets.verdict(clues, "", self._others).verdict
        return self._of_marks[mark]
