import csv
import json
import shlex

import numpy as np
import pytest
from PIL import Image

from tests.editor.replay import User
from tests.formats.models.gltf.surfaces import expected_texels, with_every_map
from viewer.cli import main


@pytest.fixture
def asset(tmp_path):
    gltf, images = with_every_map()
    return gltf.save(tmp_path / "asset.glb"), images


def test_the_copied_command_gives_the_texels_and_draws_the_channel(asset, tmp_path, capfd):
    user = User.opening(asset[0])
    user.choose("channel_roughness")
    user.click((430, 280))
    user.keys("Shift+C")
    words = shlex.split(user.copied[-1])[1:]
    assert not main(words)
    texels = json.loads(capfd.readouterr().out)["texels"]
    assert texels == user.editor.hit.texels

    view = words[words.index("--size") :]
    assert not main(["render", words[1], *view, "--background", "white", "-o", str(tmp_path / "a.png")])
    picture = np.asarray(Image.open(tmp_path / "a.png"))
    assert picture[280, 430] == pytest.approx([texels["roughness"]["rgba"][1]] * 3, abs=1)
    assert picture[0, 0].min() == 255


def test_a_batch_writes_the_texels_of_each_map(asset, tmp_path):
    (rays := tmp_path / "rays.csv").write_text("0.3,0.2,1,0,0,-1\n5,5,1,0,0,-1\n")
    image, column, row = expected_texels(0.3, 0.2)["normal"]
    for name in ("hits.csv", "hits.npz"):
        assert not main(
            ["cast", str(asset[0]), "--rays", str(rays), "--fields", "texels", "-o", str(tmp_path / name)]
        )
    first, missed = csv.DictReader((tmp_path / "hits.csv").read_text().splitlines())
    assert [first[f"normal.{part}"] for part in ("texture", "x", "y")] == [image, str(column), str(row)]
    assert not missed["normal.texture"]
    stored = np.load(tmp_path / "hits.npz")["texels.normal.rgba"]
    assert stored.tolist() == [asset[1][image][row, column].tolist(), [-1] * 4]
