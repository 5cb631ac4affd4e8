// A studio rig that travels with the camera, in view space and linear light.
const vec3 KEY = normalize(vec3(-0.40, 0.72, -0.57));
const vec3 FILL = normalize(vec3(0.8, -0.1, -0.5));
const vec3 GLINT = normalize(KEY + vec3(0.0, 0.0, -1.0));

vec3 lit(vec3 albedo, vec3 normal) {
    float key = max(dot(normal, KEY), 0.0);
    float fill = max(dot(normal, FILL), 0.0);
    float ambient = 0.09 + 0.04 * normal.y + 0.19 * abs(normal.z);
    float glint = max(dot(normal, GLINT), 0.0);
    glint *= glint;
    glint *= glint;
    glint *= glint;
    glint *= glint;
    vec3 light = ambient + key * vec3(0.80, 0.77, 0.72) + fill * vec3(0.13, 0.15, 0.19);
    return max(albedo, 0.012) * light + 0.05 * glint * glint;  // even black shows its form
}

// Light for a colour map. It is white and mild, and a face toward the camera has exactly the legend's colour.
vec3 lit_mildly(vec3 albedo, vec3 normal) {
    return albedo * min(0.42 + 0.58 * abs(normal.z) + 0.14 * normal.y - 0.08 * normal.x, 1.0);
}

// The back of a surface is dimmer and rosier, but keeps its hue.
vec3 backside(vec3 albedo) {
    return albedo * vec3(0.48, 0.27, 0.33);
}
