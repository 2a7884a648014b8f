"""Each command's place in the menus, with its words, keys and icon. Buttons and the shortcut list read this too."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtGui import QKeySequence

from app.state.device import OFFERED
from app.window.look.theme import CHOICES
from models.device_choice import DEVICES

Key = QKeySequence.StandardKey
Keys = str | QKeySequence.StandardKey
Entries = Sequence["Item | Menu | None"]  # None is a separator


@dataclass(frozen=True)
class Item:
    name: str  # of its command
    text: str
    keys: Keys | tuple[Keys, ...] = ()
    icon: str = ""
    tip: str = ""
    short: str = ""  # for a button, if the text is long
    repeats: bool = True  # while its key is held

    @property
    def title(self) -> str:
        return self.text.replace("&", "").removesuffix("…")


@dataclass(frozen=True)
class Menu:
    name: str
    text: str
    entries: Entries
    icon: str = ""


EXPORT = [
    Item("export-image", "Solved &Image…", "Ctrl+E"),
    Item("export-overlays", "Solved Image with &Overlays…", "Ctrl+Shift+E"),
    Item("export-guide", "Printable &Guide…", "Ctrl+Shift+P"),
    Item("export-replacements", "&Replacement Pieces…", tip="Print the missing pieces, to cut out"),
    Item("export-json", "&JSON…"),
]
FILE: Entries = [
    Item("new", "&New Puzzle", Key.New),
    Item("add-photos", "Add &Photos…", Key.Open, "camera", "Add photos of the pieces"),
    Item(
        "table-now",
        "This Is My Tab&le Now…",
        "Ctrl+U",
        "refresh-cw",
        "Bring the puzzle up to date from new photos of the table",
        "Table Now",
    ),
    Item(
        "where",
        "&Where Does This Piece Go?…",
        "Ctrl+G",
        "hand",
        "Open, drop or paste a photo of one piece, to see where it goes",
        "Piece in Hand",
    ),
    Item("choose-picture", "&Box Picture…", "Ctrl+B", "image", "Choose the picture on the box"),
    Item("phone", "&Use My Phone…", "Ctrl+Shift+M", tip="Take photos with your phone, and see the answers on it"),
    Item("open-sheet", "Open a Sheet of &Tiles…"),
    Item("sample", "Open the Sa&mple"),
    Item("sample-in-progress", "Open the Sample in Pro&gress"),
    Item("sample-free-cut", "Open the Sample of a &Free Cut"),
    None,
    Item("open", "&Open Project…", "Ctrl+Shift+O"),
    Menu("recent", "Open &Recent", []),
    Item("save", "&Save", Key.Save, "save"),
    Item("save-as", "Save &As…", ("Ctrl+Shift+S", Key.SaveAs)),
    Menu("export", "&Export", EXPORT, "share"),
    Item("print", "Pr&int the Guide…", "Ctrl+P"),
    None,
    Item("quit", "&Quit", ("Ctrl+Q", Key.Quit)),
]
EDIT = [
    Item("undo", "&Undo", Key.Undo, "undo-2"),
    Item("redo", "&Redo", ("Ctrl+Shift+Z", "Ctrl+Y", Key.Redo), "redo-2"),
    None,
    Item("paste", "&Paste Photo", Key.Paste),
    Item("paste-picture", "Paste Box Pi&cture", "Ctrl+Shift+V"),
    None,
    Item("select-all", "Select &All", Key.SelectAll),
    Item("select-island", "Select &Island", "I"),
    Item("escape", "&Deselect", "Esc"),
]
SHOW = [
    Item("rotation", "&Rotation", "1", "arrow-up", "Show which side of each piece is up"),
    Item("numbers", "&Numbers", "2", "hash", "Show each piece's number"),
    Item("confidence", "&Confidence", "3", "circle-question-mark", "Hatch the pieces in doubt"),
    Item("grid", "&Grid", "4", "grid-3x3", "Show the rows and columns"),
    Item("ghost", "G&host", "5", "layers-2", "Lay the box picture faintly over the board"),
]
SORT = [
    Item("sort-by-zone", "By &Zone of the Picture", "Z"),
    Item("sort-by-edge", "By E&dge", "D"),
    Item("sort-by-shape", "By &Tabs and Blanks", "K"),
    Item("sort-by-colour", "By Co&lour", "C"),
    None,
    Item("sort-edges", "&Edge Pieces", "6"),
    Item("sort-corners", "&Corner Pieces", "7"),
    Item("sort-part", "A &Part of the Picture…", "8"),
]
VIEW: Entries = [
    Menu("show", "&Show", SHOW, "eye"),
    Menu("sort", "So&rt", SORT, "shapes"),
    None,
    Item("zoom-in", "Zoom &In", ("+", "=", "Ctrl+=", Key.ZoomIn), "zoom-in"),
    Item("zoom-out", "Zoom &Out", ("-", Key.ZoomOut), "zoom-out"),
    Item("fit", "&Fit", ("F", "Ctrl+0"), "maximize"),
    Item("turn-photo", "Turn P&hoto", "Ctrl+T", "rotate-cw-square", "Turn the photo to match where you sit"),
    Item("next-pane", "Next &Pane", "F6"),
    None,
    Item("show-board", "&Board", "Ctrl+1"),
    Item("show-tray", "Tra&y", "Ctrl+2"),
    Item("show-side", "Si&de Panel", "Ctrl+3"),
    Item("full-screen", "F&ull Screen", ("F11", Key.FullScreen)),
    None,
    Menu("theme", "&Theme", [Item(f"theme-{choice}", choice) for choice in CHOICES]),
]
GO = [
    Item(
        "next", "&What Next?", "W", "footprints", "Go to the next piece to lay: a sure one that touches what is built"
    ),
    Item("next-doubtful", "Next &Doubtful", "N", "arrow-right-to-line", "Go to the next doubtful piece"),
    Item("previous-doubtful", "Previous Dou&btful", "Shift+N"),
    Item("next-empty-cell", "Next &Empty Cell", "E"),
    Item("next-group", "Next &Group", "G"),
    None,
    Item("next-piece", "&Next Piece", ("PgDown", "]")),
    Item("previous-piece", "&Previous Piece", ("PgUp", "[")),
    Item("next-side", "Next &Side", "S"),
    Item("find-piece", "&Find Piece…", Key.Find),
]
NUDGE = [
    Item("move-up", "Move &Up", "Ctrl+Up"),
    Item("move-right", "Move &Right", "Ctrl+Right"),
    Item("move-down", "Move &Down", "Ctrl+Down"),
    Item("move-left", "Move &Left", "Ctrl+Left"),
]
PIECE: Entries = [
    Item("turn-right", "Turn &Clockwise", "R", "rotate-cw", short="Right"),
    Item("turn-left", "Turn &Anticlockwise", "Shift+R", "rotate-ccw", short="Left"),
    Item("move-to-cell", "&Move to Cell…", "M"),
    Menu("nudge", "Move by &One", NUDGE),
    Item("to-tray", "Move to &Tray", "T", "inbox", "Take it off the board", "To Tray"),
    Item("not-there", "&Not Here", "X", "ban", "Find this piece another place"),
    None,
    Item("pin", "&Pin", "P", "pin", "Pin: this is right"),
    Item("laid", "&Laid", "L", "check", "Tick off as laid, and go on to the next", repeats=False),
    Item("filled", "Cell Is &Filled", "B", tip="Mark this cell filled, or open"),
    Item("hint", "&Give a Hint", "H"),
    None,
    Item("add-piece", "Add a Missed P&iece", "A", "square-plus"),
    Item("delete", "&Delete", ("Del", "Backspace"), "trash", "Delete a false find"),
]
CUT = [
    Item("cut-auto", "&Work It Out"),
    Item("cut-grid", "&Rows and Columns"),
    Item("cut-free", "A &Free Cut", tip="Any other cut, such as hexagons, bricks or random shapes"),
]
PUZZLE: Entries = [
    Item("solve", "&Solve Again", "F5"),
    Item("cancel", "&Cancel", "Ctrl+."),
    Item("forget-corrections", "&Forget Corrections"),
    Item("all-i-have", "That Is All I Ha&ve", tip="List the missing pieces, and mark their places"),
    Menu("cut", "C&ut", CUT),
    Item("stages", "&How It Was Solved"),
    Menu("device", "&Device", [Item(f"device-{name}", DEVICES[name]) for name in OFFERED]),
    None,
    Item("turn-board", "Turn &Board", "Ctrl+R", "rotate-cw-square"),
    Item("turn-board-back", "Turn Board Bac&k", "Ctrl+Shift+R"),
    Item("corners", "&Adjust Corners…"),
    Item("remove-picture", "&Remove Picture"),
    None,
    Item("no-spoilers", "&No Spoilers", "Shift+H", "eye-off", "Hide the solution, and give hints one piece at a time"),
]
HELP = [
    Item("shortcuts", "&Keyboard Shortcuts", ("F1", "?")),
    Item("log", "Show the &Log", tip="Show the errors that were noted, to send with a report"),
    Item("about", "&About Jigsight"),
]
MENUS = [
    Menu("file", "&File", FILE),
    Menu("edit", "&Edit", EDIT),
    Menu("view", "&View", VIEW),
    Menu("go", "&Go", GO),
    Menu("piece", "&Piece", PIECE),
    Menu("puzzle", "Pu&zzle", PUZZLE),
    Menu("help", "&Help", HELP),
]
