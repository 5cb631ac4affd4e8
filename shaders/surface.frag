// Colours, cuts out and lights triangles, lines and points.
#include "view.glsl"
#include "srgb.glsl"
#include "lighting.glsl"
#include "maps.glsl"
#include "material.glsl"
#include "normal_map.glsl"
#include "reflections.glsl"
#include "channels.glsl"
#include "edges.glsl"
#include "output.glsl"
#include "field_fragment.glsl"
#ifdef CONES
#include "cone.glsl"
#endif

in vec3 view_position;
flat in vec4 paint;
flat in float number;
#if defined(UV_COUNT) || defined(COLORS)
flat in float is_solid;
#endif

uniform float least_alpha;  // of vertex alpha x texel alpha
uniform float alpha, mask_alpha;  // of a material that blends, and of one that cuts out
uniform bool marks_back;

#ifdef NORMALS
in vec3 shading_normal;
#endif
#ifdef COLORS
in vec4 vertex_color;
#endif
#if defined(EDGES) || defined(EDGE_STAGE)
in vec3 from_edges;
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
    detail *= base_color_texel();
#if defined(UV_COUNT) || defined(COLORS)
    if (is_solid > 0.5) detail.rgb = vec3(1.0);
#endif
    vec3 albedo = paint.rgb * detail.rgb;

#ifdef TRIANGLE
    vec3 normal = normalize(cross(dFdy(view_position), dFdx(view_position)));
    bool front = gl_FrontFacing;
#else
    vec3 normal = vec3(0.0, 0.0, -1.0);
    bool front = true;
#endif
    float side = front ? 1.0 : -1.0;  // takes the file's normal to the side in view
#ifdef NORMALS
    float square = dot(shading_normal, shading_normal);
    if (square > 1e-6) {
        // A normal along the face, as on a card of grass, must not flip with the rounding of each pixel.
        vec3 given = shading_normal * inversesqrt(square);
        side = dot(given, normal) < -0.01 ? -1.0 : 1.0;
        normal = side * given;
    }
#endif
    normal = side * bent(side * normal, view_position);

#ifdef BLENDS
    float opacity = paint.a * detail.a;
#else
    float opacity = paint.a;
#endif
#ifdef CHANNEL
#if defined(CUT_OUT)
    float material_alpha = mask_alpha * detail.a;
#elif defined(BLENDS)
    float material_alpha = alpha * detail.a;
#else
    float material_alpha = alpha;
#endif
#ifdef SHOW_NORMALS
    normal *= side;
#else
    normal *= front ? 1.0 : -1.0;
#endif
    vec3 light = channel_color(surface_of(albedo), material_alpha, normal, normal_texel(), front);
    bool is_mapped = true;
    opacity = paint.a;
#else
    bool is_mapped = color_by_field(view_position, albedo);
    if (marks_back && !is_mapped && !front) albedo = backside(albedo);
    Surface surface = surface_of(albedo);
#if defined(UNLIT)
    vec3 light = is_mapped ? albedo : albedo + surface.emissive;
#elif defined(PHYSICAL)
    vec3 light = lit_physically(surface, normal, normalize(toward_eye(view_position)));
    if (is_mapped) light = lit_mildly(albedo, normal);
#else
    vec3 light = is_mapped ? lit_mildly(albedo, normal) : lit(albedo, normal);
#endif
#endif

#if defined(EDGES) || defined(EDGE_STAGE)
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
#if defined(UV_COUNT) || defined(COLORS)
    bool is_data = true;
#else
    bool is_data = is_mapped;
#endif
#if defined(WIREFRAME) || !defined(TRIANGLE)
    if (!is_data) light = as_ink(light, albedo);
#endif
    emit(light, opacity, id, is_data);
#ifdef TIES
    settle(tied, out_color.rgb, number, gl_FrontFacing, layer);
#endif
}
