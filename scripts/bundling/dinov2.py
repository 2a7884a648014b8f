"""Copy DINOv2 into a folder laid out as Hugging Face's cache. Run by the tools' Python, which has that client."""

import shutil
import sys
from pathlib import Path

from models.classifier.download import FILES, backbone_folder

NAME = "facebook/dinov2-small"

if __name__ == "__main__":
    cached = backbone_folder(NAME)  # at the pinned revision, and with its hashes checked
    copy = Path(sys.argv[1], *cached.parts[-3:])
    copy.mkdir(parents=True)
    for file in FILES:
        shutil.copyfile(cached / file, copy / file)
