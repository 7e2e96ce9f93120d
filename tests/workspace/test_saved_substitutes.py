"""What the user saved outlives refreshes, upgrades and edits, and is flagged once it may no longer hold."""

import tarfile

import pytest

from kg import CookGraph
from kg.vocabulary import FOOD, SKOS
from tests.releases.freeze import HERE
from tests.samples import TOAST, printed

pytestmark = pytest.mark.slow


@pytest.fixture
def picked(stocked):
    stocked.substitute("Toast", "butter", pantry=["ghee"], save=True)
    stocked.annotate()
    return stocked


def own(graph):
    return [(each.line, each.substitute, each.stale) for each in graph.saved_substitutes()]


def test_annotate_leaves_a_hand_picked_swap(picked):
    assert own(picked) == [("1 tbsp butter", "ghee", None)]
    assert len(picked.saved_substitutes(computed=True)) > 3


def test_a_correction_reaches_only_the_swaps_of_its_food(picked):
    before = picked.saved_substitutes(computed=True)
    picked.correct_link("venison", None)
    assert picked.saved_substitutes(computed=True) == before
    assert picked.annotate().recipes == 0

    picked.correct_link("butter", None)
    assert own(picked) == [("1 tbsp butter", "ghee", "the knowledge behind it has changed")]
    stale = picked.saved_substitutes("Toast", computed=True, stale=True)
    assert "1 tbsp butter" in {each.line for each in stale}
    assert all(each.line == "1 tbsp butter" or "butter" in each.substitute for each in stale)
    assert picked.annotate().recipes >= 1
    assert picked.saved_substitutes(computed=True, stale=True) == []
    assert len(own(picked)) == 1


def test_a_swap_follows_its_line_through_edits(picked):
    def edit(*lines):
        assert picked.ingest(TOAST | {"ingredients": list(lines)}, source="notes").replaced == 1

    edit("1 tbsp butter", "2 slices bread", "1 tsp honey")
    assert own(picked) == [("1 tbsp butter", "ghee", "the recipe has changed")]
    assert picked.saved_substitutes("Toast", computed=True) == []
    edit("2 slices bread", "1 tsp honey")
    assert own(picked) == [("1 tbsp butter", "ghee", "the recipe no longer has this ingredient")]
    assert picked.verify() == []
    edit("2 slices bread", "1 tsp honey", "1 tbsp butter")
    assert [row["line"] for row in picked.query("substitutes-in", {"recipe": "Toast"})] == ["1 tbsp butter"]
    picked.substitute("Toast", "butter", pantry=["lard"], save=True)
    assert own(picked) == [("1 tbsp butter", "lard", None)]


def test_a_swap_outlives_a_new_lexicon_file(picked, tmp_path):
    (tmp_path / "mine.ttl").write_text(f'{FOOD.honey} {SKOS.altLabel} "bee syrup" .')
    picked.extend_lexicon(tmp_path / "mine.ttl")
    assert own(picked) == [("1 tbsp butter", "ghee", None)]


def test_a_later_avoid_list_flags_a_saved_swap_until_it_is_allowed(picked, store):
    picked.avoid("milk")
    assert picked.saved_substitutes()[0].avoid_warning.startswith("conflict")
    assert "conflict" in printed(store, "saved")
    assert any(row["warning"] for row in picked.query("substitutions") if row["substitute"] == "ghee")
    picked.allow("milk")
    assert picked.saved_substitutes()[0].avoid_warning is None


def test_the_command_removes_only_what_it_is_told_to(picked, store):
    assert "Say which" in printed(store, "saved", "--remove", status=2)
    printed(store, "saved", "--remove", "--computed")
    assert (len(own(picked)), picked.saved_substitutes(computed=True)) == (1, [])


def test_the_annotations_of_format_1_are_kept_flagged_and_renewed(tmp_path):
    with tarfile.open(HERE / "format-1" / "store.tar.xz") as archive:
        archive.extractall(tmp_path)
    with CookGraph(tmp_path / "store") as graph:
        kept = graph.saved_substitutes("Scones", computed=True)
        assert len(kept) > 10
        assert {each.stale for each in kept} == {"cookgraph has been upgraded"}
        assert len({(each.line, each.rank) for each in kept}) == len(kept)
        assert any(" and " in each.substitute for each in kept)
        graph.annotate("Scones")
        assert graph.saved_substitutes(computed=True, stale=True) == []
