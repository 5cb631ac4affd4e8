// Places selected faces and vertices.
#include "view.glsl"
#include "instance.glsl"

in vec3 position;
uniform float point_size;

void main() {
    mat4 row = instance_row();
    vec3 view_position = to_view_space(row, position);
    gl_Position = lifted(view_position, point_size);
    gl_PointSize = point_size;
    cut(row, view_position);
}
