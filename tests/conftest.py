import pytest


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """No test sees the user's recent files or unsaved work."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("PICKVIEW_STATE", str(folder))
    return folder
