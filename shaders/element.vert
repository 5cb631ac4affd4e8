// Places selected faces and vertices.
#include "view.glsl"
#include "instance.glsl"
#include "point_size.glsl"

in vec3 position;
uniform float point_size;
#ifdef SPLAT
uniform float radius;
flat out vec4 disc;
#endif

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, position);
    gl_Position = lifted(view_position, point_size);
    gl_PointSize = point_size;
#ifdef SPLAT
    float pixels = max(radius_in_pixels(row, radius, view_position), 2.0);
    gl_PointSize = 2.0 * pixels + 1.0;
    disc = vec4((gl_Position.xy / gl_Position.w + 1.0) / pixel, pixels, view_position.z);
#endif
    cut(row, view_position);
}
