"""Download a URL, within a time and a size."""

import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from kg.core import InputError
from kg.readers import limits

_REDIRECTS = 10
_SLOWEST = 50_000
"""Bytes a second. A download earns time at this rate, so that a large file may finish and a trickle may not."""
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; cookgraph)", "Accept-Encoding": "identity"}


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


@contextmanager
def fetch(
    url: str, *, max_bytes: int = limits.DOWNLOAD_SIZE, timeout: float = limits.DOWNLOAD_SECONDS
) -> Iterator[IO[bytes]]:
    """The body of a URL as a temporary file, open at its start. Any failure is an `InputError`.

    `timeout` is the longest silence, in seconds, and also how far the download may fall behind 50 kB a second.
    """
    import httpx

    with tempfile.NamedTemporaryFile(prefix="cookgraph-") as body:
        try:
            with httpx.Client(timeout=timeout, headers=_HEADERS) as client:
                _download(client, url, body, max_bytes, time.monotonic() + timeout)
        except (httpx.TimeoutException, TimeoutError) as error:
            raise InputError(f"the download timed out after {timeout:g} seconds") from error
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, zlib.error) as error:
            raise InputError(f"the download failed: {error}") from error
        body.seek(0)
        yield body


def _download(client: Any, url: str, body: IO[bytes], max_bytes: int, deadline: float) -> None:
    # httpx would read the whole body of each redirect into memory, so they are followed here.
    request = client.build_request("GET", url)
    for _ in range(_REDIRECTS):
        response = client.send(request, stream=True)
        if (request := response.next_request) is None:
            break
        response.close()
    else:
        raise InputError(f"the download failed: more than {_REDIRECTS} redirects")
    if not response.is_success:
        raise InputError(f"the download failed: the server answered {response.status_code} {response.reason_phrase}")
    if int(response.headers.get("Content-Length", 0)) > max_bytes:
        raise limits.too_large("the download", max_bytes)
    # Some servers compress though asked not to. httpx would unpack that with no regard to the cap.
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for chunk in response.iter_raw():
        body.write(unpacker.decompress(chunk, max_bytes + 1) if packed else chunk)
        if max(body.tell(), response.num_bytes_downloaded) > max_bytes:
            raise limits.too_large("the download", max_bytes)
        if time.monotonic() > deadline + body.tell() / _SLOWEST:
            raise TimeoutError
