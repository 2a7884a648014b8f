import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from assets import SAMPLE_PICTURE
from pipeline.hints import Hints
from pipeline.images import load_pixels


def test_solve_writes_every_output_and_export_repeats_them(jigsight, solver):
    run = jigsight("solve --sample --json a.json --image a.png --project a.jigsight")
    assert (run.status, run.err) == (0, "Finding pieces: 1 of 2\n")
    assert run.out.startswith("3 rows by 4 columns: 12 of 12 sure.")
    assert jigsight("export a.jigsight --json b.json --image b.png --guide b.pdf").status == 0
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert Path("b.pdf").read_bytes().startswith(b"%PDF")
    assert len(solver.calls) == 1


def test_options_are_taken_as_people_type_them(jigsight, solver):
    run = jigsight("solve a.jpg --grid 6 x 9 b.jpg --pieces 1,000 --corners -5,0,90,0, 90,60,0,60 --picture p --quiet")
    photos, picture, hints, _ = solver.calls[0]
    assert (run.err, photos, picture) == ("", [Path("a.jpg"), Path("b.jpg")], Path("p"))
    assert hints == Hints(((-5, 0), (90, 0), (90, 60), (0, 60)), (6, 9), 1000)


def test_detect_expands_a_pattern_that_the_shell_did_not(jigsight, solver):
    for name in ("b.jpg", "a.jpg"):
        Path(name).touch()
    run = jigsight("detect *.jpg --json a.json --image a.png")
    assert solver.calls[0][0] == [Path("a.jpg"), Path("b.jpg")]
    assert run.out.startswith("Found 12 pieces in 1 photo.")
    assert len(json.loads(Path("a.json").read_text())["pieces"]) == 12


def test_a_bad_sheet_does_not_stop_the_others(jigsight):
    picture = np.asarray(Image.open(SAMPLE_PICTURE).convert("RGB").resize((192, 96)))
    Image.fromarray(np.roll(picture, (48, 96), (0, 1))).save("good.png")
    Image.fromarray(picture[:90]).save("odd.png")
    run = jigsight("tiles odd.png absent.png good.png --tile 48 --out new/folder")
    assert run.status == 2
    assert "odd.png" in run.err and "absent.png" in run.err
    assert sorted(path.name for path in Path("new/folder").iterdir()) == ["good.json", "good.png"]
    assert (load_pixels(Path("new/folder/good.png")) == picture).all()


def test_help_lists_the_commands(jigsight, capsys):
    with pytest.raises(SystemExit, match="0"):
        jigsight("--help")
    assert {"solve", "detect", "tiles", "export", "train"} <= set(capsys.readouterr().out.split())


def test_train_writes_weights_that_models_then_uses(jigsight):
    Path("pictures").mkdir()
    picture = Image.open(SAMPLE_PICTURE).resize((320, 240))
    picture.save("pictures/a.png")
    picture.resize((96, 96)).save("sheet.png")
    assert jigsight("train edges --pictures pictures --out own --steps 1 --batch 18 --set rate=1e-3").status == 0
    solve = "tiles sheet.png --tile 48 --gap 4 --out solved --models own"
    assert jigsight(solve).status == 0
    Path("other").mkdir()
    Path("other/edges.safetensors").write_bytes(Path("own/edges.safetensors").read_bytes()[:999])
    run = jigsight(solve.replace("own", "other"))
    assert run.status == 2 and "edges.safetensors is not a readable weights file" in run.err


def test_a_photo_with_no_loose_piece_is_described_and_every_output_written(jigsight, no_loose_pieces, monkeypatch):
    monkeypatch.setattr("pipeline.solving.add_photos", lambda *_: no_loose_pieces)
    Path("table.png").write_bytes(no_loose_pieces.photos[0].data)
    seen = ["Joined: about 40 pieces in 1 group.", "Not read: 1 area of card.", "Spread out the heap in table.png."]
    run = jigsight("detect table.png --json a.json --image a.png")
    assert (run.status, run.out.splitlines()[:4]) == (0, ["Found no loose pieces in 1 photo.", *seen])
    result = json.loads(Path("a.json").read_text())
    assert (result["pieces"], len(result["groups"]), len(result["unread"])) == ([], 1, 1)
    assert load_pixels(Path("a.png")).std() > 5
    run = jigsight("solve table.png --json b.json --image b.png --guide b.pdf --project b.jigsight")
    assert (run.status, run.out.splitlines()[:4]) == (0, ["No loose pieces.", *seen])
    assert json.loads(Path("b.json").read_text())["groups"][0].items() >= result["groups"][0].items()
