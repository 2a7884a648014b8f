"""The addresses below the token. None names a file: the page's own are read into a table beforehand."""

import asyncio
import io
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
from PIL import Image
from PySide6.QtGui import QImage
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route

from app.drawing.icons import icon_source
from app.drawing.images import to_pixels
from app.log import explain
from app.phone import uploads
from app.phone.bridge import Bridge
from app.phone.remote import PHOTO_JOBS, Refused, Remote, Touch
from app.phone.scenes import PHOTO_PX
from app.state.changes import Upload, pages_of
from assets import ICON, PHONE_PAGE
from models.arrays import Pixels
from pipeline import export
from pipeline.errors import InputError
from pipeline.images import decode
from pipeline.puzzle import Puzzle

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
ICONS = (
    *("camera", "check", "ellipsis", "footprints", "hand", "image", "maximize"),
    *("redo-2", "refresh-cw", "rotate-cw-square", "undo-2", "x"),
)
HOLD_SECONDS = 20  # a request for the state waits this long for news
CHECK_SECONDS = 0.05  # between two looks for news
GATHER_SECONDS = 0.25  # before answering, while progress comes by the hundred
TOUCH_BYTES = 1000
JPEG_QUALITY = 85
KEEP = {"Cache-Control": "private, max-age=3600"}  # for an address whose contents never change


class Routes:
    def __init__(self, remote: Remote, bridge: Bridge) -> None:
        self._remote = remote
        self._bridge = bridge
        self._files = {path.name: path.read_bytes() for path in (*PHONE_PAGE.iterdir(), ICON) if path.suffix in TYPES}
        self._files |= {f"{name}.svg": icon_source(name).encode() for name in ICONS}
        self._one_decoding = asyncio.Lock()  # which bounds the memory

    def app(self, token: str) -> Starlette:
        routes = [
            Route("/", self._file),
            Route("/state", self._state),
            Route("/touch", self._touch, methods=["POST"]),
            Route("/upload/{job}", self._upload, methods=["POST"]),
            Route("/photo/{id}/{size}", self._photo),
            Route("/sent/{id}", self._sent),
            Route("/board", partial(self._drawing, self._remote.board_image)),
            Route("/solved", self._solved),
            Route("/layer", self._layer),
            Route("/close-up", partial(self._drawing, self._remote.close_up)),
            Route("/{name}", self._file),
        ]
        handlers = dict.fromkeys((Refused, ClientDisconnect, Exception), _failure)
        return Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=handlers)

    async def _file(self, request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in self._files:
            raise HTTPException(404)
        return Response(self._files[name], media_type=TYPES[name[name.rindex(".") :]])

    async def _state(self, request: Request) -> Response:
        """With `after`, once it is no longer that version."""
        start = time.monotonic()
        after = request.query_params.get("after")
        while after == str(self._remote.version) and time.monotonic() < start + HOLD_SECONDS:
            if self._bridge.closed or await request.is_disconnected():
                break
            await asyncio.sleep(CHECK_SECONDS)
        if after and self._remote.progress:
            await asyncio.sleep(GATHER_SECONDS)
        return await self._state_after(lambda: None)

    async def _touch(self, request: Request) -> Response:
        uploads.check_length(request, TOUCH_BYTES, "That request is too long.")
        try:
            touch = msgspec.json.decode(await request.body(), type=Touch)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise HTTPException(400, f"That request cannot be read: {error}") from error
        return await self._state_after(partial(self._remote.touch, touch))

    async def _upload(self, request: Request) -> Response:
        job = request.path_params["job"]
        if job not in PHOTO_JOBS:
            raise HTTPException(404)
        await self._bridge.call(partial(self._remote.check_job, job))
        photos = await uploads.receive_photos(request, 1 if job == "box" else uploads.MOST_PHOTOS)
        return await self._state_after(partial(self._remote.take, job, photos))

    async def _photo(self, request: Request) -> Response:
        photo = await self._bridge.call(partial(self._remote.photo, request.path_params["id"]))
        longest = PHOTO_PX.get(request.path_params["size"])
        if not (photo and longest):
            raise HTTPException(404)
        async with self._one_decoding:
            data = await run_in_threadpool(lambda: _jpeg(decode(photo, longest=longest)))
        return Response(data, headers=KEEP, media_type="image/jpeg")

    async def _sent(self, request: Request) -> Response:
        sent = await self._bridge.call(partial(self._remote.sent, request.path_params["id"]))
        if not sent:
            raise HTTPException(404)
        try:
            async with self._one_decoding:
                photo = await run_in_threadpool(lambda: next(iter(pages_of(Upload(sent.name, sent.data)))))
                data = await run_in_threadpool(lambda: _jpeg(decode(photo, longest=PHOTO_PX["small"])))
        except InputError as error:
            raise HTTPException(415, str(error)) from error
        return Response(data, headers=KEEP, media_type="image/jpeg")

    async def _drawing(self, draw: Callable[[], QImage | None], _request: Request) -> Response:
        if (image := await self._bridge.call(draw)) is None:
            raise HTTPException(404)
        return Response(await run_in_threadpool(lambda: _jpeg(to_pixels(image))), headers=KEEP, media_type="image/jpeg")

    async def _solved(self, _request: Request) -> Response:
        if (puzzle := await self._bridge.call(self._remote.solved)) is None:
            raise HTTPException(404)
        async with self._one_decoding:
            return Response(await run_in_threadpool(_solved_jpeg, puzzle), media_type="image/jpeg")

    async def _layer(self, _request: Request) -> Response:
        image = await self._bridge.call(self._remote.table_layer)
        return Response(await run_in_threadpool(lambda: _png(to_pixels(image))), headers=KEEP, media_type="image/png")

    async def _state_after(self, work: Callable[[], None]) -> Response:
        def run() -> bytes:
            work()
            limits = {"photos": uploads.MOST_PHOTOS, "bytes": uploads.MOST_BYTES}
            return msgspec.json.encode(self._remote.state() | {"limits": limits})

        return Response(await self._bridge.call(run), media_type="application/json")


def _jpeg(pixels: Pixels) -> bytes:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=JPEG_QUALITY)
    return data.getvalue()


def _solved_jpeg(puzzle: Puzzle) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "solved.jpg"
        export.export_image(puzzle, path)
        return path.read_bytes()


def _png(pixels: Pixels) -> bytes:
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "PNG", compress_level=1)
    return data.getvalue()


def _failure(_request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return PlainTextResponse("The upload broke off.", 400)
    return PlainTextResponse(str(error), 409) if isinstance(error, Refused) else PlainTextResponse(explain(error), 500)
