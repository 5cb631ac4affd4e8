"""The caps of a scene's sections on the graphics card."""

from typing import NamedTuple

import numpy as np

from viewer.drawing.batching.batches import BatchSet
from viewer.drawing.batching.caps import CapGeometry, cap_geometry
from viewer.drawing.batching.submeshes import CLAY
from viewer.drawing.gpu.buffers import GeometryBuffers, SharedBuffers
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.geometry.arrays import Floats
from viewer.scene.scene import Scene


class SectionCap(NamedTuple):
    geometry: CapGeometry
    caps: GeometryBuffers
    outline: GeometryBuffers


class CapBuffers:
    def __init__(self, shared: SharedBuffers, scene: Scene, table: InstanceTable) -> None:
        self._shared, self._scene, self._table = shared, scene, table
        self._key: object = None
        self.sections: list[SectionCap] = []

    def update(self, batch_set: BatchSet) -> None:
        scene = self._scene
        if (key := (scene.journal.revision, batch_set)) == self._key:
            return
        self.release()
        self._key = key
        if not any(section.cap for section in scene.sections):
            return
        from viewer.scene.cuts import caps_of  # The first picture must not wait for it.

        tints, ranks = self._tints(batch_set), batch_set.coplanar_ranks(scene)
        for cut in caps_of(scene):
            if len(cut.outline):
                geometry = cap_geometry(cut, tints, ranks, scene.legend)
                buffers = [GeometryBuffers(self._shared, each) for each in (geometry.caps, geometry.outline)]
                self.sections.append(SectionCap(geometry, *buffers))
                for each in buffers:
                    if len(each.geometry):
                        list(each.upload())

    def release(self) -> None:
        while self.sections:
            section = self.sections.pop()
            section.caps.release()
            section.outline.release()
        self._key = None

    def _tints(self, batch_set: BatchSet) -> Floats:
        """Each object's own colour, or else that of the plain material that most of it has."""
        tints = np.full(len(batch_set.shapes), float(CLAY))
        is_plain = np.array([not batch.material_key.detailed for batch in batch_set.batches], bool)
        items = np.flatnonzero(is_plain[batch_set.batch_ids])
        items = items[np.argsort(batch_set.counts[batch_set.clusters[items]], kind="stable")]
        tints[batch_set.objects[items]] = batch_set.tints[batch_set.clusters[items]]
        own = self._table.rows[: len(tints), 3, 0]
        return np.where(own >= 0, own, tints)
