"""Base materials, colours and textures, and their mixtures."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from viewer.formats.models.threemf.model import Attributes, Group, whole_number
from viewer.formats.models.threemf.pictures import Pictures
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.material import V_UP, Color, Material, Wrap

_WRAPS: dict[str, Wrap] = {"mirror": "mirror", "clamp": "clamp", "none": "clamp"}


class PropertyGroup(NamedTuple):
    """What each entry of a property group gives to a corner."""

    materials: list[Material | None]
    colors: Floats | None = None
    uvs: Floats | None = None


class PropertyGroups:
    """The groups of one model part. A faulty group is skipped with a notice: the mesh is still right."""

    def __init__(self, groups: dict[int, Group], pictures: Pictures, notices: list[str]) -> None:
        self._groups, self._pictures, self.notices = groups, pictures, notices
        self._tables: dict[int, PropertyGroup | None] = {}

    def table(self, number: int) -> PropertyGroup | None:
        if number not in self._tables:
            self._tables[number] = None
            try:
                self._tables[number] = self._read(number)
            except ValueError as error:
                self.notices.append(f"The property group {number} was skipped: {error}.")
        return self._tables[number]

    def _read(self, number: int) -> PropertyGroup:
        group = self._group(number)
        entries = group.entries
        if group.kind == "basematerials":
            return PropertyGroup([_base_material(entry) for entry in entries])
        if group.kind == "colorgroup":
            colors = [_color(entry.get("color", "")) for entry in entries]
            return PropertyGroup([None] * len(entries), np.array(colors).reshape(-1, 4))
        if group.kind == "texture2dgroup":
            uvs = np.array([(entry.get("u", ""), entry.get("v", "")) for entry in entries], np.float64)
            material = self._textured(self._group(whole_number(group.attributes, "texid")).attributes)
            return PropertyGroup([material] * len(entries), uvs=uvs.reshape(-1, 2))
        if group.kind == "compositematerials":
            return self._mixed(group)
        if group.kind == "multiproperties":
            return self._layered(group)
        raise ValueError("it is a texture, with no coordinates")

    def _group(self, number: int) -> Group:
        if number not in self._groups:
            raise ValueError(f"there is no resource {number}")
        return self._groups[number]

    def _textured(self, texture: Attributes) -> Material:
        name = texture.get("path", "")
        pixels = self._pictures.get(name)
        across, up = (_WRAPS.get(texture.get(f"tilestyle{axis}", ""), "repeat") for axis in "uv")
        pixelated = texture.get("filter") == "nearest"
        name = name.rpartition("/")[2]
        image = (
            None
            if pixels is None
            else self._pictures.images.texture(pixels, V_UP, (across, up), pixelated, name)
        )
        return Material(name, texture=image)

    def _mixed(self, group: Group) -> PropertyGroup:
        bases = self._group(whole_number(group.attributes, "matid")).entries
        chosen = _checked(_integers(group.attributes.get("matindices", "")), len(bases))
        colors = np.array([_color(bases[index].get("displaycolor", "")) for index in chosen]).reshape(-1, 4)
        mixtures = np.empty((len(group.entries), 4))
        for mixture, entry in zip(mixtures, group.entries, strict=True):
            shares = np.array(entry.get("values", "").split()[: len(colors)], np.float64).clip(0, 1)
            shares = shares if shares.sum() > 0 else np.ones(len(colors))
            mixture[:] = shares @ colors[: len(shares)] / shares.sum()
        return PropertyGroup([None] * len(mixtures), mixtures)

    def _layered(self, group: Group) -> PropertyGroup:
        """Colour layers are blended. Of textures, the top one shows, over the first entry's colour."""
        numbers = _integers(group.attributes.get("pids", "")).tolist()
        if not 0 < len(numbers) <= 64 or any(self._group(n).kind == "multiproperties" for n in numbers):
            raise ValueError("its layers are not plain property groups")
        indices = np.zeros((len(group.entries), len(numbers)), np.int64)
        for row, entry in zip(indices, group.entries, strict=True):
            given = _integers(entry.get("pindices", ""))[: len(row)]
            row[: len(given)] = given
        methods = ["mix", *group.attributes.get("blendmethods", "").split(), *["mix"] * len(numbers)]
        colors, textured = np.ones((len(indices), 4)), None
        for layer, (number, rows, method) in enumerate(zip(numbers, indices.T, methods, strict=False)):
            if (table := self.table(number)) is None or len(rows) == 0:
                continue
            _checked(rows, len(table.materials))
            if table.uvs is not None:
                if textured:
                    self.notices.append("Of several layers of textures, only the top one is shown.")
                textured = table.materials[0], table.uvs[rows]
                continue
            above = table.colors[rows] if table.colors is not None else _colors_of(table, rows)
            cover = above[:, 3:] if layer else 1
            mixed = colors[:, :3] * (1 - cover) + above[:, :3] * cover
            colors[:, :3] = colors[:, :3] * above[:, :3] if method == "multiply" else mixed
        if textured is None:
            return PropertyGroup([None] * len(indices), colors)
        if "multiply" in methods:
            return PropertyGroup([textured[0]] * len(indices), colors, textured[1])
        return PropertyGroup(
            [self._pictures.laid_over(textured[0], colors[0])] * len(indices), uvs=textured[1]
        )


def _color(text: str) -> Color:
    if not re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", text := text.strip()):
        raise ValueError(f"{text[:40]!r} is not a colour")
    red, green, blue, alpha = (value / 255 for value in bytes.fromhex(text[1:].ljust(8, "f")))
    return red, green, blue, alpha


def _base_material(entry: Attributes) -> Material:
    with suppress(ValueError):
        red, green, blue, alpha = _color(entry.get("displaycolor", ""))
        # Some CAD programs write a transparency of 0 in place of the alpha. No printed part is invisible.
        color = red, green, blue, alpha or 1.0
        return Material(entry.get("name"), color, alpha_mode="blend" if 0 < alpha < 1 else "opaque")
    return Material(entry.get("name"))


def _colors_of(table: PropertyGroup, rows: Ints) -> Floats:
    materials = [table.materials[row] for row in rows.tolist()]
    return np.array([(material and material.color) or (1, 1, 1, 1) for material in materials], np.float64)


def _integers(text: str) -> Ints:
    return np.array([whole_number({"index": word}, "index") for word in text.split()], np.int64)


def _checked(indices: Ints, count: int) -> Ints:
    if indices.max(initial=-1) >= count:
        raise ValueError(f"it refers to entry {indices.max()} of a group of {count}")
    return indices
