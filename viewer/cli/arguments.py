"""The commands, their own options and their help."""

import math
import os
import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from viewer.cli.load_options import add_load_options
from viewer.cli.shared_options import (
    PLANES,
    XYZ,
    add_fields,
    add_output,
    add_pixel,
    add_sections,
    add_view,
    number,
    plane,
)
from viewer.scene.faults.kinds import FAULT_KINDS


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, formatter_class=RawDescriptionHelpFormatter, allow_abbrev=False)
        # argparse would take -1e-3 for an option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see `{self.prog} --help`)")


class _PrintVersion(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # Slower than all the rest of --help.

        print("pickview", version("pickview"))
        parser.exit()


def _window(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="models, scene files, or a folder"
    )
    parser.add_argument("--print-picks", action="store_true", help="print a line of JSON at each click")
    parser.add_argument("--template", type=Path, metavar="FILE", help="landmark names to place in order")
    add_view(parser)


def _info(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with every object")


def _pick(parser: ArgumentParser) -> None:
    add_pixel(parser, "from the top left, counted from 0", required=True)
    parser.add_argument("--all", action="store_true", help="list every crossing, nearest first")
    parser.add_argument(
        "--feature", action="store_true", help="add the plane, hole or other face at each hit"
    )
    add_view(parser)


def _cast(parser: ArgumentParser) -> None:
    rays = parser.add_mutually_exclusive_group(required=True)
    names = ("OX", "OY", "OZ", "DX", "DY", "DZ")
    rays.add_argument("--ray", nargs=6, type=number, metavar=names, help="an origin and a direction")
    rays.add_argument("--rays", type=Path, help=".npy of shape (n, 6), or .csv with ox,oy,oz,dx,dy,dz")
    parser.add_argument("--all", action="store_true", help="with --ray: list every crossing, nearest first")
    add_output(parser, "with --rays: .csv or .npz; by default CSV is printed")
    add_fields(parser, "with --rays")
    add_sections(parser)


def _closest(parser: ArgumentParser) -> None:
    points = parser.add_mutually_exclusive_group(required=True)
    points.add_argument("--point", nargs=3, type=number, metavar=XYZ, help="in the world")
    points.add_argument("--points", type=Path, help=".npy of shape (n, 3), or .csv with x,y,z")
    parser.add_argument(
        "--max-distance", type=number, default=math.inf, metavar="D", help="further is a miss"
    )
    add_output(parser, "with --points: .csv or .npz; by default CSV is printed")
    add_fields(parser, "with --points")


def _section(parser: ArgumentParser) -> None:
    purpose = f"{PLANES}; the first is measured, and the others trim it; by default the scene file's own"
    parser.add_argument("planes", nargs="*", type=plane, metavar="PLANE", help=purpose)
    add_output(parser, "the outline at true scale: .svg or .dxf")


def _properties(parser: ArgumentParser) -> None:
    parser.add_argument(
        "objects", nargs="*", metavar="OBJECT", help="names or paths; by default all that is shown"
    )
    parser.add_argument("--gap", action="store_true", help="print the least gap between two objects instead")


def _fault_kinds(text: str) -> list[str]:
    kinds = [each.strip().lower().replace("-", "_") for each in text.split(",")]
    if unknown := [each for each in kinds if each not in ("any", *FAULT_KINDS)]:
        raise ArgumentTypeError(f"{unknown[0]!r} is not one of any, {', '.join(FAULT_KINDS)}")
    return list(FAULT_KINDS) if "any" in kinds else kinds


def _check(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with every face")
    purpose = f"exit with 2 if one of these is found: any, or some of {', '.join(FAULT_KINDS)}"
    parser.add_argument(
        "--fail-on", type=_fault_kinds, action="extend", default=[], metavar="KINDS", help=purpose
    )


def _render(parser: ArgumentParser) -> None:
    add_output(parser, "a picture (.png, .jpg), or .npz for depth, object and face maps", required=True)
    add_pixel(parser, "highlight what lies under this pixel, with its readout")
    add_fields(parser, "with .npz")
    add_view(parser)


def _report(parser: ArgumentParser) -> None:
    add_output(parser, "an .html file", required=True)
    parser.add_argument("--title", help="the heading; by default the file's name")
    add_view(parser)


def _landmarks(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="POINTS", help="a landmark file to import"
    )
    parser.add_argument("--mirror", action="store_true", help="negate its x and y, between LPS and RAS")
    parser.add_argument("--template", type=Path, metavar="NAMES", help="the names to write, in this order")
    add_output(
        parser,
        ".csv, .json, .pp, .mrk.json, .fcsv or .txt; for a folder of models .csv, .tps, or a folder "
        "for 3D Slicer's files; by default CSV is printed",
    )


def _compare(parser: ArgumentParser) -> None:
    parser.add_argument("reference", type=Path, metavar="REFERENCE", help="what FILE, the scan, should be")
    parser.add_argument("--no-align", action="store_true", help="compare them where they lie")
    parser.add_argument(
        "--pairs", nargs=2, type=Path, metavar=("A", "B"), help="landmark files of each, paired by name"
    )
    parser.add_argument("--scale", action="store_true", help="let the fit scale the scan")
    parser.add_argument("--tolerance", type=number, metavar="T", help="exit with 2 if a point is beyond it")
    parser.add_argument("--within", type=number, metavar="PERCENT", help="the share that must pass; 100")
    parser.add_argument("--reach", type=number, metavar="R", help="leave out points farther than this")
    parser.add_argument("--json", action="store_true", help="print JSON, with the matrix")
    kinds = "a picture, a report (.html), the moved scan (.ply, .vtp, .stl, .xyz) or a scene (.json)"
    parser.add_argument("-o", "--output", type=Path, action="append", metavar="OUT", help=kinds)
    add_view(parser)


class _Command(NamedTuple):
    summary: str
    add_options: Callable[[ArgumentParser], None] | None
    """None for a command that reads no file."""
    examples: tuple[str, ...]


_COMMANDS = {
    "info": _Command("list the hierarchy, counts, bounds and unit", _info, ("part.stl", "engine.glb --json")),
    "pick": _Command(
        "print the hit under a pixel",
        _pick,
        ("part.stl --pixel 640 360", "part.stl --pixel 400 300 --size 800 600 --eye 0 0 9 --target 0 0 0"),
    ),
    "cast": _Command(
        "print the hit of a ray, or write those of a file of rays",
        _cast,
        ("part.stl --ray 0 -1e-3 50 0 0 -1 --all", "part.stl --rays rays.npy -o hits.npz"),
    ),
    "closest": _Command(
        "find the closest points of a model, with signed distances",
        _closest,
        ("part.stl --point 1 2 3", "part.stl --points probed.csv -o deviations.csv"),
    ),
    "section": _Command(
        "print the area and perimeter of a cut, and write its outline",
        _section,
        ("part.stl z=5 -o cut.dxf", "part.stl 0,0,5,1,0,1"),
    ),
    "properties": _Command(
        "print area, volume, centroid and size, or the gap between two parts",
        _properties,
        ("part.stl", "engine.glb piston cylinder --gap"),
    ),
    "check": _Command(
        "find open edges, flipped, doubled and degenerate faces, and bad UVs",
        _check,
        ("helmet.glb", "part.stl --json", "prop.glb --fail-on flipped,duplicate,degenerate"),
    ),
    "render": _Command(
        "write a picture, or depth, object and face maps",
        _render,
        ("part.stl -o part.png --pixel 640 360", "part.stl -o maps.npz --size 1920 1080"),
    ),
    "compare": _Command(
        "align a scan with its reference, and map its deviation",
        _compare,
        ("scan.ply part.step --tolerance 0.1 -o map.png", "scan.ply part.stl --no-align --json"),
    ),
    "report": _Command(
        "write one HTML page with pictures, measurements, landmarks and deviation",
        _report,
        ("work.json -o report.html", 'skull.ply -o skull.html --title "Specimen 7"'),
    ),
    "landmarks": _Command(
        "export or convert landmarks",
        _landmarks,
        ("scene.json -o points.csv", "skull.ply --from skull.pp -o skull.mrk.json", "scans/ -o study.tps"),
    ),
    "compile": _Command("compile for this machine now, and not at each feature's first use", None, ("",)),
}
_WINDOW = _Command(
    "Click a 3D model and learn exactly what you clicked. With no file, the demo opens.\n\ncommands:\n"
    + "\n".join(f"  {name:<12}{command.summary}" for name, command in _COMMANDS.items())
    + "\n\nThey need no display. `pickview COMMAND --help` explains each.",
    _window,
    ("engine.glb", "scans/ --template names.txt", "part.stl --print-picks > clicks.jsonl"),
)


def parse(words: list[str]) -> tuple[str, Namespace]:
    """The command's name, which is its module's too, and its arguments."""
    name = words[0] if words and words[0] in _COMMANDS else None
    command, program = (_COMMANDS[name], f"pickview {name}") if name else (_WINDOW, "pickview")
    examples = "".join(f"\n  {program} {example}".rstrip() for example in command.examples)
    description = f"{command.summary[0].upper()}{command.summary[1:]}{'.' if name else ''}"
    parser = _Parser(prog=program, description=description, epilog=f"examples:{examples}")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version and exit")
    if command.add_options is None:
        return words[0], parser.parse_args(words[1:])
    if name:
        parser.add_argument("file", type=Path, metavar="FILE", help="a model or a scene file")
    elif words and words[0].isalpha() and not os.path.exists(words[0]):
        parser.error(f"{words[0]!r} is neither a file nor a command; the commands are {', '.join(_COMMANDS)}")
    command.add_options(parser)
    add_load_options(parser)
    return name or "window", parser.parse_intermixed_args(words[1:] if name else words)
