"""The names here are only header values: every request goes to the test's own server."""

import pytest

from kg.web.guards import LONGEST_BODY
from tests.web.serving import serving

PATHS = ["/", "/sparql?query=ASK{}", "/api/recipes", "/food/butter", "/static/main.js", "/openapi.json"]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "other.example@localhost"}, 400),
        ({"Host": "*"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({}, 200),
    ],
)
def test_host_and_origin_are_checked_on_every_path(client, headers, status):
    for path in PATHS:
        response = client.get(path, headers=headers)
        assert response.status_code == status, path
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert "access-control-allow-origin" not in response.headers


def test_more_can_be_allowed(store):
    with serving(store, allow_hosts=["Kitchen.example"], allow_origins="https://app.example:443/") as client:
        assert client.get("/", headers={"Host": "kitchen.example:8000"}).status_code == 200
        assert client.get("/", headers={"Host": "other.example"}).status_code == 403
        asking = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
        for response in (client.options("/api/check", headers=asking), client.get("/api/recipes", headers=asking)):
            assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, asking["Origin"])
        assert client.options("/api/check", headers=asking | {"Origin": "https://other.example"}).status_code == 403


@pytest.mark.parametrize("declared", [True, False])
def test_a_long_body_is_refused(client, declared):
    body = b" " * (LONGEST_BODY + 1)
    response = client.post("/api/parse", content=body if declared else iter([body]))
    assert (response.status_code, "limit" in response.json()["error"]) == (413, True)


def test_only_the_pages_own_files_are_served(client):
    assert client.get("/static/%2e%2e/app.py").status_code == 404
