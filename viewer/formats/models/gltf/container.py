"""A file's bytes into its document and, in a GLB, its binary chunk."""

import re
import struct
from collections.abc import Iterable

import msgspec

from viewer.formats.common.errors import LineError
from viewer.formats.common.text import decode
from viewer.formats.models.gltf.schema import Gltf, GltfHeader

_READ = re.compile(
    r"(EXT|KHR)_meshopt_compression|EXT_mesh_gpu_instancing|EXT_texture_(webp|avif)|MSFT_texture_dds"
    r"|KHR_(draco_mesh_compression|mesh_quantization|node_visibility|texture_(transform|basisu))"
    r"|KHR_materials_(unlit|pbrSpecularGlossiness|emissive_strength)|KHR_accessor_float(16|64)"
    r"|KHR_mesh_primitive_restart|KHR_animation_pointer|CESIUM_RTC"
)
# These change how a surface is lit, or only describe it, so every hit is right without them.
_SKIPPED = re.compile(
    r"[A-Z0-9]+_(materials|lights|texture)_\w+|KHR_(xmp\w*|techniques_webgl)"
    r"|MSFT_packing_\w+|EXT_(mesh_features|instance_features|structural_metadata|mesh_manifold|mesh_primitive_restart)"
)


def unpack(data: memoryview) -> tuple[Gltf, memoryview | None]:
    if data[:4] != b"glTF":
        return _parse(data), None
    text, binary = chunks_of(data)
    return _parse(text), binary


def chunks_of(data: memoryview) -> tuple[memoryview, memoryview | None]:
    """A GLB's JSON and its binary data."""
    if len(data) < 20:
        raise ValueError("it is cut short in its header")
    version, length = struct.unpack_from("<II", data, 4)
    _check_version(str(version))
    if length > len(data):
        raise ValueError(f"it is cut short: its header declares {length:,} bytes, and it has {len(data):,}")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    # The document and the binary chunk come first. Any others belong to extensions.
    for _ in range(2):
        if start + 8 <= len(data):
            size, kind = struct.unpack_from("<I4s", data, start)
            if kind in (b"JSON", b"BIN\0") and start + 8 + size > len(data):
                raise ValueError(f"it is cut short: a chunk of {size:,} bytes runs past its end")
            chunks.setdefault(kind, data[start + 8 : start + 8 + size])
            start += 8 + size
    if b"JSON" not in chunks:
        raise ValueError("it has no JSON chunk")
    return chunks[b"JSON"], chunks.get(b"BIN\0")


def skipped_extensions(header: GltfHeader) -> list[str]:
    """The required extensions that are passed over. Raises ValueError if the model depends on one."""
    _check_version(str(header.asset.version))
    if header.asset.min_version not in ("2.0", "2"):
        raise ValueError(f"it needs glTF {header.asset.min_version}, and only 2.0 is read")
    others = [name for name in header.extensions_required if not _READ.fullmatch(name)]
    if unknown := unknown_extensions(others):
        raise ValueError(f"it requires an extension that is not supported: {', '.join(unknown)}")
    return others


def unknown_extensions(names: Iterable[str]) -> list[str]:
    return [name for name in names if not (_READ.fullmatch(name) or _SKIPPED.fullmatch(name))]


def _check_version(version: str) -> None:
    if version.split(".")[0] != "2":
        raise ValueError(f"it is glTF version {version}, and only version 2 is read")


def _parse(data: memoryview) -> Gltf:
    text = decode(bytes(data)).rstrip("\0")  # Some writers pad the chunk with zeros.
    if not re.match(r"\s*\{", text):
        raise ValueError("it is not glTF: it starts with neither a GLB header nor JSON")
    try:
        try:
            # Not strict, since the specification lets an integer be written as 3.0.
            return msgspec.json.decode(text, type=Gltf, strict=False)
        except msgspec.ValidationError:
            skipped_extensions(msgspec.json.decode(text, type=GltfHeader))  # The likelier cause.
            raise
    except msgspec.ValidationError as error:
        raise ValueError(f"it is not valid glTF: {error}") from None
    except msgspec.DecodeError as error:
        if place := re.search(r" \(byte (\d+)\)", str(error)):
            line = text.encode().count(b"\n", 0, int(place[1])) + 1
            raise LineError(str(error).replace(place[0], ""), line) from None
        raise ValueError("it is cut short in its JSON") from None
    except RecursionError:
        raise ValueError("its JSON nests too deeply") from None
