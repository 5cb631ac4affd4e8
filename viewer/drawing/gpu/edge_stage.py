"""A geometry shader that gives the corners of each triangle the weights from which edges are drawn.

Without it they are a vertex attribute, and no two triangles can share a vertex: on a large mesh that takes
six times the memory, and seconds. The shader has to pass on whatever the vertex shader puts out, so it is
written from that shader's own declarations.
"""

import re
from collections.abc import Callable

_OUTPUT = re.compile(r"^(flat )?out (\w+) (?!gl_)([^;]+);.*", re.MULTILINE)
_CONDITION = re.compile(r"#(if|elif|else|endif)")

_GEOMETRY = """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

in Corner {{
{members}
}} corners[];
{outputs}
out vec3 from_edges;
#ifdef SECTIONS
// The arrays have no stated size here, so each index must be a constant.
#define PASS_CLIP(plane) gl_ClipDistance[plane] = gl_in[i].gl_ClipDistance[plane];
#endif

void main() {{
    for (int i = 0; i < 3; i++) {{
{copies}
#ifdef SECTIONS
        PASS_CLIP(0) PASS_CLIP(1) PASS_CLIP(2) PASS_CLIP(3)
        PASS_CLIP(4) PASS_CLIP(5) PASS_CLIP(6) PASS_CLIP(7)
#endif
        from_edges = vec3(equal(ivec3(i), ivec3(0, 1, 2)));
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }}
}}
"""


def with_edge_stage(vertex: str) -> tuple[str, str]:
    """The vertex shader with its outputs in one block, and the geometry shader that follows it."""
    members = _for_each_output(vertex, lambda flat, kind, names: f"{flat}{kind} {names};")
    geometry = _GEOMETRY.format(
        members=members,
        outputs=_for_each_output(vertex, lambda flat, kind, names: f"{flat}out {kind} {names};"),
        copies=_for_each_output(vertex, _copies),
    )
    return f"out Corner {{\n{members}\n}};\n{_OUTPUT.sub('', vertex)}", geometry


def _for_each_output(source: str, line_for: Callable[[str, str, str], str]) -> str:
    """Each line stands under the same conditions as its output."""
    lines = []
    for line in source.splitlines():
        if output := _OUTPUT.match(line):
            lines.append(line_for(*output.groups("")))
        elif _CONDITION.match(line):
            lines.append(line)
    return "\n".join(lines)


def _copies(_flat: str, _kind: str, names: str) -> str:
    return " ".join(f"{name} = corners[i].{name};" for name in re.sub(r"\[.*?\]", "", names).split(", "))
