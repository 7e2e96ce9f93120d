from collections import Counter

import pytest

from kg.lexicon.loading import Actions, Equipments, States, load_lexicon
from kg.vocabulary import CG, PREFIXES, SKOS

HEADER = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())


def test_any_spelling_finds_its_key(lexicon):
    actions, equipment = lexicon.view(Actions), lexicon.view(Equipments)
    assert [actions.key(label) for label in ("Mix  in", "sauté", "zorble")] == ["mix_in", "saute", None]
    assert [equipment.key(label) for label in ("frying pan", "cling film")] == ["skillet", "plastic_wrap"]


def test_actions_form_a_hierarchy(lexicon):
    actions = lexicon.view(Actions)
    assert actions.ancestors("saute") == ("fry", "heat")
    assert actions.is_a("saute", "saute")
    assert not actions.is_a("fry", "saute")
    assert (actions.ancestors("zorble_up"), actions.label("zorble_up")) == ((), "zorble up")


def test_a_state_is_inherited(lexicon):
    actions = lexicon.view(Actions)
    assert [actions.state(key) for key in ("bake", "blind_bake", "transfer")] == ["baked", "baked", None]


def test_no_state_is_further_up_than_the_sparql_looks(lexicon):
    actions = lexicon.view(Actions)
    stating = {entry.key for entry in lexicon.of_type(CG.ActionKind) if entry.values(CG.leaves)}
    for key in filter(actions.state, actions.all()):
        assert stating & {key, *actions.ancestors(key)[:3]}, key


def test_just_the_heating_actions_leave_food_heated(lexicon):
    actions, states = lexicon.view(Actions), lexicon.view(States)
    for key in actions.all():
        state = actions.state(key)
        assert state is None or state in states, key
        assert actions.is_a(key, "heat") == states.is_a(state or "raw", "heated"), key


@pytest.mark.parametrize(
    ("view", "kind", "least"), [(Actions, CG.ActionKind, 200), (Equipments, CG.EquipmentKind, 150)]
)
def test_every_parent_exists_and_no_label_is_shared(lexicon, view, kind, least):
    kinds, entries = lexicon.view(view), lexicon.of_type(kind)
    assert len(entries) >= least
    assert [parent for key in kinds.all() for parent in kinds.ancestors(key) if parent not in kinds] == []
    labels = Counter(label for entry in entries for label in entry.values(SKOS.prefLabel) + entry.values(SKOS.altLabel))
    assert [label for label, count in labels.items() if count > 1] == []


def test_a_user_can_add_actions_even_in_a_cycle(tmp_path):
    own = tmp_path / "own.ttl"
    own.write_text(
        HEADER
        + 'action:confit a cg:ActionKind ; skos:prefLabel "confit" ; skos:broader action:poach .\n'
        + "action:yin a cg:ActionKind ; skos:broader action:yang .\n"
        + "action:yang a cg:ActionKind ; skos:broader action:yin ."
    )
    actions = load_lexicon([own]).view(Actions)
    assert actions.state("confit") == "poached"
    assert actions.ancestors("yin") == ("yang",)
