import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import numba
import numpy as np
import pytest

import viewer
from viewer.cli import main
from viewer.kernels.compiling import inlined, standalone, standalone_on_arrays
from viewer.kernels.jit.first_run import FOR_MANY_RAYS, compile_now
from viewer.kernels.memory import address_of, pointer

CALLEE = """
from viewer.kernels.compiling import inlined
@inlined
def number():
    return {}
"""
LIST_UNUSED_KERNELS = """
import gc, importlib, pathlib
import viewer.kernels
from viewer.cli.commands.compile import USES, _use
from viewer.kernels.compiling import ArrayKernel, StandaloneKernel, _Compiled
for use in USES:
    _use(use)
root = pathlib.Path(viewer.__file__).parent
for path in (root / "kernels").rglob("*.py"):
    importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
loaded = {ArrayKernel: "_variants", StandaloneKernel: "_address", _Compiled: "dispatcher"}
kernels = [vars(each) | {"kind": type(each)} for each in gc.get_objects() if type(each) in loaded]
for each in kernels:
    if not each.get(loaded[each["kind"]]):
        print((each.get("function") or each["_function"]).__name__)
print(len(kernels))
"""
CALLER = """
from viewer.kernels.callee import number
from viewer.kernels.compiling import {kind}
@{kind}
def answer():
    return number()
"""
ASK = """
import sys
from viewer.kernels.caller import answer
print(answer(), "numba.np.linalg" in sys.modules)
"""
"""Only compiling imports that module."""
ASK_WITHOUT_WAITING = f"""
import time
from viewer.kernels.jit import first_run
first_run.core_count = lambda: 2
names = ("viewer.kernels.caller:answer",)
print(first_run.is_compiling_apart(names))
while first_run.is_compiling_apart(names):
    time.sleep(0.05)
{ASK}
"""
USE = """
import sys, numpy as np, viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.picking.test_single_level_bvh import hurried, is_single_level, tangle
scene = viewer.load("scenes/demo.json")
scene.add(viewer.Mesh(*bumpy_sphere(100_000)))
picker, camera = viewer.Picker(scene), scene.opening_camera((64, 64))
assert picker.pick(camera, (32, 32), (64, 64)).to_json()
scene.add(scene[0].shape)
assert picker.pick_many(camera, (64, 64)).hit.any()
assert is_single_level(hurried(tangle(np.random.default_rng(0))))
print("numba" in sys.modules)
"""
both_kinds = pytest.mark.parametrize("kind", ["compiled", "standalone"])


def read_only_package(folder, kind="standalone", number=5):
    kernels, source = folder / "viewer" / "kernels", Path(viewer.__file__).parent
    shutil.copytree(source / "kernels", kernels, ignore=shutil.ignore_patterns("__pycache__"))
    for path in source.glob("*.py"):
        shutil.copy(path, kernels.parent)
    for each in (kernels, kernels / "jit"):
        (each / "__pycache__").touch()  # No folder can be made here, even by root.
    (kernels / "caller.py").write_text(CALLER.format(kind=kind))
    (kernels / "callee.py").write_text(CALLEE.format(number))
    return kernels


def asking(folder, program=ASK, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")} | settings
    return subprocess.Popen(
        [sys.executable, "-c", program], cwd=folder, env=environment, text=True, stdout=PIPE, stderr=PIPE
    )


def answer_in(folder, **settings):
    return asking(folder, **settings).communicate()[0].strip()


@both_kinds
def test_the_cache_needs_no_writable_package_and_notices_an_edited_callee(tmp_path, kind):
    kernels = read_only_package(tmp_path, kind)

    def ask(number):
        (kernels / "callee.py").write_text(CALLEE.format(number))
        output, errors = asking(tmp_path).communicate()
        return output.strip(), "compiling for this machine" in errors

    assert [ask(1), ask(1), ask(2)] == [("1 True", True), ("1 False", False), ("2 True", True)]


@both_kinds
def test_processes_that_start_together_compile_a_kernel_once(tmp_path, kind):
    read_only_package(tmp_path, kind)
    processes = [asking(tmp_path) for _ in range(3)]
    assert sorted(process.communicate()[0] for process in processes) == ["5 False\n", "5 False\n", "5 True\n"]


@both_kinds
def test_a_kernel_runs_where_nothing_can_be_written(tmp_path, kind):
    read_only_package(tmp_path, kind)
    (tmp_path / "cache").touch()
    assert answer_in(tmp_path) == "5 True"


def test_a_kernel_that_can_wait_is_compiled_by_another_process(tmp_path):
    read_only_package(tmp_path)
    assert asking(tmp_path, ASK_WITHOUT_WAITING).communicate() == ("True\n5 False\n", "")
    assert asking(tmp_path, ASK_WITHOUT_WAITING).communicate()[0] == "False\n5 False\n"


def test_damaged_machine_code_is_compiled_again(tmp_path):
    read_only_package(tmp_path)
    answer_in(tmp_path)
    (kept,) = (tmp_path / "cache").rglob("*.kernel")
    kept.write_bytes(kept.read_bytes()[:-20])
    assert [answer_in(tmp_path), answer_in(tmp_path)] == ["5 True", "5 False"]


def test_machine_code_for_another_processor_is_kept_apart(tmp_path):
    read_only_package(tmp_path)
    answers = [answer_in(tmp_path, **each) for each in ({"NUMBA_CPU_NAME": "generic"}, {}, {})]
    assert answers == ["5 True", "5 True", "5 False"]


def test_a_chosen_cache_folder_is_the_only_one_read(tmp_path):
    read_only_package(tmp_path)
    chosen = {"NUMBA_CACHE_DIR": str(tmp_path / "chosen")}
    assert [answer_in(tmp_path, **each) for each in ({}, chosen, chosen)] == ["5 True", "5 True", "5 False"]


def test_picks_maps_and_many_rays_need_no_numba_once_they_are_compiled():
    compile_now(FOR_MANY_RAYS)
    root = Path(viewer.__file__).parent.parent
    runs = [subprocess.run([sys.executable, "-c", USE], cwd=root, stdout=PIPE, check=True) for _ in range(2)]
    assert runs[1].stdout.strip() == b"False"


def test_a_standalone_kernel_takes_and_gives_all_64_bits_in_any_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    @standalone
    def added(address, number):
        return pointer(address, np.int64)[0] + number

    held = np.array([-(2**62)])
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda number: added(address_of(held), number), np.arange(8) << 40)
    assert list(sums) == [(number << 40) - 2**62 for number in range(8)]
    with pytest.raises(TypeError):
        added(address_of(held))


def test_a_kernel_that_cannot_stand_alone_is_refused_as_it_is_compiled(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    @standalone
    def halved(number):
        return number / 2

    @standalone
    def drawn(number):
        return np.random.randint(number)

    with pytest.raises(TypeError, match="halved returns float64"):
        halved(1)
    with pytest.raises(TypeError, match="drawn is not standalone, as it calls numba_"):
        drawn(1)


def test_the_compile_command_runs_each_use(capfd):
    assert main(["compile"]) == 0
    assert capfd.readouterr() == ("", "")


def test_the_compile_command_leaves_no_kernel_for_later():
    """In a process of its own, where no other test has loaded any."""
    done = subprocess.run(
        [sys.executable, "-c", LIST_UNUSED_KERNELS], capture_output=True, text=True, check=True
    )
    *unused, count = done.stdout.split()
    assert set(unused) <= {"_part_beside", "_traced"}  # Cached within the kernels that call them.
    assert int(count) > 50


def test_an_inlined_function_is_compiled_once_for_all_constants():
    @inlined
    def doubled(number):
        return 2 * number

    assert numba.njit(lambda: doubled(1) + doubled(2) + doubled(3))() == 12
    assert len(doubled.dispatcher.overloads) == 1


def test_an_inlined_function_counts_no_references():
    @inlined
    def first(values):
        return values[0]

    assert numba.njit(lambda values: first(values))(np.array([7])) == 7
    assert not any(overload.target_context.enable_nrt for overload in first.dispatcher.overloads.values())


def test_only_the_patches_reach_into_numba():
    root = Path(viewer.__file__).parent
    private = re.compile(r"numba\.core(?! import cgutils)|\._cache\b|_nrt|get_call_template")
    assert [path.name for path in root.rglob("*.py") if private.search(path.read_text("utf-8"))] == [
        "numba_patches.py"
    ]


def test_a_standalone_kernel_takes_arrays_of_any_layout_within_tuples(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    @standalone_on_arrays
    def scale(given, negates, out):
        values, factor = given
        for row in range(values.shape[0]):
            for column in range(values.shape[1]):
                out[row, column] = values[row, column] * (-factor if negates else factor)
        return values.size

    table = np.arange(12.0).reshape(3, 4)
    for values in (table, table.T, table[::2, ::-1], table.astype(np.float32)):
        for negates in (False, np.True_):
            out = np.empty(values.shape)
            assert scale((values, np.float64(0.5)), negates, out) == values.size
            np.testing.assert_array_equal(out, values * (-0.5 if negates else 0.5))
