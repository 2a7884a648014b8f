"""The installed version. It lies behind `app.lazy`, since the reader of metadata is slow to import."""

from importlib import metadata


def version_number() -> str:
    try:
        return metadata.version("jigsight")
    except metadata.PackageNotFoundError:
        return "(not installed)"
