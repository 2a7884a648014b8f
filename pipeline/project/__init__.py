"""The .jigsight file: a zip of one JSON manifest, the photos, and .npy arrays. See docs/file-formats.md."""

from pipeline.project.file import ProjectFile
from pipeline.project.reading import open_project
from pipeline.project.writing import save_project

__all__ = ["ProjectFile", "open_project", "save_project"]
