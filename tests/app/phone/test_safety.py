"""What the server refuses, asked by plain HTTP."""

import asyncio
import io
import json
import socket
import struct
from functools import partial
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QDialog

from app.phone import uploads
from app.phone.remote import Remote
from app.state.messages import Button, Notice
from assets import SAMPLE_PHOTO
from pipeline.puzzle import Puzzle
from tests.app.phone.holder import turn_on

MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}
READS = ("", "page.js", "icon.svg", "state", "board")
ROUTES = [("GET", path) for path in (*READS, "close-up", "photo/1/small", "sent/1")] + [
    ("POST", "touch"),
    ("POST", "upload/add"),
]


def form(*files):
    head = '--cut\r\nContent-Disposition: form-data; name="photo"; filename="{}"\r\n\r\n'
    return b"".join(head.format(name).encode() + data + b"\r\n" for name, data in files) + b"--cut--\r\n"


def png():
    Image.new("RGB", (60, 40), "red").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


class Client:
    def __init__(self, elsewhere, url):
        self._do, self.url = elsewhere.do, urlsplit(url)

    def ask(self, method, path, body=None, headers=None, root=None):
        def run():
            connection = HTTPConnection("127.0.0.1", self.url.port, timeout=60)
            connection.request(method, (root or self.url.path) + path, body, headers or {})
            with connection.getresponse() as response:
                answer = SimpleNamespace(status=response.status, headers=response.headers, body=response.read())
            connection.close()
            return answer

        return self._do(run)

    def touch(self, do, **more):
        return self.ask("POST", "touch", json.dumps({"do": do, **more}))

    def upload(self, job, *files):
        return self.ask("POST", f"upload/{job}", form(*files), MULTIPART)

    def state(self):
        return json.loads(self.ask("GET", "state").body)

    def half_upload(self):
        """A connection on which the server has asked for the body, and got a part."""

        def run():
            body, line = form(("a.png", png())), socket.create_connection(("127.0.0.1", self.url.port), 60)
            headers = {"Host": self.url.netloc, "Content-Length": len(body), "Expect": "100-continue", **MULTIPART}
            head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            line.sendall(f"POST {self.url.path}upload/add HTTP/1.1\r\n{head}\r\n".encode())
            assert b"100 Continue" in line.recv(100)
            line.sendall(body[:-30])
            return line

        return self._do(run)


@pytest.fixture
def client(person, elsewhere, in_progress):
    return Client(elsewhere, turn_on(person.look_at(in_progress)))


@pytest.fixture
def unchanged(person, client, in_progress):
    yield
    person.wait()
    assert person.document.shown is in_progress


@pytest.mark.parametrize(
    ("root", "headers"),
    [
        ("/", {}),
        ("/AAAAAAAAAAAAAAAAAAAAAA/", {}),
        ("/%C3%A9/", {}),
        (None, {"Host": "other.example"}),
        (None, {"Origin": "http://other.example"}),
        (None, {"Origin": "http://127.0.0.1"}),
        (None, {"Origin": "null"}),
    ],
    ids=["no token", "wrong token", "odd token", "another host", "another origin", "another port", "hidden origin"],
)
def test_every_route_refuses(client, person, unchanged, root, headers):
    for method, path in ROUTES:
        answer = client.ask(method, path, '{"do": "next"}' if method == "POST" else None, headers, root)
        assert answer.status == 403
        assert client.url.path.strip("/").encode() not in answer.body
    assert person.selection.is_empty


def test_its_own_page_is_answered_under_a_strict_policy(client):
    for path in READS:
        answer = client.ask("GET", path, headers={"Origin": f"http://{client.url.netloc}"})
        assert answer.status == 200
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_no_route_takes_a_path(client):
    paths = ("../__init__.py", "..%2F__init__.py", "sample/photo.jpg", f"photo/{SAMPLE_PHOTO}/small", "photo/../small")
    paths += ("sent/..", "sent/..%2F__init__.py")
    assert {client.ask("GET", path).status for path in paths} == {404}


def test_a_name_is_only_a_caption(client, person):
    person.look_at(Puzzle())
    assert client.upload("box", ("../../<b>lid\x1b.png", png())).status == 200
    person.wait()
    assert person.document.puzzle.picture.name == "<b>lid.png"
    client.upload("box", ("<b>lid.png", png()))
    person.wait()
    assert person.document.puzzle.picture.name == "<b>lid.png"


def test_too_large_is_refused_before_its_body_is_sent(client, unchanged):
    answer = client.ask("POST", "upload/add", None, {"Content-Length": str(uploads.MOST_BYTES + 1), **MULTIPART})
    assert answer.status == 413 and b"200 MB" in answer.body
    assert client.ask("POST", "upload/add", None, {"Transfer-Encoding": "chunked", **MULTIPART}).status == 411
    assert client.ask("POST", "touch", None, {"Content-Length": "5000"}).status == 413


def test_too_many_are_refused(client, unchanged):
    answer = client.upload("add", *[("a.png", png())] * (uploads.MOST_PHOTOS + 1))
    assert answer.status == 413 and b"at most 40" in answer.body
    assert client.upload("box", *[("a.png", png())] * 2).status == 413


@pytest.mark.parametrize("data", [b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>"])
def test_what_is_not_an_image_is_refused_with_all_beside_it(client, unchanged, data):
    answer = client.upload("add", ("a.png", png()), ("b.jpg", data))
    assert answer.status == 415 and answer.body.startswith(b"b.jpg is not an image")


def test_a_broken_upload_loses_nothing(client, person, unchanged):
    client.half_upload().close()
    for body in (b"", b"nonsense", form(("a.png", png()), ("b.png", png()))[:-30]):
        assert client.ask("POST", "upload/table", body, MULTIPART).status == 400
    assert client.upload("table", ("cut.jpg", SAMPLE_PHOTO.read_bytes()[:20_000])).status == 200
    offer = client.state()["offer"]
    assert client.ask("GET", f"sent/{offer['photos'][0]['id']}").status == 415
    assert client.touch("use", subject=offer["id"], item="table").status == 200
    person.wait()
    assert "cut.jpg is cut short" in client.state()["banners"][0]["text"]


@pytest.mark.parametrize("body", ["", "[]", b'{"do": "\xff"}', '{"do": "board-tap", "x": 1e300}', '{"do": 3}'])
def test_a_request_that_makes_no_sense_is_refused(client, unchanged, body):
    assert client.ask("POST", "touch", body).status == 400


def test_what_does_not_apply_is_refused(client, person):
    person.look_at(Puzzle())
    assert {
        client.touch(do).status for do in ("laid", "next", "hint", "undo", "redo", "use", "discard", "keep", "quit")
    } == {409}
    assert {client.touch(do, x=5, y=-9e6).status for do in ("table-tap", "board-tap", "banner")} == {200}
    assert client.upload("where", ("a.png", png())).status == 409


def test_the_windows_own_commands_are_refused(client, person, unchanged):
    shown = json.loads(client.touch("next").body)["card"]["id"]
    for name in ("delete", "pin", "to-tray", "remove-picture"):
        assert person.window.commands[name].isEnabled()
        assert client.touch(name, subject=shown).status == 409


def test_a_banner_has_only_the_buttons_that_work_on_a_phone(client, person):
    pressed = []
    buttons = Button("Undo", partial(pressed.append, "dialog")), Button("Go", partial(pressed.append, "go"), True)
    person.workspace.messages.noticed.emit(Notice("Something happened.", buttons=buttons))
    (banner,) = client.state()["banners"]
    assert banner["buttons"] == ["Go"]
    assert not json.loads(client.touch("banner", subject=banner["id"], choice=0).body)["banners"]
    assert pressed == ["go"]


def test_laid_is_only_for_the_piece_that_the_phone_showed(client, person, unchanged):
    shown = json.loads(client.touch("next").body)["card"]["id"]
    person.press("]")
    assert client.touch("laid", subject=shown).status == 409


def test_only_the_photos_that_the_phone_showed_are_used_or_discarded(client, unchanged):
    shown = json.loads(client.upload("table", ("a.png", png())).body)["offer"]["id"]
    now = json.loads(client.upload("table", ("b.png", png())).body)["offer"]["id"]
    assert {client.touch(do, subject=shown, item="table").status for do in ("use", "discard")} == {409}
    assert client.touch("use", subject=now, item="another").status == 409
    assert [photo["name"] for photo in client.state()["offer"]["photos"]] == ["a.png", "b.png"]


def test_the_phone_waits_while_the_window_asks_a_question(client, person, unchanged):
    dialog = QDialog(person.window, modal=True)
    dialog.show()
    assert b"A dialog is open" in client.upload("box", ("a.png", png())).body
    dialog.close()


def test_with_hints_only_the_solution_never_reaches_the_phone(client, person):
    def detail_in_a_gap():
        image = np.array(Image.open(io.BytesIO(client.ask("GET", "board").body)))
        return image[300:380, 300:380].std(axis=(0, 1)).max()

    assert detail_in_a_gap() > 4
    person.press("Shift+H", "W")
    assert detail_in_a_gap() < 1
    state = client.state()
    assert not state["board"]["marks"]
    assert [mark["kind"] for mark in state["table"]["marks"]] == ["piece"]
    assert "Row" not in str(state)


def test_a_fault_is_a_sentence_and_is_logged(client, monkeypatch, tmp_path):
    monkeypatch.setattr(Remote, "touch", lambda *_: 1 / 0)
    answer = client.touch("next")
    assert answer.status == 500 and b"unexpected error" in answer.body
    assert "ZeroDivisionError" in (tmp_path / "jigsight.log").read_text()


def test_each_start_has_a_new_token(client, person, elsewhere):
    person.press("Ctrl+Shift+M")
    person.push("Turn Off", person.window.phone)
    with pytest.raises(ConnectionRefusedError):
        client.state()
    again = Client(elsewhere, turn_on(person))
    assert again.ask("GET", "state", root=client.url.path).status == 403
    assert again.ask("GET", "state").status == 200


def test_it_stops_with_the_window_even_during_an_upload(client, person):
    with client.half_upload():
        person.window.close()
        with pytest.raises(ConnectionRefusedError):
            client.state()


def test_a_phone_that_drops_out_while_connecting_does_not_end_the_server(person, elsewhere, monkeypatch):
    class WindowsLoop(asyncio.SelectorEventLoop):
        """The default there closes the listener when a client resets, which this does at its first client."""

        def _accept_connection(self, _protocol, listener, *_rest):
            self._stop_serving(listener)

    monkeypatch.setattr(asyncio.events, "new_event_loop", WindowsLoop)
    client = Client(elsewhere, turn_on(person))
    with socket.create_connection(("127.0.0.1", client.url.port)) as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # it closes with a reset
    assert client.ask("GET", "state").status == 200
