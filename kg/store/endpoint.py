"""One SPARQL 1.1 server over HTTP: its URLs, credentials, time-outs and retries."""

import os
import time
from collections.abc import Callable
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPDigestAuthHandler, HTTPRedirectHandler, OpenerDirector, Request, build_opener
from urllib.request import HTTPPasswordMgrWithDefaultRealm as Passwords

from kg.core import InputError, StoreError

Reply = TypeVar("Reply")
Parameters = list[tuple[str, str]]

_PAUSES = (0.5, 2.0)
_TEMPORARY = {408, 429, 502, 503, 504}


class RefusedError(StoreError):
    """The server understood the request and would not, or could not, carry it out."""


class DeniedError(StoreError):
    """A request did not reach the store: it was redirected, lacked credentials, or went to a wrong address."""


class _NoRedirects(HTTPRedirectHandler):
    """urllib would repeat a POST as a GET with no body, and a lost update would look like a success."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Endpoint:
    """Sends queries and updates. It reads COOKGRAPH_UPDATE_URL, _USER, _PASSWORD, _AUTH, _TOKEN and _TIMEOUT."""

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
        self._user, self._password = os.environ.get("COOKGRAPH_USER"), os.environ.get("COOKGRAPH_PASSWORD", "")
        self._uses_digest = os.environ.get("COOKGRAPH_AUTH", "").lower() == "digest"

    def query(self, sparql: str, accept: str, dataset: Parameters, read: Callable[[bytes], Reply]) -> Reply:
        """Ask over a dataset. `read` checks the body, and raises ValueError or SyntaxError if it was cut off."""
        return self._send(self._request(self.url, "SELECT", sparql, accept, dataset), read)

    def update(self, sparql: str) -> None:
        """Send an update that may safely arrive twice."""
        self._send(self._request(self.update_url, "INSERT", sparql, "*/*", []), bytes)

    def _send(self, request: Request, read: Callable[[bytes], Reply]) -> Reply:
        url = request.full_url
        for pause in (*_PAUSES, None):
            try:
                with self._opener(url).open(request, timeout=self._timeout) as response:
                    if response.headers.get("X-SQL-State"):  # Virtuoso's sign of a partial answer
                        raise ValueError(response.headers.get("X-SQL-Message", "it is partial"))
                    return read(response.read())
            except HTTPError as error:
                with error:
                    if error.code not in _TEMPORARY:
                        raise _refusal(url, error) from None
                problem = str(error)
            except TimeoutError:  # The server is probably still at work on it, so a second copy would only add load.
                problem = f"A request to {url} timed out after {self._timeout} seconds."
                raise StoreError(f"{problem} COOKGRAPH_TIMEOUT allows more.") from None
            except (OSError, HTTPException) as error:
                problem = str(getattr(error, "reason", error))
            except (ValueError, SyntaxError) as error:
                problem = f"its answer was cut off, or is not SPARQL's ({error})"
            time.sleep(pause or 0)
        raise StoreError(f"The server at {url} failed {len(_PAUSES) + 1} times: {problem}")

    def _request(self, url: str, kind: str, sparql: str, accept: str, parameters: Parameters) -> Request:
        """SPARQLWrapper only builds the request. Sending it through there would follow redirects."""
        from SPARQLWrapper import JSON, POST, SPARQLWrapper  # It loads rdflib.

        client = SPARQLWrapper(url, returnFormat=JSON, agent="cookgraph")
        # Not setQuery, which guesses the kind by regular expression.
        client.queryString, client.queryType = sparql, kind
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.addCustomHttpHeader("Accept", accept)
        if self._user and not self._uses_digest:
            client.setCredentials(self._user, self._password)
        elif not self._user and (token := os.environ.get("COOKGRAPH_TOKEN")):
            client.addCustomHttpHeader("Authorization", f"Bearer {token}")
        for parameter in parameters:
            client.addParameter(*parameter)
        return client._createRequest()

    def _opener(self, url: str) -> OpenerDirector:
        if not (self._user and self._uses_digest):
            return build_opener(_NoRedirects)
        passwords = Passwords()
        passwords.add_password(None, url, self._user, self._password)
        return build_opener(_NoRedirects, HTTPDigestAuthHandler(passwords))


def _refusal(url: str, error: HTTPError) -> StoreError:
    status = error.code
    log_in = "COOKGRAPH_USER and COOKGRAPH_PASSWORD, or COOKGRAPH_TOKEN"
    if 300 <= status < 400:
        return DeniedError(
            f"The server at {url} redirects to {error.headers.get('Location', 'another address')} (HTTP {status}), "
            f"and redirects are not followed. If that is a login page, set {log_in}. "
            "If the endpoint has moved, give its address in --store or COOKGRAPH_UPDATE_URL."
        )
    if status in (401, 403):
        advice = f"Set {log_in}; and COOKGRAPH_UPDATE_URL if it takes updates elsewhere."
        return DeniedError(f"The server at {url} denies access (HTTP {status}). {advice}")
    if status in (404, 405):
        advice = "Check it, and COOKGRAPH_UPDATE_URL."
        return DeniedError(f"{url} is not a SPARQL endpoint for this (HTTP {status}). {advice}")
    said = error.read(400).decode(errors="replace") or error.reason
    return RefusedError(f"The server at {url} refused a request (HTTP {status}): {said}")
