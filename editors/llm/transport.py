"""Set up the HTTP connection: its proxy, certificates and headers, and each call's deadline."""

import asyncio
import ipaddress
import os
import socket
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import openai

from ...engine.errors import BadInput
from .endpoint import Endpoint


def is_local(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 127.1 is 127.0.0.1
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def proxy_variables(url: str) -> list[str]:
    """Name the proxy variables that apply. Their values may hold a password, so none is given."""
    names = () if is_local(url) else ("http_proxy", "https_proxy", "all_proxy")
    return sorted(name for name, value in os.environ.items() if value and name.lower() in names)


def open_sdk(endpoint: Endpoint) -> openai.AsyncOpenAI:
    local, certificates = is_local(endpoint.url), os.environ.get("SSL_CERT_FILE")
    verify: ssl.SSLContext | bool = True
    try:
        if local and not endpoint.url.startswith("https"):
            # This context trusts nobody. It is never used, and spares loading the certificates.
            verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        elif certificates:
            verify = ssl.create_default_context(cafile=Path(certificates))
        elif local:
            verify = ssl.create_default_context()
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise BadInput(
            f"SSL_CERT_FILE names {certificates}, which cannot be used: {cause}. "
            "Correct that variable, or unset it."
        ) from None
    try:
        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False, trust_env=not local, verify=verify
        )
    except Exception as error:  # its kinds are the transport's own
        names = " or ".join(proxy_variables(endpoint.url)) or "the system's proxy setting"
        if isinstance(error, ImportError):
            raise BadInput(
                f"{names} names a SOCKS proxy. Run `pip install socksio` to use it, or unset it."
            ) from None
        raise BadInput(f"{names} is no usable proxy URL. Correct it, or unset it.") from None
    return openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",
        max_retries=0,
        timeout=openai.Timeout(None, connect=10),
        http_client=http,
    )


def own_headers(endpoint: Endpoint) -> dict[str, Any]:
    """Give the headers for each request to this endpoint.

    They are the user's own, and they undo those that the SDK takes from the environment for any
    server that it calls.
    """
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    if endpoint.key_variable != "OPENAI_API_KEY":
        names += ["OpenAI-Organization", "OpenAI-Project"]
    bearer = f"Bearer {endpoint.key or 'none'}"
    undone = {name: bearer if name.lower() == "authorization" else openai.omit for name in names}
    # A header that the SDK has in another spelling must be replaced under that spelling too.
    ours = endpoint.headers
    return {name: ours.get(name.title(), value) for name, value in undone.items()} | ours


class Queue:
    """The calls that are waiting at one server, which may answer them one at a time."""

    def __init__(self) -> None:
        self._waiting: set[object] = set()
        self._most = 0
        self._last_answer = 0.0

    @asynccontextmanager
    async def one_call(self, seconds: float) -> AsyncIterator[None]:
        """Hold one call to its deadline, without counting the time that it waits behind others.

        The deadline starts again whenever the server answers another call. That can happen as many
        times as there are calls at once.
        """
        loop, began = asyncio.get_running_loop(), time.monotonic()

        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            due = min(max(began, self._last_answer) + seconds, began + self._most * seconds)
            if (left := due - time.monotonic()) > 0:
                timer = loop.call_later(left, check)
            else:
                timeout.reschedule(loop.time())

        async with asyncio.timeout(None) as timeout:
            timer = loop.call_later(seconds, check)
            self._most = max(self._most, len(self._waiting) + 1) if self._waiting else 1
            self._waiting.add(timeout)
            try:
                yield
            finally:
                self._waiting.remove(timeout)
                timer.cancel()
        self._last_answer = time.monotonic()


_QUEUES: dict[str, Queue] = {}


def queue_at(url: str) -> Queue:
    return _QUEUES.setdefault(url, Queue())
