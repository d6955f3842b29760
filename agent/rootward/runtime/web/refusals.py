"""Why a request is refused: a page for people, and a line for programs."""

from enum import Enum
from http import HTTPStatus
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from rootward.publish.pages import CONTENT_SECURITY_POLICY
from rootward.publish.pages.index import REFRESH_SECONDS
from rootward.publish.pages.rendering import render
from rootward.runtime.web.access import USER

PRIVATE = {
    "content-security-policy": CONTENT_SECURITY_POLICY,
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
_FOR_PROGRAMS = ("/alerts", "/metrics", "/healthz", ".json")
_HOW = f"Sign in as {USER}, with the agent's http.token as the password."


class Refusal(Enum):
    """Each is a status code, a heading and advice. None quotes the request, which has secrets."""

    SIGNED_OUT = 401, "Sign in", _HOW
    WRONG_PASSWORD = 401, "Wrong user name or password", _HOW
    NO_KEY = (
        401,
        "This link has no key",
        f"A report's link ends in a key. Copy the whole link again, or sign in as {USER}.",
    )
    # Not 401, for which a browser asks for a password in place of showing the page.
    WRONG_KEY = (
        403,
        "This link's key is wrong",
        "The link was cut short or changed, or the agent has another token by now. "
        "Copy the whole link again, or sign in.",
    )
    NOT_LOCAL = (
        403,
        "Open only on localhost",
        "Set http.token to use this from anywhere but localhost.",
    )
    NO_INCIDENT = (
        404,
        "No such incident",
        "This agent keeps only recent incidents. In a group, another replica may have this one.",
    )
    NO_LIFETIMES = 404, "No such lifetimes", "This agent has none yet. Its index lists them."
    NO_PAGE = 404, "No such page", "The agent has nothing at this address. Check the link."
    BUSY = 503, "The agent is busy", "Too many pages are being made. Try again."

    def __init__(self, status_code: int, heading: str, advice: str) -> None:
        self.status_code, self.heading, self.advice = status_code, heading, advice


class RefusedError(HTTPException):
    def __init__(self, refusal: Refusal) -> None:
        is_challenge = refusal.status_code == HTTPStatus.UNAUTHORIZED
        headers = {"www-authenticate": 'Basic realm="Rootward"'} if is_challenge else None
        super().__init__(refusal.status_code, f"{refusal.heading}. {refusal.advice}", headers)
        self.refusal = refusal


async def explain(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code == HTTPStatus.NOT_FOUND and not isinstance(error, RefusedError):
        error = RefusedError(Refusal.NO_PAGE)
    headers = PRIVATE | dict(error.headers or {})
    if not isinstance(error, RefusedError) or request.scope["path"].endswith(_FOR_PROGRAMS):
        return PlainTextResponse(error.detail, error.status_code, headers)
    refusal = error.refusal
    action, address = _way_on(refusal, request)
    page = render(
        "refusal.html",
        heading=refusal.heading,
        advice=refusal.advice,
        action=action,
        address=address,
        # An index left open on a wall must not stop at one busy moment.
        retry_seconds=REFRESH_SECONDS if refusal is Refusal.BUSY else None,
    )
    return HTMLResponse(page, error.status_code, headers)


def _way_on(refusal: Refusal, request: Request) -> tuple[str | None, str]:
    """A link's text and address. It is relative, since a proxy may have taken off a prefix."""
    index = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
    if refusal in (Refusal.NO_KEY, Refusal.WRONG_KEY):
        return "Sign in", f"{index}incidents/{quote(request.path_params['incident'], safe='')}"
    if refusal.status_code == HTTPStatus.UNAUTHORIZED:
        return "Sign in", index
    return "See all incidents" if refusal.status_code == HTTPStatus.NOT_FOUND else None, index
