"""Answering a search: read, match, filter, rank, and judge one page."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

from kg.core.batches import batched
from kg.core.errors import InputError
from kg.core.progress import silent
from kg.diets.avoid import Avoid
from kg.diets.verdicts import Level
from kg.linked import terms
from kg.search.index import SearchIndex
from kg.search.matching import WordMatches, match_words, with_action, with_foods
from kg.search.phrasing import Phrasing, bound_words, read_phrasing
from kg.search.request import LEVELS, SearchHit, SearchRequest, SearchResults
from kg.search.stock import Shortfall, Stock
from kg.search.suitability import Suitability
from kg.vocabulary import ACTION
from kg.workspace.household import asked_or_saved
from kg.workspace.source_files import SourceFiles
from kg.workspace.workspace import Workspace

MOST_WORDS = 40
_NEAREST = 20
"""How many recipes stand in when none has every word."""


class RecipeSearcher:
    """Searches one state of a store, and keeps what it has read for the next search."""

    def __init__(self, workspace: Workspace) -> None:
        self._index = SearchIndex(workspace)
        self._suitability = lru_cache(8)(partial(Suitability, self._index))

    def search(self, request: SearchRequest) -> SearchResults:
        """Return one page of the recipes that pass every filter, the closest matches first and then by title."""
        if len(request.words.split()) > MOST_WORDS:
            raise InputError(f"A search takes at most {MOST_WORDS} words.")
        phrasing = read_phrasing(self._index, request.words) if request.words.strip() else Phrasing()
        run = _SearchRun(self._index, _with_bounds(request, phrasing), phrasing)
        asked = (*request.avoid, *phrasing.avoid)
        avoid = asked_or_saved(self._index.workspace, asked) if asked or request.worst or request.have else Avoid()
        return run.results(avoid, self._suitability(avoid) if avoid else None)


def _with_bounds(request: SearchRequest, phrasing: Phrasing) -> SearchRequest:
    """Add the bounds in a search's words to its filters. Where both bound one thing, the tighter holds."""

    def tighter(pick: Callable[[float, float], float], *bounds: Mapping[str, float]) -> dict[str, float]:
        return {name: pick(each[name], bounds[0].get(name, each[name])) for each in bounds for name in each}

    times = [each for each in (request.max_minutes, phrasing.max_minutes) if each is not None]
    return replace(
        request,
        max_minutes=min(times, default=None),
        at_most=tighter(min, request.at_most, phrasing.at_most),
        at_least=tighter(max, request.at_least, phrasing.at_least),
    )


class _SearchRun:
    """One search."""

    def __init__(self, index: SearchIndex, request: SearchRequest, phrasing: Phrasing) -> None:
        self._index, self._request, self._phrasing = index, request, phrasing
        self._by_words, self._by_filters = match_words(index, phrasing.words), dict(self._named_filters())
        self._shortfalls: dict[str, Shortfall] = {}
        self._notes: list[str] = []
        self._is_approximate = False

    def results(self, avoid: Avoid, suitability: Suitability | None) -> SearchResults:
        request, found = self._request, self._filtered(self._ranked())
        allowed = LEVELS[: LEVELS.index(request.worst or ("clear" if request.avoid else "unknown")) + 1]
        changed = self._changed() if suitability else set()

        def at_best(recipe: str) -> Level:
            level = suitability.at_best(recipe) if suitability else "clear"
            return "unknown" if level == "clear" and recipe in changed else level

        likely = [recipe for recipe in found if at_best(recipe) in allowed]
        if self._is_approximate:
            found = likely = likely[:_NEAREST]
        if request.have:
            lacks = self._shortfalls = Stock(self._index, request.have, avoid).shortfalls(likely)
            likely.sort(key=lambda recipe: (len(lacks[recipe].missing), -lacks[recipe].used, len(lacks[recipe].swaps)))
        suitable = (recipe for recipe in _settled(suitability, likely) if at_best(recipe) in allowed)
        page = list(islice(suitable, request.offset, None if request.limit is None else request.offset + request.limit))
        left = [recipe for recipe in likely if at_best(recipe) in allowed]
        if found and not left:
            self._notes.append(f"None of the {len(found):,} found is known to suit: {', '.join(avoid.names)}.")
        return SearchResults(
            total=len(left),
            total_is_exact=not suitability or allowed == LEVELS or all(map(suitability.is_settled, left)),
            unsuitable=len(found) - len(left),
            avoid=avoid.names,
            recipes=tuple(self._hit(recipe, at_best(recipe) if suitability else None) for recipe in page),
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
        catalogue, text, matches = self._index.catalogue, self._request.words, self._by_words
        if not matches:
            return list(catalogue.entries) if self._phrasing.understood else [e.id for e in catalogue.search(text)]
        common = set(catalogue.entries).intersection(*matches)
        by_title = [recipe for recipe in catalogue.entries if recipe in common]
        if by_title or not catalogue.entries:
            return sorted(by_title, key=lambda recipe: sum(each[recipe].closeness for each in matches))
        words = " ".join(self._phrasing.words)
        if self._phrasing.has_unread_denial:
            self._notes.append(f"No title has {words!r}, and what that rules out is no food or diet that is known.")
            return []
        held = Counter(recipe for each in matches for recipe in each)
        nearest = sorted(self._nearest(words) or sorted(held), key=lambda recipe: -held[recipe])
        self._is_approximate = bool(nearest)
        self._notes.append(f"No recipe has every word of {words!r}." + " These are the nearest." * bool(nearest))
        return nearest

    def _nearest(self, words: str) -> list[str]:
        """Rank all recipes by the flow model; none if it knows none of the words."""
        from kg.similar.search import RecipeSearch  # It loads NumPy and the model.
        from kg.substitute.model import model_in_use

        workspace, count = self._index.workspace, len(self._index.catalogue.entries)
        search = RecipeSearch(workspace, model_in_use(workspace.folder), count, Avoid(), lambda ids: (), silent)
        with suppress(InputError):
            return [each.id for each in search.near_text(words).similar]
        return []

    def _filtered(self, recipes: list[str]) -> list[str]:
        """Keep the recipes that pass every filter, and note the one that leaves none."""
        index, request = self._index, self._request
        filters: dict[str, Container[str]] = dict(self._by_filters)
        if request.max_minutes is not None:
            filters[f"at most {request.max_minutes:g} minutes"] = _within(index.minutes, 0, request.max_minutes)
        for name, most in request.at_most.items():
            filters[bound_words(name, most, is_least=False)] = _within(index.per_serving(name), 0, most)
        for name, least in request.at_least.items():
            filters[bound_words(name, least, is_least=True)] = _within(index.per_serving(name), least, math.inf)
        for name, passing in filters.items():
            before, recipes = recipes, [recipe for recipe in recipes if recipe in passing]
            if before and not recipes:
                self._notes.append(f"None of the {len(before):,} found is known to pass this filter: {name}.")
        return recipes

    def _changed(self) -> set[str]:
        """Return the recipes whose files have changed since they were stored, and note those that are gone."""
        states = SourceFiles(self._index.workspace).out_of_date()
        counts = Counter(states.values())
        if counts["changed"]:
            self._notes.append(f"Not clear until their changed files are ingested again: {counts['changed']:,}.")
        if counts["gone"]:
            self._notes.append(
                f"Judged as they were stored, since their files no longer have them: {counts['gone']:,}."
            )
        return {recipe for recipe, state in states.items() if state == "changed"}

    def _hit(self, recipe: str, verdict: Level | None) -> SearchHit:
        index, request, entry = self._index, self._request, self._index.catalogue.entries[recipe]
        matches = (each.get(recipe) for each in (*self._by_words, *self._by_filters.values()))
        amounts = {name: index.per_serving(name).get(recipe) for name in ("kcal", *request.at_most, *request.at_least)}
        shortfall = self._shortfalls.get(recipe)
        return SearchHit(
            id=entry.id,
            title=entry.title,
            iri=entry.iri,
            source_id=entry.source_id,
            matched=tuple(dict.fromkeys(match.through for match in matches if match and match.through)),
            verdict=verdict,
            minutes=index.minutes.get(recipe),
            per_serving={name: round(amount, 1) for name, amount in amounts.items() if amount is not None},
            serves_estimated=recipe in index.with_estimated_servings,
            missing=shortfall.missing if shortfall else None,
            swaps=shortfall.swaps if shortfall else {},
        )


def _within(figures: Mapping[str, float], least: float, most: float) -> set[str]:
    return {recipe for recipe, figure in figures.items() if least <= figure <= most}


def _settled(suitability: Suitability | None, recipes: Sequence[str]) -> Iterator[str]:
    """Yield recipes, each once its verdict is exact."""
    for batch in batched(recipes, 20):
        if suitability:
            suitability.verdicts(batch)
        yield from batch
