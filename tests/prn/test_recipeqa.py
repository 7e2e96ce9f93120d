import json
import re
import shutil
import sys

import numpy as np
import pytest

from embed.prn.settings import TASKS
from kg.core.errors import InputError, MissingExtraError, ModelError
from kg.lexicon.loading import load_lexicon
from kg.prn.encoders import ResNet, load_vectors
from kg.prn.recipeqa import read_questions

pytestmark = pytest.mark.slow


def read(file, medium="photos"):
    return read_questions([file], medium, TASKS, load_lexicon())


def test_entities_come_from_the_linker_and_photos_from_any_split(recipeqa, dishes):
    question_set = read(recipeqa / "val.json")
    assert question_set.recipes[0].entities == tuple(food for _, food in dishes[4])
    folders = [question_set.items[row].parts[-3] for (row,) in question_set.given[0].choices]
    assert folders == ["val", "train", "train", "train"]


def test_textual_cloze_keeps_the_titles_out_of_the_text(recipeqa, dishes):
    data = read(recipeqa / "val.json", "titles")
    recipe = data.recipes[0]
    assert recipe.steps == tuple(f"Now {verb} the {food}." for verb, food in dishes[4])
    assert [data.items[row] for (row,) in recipe.items] == [f"{verb} {food}" for verb, food in dishes[4]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"task": "riddle"}, "its task is 'riddle'"),
        ({"answer": 4}, "not the index of a choice"),
        ({"answer": "1"}, "not the index of a choice"),
        ({"question": ["a", "b"]}, "one @placeholder"),
        ({"choice_list": "abcd"}, "should be a list"),
        ({"choice_list": ["a", 3]}, "should be text"),
        ({"context": []}, "not a list of steps"),
        ({"context": [{}]}, "it has no 'body'"),
    ],
)
def test_a_bad_question_is_named_with_its_fault(recipeqa, tmp_path, change, cause):
    record = json.loads((recipeqa / "val.json").read_text())["data"][3]
    (tmp_path / "bad.json").write_text(json.dumps({"data": [record | change]}))
    with pytest.raises(InputError, match=f"Question 1 of .*bad.json.*{cause}"):
        read(tmp_path / "bad.json", "titles")


def test_missing_photos_name_the_options_that_help(recipeqa, tmp_path, cookgraph):
    shutil.copy(recipeqa / "val.json", tmp_path)
    assert re.search(
        "dish-4_0_0.jpg.*--images.*--items titles", cookgraph("prn", "answer", tmp_path / "val.json", status=1)
    )


@pytest.mark.usefixtures("encoders")
def test_visual_tasks_from_training_to_answers_that_ignore_file_names(recipeqa, glove, tmp_path, cookgraph):
    [report] = cookgraph("prn", "train", recipeqa, "--glove", glove, "--epochs", 1, "--format", "jsonl")
    assert (report["training_recipes"], report["validation_recipes"]) == (4, 2)
    scores = cookgraph("prn", "evaluate", recipeqa, "--format", "jsonl")
    tasks = [*((f"visual_{task}", 2) for task in TASKS), ("average", 6)]
    assert [(s["method"], s["task"], s["questions"]) for s in scores] == [
        (m, *t) for m in ("prn", "hasty") for t in tasks
    ]
    assert "trained on all of these" in cookgraph("prn", "evaluate", recipeqa / "train.json", status=1)

    text = (recipeqa / "test.json").read_text()
    (tmp_path / "renamed").mkdir()
    for number, path in enumerate(sorted(recipeqa.rglob("*.jpg"))):
        text = text.replace(path.name, shutil.copy(path, tmp_path / "renamed" / f"{number * 37 % 101}.png").name)
    (tmp_path / "renamed.json").write_text(re.sub(r'"answer": \d', '"answer": null', text))
    before = cookgraph("prn", "answer", recipeqa, "--format", "jsonl")
    after = cookgraph("prn", "answer", tmp_path / "renamed.json", "--images", tmp_path / "renamed", "--format", "jsonl")
    assert [each["scores"] for each in before] == [each["scores"] for each in after]
    assert [each["answer"] for each in before + after] == [0, 2, 1] * 2 + [None] * 6


@pytest.mark.usefixtures("encoders")
def test_textual_cloze_with_a_baseline_in_a_file_of_its_own(recipeqa, glove, tmp_path, cookgraph, monkeypatch):
    model = ("--model", tmp_path / "titles.safetensors")
    cookgraph("prn", "train", recipeqa, "--items", "titles", "--kind", "bidaf", "--glove", glove, "--epochs", 1, *model)
    assert not (tmp_path / "store").exists()
    assert re.search(r"bidaf +textual_cloze .* 2\nhasty", cookgraph("prn", "evaluate", recipeqa, *model))
    assert "show titles; these do not" in cookgraph("prn", "answer", recipeqa, "--items", "photos", *model, status=1)
    assert "--kind prn" in cookgraph("prn", "vectors", *model, status=1)
    monkeypatch.setenv("COOKGRAPH_TITLE_MODEL", "another")
    assert "prn train` again" in cookgraph("prn", "answer", recipeqa, *model, status=1)


@pytest.mark.usefixtures("encoders")
def test_without_a_model_siglip_answers_photos_and_nothing_answers_titles(recipeqa, cookgraph):
    answers = cookgraph("prn", "answer", recipeqa, "--format", "jsonl")
    assert [(each["method"], each["choice"]) for each in answers] == [
        ("siglip", np.argmax(a["scores"])) for a in answers
    ]
    assert len(answers) == 6
    assert "prn train" in cookgraph("prn", "answer", recipeqa, "--items", "titles", status=1)


@pytest.mark.usefixtures("encoders")
def test_siglip_answers_in_the_place_of_a_model_when_asked(recipeqa, cookgraph, glove):
    cookgraph("prn", "train", recipeqa, "--glove", glove, "--epochs", 1, "--task", "cloze")
    assert {each["method"] for each in cookgraph("prn", "answer", recipeqa, "--format", "jsonl")} == {"prn"}
    answers = cookgraph("prn", "answer", recipeqa, "--siglip", "--format", "jsonl")
    assert {each["method"] for each in answers} == {"siglip"}


class Counting(ResNet):
    seen = 0

    def encode(self, things):
        self.seen += len(things)
        return super().encode(things)


@pytest.mark.usefixtures("encoders")
def test_features_are_cached_by_content(tmp_path, photo):
    encoder, paths = Counting(), [photo(tmp_path / "a.png", 0), photo(tmp_path / "b.png", 1)]
    first = encoder.features(paths)
    paths[0] = paths[0].rename(tmp_path / "c.png")
    assert (encoder.features(paths) == first).all()
    assert encoder.seen == 2
    photo(paths[1], 2)
    assert (encoder.features(paths)[1] != first[1]).any()


def test_a_damaged_photo_is_named(tmp_path):
    (tmp_path / "torn.jpg").write_bytes(b"\xff\xd8 no more")
    with pytest.raises(InputError, match=r"torn\.jpg is not a photo"):
        ResNet().features([tmp_path / "torn.jpg"])


@pytest.mark.parametrize("module", ["transformers", "PIL.Image"])
def test_a_missing_library_names_the_extra(tmp_path, photo, monkeypatch, module):
    path = photo(tmp_path / "a.png", 0)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=r"\[prn\]"):
        ResNet().features([path])


def test_a_folder_without_the_network_names_the_variable(tmp_path, photo, monkeypatch):
    monkeypatch.setenv("COOKGRAPH_RESNET_MODEL", str(tmp_path))
    with pytest.raises(ModelError, match="COOKGRAPH_RESNET_MODEL"):
        ResNet().features([photo(tmp_path / "a.png", 0)])


def test_wide_word_vectors_are_reduced_and_an_unknown_word_is_the_mean(tmp_path):
    rows = np.random.default_rng(0).normal(size=(150, 120))
    lines = ["150 120", *(f"{n} {' '.join(map(str, row))}" for n, row in enumerate(rows))]
    (tmp_path / "wide.txt").write_text("\n".join(lines))
    vectors = load_vectors(tmp_path / "wide.txt")
    assert vectors.table.shape == (150, 100)
    np.testing.assert_allclose(vectors.of(["zorblat"])[0], vectors.table.mean(0), atol=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no word vectors"), ("a 1 2\nb 1", ":2 is not"), ("a 1 nan", ":1 is not")]
)
def test_a_bad_glove_file_is_refused(tmp_path, text, cause):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_vectors(tmp_path / "glove.txt")
