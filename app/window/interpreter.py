"""Keeps Python itself from stalling the window while workers are busy."""

import gc
import sys

SWITCH_SECONDS = 0.00005
WINDOWS_SWITCH_SECONDS = 0.001  # it waits in whole milliseconds, so with less a waiting thread would spin


class ModuleFreezer:
    """After imports, takes whatever is alive out of the garbage collector's sight.

    A full collection holds the interpreter lock, and takes 200 ms to visit the objects of torch and transformers.
    What is frozen is still freed with its last reference, unless it is part of a cycle.
    """

    def __init__(self) -> None:
        self._modules = 0

    def __call__(self, phase: str, _info: dict[str, int]) -> None:
        if phase == "stop" and len(sys.modules) > self._modules:
            self._modules = len(sys.modules)
            gc.freeze()


def tune_interpreter() -> None:
    # Painting gives up the interpreter lock several times a piece, and may wait this long each time for a busy worker.
    sys.setswitchinterval(WINDOWS_SWITCH_SECONDS if sys.platform == "win32" else SWITCH_SECONDS)
    gc.callbacks.append(ModuleFreezer())
