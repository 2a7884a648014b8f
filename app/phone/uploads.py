"""Photos from the phone. An upload is taken whole or not at all."""

import io
import re
from collections.abc import AsyncGenerator

from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from app.state.changes import Upload
from pipeline import lazy
from pipeline.errors import InputError
from pipeline.images import stored_size
from pipeline.images.kinds import PDF_START

MOST_PHOTOS = 40
MOST_BYTES = 200_000_000  # in one upload
NAME_LETTERS = 100


def check_length(request: Request, most: int, too_large: str) -> None:
    """The HTTP parser holds a body to the length that was declared."""
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise HTTPException(411, "The request must say how long it is.")
    if int(length) > most:
        raise HTTPException(413, too_large)


async def receive_photos(request: Request, most: int) -> list[Upload]:
    """Only their headers are read here. The solver decodes them, with progress and Cancel."""
    check_length(request, MOST_BYTES, f"That is more than {MOST_BYTES // 1_000_000} MB. Send fewer photos at a time.")
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise HTTPException(400, "Photos are sent as a multipart form.")
    try:
        form = await MultiPartParser(request.headers, _whole_body(request), max_files=most, max_fields=0).parse()
    except MultiPartException as error:
        if "Too many files" in error.message:
            raise HTTPException(413, f"That is too many photos. Send at most {most} at a time.") from error
        raise HTTPException(400, "The upload was damaged on its way. Send it again.") from error
    try:
        files = [file for _, file in form.multi_items() if isinstance(file, UploadFile)]
        uploads = [Upload(_name(file.filename or ""), await file.read()) for file in files]
    finally:
        await form.close()
    if not uploads:
        raise HTTPException(400, "No photo arrived. Send it again.")
    for name, data in uploads:
        try:
            await run_in_threadpool(_check_header, data, name)
        except InputError as error:
            raise HTTPException(415, str(error)) from error
    return uploads


def _check_header(data: bytes, name: str) -> None:
    if PDF_START.match(data):
        lazy.count_pages(io.BytesIO(data), name)
    else:
        stored_size(data, name)


async def _whole_body(request: Request) -> AsyncGenerator[bytes, None]:
    """The parser would pass over a last photo that has no end, and part of a table would be taken for all of it."""
    end = b""
    closing = b"--%s--" % parse_options_header(request.headers["content-type"])[1][b"boundary"]
    async for chunk in request.stream():
        end = (end + chunk)[-len(closing) - 2 :]
        yield chunk
    if closing not in end:
        raise MultiPartException("It is cut short.")


def _name(given: str) -> str:
    """A caption, which never becomes a path."""
    name = "".join(letter for letter in re.split(r"[/\\]", given)[-1] if letter.isprintable())
    return name.strip()[-NAME_LETTERS:] or "Phone photo"
