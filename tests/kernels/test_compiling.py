import os
import shutil
import subprocess
import sys
from pathlib import Path

import viewer

CALLEE = """
from viewer.kernels.compiling import inlined
@inlined
def number():
    return {}
"""
CALLER = """
from viewer.kernels.callee import number
from viewer.kernels.compiling import compiled
@compiled
def answer():
    return number()
"""
ASK = "from viewer.kernels.caller import answer; print(answer(), len(answer.stats.cache_hits))"


def test_the_cache_needs_no_writable_package_and_notices_an_edited_callee(tmp_path):
    kernels = tmp_path / "viewer" / "kernels"
    kernels.mkdir(parents=True)
    (kernels.parent / "__init__.py").touch()
    shutil.copy(Path(viewer.__file__).parent / "kernels" / "compiling.py", kernels)
    (kernels / "__pycache__").touch()  # No folder can be made here, even by root.
    (kernels / "caller.py").write_text(CALLER)
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}

    def ask(number):
        (kernels / "callee.py").write_text(CALLEE.format(number))
        return subprocess.check_output(
            [sys.executable, "-c", ASK], cwd=tmp_path, env=environment, text=True
        ).split()

    assert [ask(1), ask(1), ask(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
