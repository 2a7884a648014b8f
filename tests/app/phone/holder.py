"""Works the page as the person holding the phone does: by finger and camera."""

import io
import re
import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from PySide6.QtWidgets import QApplication

from app.phone.scenes import SCALE
from pipeline.core.lattice import centres_of

PATIENCE_MS = 120_000
DOUBLE_TAP_SECONDS = 0.55
ON_SCREEN = """(svg, [x, y]) => {
    const point = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
    return [point.x, point.y];
}"""


class Elsewhere(ThreadPoolExecutor):
    """A thread for the phone's side, since the window's must go on answering it."""

    def __init__(self):
        super().__init__(1)

    def do(self, work, *arguments, **options):
        future = self.submit(work, *arguments, **options)
        while not wait([future], 0.005).done:
            QApplication.processEvents()
        return future.result()


def turn_on(person):
    """Returns the address."""
    person.press("Ctrl+Shift+M")
    person.push("Turn On", person.window.phone)
    person.push("Close", person.window.phone)
    return person.window.phone.address.text()


class Holder:
    def __init__(self, elsewhere, page, url):
        self.do, self.page, self.url, self.faults = elsewhere.do, page, url, []
        self._single_from = 0.0  # when a tap is no longer the second of two
        self.do(page.set_default_timeout, PATIENCE_MS)
        self.do(page.on, "pageerror", lambda error: self.faults.append(error))
        self.do(page.on, "console", lambda line: "Security Policy" in line.text and self.faults.append(line.text))
        self.do(page.on, "request", lambda sent: sent.url.startswith(url) or self.faults.append(sent.url))
        self.do(page.goto, url)

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(f"^{re.escape(name)}$"))

    def tap(self, name):
        self.do(self._tap, name)

    def _tap(self, name):
        is_guarded = self.button(name).get_attribute("data-once") is not None
        time.sleep(max(0, self._single_from - time.monotonic()))
        self.button(name).tap()
        self._single_from = time.monotonic() + DOUBLE_TAP_SECONDS * is_guarded

    def double_tap(self, name, between):
        """As iOS tells of it: two first clicks, 0.2 s apart by their stamps. `between` waits for the first's effect."""

        def click(stamp):
            for kind in ("mousePressed", "mouseReleased"):
                event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": stamp, **middle}
                session.send("Input.dispatchMouseEvent", event)

        self.expects(self.button(name), "to_be_enabled")
        self.do(time.sleep, DOUBLE_TAP_SECONDS)
        box = self.do(self.button(name).bounding_box)
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        session = self.do(self.page.context.new_cdp_session, self.page)
        first = time.time()
        self.do(click, first)
        between()
        self.do(time.sleep, 0.2)
        self.do(click, first + 0.2)
        self.do(time.sleep, DOUBLE_TAP_SECONDS)  # for a wrong request to be sent

    def shoot(self, name, *files):
        """Tap a button that opens the camera."""

        def run():
            with self.page.expect_file_chooser() as chooser:
                self._tap(name)
            chooser.value.set_files(files)

        self.do(run)

    def sees(self, text, within="body"):
        self.expects(self.page.locator(within).get_by_text(text).first, "to_be_visible")

    def expects(self, target, assertion, *arguments):
        locator = self.page.locator(target) if isinstance(target, str) else target
        self.do(lambda: getattr(expect(locator), assertion)(*arguments, timeout=PATIENCE_MS))

    def text(self, within="body"):
        return self.do(self.page.locator(within).inner_text)

    def on_screen(self, view, x, y):
        self.expects(f"#{view}", "to_be_visible")
        return self.do(self.page.locator(f"#{view}").evaluate, ON_SCREEN, [float(x) * SCALE, float(y) * SCALE])

    def on_table(self, puzzle, row, col):
        """A cell beside the largest group, in the only photo."""
        group = max(puzzle.groups, key=lambda each: each.count)
        photo = puzzle.photos[puzzle.photo_index(group.photo_id)]
        return self.on_screen("table", *group.lattice.in_photo(centres_of([(row, col)]))[0] / max(photo.size))

    def on_board(self, row, col):
        return self.on_screen("board", col + 0.5, row + 0.5)

    def tap_at(self, point):
        self.do(self.page.touchscreen.tap, *point)

    def pinch(self, point, factor):
        def run():
            session, (x, y) = self.page.context.new_cdp_session(self.page), point
            for step, reach in enumerate(np.linspace(15, 15 * factor, 4).tolist()):
                fingers = [{"x": x + sign * reach, "y": y, "id": sign + 1} for sign in (-1, 1)]
                kind = "touchMove" if step else "touchStart"
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        self.do(run)

    def pixels(self):
        return np.array(Image.open(io.BytesIO(self.do(self.page.screenshot))).convert("RGB"))

    def shows(self, colour, point, within=30):
        x, y = map(round, point)
        near = self.pixels()[max(y - within, 0) : y + within, max(x - within, 0) : x + within]
        return (near == colour.getRgb()[:3]).all(axis=2).sum() > 3
