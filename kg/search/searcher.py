"""Answering a search: match, filter, rank, and judge one page."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

from kg.core.batches import batched
from kg.core.errors import InputError
from kg.diets.avoid import Avoid
from kg.diets.verdicts import Level
from kg.linked import terms
from kg.search.index import SearchIndex
from kg.search.matching import WordMatches, match_words, split_diets, with_action, with_foods
from kg.search.request import LEVELS, SearchHit, SearchRequest, SearchResults
from kg.search.suitability import Suitability
from kg.vocabulary import ACTION
from kg.workspace.household import asked_or_saved
from kg.workspace.source_files import SourceFiles
from kg.workspace.workspace import Workspace

MOST_WORDS = 40


class RecipeSearcher:
    """Searches one state of a store, and keeps what it has read for the next search."""

    def __init__(self, workspace: Workspace) -> None:
        self._index = SearchIndex(workspace)
        self._suitability = lru_cache(8)(partial(Suitability, self._index))

    def search(self, request: SearchRequest) -> SearchResults:
        """Return one page of the recipes that pass every filter, the closest matches first and then by title."""
        workspace = self._index.workspace
        words, typed_diets = split_diets(self._index, request.words) if request.words.strip() else ([], [])
        if len(words) > MOST_WORDS:
            raise InputError(f"A search takes at most {MOST_WORDS} words.")
        by_words, by_filters = match_words(self._index, words), list(self._by_filters(request))
        ranked = self._ranked(request.words, by_words, has_words=bool(words or typed_diets))
        found = self._within_bounds([each for each in ranked if all(each in one for one in by_filters)], request)
        matches = [*by_words, *by_filters]
        asked = (*request.avoid, *typed_diets)
        avoid = asked_or_saved(workspace, asked) if asked or request.worst else Avoid()
        end = None if request.limit is None else request.offset + request.limit
        if not avoid:
            hits = tuple(self._hit(recipe, None, matches, request) for recipe in found[request.offset : end])
            return SearchResults(total=len(found), total_is_exact=True, unsuitable=0, avoid=(), recipes=hits)

        suitability = self._suitability(avoid)
        allowed = LEVELS[: LEVELS.index(request.worst or ("clear" if request.avoid else "unknown")) + 1]
        changed = {recipe for recipe, state in SourceFiles(workspace).out_of_date().items() if state == "changed"}
        likely = [recipe for recipe in found if suitability.at_best(recipe) in allowed]
        likely = likely if "unknown" in allowed else [recipe for recipe in likely if recipe not in changed]
        judged = islice(_suitable(suitability, likely, allowed), request.offset, end)
        page = [(recipe, "unknown" if recipe in changed and level == "clear" else level) for recipe, level in judged]
        left = [recipe for recipe in likely if suitability.at_best(recipe) in allowed]
        return SearchResults(
            total=len(left),
            total_is_exact=allowed == LEVELS or all(map(suitability.is_settled, left)),
            unsuitable=len(found) - len(left),
            avoid=avoid.names,
            recipes=tuple(self._hit(recipe, verdict, matches, request) for recipe, verdict in page),
        )

    def _by_filters(self, request: SearchRequest) -> Iterator[WordMatches]:
        index, workspace = self._index, self._index.workspace
        for name in request.foods:
            yield with_foods(index, index.kinds_of(terms.food(workspace, name)))
        for name in request.classes:
            yield with_foods(index, index.foods_under(terms.foodon_class(workspace, name)))
        for name in request.techniques:
            yield with_action(index, ACTION(terms.action(workspace, name).value))

    def _ranked(self, text: str, matches: list[WordMatches], *, has_words: bool) -> list[str]:
        catalogue = self._index.catalogue
        if not has_words:
            return [entry.id for entry in catalogue.search(text)]
        common = set(catalogue.entries).intersection(*matches)
        by_title = [recipe for recipe in catalogue.entries if recipe in common]
        by_closeness = sorted(by_title, key=lambda recipe: sum(each[recipe].closeness for each in matches))
        return list(dict.fromkeys([*catalogue.with_id(text), *by_closeness]))

    def _within_bounds(self, recipes: list[str], request: SearchRequest) -> list[str]:
        """Keep the recipes whose figures are known to be within the bounds."""
        index = self._index
        bounds = [
            *([] if request.max_minutes is None else [(index.minutes, 0.0, request.max_minutes)]),
            *((index.per_serving(name), 0.0, most) for name, most in request.at_most.items()),
            *((index.per_serving(name), least, math.inf) for name, least in request.at_least.items()),
        ]
        for figures, least, most in bounds:
            recipes = [recipe for recipe in recipes if least <= figures.get(recipe, math.nan) <= most]
        return recipes

    def _hit(self, recipe: str, verdict: Level | None, matches: list[WordMatches], request: SearchRequest) -> SearchHit:
        index, entry = self._index, self._index.catalogue.entries[recipe]
        through = (match.through for each in matches if (match := each.get(recipe)) and match.through)
        amounts = {name: index.per_serving(name).get(recipe) for name in ("kcal", *request.at_most, *request.at_least)}
        return SearchHit(
            id=entry.id,
            title=entry.title,
            iri=entry.iri,
            source_id=entry.source_id,
            matched=tuple(dict.fromkeys(through)),
            verdict=verdict,
            minutes=index.minutes.get(recipe),
            per_serving={name: round(amount, 1) for name, amount in amounts.items() if amount is not None},
        )


def _suitable(suitability: Suitability, recipes: list[str], allowed: Sequence[Level]) -> Iterator[tuple[str, Level]]:
    for batch in batched(recipes, 20):
        yield from (pair for pair in zip(batch, suitability.verdicts(batch), strict=True) if pair[1] in allowed)
