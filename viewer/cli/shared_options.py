"""The options that several commands take, and the types of their values."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from viewer.cli.fields import parse_fields
from viewer.scene.style import CHOICES

LARGEST_SIDE = 32_768
XYZ = ("X", "Y", "Z")
PLANES = "z=5 removes what lies above 5, z the upper half, and PX,PY,PZ,NX,NY,NZ what the normal points to"


def number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a finite number")


def _side(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= LARGEST_SIDE):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {LARGEST_SIDE}")
    return int(text)


def plane(text: str) -> tuple[Any, ...]:
    axis, equals, place = text.lower().partition("=")
    if axis.strip() in ("x", "y", "z"):
        return axis.strip(), number(place) if equals else None
    if text.count(",") != 5:
        raise ArgumentTypeError(f"{text!r} is not a plane, such as z, z=5 or PX,PY,PZ,NX,NY,NZ")
    return tuple(map(number, text.split(",")))


def add_sections(parser: ArgumentParser) -> None:
    cut = parser.add_argument_group("sections", "These planes take the place of a scene file's own.")
    cut.add_argument("--section", type=plane, action="append", metavar="PLANE", help=PLANES)
    cut.add_argument("--no-cap", action="store_true", help="leave cut solids open")


def add_view(parser: ArgumentParser) -> None:
    view = parser.add_argument_group("view", "What is left out comes from the view that the file opens with.")
    view.add_argument(
        "--size", nargs=2, type=_side, metavar=("W", "H"), help="in pixels; 1280 720 by default"
    )
    view.add_argument("--camera", metavar="NAME", help="one of the file's; `pickview info` lists them")
    view.add_argument("--eye", nargs=3, type=number, metavar=XYZ, help="where the camera is")
    view.add_argument("--target", nargs=3, type=number, metavar=XYZ, help="what it looks at")
    view.add_argument("--up", nargs=3, type=number, metavar=XYZ, help="0 1 0 with both --eye and --target")
    lens = view.add_mutually_exclusive_group()
    lens.add_argument("--fov", type=number, metavar="DEGREES", help="vertical; 45 with --eye and --target")
    lens.add_argument("--ortho-height", type=number, metavar="H", help="an orthographic view this tall")
    view.add_argument(
        "--lens",
        type=number,
        nargs=4,
        metavar=("RIGHT", "UP", "PIXEL_ASPECT", "SKEW"),
        help="of a calibrated camera",
    )
    view.add_argument("--point-size", type=number, metavar="FACTOR", help="on the size that suits a cloud")
    for name in ("channel", "background"):
        view.add_argument(f"--{name}", choices=CHOICES[name], metavar="NAME", help=", ".join(CHOICES[name]))
    add_sections(parser)
    field = parser.add_argument_group("field", "`pickview info` lists a file's fields.")
    field.add_argument("--color-by", metavar="FIELD", help="such as heat, velocity[2] or z; or none")
    field.add_argument("--colormap", metavar="NAME", help="such as viridis, coolwarm or labels")
    field.add_argument("--limits", nargs=2, type=number, metavar=("LOW", "HIGH"), help="of the colour map")
    field.add_argument("--log", action="store_true", help="a logarithmic scale")
    field.add_argument(
        "--hide",
        nargs=2,
        type=float,
        action="append",
        metavar=("LOW", "HIGH"),
        help="neither drawn nor picked",
    )


def add_pixel(parser: ArgumentParser, purpose: str, required: bool = False) -> None:
    parser.add_argument("--pixel", nargs=2, type=number, metavar=("X", "Y"), required=required, help=purpose)


def add_output(parser: ArgumentParser, kinds: str, required: bool = False) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", required=required, help=kinds)


def add_fields(parser: ArgumentParser, when: str) -> None:
    purpose = f"{when}: the fields of a hit to write, such as distance,uv or all"
    parser.add_argument("--fields", type=parse_fields, metavar="LIST", help=purpose)
