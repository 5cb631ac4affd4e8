// A field's value as a colour, as viewer/scene/fields/legend.py defines it.
#if defined(FIELD) || defined(AXIS)
uniform sampler2D color_table;  // 1,024 to a line, and the colour of NaN after the last
uniform int color_count;
uniform vec2 field_scale;  // the lower limit and one over the span, or those of their logarithms
uniform bool field_log;
uniform vec4 field_plane;  // for a world coordinate: its value at a place in view space

vec3 mapped(float value, bool is_nan) {
    if (field_log) value = log2(max(value, 1e-37));
    float fraction = clamp((value - field_scale.x) * field_scale.y, 0.0, 1.0);
    int row = is_nan ? color_count : min(int(fraction * float(color_count)), color_count - 1);
    return texelFetch(color_table, ivec2(row & 1023, row >> 10), 0).rgb;
}

vec3 mapped_place(vec3 view_position) {
    return mapped(dot(field_plane, vec4(view_position, 1.0)), false);
}

// By its bits, as drivers may optimise isnan away.
bool is_nan(float value) {
    return (floatBitsToInt(value) & 0x7fffffff) > 0x7f800000;
}

// A mesh that lacks the field holds one value that no field does, and keeps its usual look.
bool is_absent(float value) {
    return value == -3e38;
}
#endif
