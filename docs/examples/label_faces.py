"""Label a mesh's faces: python label_faces.py model.stl

Select faces with a click, the brush (D) or the lasso (L), and press F2, F3 or F4 to label them.
Each change is written to model.labels.csv, in the file's own face numbers.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

import viewer

model = Path(sys.argv[1])
table = model.with_suffix(".labels.csv")
scene = viewer.load(model)
part = next(each for each in scene if each.shape)
faces = part.shape.face_numbers
labels = np.zeros(len(faces), int)
if table.exists():
    labels = np.loadtxt(table, int, delimiter=",", skiprows=1, usecols=1, ndmin=1)


def show_labels():
    part.shape = part.shape.with_data(face_data={"label": labels})
    scene.color_by("label")


def label_selection(label):
    labels[np.isin(faces, window.selection.faces)] = label
    np.savetxt(table, np.column_stack([faces, labels]), "%d", ",", header="face,label", comments="")
    show_labels()
    window.select(part, faces=[])


show_labels()
with viewer.Window(scene) as window:
    window.select(part, faces=[])  # From now on, a click selects a face.
    for label in (1, 2, 3):
        window.bind(f"F{label + 1}", partial(label_selection, label))
        window.add_button(f"Label {label} (F{label + 1})", partial(label_selection, label))
    window.run()
