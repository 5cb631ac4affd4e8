// The colour of the field at a fragment.
#include "color_map.glsl"

#ifdef FIELD
in vec4 field_value;
in float field_missing;
#ifdef NEAREST_CORNER
in vec3 corner_weights;
#endif
#endif

// Sets `albedo`, unless this surface keeps its usual look.
bool color_by_field(vec3 view_position, inout vec3 albedo) {
#if defined(AXIS)
    albedo = linear_from_srgb(mapped_place(view_position));
    return true;
#elif defined(FIELD)
    if (field_missing < -0.5) return false;
#if defined(NEAREST_CORNER)
    vec3 w = corner_weights;
    float value = w.x >= max(w.y, w.z) ? field_value.x / w.x : w.y >= w.z ? field_value.y / w.y : field_value.z / w.z;
    albedo = linear_from_srgb(mapped(value, value > 5e36));
#elif defined(VECTORS)
    albedo = linear_from_srgb(mapped(length(field_value), field_missing > 0.0));
#else
    albedo = linear_from_srgb(mapped(field_value.x, field_missing > 0.0));
#endif
    return true;
#else
    return false;
#endif
}
