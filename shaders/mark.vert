// Places the faces and edges that a mesh check found, or a dot for each that is too small to be seen.
#include "view.glsl"
#include "instance.glsl"

in vec3 position;
uniform vec2 nudge;  // in pixels: a wide line is several thin ones
#ifdef DOT
in float extent;
#endif

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, position);
    gl_Position = lifted(view_position, 3.0 * max(scale, 1.0));
    gl_Position.xy += nudge * pixel * gl_Position.w;
#ifdef DOT
    gl_PointSize = 4.0 * scale;
    float pixels = extent * length(view_axes(row)[0]) * focal / gl_Position.w;
    if (pixels > gl_PointSize) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
#endif
    cut(row, view_position);
}
