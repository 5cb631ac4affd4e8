import sys

import pytest

from viewer import progress
from viewer.formats.common import extras

fcntl = pytest.importorskip("fcntl")


def test_a_reader_that_is_being_installed_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "INSTALLING", tmp_path / ".installing")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    with pytest.raises(ValueError, match="STEP needs the optional reader late_reader"):
        extras.require("late_reader", "STEP")
    stages = []

    def finish_installing(stage, fraction):
        stages.append(stage)
        (tmp_path / "late_reader.py").touch()
        installer.close()

    with extras.INSTALLING.open("w") as installer:
        fcntl.flock(installer, fcntl.LOCK_EX)
        heard = progress.listener.set(finish_installing)
        try:
            extras.require("late_reader", "STEP")
        finally:
            progress.listener.reset(heard)
    assert stages == ["Installing the reader of STEP"]
