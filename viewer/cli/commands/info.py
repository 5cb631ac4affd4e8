"""`pickview info`: what a file holds."""

import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from viewer.cli.load_options import load_options
from viewer.cli.terminal import printable
from viewer.formats.loading import format_name, load
from viewer.geometry.bounds import is_empty
from viewer.scene.fields.catalog import Field
from viewer.scene.fields.scalars import Quantity
from viewer.scene.fields.summary import summarize
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import VACANT, Shape

_COUNTS = {
    "vertices": "vertex",
    "faces": "face",
    "triangles": "triangle",
    "lines": "line",
    "points": "point",
    "spheres": "sphere",
}
"""Each with its singular."""
_MOST_LISTED = 200


def run(args: Namespace) -> None:
    scene = load(args.file, **load_options(args))
    # The last row serves the index -1.
    counts = [*map(_counts_of, scene.shapes), dict.fromkeys(_COUNTS, 0)]
    summary = _summary(scene, args.file, counts)
    if args.json:
        print(json.dumps(summary | {"hierarchy": _objects(scene, counts)}))
    else:
        print("\n".join(map(printable, [*_table(summary), "", *_tree(scene, counts)])))


def _counts_of(shape: Shape) -> dict[str, int]:
    if not isinstance(shape, Mesh):
        return dict.fromkeys(_COUNTS, 0) | {"spheres": 1}
    faces = int(np.count_nonzero(shape.triangle_labels.face_starts(len(shape.triangles))))
    sizes = len(shape.vertices), faces, len(shape.triangles), len(shape.lines), len(shape.points), 0
    return dict(zip(_COUNTS, sizes, strict=True))


def _summary(scene: Scene, path: Path, counts: list[dict[str, int]]) -> dict[str, Any]:
    uses = np.bincount(scene.shape_ids[scene.shape_ids >= 0], minlength=len(counts)).tolist()
    bounds = None if is_empty(scene.bounds) else scene.bounds
    return {
        "file": str(path),
        "format": format_name(path),
        "unit": scene.unit,
        "up": list(scene.up),
        "objects": len(scene),
        "meshes": sum(isinstance(shape, Mesh) and shape is not VACANT for shape in scene.shapes),
        **{key: sum(used * each[key] for used, each in zip(uses, counts, strict=True)) for key in _COUNTS},
        "bounds": None if bounds is None else bounds.tolist(),
        "size": None if bounds is None else (bounds[1] - bounds[0]).tolist(),
        "fields": [_field_summary(scene, field) for field in scene.fields.values()],
        "animations": [{"name": each.name, "duration": each.duration} for each in scene.animations.values()],
        "joints": list(dict.fromkeys(name for joints in scene.skins.values() for name in joints)),
        "morph_targets": list(
            dict.fromkeys(name for each in scene.morphing for name in scene.morphs_of(each))
        ),
        "cameras": list(scene.cameras),
        "sections": len(scene.sections),
        "landmarks": len(scene.landmarks),
        "measurements": len(scene.measurements),
        "files": [str(file) for file in scene.files],
        "notices": scene.notices,
    }


def _field_summary(scene: Scene, field: Field) -> dict[str, Any]:
    """The range of a vector is that of its length."""
    summary = summarize(scene, Quantity(field.name))
    number = int if field.dtype.kind != "f" and field.width == 1 else float
    return {
        "name": field.name,
        "on": field.domain,
        "type": field.dtype.name,
        "components": field.width,
        "range": [number(summary.minimum), number(summary.maximum)] if len(summary.sample) else None,
    }


def _field_line(field: dict[str, Any]) -> str:
    kind = field["type"] if field["components"] == 1 else f"{field['components']} x {field['type']}"
    digits = 7 if field["type"] == "float32" else 15
    extent = " to ".join(f"{value:z.{digits}g}" for value in field["range"] or ()) or "no finite values"
    return f"{field['name']}: {'length ' * (field['components'] > 1)}{extent}  ({kind}, by {field['on']})"


def _objects(scene: Scene, counts: list[dict[str, int]]) -> list[dict[str, Any]]:
    columns = (scene.parents, scene.shown, scene.shape_ids)
    rows = zip(scene.names, scene.paths, *(column.tolist() for column in columns), strict=True)
    return [
        {
            "object_id": number,
            "name": name,
            "path": path,
            "parent": None if parent < 0 else parent,
            "shown": shown,
            **counts[shape_id],
        }
        for number, (name, path, parent, shown, shape_id) in enumerate(rows)
        if scene.exists[number]
    ]


def _table(summary: dict[str, Any]) -> Iterator[str]:
    def numbers(values: list[float], between: str = ", ") -> str:
        return between.join(f"{value + 0.0:.10g}" for value in values)

    rows = {
        "File": f"{summary['file']} ({summary['format']})",
        "Unit": summary["unit"] or "not stated",
        "Up": numbers(summary["up"]),
        "Objects": _counted(summary, {"objects": "object", "meshes": "mesh"}),
        "Geometry": _counted(summary, _COUNTS) or "none",
        "Bounds": summary["bounds"] and " to ".join(f"({numbers(corner)})" for corner in summary["bounds"]),
        "Size": summary["size"] and numbers(summary["size"], " x "),
        "Joints": len(summary["joints"]) and f"{len(summary['joints']):,}",
        "Morphs": ", ".join(summary["morph_targets"]),
        "Cameras": ", ".join(summary["cameras"]),
        "Work": _counted(summary, {key: key[:-1] for key in ("sections", "landmarks", "measurements")}),
    }
    fields = [("Field", _field_line(field)) for field in summary["fields"]]
    fields += [("Animation", f"{each['name']}: {each['duration']:.4g} s") for each in summary["animations"]]
    for label, text in [*rows.items(), *fields, *(("Notice", notice) for notice in summary["notices"])]:
        if text:
            yield f"{label:<10}{text}"


def _tree(scene: Scene, counts: list[dict[str, int]]) -> Iterator[str]:
    waiting, digits = list(scene.children_of(-1))[::-1], len(str(scene.row_count - 1))
    for _ in range(min(len(scene), _MOST_LISTED)):
        number = waiting.pop()
        waiting += reversed(scene.children_of(number))
        content = _counted(counts[scene.shape_ids[number]] | {"vertices": 0, "faces": 0}, _COUNTS)
        facts = ", ".join(filter(None, [content, "" if scene.visible[number] else "hidden"]))
        line = f"{number:>{digits}}  {'  ' * scene.depths[number]}{scene.names[number]}"
        yield f"{line}  ({facts})" if facts else line
    if len(scene) > _MOST_LISTED:
        yield f"... and {len(scene) - _MOST_LISTED:,} more objects, which --json lists"


def _counted(counts: dict[str, Any], singulars: dict[str, str]) -> str:
    return ", ".join(
        f"{counts[key]:,} {singular if counts[key] == 1 else key}"
        for key, singular in singulars.items()
        if counts[key]
    )
