"""The only module that imports ultralytics, kept offline and from changing other libraries' settings."""

import io
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import PIL.Image
import torch

# Its `Image.open` tries to install a package when it meets an unknown file.
REPLACED = (
    (PIL.Image, "open"),
    (torch, "save"),
    (torch, "set_printoptions"),
    (cv2, "imread"),
    (cv2, "imwrite"),
    (cv2, "imshow"),
)


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """Undo what importing ultralytics does to the rest of the program."""
    functions = [(module, name, getattr(module, name)) for module, name in REPLACED]
    environment = dict(os.environ)
    threads = cv2.getNumThreads()
    torch.set_printoptions = lambda *_, **__: None  # torch has no public way to read them, and so to put them back
    try:
        with np.printoptions(), warnings.catch_warnings(), _stdout_kept():
            yield
    finally:
        for module, name, function in functions:
            setattr(module, name, function)
        cv2.setNumThreads(threads)
        for name, _ in os.environ.items() - environment.items():
            del os.environ[name]
        os.environ.update(environment.items() - os.environ.items())


@contextmanager
def _stdout_kept() -> Iterator[None]:
    """On Windows it changes the encoding of standard output."""
    stream = sys.stdout
    coding = (stream.encoding, stream.errors) if isinstance(stream, io.TextIOWrapper) else None
    yield
    if isinstance(stream, io.TextIOWrapper) and coding and coding != (stream.encoding, stream.errors):
        stream.reconfigure(encoding=coding[0], errors=coding[1])


with tempfile.TemporaryDirectory() as _settings, _leaving_no_trace():
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=_settings)
    os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.modules import Detect
    from ultralytics.utils.loss import v8DetectionLoss


def new_head(widths: Sequence[int], strides: Sequence[int]) -> Any:
    """YOLO11's detection head, for one class, over features of these widths and strides."""
    head: Any = Detect(nc=1, reg_max=8, ch=tuple(widths))
    head.stride = torch.tensor(strides, dtype=torch.float32)
    head.xyxy = True
    head.dynamic = True  # or it keeps its anchors, on a device that it may since have left
    head.bias_init()
    return head


def new_loss(head: Any) -> Any:
    """YOLO's loss, with its usual weights."""
    return v8DetectionLoss(SimpleNamespace(parameters=head.parameters, args=get_cfg(), model=[head]))  # type: ignore[arg-type]
