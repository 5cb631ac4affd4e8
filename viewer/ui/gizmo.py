"""The move, rotate and scale handles, through ImGuizmo."""

import math

import numpy as np
from imgui_bundle import imgui
from imgui_bundle.imguizmo import im_guizmo

from viewer.editor.editor import Editor
from viewer.editor.tools.move import MoveTool
from viewer.geometry.arrays import Floats
from viewer.scene.camera import Camera
from viewer.ui.widgets import em

_OPERATIONS = {
    "move": im_guizmo.OPERATION.translate,
    "rotate": im_guizmo.OPERATION.rotate,
    "scale": im_guizmo.OPERATION.scale,
}
# ImGuizmo computes in float32, so it sees a world that has its origin at the handles, and this height there.
_VIEW_HEIGHT = 10.0
_ROTATION_STEP, _SCALE_STEP = 15.0, 0.1


def _matrix(columns: Floats) -> im_guizmo.Matrix16:
    return im_guizmo.Matrix16(columns.T.ravel().tolist())


class Gizmo:
    def __init__(self) -> None:
        self._handles = _matrix(np.eye(4))
        self.hovered = False

    def update(self, editor: Editor, reachable: bool) -> None:
        """Draw the handles, and turn a drag on one into a preview, and its end into one edit."""
        tool, camera = editor.tools.move, editor.viewport.camera
        wanted = editor.tools.current is tool and not tool.snaps and not editor.jobs.busy
        centre = tool.centre() if wanted else None
        self.hovered = False
        if centre is None or (height := camera.height_at((centre - camera.eye) @ camera.basis[2])) <= 0:
            return
        im_guizmo.begin_frame()
        if im_guizmo.is_using() and not tool.dragging:
            im_guizmo.enable(False)  # the drag was cancelled, or began on a panel
        im_guizmo.enable(True)
        unit = float(height) / _VIEW_HEIGHT
        if not tool.dragging:
            self._handles = _matrix(np.eye(4))
        self._manipulate(camera, centre, unit, tool)
        self.hovered = im_guizmo.is_over()
        if im_guizmo.is_using() and (reachable or tool.dragging):
            if not tool.dragging:
                editor.history.commit()
            tool.dragging = True
            _preview(tool, np.array(self._handles.values, np.float64).reshape(4, 4).T, unit)
        elif tool.dragging:
            tool.dragging = False
            editor.history.commit()

    def _manipulate(self, camera: Camera, centre: Floats, unit: float, tool: MoveTool) -> None:
        display = imgui.get_io().display_size
        im_guizmo.set_drawlist(imgui.get_background_draw_list())
        im_guizmo.set_rect(0, 0, display.x, display.y)
        im_guizmo.set_orthographic(camera.ortho_height is not None)
        _fit_handles(em(12) / display.x)
        im_guizmo.allow_axis_flip(False)
        view, projection = _view_and_projection(camera, centre, unit, display.x / display.y)
        operation = _OPERATIONS[tool.operation]
        im_guizmo.manipulate(
            _matrix(view), _matrix(projection), operation, im_guizmo.MODE.world, self._handles
        )


def _fit_handles(size: float) -> None:
    """ImGuizmo counts in pixels and in shares of the window, which suits just one window and display."""
    im_guizmo.set_gizmo_size_clip_space(size)
    # Handles seen nearly end-on are hidden. The first limit is the planes' area, despite its name.
    im_guizmo.set_axis_limit(0.125 * size**2)
    im_guizmo.set_plane_limit(0.14 * size)
    style = im_guizmo.get_style()
    style.translation_line_thickness = style.scale_line_thickness = em(0.2)
    style.rotation_line_thickness, style.rotation_outer_line_thickness = em(0.15), em(0.2)
    style.translation_line_arrow_size = style.scale_line_circle_size = style.center_circle_size = em(0.4)


def _view_and_projection(camera: Camera, centre: Floats, unit: float, aspect: float) -> tuple[Floats, Floats]:
    from viewer.geometry.projections import orthographic, perspective  # Or every start would load pyrr.

    view = np.eye(4)
    view[:3, :3] = camera.basis * [[1], [1], [-1]]
    view[:3, 3] = view[:3, :3] @ (centre - camera.eye) / unit
    if camera.ortho_height is not None:
        view[2, 3] = -_VIEW_HEIGHT
        projection = orthographic(_VIEW_HEIGHT, aspect, 20 * _VIEW_HEIGHT)
    else:
        projection = perspective(camera.fov, aspect, -view[2, 3] / 20, -view[2, 3] * 20)
    return view, camera.clip_from_plain((aspect, 1)) @ projection


def _axis_and_angle(turn: Floats) -> tuple[Floats, float]:
    # The axis is what the turn leaves in place. Found this way, it stays exact near a half turn.
    axis = np.linalg.svd(turn - np.eye(3))[2][-1]
    axis *= np.sign(axis[np.abs(axis).argmax()])
    skew = turn - turn.T
    return axis, math.degrees(math.atan2(axis @ (skew[2, 1], skew[0, 2], skew[1, 0]), np.trace(turn) - 1))


def _preview(tool: MoveTool, handles: Floats, unit: float) -> None:
    """Float32 noise is rounded away, so that a drag along x leaves y and z exactly as they were."""

    def stepped(values: Floats | float, fine: float, coarse: float) -> Floats:
        step = coarse if imgui.get_io().key_ctrl else fine
        return np.round(np.divide(values, step)) * step

    if tool.operation == "move":
        step = 10.0 ** math.floor(math.log10(unit))
        tool.preview_move(stepped(handles[:3, 3] * unit, step / 1000, step))
    elif tool.operation == "scale":
        tool.preview_scale(1 + stepped(np.diag(handles)[:3] - 1, 0.001, _SCALE_STEP))
    else:
        axis, degrees = _axis_and_angle(handles[:3, :3])
        nearest = np.round(axis)
        tool.preview_rotation(
            float(stepped(degrees, 0.1, _ROTATION_STEP)),
            nearest if np.allclose(axis, nearest, atol=1e-3) else axis,
        )
