// A whole object as one dot, for a stand-in.
#include "view.glsl"
#include "srgb.glsl"
#include "placement.glsl"

flat out vec4 paint;

void main() {
    mat4 row = placement();
    vec3 seen = seen_point(row, vec3(0.0));
    gl_Position = clip_from_seen * vec4(seen, 1.0);
    gl_PointSize = row[3].w;
    paint = vec4(srgb_from_linear(0.55 * linear_from_srgb(unpacked(row[3].x))), row[3].z);
    cut(row, seen);
}
