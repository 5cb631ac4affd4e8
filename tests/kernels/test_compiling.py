import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name
from subprocess import PIPE

import numba
import numpy as np

import viewer
from tests.picking.test_single_level_bvh import hurried, is_single_level, tangle
from viewer.cli import main
from viewer.kernels.compiling import inlined
from viewer.kernels.first_run import AFTER_THE_BUILD, FOR_MANY_RAYS, compile_for_integers
from viewer.resources import DEMO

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
ASK_WITHOUT_WAITING = f"""
import time
from viewer.kernels import first_run
first_run.core_count = lambda: 2
names = ("viewer.kernels.caller:answer",)
print(first_run.is_compiling_apart(names))
while first_run.is_compiling_apart(names):
    time.sleep(0.05)
{ASK}
"""


def read_only_package(folder):
    kernels, source = folder / "viewer" / "kernels", Path(viewer.__file__).parent
    kernels.mkdir(parents=True)
    for path in [*source.glob("*.py"), *source.glob("kernels/*.py")]:
        shutil.copy(path, kernels.parent / path.relative_to(source))
    (kernels / "__pycache__").touch()  # No folder can be made here, even by root.
    (kernels / "caller.py").write_text(CALLER)
    return kernels


def asking(folder, program=ASK):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    return subprocess.Popen(
        [sys.executable, "-c", program], cwd=folder, env=environment, text=True, stdout=PIPE, stderr=PIPE
    )


def test_the_cache_needs_no_writable_package_and_notices_an_edited_callee(tmp_path):
    kernels = read_only_package(tmp_path)

    def ask(number):
        (kernels / "callee.py").write_text(CALLEE.format(number))
        output, errors = asking(tmp_path).communicate()
        return *output.split(), "compiling for this machine" in errors

    assert [ask(1), ask(1), ask(2)] == [("1", "0", True), ("1", "1", False), ("2", "0", True)]


def test_processes_that_start_together_compile_a_kernel_once(tmp_path):
    (read_only_package(tmp_path) / "callee.py").write_text(CALLEE.format(5))
    processes = [asking(tmp_path) for _ in range(3)]
    assert sorted(process.communicate()[0] for process in processes) == ["5 0\n", "5 1\n", "5 1\n"]


def test_a_kernel_that_can_wait_is_compiled_by_another_process(tmp_path):
    (read_only_package(tmp_path) / "callee.py").write_text(CALLEE.format(5))
    output, errors = asking(tmp_path, ASK_WITHOUT_WAITING).communicate()
    assert (output, errors) == ("True\n5 1\n", "")
    assert asking(tmp_path, ASK_WITHOUT_WAITING).communicate()[0] == "False\n5 1\n"


def test_what_is_compiled_ahead_is_what_a_pick_a_map_and_many_rays_call():
    scene = viewer.load(DEMO)
    picker, camera = viewer.Picker(scene), scene.opening_camera((64, 64))
    picker.pick(camera, (32, 32), (64, 64))
    picker.pick_many(camera, (64, 64))
    heavily_used = hurried(tangle(np.random.default_rng(0)))
    assert is_single_level(heavily_used)
    for kernel in map(resolve_name, AFTER_THE_BUILD + FOR_MANY_RAYS):
        (called,) = kernel.signatures
        compile_for_integers(kernel)
        assert kernel.signatures == [called]


def test_the_compile_command_runs_each_use(capfd):
    assert main(["compile"]) == 0
    assert capfd.readouterr() == ("", "")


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
