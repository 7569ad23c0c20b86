"""What the server refuses. Every request goes to the test's own server."""

import http.client
import json
from urllib.parse import urlsplit

import browsing
import pytest

import topoi
from topoi.workbench import first_fit

pytestmark = pytest.mark.xdist_group("guard")
RENAME = {"revision": 0, "step": {"action": "rename", "topic": 0, "text": "Theirs"}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    around = tmp_path_factory.mktemp("around")
    (around / "outside.txt").write_text("not for the page")
    with browsing.serving(browsing.write_results(around / "results")) as server:
        yield server
    assert topoi.load(around / "results" / "model.topoi").topic_names_ == browsing.fitted().topic_names_


def ask(server, path, body=None, query=None, **headers):
    address = urlsplit(server.guard.address)
    connection = http.client.HTTPConnection(address.hostname, address.port, timeout=20)
    content = json.dumps(body) if isinstance(body, dict) else body
    connection.request(
        "GET" if body is None else "POST", f"{path}?{address.query if query is None else query}", content, headers
    )
    response = connection.getresponse()
    response.content = response.read()
    connection.close()
    return response


def test_it_listens_on_loopback_and_answers_its_own_page(server):
    response = ask(server, "/study", Origin=server.guard.address.rpartition("/")[0])
    assert response.status == 200 and b"Baking" in response.content
    assert response.getheader("Cache-Control") == "no-store" and response.getheader("Referrer-Policy") == "no-referrer"
    assert [own.getsockname()[0] for each in server.servers for own in each.sockets] == ["127.0.0.1"]


@pytest.mark.parametrize(("path", "body"), [("/", None), ("/study", None), ("/step", RENAME), ("/upload", b"text")])
@pytest.mark.parametrize(
    "fault",
    [
        {"query": ""},
        {"query": "key=wrong"},
        {"query": "key=%C3%A9&ticket="},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "other.invalid"},
    ],
    ids=str,
)
def test_a_request_without_the_key_or_from_elsewhere_is_refused(server, path, body, fault):
    response = ask(server, path, body, **fault)
    assert response.status == 403 and b"Baking" not in response.content


def test_the_address_for_starting_a_browser_works_once(server):
    ticket = urlsplit(server.guard.address_for_once()).query
    assert server.guard.address.endswith(ask(server, "/", query=ticket).getheader("Location"))
    assert ask(server, "/", query=ticket).status == 403


def test_no_path_leads_to_a_file(server):
    for path in "/../outside.txt", "/%2e%2e/outside.txt", "/model.topoi", "/download/../../outside.txt":
        assert ask(server, path).status == 404
    for name in "../outside.txt", str(server.shared.folder.parent / "outside.txt"), "workbench/history.json":
        response = ask(server, "/download", {"file": name})
        assert response.status == 400 and b"not for the page" not in response.content


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/step", b"["),
        ("/step", {"revision": 0, "step": {"action": "save", "text": "x"}}),
        ("/step", {"revision": 0, "step": {"action": "rename", "topic": 9, "text": "x"}}),
        ("/step", {"revision": 0, "step": {"action": "split", "topic": "0", "path": "x"}}),
        ("/step", {"revision": 0, "step": {"action": "afresh", "number": 10**7}}),
        ("/step", {"revision": 0, "step": {"action": "code", "number": 10**7, "topic": 0}}),
        ("/move", {"revision": 0, "position": 5}),
        ("/read", {"rows": [-1]}),
        ("/search", {"phrases": ["x"], "place": "rowid"}),
        ("/fit", {"revision": 0}),
        ("/upload", b"text"),
    ],
)
def test_a_mistaken_request_gets_a_message(server, path, body):
    assert ask(server, path, body).status in (400, 413)


def test_a_query_is_only_ever_text(server):
    for phrase in 'a" OR bread', "fields: bread", "NEAR(bread flour)", "\0x", "\ud800 x", '"', "-bread^":
        assert json.loads(ask(server, "/search", {"phrases": [phrase], "place": "text"}).content) == []


def test_an_upload_past_the_limit_is_refused_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(first_fit, "MOST_BYTES", 1000)
    with browsing.serving(tmp_path) as server:
        assert (
            ask(server, "/upload", b"x" * 1001).status == ask(server, "/upload", iter([b"x" * 600] * 2)).status == 413
        )
        assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
