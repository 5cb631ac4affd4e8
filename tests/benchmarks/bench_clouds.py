"""Opening a survey: it may take half as long again as laspy's reading, plus the time of a PLY as large."""

import tempfile
from pathlib import Path

import laspy
import numpy as np

import viewer
from tests.benchmarks.harness import OURS, Row, best_seconds
from tests.benchmarks.model_files import write_ply

POINTS = 10_000_000


def flown_survey(count):
    """Scan lines over hills, with the fields that an airborne scanner fills."""
    header = laspy.LasHeader(point_format=7)
    header.scales, header.offsets = [0.001] * 3, [637_000, 5_648_000, 0]
    data, rng = laspy.LasData(header), np.random.default_rng(0)
    y, x = np.divmod(np.arange(count), 3000)
    data.X, data.Y = (300 * each + rng.integers(0, 60, count) for each in (x, y))
    data.Z = 20_000 * np.sin(x / 300) * np.cos(y / 400) + rng.integers(0, 40, count)
    data.intensity, data.classification = rng.integers(0, 4096, count), 2 + x // 700
    data.return_number = data.number_of_returns = np.ones(count, np.uint8)
    data.gps_time = np.arange(count) / 2**17
    data.red = data.green = data.blue = (x + y) % 256 * 257
    return data


def laz(options):
    """Ten million LAZ points into a scene."""
    with tempfile.TemporaryDirectory() as folder:
        packed, plain = Path(folder, "survey.laz"), Path(folder, "survey.ply")
        data = flown_survey(POINTS)
        data.write(packed)
        write_ply(plain, data.xyz, np.empty((0, 3)))
        del data
        calls = {
            OURS: lambda: viewer.load(packed),
            "laspy": lambda: laspy.read(packed),
            "PLY": lambda: viewer.load(plain),
        }
        seconds = best_seconds(calls, repeats=2)
    seconds["1.5 x laspy + PLY"] = 1.5 * seconds["laspy"] + seconds.pop("PLY")
    yield Row("Open 10M points.laz", "s", seconds)


BENCHMARKS = {"laz": laz}
