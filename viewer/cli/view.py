"""The view options as a size, a camera and a colouring, alike for the window, `pick` and `render`."""

from argparse import Namespace
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from viewer.defaults import DEFAULT_SIZE
from viewer.geometry.arrays import Pixel, Size, unit
from viewer.scene.camera import Camera, first_view
from viewer.scene.scene import Scene
from viewer.scene.section import Section


def size_of(args: Namespace) -> Size:
    width, height = args.size or DEFAULT_SIZE
    return width, height


def pixel_of(args: Namespace) -> Pixel:
    (x, y), (width, height) = args.pixel, size_of(args)
    if not (-0.5 <= x < width and -0.5 <= y < height):
        raise ValueError(f"the pixel {x:g} {y:g} lies outside the view of {width} x {height}; see --size")
    return x, y


def given_view(args: Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in ("eye", "target", "up", "fov", "ortho_height")}
    if args.lens:
        options |= {"shift": args.lens[:2], "pixel_aspect": args.lens[2], "skew": args.lens[3]}
    return {name: value for name, value in options.items() if value is not None}


def given_style(args: Namespace) -> dict[str, Any]:
    return {name: value for name in ("channel", "background") if (value := getattr(args, name))}


def section_of(plane: tuple[str, float | None] | tuple[float, ...], scene: Scene) -> Section:
    """A plane along an axis lies in the middle of the scene, unless its place is given."""
    if not isinstance(plane[0], str):
        return Section(plane[:3], plane[3:])
    axis, point = "xyz".index(plane[0]), np.nan_to_num(scene.bounds).mean(axis=0)
    point[axis] = point[axis] if plane[1] is None else plane[1]
    return Section(point, np.eye(3)[axis])


def apply_sections(args: Namespace, scene: Scene) -> None:
    if args.section:
        scene.sections = [section_of(plane, scene) for plane in args.section]
    if args.no_cap:
        scene.sections = [Section(each.point, each.normal, cap=False) for each in scene.sections]


def apply_display(args: Namespace, scene: Scene) -> None:
    """With no --color-by, the other options adjust the field that the file opens with."""
    apply_sections(args, scene)
    # With a whole view, a slanting --up is only the tilt of that camera.
    if args.up and any(args.up) and not (args.eye and args.target and np.count_nonzero(args.up) > 1):
        scene.up = tuple(unit(args.up).tolist())
    if args.point_size is not None:
        scene.point_size = args.point_size
    if args.color_by is not None:
        is_off = args.color_by.lower() == "none" and args.color_by not in scene.fields
        scene.color_by(None if is_off else args.color_by)
    if args.channel not in (None, "material"):
        if args.color_by and scene.coloring:
            raise ValueError("give --channel or --color-by, not both")
        scene.color_by(None)
        scene.show_backfaces = args.channel == "sides"
    given = {"colormap": args.colormap, "limits": args.limits, "log": args.log, "hidden": args.hide}
    if changes := {name: value for name, value in given.items() if value}:
        if scene.coloring is None:
            raise ValueError("--colormap, --limits, --log and --hide need a field; see --color-by")
        scene.coloring = replace(scene.coloring, **changes)


def camera_of(args: Namespace, scene: Scene, size: Size) -> Camera:
    given = given_view(args)
    if args.camera is not None:
        camera = _file_camera(scene, args.camera)
        return _changed(camera, given) if given else camera
    if args.eye and args.target:
        # A whole view means the same for every file, and the same as in Python.
        return Camera(**given)
    if not given:
        return scene.opening_camera(size)
    if args.up and not any(args.up):
        raise ValueError("--up must not be zero")
    framed = scene.camera is None and not args.eye
    opening = first_view(scene.bulk, args.up or scene.up, size) if framed else scene.opening_camera(size)
    camera = _changed(opening, given)
    if framed and args.fov is not None and not args.target:
        return camera.framing(scene.bulk, size)
    return camera


def _changed(camera: Camera, given: dict[str, Any]) -> Camera:
    settings: dict[str, Any] = asdict(camera) | ({"ortho_height": None} if "fov" in given else {})
    return Camera(**settings | given)


def _file_camera(scene: Scene, name: str) -> Camera:
    if name not in scene.cameras:
        known = f"its cameras are {', '.join(scene.cameras)}" if scene.cameras else "it has none"
        raise ValueError(f"the file has no camera called {name!r}; {known}")
    return scene.file_camera(name)
