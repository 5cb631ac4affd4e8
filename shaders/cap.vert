// Places the caps of one section, which come clipped by the other sections.
#include "view.glsl"
#include "srgb.glsl"
#include "instance.glsl"
#include "field_vertex.glsl"

in vec3 position;
in vec4 cap_paint;      // the colour, the object's number, and the direction across its hatching
uniform vec3 hatching;  // from a position to a count of lines: the scale, and the offset

out vec3 view_position;
out float across;  // a whole number on each line
flat out vec4 paint;  // linear colour, then the object's number

void main() {
    view_position = to_view_space(instance_row(), position);
    gl_Position = clip_from_view * vec4(view_position, 1.0);
    across = dot(position.xy * hatching.x + hatching.yz, cap_paint.zw);
    paint = vec4(linear_from_srgb(unpacked(cap_paint.x)), cap_paint.y);
    pass_field();
}
