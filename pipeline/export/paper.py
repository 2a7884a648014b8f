"""A PDF page in Jigsight's style. Lengths are millimetres."""

import io
import math
from collections.abc import Iterator
from itertools import count, pairwise, product
from typing import NamedTuple

from fpdf import FPDF, Align
from PIL import Image

from pipeline.export.fonts import fallback_fonts, own_font
from pipeline.export.image import on_paper
from pipeline.export.marks import INK, WHITE, Colour

MARGIN_MM = 15
CAPTION_MM = 5
RULER_MM = 7
PX_PER_MM = 8  # about 200 to the inch
BLUE = 47, 95, 224
GREY = 105, 112, 128
RULE = 215, 220, 230


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def fitted(self, width: float, height: float) -> "Area":
        """The largest area of that shape within this one: centred, at the top."""
        scale = min(self.width / width, self.height / height)
        return Area(self.x + (self.width - scale * width) / 2, self.y, scale * width, scale * height)

    def inside_rulers(self) -> "Area":
        return Area(self.x + RULER_MM, self.y + RULER_MM, self.width - RULER_MM, self.height - RULER_MM)


def parts(length: int, most: int) -> list[range]:
    """The fewest even parts that are no longer than `most`."""
    pages = math.ceil(length / most)
    return [range(*ends) for ends in pairwise(length * page // max(pages, 1) for page in range(pages + 1))]


class Paper(FPDF):
    """A4, with margins that let it print on Letter too. All text is plain: nothing is read as markup."""

    def __init__(self, texts: list[str]) -> None:
        """`texts` hold whatever may be in another script, such as the names of files."""
        super().__init__(format="A4")
        self.set_margins(MARGIN_MM, MARGIN_MM)
        self.set_auto_page_break(False)
        self.alias_nb_pages(None)  # type: ignore[arg-type]  # or "{nb}" in a name would become the page count
        self.add_font("own", "", own_font())
        self.add_font("own", "B", own_font(bold=True))
        self.set_font("own")
        letters = {c for text in texts for c in text if c.isprintable()}
        fonts, self._lacking = fallback_fonts({c for c in letters if ord(c) not in self.fonts["own"].cmap})  # type: ignore[union-attr]
        for number, font in enumerate(fonts):
            self.add_font(f"fallback{number}", "", font)
        self.set_fallback_fonts([f"fallback{number}" for number in range(len(fonts))], exact_match=False)

    def footer(self) -> None:
        self.put("Jigsight", Area(MARGIN_MM, self.h - 12, self.epw, 4), 7.5, GREY)
        self.put(str(self.page_no()), Area(MARGIN_MM, self.h - 12, self.epw, 4), 7.5, GREY, Align.R)

    def begin(self, title: str, subtitle: str, wide: bool = False, chapter: str = "") -> Area:
        """Start a page, and return the room under its heading. A `chapter` is listed in the PDF's outline."""
        self.add_page("landscape" if wide else "portrait")
        if chapter:
            self.start_section(chapter)
        self.shade(Area(MARGIN_MM, MARGIN_MM, 1.4, 13), BLUE)
        self.put(title, Area(MARGIN_MM + 3, MARGIN_MM, self.epw - 3, 8), 18, bold=True)
        self.put(subtitle, Area(MARGIN_MM + 3, MARGIN_MM + 8, self.epw - 3, 5), 9.5, GREY)
        return Area(MARGIN_MM, MARGIN_MM + 18, self.epw, self.h - 2 * MARGIN_MM - 18)

    def slots(self, title: str, subtitle: str, rows: int, cols: int) -> Iterator[Area]:
        """Areas in a grid, each with room for a caption above it. A page is begun whenever one is needed."""
        for page in count():
            room = self.begin(title, subtitle, chapter="" if page else title)
            width = room.width / cols
            height = room.height / rows
            for row, col in product(range(rows), range(cols)):
                yield Area(
                    room.x + col * width + 2, room.y + row * height + CAPTION_MM, width - 4, height - CAPTION_MM - 3
                )

    def put(
        self, text: str, area: Area, size: float, colour: Colour = INK, align: Align = Align.L, bold: bool = False
    ) -> None:
        """One line, cut short where it does not fit."""
        text = self._style(text, size, colour, bold)
        while len(text) > 12 and self.get_string_width(text) > area.width - 2:
            text = text[: -1 - max(1, len(text) // 20)] + "…"
        self.set_xy(area.x, area.y)
        self.cell(area.width, area.height, text, align=align)

    def paragraph(self, text: str, size: float, colour: Colour = INK, bold: bool = False) -> None:
        """Flows on from `self.y`, to the next page if need be."""
        text = self._style(text, size, colour, bold)
        self.set_x(MARGIN_MM)
        self.set_auto_page_break(True, MARGIN_MM)
        self.multi_cell(0, size / 2, text, align=Align.L)
        self.set_auto_page_break(False)
        self.ln(1.2)

    def caption(self, text: str, slot: Area) -> None:
        self.put(text, slot._replace(y=slot.y - CAPTION_MM, height=CAPTION_MM), 8, GREY, Align.C)

    def rulers(self, image: Area, ruled: Area, rows: list[str], cols: list[str]) -> None:
        """Name the rows and columns of the `ruled` part of an image, beside it and above it."""
        across = ruled.width / len(cols)
        down = ruled.height / len(rows)
        size = min(10, 1.8 * across)
        for at, name in enumerate(cols):
            self.put(name, Area(ruled.x + at * across, image.y - RULER_MM, across, RULER_MM), size, BLUE, Align.C, True)
        for at, name in enumerate(rows):
            self.put(name, Area(image.x - RULER_MM, ruled.y + at * down, RULER_MM, down), size, BLUE, Align.C, True)

    def rule(self, area: Area, rows: int, cols: int) -> None:
        """Dashed in two colours, which shows on any ground."""
        for colour, phase in ((WHITE, 0), (BLUE, 1)):
            with self.local_context(draw_color=colour, line_width=0.15):
                self.set_dash_pattern(1, 1, phase)
                for y in (area.y + area.height * row / rows for row in range(rows + 1)):
                    self.line(area.x, y, area.x + area.width, y)
                for x in (area.x + area.width * col / cols for col in range(cols + 1)):
                    self.line(x, area.y, x, area.y + area.height)

    def shade(self, area: Area, colour: Colour) -> None:
        self.set_fill_color(*colour)
        self.rect(*area, style="F")

    def place(self, image: Image.Image, room: Area) -> Area:
        area = room.fitted(*image.size)
        data = io.BytesIO()
        on_paper(image).save(data, "JPEG", quality=85)
        self.image(data, *area)
        return area

    def _style(self, text: str, size: float, colour: Colour, bold: bool) -> str:
        self.set_font("own", "B" if bold else "", size)
        self.set_text_color(*colour)
        self.set_text_shaping(any("\u0300" <= c < "\u2000" or c >= "\u2800" for c in text))  # slow, so not always
        return "".join(c if c.isprintable() and c not in self._lacking else "□" for c in text[:2000])
