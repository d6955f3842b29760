"""Who may see the pages and send alerts."""

import hmac
from base64 import b64encode
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote, urlsplit

from starlette.requests import Request

from rootward.config.schema import Http
from rootward.model.verdict import Verdict

USER = "rootward"


class Access:
    """With a token, everyone needs it. Without one, only a server on loopback lets anyone in."""

    def __init__(self, http: Http, bound: tuple[Any, ...]) -> None:
        host, port = bound[:2]
        self._token = http.token.reveal().encode() if http.token else None
        self._on_loopback = ip_address(host).is_loopback
        self._public = http.public_url and http.public_url.rstrip("/")
        self.base_url = self._public or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        self._own_names = {"localhost", host, urlsplit(self.base_url).hostname}

    @property
    def has_token(self) -> bool:
        return self._token is not None

    def allows(self, request: Request) -> bool:
        if self._token is None:
            # Checking the name keeps out a web page that points its own domain at 127.0.0.1.
            host = request.headers.get("host", "")
            name = host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0]
            return self._on_loopback and name.lower() in self._own_names
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        basic = b64encode(f"{USER}:".encode() + self._token)
        expected = {"bearer": self._token, "basic": basic}.get(scheme.lower())
        return expected is not None and hmac.compare_digest(given.encode("latin-1"), expected)

    def has_key(self, request: Request, incident: str) -> bool:
        given, key = request.query_params.get("key", "").encode(), self._key(incident)
        return bool(key and hmac.compare_digest(given, key.encode()))

    def path(self, verdict: Verdict) -> str:
        """The report's address, relative to the index. Its key opens that report and no other."""
        key = self._key(verdict.id)
        return f"incidents/{quote(verdict.id, safe='')}" + (f"?key={key}" if key else "")

    def link(self, verdict: Verdict) -> str | None:
        """For chat; None where no reader could open it."""
        opens = self._on_loopback or (self._public and self._token)
        return f"{self.base_url}/{self.path(verdict)}" if opens else None

    def _key(self, incident: str) -> str | None:
        if self._token is None:
            return None
        return hmac.new(self._token, incident.encode(), "sha256").hexdigest()[:32]
