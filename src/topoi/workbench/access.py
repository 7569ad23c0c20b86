"""Who may ask the server anything: the holder of its key, from its own page, under its own name."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = [f"{name}:{port}" for name in (LOOPBACK, "localhost")]
        self._key = secrets.token_urlsafe(24)
        self._ticket: str | None = None

    @property
    def address(self) -> str:
        return f"http://{self._hosts[0]}/?key={self._key}"

    def address_for_once(self) -> str:
        """For starting a browser, whose arguments other users of the machine can see."""
        self._ticket = secrets.token_urlsafe(24)
        return f"http://{self._hosts[0]}/?ticket={self._ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        """None if the request may pass."""
        host = request.headers.get("host")
        if host not in self._hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("The workbench answers only its own page.", 403)
        if self._ticket and _is_same(request.query_params.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(f"/?key={self._key}")
        if not _is_same(request.query_params.get("key", ""), self._key):
            return PlainTextResponse("Use the whole address that topoi open printed, with its key.", 403)
        return None


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
