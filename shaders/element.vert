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
#ifdef SPREADS
in float spread;
#else
const float spread = 1.0;
#endif

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, position);
    gl_Position = lifted(view_position, point_size);
    gl_PointSize = point_size;
#ifdef SPLAT
    disc = place_disc(view_position, max(radius_in_pixels(row, radius * spread, view_position), 2.0));
#endif
    cut(row, view_position);
}
