"""The connections to providers: kept alive, and wary of addresses that visitors typed."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

import httpcore2
import httpx2
import openai

from rpstudio.llm.core.addresses import is_nearby, is_public
from rpstudio.llm.core.diagnosis import diagnose, seconds_to_wait
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Endpoint
from rpstudio.loops import on_this_loop

MAX_ERROR_BYTES = 20_000
#: Long enough for a person to read a reply and type the next message without a new handshake.
KEEP_ALIVE_SECONDS = 120
_TIMEOUT = httpx2.Timeout(None, connect=10)  # The other deadlines are the client's.
_LIMITS: dict[str, Any] = {
    "max_connections": None,
    "max_keepalive_connections": 64,
    "keepalive_expiry": KEEP_ALIVE_SECONDS,
}
_SENT_HEADERS = {"host", "accept", "accept-encoding", "authorization", "user-agent"}


@asynccontextmanager
async def send(
    endpoint: Endpoint, path: str, headers: Mapping[str, str], body: bytes | None = None
) -> AsyncIterator[httpx2.Response]:
    """Post `body`, or get. Leaving the block before the answer has ended hangs up."""
    if endpoint.key is None:
        raise ModelError(Cause.KEY_UNREADABLE)
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise ModelError(Cause.KEY_REJECTED)
    sdk = sdk_for(endpoint)
    # The answer is read uncompressed, so that its size on the wire is its size in memory.
    authorization = f"Bearer {endpoint.key}" if endpoint.key else openai.omit
    sent = {**headers, "Authorization": authorization, "Accept-Encoding": "identity"}
    # The SDK's typed methods walk every message and build a model of every chunk. These do not.
    options: dict[str, Any] = {"cast_to": httpx2.Response, "options": {"headers": sent}}
    try:
        if body is None:
            response = await sdk.get(endpoint.address + path, stream=True, **options)
        else:
            response = await sdk.post(endpoint.address + path, content=body, stream=True, **options)
    except openai.APIConnectionError as error:
        raise ModelError(Cause.UNREACHABLE, str(error.__cause__ or "")) from None
    except (httpx2.InvalidURL, UnicodeError):
        raise ModelError(Cause.WRONG_ADDRESS) from None
    try:
        yield response
    except httpx2.TransportError:
        raise ModelError(Cause.INTERRUPTED) from None
    finally:
        await response.aclose()


async def read_at_most(response: httpx2.Response, limit: int) -> str:
    body = bytearray()
    async for received in response.aiter_raw():
        body += received
        if len(body) >= limit:
            break
    return body[:limit].decode(errors="replace")


def sdk_for(endpoint: Endpoint) -> openai.AsyncOpenAI:
    if endpoint.public_only:
        return on_this_loop(_guarded)
    nearby = is_nearby(urlsplit(endpoint.address).hostname or "")
    return on_this_loop(_direct if nearby else _through_any_proxy)


def warm_up() -> None:
    """On the server's loop, so that the first reply does not wait for certificates to load."""
    on_this_loop(_direct)
    on_this_loop(_through_any_proxy)


def _guarded() -> openai.AsyncOpenAI:
    return _sdk(transport=PublicTransport(), trust_env=False)


def _direct() -> openai.AsyncOpenAI:
    return _sdk(trust_env=False)


def _through_any_proxy() -> openai.AsyncOpenAI:
    return _sdk(trust_env=True)


def _sdk(**options: Any) -> openai.AsyncOpenAI:
    """Address and key go with each request, so one client serves every provider."""
    http = httpx2.AsyncClient(
        verify=_tls(),
        limits=httpx2.Limits(**_LIMITS),
        follow_redirects=False,
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        event_hooks={"request": [_drop_ambient_headers], "response": [_raise_failure]},
        **options,
    )
    return openai.AsyncOpenAI(
        api_key="unused",
        base_url="https://unused.invalid",
        max_retries=0,
        timeout=_TIMEOUT,
        http_client=http,
    )


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _drop_ambient_headers(request: httpx2.Request) -> None:
    """The SDK adds headers from the site's environment, which are no business of other servers."""
    request.headers = httpx2.Headers(
        [
            (name, value)
            for name, value in request.headers.multi_items()
            if name in _SENT_HEADERS or name.startswith(("content-", "x-rp-", "anthropic-"))
        ]
    )


async def _raise_failure(response: httpx2.Response) -> None:
    """Ahead of the SDK, which would read an error of any size into memory."""
    if not response.is_success:
        wait = seconds_to_wait(response.headers.get("retry-after"), datetime.now(UTC))
        raise diagnose(response.status_code, await read_at_most(response, MAX_ERROR_BYTES), wait)


async def resolve(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


class _PublicBackend(httpcore2.AsyncNetworkBackend):
    """Connects to the very address that it checked, since a name can answer differently twice."""

    connector: httpcore2.AsyncNetworkBackend = httpcore2.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        try:
            addresses = await resolve(host, port)
        except OSError as error:
            raise httpcore2.ConnectError(error) from error
        if not all(map(is_public, addresses)):
            raise ModelError(Cause.ADDRESS_REFUSED)
        for address in addresses[:-1]:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await self.connector.connect_tcp(address, port, timeout)
        return await self.connector.connect_tcp(addresses[-1], port, timeout)


class PublicTransport(httpx2.AsyncHTTPTransport):
    def __init__(self) -> None:
        # The parent does nothing but build this pool, and has no way to pass it a backend.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=_tls(),
            network_backend=_PublicBackend(),
            **_LIMITS,
        )
