import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np

import viewer
from viewer.kernels.compiling import inlined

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
    for name in ("compiling.py", "numba_patches.py"):
        shutil.copy(Path(viewer.__file__).parent / "kernels" / name, kernels)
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


def test_an_inlined_function_is_compiled_once_for_all_constants():
    @inlined
    def doubled(number):
        return 2 * number

    assert numba.njit(lambda: doubled(1) + doubled(2) + doubled(3))() == 12
    assert len(doubled.overloads) == 1


def test_an_inlined_function_counts_no_references():
    @inlined
    def first(values):
        return values[0]

    assert numba.njit(lambda values: first(values))(np.array([7])) == 7
    assert not any(overload.target_context.enable_nrt for overload in first.overloads.values())


def test_only_the_patches_reach_into_numba():
    root = Path(viewer.__file__).parent
    private = re.compile(r"numba\.core(?! import cgutils)|\._cache\b|_nrt|get_call_template")
    assert [path.name for path in root.rglob("*.py") if private.search(path.read_text("utf-8"))] == [
        "numba_patches.py"
    ]
