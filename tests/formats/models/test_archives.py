import gzip
import io
import tarfile
import zipfile

import pytest
from PIL import Image

from tests.formats.models.plain_models import TRIANGLE, load, refusal
from tests.formats.mutation import assert_survives_mutation
from viewer.formats.common import limits

OBJ = f"mtllib lib.mtl\n{TRIANGLE}vt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n"
MTL = "newmtl wood\nmap_Kd wood.png\n"
PLAIN = f"{TRIANGLE}f 1 2 3\n"
DAE = """<COLLADA><library_visual_scenes><visual_scene id="s"><node name="{}"/></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def picture():
    Image.new("RGB", (1, 1), "red").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("a.ZIP", zipped), ("a.tar.gz", tarred)])
def test_a_model_finds_its_texture(tmp_path, name, pack):
    files = {"__MACOSX/._a.obj": "?", "d\\stühl.obj": OBJ, "d/lib.mtl": MTL, "d/wood.png": picture()}
    scene = load(tmp_path, name, pack(files))
    assert scene.shapes[0].materials[0].texture.pixels.tolist() == [[[255, 0, 0, 255]]]
    assert list(scene.names) == ["stühl"] and scene.files == [tmp_path / name] and not scene.notices


def test_an_archive_within_an_archive(tmp_path):
    files = {"source/a.zip": zipped({"a.obj": OBJ, "lib.mtl": MTL}), "source/textures/wood.png": picture()}
    assert load(tmp_path, "a.zip", zipped(files)).shapes[0].materials[0].texture


def test_a_gzipped_model_finds_the_files_beside_it(tmp_path):
    (tmp_path / "lib.mtl").write_text("newmtl wood\nKd 1 0 0\n")
    scene = load(tmp_path, "a.obj.gz", gzip.compress(OBJ.encode()))
    assert scene.shapes[0].materials[0].color == (1, 0, 0, 1) and list(scene.names) == ["a"]
    assert scene.files == [tmp_path / "a.obj.gz", tmp_path / "lib.mtl"]


def test_other_models_are_named(tmp_path):
    scene = load(tmp_path, "lid.zip", zipped({"box.obj": PLAIN * 2, "lid.obj": PLAIN}))
    assert list(scene.names) == ["lid"] and "box.obj" in scene.notices[0]


def test_a_manifest_names_the_model(tmp_path):
    files = {"a.dae": DAE.format("other"), "b c.dae": DAE.format("main")}
    files["manifest.xml"] = "<dae_root>./b%20c.dae#s</dae_root>"
    assert list(load(tmp_path, "a.zae", zipped(files)).names) == ["main"]


def test_nothing_is_written_outside(tmp_path):
    scene = load(
        tmp_path, "a.zip", zipped({"../" * 9 + f"{tmp_path}/b.obj": PLAIN, f"{tmp_path}/c.txt": "?"})
    )
    assert list(scene.names) == ["b"] and list(tmp_path.iterdir()) == [tmp_path / "a.zip"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zipped({"a.obj": PLAIN})[:-30], "cut short"),
        ("a.obj.gz", gzip.compress(PLAIN.encode())[:-9], "cut short"),
        ("a.zip", zipped({"notes.txt": "?"}), "only notes.txt"),
        ("a.zip", zipped({"d/b.obj": TRIANGLE + "f 1 2 9"}), "b.obj, line 4"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"a.obj": PLAIN})})}), "no model"),
    ],
    ids=range(5),
)
def test_broken_archives_are_refused(tmp_path, name, content, cause):
    assert cause in refusal(tmp_path, name, content).cause


def test_the_limit_on_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    large = PLAIN * 100
    packed = {"a.zip": zipped({"a.obj": large}), "a.tgz": tarred({"a.obj": large})}
    for name, content in (packed | {"a.obj.gz": gzip.compress(large.encode())}).items():
        assert "limit" in refusal(tmp_path, name, content).cause


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped({"a.obj": PLAIN, "b.txt": "?"})),
        ("b.zip", zipped({"a.obj": PLAIN}, zipfile.ZIP_LZMA)),
        ("a.tgz", tarred({"a.obj": PLAIN})),
        ("a.obj.gz", gzip.compress(PLAIN.encode())),
    ],
    ids=range(4),
)
def test_a_mutated_archive_opens_or_is_refused(tmp_path, name, content):
    assert_survives_mutation(tmp_path / name, content)
