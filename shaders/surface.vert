// Places triangles, lines, points and the boxes around spheres.
#include "view.glsl"
#include "srgb.glsl"
#include "instance.glsl"
#include "field_vertex.glsl"
#include "point_size.glsl"

in vec3 position;
// `detail` is the place of a triangle's material in its mesh, or the radius of a point's splat.
#ifdef MERGED
in float tint, detail;
#else
uniform float tint, detail;
#endif
uniform float alpha;  // the material's, or 1 unless it blends
uniform vec2 nudge;   // in pixels: a wide line is several thin ones

out vec3 view_position;
flat out vec4 paint;  // linear colour, then opacity
flat out float number;
#if defined(UV_COUNT) || defined(COLORS)
flat out float is_solid;
#endif

#if defined(FIND_TIES) || defined(SETTLE_TIES)
flat out float layer;
#endif
#ifdef SPREADS
in float spread;  // a factor on the radius, where a cloud is sparse
#else
const float spread = 1.0;
#endif
#ifdef CONES
flat out vec4 disc;
#endif
#ifdef NORMALS
in vec3 normal;
out vec3 shading_normal;
#endif
#ifdef TANGENTS
in vec4 tangent;
out vec3 view_tangent, view_bitangent;
#endif
#ifdef UV_COUNT
in vec2 uv0, uv1, uv2, uv3, uv4, uv5;
out vec2 image_uv[UV_COUNT];
#endif
#ifdef FINISH_BYTES
in vec4 finish_byte;
flat out vec2 finish;
#endif
#ifdef COLORS
in vec4 color;
out vec4 vertex_color;
#endif
#ifdef EDGES
in vec4 edge;
out vec3 from_edges;
#endif
#ifdef SPHERE
out vec3 local;
flat out mat3 local_from_view;
#endif

void main() {
    mat4 row = instance_row();
    bool own_color = row[3].x >= 0.0;
    paint = vec4(linear_from_srgb(unpacked(own_color ? row[3].x : tint)), row[3].y * (own_color ? 1.0 : alpha));
#ifdef CHANNEL
    if (!own_color) paint.a = row[3].y;  // the material's alpha is a channel of its own
#endif
    number = row[3].z;
#if defined(UV_COUNT) || defined(COLORS)
    is_solid = row[3].w;
#endif
    view_position = to_view_space(row, position);
#if defined(CONES)
    disc = place_disc(view_position, radius_in_pixels(row, detail * spread, view_position));
#elif defined(POINT)
    gl_PointSize = 2.0 * radius_in_pixels(row, detail * spread, view_position);
    gl_Position = lifted(view_position, 3.0 * scale);
#elif defined(LINE)
    gl_Position = lifted(view_position, 3.0 * scale);
    gl_Position.xy += nudge * pixel * gl_Position.w;
#else
    gl_Position = clip_from_view * vec4(view_position, 1.0);
#endif
#if defined(FIND_TIES) || defined(SETTLE_TIES)
    layer = detail;
#endif
    pass_field();

#ifdef SPHERE
    local = position;
    local_from_view = inverse(view_axes(row));
    gl_Position.z = 0.0;  // the box's corners may lie past the far plane
#else
    cut(row, view_position);
#endif
#ifdef NORMALS
    mat3 axes = view_axes(row);
    axes /= length(axes[0]) + length(axes[1]) + length(axes[2]);
    vec3 turned = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * normal;
    if (determinant(axes) < 0.0) turned = -turned;  // cofactors reverse it under a mirror, such as view space
    shading_normal = turned * inversesqrt(max(dot(turned, turned), 1e-36));
#endif
#ifdef TANGENTS
    view_tangent = axes * tangent.xyz;
    view_bitangent = axes * cross(normal, tangent.xyz) * tangent.w;
#endif
#ifdef UV_COUNT
    vec2 uvs[6] = vec2[](uv0, uv1, uv2, uv3, uv4, uv5);
    for (int i = 0; i < UV_COUNT; i++) image_uv[i] = uvs[i];
#endif
#ifdef FINISH_BYTES
    finish = finish_byte.xy;
#endif
#ifdef COLORS
    vertex_color = color;
#endif
#ifdef EDGES
    from_edges = edge.xyz;
#endif
}
