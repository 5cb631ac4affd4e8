// Places creases, and the outlines of cuts.
#include "view.glsl"
#include "instance.glsl"

in vec3 position;
uniform vec2 nudge;  // in pixels: a wide line is several thin ones
flat out float number;

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, position);
    number = row[3].z;
    gl_Position = lifted(view_position, 2.0 * max(scale, 1.0));
    gl_Position.xy += nudge * pixel * gl_Position.w;
    cut(row, view_position);
}
