// Intersects the pixel's ray with the unit sphere, starting from the far side of the box around it.
#include "view.glsl"
#include "srgb.glsl"
#include "lighting.glsl"
#include "material.glsl"
#include "channels.glsl"
#include "edges.glsl"
#include "output.glsl"
#include "field_fragment.glsl"

in vec3 view_position;
in vec3 local;
flat in mat3 local_from_view;
flat in vec4 paint;
flat in float number;

uniform bool culls;

bool stays(vec3 point) {
    vec4 clip = clip_from_view * vec4(point, 1.0);
    bool kept = clip.z >= -clip.w && clip.w > 0.0;
#ifdef SECTIONS
    for (int i = 0; i < 8; i++) kept = kept && dot(sections[i], vec4(point, 1.0)) >= 0.0;
#endif
    return kept;
}

void main() {
    vec3 ray = -normalize(toward_eye(view_position));
    vec3 stretched = local_from_view * ray;
    float stretch = length(stretched);
    vec3 direction = stretched / stretch;
    float closest = -dot(local, direction);
    vec3 offset = local + closest * direction;
    float inside = 1.0 - dot(offset, offset);
    float half_chord = sqrt(max(inside, 0.0));

    bool front = stays(view_position + ray * (closest - half_chord) / stretch);
    float travel = front ? closest - half_chord : closest + half_chord;
    vec3 point = view_position + ray * travel / stretch;
    vec3 on_sphere = local + direction * travel;
    vec3 normal = normalize(on_sphere * local_from_view / stretch);
#ifdef CHANNEL
    vec3 albedo = paint.rgb;
    vec3 light = channel_color(surface_of(albedo), 1.0, normal, vec3(0.5, 0.5, 1.0), front);
    bool is_mapped = true;
#else
    vec3 albedo = front ? paint.rgb : backside(paint.rgb);
    bool is_mapped = color_by_field(point, albedo);
    normal = front ? normal : -normal;
    vec3 light = is_mapped ? lit_mildly(albedo, normal) : lit(albedo, normal);
#endif
    vec4 clip = clip_from_view * vec4(point, 1.0);
    float depth = 0.5 + 0.5 * clip.z / clip.w;
#ifdef TIES
    bool tied = ties_with_nearest(depth, clip.w, number);
#endif
#ifdef CIRCLES
    // A sphere has no polygons: three great circles and its rim stand for its edges.
    vec3 change = max(abs(dFdx(on_sphere)), abs(dFdy(on_sphere)));
    float rim_change = max(abs(dFdx(inside)), abs(dFdy(inside))) * 2.0;
    bool rim = inside < rim_change * scale;
    light = with_edges(light, albedo, rim ? vec3(inside) : abs(on_sphere), rim ? vec3(rim_change) : change);
#endif
    if (!(inside >= 0.0) || (!front && (culls || !stays(point)))) discard;

#ifdef WIREFRAME
    if (!is_mapped) light = as_ink(light, albedo);
#endif
    gl_FragDepth = depth;
    emit(light, paint.a, number, is_mapped);
#ifdef TIES
    settle(tied, out_color.rgb, number, front, 0.0);
#endif
}
