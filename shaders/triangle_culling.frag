// Small-triangle culling, with one triangle in each fragment: can it colour a pixel? It errs only toward yes.
uniform isampler2D triangles;
uniform sampler2D positions;
uniform mat4 screen_from_local;  // to pixels whose centres are whole id_buffer, and depth
uniform float front;  // the sign of a front face's area
out float cull_mask;

const float NO = 0.0, LATER = 0.5, YES = 1.0;
const float SNAP = 1.0 / 256.0;  // the rasteriser moves a corner by up to half of this, in pixels

vec4 corner(int vertex) {
    vec3 local = texelFetch(positions, ivec2(vertex & 4095, vertex >> 12), 0).xyz;
    vec4 screen = screen_from_local * vec4(local, 1.0);
    return vec4(screen.xyz / screen.w, screen.w);
}

#ifdef AGAINST_DEPTH
uniform sampler2D depths;

float depth_at(vec2 at) {
    return texelFetch(depths, clamp(ivec2(at), ivec2(0), textureSize(depths, 0) - 1), 0).r;
}
#endif

void main() {
    ivec3 vertices = texelFetch(triangles, ivec2(gl_FragCoord.xy), 0).xyz;
    vec4 a = corner(vertices.x), b = corner(vertices.y), c = corner(vertices.z);
    vec4 least = min(a, min(b, c)), most = max(a, max(b, c));
    vec2 first = ceil(least.xy - SNAP), last = floor(most.xy + SNAP);

#ifdef AGAINST_DEPTH
    float farthest = max(max(depth_at(first), depth_at(last)),
                         max(depth_at(vec2(first.x, last.y)), depth_at(vec2(last.x, first.y))));
    cull_mask = least.z > farthest + 1e-5 ? NO : YES;
#else
    vec3 xs = vec3(a.x, b.x, c.x) - first.x, ys = vec3(a.y, b.y, c.y) - first.y;
    vec3 weights = xs * ys.yzx - ys * xs.yzx, per_x = ys - ys.yzx, per_y = xs.yzx - xs;
    float error_bound = SNAP * dot(most.xy - least.xy + 2.0 * SNAP, vec2(1.0));
    bool covers = false;
    for (int i = 0; i < 4; i++) {
        vec2 offset = vec2(i & 1, i >> 1);
        vec3 at = weights + offset.x * per_x + offset.y * per_y;
        bool inside = min(at.x, min(at.y, at.z)) >= -error_bound || max(at.x, max(at.y, at.z)) <= error_bound;
        covers = covers || (inside && all(lessThanEqual(first + offset, last)));
    }
    cull_mask = !covers ? NO : dot(weights, vec3(front)) > 0.0 ? YES : LATER;
    if (!(all(lessThanEqual(last - first, vec2(1.0))) && least.z > 0.0 && least.w > 0.0)) cull_mask = YES;
#endif
}
