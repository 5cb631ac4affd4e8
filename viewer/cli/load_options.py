"""The options that say how files are read, which every command takes."""

from argparse import ArgumentParser, Namespace
from typing import Any


def add_load_options(parser: ArgumentParser) -> None:
    files = parser.add_argument_group("units and files")
    files.add_argument("--unit", help="of all coordinates and lengths, given and printed: mm, m, in, ...")
    files.add_argument(
        "--file-unit",
        action="append",
        default=[],
        metavar="[FILE=]UNIT",
        help="what the models, or one of them, are really in, whatever they state",
    )
    files.add_argument(
        "--locate",
        nargs=2,
        action="append",
        default=[],
        metavar=("MISSING", "FOUND"),
        help="the new path of a model that a scene file names",
    )
    pose = parser.add_argument_group("pose", "`pickview info` lists a file's animations.")
    pose.add_argument(
        "--animation", action="append", metavar="NAME", help="or its number from 0; repeat it to play several"
    )
    pose.add_argument(
        "--time", type=float, metavar="SECONDS", help="within the animation; by default its start"
    )


def load_options(args: Namespace) -> dict[str, Any]:
    """Those that were given, as `viewer.load` takes them."""
    pose = {name: value for name in ("animation", "time") if (value := getattr(args, name)) is not None}
    if not (args.unit or args.file_unit or args.locate):
        return pose
    from viewer.scene.units import parse_unit

    by_file = {name: parse_unit(unit) for name, _, unit in (each.rpartition("=") for each in args.file_unit)}
    if "" in by_file and len(by_file) > 1:
        raise ValueError("--file-unit takes either one unit for all files, or FILE=UNIT for each")
    options = {
        "unit": args.unit and parse_unit(args.unit),
        "file_unit": by_file.get("") or by_file,
        "locate": dict(args.locate),
    }
    return {name: value for name, value in options.items() if value} | pose
