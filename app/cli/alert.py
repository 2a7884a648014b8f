"""A message in a box, for when there is no terminal. It uses no Qt, which may be what failed."""

import ctypes
import subprocess
import sys

from app.system import has_screen

TITLE = "Jigsight"
ERROR_ICON = 0x10
APPLESCRIPT = f'on run argv\ndisplay alert "{TITLE}" message (item 1 of argv) as critical\nend run'


def show_alert(message: str) -> None:
    """Returns once the person has closed it."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, TITLE, ERROR_ICON)
    elif sys.platform == "darwin":
        subprocess.run(["osascript", "-e", APPLESCRIPT, "--", message], stdout=subprocess.DEVNULL, check=False)
    elif has_screen():
        _show_in_tk(message)


def _show_in_tk(message: str) -> None:
    from tkinter import Tk, messagebox  # some systems' Python has none, and only this needs it

    root = Tk()
    root.withdraw()
    root.option_add("*Dialog.msg.wrapLength", "6i")
    messagebox.showerror(TITLE, message)
    root.destroy()


if __name__ == "__main__":  # for the Linux launcher, after a crash
    show_alert(sys.argv[1])
