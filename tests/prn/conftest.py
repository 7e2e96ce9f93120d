"""Small stand-ins, made on the spot, for the word vectors, the photos and the pretrained networks."""

import json

import numpy as np
import pytest
import torch

from tests.samples import printed

FOODS = ["onion", "tomato", "carrot", "potato", "butter", "garlic", "leek", "celery", "apple", "pear", "rice", "egg"]
VERBS = ["chop", "fry", "boil", "bake", "mash"]


@pytest.fixture(autouse=True)
def _own_cache_and_one_thread(tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("kg.prn.encoders.user_cache_path", lambda name: cache)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    path = tmp_path_factory.mktemp("glove") / "glove.txt"
    random = np.random.default_rng(0)
    path.write_text("".join(f"{w} {' '.join(map(str, random.normal(size=8)))}\n" for w in [*FOODS, *VERBS, "the"]))
    return path


@pytest.fixture(scope="session")
def tiny_networks(tmp_path_factory):
    import transformers as hf
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder = tmp_path_factory.mktemp("networks")
    words = Tokenizer(models.WordLevel({w: n for n, w in enumerate(["[PAD]", "[UNK]", *FOODS, *VERBS])}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]", unk_token="[UNK]")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    networks = {
        "RESNET": hf.ResNetModel(hf.ResNetConfig(embedding_size=4, hidden_sizes=[16], depths=[1], layer_type="basic")),
        "SIGLIP": hf.SiglipModel(
            hf.SiglipConfig(text_config={**sizes, "vocab_size": 32}, vision_config={**sizes, "patch_size": 56})
        ),
        "TITLE": hf.BertModel(hf.BertConfig(**sizes, vocab_size=32)),
    }
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return {f"COOKGRAPH_{name}_MODEL": str(folder / name) for name in networks}


@pytest.fixture
def encoders(tiny_networks, monkeypatch):
    for variable, folder in tiny_networks.items():
        monkeypatch.setenv(variable, folder)


@pytest.fixture(scope="session")
def photo():
    from PIL import Image

    def write(path, seed):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (12, 9), tuple(np.random.default_rng(seed).integers(256, size=3).tolist())).save(path, "PNG")
        return path

    return write


@pytest.fixture(scope="session")
def dishes():
    """Twelve recipes, each as five (verb, food) steps."""
    random = np.random.default_rng(1)
    return [
        list(zip(random.permutation(VERBS).tolist(), random.permutation(FOODS)[:5].tolist(), strict=True))
        for _ in range(12)
    ]


@pytest.fixture(scope="session")
def recipeqa(tmp_path_factory, dishes, photo):
    """A folder in the official layout, with one question of each task on each recipe."""
    folder = tmp_path_factory.mktemp("recipeqa")
    for split, numbers in {"train": range(4), "val": range(4, 6), "test": range(6, 8)}.items():
        records = []
        for number in numbers:
            names = [f"dish-{number}_{step}_0.jpg" for step in range(5)]
            for step, name in enumerate(names):
                photo(folder / "images/images-qa" / split / "images-qa" / name, 10 * number + step)
            records += _records(
                f"dish-{number}", dishes[number], names, [f"dish-{(number + 1) % 4}_{n}_0.jpg" for n in range(3)]
            )
        (folder / f"{split}.json").write_text(json.dumps({"data": records}))
    return folder


def _records(name, steps, photos, foreign_items):
    bodies = [{"id": n, "body": f"Now {verb} the {food}."} for n, (verb, food) in enumerate(steps, 1)]
    titles = [f"{verb} {food}" for verb, food in steps]
    titled = [{**body, "title": title} for body, title in zip(bodies, titles, strict=True)]
    a, b, c, d, _ = photos
    odd = [a, b, foreign_items[0], d]
    questions = [
        ("visual_cloze", titled, [a, "@placeholder", c, d], [b, *foreign_items], 0),
        ("visual_coherence", titled, odd, odd, 2),
        ("visual_ordering", titled, ["Order them"], [[b, a, c, d], [a, b, c, d], [d, c, b, a], [a, c, b, d]], 1),
        ("textual_cloze", bodies, [*titles[:3], "@placeholder"], ["rice", "egg", "pear", titles[3]], 3),
    ]
    fields = ("task", "context", "question", "choice_list", "answer")
    return [
        {"recipe_id": name, "qid": f"{name}-{n}", **dict(zip(fields, q, strict=True))} for n, q in enumerate(questions)
    ]


@pytest.fixture
def cookgraph(tmp_path):
    return lambda *words, store=tmp_path / "store", status=0: printed(store, *words, status=status)
