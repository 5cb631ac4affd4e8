// Where a shaded fragment goes: the picture and the ID buffer, or the sums of translucent layers.
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_id;

#if defined(FIND_TIES) || defined(SETTLE_TIES)
#define TIES
#include "ties.glsl"
flat in float layer;
#endif

// The ID buffer holds a negative number where the colour is data, which no highlight may tint.
void emit(vec3 light, float opacity, float object, bool is_data) {
    opacity = clamp(opacity, 0.04, 1.0);  // the clearest glass is hit, so it never quite vanishes
    vec3 shown = srgb_from_linear(light);
#if defined(SILHOUETTE)
    out_color = vec4(0.0, 1.0, 0.0, 0.0);
#elif defined(LAYERS)
    opacity = min(opacity, 254.0 / 255.0);
    out_color = vec4(shown * opacity, opacity);
    out_id = vec4(log(1.0 - opacity));
#else
    out_color = vec4(shown, opacity);
    out_id = vec4(is_data ? -object : object);
#endif
}
