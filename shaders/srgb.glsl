// Between sRGB, in which colours are given and shown, and linear light, in which they are lit.
// Both curves are fitted to within a fifth of an 8-bit step, as powers are slow without a graphics card.
vec3 linear_from_srgb(vec3 color) {
    vec3 curve = 0.001144 + color * (0.026455 + color * (0.569838 + color * (0.511601 - 0.109654 * color)));
    return mix(color / 12.92, curve, step(0.04045, color));
}

vec3 srgb_from_linear(vec3 light) {
    light = clamp(light, 0.0, 1.0);
    vec3 root = sqrt(max(light, 0.0031308));
    return min(12.92 * light, -0.077325 + 0.298915 * sqrt(root) + 0.834347 * root - 0.056677 * light);
}
