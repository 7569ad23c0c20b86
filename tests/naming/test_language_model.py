"""The client and `--namer`, against a server on loopback that follows the description of chat completions."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
import samples

import topoi
from topoi.naming import language_model

KEY = "sk-not-a-real-key"
MODEL = "o/model.topoi"


def completion(content):
    message = {"role": "assistant", "content": content}
    return 200, {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def failure(status, message="No."):
    return status, {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.requests.append((self.path, self.headers, body))
        status, answer = self.server.answers[min(len(self.server.requests), len(self.server.answers)) - 1]
        if answer == "silence":
            self.server.ended.wait(10)
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", "0")
        self.end_headers()
        with contextlib.suppress(OSError):
            while answer == "trickle" and not self.server.ended.wait(0.01):
                self.wfile.write(b" ")
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(language_model.KEY_VARIABLE, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.ended = [], [completion("Space")], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.ended.set()
        server.shutdown()


@pytest.mark.parametrize("path", ["", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_request(server, path):
    assert topoi.LanguageModelClient(server.url.removesuffix("/v1") + path, "small")("Hello") == "Space"
    [(path, headers, body)] = server.requests
    assert path == "/v1/chat/completions"
    assert (headers["Authorization"], headers["Content-Type"]) == (f"Bearer {KEY}", "application/json")
    assert (body["model"], body["messages"]) == ("small", [{"role": "user", "content": "Hello"}])
    assert body["response_format"]["json_schema"]["schema"]["required"] == ["name", "sentence"]


def test_a_plain_or_busy_server_is_asked_again(server, monkeypatch):
    monkeypatch.delenv(language_model.KEY_VARIABLE)
    server.answers = [failure(400), failure(429), completion("Space")]
    assert topoi.LanguageModelClient(server.url)("Hello") == "Space"
    _, headers, body = server.requests[2]
    assert list(body) == ["messages"] and "Authorization" not in headers


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (failure(401, f"{KEY} is wrong"), r"401.*TOPOI_NAMER_KEY.*\[key\] is wrong"),
        (failure(404), "404.*name of the language model"),
        ((500, b"<html>"), "500. Try again"),
        (failure(302), "not followed"),
        (failure(307), "not followed"),
        ((200, b"\xff"), "not answer with a chat completion"),
        ((200, {"choices": []}), "not answer with a chat completion"),
        (completion(None), "declined"),
        (completion("a" * 2**20), "over a megabyte"),
    ],
)
def test_errors(server, answer, message):
    server.answers = [answer]
    with pytest.raises(topoi.TopoiError, match=message):
        topoi.LanguageModelClient(server.url)("Hello")
    assert len(server.requests) == 1


@pytest.mark.parametrize("answer", ["silence", "trickle"])
def test_time_outs(server, monkeypatch, answer):
    monkeypatch.setattr(language_model, "SECONDS", 0.2)
    server.answers = [(200, answer)]
    with pytest.raises(topoi.TopoiError, match="took over"):
        topoi.LanguageModelClient(server.url)("Hello")


@pytest.mark.parametrize("url", ["{}", "ftp://{}", "http://{}x", "http://{}/a b", "http://me:secret@{}", "http://["])
def test_an_unusable_address_is_refused(server, url):
    with pytest.raises(topoi.TopoiError, match="address of a language model") as raised:
        topoi.LanguageModelClient(url.format(f"127.0.0.1:{server.server_port}"))
    assert "secret" not in str(raised.value)


def test_it_names_topics_from_python(server, model):
    server.answers = [completion("Space\nOn space."), failure(404), completion("Music")]
    client = topoi.LanguageModelClient(server.url, "small")
    with pytest.warns(UserWarning, match="Topic 1 keeps its name") as caught:
        named = topoi.name_topics(model, client, samples.texts())
    assert named.topic_names_ == ["Space", model.topic_names_[1], "Music"]
    assert list(topoi.explore.summary(named, samples.texts())["named_by"]) == ["small", "", "small"]
    assert "Passage: " in server.requests[0][2]["messages"][0]["content"]
    assert "--" not in str(caught[0].message) and KEY not in repr(client)


def test_the_command_tells_marks_and_keeps_no_key(run, table, server):
    run("fit", table, "-k", 3, "--threads", 1, "--out", "o")
    first = topoi.load(MODEL).topic_names_
    edit = ["edit", MODEL, table, "--namer", server.url, "--namer-model", "small"]
    assert "needs the model's documents" in run("edit", MODEL, "--namer", server.url).err and not server.requests

    before = Path(MODEL).read_bytes()
    server.answers = [failure(401, KEY)]
    refused = run(*edit)
    assert refused.code == 1 and KEY not in refused.err and Path(MODEL).read_bytes() == before

    server.requests.clear()
    server.answers = [completion(f"=SUM(a)\n</script>{KEY}"), failure(500), completion("Music\nOn music.")]
    done = run(*edit)
    assert done.code == 0 and f"passages of your documents to {server.url.removesuffix('/v1')}" in done.err
    assert topoi.load(MODEL).topic_names_ == ["=SUM(a)", first[1], "Music"]
    summary = pd.read_csv("o/summary.csv", keep_default_na=False)
    assert summary["name"][0] == "'=SUM(a)" and list(summary["named_by"]) == ["small", "", "small"]
    assert "</script>[key]" not in Path("o/report.html").read_text("utf-8")
    assert KEY not in repr(topoi.load(MODEL).fit_.notes)
    assert not any(KEY.encode() in path.read_bytes() for path in Path("o").iterdir() if path.is_file())

    Path("names").write_text("2 = Mine")
    run("edit", MODEL, "--names", "names")
    assert list(pd.read_csv("o/summary.csv", keep_default_na=False)["named_by"]) == ["small", "", ""]
    assert "On music." not in Path("o/report.html").read_text("utf-8")
