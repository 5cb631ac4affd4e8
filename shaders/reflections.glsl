// The studio of lighting.glsl as an environment: round soft boxes under a dome. It is lit with the split sum
// (Karis 2013), where a wider and dimmer box stands for each level of a prefiltered map.
const vec3 BEHIND_CAMERA = vec3(0.0, 0.0, -1.0);
const vec3 RIM = normalize(vec3(0.55, 0.55, 0.63));

// Radiance, for an irradiance of pi. Widths are chords of the unit sphere.
float soft_box(vec3 direction, vec3 centre, float radius, float blur) {
    float inner = max(radius - blur, 0.0), outer = radius + blur;
    float cover = 1.0 - smoothstep(inner, outer, sqrt(max(2.0 - 2.0 * dot(direction, centre), 0.0)));
    return cover / (0.3 * (inner * inner + outer * outer) + 0.4 * inner * outer);
}

vec3 environment(vec3 direction, float alpha) {
    float blur = min(0.1 + 2.5 * alpha, 1.5);
    float sky = smoothstep(-blur, blur, direction.y + 0.2);
    return mix(vec3(0.07, 0.065, 0.06), vec3(0.17, 0.18, 0.20) + 0.1 * direction.y, sky)
        + KEY_COLOR * soft_box(direction, KEY, 0.3, blur + 0.15)
        + FILL_COLOR * soft_box(direction, FILL, 0.34, blur)
        + 0.16 * soft_box(direction, BEHIND_CAMERA, 0.6, blur + 0.3)
        + 0.25 * soft_box(direction, RIM, 0.45, blur);
}

// The BRDF's integral over the hemisphere, as fitted by Karis (2014).
vec3 environment_brdf(vec3 specular, float roughness, float facing) {
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float fresnel = min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y;
    vec2 scale_and_bias = vec2(-1.04, 1.04) * fresnel + fit.zw;
    vec3 once = specular * scale_and_bias.x + scale_and_bias.y;
    // Light that leaves after several bounces, without which rough metal is too dark (Turquin 2019).
    return max(once, 0.0) * (1.0 + specular * (1.0 / (scale_and_bias.x + scale_and_bias.y) - 1.0));
}

float peak(vec3 light) {
    return max(light.r, max(light.g, light.b));
}

// A highlight nears white without clipping, and keeps its hue.
vec3 rolled_off(vec3 light) {
    const float KNEE = 0.45;
    float over = max(peak(light) - KNEE, 0.0);
    return light * (KNEE + over / (1.0 + over / (1.0 - KNEE))) / (KNEE + over);
}

vec3 lit_physically(Surface surface, vec3 normal, vec3 to_eye) {
    float alpha = surface.roughness * surface.roughness;
    vec3 direction = normalize(mix(reflect(-to_eye, normal), normal, alpha));  // a rough lobe leans inward
    vec3 reflected = environment(direction, alpha)
        * environment_brdf(surface.specular, surface.roughness, clamp(dot(normal, to_eye), 0.0, 1.0));
    vec3 light = (surface.diffuse * irradiance(normal) + rolled_off(reflected)) * surface.occlusion;
    // Light on a glowing part gives way, or the sum would clip to white and hide what it shows.
    return surface.emissive + light * max(1.0 - peak(surface.emissive), 0.0);
}
