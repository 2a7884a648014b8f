"""The only module that imports ultralytics, kept offline and from changing other libraries' settings."""

import os
import tempfile
from typing import Any

import cv2
import PIL.Image
import torch

with tempfile.TemporaryDirectory() as _settings:
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=_settings)
    os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
    _open, _threads = PIL.Image.open, cv2.getNumThreads()
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import DetectionModel

    PIL.Image.open = _open  # theirs tries to install a package when it meets an unknown file
    cv2.setNumThreads(_threads)


def new_yolo() -> Any:
    """An untrained YOLO11n with one class."""
    network: Any = DetectionModel("yolo11n.yaml", nc=1, verbose=False)
    network.args = get_cfg()  # the weights of its loss
    return network
