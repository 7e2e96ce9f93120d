"""Ordinary files with the small oddities that editors, mail programs and spreadsheets leave."""


def test_yaml_with_comments_and_several_documents(read_file):
    text = "---\ntitle: Rice # ours\ningredients:\n  - 200 g rice\n  # - walnuts\nsteps:\n  - Boil the rice.\n"
    rice, tea = read_file("book.yaml", text + "---\ntitle: Tea\ningredients: [1 tea bag]\n")
    assert (rice.title, rice.ingredients, rice.steps) == ("Rice", ("200 g rice",), ("Boil the rice.",))
    assert "walnuts" in repr((rice.notes, rice.unread))
    assert (tea.title, tea.ingredients) == ("Tea", ("1 tea bag",))


def test_a_stray_nul_leaves_its_line_readable(read_file):
    [recipe] = read_file("a.csv", 'Title,Ingredients,Steps\nCrème toast\0,"2 slices bread\n1 tbsp butter",Toast it.\n')
    assert (recipe.title, recipe.ingredients) == ("Crème toast", ("2 slices bread", "1 tbsp butter"))


def test_mail_that_calls_itself_ascii_keeps_its_accents(read_file):
    head = "From: a@example.org\nSubject: Dip\nContent-Type: text/plain; charset=us-ascii\n\n"
    [recipe] = read_file("a.eml", head + "Ingredients\n½ cup crème fraîche\n1 tsp salt\n\nMethod\nMix well.\n")
    assert recipe.ingredients[0] == "½ cup crème fraîche"


def test_a_row_of_totals_is_no_recipe(read_file):
    [rice] = read_file("a.csv", "Recipe,Amount,Unit,Ingredient\nRice,200,g,rice\nRice,2,cup,water\nTotal,202,,\n")
    assert (rice.title, rice.ingredients, rice.unread) == ("Rice", ("200 g rice", "2 cup water"), ())


def test_mail_with_a_space_after_its_transfer_encoding(read_file):
    head = "From: a@example.org\nMIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable \n\n"
    [recipe] = read_file("a.eml", f"{head}Ingredients\n1=C2=BD cups rice\n")
    assert recipe.ingredients == ("1½ cups rice",)
