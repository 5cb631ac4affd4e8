import math
import pickle

import numpy as np
import pytest
from cmap import Colormap

import viewer
from viewer.geometry.transforms import translation
from viewer.scene.fields.colormaps import NAN_COLOR, OFFERED, label_table, map_table
from viewer.scene.fields.suggestion import likely_coloring

RANDOM = np.random.default_rng(0)


def cloud_with(colors=None, **data):
    scene, count = viewer.Scene(), len(next(iter(data.values())))
    scene.add(viewer.Mesh(np.random.default_rng(1).random((count, 3)), colors=colors, vertex_data=data))
    return scene


def legend_of(values, name="field", **settings):
    (scene := cloud_with(**{name: values})).color_by(name, **settings)
    return scene.legend


def strip(**data):
    """Four unit squares along x, of two triangles each."""
    corners = [(x, y, 0) for x in range(5) for y in (0, 1)]
    return viewer.Mesh(corners, [[2 * x, 2 * x + 2, 2 * x + 3, 2 * x + 1] for x in range(4)], **data)


@pytest.mark.parametrize("count", [21, 1000, 200_000])
@pytest.mark.parametrize("outlier", [1e30, -9999, math.inf, math.nan])
def test_default_limits_survive_an_outlier(count, outlier):
    low, high = legend_of(np.append(np.linspace(10, 20, count), outlier)).limits
    assert (low, high) == pytest.approx((10, 20), abs=0.01)


def test_without_outliers_the_limits_are_the_extremes():
    values = RANDOM.normal(50, 3, 300_000)
    assert legend_of(values).limits == (values.min(), values.max())


@pytest.mark.parametrize(
    ("name", "values", "colormap"),
    [
        ("deviation", [-0.2, 0.0, 0.5], "coolwarm"),
        ("height", [-0.01, 3.0, 9.5], "viridis"),
        ("returns", [1, 2, 1], "labels"),
        ("intensity", np.arange(500, dtype=np.uint16), "viridis"),
        ("scalar_Label", np.arange(200.0), "labels"),
        ("label", [0.5, 1.0, 2.0], "viridis"),
        ("wet", np.array([True, False, True]), "labels"),
    ],
)
def test_the_map_suits_the_values(name, values, colormap):
    assert legend_of(values, name).colormap == colormap


def test_colours_are_the_librarys_and_signed_values_have_zero_in_the_middle():
    legend = legend_of(np.linspace(-1, 4, 50))
    expected = Colormap("matplotlib:coolwarm")(np.array([0, 0.3, 0.5, 1, 1]))[:, :3] * 255
    assert legend.limits == (-4, 4)
    assert legend.colors_of([-9, -1.6, 0, 4, math.inf]) == pytest.approx(expected, abs=0.51)
    assert tuple(legend.colors_of(math.nan)) == NAN_COLOR


def test_a_log_scale_spaces_decades_evenly_and_ignores_zeros():
    legend = legend_of([0.0, 1.0, 10.0, 100.0], log=True)
    assert legend.fractions([1, 10, 100]) == pytest.approx([0, 0.5, 1])
    assert (legend.colors_of([0, -5]) == legend.table[0]).all()


def test_labels_and_nan_have_distinct_colours():
    assert [len(np.unique(label_table(count), axis=0)) for count in (3, 10, 11, 150)] == [3, 10, 11, 150]
    for table in (*map(map_table, OFFERED), label_table(10), label_table(999)):
        assert np.abs(table - np.array(NAN_COLOR)).sum(axis=1).min() > 90


def test_times_keep_their_differences_in_float32():
    (scene := cloud_with(time=4e8 + np.arange(100) / 1000)).color_by("time")
    low, high = scene.legend.drawn_limits
    drawn = scene.legend.drawn_values(scene[0].shape).values
    assert (drawn - low) / (high - low) == pytest.approx(np.arange(100) / 99, abs=1e-5)


@pytest.mark.parametrize("values", [[7.0, 7.0], [0.0, 0.0], [math.nan, math.nan], [-1e308, 1e308]])
@pytest.mark.parametrize("log", [False, True])
def test_any_values_give_usable_limits(values, log):
    legend = legend_of(values, log=log)
    assert legend.limits[0] < legend.limits[1] and legend.colors_of(values).shape == (2, 3)


def test_vectors_components_and_coordinates():
    scene = cloud_with(Velocity=[[3.0, 4, 0], [0, 0, 1]])
    for text, title, extremes in [
        ("velocity", "|Velocity|", (1, 5)),
        ("Velocity[1]", "Velocity[1]", (0, 4)),
        ("velocity.Z", "Velocity[2]", (0, 1)),
    ]:
        scene.color_by(text)
        assert (scene.legend.title, scene.legend.limits) == (title, extremes)
    scene.color_by("z")
    before = scene.legend.limits
    scene[0].transform = translation((0, 0, 100))
    assert scene.legend.limits == pytest.approx(np.add(before, 100))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"field": "haet"}, "choose from heat, x, y, z"),
        ({"field": "heat[1]"}, "no component 1"),
        ({"field": "heat", "colormap": "rainbow unicorn"}, "no colour map"),
        ({"field": "heat", "limits": (2, 1)}, "lower one first"),
        ({"field": "heat", "limits": (0, 1), "log": True}, "above 0"),
    ],
)
def test_a_wrong_colouring_is_refused_and_changes_nothing(arguments, message):
    scene = cloud_with(heat=[1.0, 2.0])
    with pytest.raises(ValueError, match=message):
        scene.color_by(**arguments)
    assert scene.coloring is None


def test_the_legend_follows_new_data_and_pickles():
    (scene := cloud_with(heat=[1.0, 2.0])).color_by("heat")
    assert scene.legend is scene.legend
    scene[0].shape = scene[0].shape.with_data(vertex_data={"heat": [5.0, 6.0]})
    assert scene.legend.limits == pickle.loads(pickle.dumps(scene)).legend.limits == (5, 6)
    scene.remove(0)
    assert scene.legend is None


def test_the_likely_field_is_a_result_that_varies():
    data = {"flags": [0, 1], "temperature": [3.0, 3.0], "other": [1.0, 2.0], "Stress": [1.0, 9.0]}
    assert likely_coloring(cloud_with(**data)).field == "Stress"
    assert likely_coloring(cloud_with(np.eye(3)[:2], **data)) is None
    assert likely_coloring(cloud_with(flags=[0, 1])) is None


def test_hidden_ranges_and_masks_unite():
    scene, xs = viewer.Scene(), np.repeat(np.arange(5), 2)
    scene.add(strip(vertex_data={"heat": xs * 1.0, "zone": xs * 10}, face_data={"label": [7, 8, 7, 9]}))

    def hidden_squares():
        mask = scene.hidden_elements(0)
        return [] if mask is None else np.flatnonzero(mask.reshape(4, 2).all(axis=1)).tolist()

    for field, values, squares in [
        ("heat", (1.2, 1.4), [1]),
        ("zone", (12, 14), []),
        ("zone", (10, 10), [0, 1]),
        ("x", (3.5, math.inf), [3]),
        ("label", (7, 7), [0, 2]),
    ]:
        scene.color_by(field, hidden=[values])
        assert hidden_squares() == squares
    scene.set_hidden_elements(0, np.arange(8) >= 6)
    assert hidden_squares() == [0, 2, 3] and scene.hidden_elements(0) is scene.hidden_elements(0)
    scene.color_by(None)
    scene[0].shape = scene[0].shape.with_vertices(scene[0].shape.vertices + 1)
    assert hidden_squares() == [3]
    scene[0].shape = viewer.Mesh(np.eye(3), [[0, 1, 2]])
    assert hidden_squares() == [] == scene.partly_hidden.tolist()
