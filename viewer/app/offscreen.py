"""Pictures without a window or a display."""

import os
import pickle
import sys
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from viewer.app.errors import GraphicsError
from viewer.child_python import start_python
from viewer.defaults import DEFAULT_SIZE
from viewer.drawing.still import draw_still
from viewer.formats.common.atomic import SaveError, write_atomically
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene
from viewer.scene.scene import Scene
from viewer.scene.style import Style

PICTURE_FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".bmp": "BMP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}
MAX_PIXELS = 8192 * 8192
# Naming the libraries spares a search that starts other programs.
_EGL = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
_MOST_DEVICES = 32
_CHILD = "from viewer.app.offscreen import _serve; _serve()"

_started_in: int | None = None
"""The process that started the OpenGL driver. A fork of it lacks the driver's threads, and would hang."""


class Offscreen(Struct, frozen=True):
    ctx: moderngl.Context
    framebuffer: moderngl.Framebuffer

    def read(self) -> NDArray[np.uint8]:
        return read_pixels(self.framebuffer, self.framebuffer.size)


def read_pixels(framebuffer: moderngl.Framebuffer, size: Size) -> NDArray[np.uint8]:
    """The picture (height, width, 3), top row first."""
    return np.frombuffer(framebuffer.read((0, 0, *size)), np.uint8).reshape(size[1], size[0], 3)[::-1].copy()


@contextmanager
def offscreen(size: Size) -> Iterator[Offscreen]:
    """An OpenGL context of its own, current in this thread, which must not be a window's."""
    if np.shape(size) != (2,) or any(side < 1 or side != int(side) for side in size):
        raise ValueError(f"size must be a whole, positive width and height, not {size}")
    ctx = _context()
    try:
        longest = min(ctx.info["GL_MAX_TEXTURE_SIZE"], ctx.info["GL_MAX_RENDERBUFFER_SIZE"])
        if max(size) > longest or size[0] * size[1] > MAX_PIXELS:
            raise ValueError(
                f"size must be at most {longest} pixels a side and {MAX_PIXELS:,} in all, not {size}"
            )
        framebuffer = ctx.framebuffer(ctx.renderbuffer((int(size[0]), int(size[1]))))
        framebuffer.use()
        yield Offscreen(ctx, framebuffer)
    finally:
        # EGL never frees a context that is still current. On macOS and Windows `release` sees to that,
        # and `__exit__` would turn to a context that only `__enter__` records.
        if sys.platform == "linux":
            ctx.__exit__(None, None, None)
        ctx.release()


def render(
    scene: Any,
    camera: Camera | None = None,
    size: Size = DEFAULT_SIZE,
    style: Style | None = None,
    **options: Any,
) -> NDArray[np.uint8]:
    """The scene alone, as an array (height, width, 3). With no camera, the view that it opens with.

    `options` are the window's ways of drawing, such as `surface="edges"`, and change those of `style`.
    """
    if not isinstance(camera, Camera | None):
        raise TypeError(f"camera must be a Camera, not {type(camera).__name__}; the size comes after it")
    if unknown := options.keys() - (known := [field.name for field in fields(Style)]):
        raise TypeError(f"render has no option {min(unknown)!r}; its options are {', '.join(known)}")
    scene, style = as_scene(scene), replace(style or Style(), **options)
    if _is_forked():
        return _render_in_new_process(scene, camera, size, style)
    # A context is current in one thread, so a thread of its own leaves an open window's context alone.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_render, scene, camera, size, style).result()


def save_picture(pixels: NDArray[np.uint8], path: str | Path, sources: Iterable[Path] = ()) -> None:
    """Write a picture in the format that its suffix names, but never over one of `sources`."""
    from PIL import Image

    path = Path(path)
    if (name := PICTURE_FORMATS.get(path.suffix.lower())) is None:
        raise SaveError(path, f"a picture's name must end in one of {', '.join(PICTURE_FORMATS)}")
    settings = {"PNG": {"compress_type": zlib.Z_RLE}, "JPEG": {"quality": 95}}.get(name, {})
    with write_atomically(path, sources=sources) as file:
        Image.fromarray(pixels).save(file, name, **settings)


def note_driver_start() -> None:
    """Call when an OpenGL context is made."""
    global _started_in
    if _is_forked():
        raise GraphicsError(
            "OpenGL cannot start in a process that was forked after its parent had drawn;"
            ' start the process with "spawn", or call render, which works there'
        )
    _started_in = os.getpid()


def _is_forked() -> bool:
    return _started_in not in (None, os.getpid())


def _render_in_new_process(*arguments: Any) -> NDArray[np.uint8]:
    with start_python("-c", _CHILD, talks=True) as child:
        output, errors = child.communicate(pickle.dumps(arguments, pickle.HIGHEST_PROTOCOL))
    if child.returncode:
        reason = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise GraphicsError(
            f"the process that draws for this forked one stopped: {reason or child.returncode}"
        )
    if isinstance(answer := pickle.loads(output), Exception):
        raise answer
    return answer


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a driver prints must stay out of the answer.
    answer: object
    try:
        answer = render(*pickle.load(sys.stdin.buffer))
    except (GraphicsError, ValueError) as error:
        answer = error
    with answers:
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)


def _context() -> moderngl.Context:
    note_driver_start()
    choices: list[dict[str, Any]] = [{}]
    needs, errors = "", []
    if sys.platform == "linux":
        # EGL also lists cards that this user may not open, as over SSH. Mesa's software device comes last.
        choices = [_EGL | {"device_index": index} for index in range(_MOST_DEVICES)]
        needs = " through EGL (on Debian: libegl1, libgl1 and libgl1-mesa-dri)"
    for settings in choices:
        try:
            return moderngl.create_context(330, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing narrower
            errors.append(error)
    raise GraphicsError(
        f"drawing needs OpenGL 3.3{needs}, which did not start ({errors[0]}); info, pick and cast still work"
    ) from errors[0]


def _render(scene: Scene, camera: Camera | None, size: Size, style: Style) -> NDArray[np.uint8]:
    with offscreen(size) as screen:
        draw_still(screen.framebuffer, scene, camera or scene.opening_camera(size), style)
        return screen.read()
