"""Where a trial's server listens, and which names and pages may address it."""

import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from ...engine import limits
from ...engine.errors import BadInput, RepairError
from ...engine.text import one_line, quoted

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}


class Url(NamedTuple):
    """The start of an address, spelled as a browser would spell it."""

    scheme: str
    host: str
    port: int
    path: str = ""
    """It is not escaped, and has no slash at its end."""

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _USUAL_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}{quote(self.path)}"


def _parse(text: str) -> Url | None:
    """Return None unless `text` is an HTTP address with no user, query or fragment."""
    try:
        parts = urlsplit(text)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    extra = parts.query or parts.fragment or "@" in parts.netloc or " " in host
    if extra or not host or parts.scheme not in _USUAL_PORTS:
        return None
    path = unquote(parts.path).rstrip("/")
    return Url(parts.scheme, host, port or _USUAL_PORTS[parts.scheme], path)


def read_public_url(text: str) -> Url:
    if not (url := _parse(text.strip())):
        raise BadInput(
            f"--public-url {quoted(text)} is not an address like https://trial.example.org."
        )
    return url


@dataclass(frozen=True)
class Site:
    """The server's own address, and that of the proxy or tunnel in front of it, if any."""

    local: Url
    public: Url | None = None

    @property
    def base(self) -> Url:
        """The address that seats are given."""
        return self.public or self.local

    def knows_host(self, header: str) -> bool:
        """Whether a `Host` header names this server.

        A hostile page can point its own name at this machine, so the name must be one of ours.
        The port does not matter, and an SSH tunnel changes it.
        """
        asked = _parse(f"http://{header}")
        return asked is not None and asked.host in (self.base.host, self.local.host, *LOOPBACK)

    def trusts_origin(self, header: str, host_header: str) -> bool:
        """Whether an `Origin` header is that of one of this server's own pages."""
        origin = _parse(header)
        if self.public and origin == self.public._replace(path=""):
            return True
        if not origin or origin.scheme != "http" or origin.host not in (self.local.host, *LOOPBACK):
            return False
        return origin.port == self.local.port or origin == _parse(f"http://{host_header}")

    def routes(self, path: str) -> list[str]:
        """Return what a request's path may mean. Only some proxies remove the public prefix."""
        prefix = self.base.path
        return [path, path[len(prefix) :]] if prefix and path.startswith(f"{prefix}/") else [path]


def listen(host: str, port: int | None, last_port: int) -> socket.socket:
    """Open the server's socket. With no port given, try the last one, so that links still work."""
    limits.check_range("--port", port or 0, 0, 65_535)
    if port is None and last_port:
        with suppress(OSError, OverflowError, TypeError):
            return _bind(host, last_port)
    try:
        return _bind(host, port or 0)
    except (OSError, TypeError) as error:
        cause = one_line(getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise RepairError(
            f"cannot listen on {one_line(host)}, port {port or 0}: {cause}."
        ) from None


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=1024)
    # Sockets that are accepted inherit this. Without it, each answer waits 40 ms for its ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_url(listener: socket.socket, host: str) -> Url:
    """Return a socket's address. One that listens on every interface goes by the machine's name."""
    address, port = listener.getsockname()[:2]
    name = socket.gethostname() if address in ("0.0.0.0", "::") else host
    return Url("http", name.lower(), port)
