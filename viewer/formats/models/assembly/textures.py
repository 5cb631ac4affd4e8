"""Images into pixels."""

import io
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.companions import Companions
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.limits import MAX_TEXTURE_BYTES, MAX_TEXTURE_PIXELS
from viewer.formats.models.assembly.colors import srgb_bytes
from viewer.progress import report
from viewer.scene.scene import Scene

Pixels: TypeAlias = NDArray[np.uint8]

# Pillow knows more, but some of those run other programs. TGA has no signature, so it comes last.
_IMAGE_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "DDS", "PSD", "AVIF", "TGA")
_EXR_SIGNATURE = b"v/1\x01"


class Images:
    """One model's images as RGBA (height, width, 4). One that cannot be had is None, with a notice."""

    def __init__(self, scene: Scene, model: Path) -> None:
        self.companions = Companions(model)
        self._scene = scene
        self._files: dict[Path, Pixels | None] = {}
        self._room = MAX_TEXTURE_BYTES // 4

    def from_file(self, reference: str, folder: Path | None = None) -> Pixels | None:
        """The image that the model names. It is decoded once, and joins the scene's files."""
        path = self.companions.find(reference, folder)
        if path is None:
            self._scene.notices.append(f"The texture {reference} is missing.")
            return None
        if path not in self._files:
            self._scene.files.append(path)
            self._files[path] = self._decode(path, reference)
        return self._files[path]

    def from_bytes(self, data: bytes | memoryview, name: str) -> Pixels | None:
        """An image that the model holds."""
        return self._decode(io.BytesIO(data), name)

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

    def _decode(self, source: Path | io.BytesIO, name: str) -> Pixels | None:
        report("Reading textures")
        try:
            pixels = _rgba(source, min(self._room, MAX_TEXTURE_PIXELS))
        except Exception as error:  # Pillow's decoders raise many kinds on broken data.
            self._scene.notices.append(f"The texture {name} was skipped: {str(error) or 'out of memory'}.")
            return None
        self._room -= pixels.size // 4
        return pixels


def _rgba(source: Path | io.BytesIO, most_pixels: int) -> Pixels:
    from PIL import Image, UnidentifiedImageError

    too_large = ValueError(f"it is past the limit of {most_pixels:,} pixels")
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        if file.read(len(_EXR_SIGNATURE)) == _EXR_SIGNATURE:
            data = _EXR_SIGNATURE + file.read()
            seconds = 60 + len(data) / 500_000
            return run_isolated(_exr_rgba, data, most_pixels, too_large, library="OpenEXR", seconds=seconds)
    if Image.MAX_IMAGE_PIXELS:  # Pillow refuses twice this, which by default is less than a scan's texture.
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_TEXTURE_PIXELS)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=_IMAGE_FORMATS) as image:
            if image.width * image.height > most_pixels:
                raise too_large
            if image.mode.startswith("I;16"):  # Converting would clip it, not scale it.
                return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
            return np.asarray(image.convert("RGBA"))
    except UnidentifiedImageError:
        raise ValueError("it is not an image of a known kind") from None
    except Image.DecompressionBombError:
        raise too_large from None


def _exr_rgba(data: bytes, most_pixels: int, too_large: ValueError) -> Pixels:
    """Linear light, clipped at white. The library prints its faults, so this is for a child process."""
    import OpenEXR

    try:
        parts = OpenEXR.File(io.BytesIO(data), header_only=True).parts
        windows = [part.header["dataWindow"] for part in parts]
        if sum(np.prod(high.astype(float) - low + 1) for low, high in windows) > most_pixels:
            raise too_large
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
