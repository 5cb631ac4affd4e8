// One channel of a material alone, or a view of the mesh itself. The result is in linear light,
// so a channel that holds plain numbers is decoded here, and reaches the screen as its image has it.
#ifdef CHANNEL
const vec3 FRONT = vec3(0.10, 0.27, 0.80), BACK = vec3(0.85, 0.09, 0.07);

// `normal` points out of the front.
vec3 channel_color(Surface surface, float alpha, vec3 normal, vec3 normal_texel, bool front) {
#if defined(SHOW_BASE_COLOR)
    return surface.base_color;
#elif defined(SHOW_SPECULAR)
    return surface.specular;
#elif defined(SHOW_EMISSIVE)
    return surface.emissive;
#elif defined(SHOW_ALPHA)
    return linear_from_srgb(vec3(alpha));
#elif defined(SHOW_METALLIC)
    return linear_from_srgb(vec3(surface.metallic));
#elif defined(SHOW_ROUGHNESS)
    return linear_from_srgb(vec3(surface.roughness));
#elif defined(SHOW_GLOSSINESS)
    return linear_from_srgb(vec3(1.0 - surface.roughness));
#elif defined(SHOW_OCCLUSION)
    return linear_from_srgb(vec3(surface.occlusion));
#elif defined(SHOW_NORMAL_MAP)
    return linear_from_srgb(normal_texel);
#elif defined(SHOW_NORMALS)
    return linear_from_srgb(0.5 + 0.5 * normalize(normal * mat3(view_from_world)));
#else
    vec3 albedo = vec3(0.3);
#if defined(SHOW_SIDES) && (defined(TRIANGLE) || defined(SPHERE))
    albedo = front ? FRONT : BACK;
#elif defined(SHOW_UV_CHECKER) && defined(CHECKER_MAP)
    vec3 square = CHECKER_MAP.rgb;
    albedo = is_given(CHECKER_UV) ? square : albedo;
#endif
    return lit_mildly(albedo, front ? normal : -normal);
#endif
}
#endif
