"""Try an installed download. Run it with the download's own Python: python smoke.py PATH_OF_THE_JIGSIGHT_COMMAND"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from PIL import Image
from pillow_heif import register_heif_opener

from app.system import load_torch_before_qt, missing_packages
from assets import SAMPLE_PHOTO

JIGSIGHT = str(Path(sys.argv[1]).resolve())
OPENING_SECONDS = 120


def jigsight(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([JIGSIGHT, *words], capture_output=True, text=True, errors="replace", check=False)


def result_of(*words: str) -> dict:
    run = jigsight(*words, "--json", "result.json")
    assert run.returncode == 0, run.stderr
    return json.loads(Path("result.json").read_bytes())


def assert_solved(result: dict) -> None:
    for true in json.loads(SAMPLE_PHOTO.with_name("case.json").read_bytes())["pieces"]:
        piece = min(result["pieces"], key=lambda piece: math.dist(piece["center"], true["center"]))
        assert (piece["row"], piece["col"]) == (true["row"], true["col"]), piece


def solves_the_sample() -> None:
    result = result_of("solve", "--sample", "--project", "sample é.jigsight")
    assert {"DINOv2 classifier", "PuzLM"} <= set(result["stages"]), result["stages"]
    assert_solved(result)


def exports_the_saved_project() -> None:
    assert_solved(result_of("export", "sample é.jigsight", "--guide", "guide.pdf", "--image", "solved.png"))
    assert Path("guide.pdf").read_bytes().startswith(b"%PDF")


def solves_a_heic_photo_with_no_picture() -> None:
    register_heif_opener()
    Image.open(SAMPLE_PHOTO).save("photo.heic", quality=90, enc_params={"preset": "ultrafast"})
    assert result_of("solve", "photo.heic")["grid"] == [5, 5]


def says_that_it_cannot_train() -> None:
    run = jigsight("train")
    assert run.returncode == 2 and "leaves out" in run.stderr, run.stderr


def serves_the_phone_page() -> None:
    with psutil.Popen([JIGSIGHT, "serve", "sample é.jigsight"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            assert address.hostname == "127.0.0.1", address
            for page, expected in (("", b"<html"), ("state", b"25 loose"), ("board", b"JFIF")):
                connection = HTTPConnection(address.netloc, timeout=OPENING_SECONDS)
                connection.request("GET", address.path + page)
                answer = connection.getresponse().read()
                assert expected in answer, answer[:500]
        finally:
            started = [*server.children(recursive=True), server]  # on Windows the command is a script round Python
            for process in started:
                with suppress(psutil.NoSuchProcess):  # the script ends with its Python
                    process.kill()
            psutil.wait_procs(started)


def opens_the_project_in_a_window() -> None:
    assert not missing_packages()
    load_torch_before_qt()
    from PySide6.QtTest import QTest

    from app.window import Application, MainWindow, prepare_application

    application = Application([])
    prepare_application()
    window = MainWindow()
    window.show()
    assert QTest.qWaitForWindowExposed(window), application.platformName()
    window.projects.open(Path("sample é.jigsight").resolve())
    deadline = time.monotonic() + OPENING_SECONDS
    while not window.workspace.document.path and time.monotonic() < deadline:
        application.processEvents()
        time.sleep(0.05)
    assert len(window.workspace.document.puzzle.board.spots) == 25
    window.shut_down()


CHECKS = (
    solves_the_sample,
    exports_the_saved_project,
    solves_a_heic_photo_with_no_picture,
    says_that_it_cannot_train,
    serves_the_phone_page,
    opens_the_project_in_a_window,
)

if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"  # so that a missing DINOv2 is not made good unnoticed
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for check in CHECKS:
            check()
            print(f"It {check.__name__.replace('_', ' ')}.", flush=True)
