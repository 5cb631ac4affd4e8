// A whole object as one dot, for the coarsest LOD.
#include "view.glsl"
#include "srgb.glsl"
#include "instance.glsl"
#include "color_map.glsl"

flat out vec4 paint;

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, vec3(0.0));
    gl_Position = clip_from_view * vec4(view_position, 1.0);
    gl_PointSize = row[3].w;
    paint = vec4(srgb_from_linear(0.55 * linear_from_srgb(unpacked(row[3].x))), row[3].z);
#if defined(AXIS)
    paint = vec4(mapped_place(view_position), -paint.a);
#elif defined(FIELD)
    float value = row[3].y;
    if (!is_absent(value)) paint = vec4(mapped(value, is_nan(value)), -paint.a);
#endif
    cut(row, view_position);
}
