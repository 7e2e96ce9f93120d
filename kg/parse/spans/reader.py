"""Reads all texts of a recipe into spans. The steps come as the parser has divided them, with its ties to nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.core.spans import Sense, Span, TextPart, all_texts
from kg.foods.claims import Claims
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon
from kg.parse.spans.accounts import Accounts, Cover
from kg.parse.spans.names import Name, NameFinder
from kg.parse.spans.passage import Context, Passage
from kg.parse.spans.senses import Meaning, Senses, Setting, Voice
from kg.parse.spans.ties import Tie, TiedSentences
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.sentences import read_sentences
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, dish_of

_VOICES: dict[TextPart, Voice] = {"step": "step", "note": "note", "unread": "note", "description": "story"}
_LONGEST_OFFER = 3
_NODE_SENSES: dict[str, Sense] = {"i": "listed", "a": "made"}

Named = tuple[Passage, list[Name]]


def with_spans(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return a flow that the parser did not make, with its text read afresh. No spaCy is needed."""
    words = knowledge.lexicon.view(StepWords)
    listing = IngredientIndex(flow.ingredients, flow.recipe.ingredients, knowledge.foods, words)
    sentences = [(ParsedSentence(each, []), ()) for each in read_sentences(flow.recipe.steps, words)]
    return replace(flow, spans=tuple(SpanReader(flow.recipe, listing, knowledge.lexicon).spans(sentences)))


class _Divider:
    """Divides texts that the parser has not. Lines repeat from recipe to recipe, so their names are kept."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._finder, self._words = lexicon.view(NameFinder), lexicon.view(StepWords)
        self.line = lru_cache(1 << 14)(self.text)

    def text(self, text: str) -> list[Named]:
        passages = map(self._finder.passage, read_sentences([text], self._words))
        return [(passage, list(self._finder.names(passage))) for passage in passages]


class SpanReader:
    """Reads one recipe."""

    def __init__(self, recipe: Recipe, listing: IngredientIndex, lexicon: Lexicon) -> None:
        self._recipe, self._listing, self._lexicon = recipe, listing, lexicon
        self._foods, self._context = lexicon.view(Foods), lexicon.view(Context)
        self._lists, self._accounts = self._foods.words, Accounts(listing, lexicon)
        stems, sections = self._lists.stems, {each.section for each in listing.ingredients if each.section}
        parts = {stem for section in sections for stem in stems(section)}
        self._senses = Senses(self._accounts, stems(recipe.title), dish_of(recipe.title, self._foods), parts, lexicon)

    def spans(self, sentences: TiedSentences) -> list[Span]:
        """The spans of all texts, in order."""
        in_steps = sorted(self._of_steps(sentences), key=lambda span: (span.index, span.start))
        spans: list[Span] = []
        for part, index, text in all_texts(self._recipe):
            if part == "step":
                spans, in_steps = spans + in_steps if in_steps else spans, []
            else:
                spans += sorted(self._of_text(part, index, text), key=lambda span: span.start)
        return spans

    def _of_steps(self, sentences: TiedSentences) -> Iterator[Span]:
        finder = self._lexicon.view(NameFinder)
        passages = [finder.passage(reading.sentence) for reading, _ in sentences]
        named = [(passage, list(finder.names(passage))) for passage in passages]
        self._count_uses(named)
        for (reading, ties), (passage, names) in zip(sentences, named, strict=True):
            yield from self._of_sentence(reading, ties, passage, names)

    def _count_uses(self, named: Sequence[Named]) -> None:
        """Note how the steps name each ingredient, which decides whether a short name can stand for it."""
        accounts = self._accounts
        for passage, names in named:
            accounts.has_group |= "everything" in passage.words or "ingredient" in passage.words
            for name in (name for name in names if name.food and name.kind in ("food", "dish") and name.form == "noun"):
                assert name.food
                cover, lines = accounts.covers(passage.words[name.start : name.end], name.food)
                if cover is Cover.SAME:
                    accounts.named_in_full.update(lines)
                elif cover is Cover.SHORT and not self._senses.is_remark(name, passage):
                    is_again = self._context.lead(passage, name.start).article == "remaining"
                    accounts.introductions.update(() if is_again or passage.word(name.end) == "mixture" else lines)

    def _of_sentence(
        self, reading: ParsedSentence, ties: Sequence[Tie], passage: Passage, names: Sequence[Name]
    ) -> Iterator[Span]:
        """A term that has nodes is one noun. It takes its food from its last name, and other names modify it."""
        sentence, step = reading.sentence, reading.sentence.step
        places = [(sentence.spans[tie.term.start][0], sentence.spans[tie.term.end - 1][1], tie) for tie in ties]
        verbs = {sentence.spans[verb.start][0] for verb in reading.verbs}
        unnamed = {start: (end, tie) for start, end, tie in places if tie.nodes}
        # A user's correction changes the parse, and must not excuse a food.
        is_trusted = bool(sentence.tags) and not self._recipe.corrections
        for name in names:
            start, end = passage.offsets[name.start][0], passage.offsets[name.end - 1][1]
            if sentence.purpose == "record" and passage.words[name.end - 1] in self._lists["exchange"]:
                continue  # "Exchanges: 1 milk, 2 fat"
            first, last, tie = next((each for each in places if each[0] < end and start < each[1]), (start, end, None))
            is_head = tie is not None and first <= start and (end == last or _is_head(name, tie))
            parsed = (tie if is_head else None, start in verbs) if is_trusted else (None, None)
            setting = Setting("step", passage, (), *parsed)
            for sense, food, lines, form in self._senses.of(name, setting):
                nodes = tuple(self._listing.ingredients[index].id for index in lines)
                if not (tie and tie.nodes) or sense in ("implied", "package", "likeness", "negated", "unknown"):
                    yield Span("step", step, start, end, sense, food, nodes[:1] if form == "noun" else nodes, form)
                elif is_head and first in unnamed and sense != "tool" and form in ("noun", "modifier"):
                    del unnamed[first]
                    nodes = tie.nodes if sense != "listed" or not set(nodes).isdisjoint(tie.nodes) else nodes[:1]
                    yield Span("step", step, first, last, sense, food, nodes)
                elif sense != "tool":
                    yield Span("step", step, start, end, sense, food, nodes, "modifier" if form == "noun" else form)
        for name, meaning in self._usual_kinds(Setting("step", passage)):
            yield Span("step", step, *passage.offsets[name.start], "choice", meaning.food)
        for start, (end, tie) in unnamed.items():
            yield Span("step", step, start, end, _NODE_SENSES.get(tie.nodes[0][0], "tool"), None, tie.nodes)

    def _of_text(self, part: TextPart, index: int, text: str) -> Iterator[Span]:
        divider, own = self._lexicon.view(_Divider), self._listing.on_line.get(index, ()) if part == "line" else ()
        voice = "line" if own else _VOICES.get(part, "label")
        if part == "line" and not own:
            # A bare "Sesame oil" may be a heading or an ingredient, and a wrong guess must not make the recipe clear.
            voice = "label" if text.rstrip().endswith(":") else "story"
            if self._is_bare_amount(index, text):
                yield Span(part, index, 0, len(text), "unknown")
        for passage, names in divider.line(text) if part == "line" else divider.text(text):
            setting = Setting(voice, passage, own)
            found = [(name, meaning) for name in names for meaning in self._senses.of(name, setting)]
            if voice in ("line", "note"):
                found += self._usual_kinds(setting)
            for name, (sense, food, lines, form) in found:
                if voice in ("story", "label") and sense in ("choice", "implied"):
                    sense = self._in_description(name, passage, part) or sense
                nodes = tuple(self._listing.ingredients[each].id for each in lines)
                start, end = passage.offsets[name.start][0], passage.offsets[name.end - 1][1]
                yield Span(part, index, start, end, sense, food, nodes, form)

    def _in_description(self, name: Name, passage: Passage, part: TextPart) -> Sense | None:
        """What else a food may be in a text about the dish: absent, or the name of a shelf such as "Eggs and Dairy"."""
        words, lists = passage.words, self._lists
        if self._context.lead(passage, name.start).use == "counted":
            return None
        claims = list(self._lexicon.view(Claims).among(words))
        if any(claim.start <= name.start < claim.end for claim in claims) and not lists["undenying"].within(words):
            return "negated"
        if part == "title":
            is_mock = lists["mock"].within(words) or not {"for", "not"}.isdisjoint(words[: name.start])
            return "likeness" if is_mock else None
        is_shelf = "and" in words and all(word in lists["shelf"] or word == "," for word in words)
        is_aside = part in ("author", "servings", "line") and not self._context.is_alone(passage, name.start, name.end)
        return (
            "likeness" if is_shelf or (is_aside and passage.words[-1] == ":") or (is_aside and part != "line") else None
        )

    def _usual_kinds(self, setting: Setting) -> Iterator[tuple[Name, Meaning]]:
        """Yield the milk that "oat milk (or regular)" offers, and the egg noodles of "rice noodles, or egg"."""
        passage, words, lists = setting.passage, setting.passage.words, self._lists
        if lists["usual"].single.isdisjoint(words) and not (setting.own and "or" in words):
            return
        for start in range(len(words)):
            is_offer = bool(setting.own) and passage.word(start - 1) == "or"
            end = start + lists["usual"].at(words, start) if lists["offers"].within(words) else start
            if is_offer:
                end = next((at for at in range(start, len(words)) if words[at] in ",.;"), len(words))
            beside = {passage.word(at + side) for at, side in ((start - 1, -1), (end, 1)) if passage.word(at) == "or"}
            is_variety = any(word in self._context.passed and word not in lists["usual"] for word in beside)
            if 0 < end - start <= _LONGEST_OFFER and self._context.is_last(passage, end) and not is_variety:
                for index in setting.own or range(len(self._listing.ingredients)):
                    if food := self._accounts.other_kind(index, words[start:end]):
                        yield Name("food", start, end), Meaning("choice", food)

    def _is_bare_amount(self, index: int, line: str) -> bool:
        """A line such as "200 g" has lost its food, unless an ingredient beside it took the amount."""
        lines, units = self._recipe.ingredients, self._lexicon.view(OrdinaryWords).units
        words = self._lists.stems("".join(letter if letter.isalpha() else " " for letter in line))
        if not line.lstrip()[:1].isnumeric() or self._lists["page_control"].within(words):
            return False
        beside = (each for each in self._listing.ingredients if abs(each.line - index) == 1 and each.amount)
        return all(word in units for word in words) and all(lines[e.line].lstrip()[:1].isnumeric() for e in beside)


def _is_head(name: Name, tie: Tie) -> bool:
    """Whether a name is what a longer term means: the onion of "onion rings", but not the egg of "egg mixture"."""
    return tie.term.kind is Kind.FOOD and name.food is not None and name.food == tie.term.food
