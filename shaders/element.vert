// Places selected faces and vertices.
#include "view.glsl"
#include "placement.glsl"

in vec3 position;
uniform float point_size;

void main() {
    mat4 row = placement();
    vec3 seen = seen_point(row, position);
    gl_Position = lifted(seen, point_size);
    gl_PointSize = point_size;
    cut(row, seen);
}
