import pytest

ARCHIVE = """Subject: two recipes

MMMMM----- Recipe via Meal-Master (tm) v8.05

      Title: Bean Pot
 Categories: Beans, None
      Yield: 4 servings

      1 lb Beans; soaked                       2    Onions
           -overnight                        1/2 ts Salt
  1 1/2 qt Water

MMMMM-------------------------TOPPING--------------------------------
      1 c  Bread crumbs, or
           Crushed crackers
           Pepper

  Simmer the beans in the water with
  the onions.

  Add ½ cup of crumbs and bake at 350°.

  Posted by a reader

---------- Recipe via Meal-Master (tm) v7.04

      Title: On Salting
 Categories: Info

  Salt early.

-----
---------- Recipe via Meal-Master (tm) v7.04
      Title: Toast
   Servings:  1

      1 sl Bread

  1. Toast it.
  2. Eat it.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "cp437", "utf-16"])
def test_an_archive(read_file, encoding):
    beans, essay, toast = read_file("mail.txt", ARCHIVE.replace("\n", "\r\n").encode(encoding))
    assert beans.ingredients == (
        *("1 lb Beans; soaked overnight", "1 1/2 qt Water", "2 Onions", "1/2 ts Salt"),
        *("TOPPING:", "1 c Bread crumbs, or Crushed crackers", "Pepper"),
    )
    assert beans.steps == ("Simmer the beans in the water with the onions.", "Add ½ cup of crumbs and bake at 350°.")
    assert (beans.title, beans.tags, beans.servings) == ("Bean Pot", ("Beans",), "4 servings")
    assert (essay.line, essay.reason) == (25, "'On Salting' has no ingredients")
    assert (toast.ingredients, toast.steps, toast.servings) == (("1 sl Bread",), ("Toast it.", "Eat it."), "1")


def test_ingredients_after_the_first_steps(read_file):
    [toast] = read_file(
        "a.mmf", "Title: Toast\n\n      1 sl Bread\n\n  Toast it.\n\n-----TOP-----\n      1 tb Jam\n\n  Spread."
    )
    assert (toast.ingredients, toast.steps) == (("1 sl Bread", "TOP:", "1 tb Jam"), ("Toast it.", "Spread."))


def test_utf_16_that_ends_within_a_character(read_file):
    beans, *_, skipped = read_file("a.mmf", ARCHIVE.encode("utf-16")[:-1])
    assert beans.title == "Bean Pot" and "cut short" in skipped.reason
