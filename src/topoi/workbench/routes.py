"""What the page can ask for. No request names a path, so none reaches a file of its own choice."""

import json
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from topoi import checks
from topoi.core.decisions.edit_log import MergeTopics
from topoi.errors import InputError, TooLargeError, TopoiError
from topoi.report import page_data, shell
from topoi.report.catalogue import records_of
from topoi.results.outputs import make_folder
from topoi.workbench import first_fit, search_index
from topoi.workbench.first_fit import Options
from topoi.workbench.shared_state import CancelledError, ConflictError, SharedState
from topoi.workbench.steps import Step, topic_of

Body = dict[str, object]
Value = TypeVar("Value")

MOST_BYTES_ASKED = 1_000_000
MOST_ITEMS = 200  # Rows or phrases in a request.


def application(shared: SharedState) -> Starlette:
    def asking(answer: Callable[[SharedState, Body], object]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            body = await _body(request) if request.method == "POST" else {}
            return await run_in_threadpool(lambda: _response(answer(shared, body)))

        return endpoint

    async def upload(request: Request) -> Response:
        shared.require_no_model()
        make_folder(shared.first_fit.uploads)
        with tempfile.TemporaryDirectory(dir=shared.first_fit.uploads) as folder:
            with Path(folder, "upload").open("wb") as file:
                async for chunk in _chunks(request, first_fit.MOST_BYTES):
                    file.write(chunk)
            await run_in_threadpool(_receive, shared, Path(file.name), dict(request.query_params))
        return _response({})

    page = shell.page("Workbench", None)
    reading = {"study": _study, "status": _status}
    posted = {"read": _read, "search": _search, "download": _download, "cancel": _cancel}
    changing = {"step": _step, "move": _move, "clean": _clean, "fit": _fit}
    routes = [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/upload", upload, methods=["POST"]),
        *(Route(f"/{name}", asking(answer)) for name, answer in reading.items()),
        *(Route(f"/{name}", asking(answer), methods=["POST"]) for name, answer in (posted | changing).items()),
    ]
    expected = TopoiError, CancelledError, ClientDisconnect, MemoryError
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, _refusal))


def _study(shared: SharedState, body: Body) -> object:
    return shared.study


def _status(shared: SharedState, body: Body) -> object:
    return {"revision": shared.revision, "doing": shared.doing, "problem": shared.problem}


def _read(shared: SharedState, body: Body) -> object:
    rows = _items(body, "rows", int)
    checks.require(all(0 <= row < len(shared.opened.corpus) for row in rows), "There is no such document.")
    return records_of(shared.opened.corpus, np.array(rows, int))


def _search(shared: SharedState, body: Body) -> object:
    checks.one_of("place", body.get("place"), search_index.PLACES)
    return shared.opened.index.rows_with(_items(body, "phrases", str), str(body["place"]))


def _download(shared: SharedState, body: Body) -> object:
    with shared.working("Writing the file") as progress:
        content = shared.opened.download(str(body.get("file")))
        progress("Sending", 0)
        return content


def _cancel(shared: SharedState, body: Body) -> object:
    shared.cancel()
    return {}


def _step(shared: SharedState, body: Body) -> object:
    step = _made(Step, body.get("step"))
    with shared.changing(body.get("revision"), "Working") as progress:
        shared.opened.take(step, progress)
        edit = shared.opened.history.present.edit
        topic = edit.into[0] if isinstance(edit, MergeTopics) else step.topic
        return {"message": shared.opened.history.present.description, "topic": topic}


def _move(shared: SharedState, body: Body) -> object:
    position = checks.whole_number("position", body.get("position"), 0)
    with shared.changing(body.get("revision"), "Working"):
        undone = shared.opened.history.taken[position + 1 :]
        shared.opened.move_to(position)
        topic = topic_of(undone[0].edit) if undone and undone[0].edit else None
        return {"message": f"The latest step is now: {shared.opened.history.present.description}", "topic": topic}


def _receive(shared: SharedState, upload: Path, query: dict[str, str]) -> None:
    revision = query.get("revision", "")
    with shared.changing(int(revision) if revision.isdecimal() else None, "Reading and cleaning"):
        shared.require_no_model()
        shared.first_fit.receive(upload, query.get("name", ""))


def _clean(shared: SharedState, body: Body) -> object:
    options = _options(body)
    with shared.changing(body.get("revision"), "Reading and cleaning"):
        shared.first_fit.clean(options)
    return {}


def _fit(shared: SharedState, body: Body) -> object:
    wanted = body.get("n_topics")
    n_topics = None if wanted is None else checks.whole_number("The number of topics", wanted, 1)
    with shared.changing(body.get("revision"), "Fitting") as progress:
        shared.fit(_options(body), n_topics, progress)
    return {"message": f"The results are in {shared.folder}."}


def _options(body: Body) -> Options:
    options = _made(Options, body.get("options"))
    checks.require(all(isinstance(value, str) for value in vars(options).values()), "Each option must be a text.")
    return options


async def _chunks(request: Request, most_bytes: int) -> AsyncIterator[bytes]:
    too_large = TooLargeError(f"That is over the limit of {most_bytes / 1e6:g} MB. Use topoi fit for a larger file.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    n_bytes = 0
    async for chunk in request.stream():
        n_bytes += len(chunk)
        if n_bytes > most_bytes:
            raise too_large
        yield chunk


async def _body(request: Request) -> Body:
    content = b"".join([chunk async for chunk in _chunks(request, MOST_BYTES_ASKED)])
    try:
        return dict(json.loads(content))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError("A request must be an object in JSON.") from error


def _items(body: Body, name: str, kind: type[Value]) -> list[Value]:
    items = body.get(name)
    if not isinstance(items, list) or len(items) > MOST_ITEMS or not all(isinstance(item, kind) for item in items):
        raise InputError(f"{name} must be a list of up to {MOST_ITEMS}, each a {kind.__name__}.")
    return items


def _made(kind: Callable[..., Value], fields: object) -> Value:
    try:
        return kind(**fields)  # type: ignore[arg-type]
    except TypeError as error:
        raise InputError(f"The request is not as the page sends it: {error}.") from error


def _response(answer: object) -> Response:
    if isinstance(answer, bytes):
        return Response(answer, media_type="application/octet-stream")
    return Response(page_data.encode(answer).encode(errors="replace"), media_type="application/json")


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, CancelledError):
        return _response({"message": "Cancelled. Nothing was changed.", "is_cancelled": True})
    status = 409 if isinstance(error, ConflictError) else 413 if isinstance(error, MemoryError) else 400
    return PlainTextResponse((str(error) or "Out of memory. Use fewer topics.").encode(errors="replace"), status)
