import pytest


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_stores(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data-home")))
        patch.setenv("PYKEEN_HOME", str(tmp_path_factory.mktemp("pykeen")))
        patch.setenv("PYSTOW_HOME", str(tmp_path_factory.mktemp("pystow")))
        for name in ("STORE", "UPDATE_URL", "USER", "PASSWORD", "TOKEN"):
            patch.delenv(f"COOKGRAPH_{name}", raising=False)
        yield
