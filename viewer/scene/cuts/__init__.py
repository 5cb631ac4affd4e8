"""The caps and outlines that section planes leave, for drawing and picking alike."""

from weakref import WeakKeyDictionary

from viewer.scene.cuts.cut import Cut as Cut
from viewer.scene.cuts.cutting import cut_by
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.shapes.primitives import box

_known = WeakKeyDictionary[Scene, tuple[int, dict[int, Cut]]]()


def cut_of(scene: Scene, index: int = 0) -> Cut:
    """The cut by `scene.sections[index]`, capped or not. It is the same object until the scene changes."""
    with scene.lock:
        if not -len(scene.sections) <= index < len(scene.sections):
            raise IndexError(f"there is no section {index}: the scene has {len(scene.sections)}")
        index %= len(scene.sections)
        revision, cuts = _known.get(scene, (-1, {}))
        if revision != scene.journal.revision:
            _known[scene] = _, cuts = scene.journal.revision, {}
        if index not in cuts:
            cuts[index] = cut_by(scene, index)
        return cuts[index]


def prepare_cuts() -> None:
    """Compile or load now what the first section would wait for."""
    scene = Scene()
    scene.add(box())
    scene.sections = [Section((0, 0, 0), (0, 0, 1))]
    cut_by(scene, 0)


def caps_of(scene: Scene) -> tuple[Cut, ...]:
    """The cuts of the sections that have `cap` set."""
    with scene.lock:
        return tuple(cut_of(scene, index) for index, section in enumerate(scene.sections) if section.cap)
