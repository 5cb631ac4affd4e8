// A line in the darkened colour of what it lies on, or in grey where that is dark already.
// It reads a copy of the picture, so that lines which cross or coincide are no darker than one.
#include "view.glsl"

flat in float number;
uniform float strength;
uniform sampler2D picture;
out vec4 out_color;

#ifdef ON_SURFACE
uniform sampler2D id_buffer;

bool shows_object(int x, int y) {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(id_buffer, 0) - 1);
    return abs(texelFetch(id_buffer, at, 0).r) == number;
}
#endif

void main() {
#ifdef ON_SURFACE
    // The faces of a crease may have been culled, cut out or covered by a cap.
    if (!(shows_object(-1, -1) || shows_object(1, -1) || shows_object(-1, 1) || shows_object(1, 1))) discard;
#endif
    vec3 below = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
#ifdef PALE
    vec3 ink = vec3(palest_ink < 1.0 ? 0.1 : 0.9);
#else
    vec3 ink = max(below.r, max(below.g, below.b)) < 0.16 ? vec3(0.3) : vec3(0.03);
#endif
    out_color = vec4(mix(below, ink, strength), 1.0);
}
