"""Which words are things to do, and what each acts on."""

import pytest

from kg.parse.steps import sentences, syntax

LINES = "beef; butter; brown sugar; cream; flour; salt; onions"


@pytest.mark.parametrize(
    ("step", "actions"),
    [
        ("Brown beef in a pot.", "brown"),
        ("Cream butter and brown sugar.", "cream"),
        ("Add butter, flour and cream.", "add"),
        ("Whisk the flour and cream together.", "whisk"),
        ("Add the butter and brown sugar and cream together.", "add cream"),
        ("Stir in the salt, then cream.", "stir_in"),
        ("Add the salt, butter and flour 1 cup at a time.", "add"),
        ("Sift flour and salt together.", "sift"),
        ("In a Dutch oven brown the beef.", "brown"),
        ("Chop onions and in a skillet cook in butter.", "chop cook"),
        ("BROWN THE BEEF, THEN SEASON WITH SALT.", "brown season"),
        ("brown beef , add onions and simmer", "brown add simmer"),
        ("1) Brown the beef... 2) Add the onions", "brown add"),
        ("Heat the oven to Gas 4 Brown the beef", "heat brown"),
        ("Fry the onions, stirring often.", "fry stir"),
        ("Fry the onions, cut side down.", "fry"),
        ("Add the onions and toss to coat.", "add toss coat"),
        ("Boil the cream, then let it rest before serving.", "boil rest serve"),
        ("Boil the cream and allow to cool.", "boil cool"),
        ("Bring the cream to a boil, reduce the heat and continue simmering.", "boil adjust simmer"),
        ("Season the beef to taste.", "season"),
        ("Dry roast the flour.", "toast"),
        ("Brown the beef. Before serving, add the cream.", "brown add"),
        ("Brown the beef. Serve topped with cream.", "brown top serve"),
        ("Brown the beef. The onions are then added to the beef.", "brown add"),
        ("For the salt and butter crust, melt the butter.", "melt"),
        ("Mix the flour and baking soda.", "mix"),
        ("Flash-fry the beef.", "fry"),
        ("Fry the beef and serve hot or warm.", "fry serve"),
        ("Cook and stir until the beef is cooked through.", "cook"),
        ("Mix the flour, butter, and pinch salt.", "mix"),
        ("Place the onions, close together, in a dish.", "place"),
        ("In a bowl whisk together flour, butter and salt.", "whisk"),
        ("Cover the pot and steam onions.", "cover steam"),
        ("Whisk the cream and salt to blend.", "whisk blend"),
        ("Using an ice cream maker, churn the cream.", "churn"),
        ("The onions are peeled and boiled.", "peel boil"),
        ("Boil the cream. Meanwhile, make the sauce.", "boil"),
    ],
)
def test_the_lexicon_and_the_place_in_the_sentence_decide_what_is_a_verb(cook, step, actions):
    assert cook(LINES, step).actions == actions


@pytest.mark.parametrize(
    "remark",
    [
        "Do not stir.",
        "Don't cover or shake the pan.",
        "Be careful not to boil it.",
        "The sauce will thicken as it cools.",
        "You can also bake it.",
        "(Freeze it, then reheat.)",
        "Tip: chill it first. Slice it thinly.",
        "Note: toast the flour for more flavor.",
        "Per serving: 200 calories, 3 g fat, 9 g protein.",
        "Serves 4.",
        "The sauce can be made a day ahead. Cover and chill.",
    ],
)
def test_remarks_are_not_things_to_do(cook, remark):
    assert cook(LINES, "Simmer the cream.", remark).actions == "simmer"


def test_a_note_in_a_long_step_does_not_end_the_method(cook):
    method = "Fry the beef. Caution: hot fat spits. " + "Add the onions and cook for five minutes or so. " * 8
    assert cook(LINES, method).actions == "fry" + " add cook" * 8


def test_a_verb_that_the_lexicon_lacks_still_brings_its_foods_in(cook):
    parsed = cook("eggs; milk", "Wisk eggs and milk.", "Bake.")
    assert parsed.inputs("prepare") == {"egg", "milk"}
    assert parsed.action("prepare").verb == "Wisk"


def test_all_under_a_heading_of_notes_is_advice(cook):
    assert cook(LINES, "Fry the beef.", "NOTES:", "Freeze it if you like.").actions == "fry"


def test_a_condition_ends_at_the_next_command(cook):
    assert cook(LINES, "Fry the onions until they soften and turn brown.").actions == "fry"
    assert cook(LINES, "Boil the onions until tender and drain.").actions == "boil drain"
    assert cook(LINES, "Beat the butter until light, fluffy and smooth.").actions == "beat"
    assert cook(LINES, "Melt the butter. When hot add the onions.").actions == "melt add"


@pytest.mark.parametrize(
    ("step", "action", "verb"),
    [
        ("Stir in the cream.", "stir_in", "Stir in"),
        ("Stir the cream in.", "stir_in", "Stir"),
        ("Stir in a bowl.", "stir", "Stir"),
        ("Set the pan aside.", "set_aside", "Set"),
        ("Cut in half.", "cut", "Cut"),
        ("Cut in the flour.", "cut_in", "Cut in"),
        ("Sauté the onions.", "saute", "Sauté"),
        ("Let stand.", "rest", "Let stand"),
        ("Pass the butter through a sieve.", "sieve", "Pass"),
    ],
)
def test_particles_choose_the_action_and_the_verb_stays_as_written(cook, step, action, verb):
    last = cook(LINES, "Melt the butter.", step).flow.actions[-1]
    assert (last.action, last.verb, last.step) == (action, verb, 1)


def test_joined_verbs_share_their_object(cook):
    parsed = cook("flour; carrots", "Sift the flour.", "Peel and dice the carrots.", "Add them to the flour.")
    assert parsed.inputs("peel") == {"carrot"}
    assert parsed.inputs("dice") == {"peel"}


@pytest.mark.parametrize(
    "step", ["Use a fork to mash the bananas.", "Mash the bananas using a fork.", "With a fork, mash the bananas."]
)
def test_tools_go_into_the_action_that_uses_them(cook, step):
    parsed = cook("bananas", step)
    assert parsed.actions == "mash"
    assert parsed.inputs("mash") == {"banana", "fork"}


def test_of_alternative_equipment_the_first_is_used(cook):
    assert cook("oil", "Heat the oil in a wok or large skillet.").inputs("heat") == {"oil", "wok"}


def test_a_cup_of_something_is_no_equipment(cook):
    assert cook("milk", "Warm 1 cup milk.").flow.equipment == ()


@pytest.mark.parametrize(
    ("step", "duration", "temperature", "until"),
    [
        ("Roast the beef at 350°F for 20 to 25 minutes, or until tender.", "20 to 25 minutes", "350°F", "tender"),
        ("Cook the beef over medium-high heat, turning, until brown, 5 mins.", "5 mins", "medium-high heat", "brown"),
        (
            "Cook and stir the beef until the juices run clear, 1 1/2 hours.",
            "1 1/2 hours",
            None,
            "the juices run clear",
        ),
        ("Marinate the beef overnight.", "overnight", None, None),
        ("Roast the beef at 180C/350F/Gas 4.", None, "180C", None),
        ("Simmer the beef in 12 c water, stirring every 5 minutes.", None, None, None),
    ],
)
def test_times_temperatures_and_conditions_are_kept(cook, step, duration, temperature, until):
    action = cook("beef", step).flow.actions[0]
    assert (action.duration, action.temperature, action.until) == (duration, temperature, until)


def test_a_full_stop_after_an_abbreviation_ends_no_sentence(cook):
    assert cook("salt; parmesan", "Mix 1 tsp. salt and 2 Tbsp. Parmesan.").inputs("mix") == {"salt", "parmesan"}


def test_only_a_sentence_that_turns_on_a_dependency_is_parsed(cook, monkeypatch):
    parsed = []
    monkeypatch.setattr(sentences, "dependencies", lambda *args: parsed.append(args[0]) or syntax.dependencies(*args))
    flow = cook("2 eggs; 1 cup milk", "Whisk the milk. The eggs are then added.")
    assert flow.actions == "whisk add"
    assert [words[1] for words in parsed] == ["eggs"]


def test_a_word_is_tagged_by_its_neighbours_and_a_rare_one_by_its_ending():
    tags = syntax.bundled_tags().tags
    assert tags(["it", "will", "brown"]) == ["PRP", "MD", "VB"]
    assert tags(["add", "the", "brown", "zorblats"])[2:] == ["JJ", "NNS"]


@pytest.mark.parametrize("opening", ["", "Preheat the oven; ", "Preheat the oven to 350 degrees and ", "Lightly "])
@pytest.mark.parametrize("pans", ["two pans", "2 9-inch cake pans", "a tin"])
def test_two_foods_that_are_joined_before_a_pan_are_verbs(cook, opening, pans):
    parsed = cook(LINES, f"{opening}butter and flour {pans}.", "Mix the flour and butter.")
    assert [action.verb for action in parsed.flow.actions][-3:] == ["butter", "flour", "Mix"]


def test_a_method_that_opens_with_a_wait_acts_on_the_ingredients(cook):
    parsed = cook("1 onion", "Chill overnight.")
    assert (parsed.actions, parsed.contents("chill")) == ("chill", {"onion"})
