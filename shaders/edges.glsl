// Single-pass wireframe (Baerentzen et al. 2006): draws edges on a surface,
// from three values that each fall to zero along one line.
vec3 with_edges(vec3 light, vec3 albedo, vec3 values, vec3 change_in_a_pixel) {
    vec3 away = values / max(change_in_a_pixel, 1e-12);
    float nearest = min(away.x, min(away.y, away.z)) / scale;
#ifdef WIREFRAME
    if (nearest > 0.75) discard;
    return mix(light, albedo, 0.4) + 0.02;
#else
    // Edges fade where they crowd, or a dense mesh would turn black.
    float crowding = max(change_in_a_pixel.x, max(change_in_a_pixel.y, change_in_a_pixel.z)) * scale;
    float strength = clamp(1.15 - nearest, 0.0, 1.0) * mix(0.95, 0.4, smoothstep(0.1, 0.6, crowding));
    return mix(light, vec3(dot(albedo, vec3(1.0)) < 0.06 ? 0.2 : 0.008), strength);
#endif
}
