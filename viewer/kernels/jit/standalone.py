"""Kernels whose machine code is kept as an object file, which LLVM alone links and ctypes calls."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import CFUNCTYPE, byref, c_int64, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from viewer.kernels.jit.fingerprints import fingerprint
from viewer.kernels.jit.first_run import turn_to_compile

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_TARGET_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_OPT")


class StandaloneKernel(Generic[Arguments, Result]):
    """In numba's calling convention, the places for a result and for an exception precede the arguments."""

    def __init__(self, function: Callable[Arguments, Result], variant: str = "", example: Any = None) -> None:
        """A `variant` is compiled for the types of an `example` of its arguments, and not for integers."""
        self._function: Callable[..., Any] = function
        self._variant, self._example = variant, example or (0,) * function.__code__.co_argcount
        self._address, self._loading = 0, threading.Lock()
        self._prototype = CFUNCTYPE(None, c_void_p, c_void_p, *[c_int64] * function.__code__.co_argcount)

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        result: Any = c_int64()
        self._prototype(self.address())(byref(result), byref(c_void_p()), *arguments, **named)
        return result.value

    def bound(self, *arguments: int) -> Callable[[], None]:
        """For a call that is repeated: ctypes takes 0.1 microseconds to convert each argument."""
        converted = map(c_int64.from_param, arguments)
        return partial(CFUNCTYPE(None)(self.address()), byref(c_int64()), byref(c_void_p()), *converted)

    def address(self) -> int:
        """Of its machine code, which is loaded or compiled now if need be."""
        if not self._address:
            with self._loading:
                self._address = self._address or self._link(*(self._cached() or self._compiled()))
                self._example = ()
        return self._address

    @property
    def awaits_compiling(self) -> bool:
        return not (self._address or any(path.exists() for path in self._cache_files()))

    def _cache_files(self) -> Iterator[Path]:
        name = f"{self._function.__name__}{self._variant}-{fingerprint(self._function)}-{_processor()}.kernel"
        return (folder / name for folder in _cache_folders())

    def _cached(self) -> tuple[str, bytes] | None:
        for path in self._cache_files():
            with suppress(OSError, zlib.error):  # Its checksum keeps a damaged file from being run.
                symbol, object_file = zlib.decompress(path.read_bytes()).split(b"\n", 1)
                return symbol.decode(), object_file
        return None

    def _compiled(self) -> tuple[str, bytes]:
        path = next((each for each in self._cache_files() if _is_writable(each.parent)), None)
        with turn_to_compile(self._function.__module__, path and path.with_suffix(".lock")):
            if found := self._cached():
                return found
            from viewer.kernels.jit.dispatchers import compile_standalone

            symbol, object_file = compile_standalone(self._function, self._example)
            if path:
                with suppress(OSError):  # A full disk is no reason to fail a pick.
                    unfinished = path.with_suffix(f".{os.getpid()}")
                    unfinished.write_bytes(zlib.compress(symbol.encode() + b"\n" + object_file))
                    unfinished.replace(path)
            return symbol, object_file

    def _link(self, symbol: str, object_file: bytes) -> int:
        # An engine of its own, as symbols from different compilations may share a name.
        llvm = _llvm()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=0, jit=True)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
        return self._engine.get_function_address(symbol)


@cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@cache
def _processor() -> str:
    """A digest of what the code is compiled for, as several machines may share one cache."""
    llvm = _llvm()
    facts = [llvm.get_process_triple(), llvm.get_host_cpu_name(), *map(os.environ.get, _TARGET_SETTINGS)]
    with suppress(RuntimeError):  # LLVM cannot list them on every system.
        facts.append(llvm.get_host_cpu_features().flatten())
    return f"{zlib.crc32(repr(facts).encode()):08x}"


def _cache_folders() -> Iterator[Path]:
    """As for numba's own cache: the one that is asked for, or beside the source, or else the user's."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
        return
    yield Path(__file__).with_name("__pycache__")
    import platformdirs

    yield platformdirs.user_cache_path("pickview", appauthor=False)


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)
