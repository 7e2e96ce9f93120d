import errno
import json

import pytest

from kg import InputError
from kg.cli.linked_data import FORMATS
from kg.core.files import write_output, writing_output
from tests.samples import TOAST, many, run

DOT = "digraph flow {\n}\n"


@pytest.mark.parametrize(
    "mine",
    [
        "# Toast\n\n- bread\n",
        json.dumps(TOAST),
        '[\n{"@context": "https://schema.org", "@type": "Recipe"}]',
        "@prefix food: <https://w3id.org/cookgraph/food/> .\n",
        '<svg xmlns="http://www.w3.org/2000/svg" width="9"/>',
        "title\tingredients\n",
    ],
)
def test_a_users_own_file_is_replaced_only_if_they_insist(tmp_path, mine):
    (path := tmp_path / "mine").write_text(mine)
    with pytest.raises(InputError, match="--overwrite"):
        write_output(path, mine + "\n")
    assert path.read_text() == mine
    write_output(path, DOT, overwrite=True)
    assert path.read_text() == DOT


def test_an_input_is_not_replaced_under_another_name(tmp_path):
    (path := tmp_path / "a").write_text(DOT)
    (link := tmp_path / "b").symlink_to(path)
    with pytest.raises(InputError, match="also an input"):
        write_output(link, DOT, inputs=["A title", path])


def test_a_link_and_a_private_file_stay_so(tmp_path):
    (path := tmp_path / "a").write_text(DOT)
    path.chmod(0o600)
    (link := tmp_path / "b").symlink_to(path)
    write_output(link, DOT * 2)
    assert (path.read_text(), path.stat().st_mode & 0o777) == (DOT * 2, 0o600)


def test_a_full_disk_leaves_nothing_and_names_the_file(tmp_path):
    with pytest.raises(InputError, match=r"out\.dot: No space"), writing_output(tmp_path / "out.dot") as draft:
        draft.write_text("digr")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(tmp_path.iterdir())


COMMANDS = [
    *(("show", "Toast", "--format", form, "-o") for form in ("text", "svg", "dot", "mermaid")),
    *(("show", "Toast", "--timeline", "--format", form, "-o") for form in ("text", "svg", "jsonl")),
    *(("export", "Toast", "--format", form, "-o") for form in FORMATS),
    *(("vectors", "--format", form, "-o") for form in ("word2vec", "npz", "projector")),
    ("map", "-o"),
]


def test_every_command_replaces_its_own_output_and_neither_a_recipe_nor_a_backup(stocked, store, tmp_path):
    stocked.ingest(*many(3))
    stocked.backup(backup := tmp_path / "b.zip")
    for n, command in enumerate(COMMANDS):
        path = tmp_path / (f"{n}.zip" if "neo4j" in command else str(n))
        for other in (b"# Toast\n", backup.read_bytes()):
            path.write_bytes(other)
            assert "--overwrite" in run(store, *command, path).stderr, command
            assert path.read_bytes() == other
        assert run(store, *command, path, "--overwrite").exit_code == run(store, *command, path).exit_code == 0, command
