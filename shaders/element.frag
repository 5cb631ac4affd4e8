// A selected face goes into the mask; a selected vertex is a round dot with a dark rim.
#ifdef SPLAT
#include "view.glsl"
#include "cone.glsl"
#endif

uniform vec3 color;
uniform float point_size;
out vec4 out_color;

void main() {
#ifdef SPLAT
    shape_cone(disc.z > 2.0 ? 0.5 : 4.0 * scale);  // small splats were drawn flat
#endif
#ifdef DOT
    float inset = (0.5 - length(gl_PointCoord - 0.5)) * point_size;
    out_color = vec4(color * mix(0.25, 1.0, smoothstep(0.6, 1.6, inset)), clamp(inset + 0.5, 0.0, 1.0));
#else
    out_color = vec4(color, 1.0);
#endif
}
