"""MTL libraries: each material's colour and opacity, the factors of the PBR extension, and their maps."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from viewer.formats.common.text import decode_names
from viewer.formats.models.assembly.naming import without_comment
from viewer.formats.models.assembly.textures import Images, Pixels, file_name
from viewer.formats.models.scanning.text_file import TextFile
from viewer.scene.scene import Scene
from viewer.scene.shapes.material import Material, Texture, Wrap, linear_rgb

# Any byte past ASCII beside a keyword is taken for part of a wide space, such as a no-break one.
_STATEMENT = re.compile(
    rb"(?:^|\r)[\0\t \x80-\xff]*+"
    rb"(newmtl|tr|norm|map_kn|map_ao|(?:map_)?(?:kd|ke|d|pm|pr|bump))(?![!-~])([^\r\n]*)",
    re.I | re.M,
)
_OPTION = re.compile(
    r"-(o|s|t|mm|bm|boost|texres)((?:\s+[-+]?[.,]?\d[-+.,\de]*(?=\s)){1,3})\s+"
    r"|-(blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(\S+)\s+",
    re.IGNORECASE,
)
_CHANNELS = {"g": 1, "b": 2, "m": 3}


class Definition(NamedTuple):
    folder: Path
    statements: dict[str, str]


def read_materials(
    scene: Scene, model: Path, libraries: list[bytes], names: list[str]
) -> tuple[Material, ...]:
    """A material for each name. Only their textures are read."""
    names = [name.strip() for name in names]
    images = Images(scene, model)
    definitions: dict[str, Definition] = {}
    paths = _find_libraries(scene, images, model, decode_names(list(dict.fromkeys(libraries))), bool(names))
    for path in reversed(paths):  # The first library to define a name wins.
        try:
            definitions |= _read_library(path)
        except OSError as error:
            scene.notices.append(f"The material file {path.name} cannot be read: {error.strerror}.")
    scene.files += paths
    if paths:
        scene.notices += [f"The material {name} is not defined." for name in names if name not in definitions]
    maker = _Maker(scene, images)
    return tuple(
        maker.material(name, definitions[name]) if name in definitions else Material(name) for name in names
    )


def _find_libraries(scene: Scene, images: Images, model: Path, lists: list[str], needed: bool) -> list[Path]:
    find, found, missing = images.companions.find, [], []
    for listed in filter(None, lists):
        # A list is parted by spaces, which its names may hold too.
        names = re.split(r'(?<=\.mtl)"?\s+', listed.replace("\\ ", " "), flags=re.IGNORECASE)
        if len(names) == 1 and not find(listed) and any(map(find, listed.split()[:8])):
            names = listed.split()
        for name in names:
            found.append(path := find(name))
            missing += [] if path else [name]
    if needed and not any(found) and (namesake := find(f"{model.stem}.mtl")):  # The pair was renamed.
        scene.notices += [
            f"The material file {name} is missing, so {namesake.name} was read." for name in missing
        ]
        return [namesake]
    scene.notices += [f"The material file {name} is missing." for name in missing]
    return list(dict.fromkeys(filter(None, found)))


def _read_library(path: Path) -> dict[str, Definition]:
    with TextFile(path).open() as file:
        statements = _STATEMENT.findall(file.read())
    rests = map(str.strip, decode_names([without_comment(rest.strip(b"\0\t ")) for _, rest in statements]))
    definitions: dict[str, Definition] = {}
    current: dict[str, str] = {}
    folder = path.parent
    for (word, _), rest in zip(statements, rests, strict=True):
        if word.lower() == b"newmtl":
            definitions[rest] = Definition(folder, current := {})
        else:
            current[word.lower().decode()] = rest
    return definitions


class _Maker:
    def __init__(self, scene: Scene, images: Images) -> None:
        self._notices, self._images = scene.notices, images
        self._cut_outs: dict[tuple[int, int], tuple[Pixels, bool]] = {}

    def material(self, name: str, definition: Definition) -> Material:
        said = definition.statements
        rgb, opacity, clearness = (self._shares(name, said, word) for word in ("kd", "d", "tr"))
        # Programs disagree on which end of d and Tr is clear, but none means a surface to vanish.
        alpha = (opacity[0] if opacity else 1 - clearness[0] if clearness else 1.0) or 1.0
        base, mask = (self._texture(said.get(word), definition.folder) for word in ("map_kd", "map_d"))
        if base and not any(rgb):  # Black would hide the texture.
            rgb = []
        soft, is_textured = False, base is not None
        if mask:
            pixels, soft = self._cut_out(base.pixels if base else None, mask.pixels)
            if pixels is not (base := base or mask).pixels:
                base = replace(base, pixels=pixels, low_bytes=None)
        red, green, blue = _rgb(rgb or [1.0])
        color = (red, green, blue, alpha) if rgb or alpha < 1 else None
        mode: Literal["opaque", "mask", "blend"] = (
            "blend" if alpha < 1 or soft else "mask" if mask else "opaque"
        )
        lighting = self._lighting(name, definition)
        return Material(name, color, base, mode, hides_vertex_colors=is_textured, **lighting)

    def _lighting(self, name: str, definition: Definition) -> dict[str, Any]:
        """Phong's Ks and Ns have no counterpart. A map stands in for its factor, as in the programs that
        write both."""
        said, folder = definition.statements, definition.folder
        given: dict[str, Any] = {"occlusion_map": self._texture(said.get("map_ao"), folder)}
        for key, word in (("metallic", "pm"), ("roughness", "pr")):
            if texture := self._texture(said.get(f"map_{word}"), folder):
                given |= {key: 1.0, f"{key}_map": texture}
            elif shares := self._shares(name, said, word):
                given[key] = shares[0]
        glow = self._shares(name, said, "ke")
        given["emissive_map"] = self._texture(said.get("map_ke"), folder)
        if given["emissive_map"] and not any(glow):
            glow = [1.0]
        if glow and (given["emissive_map"] or not said.get("map_ke")):
            given["emissive"] = linear_rgb(_rgb(glow))
        for word in ("norm", "map_kn", "map_bump", "bump"):
            # A bump map holds heights, but Blender and others write normal maps under that word.
            texture = self._texture(said.get(word), folder)
            if texture and ("bump" not in word or texture.holds_normals):
                scale = _numbers(_options(said[word])[0].get("bm", "")) or [1.0]
                return given | {"normal_map": texture, "normal_scale": scale[0]}
        return given

    def _shares(self, name: str, said: dict[str, str], word: str) -> list[float]:
        """A statement's numbers, held between 0 and 1."""
        if word not in said:
            return []
        numbers = _numbers(said[word].partition("#")[0].removeprefix("-halo"))
        if not numbers:
            self._notices.append(f"In the material {name}, '{word} {said[word][:40]}' was skipped.")
        return [min(max(number, 0.0), 1.0) for number in numbers]

    def _texture(self, statement: str | None, folder: Path) -> Texture | None:
        if not statement:
            return None
        options, reference = _options(statement)
        if (pixels := self._images.from_file(reference, folder)) is None:
            return None
        scale_u, scale_v, *_ = *_numbers(options.get("s", "")), 1.0, 1.0
        shift_u, shift_v, *_ = *_numbers(options.get("o", "")), 0.0, 0.0
        wrap: Wrap = "clamp" if options.get("clamp", "").lower() == "on" else "repeat"
        image_from_uv = (scale_u, 0.0, shift_u), (0.0, -scale_v, 1 - shift_v)
        channel = _CHANNELS.get(options.get("imfchan", "").lower(), 0)
        name = file_name(reference)
        return self._images.texture(pixels, image_from_uv, (wrap, wrap), name=name, channel=channel)

    def _cut_out(self, base: Pixels | None, mask: Pixels) -> tuple[Pixels, bool]:
        """The base under the mask's alpha, or else its brightness; and whether that is translucent."""
        if (key := (id(base), id(mask))) not in self._cut_outs:
            alpha = mask[..., 3] if base is mask or mask[..., 3].min() < 255 else mask[..., 1]
            pixels = np.full_like(mask, 255) if base is None else base
            if base is not mask:
                pixels = self._images.with_alpha(pixels, alpha)
            self._cut_outs[key] = pixels, not Texture(pixels).is_cut_out
        return self._cut_outs[key]


def _options(statement: str) -> tuple[dict[str, str], str]:
    """Of a map, and the name of its file."""
    options, position = {}, 0
    while option := _OPTION.match(statement, position):
        options[(option[1] or option[3]).lower()], position = option[2] or option[4], option.end()
    return options, statement[position:]


def _rgb(numbers: list[float]) -> list[float]:
    return numbers[:3] if len(numbers) >= 3 else numbers[:1] * 3


def _numbers(text: str) -> list[float]:
    """Empty unless all the words are finite numbers."""
    try:
        numbers = [float(word.removesuffix(",").replace(",", ".")) for word in text.split()]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
