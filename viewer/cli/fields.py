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
)
MAP_FIELDS = ("distance", "object_id", "face", "triangle")


def parse_fields(text: str) -> list[str]:
    from viewer.picking.hits.hit import BATCH_FIELDS  # Only now, as --help needs no NumPy.

    names = list(BATCH_FIELDS) if text == "all" else [name.strip() for name in text.split(",")]
    for name in names:
        if name not in BATCH_FIELDS:
            raise ArgumentTypeError(f"{name!r} is not one of {', '.join(BATCH_FIELDS)}, or all")
    return names
