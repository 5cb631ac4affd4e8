import numpy as np
import pytest

from viewer.app.offscreen import offscreen
from viewer.drawing.materials.mipmaps import mipmaps


@pytest.mark.parametrize(("srgb", "stored"), [(True, 0x8C43), (False, 0x8058)])
def test_mipmaps_are_the_drivers_own(srgb, stored):
    pixels = np.random.default_rng(0).integers(0, 256, (512, 256, 4), np.uint8)
    with offscreen((8, 8)) as screen:
        texture = screen.ctx.texture((256, 512), 4, pixels, internal_format=stored)
        texture.build_mipmaps()
        for level, ours in enumerate(mipmaps(pixels, srgb), 1):
            theirs = np.frombuffer(texture.read(level), np.uint8).reshape(ours.shape)
            assert np.abs(ours.astype(int) - theirs).max() <= 3
    assert ours.shape == (1, 1, 4)


@pytest.mark.parametrize("srgb", [True, False])
def test_every_even_colour_stays_as_it_is_at_any_size(srgb):
    for value in range(256):
        levels = list(mipmaps(np.full((5, 11, 4), value, np.uint8), srgb))
        assert [each.shape[:2] for each in levels] == [(2, 5), (1, 2), (1, 1)]
        assert all((each == value).all() for each in levels)


def test_black_and_white_average_in_linear_light_and_alpha_as_it_is():
    (mean,) = mipmaps(np.array([[[0] * 4, [255] * 4]], np.uint8), True)
    assert mean.tolist() == [[[188, 188, 188, 128]]]
