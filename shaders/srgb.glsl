// Between sRGB, in which colours are given and shown, and linear light, in which they are lit.
vec3 linear_from_srgb(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}

vec3 srgb_from_linear(vec3 light) {
    // The power 1 / 2.4 as a sum of roots, fitted to within a fifth of an 8-bit step and much cheaper.
    vec3 root = sqrt(max(light, 0.0031308));
    vec3 curve = -0.077325 + 0.298915 * sqrt(root) + 0.834347 * root - 0.056677 * light;
    return min(12.92 * light, curve);
}
