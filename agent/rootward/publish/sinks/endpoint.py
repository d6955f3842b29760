"""JSON over HTTP to an address that is itself a secret."""

import asyncio
import logging
import math
import re
import ssl
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec

from rootward.config.values import Secret
from rootward.publish.delivery.sink import DeliveryError

MOST_REPLY_BYTES = 1024 * 1024

Reply = TypeVar("Reply")


def bearer(token: Secret | None) -> dict[str, Secret]:
    return {"Authorization": Secret(f"Bearer {token.reveal().strip()}")} if token else {}


class Endpoint:
    def __init__(
        self,
        url: Secret,
        timeout: float,
        headers: Mapping[str, Secret] | None = None,
        pace: float = 0,
    ) -> None:
        self._url, self._timeout, self._pace = url, timeout, pace
        self._headers = headers or {}
        self._ready_at = -math.inf

    def request(
        self,
        method: str,
        path: str = "",
        body: object = None,
        query: Mapping[str, str] | None = None,
    ) -> bytes:
        """The body of a 2xx reply. Anything else is a `DeliveryError` with no secret in it."""
        time.sleep(max(0, self._ready_at - time.monotonic()))
        try:
            return asyncio.run(self._exchange(method, path, body, query or {}))
        except DeliveryError:
            raise
        except TimeoutError:
            raise DeliveryError(f"no complete reply within {self._timeout:g} s") from None
        except Exception as error:
            raise DeliveryError(_network_problem(error)) from None
        finally:
            self._ready_at = time.monotonic() + self._pace

    def error_code(self, text: str) -> str:
        """`text` if it is a bare code such as `channel_not_found`: a reply may echo a secret."""
        secrets = [secret.reveal() for secret in (self._url, *self._headers.values())]
        is_code = re.fullmatch(r"[a-z_]{1,40}", text) and not any(text in s for s in secrets)
        return text if is_code else ""

    async def _exchange(
        self, method: str, path: str, body: object, query: Mapping[str, str]
    ) -> bytes:
        import httpx

        # They log each request's URL and each reply's headers.
        for library in ("httpx", "httpcore"):
            logging.getLogger(library).setLevel(logging.WARNING)
        parts = urlsplit(self._url.reveal().strip())
        if path:
            parts = parts._replace(path=parts.path.rstrip("/") + path)
        url = httpx.URL(parts.geturl())
        if query:
            url = url.copy_merge_params(query)
        headers = httpx.Headers(
            {
                "Content-Type": "application/json; charset=utf-8",
                "Accept-Encoding": "identity",
                "User-Agent": "rootward",
            }
        )
        headers.update({name: value.reveal().strip() for name, value in self._headers.items()})
        content = None if body is None else msgspec.json.encode(body)
        # The client's own timeouts start again with every byte, so a slow drip would evade them.
        async with (
            httpx.AsyncClient(verify=_trust(), timeout=None, follow_redirects=False) as client,
            asyncio.timeout(self._timeout),
            client.stream(method, url, content=content, headers=headers) as reply,
        ):
            received = bytearray()
            async for chunk in reply.aiter_raw():
                received += chunk
                if len(received) > MOST_REPLY_BYTES:
                    break
        if reply.is_success:
            return bytes(received)
        status = reply.status_code
        code = self.error_code(received.decode(errors="replace").strip())
        detail = "(redirects are not followed)" if reply.is_redirect else code
        raise DeliveryError(
            f"HTTP {status} {detail}".strip(),
            permanent=status < 500 and status not in (408, 429),
            retry_after=_seconds_until(reply.headers.get("Retry-After", "")),
        )


def decoded(reply: bytes, shape: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(reply, type=shape)
    except msgspec.DecodeError:
        raise DeliveryError("the reply is not this API's; check the URL", permanent=True) from None


@cache
def _trust() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def _network_problem(error: Exception) -> str:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "its certificate is not trusted; SSL_CERT_FILE can name your own CA"
        cause = cause.__cause__ or cause.__context__
    kind = type(error).__name__
    return "cannot connect" if kind == "ConnectError" else f"the request failed with {kind}"


def _seconds_until(retry_after: str) -> float:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0
