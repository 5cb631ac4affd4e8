import pytest

import viewer


@pytest.mark.parametrize(
    ("name", "codec", "label"),
    [
        ("Größe der Öffnung", "cp1252", "windows-1252"),
        ("Верхняя челюсть", "cp1251", "windows-1251"),
        ("příruba ložiska", "cp1250", "windows-1250"),
        ("发动机的左侧支架和螺栓", "gbk", "gb18030"),
        ("部品のねじ", "shift_jis", "shift_jis"),
        ("ส่วนหัวของสกรู", "cp874", "windows-874"),
        ("příruba 支架", "utf-8", None),
        ("příruba 支架", "utf-16", None),
    ],
)
def test_names_are_read_in_their_encoding_and_a_guess_is_told(tmp_path, name, codec, label):
    (path := tmp_path / "part.obj").write_bytes(
        f"o {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".encode(codec)
    )
    (table := tmp_path / "points.csv").write_bytes(f"name,x,y,z\n{name},0,0,0\n".encode(codec))
    scene = viewer.load(path)
    assert scene.names == [name] == [each.name for each in viewer.load_landmarks(scene, table)]
    assert [label in notice for notice in scene.notices] == [True] * (2 if label else 0)
