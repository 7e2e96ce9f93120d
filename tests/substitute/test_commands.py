import json

import pytest

from tests.samples import run

SALAD = {"ingredients": ["1 cup walnuts", "2 tablespoons lemon juice", "1 lettuce"]}


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_substitute_prints_reasons_and_amounts(cookbook_folder):
    result = run(cookbook_folder, "substitute", "pound cake", "unsalted butter")
    assert result.exit_code == 0
    assert result.stdout.startswith(
        "Instead of 1 cup unsalted butter, softened in Pound Cake (step 2), where it is creamed:"
    )
    assert "Use 1 cup margarine." in result.stdout


def test_compare_puts_recipes_side_by_side(cookbook_folder):
    words = "pound cake", "butter", "--compare", "omelette", "--candidate", "olive oil", "--candidate", "shortening"
    header, first, _ = run(cookbook_folder, "substitute", *words).stdout.splitlines()[:3]
    assert header.index("Pound Cake") < header.index("Omelette")
    assert first.index("shortening") < first.index("olive oil")


def test_a_batch_is_answered_in_order_around_its_faults(tmp_path, jsonl):
    faults = ["{not json", [1], {"recipe": SALAD}, {"recipe": {}, "replace": "x"}, {"recipe": SALAD, "replace": "eel"}]
    batch = jsonl(
        {"recipe": SALAD, "replace": "walnuts"}, *faults, {"recipe": SALAD, "replace": SALAD["ingredients"][1]}
    )
    pantry = tmp_path / "pantry.txt"
    pantry.write_bytes(b"\xef\xbb\xbfPecans\r\nlime juice\r\n\r\n")
    result = run(tmp_path / "store", "substitute", "--batch", batch, "--pantry", pantry, "--format", "jsonl")
    first, *failed, last = lines(result)
    assert result.exit_code == 3
    assert [each["name"] for each in first["substitutes"]] == ["Pecans", "lime juice"]
    assert [each["name"] for each in last["substitutes"]] == ["lime juice", "Pecans"]
    assert [(each["substitutes"], bool(each["error"])) for each in failed] == [([], True)] * len(faults)
    assert f"{batch}:6: No ingredient 'eel'" in result.stderr


@pytest.mark.parametrize(
    "words", [(), ("omelette", "--batch", "x"), ("--batch", "x", "--save"), ("omelette", "--compare", "scones")]
)
def test_wrong_usage(cookbook_folder, words):
    assert run(cookbook_folder, "substitute", *words).exit_code == 2


def test_a_pantry_that_is_not_text_is_named(cookbook_folder, tmp_path):
    (tmp_path / "pantry").write_bytes(b"\x89PNG\xff\x00")
    result = run(cookbook_folder, "substitute", "omelette", "butter", "--pantry", tmp_path / "pantry")
    assert (result.exit_code, "is not a text file" in result.stderr) == (1, True)


def test_the_printed_adaptation_reads_back_as_a_clear_recipe(cookbook_folder, tmp_path):
    (tmp_path / "vegan.md").write_text(run(cookbook_folder, "substitute", "omelette", "--avoid", "vegan").stdout)
    (checked,) = lines(run(cookbook_folder, "check", tmp_path / "vegan.md", "--avoid", "vegan", "--format", "jsonl"))
    assert checked["title"] == "Omelette (vegan)"
    assert {each["verdict"] for each in checked["ingredients"]} == {"clear"}


def test_annotate_and_feedback(folder, jsonl):
    assert (
        run(folder, "annotate", "omelette", "--top", 1).stdout == "Wrote 6 annotations for 6 ingredients of 1 recipe.\n"
    )
    assert run(folder, "feedback", "add", "butter", "lard", "--rejected").exit_code == 0
    result = run(folder, "feedback", "import", jsonl({"replace": "milk", "with": "oat milk"}, {"replace": "milk"}))
    assert (result.exit_code, result.stdout) == (3, "1 swap stored, 1 skipped.\n")
