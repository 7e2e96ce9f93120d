"""Who may use a server, and how much a query may take of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kg.core.errors import InputError

SECONDS = 30.0
MEGABYTES = 1024
WORKERS = 8
LONGEST_BODY = 1_000_000
ANY = "*"

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SHORTEST_TOKEN = 16
_HOST = r"(?:([a-z0-9_.-]+)|\[([0-9a-f:.]+)\])(?::\d{1,5})?"


def host_name(header: str) -> str | None:
    """Return the name or address in a Host header, without its port; None if it is not well formed."""
    match = re.fullmatch(_HOST, header.lower())
    return (match[1] or match[2]).removesuffix(".") if match else None


class Access:
    """The hosts and origins that may use a server, and the token for writes. Without one, it is read-only."""

    def __init__(self, token: str | None, hosts: Iterable[str], origins: Iterable[str]) -> None:
        if token is not None and not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
            raise InputError(f"The token must be {_SHORTEST_TOKEN} or more ASCII characters, with no spaces.")
        self.token = token
        self.hosts = {*_LOOPBACK, *map(_checked_host, [hosts] if isinstance(hosts, str) else hosts)}
        self.origins = set(map(_checked_origin, [origins] if isinstance(origins, str) else origins))


@dataclass(frozen=True, slots=True)
class QueryLimits:
    """The limits of SPARQL queries. The megabytes are those of one worker process and its answer together."""

    seconds: float
    megabytes: int
    workers: int

    def __post_init__(self) -> None:
        if not (0 < self.seconds <= 86_400 and self.megabytes >= 1 and self.workers >= 1):
            raise InputError("A query needs a time limit of up to a day, some memory and at least one worker.")


def _checked_host(host: str) -> str:
    name = ANY if host == ANY else host_name(host) or host_name(f"[{host}]")
    if not name:
        raise InputError(f"{host!r} is not a host. Give a name or an address, as in `--allow-host kitchen.local`.")
    return name


def _checked_origin(origin: str) -> str:
    plain = origin.lower().removesuffix("/")
    if plain != ANY and not re.fullmatch(f"https?://{_HOST}", plain):
        raise InputError(f"{origin!r} is not an origin. Give a scheme and a host, as in https://app.example.org.")
    # Browsers leave out the scheme's own port.
    return plain.removesuffix(":443" if plain.startswith("https:") else ":80")
