"""Files that ship with the program."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE_PHOTO = FOLDER / "sample" / "photo.jpg"
SAMPLE_PICTURE = FOLDER / "sample" / "picture.jpg"
SAMPLE_PROGRESS_PHOTO = FOLDER / "sample" / "in-progress.jpg"
SAMPLE_LATER_PHOTO = FOLDER / "sample" / "later.jpg"
SAMPLE_FREE_CUT_PHOTO = FOLDER / "sample" / "free-cut.jpg"
ICON = FOLDER / "icon.svg"
PHONE_PAGE = FOLDER / "phone"
