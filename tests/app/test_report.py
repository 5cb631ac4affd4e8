import base64
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.editor.replay import User
from tests.formats.scene_file.files import cube, put_obj
from viewer.cli import main
from viewer.scene.annotations import Measurement

MARKUP = '<script>alert("x")</script> & </svg>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.rows, self.pictures, self.labels, self._open = set(), [], [], [], None
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, name, attributes):
        self.tags.add(name)
        if name == "image":
            data = base64.b64decode(dict(attributes)["href"].partition(",")[2])
            self.pictures.append(np.array(Image.open(io.BytesIO(data))))
            self.labels.append([])
        self.rows += [[]] if name == "tr" else []
        if name in ("td", "th", "text"):
            self._open = self.labels[-1] if name == "text" else self.rows[-1]
            self._open.append("")

    def handle_endtag(self, name):
        self._open = None if name in ("td", "th", "text") else self._open

    def handle_data(self, text):
        if self._open:
            self._open[-1] += text


@pytest.fixture
def model(tmp_path):
    """A cube of one inch, with a landmark on its front and one on its back, and the distance between them."""
    scene = viewer.load(path := put_obj(tmp_path / "cube.obj", cube("<b>", size=25.4), unit="mm"))
    front, back = (viewer.anchor_of(viewer.Picker(scene).cast((1, 2, 99 * z), (0, 0, -z))) for z in (1, -1))
    scene.landmarks = (
        viewer.Landmark(MARKUP, front),
        viewer.Landmark("back", back),
        viewer.Landmark("to do", None),
    )
    scene.measurements = (Measurement("distance", (front, back), MARKUP),)
    viewer.save_landmarks(scene, tmp_path / "cube.obj.landmarks.json")
    return path


def test_the_page_shows_every_mark_on_white_and_keeps_names_as_text(model, tmp_path):
    path = tmp_path / "r.html"
    assert main(["report", str(model), "-o", str(path), "--title", MARKUP]) == 0
    page = Page(path)
    assert "script" not in page.tags and str(tmp_path) not in path.read_text("utf-8")
    assert ["1", MARKUP, "1.0000", "2.0000", "12.7000", "<b>", ""] in page.rows and "X (mm)" in page.rows[2]
    assert (
        page.rows[1][1].startswith(MARKUP)
        and page.rows[1][2] == "25.4000 mm"
        and page.rows[-1][-1] == "Not placed"
    )
    assert [[label for label in labels if label.isdigit()] for labels in page.labels] == [["1"], ["2"]]
    for picture in page.pictures:
        assert (picture[:5] == 255).all() and picture[450, 800].max() < 250


def test_the_window_reports_in_the_readouts_unit(model, tmp_path):
    user = User.opening(model)
    user.editor.host.save_report, user.scene.readout_unit = viewer.save_report, "in"
    user.choose("Save a report…")
    user.choose_file(tmp_path / "r")
    assert user.note == "Saved r.html" and Page(tmp_path / "r.html").rows[1][2] == "1.00000 in"


def test_a_comparison_gives_its_figures_and_both_sides(tmp_path):
    scene, (_, vertices, triangles) = viewer.Scene(), cube("", size=10)
    reference = scene.add(viewer.Mesh(vertices, triangles), "reference")
    viewer.compare(
        scene.add(viewer.Mesh(vertices * (0.5, 0.5, 1.1), triangles), "scan"), reference, tolerance=1
    )
    viewer.save_report(scene, path := tmp_path / "r.html")
    figures = dict(zip(*Page(path).rows, strict=True))
    assert (figures["Mean"], figures["In tolerance"], len(Page(path).pictures)) == ("0.5000", "100.00%", 2)
    with pytest.raises(viewer.SaveError, match="html"):
        viewer.save_report(scene, tmp_path / "r.pdf")
