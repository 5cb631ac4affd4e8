// Colours, cuts out and lights triangles, lines and points.
#include "view.glsl"
#include "srgb.glsl"
#include "lighting.glsl"
#include "edges.glsl"
#include "output.glsl"
#include "field_fragment.glsl"
#ifdef CONES
#include "cone.glsl"
#endif

in vec3 view_position;
flat in vec4 paint;
flat in float number;

uniform float least_alpha;  // of vertex alpha x texel alpha
uniform bool marks_back;

#ifdef NORMALS
in vec3 shading_normal;
#endif
#ifdef COLORS
in vec4 vertex_color;
#endif
#ifdef EDGES
in vec3 from_edges;
#endif
#ifdef UVS
in vec2 image_uv;
uniform sampler2D image;
uniform vec2 repeats, mirrors;

vec4 texel() {
    vec2 uv = mix(image_uv, 1.0 - abs(mod(image_uv, 2.0) - 1.0), mirrors);
    vec4 found = texture(image, uv);
#ifdef CUT_OUT
    // The nearest texel decides, as it does for a pick.
    ivec2 size = textureSize(image, 0);
    ivec2 at = clamp(ivec2(mix(uv, fract(uv), repeats) * vec2(size)), ivec2(0), size - 1);
    found.a = texelFetch(image, at, 0).a;
#endif
    return image_uv.x < 1e20 ? found : vec4(1.0);  // a huge value stands for a missing one
}
#endif

void main() {
#if defined(FIND_TIES)
    vec4 clip = clip_from_view * vec4(view_position, 1.0);  // gl_FragCoord has the polygon offset in it
    bool tied = ties_with_nearest(0.5 + 0.5 * clip.z / clip.w, clip.w, number);
#elif defined(SETTLE_TIES)
    bool tied = ties_with_nearest(gl_FragCoord.z, 1.0 / gl_FragCoord.w, number);
#endif
    vec4 detail = vec4(1.0);
#if defined(LINEAR_COLORS)
    detail = vertex_color;
#elif defined(COLORS)
    detail = vec4(linear_from_srgb(clamp(vertex_color.rgb, 0.0, 1.0)), vertex_color.a);
#endif
#ifdef UVS
    detail *= texel();
#endif
    vec3 albedo = paint.rgb * detail.rgb;
    bool is_mapped = color_by_field(view_position, albedo);

#ifdef TRIANGLE
    vec3 normal = normalize(cross(dFdy(view_position), dFdx(view_position)));
    if (marks_back && !is_mapped && !gl_FrontFacing) albedo = backside(albedo);
#else
    vec3 normal = vec3(0.0, 0.0, -1.0);
#endif
#ifdef NORMALS
    float square = dot(shading_normal, shading_normal);
    if (square > 1e-6) {
        // A normal along the face, as on a card of grass, must not flip with the rounding of each pixel.
        vec3 given = shading_normal * inversesqrt(square);
        normal = dot(given, normal) < -0.01 ? -given : given;
    }
#endif
#ifdef UNLIT
    vec3 light = albedo;
#else
    vec3 light = is_mapped ? lit_mildly(albedo, normal) : lit(albedo, normal);
#endif

#ifdef EDGES
    light = with_edges(light, albedo, from_edges, max(abs(dFdx(from_edges)), abs(dFdy(from_edges))));
#endif
#ifdef CUT_OUT
    if (detail.a < least_alpha) discard;
#endif
#ifdef CONES
    float id = number + shape_cone(0.0) / 128.0;  // the fraction lets eye-dome lighting see flat discs
#else
    float id = number;
#endif
#if defined(UVS) || defined(COLORS)
    bool is_data = true;
#else
    bool is_data = is_mapped;
#endif
#ifdef BLENDS
    emit(light, paint.a * detail.a, id, is_data);
#else
    emit(light, paint.a, id, is_data);
#endif
#ifdef TIES
    settle(tied, out_color.rgb, number, gl_FrontFacing, layer);
#endif
}
