"""Damaged copies of a sound file: each must open or be refused, and nothing else."""

import os
import random
import re
import warnings

import viewer

# PICKVIEW_FUZZ=200 makes every mutation test that many times longer.
EFFORT = int(os.environ.get("PICKVIEW_FUZZ", "1"))

_NUMBERS = [b"0", b"-1", b"1", b"3", b"255", b"65536", b"2147483648", b"-2147483649", b"9" * 25]
_NUMBERS += [b"1e308", b"1e999", b"nan", b"-inf", b"0.5", b"", b"-", b"null"]
_BYTES = [
    b"\0",
    b"\xff",
    b"\x7f",
    b"\x80",
    b"\n",
    b"\r",
    b" ",
    b"/",
    b"\\",
    b"#",
    b",",
    b".",
    b'"',
    b"\xff" * 4,
]


def mutated(data, rng):
    """`data` with one to three faults."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([1, 1, 2, 4, 16])
        kind = rng.randrange(8)
        if kind == 0:
            data = data[:start]
        elif kind == 1:
            data = data[:start] + data[stop:]
        elif kind == 2:
            data = data[:start] + rng.randbytes(stop - start) + data[stop:]
        elif kind == 3:
            patch = rng.choice(_BYTES)
            data = data[:start] + patch + data[start + len(patch) * rng.randrange(2) :]
        elif kind == 4:
            lines = data.splitlines(keepends=True) or [b""]
            lines[rng.randrange(len(lines))] = rng.choice([b"", rng.choice(lines), rng.choice(lines) * 2])
            data = b"".join(lines)
        elif numbers := list(re.finditer(rb"-?\d+(\.\d+)?", data)):
            number = rng.choice(numbers)
            data = data[: number.start()] + rng.choice(_NUMBERS) + data[number.end() :]
    return data


def assert_survives_mutation(path, data, *, rounds=150, seed=0, wrap=bytes, opened=None):
    """Write mutations of `data` to `path` and load each.

    `wrap` packs the mutated bytes, say into an archive. `opened` is the file to load, if not `path`.
    """
    rng = random.Random(seed)
    for _ in range(rounds * EFFORT):
        damaged = mutated(data, rng)
        path.write_bytes(wrap(damaged))
        try:
            with warnings.catch_warnings(action="error"):
                scene = viewer.load(opened or path)
        except viewer.LoadError as error:
            assert (opened or path).name in str(error) and "\n" not in str(error)
        except Exception as error:
            raise AssertionError(f"{error!r} on {damaged[:2000]!r}") from error
        else:
            for shape in scene.shapes:
                _assert_safe_for_compiled_code(shape)


def _assert_safe_for_compiled_code(mesh):
    if not isinstance(mesh, viewer.Mesh):
        return
    assert mesh.vertex_numbers is None or len(mesh.vertex_numbers) == len(mesh.vertices)
    for kind in ("triangle", "line", "point"):
        rows, labels = mesh.elements(kind), mesh.labels(kind)
        assert ((rows >= 0) & (rows < len(mesh.vertices))).all()
        for column in (labels.faces, labels.materials, labels.primitives):
            assert column is None or len(column) == len(rows)
        if labels.materials is not None:
            assert ((labels.materials >= -1) & (labels.materials < len(mesh.materials))).all()
