// A studio rig that travels with the camera, in view space and linear light.
const vec3 KEY = normalize(vec3(-0.40, 0.72, -0.57));
const vec3 FILL = normalize(vec3(0.8, -0.1, -0.5));
const vec3 KEY_COLOR = vec3(0.80, 0.77, 0.72), FILL_COLOR = vec3(0.13, 0.15, 0.19);
const vec3 GLINT = normalize(KEY + vec3(0.0, 0.0, -1.0));

// Over pi, so that it is the radiance of a white surface.
vec3 irradiance(vec3 normal) {
    float ambient = 0.09 + 0.04 * normal.y + 0.19 * abs(normal.z);
    return ambient + max(dot(normal, KEY), 0.0) * KEY_COLOR + max(dot(normal, FILL), 0.0) * FILL_COLOR;
}

// A matte surface.
vec3 lit(vec3 albedo, vec3 normal) {
    float glint = max(dot(normal, GLINT), 0.0);
    glint *= glint;
    glint *= glint;
    glint *= glint;
    glint *= glint;
    return max(albedo, 0.012) * irradiance(normal) + 0.05 * glint * glint;  // even black shows its form
}

// Light for a colour map. It is white and mild, and a face toward the camera has exactly the legend's colour.
vec3 lit_mildly(vec3 albedo, vec3 normal) {
    return albedo * min(0.42 + 0.58 * abs(normal.z) + 0.14 * normal.y - 0.08 * normal.x, 1.0);
}

// The back of a surface is dimmer and rosier, but keeps its hue.
vec3 backside(vec3 albedo) {
    return albedo * vec3(0.48, 0.27, 0.33);
}
