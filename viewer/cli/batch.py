"""Many rays at once, a block at a time: files of rays, and the maps of a view."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from viewer.cli.fields import MAP_FIELDS, RAY_FIELDS
from viewer.cli.terminal import opened, progress_bar
from viewer.formats.common.atomic import SaveError, write_atomically
from viewer.formats.tables import table_bytes
from viewer.formats.tables.npz import write_npz
from viewer.formats.tables.rays import read_rays
from viewer.geometry.arrays import Size
from viewer.picking.hits.hit import BATCH_FIELDS
from viewer.picking.hits.joint_weights import JointList
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.texturing import map_names

if TYPE_CHECKING:
    from viewer.picking.hits.batch import Hits

_BAND_PIXELS = 2**18
_SKIN_FIELDS = ("joints", "weights")
_HEADINGS = {heading for name, field in BATCH_FIELDS.items() for heading in field.columns or [name]}


def check_hits_name(output: Path | None) -> None:
    if output and output.suffix.lower() not in (".csv", ".npz"):
        raise SaveError(output, "the name of a file of hits ends in .csv or .npz")


def cast_file(
    model: Path,
    rays_path: Path,
    output: Path | None,
    fields: Sequence[str] | None,
    options: dict[str, Any] | None = None,
    prepare: Callable[[Scene], None] = lambda _: None,
) -> None:
    check_hits_name(output)
    blocks = read_rays(rays_path)
    # Reading the first block tells most faults before the wait for the model.
    blocks = chain([next(blocks, (np.empty((0, 6)), 1.0))], blocks)
    with opened(model, options) as scene:
        from viewer.picking.picker import Picker

        prepare(scene)
        picker, sources = Picker(scene), [*scene.files, rays_path]
        with progress_bar("Casting", blocks, hidden=output is None and sys.stdout.isatty()) as shown:
            found = (picker.cast_many(rays[:, :3], rays[:, 3:]) for rays in shown)
            write_hits(scene, found, fields or RAY_FIELDS, output, sources)


def write_hits(
    scene: Scene, found: Iterable["Hits"], fields: Sequence[str], output: Path | None, sources: list[Path]
) -> None:
    """As arrays or as rows, by the name of the output. With none, the rows are printed."""
    if output and output.suffix.lower() == ".npz":
        _write_arrays(scene, found, ["hit", *fields], output, sources)
    else:
        _write_rows(scene, found, fields, output, sources)


def write_maps(scene: Scene, camera: Camera, size: Size, output: Path, fields: Sequence[str] | None) -> None:
    from viewer.picking.picker import Picker

    picker, (width, height) = Picker(scene), size

    def bands() -> Iterator[tuple["Hits", float]]:
        for top in range(0, height, step := max(1, _BAND_PIXELS // width)):
            rows = np.arange(top, min(top + step, height), dtype=np.float64)
            pixels = np.stack(np.broadcast_arrays(np.arange(width), rows[:, None]), axis=-1)
            yield picker.pick_many(camera, size, pixels), (rows[-1] + 1) / height

    with progress_bar("Casting", bands()) as found:
        _write_arrays(scene, found, ["hit", "depth", *(fields or MAP_FIELDS)], output, scene.files)


def _write_arrays(
    scene: Scene, found: Iterable["Hits"], fields: list[str], output: Path, sources: list[Path]
) -> None:
    # Text for every ray would dwarf the rest, so names come as tables that object_id looks up.
    numeric = [
        "object_id" if name in ("object", "path") else name
        for name in fields
        if name not in ("material", "group", "kind")
    ]
    names = {"object_names": scene.names, "object_paths": scene.paths} if "object_id" in numeric else {}
    maps, joints = _maps_and_joints(scene, fields)
    names |= {"joint_names": joints.names} if joints.names else {}
    tables = [{key: np.array(each, str) for key, each in names.items()}] if names else []
    blocks = (_arrays(hits, numeric, maps, joints) for hits in found)
    with write_atomically(output, sources) as file:
        write_npz(file, chain(blocks, tables), output.absolute().parent)


def _maps_and_joints(scene: Scene, fields: Sequence[str]) -> tuple[Sequence[str], JointList]:
    """Of the whole scene, so that all blocks have the same columns. Joints and weights come together."""
    maps = map_names(scene.shapes) if "texels" in fields else []
    return maps, JointList.of(scene.shapes if any(name in fields for name in _SKIN_FIELDS) else ())


def _arrays(hits: "Hits", fields: Sequence[str], maps: Sequence[str], joints: JointList) -> dict[str, Any]:
    arrays = {name: getattr(hits, name) for name in fields if name not in ("texels", *_SKIN_FIELDS)}
    arrays |= hits.texels.numbers(maps) if maps else {}
    if joints.names:
        found, shape = hits.joint_weights(joints), (*hits.shape, joints.most)
        arrays |= {"joints": found.joints.reshape(shape), "weights": found.weights.reshape(shape)}
    data = arrays.pop("data", {})
    return arrays | {f"data.{name}": values for name, values in data.items()}


def _write_rows(
    scene: Scene, found: Iterable["Hits"], fields: Sequence[str], output: Path | None, sources: list[Path]
) -> None:
    maps, joints = _maps_and_joints(scene, fields)
    with write_atomically(output, sources) if output else nullcontext(sys.stdout.buffer) as file:
        for number, hits in enumerate(found):
            file.write(table_bytes(_columns(hits, fields, maps, joints), header=number == 0))


def _columns(hits: "Hits", fields: Sequence[str], maps: Sequence[str], joints: JointList) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    of_skin = hits.joint_weights(joints).columns() if joints.names else {}
    for name in fields:
        if name == "data":
            columns |= _data_columns(hits, _HEADINGS | of_skin.keys())
        elif name == "texels":
            columns |= hits.texels.columns(maps)
        elif name in _SKIN_FIELDS:
            columns |= of_skin
        else:
            values, headings = getattr(hits, name), BATCH_FIELDS[name].columns if name in BATCH_FIELDS else ()
            columns |= dict(zip(headings, values.T, strict=True)) if headings else {name: values}
    return columns


def _data_columns(hits: "Hits", taken: set[str]) -> dict[str, Any]:
    """Under the file's names, with a column for each part of a vector. A cell without a value is empty."""
    columns = {}
    for name, values in hits.data.items():
        heading = f"data.{name}" if name in taken else name
        if values.dtype.kind != "f":  # -1 may be a label.
            values = np.where(
                hits.has_data(name).reshape(-1, *[1] * (values.ndim - 1)), values, np.array(None)
            )
        if values.ndim == 1:
            columns[heading] = values
        else:
            columns |= {f"{heading}_{axis}": column for axis, column in enumerate(values.T)}
    return columns
