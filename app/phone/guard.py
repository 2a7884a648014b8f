"""What every request must pass, before a byte of its body is read."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The token is the first part of every path, so that the page's relative addresses all carry it."""

    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self._app = app
        self._host = host
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        why = self._refusal(scope)
        await (PlainTextResponse(why, 403) if why else self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        token = scope["path"].removeprefix("/").partition("/")[0]
        if headers.getlist("host") != [self._host]:  # as when another site's name is pointed at this address
            return "This is not Jigsight's address. Use the one that it shows."
        if headers.getlist("origin") not in ([], [f"http://{self._host}"]):
            return "Only Jigsight's own page may ask this."
        if not secrets.compare_digest(token.encode(errors="replace"), self._token.encode()):
            return "This address is incomplete or out of date. Scan the code that Jigsight shows now."
        return None
