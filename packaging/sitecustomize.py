"""Run by a download's Python as it starts, to tell Jigsight where the download's parts lie."""

import os
import sys

folder = os.path.dirname(sys.prefix)  # noqa: PTH120 - pathlib is slow to import
sys.path.append(f"{folder}{os.sep}source")
os.environ["JIGSIGHT_DOWNLOAD"] = folder
os.environ["HF_HUB_CACHE"] = f"{folder}{os.sep}dinov2"
