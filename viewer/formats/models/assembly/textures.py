"""Images into pixels."""

import io
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.common.companions import Companions
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.limits import MAX_TEXTURE_BYTES, MAX_TEXTURE_PIXELS
from viewer.formats.models.assembly.colors import srgb_bytes
from viewer.formats.models.assembly.image_depth import Pixels as Pixels
from viewer.formats.models.assembly.image_depth import has_16_bits, high_and_low_bytes, rgba_bytes
from viewer.progress import report
from viewer.scene.scene import Scene
from viewer.scene.shapes.material import Texture

# Pillow knows more, but some of those run other programs. TGA has no signature, so it comes last.
_IMAGE_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "DDS", "PSD", "AVIF", "TGA")
_EXR_SIGNATURE = b"v/1\x01"
_MOST_THREADS = 4


class ImageSource(NamedTuple):
    name: str
    content: Path | bytes | memoryview


class Images:
    """One model's images as RGBA (height, width, 4). One that cannot be had is None, with a notice."""

    def __init__(self, scene: Scene, model: Path) -> None:
        self.companions = Companions(model)
        self._scene = scene
        self._files: dict[Path, Pixels | None] = {}
        self._low_bytes: dict[int, tuple[Pixels, Pixels]] = {}
        """By the identity of an image's high bytes, which are kept with them so that it lasts."""
        self._room = MAX_TEXTURE_BYTES // 4
        self._lock = Lock()

    def find(self, reference: str, folder: Path | None = None) -> ImageSource | None:
        """The file that the model names."""
        if (path := self.companions.find(reference, folder)) is None:
            self._scene.notices.append(f"The texture {reference} is missing.")
            return None
        return ImageSource(reference, path)

    def from_file(self, reference: str, folder: Path | None = None) -> Pixels | None:
        source = self.find(reference, folder)
        return self.decode([source])[0] if source else None

    def from_bytes(self, data: bytes | memoryview, name: str) -> Pixels | None:
        """An image that the model holds."""
        return self.decode([ImageSource(name, data)])[0]

    def decode(self, sources: Sequence[ImageSource]) -> list[Pixels | None]:
        """Several at a time. A file is decoded once, and joins the scene's files."""
        keys = [each.content if isinstance(each.content, Path) else n for n, each in enumerate(sources)]
        new = {key: each for key, each in zip(keys, sources, strict=True) if key not in self._files}
        held: dict[int, Pixels | None] = {}
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        with warnings.catch_warnings(action="ignore"):
            try:
                pending = {key: threads.submit(self._rgba, each.content) for key, each in new.items()}
                for done, (key, future) in enumerate(pending.items()):
                    report("Reading textures", done / len(pending) if done else None)
                    if isinstance(key, Path):
                        self._scene.files.append(key)
                        self._files[key] = self._result(future, new[key].name)
                    else:
                        held[key] = self._result(future, new[key].name)
            finally:
                threads.shutdown(cancel_futures=True)
        return [self._files[key] if isinstance(key, Path) else held[key] for key in keys]

    def texture(self, pixels: Pixels, *placing: Any, **more: Any) -> Texture:
        """A Texture of an image that was decoded here, with all its bits."""
        _, low_bytes = self._low_bytes.get(id(pixels), (pixels, None))
        return replace(Texture(pixels, *placing, **more), low_bytes=low_bytes)

    def with_alpha(self, pixels: Pixels, alpha: Pixels) -> Pixels:
        """A copy of an image with another alpha (height, width), both at the finer of their sizes."""
        from PIL import Image

        size = max(pixels.shape[1], alpha.shape[1]), max(pixels.shape[0], alpha.shape[0])
        if size[0] * size[1] > min(self._room, MAX_TEXTURE_PIXELS):
            self._scene.notices.append("An opacity map was skipped: the textures are past their size limit.")
            return pixels
        self._room -= size[0] * size[1]
        image = Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST)
        image.putalpha(Image.fromarray(alpha).resize(size, Image.Resampling.NEAREST))
        return np.asarray(image)

    def _result(self, decoding: Future[Pixels], name: str) -> Pixels | None:
        try:
            return decoding.result()
        except Exception as error:  # Pillow's decoders raise many kinds on broken data.
            self._scene.notices.append(f"The texture {name} was skipped: {str(error) or 'out of memory'}.")
            return None

    def _spend(self, pixels: int) -> None:
        with self._lock:
            if pixels > (most := min(self._room, MAX_TEXTURE_PIXELS)):
                raise _too_large(most)
            self._room -= pixels

    def _rgba(self, content: Path | bytes | memoryview) -> Pixels:
        from PIL import Image, UnidentifiedImageError

        most = min(self._room, MAX_TEXTURE_PIXELS)
        if Image.MAX_IMAGE_PIXELS:  # Pillow refuses twice this, which by default is less than a scan has.
            Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_TEXTURE_PIXELS)
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
            if file.read(len(_EXR_SIGNATURE)) == _EXR_SIGNATURE:
                data = _EXR_SIGNATURE + file.read()
                seconds = 60 + len(data) / 500_000
                pixels = run_isolated(_exr_rgba, data, most, library="OpenEXR", seconds=seconds)
                self._spend(pixels.size // 4)
                return pixels
            try:
                with (opened := partial(Image.open, file, formats=_IMAGE_FORMATS))() as image:
                    self._spend(image.width * image.height)
                    if not has_16_bits(image):
                        return rgba_bytes(image)
                    self._spend(image.width * image.height)
                    high, low = high_and_low_bytes(image, opened)
                    self._low_bytes[id(high)] = high, low
                    return high
            except UnidentifiedImageError:
                raise ValueError("it is not an image of a known kind") from None
            except Image.DecompressionBombError:
                raise _too_large(most) from None


def file_name(reference: str) -> str:
    """What a texture is called after the path that a model gives for it."""
    return PureWindowsPath(reference.strip('"')).name


def _too_large(most_pixels: int) -> ValueError:
    return ValueError(f"it is past the limit of {most_pixels:,} pixels")


def _exr_rgba(data: bytes, most_pixels: int) -> Pixels:
    """Linear light, clipped at white. The library prints its faults, so this is for a child process."""
    import OpenEXR

    try:
        parts = OpenEXR.File(io.BytesIO(data), header_only=True).parts
        windows = [part.header["dataWindow"] for part in parts]
        if sum(np.prod(high.astype(float) - low + 1) for low, high in windows) > most_pixels:
            raise _too_large(most_pixels)
        channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).parts[0].channels
    except (RuntimeError, IndexError):
        raise ValueError("it is cut short or damaged") from None
    # A name may start with its layer, as in "Combined.R". The shortest wins.
    planes = {
        name.rpartition(".")[2]: channels[name].pixels for name in sorted(channels, key=len, reverse=True)
    }
    names = "RGB" if planes.keys() >= set("RGB") else [next(iter(planes.keys() & {"Y"} or planes))] * 3
    pixels = np.full((*planes[names[0]].shape, 4), 255, np.uint8)
    for channel, name in enumerate(names):
        pixels[..., channel] = srgb_bytes(planes[name])
    if "A" in planes:
        pixels[..., 3] = np.rint(255 * np.clip(np.nan_to_num(planes["A"]), 0, 1))
    return pixels
