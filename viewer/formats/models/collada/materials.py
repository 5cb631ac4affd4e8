"""Materials of the common profile: diffuse colour or texture, emission, normal maps and transparency."""

from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.models.assembly.textures import Images, Pixels, file_name
from viewer.formats.models.collada.document import ColladaDocument
from viewer.formats.models.collada.numbers import floats_in
from viewer.scene.shapes.material import V_UP, Material, Texture, Wrap, linear_rgb

_WRAPS: dict[str, Wrap] = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp", "NONE": "clamp"}
_LUMINANCE = (0.212671, 0.715160, 0.072169)


class ColladaMaterials:
    def __init__(self, document: ColladaDocument, images: Images) -> None:
        self._document, self._images = document, images
        self._material, self._pixels = cache(self._read), cache(self._decode)

    def bound(self, instance: Element) -> dict[str | None, tuple[Material | None, str | None]]:
        """For each symbol that an instance binds, its material and the UV set of its texture."""
        bound = {}
        for binding in instance.iter("instance_material"):
            material, channel = self._material(binding.get("target"))
            sets = {each.get("semantic"): each.get("input_set") for each in binding.iter("bind_vertex_input")}
            bound[binding.get("symbol")] = material, sets.get(channel)
        return bound

    def named(self, symbol: str | None) -> Material | None:
        """Some writers bind nothing, and use the material's id as the symbol."""
        return None if self._document.find("material", symbol) is None else self._material(symbol)[0]

    def _read(self, url: str | None) -> tuple[Material | None, str | None]:
        try:
            source = self._document.need("material", url)
            name = source.get("name") or source.get("id")
            use = source.find("instance_effect")
            effect = self._document.need("effect", None if use is None else use.get("url"))
            return self._of_effect(name, effect)
        except ValueError as error:
            self._document.notices.append(f"The material {url} was skipped: {error}.")
            return None, None

    def _of_effect(self, name: str | None, effect: Element) -> tuple[Material, str | None]:
        models = effect.findall("profile_COMMON/technique/*")
        model = next((each for each in models if each.tag in ("lambert", "phong", "blinn", "constant")), None)
        if model is None:
            return Material(name), None
        unlit = model.tag == "constant"
        slot = "emission" if unlit else "diffuse"
        use, tint = model.find(f"{slot}/texture"), _color(model.findtext(f"{slot}/color"))
        texture = None if use is None else self._texture(effect, use.get("texture"))
        alpha = _opacity(model)
        red, green, blue = (1.0, 1.0, 1.0) if tint is None else tint[:3]
        color = None if tint is None and alpha == 1 else (red, green, blue, alpha)
        material = Material(
            name, color, texture, "blend" if alpha < 1 else "opaque", unlit=unlit, hides_vertex_colors=True
        )
        if not unlit:
            material = replace(material, **self._lighting(effect, model))
        if texture and alpha == 1 and model.find("transparent/texture") is not None:
            material = replace(material, alpha_mode="mask" if texture.is_cut_out else "blend")
        return material, None if use is None else use.get("texcoord")

    def _lighting(self, effect: Element, model: Element) -> dict[str, Any]:
        """The maps use the UV set of the diffuse texture. `bump` is an extension that most writers share."""
        given: dict[str, Any] = {}
        if (use := model.find("emission/texture")) is not None:
            if texture := self._texture(effect, use.get("texture")):
                given |= {"emissive": (1.0, 1.0, 1.0), "emissive_map": texture}
        elif glow := _color(model.findtext("emission/color")):
            given["emissive"] = linear_rgb(glow)
        use = effect.find(".//bump/texture")
        if (
            use is not None
            and (texture := self._texture(effect, use.get("texture")))
            and texture.holds_normals
        ):
            given["normal_map"] = texture
        return given

    def _texture(self, effect: Element, name: str | None) -> Texture | None:
        """1.4 goes from a sampler through a surface to the image, 1.5 has no surface, and some name it."""
        params = {param.get("sid"): param for param in effect.iter("newparam")}
        sampler = params.get(name, Element("newparam"))
        if (instance := sampler.find("*/instance_image")) is not None:
            name = instance.get("url")
        elif source := sampler.findtext("*/source", "").strip():
            name = params[source].findtext("surface/init_from") if source in params else source
        if (image := self._document.find("image", name)) is None:
            self._document.notices.append(f"The texture {name} is missing.")
            return None
        pixels = self._pixels(image)
        across, up = (_WRAPS.get(sampler.findtext(f"*/wrap_{axis}", "").strip(), "repeat") for axis in "st")
        name = file_name(unquote(_uri(image))) or image.get("name") or image.get("id")
        return None if pixels is None else self._images.texture(pixels, V_UP, (across, up), name=name)

    def _decode(self, image: Element) -> Pixels | None:
        if digits := image.findtext("data") or image.findtext("init_from/hex"):
            return self._images.from_bytes(bytes.fromhex("".join(digits.split())), image.get("id", ""))
        path = _uri(image).removeprefix("file://")
        return self._images.from_file(path if self._images.companions.find(path) else unquote(path))


def _uri(image: Element) -> str:
    return (image.findtext("init_from/ref") or image.findtext("init_from") or "").strip()


def _color(text: str | None) -> list[float] | None:
    values = np.nan_to_num(floats_in(text)).clip(0, 1).tolist()
    return None if len(values) < 3 else [*values, 1.0][:4]


def _opacity(model: Element) -> float:
    transparent = model.find("transparent")
    if transparent is None:
        return 1.0
    factor = float(next(iter(floats_in(model.findtext("transparency/float"))), 1))
    *tint, alpha = _color(transparent.findtext("color")) or (1, 1, 1, 1)
    mode = transparent.get("opaque", "A_ONE")
    amount = factor * (float(np.dot(tint, _LUMINANCE)) if mode.startswith("RGB") else alpha)
    opacity = amount if mode.endswith("ONE") else 1 - amount
    # Writers disagree on which end is clear, and none means a surface to vanish.
    return opacity if 0.01 < opacity < 1 else 1.0
