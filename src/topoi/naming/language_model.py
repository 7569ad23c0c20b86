"""Asking a server for names, by the chat completions protocol of OpenAI that most servers follow."""

import json
import os
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.parse import SplitResult, urlsplit

from topoi.editing.renaming import LONGEST_NAME, LONGEST_SENTENCE, UnusableReplyError
from topoi.errors import InputError, TopoiError

KEY_VARIABLE = "TOPOI_NAMER_KEY"  # Our own, so that a key meant for one service is never sent to another.
ENDPOINT = "/chat/completions"
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
SECONDS = 120.0  # For one reply.
MOST_BYTES = 1 << 20
LONGEST_PAUSE = 20  # Seconds that a busy server may ask us to wait.

_SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": LONGEST_NAME},
        "sentence": {"type": "string", "maxLength": LONGEST_SENTENCE},
    },
    "required": ["name", "sentence"],
    "additionalProperties": False,
}
# Small models need these, but not every server or model takes them.
_OPTIONS = {
    "temperature": 0,
    "max_tokens": 1000,
    "response_format": {"type": "json_schema", "json_schema": {"name": "topic", "strict": True, "schema": _SCHEMA}},
}


class ServerError(TopoiError):
    """A server that gave no reply."""


@dataclass(frozen=True)
class _Response:
    status: int
    content: bytes
    retry_after: str


@dataclass
class Server:
    """A function from a prompt to the server's reply."""

    address: SplitResult
    model: str | None
    key: str = field(repr=False)
    takes_options: bool = True

    @classmethod
    def at(cls, url: str, model: str | None) -> "Server":
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not _is_plain(key):
            raise InputError(f"{KEY_VARIABLE} has spaces or characters that no key has. Set it again.")
        return cls(_endpoint(url), model, key)

    @property
    def origin(self) -> str:
        """All of the address that is shown, since the rest may hold a secret."""
        return f"{self.address.scheme}://{self.address.netloc}"

    @property
    def is_local(self) -> bool:
        return self.address.hostname in THIS_MACHINE

    def __call__(self, prompt: str) -> str:
        response = self._post(prompt)
        if response.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY) and self.takes_options:
            self.takes_options = False
            response = self._post(prompt)
        if response.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            time.sleep(min(float(response.retry_after), LONGEST_PAUSE) if response.retry_after.isdecimal() else 1)
            response = self._post(prompt)
        if response.status != HTTPStatus.OK:
            raise ServerError(self._without_key(f"{self.origin} answered {response.status}. {_trouble(response)}"))
        match _decoded(response):
            case {"choices": [{"message": {"content": str(reply)}}, *_]}:
                return self._without_key(reply)
            case {"choices": [{"message": dict()}, *_]}:
                raise UnusableReplyError("The language model declined to answer.")
        raise ServerError(f"{self.origin} did not answer with a chat completion. Check the address.")

    def _post(self, prompt: str) -> _Response:
        body: dict[str, object] = {"messages": [{"role": "user", "content": prompt}]}
        if self.model:
            body["model"] = self.model
        if self.takes_options:
            body |= _OPTIONS
        headers = {"Content-Type": "application/json", "User-Agent": "topoi"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        deadline = time.monotonic() + SECONDS
        asked = request.Request(self.address.geturl(), json.dumps(body).encode(), headers)
        try:
            with self._opener().open(asked, timeout=SECONDS) as response:
                return _Response(response.status, _content(response, deadline), response.getheader("Retry-After", ""))
        except (OSError, HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise ServerError(f"{self.origin} took over {SECONDS:g} seconds. Try a smaller model.") from None
            message = f"No answer from {self.origin}: {cause}. Check the address, and that the server is running."
            raise ServerError(self._without_key(message)) from None

    def _opener(self) -> request.OpenerDirector:
        """With no handler for redirects, which would take the text and the key to another address."""
        opener = request.OpenerDirector()
        opener.add_handler(request.HTTPHandler())
        opener.add_handler(request.HTTPSHandler())
        if not self.is_local:
            opener.add_handler(request.ProxyHandler())
        return opener

    def _without_key(self, text: str) -> str:
        """Some servers repeat a key that they refuse."""
        return text.replace(self.key, "[key]") if self.key else text


def _endpoint(url: str) -> SplitResult:
    unusable = InputError("--namer takes a web address, such as http://localhost:8080/v1. Check it.")
    try:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0 or not _is_plain(url):
            raise unusable
    except ValueError:
        raise unusable from None
    if address.username is not None:
        raise InputError(f"--namer takes no user or password in its address. Put the key in {KEY_VARIABLE}.")
    base = address.path.rstrip("/").removesuffix(ENDPOINT) if address.path.strip("/") else "/v1"
    return address._replace(path=base + ENDPOINT, fragment="")


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def _content(response: HTTPResponse, deadline: float) -> bytes:
    """In pieces, since a socket's time-out starts again with every byte."""
    content = bytearray()
    while piece := response.read1(1 << 16):
        content += piece
        if len(content) > MOST_BYTES:
            raise ServerError("The answer is over a megabyte, which is no name. Check the address.")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(content)


def _decoded(response: _Response) -> object:
    try:
        return json.loads(response.content)
    except (ValueError, RecursionError):
        return None


def _trouble(response: _Response) -> str:
    """The remedy, and then the server's own words."""
    if HTTPStatus.MULTIPLE_CHOICES <= response.status < HTTPStatus.BAD_REQUEST:
        return "Redirects are not followed. Give the final address."
    remedy = "Check the address and --namer-model."
    if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        remedy = f"Put a valid key in {KEY_VARIABLE}."
    elif response.status == HTTPStatus.TOO_MANY_REQUESTS or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        remedy = "Try again later."
    match _decoded(response):
        case {"error": {"message": str(message)}} | {"error": str(message)}:
            return f"{remedy} It said: {message}"
    return remedy
