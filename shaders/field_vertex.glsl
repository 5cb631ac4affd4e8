// Hands a field's value to the rasteriser, so that the value is interpolated and not its colour.
#include "color_map.glsl"

#ifdef FIELD
#ifdef VECTORS
in vec4 field;
#else
in float field;
#endif
out vec4 field_value;
out float field_missing;  // positive if any corner is NaN, and negative without the field

#ifdef NEAREST_CORNER
uniform int corners;
out vec3 corner_weights;
#endif

void pass_field() {
#ifdef VECTORS
    vec4 value = field;
    bool nan = is_nan(value.x) || is_nan(value.y) || is_nan(value.z) || is_nan(value.w);
#else
    vec4 value = vec4(field, 0.0, 0.0, 0.0);
    bool nan = is_nan(field);
#endif
    field_missing = nan ? 1.0 : is_absent(value.x) ? -1.0 : 0.0;
    field_value = nan ? vec4(0.0) : clamp(value, -1e36, 1e36);
#ifdef NEAREST_CORNER
    // No vertex is shared here. Each corner has a component to itself, from which its value is recovered.
    corner_weights = vec3(equal(ivec3(gl_VertexID % corners), ivec3(0, 1, 2)));
    float own = nan ? 1e37 : length(field_value.yzw) > 0.0 ? length(field_value) : field_value.x;
#ifdef VECTORS
    own = abs(own);
#endif
    field_value.xyz = corner_weights * own;
#endif
}
#else
void pass_field() {}
#endif
