"""The fields of a hit that a batch writes."""

from argparse import ArgumentTypeError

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
    "data",
)
MAP_FIELDS = ("distance", "object_id", "face", "triangle", "data")


def parse_fields(text: str) -> list[str]:
    from viewer.picking.hits.hit import BATCH_FIELDS  # Only now, as --help needs no NumPy.

    known = [*BATCH_FIELDS, "data", "texels", "joints", "weights"]
    names = known if text == "all" else [name.strip() for name in text.split(",")]
    for name in names:
        if name not in known:
            raise ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}, or all")
    return names
