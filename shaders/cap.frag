// Hatches a cap, or shows the field that it cuts through.
#include "view.glsl"
#include "srgb.glsl"
#include "lighting.glsl"
#include "output.glsl"
#include "field_fragment.glsl"

in vec3 view_position;
in float across;
flat in vec4 paint;

uniform vec3 normal;
uniform vec3 depth_plane;
uniform vec2 lens;  // lens.x + lens.y * depth is the step in depth that spans the width of a pixel
uniform float lift;  // in pixels

void main() {
    float per_pixel = max(length(vec2(dFdx(across), dFdy(across))), 1e-6);
    float pixels_from_line = abs(fract(across + 0.5) - 0.5) / per_pixel;
    float line = clamp(0.5 * scale + 0.5 - pixels_from_line, 0.0, min(scale, 1.0));
    line = mix(line, 0.3, smoothstep(0.25, 0.5, per_pixel));  // where lines crowd, they would make moire

    vec3 albedo = paint.rgb;
    bool is_mapped = color_by_field(view_position, albedo);
    bool is_dark = max(albedo.r, max(albedo.g, albedo.b)) < 0.06;
    if (!is_mapped) albedo = mix(albedo, is_dark ? vec3(0.2) : 0.22 * albedo, line);
    emit(lit_mildly(is_mapped ? albedo : 0.85 * albedo, normal), 1.0, paint.a, is_mapped);

    // From the plane's equation, so that overlapping caps tie exactly and the first one stays.
    float depth = dot(depth_plane, vec3(gl_FragCoord.xy - 1.0 / pixel, 1.0));
    float slope = abs(depth_plane.x) + abs(depth_plane.y);
    gl_FragDepth = max(depth - lift * (slope + lens.x + lens.y * depth + 4e-6), 0.0);
}
