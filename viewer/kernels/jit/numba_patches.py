"""Every use of numba's private API. pyproject.toml caps numba's version for them, and tests hold each."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import caching, codegen, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.types import unliteral
from numba.core.typing import templates

from viewer.kernels.jit.fingerprints import fingerprint
from viewer.kernels.jit.first_run import turn_to_compile

_NEEDLESS_PASSES = {
    *("with_lifting", "inline_closure_likes", "make_function_op_code_to_jit_function", "inline_inlinables"),
    *("rewrite_semantic_constants", "dead_branch_prune", "Rewrite dynamic raises", "LiteralPropagation"),
    *("find_literally", "literal_unroll", "nopython_rewrites", "dump_parfor_diagnostics"),
}
"""They serve what no inlined function has: closures, `with`, `raise`, array expressions and so on."""


def reference_counting(enabled: bool) -> dict[str, bool]:
    """The option of `njit` that says whether a function counts references to its arrays."""
    return {"_nrt": enabled}


def cache_by_all_sources(dispatcher: Any) -> None:
    """numba's own cache misses an edit to a callee in another file."""
    try:
        dispatcher._cache = kept = _Cache(dispatcher.py_func)
    except RuntimeError:  # With no folder to write to, each process compiles for itself.
        return
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with global_compiler_lock, kept.turn:
            return load_or_compile(signature)

    dispatcher.compile = compile_in_turn


def lowers(declaration: Callable[..., Any], prefer_literal: bool = False) -> Callable[[Any], Any]:
    """As numba's `intrinsic`, but for a function that is declared elsewhere, with no import of numba."""

    def register(definition: Any) -> Any:
        template = templates.make_intrinsic_template(
            declaration, definition, declaration.__name__, prefer_literal=prefer_literal
        )
        templates.infer_global(declaration, types.Function(templates.infer(template)))
        return definition

    return register


def call_by_address(context: Any, builder: Any, signature: Any, given: Any) -> None:
    """Emits a call in numba's own convention."""
    shape = context.call_conv.get_function_type(types.none, [types.int64])
    callee = builder.inttoptr(given[0], shape.as_pointer())
    context.call_conv.call_function(builder, callee, types.none, [types.int64], given[1:])


def object_file(dispatcher: Any) -> tuple[str, bytes]:
    """The symbol and the machine code of a function with one signature."""
    (result,) = dispatcher.overloads.values()
    return result.fndesc.llvm_func_name, result.library._get_compiled_object()


def undefined_symbols(dispatcher: Any) -> list[str]:
    """Those that its machine code leaves to the linker, apart from LLVM's own."""
    (result,) = dispatcher.overloads.values()
    module = result.library._final_module
    declared = (each.name for each in (*module.functions, *module.global_variables) if each.is_declaration)
    return [name for name in declared if not name.startswith("llvm.")]


def ignore_literals(dispatcher: Any) -> None:
    """numba would compile a function anew for each constant that it is given. Inlining folds those anyway."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template(tuple(map(unliteral, given)), named)


class IrOnlyPipeline(compiler.Compiler):
    """For a function that is only ever inlined.

    numba would optimise it as a module and make its machine code, and then do both again in each caller.
    That is two fifths of the time to compile a traversal.
    """

    def define_pipelines(self) -> Any:
        self.state.library = _IrLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _IrLibrary(codegen.JITCodeLibrary):
    """LLVM IR to link into others. It is never loaded, so it has no address and takes no environment."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        """Only enough to make it small, as it is copied into each caller."""
        module.data_layout = self._codegen._data_layout
        passes, builder = binding.create_new_function_pass_manager(), self._codegen._pass_builder()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        for function in module.functions:
            if not function.is_declaration:
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _CacheFiles(caching.CompileResultCacheImpl):
    """numba's cache, named by all the source that goes into a function and not by its own file alone.

    It lies beside the source, or in the user's cache folder where the package is read-only.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._fingerprint = fingerprint(function)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(f"{fullname}-{self._fingerprint}", abiflags)


class _Cache(caching.FunctionCache):
    _impl_class = _CacheFiles

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.turn = ExitStack()
        """Holds this process's turn, from a miss until the result is saved."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if found := self._load(sig, target_context):
            return found
        lock_file = Path(self.cache_path, f"{self._impl.filename_base}.lock")
        self.turn.enter_context(turn_to_compile(self._py_func.__module__, lock_file))
        return self._load(sig, target_context)

    def _load(self, sig: Any, target_context: Any) -> Any:
        # numba would first load all that its compiler needs. Finished code needs only the runtime.
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk is no reason to fail a pick.
            super().save_overload(sig, data)
