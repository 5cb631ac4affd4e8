import pytest

from tests.editor.replay import User, crates, sheet_text


@pytest.fixture
def user():
    return User(crates())


@pytest.fixture
def sheet(tmp_path):
    path = tmp_path / "sheet.obj"
    path.write_text(sheet_text())
    return path
