import pytest

from tests.drawing.pictures import SIZE, Easel
from viewer.app.offscreen import offscreen
from viewer.drawing.renderer import Renderer


@pytest.fixture
def easel():
    with offscreen(SIZE) as screen:
        renderer = Renderer(screen.ctx)
        yield Easel(screen, renderer)
        renderer.release()
