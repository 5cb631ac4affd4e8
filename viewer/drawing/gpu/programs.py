"""Shader programs, compiled when first needed, and the owner of OpenGL objects."""

import re
from functools import cache
from typing import Any, Protocol, TypeVar

import moderngl

from viewer.drawing.gpu import direct_gl
from viewer.drawing.gpu.edge_stage import with_edge_stage
from viewer.resources import SHADERS

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Releasable(Protocol):
    def release(self) -> None: ...


Owned = TypeVar("Owned", bound=Releasable)


class Owner:
    """Releases together what was made together."""

    def __init__(self) -> None:
        self._owned: list[Releasable] = []

    def own(self, made: Owned) -> Owned:
        self._owned.append(made)
        return made

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()


class Programs(Owner):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__()
        self.ctx = ctx
        self.software = any(name in ctx.info["GL_RENDERER"].lower() for name in _SOFTWARE)
        """Whether the processor does the drawing."""
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self._empty_arrays: dict[int, moderngl.VertexArray] = {}

    def get(self, vertex: str, fragment: str, *defines: str) -> moderngl.Program:
        key = (vertex, fragment, *defines)
        if key not in self._programs:
            head = "#version 330 core\n" + "".join(f"#define {name}\n" for name in defines)
            stages = {"vertex": _source(f"{vertex}.vert"), "fragment": _source(f"{fragment}.frag")}
            if "EDGE_STAGE" in defines:
                stages["vertex"], stages["geometry"] = with_edge_stage(stages["vertex"])
            sources: dict[str, Any] = {f"{stage}_shader": head + text for stage, text in stages.items()}
            self._programs[key] = self.own(self.ctx.program(**sources))
        return self._programs[key]

    def full_screen_pass(
        self,
        fragment: str,
        blending: Any = None,
        vertex: str = "full_screen",
        defines: tuple[str, ...] = (),
        **uniforms: Any,
    ) -> None:
        """Run a fragment shader over the framebuffer in use, or over the square of another vertex shader."""
        program, corners = self.get(vertex, fragment, *defines), 3 if vertex == "full_screen" else 4
        self.ctx.enable_only(moderngl.BLEND if blending else moderngl.NOTHING)
        if blending:
            self.ctx.blend_func = blending
        if program.glo not in self._empty_arrays:
            self._empty_arrays[program.glo] = self.own(self.ctx.vertex_array(program, []))
        set_uniforms(program, **uniforms)
        direct_gl.draw(self._empty_arrays[program.glo], moderngl.TRIANGLE_STRIP, corners)


def set_uniforms(program: moderngl.Program, **uniforms: Any) -> None:
    """Textures take the next free unit. A uniform that this variant of the shader lacks is passed over."""
    unit = 0
    for name, value in uniforms.items():
        uniform: Any = program.get(name, None)
        if uniform is None:
            continue
        if isinstance(value, moderngl.Texture):
            value.use(unit)
            value, unit = unit, unit + 1
        uniform.value = value


@cache
def _source(name: str) -> str:
    text = (SHADERS / name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)
