"""A controller's display on an OpenGL framebuffer: the renderer, with ImGui's panels over it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from viewer.app.scene_display import SceneDisplay, Surface
from viewer.drawing.renderer import Renderer
from viewer.editor.editor import Editor
from viewer.editor.files.data_set import title_of
from viewer.editor.state.jobs import Job
from viewer.ui import context
from viewer.ui.screen import Screen
from viewer.ui.theme import apply_theme


class Panes(Protocol):
    """What is drawn over the scene."""

    @property
    def awaits_native_dialog(self) -> bool: ...

    @property
    def is_unfinished(self) -> bool:
        """Whether another frame has more to show."""

    def update_gizmo(self) -> None: ...

    def draw_panels(self, upload: Job | None) -> None: ...

    def draw_overlay(self, screen: Screen) -> None: ...


class GlDisplay(SceneDisplay):
    """It needs the OpenGL and ImGui contexts to be current."""

    def __init__(
        self, editor: Editor, surface: Surface, panes: Panes, renderer: Renderer | None = None
    ) -> None:
        super().__init__(editor, surface, renderer)
        self._panes = panes
        # ImGui sizes a panel in one frame, and shows it in the next.
        self._frames_to_panels = 2 if renderer else 0

    @property
    def awaits_panels(self) -> bool:
        return self._frames_to_panels > 0

    @property
    def is_waiting(self) -> bool:
        return self._panes.awaits_native_dialog

    def begin_frame(self) -> bool:
        if not super().begin_frame():
            return False
        self._surface.new_frame()
        context.begin_frame()
        return True

    def handle_gizmo(self) -> None:
        self._panes.update_gizmo()

    def draw_panels(self) -> None:
        self._panes.draw_panels(self._upload)

    def draw_overlay(self) -> None:
        self._panes.draw_overlay(self.screen)

    def end_frame(self) -> bool:
        context.paint()
        self._surface.present(f"{title_of(self._editor)}{' *' * self._editor.document.unsaved} - pickview")
        was_early, self._frames_to_panels = self.awaits_panels, max(self._frames_to_panels - 1, 0)
        ended, self._upload_ended = self._upload_ended, False
        return was_early or ended or self._panes.is_unfinished or context.has_queued_input()

    def capture(self) -> Callable[[Path], None]:
        context.paint()
        return super().capture()

    def _fit(self, screen: Screen) -> None:
        super()._fit(screen)
        apply_theme(screen.interface_scale)
