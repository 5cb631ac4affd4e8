"""Adding, placing and facing section planes."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor.features.solids import prepare_solids, solids_are_quick
from viewer.editor.input.gestures import Drag, Press
from viewer.editor.input.navigation import seen_from
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.state.history import Edit, assignment
from viewer.editor.state.selection import with_selection_box
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Floats, unit
from viewer.geometry.bounds import box_of, corners_of, diagonal_of
from viewer.geometry.transforms import look_basis
from viewer.scene.section import MAX_SECTIONS, Section

if TYPE_CHECKING:
    from viewer.picking.features.feature import Feature
    from viewer.scene.cuts import Cut

# In scene diagonals. A plane exactly on a face would cut that face into speckles.
_FACE_CLEARANCE = 2e-6
_SQUARE = 1e-6
"""The cosine below which a world axis counts as square to a hole's."""


class SectionTool(Tool):
    _chosen = MAX_SECTIONS

    @property
    def hint(self) -> str:
        if not self.sections:
            return "Add a plane along an axis, or click a face or a hole and add a plane there"
        return "Drag a plane's handle: slide it    Click: select    U: face the plane    Delete: remove it"

    @property
    def sections(self) -> tuple[Section, ...]:
        return self.workspace.scene.sections

    @property
    def current(self) -> int:
        """The plane that was last added or handled, which commands act on; -1 if there is none."""
        return min(self._chosen, len(self.sections) - 1)

    @current.setter
    def current(self, index: int) -> None:
        self._chosen = index

    def cut(self) -> "Cut":
        from viewer.scene.cuts import cut_of  # The first picture must not wait for it.

        return cut_of(self.workspace.scene, self.current)

    def add_along(self, axis: int) -> None:
        """Cut through the middle of the selection, or of the scene, and remove the side facing the camera."""
        normal = np.eye(3)[axis] * (-1 if self.viewport.camera.basis[2, axis] > 0 else 1) + 0.0
        with_selection_box(self.workspace, lambda box: self._add(np.nan_to_num(box.mean(axis=0)), normal))

    def add_on_face(self) -> None:
        hit = self.workspace.hit
        if hit is None or hit.normal is None:
            self.note("Click a face first")
            return
        normal = np.multiply(hit.normal, -1 if hit.front is False else 1)
        self._add(hit.point + _FACE_CLEARANCE * diagonal_of(self.workspace.scene.bounds) * normal, normal)

    def add_through_axis(self) -> None:
        """Cut along the picked hole or shaft, and remove the side facing the camera."""
        hit, picker = self.workspace.hit, self.workspace.picker
        if hit is None or picker is None:
            self.note("Click a hole or a shaft first")
        else:
            self.workspace.jobs.start("Fitting", lambda: picker.feature_at(hit), self._add_through)

    def face(self) -> None:
        """Look squarely at the current plane's cut, and frame it."""
        section, scene = self.sections[self.current], self.workspace.scene
        outline = self.cut().world_outline.reshape(-1, 3)
        camera = seen_from(self.viewport.camera, section.normal, scene.up)
        box = box_of(outline if len(outline) else self._outline(section))
        self.viewport.camera = self.viewport.framing(box, 0.55, camera)

    def switch_cap(self, index: int) -> None:
        section = self.sections[index]
        switched = Section(section.point, section.normal, not section.cap)
        self.workspace.history.apply(
            self._edit("Cap section" if switched.cap else "Open section", index, switched)
        )

    def flip(self, index: int) -> None:
        section = self.sections[index]
        flipped = Section(section.point, 0.0 - np.array(section.normal), section.cap)
        self.workspace.history.apply(self._edit("Flip section", index, flipped))

    def remove(self, index: int) -> None:
        self.workspace.history.apply(self._edit("Remove section", index))

    def delete(self) -> None:
        if self.sections:
            self.remove(self.current)

    def span(self, index: int) -> tuple[Floats, float, float, float]:
        """A plane's axis, its place along it, and the least and greatest place within the scene."""
        axis = unit(self.sections[index].normal)
        axis = axis * np.sign(axis[np.abs(axis).argmax()]) + 0.0
        places = np.nan_to_num(corners_of(self.workspace.scene.bounds)) @ axis
        return axis, float(axis @ self.sections[index].point), float(places.min()), float(places.max())

    def slide_to(self, index: int, place: float) -> None:
        """Preview a plane at another place along its axis."""
        section, (axis, *_) = self.sections[index], self.span(index)
        point = section.point - (axis @ section.point) * axis + place * axis
        moved = Section(point, section.normal, section.cap)
        self.workspace.history.preview(self._edit("Move section", index, moved))

    def place_at(self, index: int, place: float) -> None:
        self.slide_to(index, place)
        self.workspace.history.commit()

    def drag(self, press: Press) -> Drag | None:
        handles = self._handles()
        grabbed = self.grabbed(handles, press)
        return None if grabbed is None else self._slide(grabbed, handles[grabbed], press)

    def overlay_shapes(self) -> list[OverlayShape]:
        overlay_shapes: list[OverlayShape] = []
        for number, (section, centre) in enumerate(zip(self.sections, self._handles(), strict=True), 1):
            outline = self._outline(section)
            length = 0.08 * self.viewport.camera.height_at(self.viewport.camera.distance)
            overlay_shapes += [
                Stroke(outline, "section", closed=True),
                Stroke([centre, centre + length * unit(section.normal)], "section", width=2, arrow=True),
                Markers([centre], "section", "handle", [str(number)] if len(self.sections) > 1 else ()),
            ]
        return overlay_shapes

    def _handles(self) -> list[Floats]:
        """In the middle of each plane. Where an earlier one is in the way, on the side that it keeps."""
        handles: list[Floats] = []
        for section in self.sections:
            outline = self._outline(section)
            handle, crowding = outline.mean(axis=0), 0.1 * np.linalg.norm(outline[2] - outline[0])
            for other, taken in zip(self.sections, handles, strict=False):
                if np.linalg.norm(handle - taken) < crowding:
                    middles = (outline + np.roll(outline, 1, axis=0)) / 2
                    handle = (handle + middles[(middles @ other.normal).argmin()]) / 2
            handles.append(handle)
        return handles

    def _slide(self, index: int, handle: Floats, press: Press) -> Drag:
        axis, start, least, greatest = self.span(index)
        step = press.camera.height_at((handle - press.camera.eye) @ press.camera.basis[2]) / press.size[1]
        (here, there), _ = press.camera.project([handle, handle + step * axis], press.size)
        along = there - here
        if not np.hypot(*along) > 0.2:
            # Seen face-on, the axis has no direction on the screen: up pushes the plane away.
            along = np.array([0, -np.sign(axis @ press.camera.basis[2])])
        while pixel := (yield):
            place = start + step * (np.subtract(pixel, press.pixel) @ along) / (along @ along)
            self.slide_to(index, min(max(place, least), greatest))

    def _outline(self, section: Section) -> Floats:
        """The rectangle (4, 3) that the scene's box covers in a plane."""
        across = look_basis(section.normal, self.workspace.scene.up)[:2]
        seen = (np.nan_to_num(corners_of(self.workspace.scene.bounds)) - section.point) @ across.T
        (left, bottom), (right, top) = seen.min(axis=0), seen.max(axis=0)
        return section.point + np.array([[left, bottom], [right, bottom], [right, top], [left, top]]) @ across

    def _add_through(self, feature: "Feature") -> None:
        if feature.radius is None:
            self.note("That is not a hole or a shaft: click one, then add the plane")
            return
        axis, toward_eye = np.array(feature.axis or (0, 0, 0)), -self.viewport.camera.basis[2]
        # A plane square to a world axis is the one that a drawing would show.
        normals = (
            np.eye(3)[np.abs(axis) < _SQUARE]
            if (np.abs(axis) < _SQUARE).any()
            else self.viewport.camera.basis
        )
        normals = normals - np.outer(normals @ axis, axis)
        normal = unit(
            normals[(np.abs(normals @ toward_eye) + 1e-3 * np.linalg.norm(normals, axis=1)).argmax()]
        )
        self._add(feature.point, normal * (-1 if normal @ toward_eye < 0 else 1) + 0.0)

    def _add(self, point: ArrayLike, normal: ArrayLike) -> None:
        if len(self.sections) == MAX_SECTIONS:
            self.note(f"A scene holds at most {MAX_SECTIONS} sections")
        else:
            added = Section(point, normal, self.sections[self.current].cap if self.sections else True)
            workspace = self.workspace

            def add(_: object = None) -> None:
                workspace.history.apply(self._edit("Add section", len(self.sections), added))

            if workspace.queries_ready and solids_are_quick(workspace.scene):
                add()
            else:
                workspace.jobs.start("Cutting", partial(prepare_solids, workspace.scene), add)

    def _edit(self, label: str, index: int, *sections: Section) -> Edit:
        self.current = index if sections else MAX_SECTIONS
        changed = (*self.sections[:index], *sections, *self.sections[index + 1 :])
        return assignment(self.workspace.scene, label, "sections", changed)
