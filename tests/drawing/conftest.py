import pytest

from tests.drawing.pictures import SIZE, Easel
from viewer.app.offscreen import offscreen
from viewer.drawing.gpu import programs, uploader
from viewer.drawing.renderer import Renderer


@pytest.fixture(autouse=True)
def budgets_of_a_software_renderer(monkeypatch):
    """So that the same scenes count as large on any machine."""
    monkeypatch.setattr(programs, "_SOFTWARE", ("",))
    monkeypatch.setattr(uploader, "_LOD_WAIT_SECONDS", 60)


@pytest.fixture
def easel():
    with offscreen(SIZE) as screen:
        renderer = Renderer(screen.ctx)
        yield Easel(screen, renderer)
        renderer.release()
