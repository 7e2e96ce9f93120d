"""One SPARQL 1.1 server over HTTP: its URLs, credentials, time-outs and retries."""

import os
import time
from collections.abc import Callable
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit

from kg.core.errors import InputError, StoreError

Reply = TypeVar("Reply")
Parameters = list[tuple[str, str]]

_PAUSES = (0.5, 2.0)
_PASSING = {408, 429, 502, 503, 504}


class RefusedError(StoreError):
    """The server understood the request and would not, or could not, carry it out."""


class Endpoint:
    """It reads COOKGRAPH_UPDATE_URL, _USER, _PASSWORD, _AUTH (basic or digest), _TOKEN and _TIMEOUT."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.username or parts.password:
            raise InputError("Give the store's credentials in COOKGRAPH_USER and COOKGRAPH_PASSWORD, not in its URL.")
        self.url = url
        beside = url.removesuffix("query") + "update" if url.endswith("/query") else url
        self.update_url = os.environ.get("COOKGRAPH_UPDATE_URL") or beside
        timeout = os.environ.get("COOKGRAPH_TIMEOUT", "120")
        if not timeout.isdecimal() or not int(timeout):
            raise InputError(f"COOKGRAPH_TIMEOUT must be a whole number of seconds, not {timeout!r}.")
        self._timeout = int(timeout)

    def query(self, sparql: str, accept: str, dataset: Parameters, read: Callable[[bytes], Reply]) -> Reply:
        """Ask over a dataset. `read` checks the body, and raises ValueError or SyntaxError if it was cut off."""
        return self._send(self.url, "SELECT", sparql, [("Accept", accept)], dataset, read)

    def update(self, sparql: str) -> None:
        """Send an update that may safely arrive twice."""
        self._send(self.update_url, "INSERT", sparql, [("Accept", "*/*")], [], bytes)

    def _send(
        self,
        url: str,
        kind: str,
        sparql: str,
        headers: Parameters,
        parameters: Parameters,
        read: Callable[[bytes], Reply],
    ) -> Reply:
        from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

        for pause in (*_PAUSES, None):
            try:
                with self._client(url, kind, sparql, headers, parameters).query().response as response:
                    if response.headers.get("X-SQL-State"):  # Virtuoso's sign of a partial answer
                        raise ValueError(response.headers.get("X-SQL-Message", "it is partial"))
                    return read(response.read())
            except (SPARQLWrapperException, HTTPError) as error:
                if getattr(error, "code", None) not in _PASSING:
                    raise _refusal(url, error) from None
                problem = str(error)
            except (OSError, HTTPException) as error:
                problem = str(getattr(error, "reason", error))
            except (ValueError, SyntaxError) as error:
                problem = f"its answer was cut off, or is not SPARQL's ({error})"
            time.sleep(pause or 0)
        raise StoreError(f"The server at {url} failed {len(_PAUSES) + 1} times: {problem}")

    def _client(self, url: str, kind: str, sparql: str, headers: Parameters, parameters: Parameters) -> Any:
        from SPARQLWrapper import JSON, POST, SPARQLWrapper

        client = SPARQLWrapper(url, returnFormat=JSON, agent="cookgraph")
        # Not setQuery, which guesses the kind by regular expression.
        client.queryString, client.queryType = sparql, kind
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.setTimeout(self._timeout)
        if user := os.environ.get("COOKGRAPH_USER"):
            client.setHTTPAuth("DIGEST" if os.environ.get("COOKGRAPH_AUTH", "").lower() == "digest" else "BASIC")
            client.setCredentials(user, os.environ.get("COOKGRAPH_PASSWORD", ""))
        elif token := os.environ.get("COOKGRAPH_TOKEN"):
            client.addCustomHttpHeader("Authorization", f"Bearer {token}")
        for header in headers:
            client.addCustomHttpHeader(*header)
        for parameter in parameters:
            client.addParameter(*parameter)
        return client


def _refusal(url: str, error: Exception) -> StoreError:
    cause = error if isinstance(error, HTTPError) else error.__context__
    status = getattr(cause, "code", 0)
    if status in (401, 403):
        return StoreError(
            f"The server at {url} denies access (HTTP {status}). Set COOKGRAPH_USER and COOKGRAPH_PASSWORD, or "
            "COOKGRAPH_TOKEN; and COOKGRAPH_UPDATE_URL if it takes updates elsewhere."
        )
    if status in (404, 405):
        return StoreError(
            f"{url} is not a SPARQL endpoint for this (HTTP {status}). Check it, and COOKGRAPH_UPDATE_URL."
        )
    said = str(error).partition("Response:\n")[2] or str(error)
    return RefusedError(f"The server at {url} refused a request (HTTP {status}): {said[:400]}")
