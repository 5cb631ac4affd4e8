"""The one table of actions, which feeds the keys, the menus, the toolbar, the search and the help."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from viewer.editor.checking import visiting
from viewer.editor.commands import (
    coloring,
    comparing,
    painting,
    pointing,
    reporting,
    searching,
    sectioning,
    selecting,
    themes,
    unit_menus,
    viewing,
)
from viewer.editor.commands.action import Action, Command, Menu
from viewer.editor.commands.cancelling import can_confirm, cancel, confirm
from viewer.editor.editor import Editor
from viewer.editor.files import data_set, exporting, locating, opening, recents, reloading, saving
from viewer.editor.posing import commands as posing
from viewer.editor.surveys import classes
from viewer.editor.textures import channels
from viewer.picking.measuring.measurements import KINDS
from viewer.resources import WELCOME
from viewer.scene.curves.plans import curves_in

_View = partial(Action, while_busy=True)
_selection, _landmarks = attrgetter("scene.selection"), attrgetter("scene.landmarks")
_model, _measurements = attrgetter("document.scan"), attrgetter("scene.measurements")
_legend, _animations = attrgetter("scene.legend"), attrgetter("scene.animations")
_AXES = dict(zip("XYZ", np.eye(3), strict=True))
_LANDMARK_FORMATS = {
    "CSV": ".csv",
    "JSON": ".json",
    "MeshLab (.pp)": ".pp",
    "3D Slicer (.mrk.json)": ".mrk.json",
    "3D Slicer (.fcsv)": ".fcsv",
    "CloudCompare (.txt)": ".txt",
}


def _elements(editor: Editor) -> bool:
    return editor.scene.selection.mode != "object" and len(editor.scene.selection) > 0


def _parts(editor: Editor) -> bool:
    return len(painting.selected_parts(editor)) > 0


def _of(command: Callable[[Editor, Any], object], argument: object) -> Command:
    return lambda editor: command(editor, argument)


def _choice(id: str, label: str, owner: str, name: str, value: object, keys: str = "", **more: Any) -> Action:
    """Sets an attribute of one of the editor's parts."""
    holder = attrgetter(owner)
    return _View(id, label, lambda e: setattr(holder(e), name, value), keys, **more)


def _switch(id: str, label: str, owner: str, name: str, keys: str = "", **more: Any) -> Action:
    holder = attrgetter(owner)

    def checked(editor: Editor) -> bool:
        return getattr(holder(editor), name)

    return _View(id, label, lambda e: setattr(holder(e), name, not checked(e)), keys, checked=checked, **more)


def _tool(
    id: str, label: str, name: str, keys: str = "", icon: str = "", words: str = "", **settings: object
) -> Action:
    def run(editor: Editor) -> None:
        editor.use(getattr(editor.tools, name))
        vars(editor.tools.current).update(settings)

    def checked(editor: Editor) -> bool:
        active = editor.tools.current is getattr(editor.tools, name)
        return active and all(getattr(editor.tools.current, key) == value for key, value in settings.items())

    return _View(id, label, run, keys, icon, checked=checked, words=words)


def _mode(id: str, label: str, mode: Any, keys: str, icon: str) -> Action:
    return Action(
        id,
        label,
        partial(selecting.set_mode, mode=mode),
        keys,
        icon,
        checked=lambda e: e.scene.selection.mode == mode,
    )


def _style(id: str, label: str, name: str, value: Any, keys: str = "") -> Action:
    run = partial(viewing.restyle, **{name: value})
    return _View(id, label, run, keys, checked=lambda e: getattr(e.viewport.style, name) == value)


def _up(label: str, up: Any) -> Action:
    return Action(
        f"up_{label.lower()}",
        label,
        partial(viewing.set_up, up=up),
        checked=lambda e: e.scene.up == tuple(up),
    )


def _step(id: str, label: str, by: int, keys: str) -> Action:
    return Action(
        id,
        label,
        lambda e: selecting.step_to(e, e.workspace.click.index + by if e.workspace.click else 0),
        keys,
        enabled=lambda e: e.workspace.click and e.workspace.click.crossings[1:],
        repeats=True,
    )


def _recent_files(_: Editor) -> list[Action]:
    return [
        Action(f"open:{path}", str(path), partial(opening.open_files, paths=[path]))
        for path in recents.recent_files()
    ]


def _fields(editor: Editor) -> list[Action]:
    shown = editor.scene.coloring and editor.scene.coloring.field

    def choice(name: str | None) -> Action:
        run = _of(coloring.show_field, name)
        return _View(
            f"field:{name}",
            "The model's colours" if name is None else name,
            run,
            checked=lambda _: name == shown,
        )

    return [choice(name) for name in dict.fromkeys([None, *editor.scene.fields, *"xyz"])]


def _file_cameras(editor: Editor) -> list[Action]:
    def choice(name: str) -> Action:
        flight = editor.pointer.flight
        return _View(
            f"camera:{name}",
            name,
            lambda _: flight.look_through(name),
            checked=lambda _: flight.file_camera == name,
        )

    return [choice(name) for name in editor.scene.cameras]


# fmt: off
EXPORT_LANDMARKS = Menu("Export landmarks", [
    *(Action(f"export_landmarks{suffix}", f"{label}…", partial(exporting.export_landmarks, suffix=suffix),
             enabled=lambda e: _landmarks(e) or curves_in(_measurements(e)))
      for label, suffix in _LANDMARK_FORMATS.items()),
    None,
    *(Action(f"export_study{suffix}", f"All specimens as {label}…",
             partial(data_set.export_study, suffix=suffix), enabled=_model)
      for label, suffix in (("one CSV", ".csv"), ("TPS", ".tps"), ("a folder for 3D Slicer", ""))),
])
COLOUR = Menu("Colour", [
    *(Action(f"colour_{name.lower()}", name, _of(painting.recolour, code), enabled=_parts, swatch=code,
             words="recolour paint") for name, code in painting.PALETTE.items()),
    None,
    _choice("colour_panel", "Other colour or opacity…", "panels", "colour", True, enabled=_parts),
    Action("restore_colours", "The model's own colours", painting.restore_colours, enabled=_parts),
])
MENUS = [
    Menu("File", [
        Action("open", "Open…", opening.ask_to_open, "Ctrl+O"),
        Menu("Open recent", [], _recent_files),
        Action("open_demo", "Open the demo", partial(opening.open_files, paths=[WELCOME])),
        Action("reload", "Reload", reloading.reload, "F5", enabled=attrgetter("scene.files")),
        Action("locate_model", "Locate missing model…", locating.ask_to_locate, enabled=locating.lost_files),
        Menu("Unit of the file", [], unit_menus.file_unit_entries),
        Action("next_model", "Next model", partial(data_set.step, by=1), "Page Down", enabled=_model),
        Action("previous_model", "Previous model", partial(data_set.step, by=-1), "Page Up", enabled=_model),
        None,
        Action("save", "Save", saving.save, "Ctrl+S"),
        Action("save_as", "Save scene as…", saving.save_as, "Ctrl+Shift+S"),
        Action("save_beside", "Save landmarks beside the model", saving.save_beside,
               enabled=lambda e: _model(e) and (_landmarks(e) or _measurements(e))),
        Action("save_screenshot", "Save screenshot…", exporting.save_screenshot, "F12",
               words="picture image png"),
        Action("save_report", "Save a report…", reporting.ask_to_save_report, words="html print share"),
        None,
        Action("use_template", "Use a template of names…", data_set.ask_for_template),
        Action("import_landmarks", "Import landmarks…", exporting.ask_to_import_landmarks),
        EXPORT_LANDMARKS,
        Action("export_measurements", "Export measurements…", _of(exporting.export_table, "measurements"),
               enabled=_measurements),
        Menu("Export the section", [
            Action(f"export_outline.{name.lower()}", f"Outline as {name}…",
                   _of(exporting.export_outline, f".{name.lower()}"),
                   enabled=attrgetter("scene.sections")) for name in ("SVG", "DXF")
        ]),
        Action("export_selection", "Export selection…", _of(exporting.export_table, "selection"),
               enabled=_selection),
        Action("export_geometry", "Export selection as a mesh or cloud…", exporting.export_selected_geometry,
               enabled=_selection),
        None,
        _choice("about_scene", "About this scene", "panels", "sheet", "scene"),
        _View("quit", "Quit", saving.close, "Ctrl+Q"),
    ]),
    Menu("Edit", [
        Action("undo", "Undo", lambda e: e.history.undo(), "Ctrl+Z",
               enabled=attrgetter("history.done"), repeats=True),
        Action("redo", "Redo", lambda e: e.history.redo(), "Ctrl+Shift+Z, Ctrl+Y",
               enabled=attrgetter("history.undone"), repeats=True),
        None,
        Action("copy_hit", "Copy hit", exporting.copy_hit, "C, Ctrl+C", enabled=attrgetter("hit")),
        Action("copy_point", "Copy coordinates", pointing.copy_point, enabled=attrgetter("hit"), words="xyz"),
        Action("copy_command", "Copy pick command", exporting.copy_command, "Shift+C",
               enabled=attrgetter("workspace.click")),
        Action("copy_selection", "Copy selection", _of(exporting.copy_table, "selection"), "Ctrl+Shift+C",
               enabled=_selection),
        Action("copy_measurements", "Copy measurements", _of(exporting.copy_table, "measurements"),
               enabled=_measurements),
        None,
        Action("hide", "Hide selection", selecting.hide, "H", enabled=_selection),
        Action("isolate", "Isolate selection", selecting.isolate, "I", enabled=_selection),
        Action("hide_class", "Hide the class", classes.hide_class_of_hit, enabled=classes.hit_has_class,
               words="classification label filter ground vegetation"),
        Action("show_all", "Show all", selecting.show_all, "Shift+H", words="unhide"),
        Action("see_through", "See-through", painting.toggle_see_through, "Shift+X",
               enabled=lambda e: len(painting.selected_surfaces(e)),
               checked=painting.is_see_through, words="transparent translucent opacity ghost x-ray"),
        COLOUR,
        None,
        Action("confirm", "Finish or align", confirm, "Enter", enabled=can_confirm),
        Action("delete", "Delete", lambda e: e.tools.current.delete(), "Delete, Backspace"),
        _View("cancel", "Cancel", cancel, "Esc"),
    ]),
    Menu("Select", [
        _mode("select_objects", "Objects", "object", "1", "cube"),
        _mode("select_faces", "Faces", "face", "2", "diamond"),
        _mode("select_vertices", "Vertices", "vertex", "3", "circle_nodes"),
        None,
        Action("select_all", "All", selecting.select_all, "Ctrl+A"),
        Action("select_none", "None", selecting.select_none, "Ctrl+Shift+A"),
        Action("invert_selection", "Invert", lambda e: selecting.select_all(e, but=e.scene.selection),
               "Ctrl+I"),
        Action("select_parent", "Select its group", pointing.select_parent,
               enabled=lambda e: pointing.selection_parent(e) is not None, words="parent assembly"),
        Action("grow", "Grow", selecting.grow, ".", enabled=_elements, repeats=True),
        Action("shrink", "Shrink", _of(selecting.grow, False), ",", enabled=_elements, repeats=True),
        _switch("select_through", "Select through", "tools.region", "through", "T",
                words="box lasso brush hidden behind"),
        None,
        _step("next_crossing", "Next crossing", 1, "Tab"),
        _step("previous_crossing", "Previous crossing", -1, "Shift+Tab"),
        _choice("go_to", "Go to face or vertex…", "panels", "sheet", "go to", "Ctrl+G"),
        _View("find_object", "Find object", viewing.search, "Ctrl+F"),
    ]),
    Menu("Tools", [
        _tool("select_tool", "Select", "select", "Q", "arrow_pointer"),
        Menu("Select a region", [
            _tool("box_tool", "Box select", "region", "B", "vector_square", shape="box"),
            _tool("lasso_tool", "Lasso select", "region", "L", "draw_polygon", shape="lasso"),
            _tool("brush_tool", "Brush select", "brush", "D", "paintbrush"),
            _tool("feature_tool", "Feature select", "patch", "W", "wand_magic_sparkles", spread="feature"),
            _tool("patch_tool", "Patch select", "patch", "Shift+W", spread="patch"),
            _tool("piece_tool", "Piece select", "patch", "Shift+L", spread="piece"),
        ]),
        None,
        _tool("landmark_tool", "Landmarks", "landmark", "P", "location_dot", "point marker curve"),
        Action("landmark_here", "Add a landmark here", pointing.landmark_here, enabled=pointing.last_press),
        _tool("measure_tool", "Measure", "measure", "M", "ruler", "distance diameter radius length ruler"),
        Action("measure_here", "Measure this", pointing.measure_here, enabled=pointing.last_press),
        Action("measure_selection", "Measure volume and area", pointing.measure_selection, enabled=_selection,
               words="selection part size centroid mass fit gap"),
        Menu("Kind of measurement", [_tool(f"measure_{key}", each.label, "measure", kind=key,
                                           whole_parts=False)
                                     for key, each in KINDS.items() if each.is_offered]),
        _switch("snap", "Snap", "tools.snapping", "enabled", "V"),
        None,
        _tool("section_tool", "Sections", "section", "K", "scissors", "cut clip slice plane"),
        Menu("Add section", [
            *(Action(f"section_along_{name.lower()}", f"Along {name}", _of(sectioning.add_section, axis))
              for axis, name in enumerate(_AXES)),
            Action("section_on_face", "Section on the picked face", _of(sectioning.add_section, None),
                   "Shift+K"),
            Action("section_through_hole", "Section through the picked hole",
                   sectioning.add_section_through_hole, "Ctrl+K"),
        ]),
        _View("face_section", "Face the section", lambda e: e.tools.section.face(), "U",
              enabled=attrgetter("scene.sections")),
        Action("cull_back_faces", "Cull back faces", viewing.toggle_culling, "Shift+B",
               checked=attrgetter("scene.cull_backfaces")),
        None,
        _tool("move_tool", "Move", "move", "G", "up_down_left_right", operation="move"),
        _tool("rotate_tool", "Rotate", "move", "R", "rotate", operation="rotate"),
        _tool("scale_tool", "Scale", "move", "S", "up_right_and_down_left_from_center", operation="scale"),
        None,
        _tool("align_tool", "Align and compare", "align", "Shift+A", "clone", "register icp deviation"),
        Action("worst_deviation", "Go to the worst deviation", comparing.go_to_worst,
               enabled=attrgetter("deviation.comparison")),
        Action("pin_value", "Pin the value", comparing.pin_value, "Shift+P",
               enabled=lambda e: e.hit and _legend(e)),
        None,
        Action("check_mesh", "Check the mesh", lambda e: e.mesh_check.toggle(), "Shift+M",
               checked=attrgetter("mesh_check.is_on"),
               words="faults errors holes open flipped normals duplicate degenerate manifold watertight uv"),
        Action("next_fault", "Next fault", _of(visiting.step, 1), "F3",
               enabled=visiting.has_findings, repeats=True),
        Action("previous_fault", "Previous fault", _of(visiting.step, -1), "Shift+F3",
               enabled=visiting.has_findings, repeats=True),
    ]),
    Menu("View", [
        _View("frame_all", "Frame all", viewing.frame_all, "A", "expand", words="fit zoom"),
        _View("frame_selection", "Frame selection", selecting.frame, "F"),
        _switch("follow_selection", "Follow selection", "viewport", "following", "Shift+F"),
        _View("reset_view", "Reset view", viewing.reset_view, "Home"),
        Menu("Turn the view", [
            *(_View(f"look_along_{name.lower()}", f"Look along {name}", _of(viewing.look_from, side), name)
              for name, side in _AXES.items()),
            _View("roll_left", "Roll left", _of(viewing.roll, 5), "Shift+Q", repeats=True),
            _View("roll_right", "Roll right", _of(viewing.roll, -5), "Shift+E", repeats=True),
        ]),
        _View("orthographic", "Orthographic", viewing.switch_projection, "O",
              checked=attrgetter("viewport.camera.ortho_height")),
        _View("fly", "Fly", lambda e: e.pointer.flight.toggle(), "Shift+Y",
              checked=attrgetter("pointer.flight.is_on"), words="walk first person wasd inside"),
        Menu("Cameras of the file", [
            _View("next_camera", "Next camera", viewing.next_file_camera, "Ctrl+0",
                  enabled=attrgetter("scene.cameras"), words="look through viewpoint"),
        ], _file_cameras),
        Menu("Unit of the readout", [], unit_menus.readout_unit_entries),
        Menu("Up axis", [_up(f"{sign}{name}", factor * side + 0.0)
                         for name, side in _AXES.items() for sign, factor in (("+", 1), ("-", -1))]),
        None,
        _style("shaded", "Shaded", "surface", "shaded", "4"),
        _style("edges", "Shaded with edges", "surface", "edges", "5"),
        _style("wireframe", "Wireframe", "surface", "wireframe", "6"),
        Menu("Shading", [
            _style("file_shading", "Shading of the file", "shading", "file", "7"),
            _style("flat_shading", "Flat shading", "shading", "flat", "8"),
            _style("smooth_shading", "Smooth shading", "shading", "smooth", "9"),
        ]),
        Menu("Channel", [
            _View("next_channel", "Next channel", channels.next_channel, "Shift+T", words="material map pbr"),
            None,
            *(_View(f"channel_{name}", label, _of(channels.show_channel, name), words="channel",
                    checked=partial(channels.is_shown, channel=name))
              for name, label in channels.CHANNEL_LABELS.items()),
        ]),
        _switch("texture_inset", "Texture inset", "panels", "texture_inset", "Shift+U", words="uv texel"),
        Menu("Colour by", [
            _View("next_field", "Next field", _of(coloring.step_field, 1), "J"),
            _View("previous_field", "Previous field", _of(coloring.step_field, -1), "Shift+J"),
            None,
            Action("least_value", "Go to the least value", _of(coloring.go_to_extreme, False),
                   enabled=_legend),
            Action("largest_value", "Go to the largest value", _of(coloring.go_to_extreme, True),
                   enabled=_legend, words="maximum highest peak"),
            None,
        ], _fields),
        Menu("Animation", [
            Action("play", "Play or pause", lambda e: e.player.toggle(), "Space", enabled=_animations,
                   words="animation pose timeline"),
            Action("next_frame", "Next frame", lambda e: e.player.step(posing.FRAME_SECONDS), "Alt+.",
                   enabled=_animations, repeats=True),
            Action("previous_frame", "Previous frame", lambda e: e.player.step(-posing.FRAME_SECONDS),
                   "Alt+,", enabled=_animations, repeats=True),
            None,
            Action("joint_weights", "Show the joint weights", posing.step_weights, "Ctrl+J",
                   enabled=lambda e: e.hit and e.hit.joints, words="skin bone influence"),
            Action("rotate_joint", "Rotate the joint", posing.rotate_joint,
                   enabled=lambda e: posing.joint_at_hand(e) is not None, words="skin bone move pose"),
            None,
        ], posing.animation_choices),
        Menu("Size of points", [
            _View("larger_points", "Larger points", _of(viewing.scale_points, 2**0.25), "]", repeats=True),
            _View("smaller_points", "Smaller points", _of(viewing.scale_points, 2**-0.25), "[", repeats=True),
        ]),
        _View("creases", "Creases", lambda e: viewing.restyle(e, creases=not e.viewport.style.creases),
              checked=attrgetter("viewport.style.creases")),
        _View("grid", "Grid", lambda e: viewing.restyle(e, grid=not e.viewport.style.grid), "Shift+G",
              checked=attrgetter("viewport.style.grid")),
        None,
        _View("outliner", "Outliner", viewing.toggle_outliner, "N", "list_ul",
              checked=viewing.outliner_shown),
        _switch("explain", "Explain the pick", "panels", "explain", "E"),
        _switch("panels", "Panels", "panels", "shown", "F9"),
        _View("light_theme", "Light theme", themes.switch_theme, checked=themes.is_light,
              words="dark white background"),
    ]),
    Menu("Help", [
        _View("find_command", "Find a command…", searching.open_search, "Ctrl+P", words="search palette"),
        _choice("help", "Controls", "panels", "sheet", "help", "F1", words="keys shortcuts mouse"),
    ]),
]
_ON_RIGHT_CLICK = Menu("", [
    Action("delete_landmark", "Delete this landmark", pointing.delete_pointed_landmark,
           enabled=lambda e: pointing.pointed_landmark(e) is not None),
    Action("delete_measurement", "Delete this measurement", pointing.delete_pointed_measurement,
           enabled=lambda e: pointing.pointed_measurement(e) is not None),
])
# fmt: on

ACTIONS = {action.id: action for menu in (*MENUS, _ON_RIGHT_CLICK) for action in menu.actions()}
