// A whole object as one dot, for the coarsest LOD.
#include "view.glsl"
#include "srgb.glsl"
#include "instance.glsl"

flat out vec4 paint;

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, vec3(0.0));
    gl_Position = clip_from_view * vec4(view_position, 1.0);
    gl_PointSize = row[3].w;
    paint = vec4(srgb_from_linear(0.55 * linear_from_srgb(unpacked(row[3].x))), row[3].z);
    cut(row, view_position);
}
