"""The joints under a click, and the one whose weights are on display."""

from viewer.editor.overlay.readout import Row
from viewer.editor.overlay.shapes import Markers, OverlayShape
from viewer.picking.hits.hit import Hit
from viewer.scene.scene import Scene
from viewer.scene.shapes.deformer import WEIGHT_FIELD


def joint_rows(_: Scene, hit: Hit) -> list[Row]:
    pairs = zip(hit.joints or (), hit.weights or (), strict=True)
    return [("" if row else "Joints", f"{weight:.3f} {name}") for row, (name, weight) in enumerate(pairs)]


def shown_joint(scene: Scene) -> str | None:
    """The name of the joint whose weights colour the scene."""
    field = scene.coloring.field if scene.coloring else ""
    return field.removeprefix(WEIGHT_FIELD) if field.startswith(WEIGHT_FIELD) else None


def joint_shapes(scene: Scene) -> list[OverlayShape]:
    """Where that joint is, and the selected ones: they have no surface to highlight."""
    if not scene.rigs:
        return []
    name, selected = shown_joint(scene), scene.selection.objects
    joints = {joint for each in scene.skins.values() for key, joint in each.items() if key == name}
    joints.update(filter(scene.joints.__contains__, selected.tolist()) if len(selected) == 1 else ())
    numbers = sorted(joints)
    labels = [scene.names[number] for number in numbers]
    return [Markers(scene.world_from_object[numbers, :3, 3], "section", "diamond", labels)] if numbers else []
