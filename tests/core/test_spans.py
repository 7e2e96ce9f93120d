from kg.core.food import Food
from kg.core.recipe import Recipe, Unread
from kg.core.spans import Span, all_texts, pack_spans, unpack_spans


def test_packed_spans_come_back_whole():
    spans = (
        Span("line", 0, 2, 7, "listed", Food("egg_white", "egg white"), ("i0", "i1")),
        Span("step", 3, 0, 6, "unlisted", Food("creme_fraiche", "crème fraîche"), (), "verb"),
        Span("step", 3, 9, 12, "tool", None, ("e0",)),
        Span("tag", 1, 0, 4, "unknown"),
        Span("title", 0, 0, 4, "choice", Food("%D0%B0_b", "a=b\tc\nd")),
    )
    assert unpack_spans(pack_spans(spans)) == spans
    assert unpack_spans(pack_spans(())) == ()


def test_a_span_finds_its_words_in_every_text():
    recipe = Recipe(
        title="t", ingredients=("l",), steps=("s",), notes=("n",), unread=(Unread("line 1", "u"),), description="d",
        author="a", servings="4", tags=("x",), categories=("y",), cuisines=("z",),
    )  # fmt: skip
    found = [Span(part, index, 0, 1, "unknown").words(recipe) for part, index, _ in all_texts(recipe)]
    assert "".join(found) == "lsnudta4xyz"
