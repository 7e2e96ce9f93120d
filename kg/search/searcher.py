"""Answering a search: read, match, filter, rank, and judge one page."""

from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from kg.core.batches import batched
from kg.core.errors import InputError
from kg.core.progress import silent
from kg.diets.avoid import Avoid
from kg.linked import terms
from kg.search.index import SearchIndex
from kg.search.matching import WordMatches, match_words, with_action, with_foods
from kg.search.phrasing import Phrasing
from kg.search.request import LEVELS, SearchHit, SearchRequest, SearchResults
from kg.search.suitability import Suitability
from kg.vocabulary import ACTION
from kg.workspace.household import asked_or_saved
from kg.workspace.source_files import SourceFiles

if TYPE_CHECKING:
    from kg.search.stock import Shortfall

_NEAREST = 20
"""How many recipes stand in when none has every word."""


class SearchRun:
    """One search."""

    def __init__(self, index: SearchIndex, request: SearchRequest) -> None:
        self._index, self._request, self._phrasing = index, request, Phrasing(index, request.words)
        self._bounds = [*request.bounds, *self._phrasing.bounds]
        self._by_words, self._by_filters = match_words(index, self._phrasing.words), dict(self._named_filters())
        asked = [*request.avoid, *self._phrasing.avoid]
        self._avoid = asked_or_saved(index.workspace, asked) if asked or request.worst or request.have else Avoid()
        self._shortfalls: dict[str, Shortfall] = {}
        self._notes: list[str] = []
        self._is_approximate = False

    def results(self) -> SearchResults:
        """Return one page of the recipes that pass every filter, the closest matches first and then by title."""
        request, avoid, found = self._request, self._avoid, self._filtered(self._ranked())
        allowed = LEVELS[: LEVELS.index(request.worst or ("clear" if request.avoid else "unknown")) + 1]
        verdicts = Suitability(self._index, avoid, found, self._changed() if avoid else set())

        def suitable(recipes: list[str]) -> Iterator[str]:
            for batch in batched(recipes, 50):
                verdicts.judge(batch)
                yield from (recipe for recipe in batch if verdicts.level(recipe) in allowed)

        likely = [recipe for recipe in found if verdicts.level(recipe) in allowed]
        if self._is_approximate:
            found = likely = list(islice(suitable(likely), _NEAREST))
        elif avoid and not request.worst:  # Among equal matches, what is clear comes first.
            likely.sort(key=lambda recipe: (self._distance(recipe), verdicts.level(recipe) != "clear"))
        if request.have:
            from kg.search.stock import Stock  # It loads the swap rules.

            lacks = self._shortfalls = Stock(self._index, request.have, avoid).shortfalls(likely)
            likely.sort(key=lambda recipe: (len(lacks[recipe].missing), -lacks[recipe].used, len(lacks[recipe].swaps)))
        end = None if request.limit is None else request.offset + request.limit
        page = list(islice(suitable(likely), request.offset, end))
        left = [recipe for recipe in likely if verdicts.level(recipe) in allowed]
        if found and not left:
            self._notes.append(f"None of the {len(found):,} found is known to suit: {', '.join(avoid.names)}.")
        return SearchResults(
            total=len(left),
            total_is_exact=allowed == LEVELS or verdicts.unjudged.isdisjoint(left),
            unsuitable=len(found) - len(left),
            avoid=avoid.names,
            recipes=tuple(self._hit(recipe, verdicts) for recipe in page),
            understood=tuple(self._phrasing.understood),
            is_approximate=self._is_approximate,
            notes=tuple(self._notes),
        )

    def _named_filters(self) -> Iterator[tuple[str, WordMatches]]:
        index, workspace, request = self._index, self._index.workspace, self._request
        for name in request.foods:
            yield f"the food {name}", with_foods(index, index.kinds_of(terms.food(workspace, name)))
        for name in request.classes:
            yield f"the class {name}", with_foods(index, index.foods_under(terms.foodon_class(workspace, name)))
        for name in request.techniques:
            yield f"the technique {name}", with_action(index, ACTION(terms.action(workspace, name).value))

    def _ranked(self) -> list[str]:
        titles, matches, phrasing = self._index.catalogue.titles, self._by_words, self._phrasing
        if not matches and not phrasing.named:
            signs = "" if phrasing.understood else self._request.words.strip()
            return [recipe for recipe, title in titles.items() if signs in title]
        common = set.intersection(*map(set, matches)) if matches else set()
        if common or phrasing.named or not titles:
            return sorted(filter(common.union(phrasing.named).__contains__, titles), key=self._distance)
        words = " ".join(phrasing.words)
        if phrasing.has_unread_denial:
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

    def _hit(self, recipe: str, verdicts: Suitability) -> SearchHit:
        index, shortfall = self._index, self._shortfalls.get(recipe)
        matches = (each.get(recipe) for each in (*self._by_words, *self._by_filters.values()))
        names = ("kcal", *(bound.figure for bound in self._bounds if bound.figure != "minutes"))
        return SearchHit(
            id=recipe,
            title=index.catalogue.titles[recipe],
            iri=index.workspace.iri(recipe).value,
            source_id=index.catalogue.source_ids[recipe] or None,
            matched=tuple(dict.fromkeys(match.through for match in matches if match and match.through)),
            verdict=verdicts.level(recipe) if self._avoid else None,
            minutes=index.figures("minutes").get(recipe),
            per_serving={n: round(index.figures(n)[recipe], 1) for n in names if recipe in index.figures(n)},
            serves_estimated=recipe in index.estimated_servings,
            missing=shortfall.missing if shortfall else None,
            swaps=shortfall.swaps if shortfall else {},
        )
