"""The client that asks a language model for names, by the chat completions protocol of OpenAI."""

import json
import os
import time
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.parse import SplitResult, urlsplit

from topoi.errors import InputError, TopoiError

KEY_VARIABLE = "TOPOI_NAMER_KEY"  # Our own, so that a key meant for one service is never sent to another.
ENDPOINT = "/chat/completions"
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
SECONDS = 120.0  # For one reply.
MOST_BYTES = 1 << 20
LONGEST_PAUSE = 20  # Seconds that a busy server may ask us to wait.
LONGEST_NAME = 60  # Characters.
LONGEST_SENTENCE = 300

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


class UnusableReplyError(TopoiError):
    """A reply with no name in it. The language model works, and may do better on another topic."""


@dataclass(frozen=True)
class _Response:
    status: int
    content: bytes
    retry_after: str


class LanguageModelClient:
    """A language model on a server, which `topoi.name_topics` can ask for names.

    The server must follow OpenAI's chat completions protocol, as llama.cpp's `llama-server` does. If it needs a key,
    put that in the environment variable `TOPOI_NAMER_KEY` before you make the client. The key is never saved or shown.

    Making a client sends nothing. `topoi.name_topics` then sends words and passages of your documents to this
    address, so use https for a server on another machine. Redirects are not followed.

    Args:
        url: The server's address, such as `http://localhost:8080/v1`. With no path, `/v1` is added.
        model: The name of the language model on that server. A server with only one may not need it.

    Attributes:
        model: That name. The report shows it beside each topic that the language model has named.
        origin: The address without its path, which may hold a secret.
        is_local: Whether the server is on this machine.

    Example:
        >>> client = topoi.LanguageModelClient("http://localhost:8080/v1", "my-model")
        >>> client.origin, client.is_local
        ('http://localhost:8080', True)

        When the server is running:

        >>> corpus = topoi.example_corpus()
        >>> model = topoi.NMF(3).fit(corpus)
        >>> named = topoi.name_topics(model, client, corpus)  # doctest: +SKIP
    """

    def __init__(self, url: str, model: str | None = None) -> None:
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not _is_plain(self._key):
            raise InputError(f"{KEY_VARIABLE} has spaces or characters that no key has. Set it again.")
        self._address = _endpoint(str(url))
        self._takes_options = True
        self.model = model
        self.origin = f"{self._address.scheme}://{self._address.netloc}"
        self.is_local = self._address.hostname in THIS_MACHINE

    def __repr__(self) -> str:
        return f"LanguageModelClient({self.origin!r}, {self.model!r})"

    def __call__(self, prompt: str) -> str:
        """Send one prompt, and return the text of the reply."""
        response = self._post(prompt)
        if response.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY) and self._takes_options:
            self._takes_options = False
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
        if self._takes_options:
            body |= _OPTIONS
        headers = {"Content-Type": "application/json", "User-Agent": "topoi"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        deadline = time.monotonic() + SECONDS
        asked = request.Request(self._address.geturl(), json.dumps(body).encode(), headers)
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
        return text.replace(self._key, "[key]") if self._key else text


def _endpoint(url: str) -> SplitResult:
    unusable = InputError("The address of a language model must be like http://localhost:8080/v1. Check it.")
    try:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0 or not _is_plain(url):
            raise unusable
    except ValueError:
        raise unusable from None
    if address.username is not None:
        raise InputError(f"The address of a language model takes no user or password. Put the key in {KEY_VARIABLE}.")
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
    remedy = "Check the address, and the name of the language model."
    if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        remedy = f"Put a valid key in {KEY_VARIABLE}."
    elif response.status == HTTPStatus.TOO_MANY_REQUESTS or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        remedy = "Try again later."
    match _decoded(response):
        case {"error": {"message": str(message)}} | {"error": str(message)}:
            return f"{remedy} It said: {message}"
    return remedy
