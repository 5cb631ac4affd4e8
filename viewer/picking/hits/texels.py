"""The texel under a hit in each map of its material, for one hit and for a batch."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import groups_of
from viewer.picking.hits.surface_points import Runs, SurfacePoints
from viewer.scene.shapes.material import MAP_FIELDS, SCALAR_MAPS, MapName, Texture
from viewer.scene.texturing import map_values, texel_at, uvs_of

Arrays: TypeAlias = dict[str, NDArray[Any]]


def texels_of(point: SurfacePoints) -> dict[str, dict[str, Any]]:
    """Of a single point, in plain values."""
    found: dict[str, dict[str, Any]] = {}
    if (index := point.material_index) is not None:
        material = point.mesh.materials[index]
        for name, texture in material.maps.items():
            if uv := point.interpolated(uvs_of(point.mesh, material, texture)):
                arrays = _read(name, texture, np.array(uv[:1]), np.array(uv[1:]))
                found[name] = {key: values.tolist()[0] for key, values in arrays.items()}
    return found


class BatchTexels(Mapping[str, Arrays]):
    """By a map's name, arrays that are shaped like the rays and worked out when first read.

    It lists the maps of the meshes that were hit. Any other map can be read too, and is blank.
    """

    def __init__(self, names: Iterable[str], shape: tuple[int, ...], runs: Callable[[], Runs]) -> None:
        self._names, self._shape, self._runs = list(names), shape, runs
        self._known: dict[str, Arrays] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __repr__(self) -> str:
        return f"Texels({', '.join(self._names)})"

    def __getitem__(self, name: Any) -> Arrays:
        if name not in MAP_FIELDS:
            raise KeyError(f"{name!r} is not one of {', '.join(MAP_FIELDS)}")
        if name not in self._known:
            arrays = _blank(name, int(np.prod(self._shape)))
            for points, rays in self._runs():
                for rows, found in _read_many(points, name, len(rays)):
                    for key, values in found.items():
                        arrays[key][rays[rows]] = values
            self._known[name] = {
                key: each.reshape(self._shape + each.shape[1:]) for key, each in arrays.items()
            }
        return self._known[name]

    def numbers(self, names: Iterable[str]) -> Arrays:
        """The arrays of numbers, under such names as `texels.normal.rgba`."""
        return {
            f"texels.{name}.{key}": values
            for name in names
            for key, values in self[name].items()
            if key != "texture"
        }

    def columns(self, names: Iterable[str]) -> Arrays:
        """For a table: each map's texture, texel and stored RGBA, under such headings as `normal.red`."""
        columns: Arrays = {}
        for name in names:
            found, parts = self[name], ("texture", "x", "y", "red", "green", "blue", "alpha")
            values = found["texture"], *found["texel"].T, *found["rgba"].T
            columns |= {f"{name}.{part}": column for part, column in zip(parts, values, strict=True)}
        return columns


def _read_many(points: SurfacePoints, name: MapName, count: int) -> Iterator[tuple[Ints, Arrays]]:
    if (indices := points.material_index) is None:
        return
    by_set: dict[object, Any] = {}
    for index, rows in groups_of(np.broadcast_to(indices, count)):
        if index < 0 or (texture := (material := points.mesh.materials[index]).maps.get(name)) is None:
            continue
        if (uvs := uvs_of(points.mesh, material, texture)) not in by_set:
            by_set[uvs] = points.interpolated(uvs)
        if by_set[uvs] is not None:
            u, v = by_set[uvs]
            rows = rows[np.isfinite(u[rows] + v[rows])]
            yield rows, _read(name, texture, u[rows], v[rows])


def _read(name: MapName, texture: Texture, u: Floats, v: Floats) -> Arrays:
    columns, rows = texel_at(texture, u, v)
    rgba = texture.stored(columns, rows)
    return {
        "texture": np.full(len(u), texture.name, object),
        "size": np.tile(texture.pixels.shape[1::-1], (len(u), 1)),
        "uv_set": np.full(len(u), texture.uv_set),
        "uv": np.column_stack([u, v]),
        "texel": np.column_stack([columns, rows]),
        "bits": np.full(len(u), texture.bits),
        "rgba": rgba,
        "value": map_values(name, texture, rgba),
    }


def _blank(name: MapName, count: int) -> Arrays:
    width = () if name in SCALAR_MAPS else (4,) if name == "base_color" else (3,)
    return {
        "texture": np.full(count, None, object),
        "size": np.full((count, 2), -1, np.int32),
        "uv_set": np.full(count, -1, np.int32),
        "uv": np.full((count, 2), np.nan),
        "texel": np.full((count, 2), -1, np.int32),
        "bits": np.full(count, -1, np.int8),
        "rgba": np.full((count, 4), -1, np.int32),
        "value": np.full((count, *width), np.nan),
    }
