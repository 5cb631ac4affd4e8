"""The fields of a hit that a batch can write."""

from argparse import ArgumentTypeError

FIELDS = {
    "distance": "",
    "point": "x y z",
    "object": "",
    "path": "",
    "object_id": "",
    "face": "",
    "triangle": "",
    "normal": "nx ny nz",
    "front": "",
    "local_point": "local_x local_y local_z",
    "vertices": "v0 v1 v2",
    "barycentric": "b0 b1 b2",
    "shading_normal": "shading_nx shading_ny shading_nz",
    "uv": "u v",
    "color": "red green blue alpha",
    "primitive": "",
    "instance": "",
    "material": "",
}
"""Each with its columns in a CSV file, where it has several."""
RAY_FIELDS = (
    "distance",
    "point",
    "object",
    "object_id",
    "face",
    "triangle",
    "barycentric",
    "normal",
    "front",
)
MAP_FIELDS = ("distance", "object_id", "face", "triangle")


def parse_fields(text: str) -> list[str]:
    names = list(FIELDS) if text == "all" else [name.strip() for name in text.split(",")]
    for name in names:
        if name not in FIELDS:
            raise ArgumentTypeError(f"{name!r} is not one of {', '.join(FIELDS)}, or all")
    return names
