"""Reads all texts of a recipe into spans. The steps come as the parser has divided them, with its ties to nodes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from kg.core import Flow, Recipe
from kg.core.spans import Sense, Span, TextPart, all_texts
from kg.foods.claims import Claims
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import OrdinaryWords, WordLists
from kg.parse.spans.accounts import Tie, TiedSentences
from kg.parse.spans.implications import Voice
from kg.parse.spans.names import FoundName, NameFinder
from kg.parse.spans.passage import Passage
from kg.parse.spans.senses import Meaning, Senses
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.sentences import read_sentences
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind

_VOICES: dict[TextPart, Voice] = {"note": "note", "unread": "note", "description": "story", "title": "title"}
_MEASURE = re.compile(r"\d[\d/. ]{0,8}(?:cups?|t(?:ea|able)spoons?|tb?sps?|pounds?|lbs?|ounces?|oz|g|ml) (?=[a-z])")
_NODE_SENSES: dict[str, Sense] = {"i": "listed", "a": "made"}


def with_spans(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return a flow that the parser did not make, with its text read afresh. No spaCy is needed."""
    words = knowledge.lexicon.view(StepWords)
    listing = IngredientIndex(flow.ingredients, flow.recipe.ingredients, knowledge.foods, words)
    sentences = [(ParsedSentence(each, []), ()) for each in read_sentences(flow.recipe.steps, words)]
    return replace(flow, spans=tuple(SpanReader(flow.recipe, listing, knowledge.lexicon).spans(sentences)))


class SpanReader:
    """Reads one recipe. The steps are read first, since they say what the recipe makes."""

    def __init__(self, recipe: Recipe, listing: IngredientIndex, lexicon: Lexicon) -> None:
        self._recipe, self._listing, self._lexicon = recipe, listing, lexicon
        self._finder, self._lists = lexicon.view(NameFinder), lexicon.view(WordLists)
        self._ids = [each.id for each in listing.ingredients]

    def spans(self, sentences: TiedSentences) -> list[Span]:
        """The spans of all texts, in order."""
        named = [self._finder.of_sentence(reading.sentence) for reading, _ in sentences]
        senses = Senses(self._recipe.title, self._listing, named, self._lexicon)
        found: dict[int, list[Span]] = defaultdict(list)
        for (reading, ties), (passage, names) in zip(sentences, named, strict=True):
            found[reading.sentence.step] += self._of_sentence(reading, ties, passage, names, senses)
        spans = []
        for part, index, text in all_texts(self._recipe):
            in_text = found[index] if part == "step" else self._of_text(part, index, text, senses)
            spans += sorted(in_text, key=attrgetter("start"))
        return spans

    def _of_sentence(
        self, reading: ParsedSentence, ties: Sequence[Tie], passage: Passage, names: list[FoundName], senses: Senses
    ) -> Iterator[Span]:
        """A term that has nodes is one noun. It takes its food from its last name, and other names modify it."""
        sentence, step = reading.sentence, reading.sentence.step
        places = [(sentence.spans[tie.term.start][0], sentence.spans[tie.term.end - 1][1], tie) for tie in ties]
        verbs = {sentence.spans[verb.start][0] for verb in reading.verbs}
        unnamed = {start: (end, tie) for start, end, tie in places if tie.nodes}
        # A user's correction changes the parse, and must not excuse a food.
        is_trusted = bool(sentence.tags) and not self._recipe.corrections
        for name in names:
            if sentence.purpose == "record" and name.head in self._lists["exchange"]:
                continue  # "Exchanges: 1 milk, 2 fat"
            start, end = name.offsets
            first, last, tie = next((each for each in places if each[0] < end and start < each[1]), (start, end, None))
            # The onion is what "onion rings" means, but the egg is not what "egg mixture" does.
            is_meant = tie and tie.term.kind is Kind.FOOD and name.food and name.food == tie.term.food
            is_head = first <= start and (end == last or is_meant)
            parsed = (tie if is_head else None, start in verbs) if is_trusted else (None, None)
            for sense, food, lines, form in senses.of(name, "step", (), *parsed):
                nodes = tuple([self._ids[index] for index in lines])
                if not (tie and tie.nodes) or sense not in ("listed", "made", "unlisted"):
                    yield Span("step", step, start, end, sense, food, nodes[:1] if form == "noun" else nodes, form)
                    if is_head and sense in ("likeness", "negated"):
                        unnamed.pop(first, None)
                elif is_head and first in unnamed and form in ("noun", "modifier"):
                    del unnamed[first]
                    nodes = tie.nodes if sense != "listed" or not set(nodes).isdisjoint(tie.nodes) else nodes[:1]
                    yield Span("step", step, first, last, sense, food, nodes)
                else:
                    yield Span("step", step, start, end, sense, food, nodes, "modifier" if form == "noun" else form)
        for name in senses.implications.other_kinds(passage, ()):
            yield Span("step", step, *passage.offsets[name.start], "choice", name.food)
        for start, (end, tie) in unnamed.items():
            yield Span("step", step, start, end, _NODE_SENSES.get(tie.nodes[0][0], "tool"), None, tie.nodes)

    def _of_text(self, part: TextPart, index: int, text: str, senses: Senses) -> Iterator[Span]:
        own = self._listing.on_line.get(index, ()) if part == "line" else ()
        voice = "line" if own else _VOICES.get(part, "label")
        if part == "line" and not own:
            # A bare "Sesame oil" may be a heading or an ingredient, and a wrong guess must not make the recipe clear.
            voice = "label" if text.rstrip().endswith(":") else "story"
            if self._is_bare_amount(index, text):
                yield Span(part, index, 0, len(text), "unknown")
        # Any measure gives the same names, so "2 tbsp milk" and "150 ml milk" are read only once.
        read = f"1 cup {text[measure.end() :]}" if own and (measure := _MEASURE.match(text)) else text
        shift = len(text) - len(read)
        for passage, names in (self._finder.of_short_text if part in ("line", "tag") else self._finder.of_text)(read):
            found = [(name, each) for name in names for each in senses.of(name, voice, own)]
            found += ((name, Meaning("choice", name.food)) for name in senses.implications.other_kinds(passage, own))
            if part == "title":
                found += ((name, Meaning("implied", name.food)) for name in senses.implications.of_title(passage))
            for name, (sense, food, lines, form) in found:
                if voice in ("story", "title", "label") and sense in ("choice", "implied"):
                    sense = self._in_description(name, part) or sense
                start, end = name.offsets[0] and name.offsets[0] + shift, name.offsets[1] + shift
                yield Span(part, index, start, end, sense, food, tuple([self._ids[each] for each in lines]), form)

    def _in_description(self, name: FoundName, part: TextPart) -> Sense | None:
        """What else a food may be in a text about the dish: absent, or the name of a shelf such as "Eggs and Dairy"."""
        words, lists = name.passage.words, self._lists
        if name.lead.use == "counted":
            return None
        claims = self._lexicon.view(Claims).among(words)
        if any(claim.start <= name.start < claim.end for claim in claims) and not lists["undenying"].within(words):
            return "negated"
        if part == "title":
            is_mock = lists["mock"].within(words) or not {"for", "not"}.isdisjoint(words[: name.start])
            return "likeness" if is_mock else None
        is_shelf = "and" in words and all(word in lists["shelf"] or word == "," for word in words)
        is_aside = part in ("author", "servings") or (part == "line" and words[-1] == ":")
        return "likeness" if is_shelf or (is_aside and not name.passage.is_alone(name.start, name.end)) else None

    def _is_bare_amount(self, index: int, line: str) -> bool:
        """A line such as "200 g" has lost its food, unless an ingredient beside it took the amount."""
        listing, lines, units = self._listing, self._recipe.ingredients, self._lexicon.view(OrdinaryWords).units
        words = self._lists.stems("".join(letter if letter.isalpha() else " " for letter in line))
        if not line.lstrip()[:1].isnumeric() or self._lists["page_control"].within(words):
            return False
        beside = (listing.ingredients[n] for at in (index - 1, index + 1) for n in listing.on_line.get(at, ()))
        is_taken = any(each.amount and not lines[each.line].lstrip()[:1].isnumeric() for each in beside)
        return all(word in units for word in words) and not is_taken
