from tests.substitute.conftest import jsonl  # noqa: F401
