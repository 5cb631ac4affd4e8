import numpy as np
import pytest

from viewer import LoadError
from viewer.formats.tables.rays import read_rays

RAYS = [[0.25, -1.5, 1000, 0, 1e-3, -1], [1, 2, 3, 0.5, 0, 0]]
CLEAN = "ox,oy,oz,dx,dy,dz\n0.25,-1.5,1000,0,1e-3,-1\n1,2,3,0.5,0,0\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def rays_in(path):
    return np.concatenate([np.empty((0, 6)), *(block for block, _ in read_rays(path))])


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.partition("\n")[2].encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.partition("\n")[2].encode("utf-8-sig"),
        ("# " + CLEAN.replace(",", "  ")).encode(),
        ("Strahlen für Teil 3;;;;;\n;;;;;\n" + GERMAN.replace("\n1;", "\n;;;;;\n1;")).encode("cp1252"),
        ("sep=;\n" + GERMAN.partition("\n")[2]).encode(),
        b'"DZ",Name,dy,dx,OZ (mm),oy,ox\n-1,"a, b",.001,0,1000,-1.5,+0.25\n0,,0,0.5,3,2,1',
        b'"0,25","-1,5",1000,0,"0,001",-1\n1,2,3,"0,5",0,0\n',
    ],
)
def test_a_spreadsheets_forms_read_like_a_clean_file(tmp_path, data):
    (tmp_path / "rays.csv").write_bytes(data)
    assert rays_in(tmp_path / "rays.csv").tolist() == RAYS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "1,2,3,4,5\n", "line 4: dz is empty"),
        (CLEAN + "1,2,3,4,5,6,7\n1,2,3,4,5\n", "line 4: the row has 7 cells"),
        (CLEAN + "1,2,3,4,5,6],[1,2,3,4,5,6\n", "line 4"),
        (CLEAN + "1,2,nan,4,5,6\n", 'line 4: in oz, "nan" is not a number'),
        (CLEAN + "1,2,3,0,0,0\n", "ray 2.*zero"),
        ("1,2,3,4,x,6\n1,2,3,4,5,6\n", "line 1: the row does not hold"),
        ("#DIV/0!,2,3,4,5,6\n1,2,3,4,5,6\n", "line 1: the row does not hold"),
        ("a,b,c,d,e,f\n1,2,3,4,5,6\n", "line 1: .*header.*ox, oy"),
        (GERMAN + "1.234;0;0;1;1;1\n", "line 4: .*may mean"),
        ("1,2,3\n", "no header that names ox"),
    ],
)
def test_a_fault_names_its_line(tmp_path, text, words):
    (tmp_path / "rays.csv").write_text(text)
    with pytest.raises(LoadError, match=rf"rays\.csv.*{words}"):
        rays_in(tmp_path / "rays.csv")


def test_a_long_file_keeps_every_digit_and_its_line_numbers(tmp_path):
    rays, path = np.random.default_rng(0).normal(size=(40_000, 6)), tmp_path / "rays.csv"
    np.savetxt(path, rays, delimiter=",", newline="\r\n")
    assert len(list(read_rays(path))) > 1 and np.array_equal(rays_in(path), rays)
    path.write_bytes(path.read_bytes() + b"oops\n")
    with pytest.raises(LoadError, match="line 40001"):
        rays_in(path)


@pytest.mark.parametrize(
    "form", [np.float32, np.asfortranarray, lambda a: a.reshape(-1, 2, 3), lambda a: a.reshape(70, -1, 6)]
)
def test_arrays_of_any_usual_form(tmp_path, form):
    rays = np.random.default_rng(0).normal(size=(70_000, 6)).astype(np.float32).astype(np.float64)
    np.save(tmp_path / "rays.npy", form(rays))
    assert np.array_equal(rays_in(tmp_path / "rays.npy"), rays)


def test_a_wrong_or_short_array_is_refused(tmp_path):
    path = tmp_path / "rays.npy"
    for array, words in ((np.ones((4, 3)), r"shape \(4, 3\)"), (np.full((1, 6), None), "file of numbers")):
        np.save(path, array)
        with pytest.raises(LoadError, match=words):
            rays_in(path)
    np.save(path, np.ones((9, 6)))
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(LoadError, match="not a whole"):
        rays_in(path)
