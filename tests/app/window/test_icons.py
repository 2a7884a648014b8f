from PySide6.QtGui import QColor, QIcon

from app.drawing.icons import icon
from app.drawing.images import to_pixels
from app.drawing.palette import DARK, LIGHT


def test_an_icon_takes_the_themes_colour_and_fades_when_disabled(application):
    for colours in (LIGHT, DARK):
        for mode, colour in ((QIcon.Mode.Normal, colours.text), (QIcon.Mode.Disabled, colours.faint)):
            drawn = to_pixels(icon("save", colours).pixmap(18, mode).toImage()).reshape(-1, 4).astype(int)
            solid = drawn[drawn[:, 3] > 200]
            assert 10 < len(solid) < len(drawn) / 2
            assert abs(solid[:, :3] - QColor(colour).getRgb()[:3]).max() <= 2
