"""What this computer has and lacks. Standard library only, since run.py asks before anything is installed."""

import ctypes
import importlib
import os
import signal
import sys
from pathlib import Path

# Each library that the Qt and OpenCV wheels expect Linux to have, and its package on Debian and Ubuntu.
BASE_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libdbus-1.so.3": "libdbus-1-3",
}
X_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
WAYLAND_LIBRARIES = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libwayland-egl.so.1": "libwayland-egl1",
}
VC_LIBRARIES = ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll")  # those that PyTorch loads first
NO_VC_RUNTIME = (
    "PyTorch needs the Microsoft Visual C++ Redistributable, which this computer lacks. "
    "Install it from https://aka.ms/vs/17/release/vc_redist.x64.exe, and run this again."
)
SIGNAL_MS = 250  # between two beats of a timer, since Python notices a signal only while Python code runs


def missing_packages() -> list[str]:
    """The system packages still needed, by their Debian names. None on Windows and macOS.

    The libraries that it finds stay loaded, which is how Qt comes by those that the Linux download carries.
    """
    if sys.platform != "linux":
        return []
    needed = BASE_LIBRARIES | (X_LIBRARIES if _qt_platform() == "xcb" and os.environ.get("DISPLAY") else {})
    needed |= WAYLAND_LIBRARIES if _qt_platform().startswith("wayland") else {}
    return [package for library, package in needed.items() if _load(library) is None]


def install_advice(packages: list[str]) -> str:
    return (
        f"Jigsight needs system libraries that are missing. Run `sudo apt-get install {' '.join(packages)}`, "
        "or install their equals on a system other than Debian or Ubuntu."
    )


def lacks_vc_runtime() -> bool:
    try:
        for library in VC_LIBRARIES if sys.platform == "win32" else ():
            ctypes.CDLL(library)
    except OSError:
        return True
    return False


def load_torch_before_qt() -> None:
    if sys.platform == "win32":
        importlib.import_module("torch")  # its libraries are reported not to load there after Qt's


def ending_signals() -> list[signal.Signals]:
    """Those that ask the program to end, and can be caught."""
    if sys.platform == "win32":
        return [signal.SIGINT, signal.SIGTERM, signal.SIGBREAK]
    is_ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # as nohup leaves it
    return [signal.SIGINT, signal.SIGTERM] if is_ignored else [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


def has_screen() -> bool:
    """Asked beforehand, because Qt aborts the whole process when it finds none."""
    if sys.platform != "linux" or _qt_platform() != "xcb":
        return True
    if not os.environ.get("DISPLAY"):
        return False
    if (xcb := _load("libxcb.so.1")) is None:
        return True  # `missing_packages` has the better answer
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def _qt_platform() -> str:
    wayland = os.environ.get("WAYLAND_DISPLAY")
    on_wayland = wayland and Path(os.environ.get("XDG_RUNTIME_DIR", ""), wayland).exists()
    return os.environ.get("QT_QPA_PLATFORM") or ("wayland" if on_wayland else "xcb")


def _load(library: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(library)
    except OSError:
        return None
