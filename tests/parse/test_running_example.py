"""Figure 1 of the EaT-PIM paper, in our words."""


def test_the_bacon_dip_has_the_papers_graph(cook):
    dip = cook(
        "1 pound bacon; 1 cup sour cream; 1 cup mayonnaise; 1 tomato",
        "Place the bacon in a wide skillet.",
        "Cook over fairly high heat until crisp.",
        "Drain on paper towels.",
        "In a bowl, combine the sour cream and mayonnaise.",
        "Crumble the bacon into the mayonnaise mixture.",
        "Mix in the tomato.",
        "Serve with bagels.",
    )
    assert [(action.action, dip.inputs(action.action), action.step) for action in dip.flow.actions] == [
        ("place", {"bacon", "skillet"}, 0),
        ("cook", {"place"}, 1),
        ("drain", {"cook", "paper_towel"}, 2),
        ("combine", {"sour cream", "mayonnaise", "bowl"}, 3),
        ("crumble", {"drain", "combine"}, 4),
        ("mix_in", {"crumble", "tomato"}, 5),
        ("serve", {"mix_in"}, 6),
    ]
    assert dip.unlisted == {"bagel"}
    assert not dip.inferred
