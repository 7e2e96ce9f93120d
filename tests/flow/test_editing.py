from kg.flow.editing import Edit, EditedText, article_edits


def test_of_two_edits_that_overlap_the_first_counts():
    assert EditedText("add 1 cup milk", [Edit(4, 9, "2 cups"), Edit(6, 14, "x"), Edit(0, 3, "Pour")]).text == (
        "Pour 2 cups milk"
    )


def test_words_move_with_the_edits_before_them_and_keep_to_what_replaces_them():
    edited = EditedText("add 1 cup milk", [Edit(0, 0, "Now "), Edit(4, 9, "250 ml")])
    moved = [edited.text[slice(*edited.moved(*place))] for place in ((0, 3), (6, 9), (10, 14), (4, 14))]
    assert moved == ["add", "250 ml", "milk", "250 ml milk"]


def test_an_article_agrees_with_the_new_words():
    def after(words):
        return EditedText("in a 9 pan", [Edit(5, 6, words), *article_edits("in a 9 pan", 5, words)]).text

    assert [*map(after, ("18 cm", "180 ml", "oiled"))] == ["in an 18 cm pan", "in a 180 ml pan", "in an oiled pan"]
