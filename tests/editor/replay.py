"""Gestures, replayed against a controller with no window."""

import numpy as np

import viewer
from viewer.editor.commands import actions, dispatch
from viewer.editor.controller import Controller
from viewer.editor.editor import Editor
from viewer.editor.files import opening
from viewer.editor.input.gestures import NO_MODIFIERS, Modifiers
from viewer.editor.scripting.live_view import LiveView
from viewer.editor.state.document import Document
from viewer.geometry.transforms import translation
from viewer.scene.shapes.primitives import box

SIZE = (800, 600)
FACE_ON = viewer.Camera((0, 0, 10), (0, 0, 0), ortho_height=6)
"""100 pixels to the unit."""
SHIFT, CONTROL = Modifiers(shift=True), Modifiers(control=True)


def crates():
    scene = viewer.Scene()
    scene.add(box((2, 2, 2)), "front")
    scene.add(box((1, 1, 1)), "back", translation((0, 0, -3)))
    scene.add(box((1, 1, 1)), "side", translation((3, 0, 0)))
    return scene


def sheet_text(z=0, faces="f 1 2 3\nf 1 3 4\n"):
    return f"v -2 -2 {z}\nv 2 -2 {z}\nv 2 2 {z}\nv -2 2 {z}\n{faces}"


class User:
    def __init__(self, scene=None, camera=FACE_ON):
        self.picks, self.copied, self._clock = [], [], 0.0
        self.editor = Editor(SIZE)
        self.controller = Controller(self.editor)
        self.view = LiveView(self.controller)
        self.view.on_pick(self.picks.append)
        self.editor.host.clipboard = self.copied.append
        if scene is not None:
            opening.show_document(self.editor, Document(scene), lambda *_: camera)
            self.wait()

    @classmethod
    def opening(cls, *paths):
        user = cls()
        opening.start_opening(user.editor, paths, lambda *_: FACE_ON)
        user.wait()
        return user

    @property
    def scene(self):
        return self.editor.scene

    @property
    def selected(self):
        return [self.scene.names[number] for number in self.editor.scene.selection.objects]

    @property
    def problems(self):
        return [message.text for message in self.editor.prompts.messages if message.is_problem]

    @property
    def note(self):
        return self.editor.prompts.messages[-1].text

    @property
    def landmarks(self):
        tool = self.editor.tools.landmark
        return dict(
            zip((each.name for each in tool.landmarks), map(tuple, tool.positions().tolist()), strict=True)
        )

    @property
    def readings(self):
        self.editor.tools.measure.readings()  # Asking starts the slow ones.
        self.wait()
        return self.editor.tools.measure.readings()

    def wait(self):
        while True:
            self.controller.step(self._clock)
            if not self.editor.jobs.running:
                return
            assert self.editor.jobs.running[0].ended.wait(300)

    def pixel_of(self, *point):
        return tuple(np.floor(self.editor.viewport.camera.project(point, SIZE)[0] + 0.5).astype(int).tolist())

    def click(self, pixel, modifiers=NO_MODIFIERS):
        self.editor.pointer.press(pixel, "left", modifiers)
        self.editor.pointer.release()
        self.wait()

    def drag(self, *path, button="left", modifiers=NO_MODIFIERS, release=True):
        self.editor.pointer.press(path[0], button, modifiers)
        for pixel in path[1:]:
            self.editor.pointer.move(pixel)
            self.controller.step(self._clock)
        if release:
            self.editor.pointer.release(button)
        self.wait()

    def keys(self, *chords):
        for chord in chords:
            dispatch.press_key(self.editor, chord)
            self.wait()

    def choose(self, label):
        (action,) = (each for each in actions.ACTIONS.values() if label in (each.id, each.label))
        dispatch.perform(self.editor, action)
        self.wait()

    def choose_file(self, path):
        self.editor.prompts.choose_files([path])
        self.wait()

    def answer(self, choice):
        self.editor.prompts.answer(choice)
        self.wait()

    def let_time_pass(self, looks=2):
        for _ in range(looks):
            self._clock += 10
            self.wait()
