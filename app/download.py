"""Whether this Jigsight is a download, which packaging/sitecustomize.py says, and where its source lies."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
NO_TRAINING = (
    "This download leaves out the libraries that training needs. "
    f"To train, install Jigsight from its source, as {SOURCE / 'docs' / 'install.md'} describes."
)


def download_folder() -> Path | None:
    folder = os.environ.get("JIGSIGHT_DOWNLOAD")
    return Path(folder) if folder else None
