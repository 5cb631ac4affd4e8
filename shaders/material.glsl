// glTF 2.0's material at one fragment, from its factors and its maps. Colours are linear.
struct Surface {
    vec3 base_color;
    float metallic, roughness, occlusion;
    vec3 diffuse, specular;  // the albedo, and the reflectance head-on
    vec3 emissive;
};

#ifdef FINISH_BYTES
flat in vec2 finish;
#else
uniform vec2 finish;  // metalness, then roughness or glossiness
#endif
uniform vec3 specular_factor, emissive_factor;
uniform float occlusion_strength;

const vec3 DIELECTRIC = vec3(0.04);

Surface surface_of(vec3 base_color) {
    Surface surface = Surface(base_color, 0.0, 1.0, 1.0, base_color, DIELECTRIC, vec3(0.0));
#if defined(SPECULAR_GLOSSINESS)
    float glossiness = finish.y;
    surface.specular = specular_factor;
#ifdef SPECULAR_MAP
    surface.specular *= SPECULAR_MAP.rgb;
#endif
#ifdef GLOSSINESS_MAP
    glossiness *= GLOSSINESS_MAP;
#endif
    surface.roughness = 1.0 - glossiness;
    surface.diffuse *= 1.0 - max(surface.specular.r, max(surface.specular.g, surface.specular.b));
#elif defined(PHYSICAL)
    surface.metallic = finish.x;
    surface.roughness = finish.y;
#ifdef METALLIC_MAP
    surface.metallic *= METALLIC_MAP;
#endif
#ifdef ROUGHNESS_MAP
    surface.roughness *= ROUGHNESS_MAP;
#endif
    surface.specular = mix(DIELECTRIC, base_color, surface.metallic);
    surface.diffuse *= (1.0 - DIELECTRIC) * (1.0 - surface.metallic);
#endif
#ifdef OCCLUSION_MAP
    surface.occlusion = mix(1.0, OCCLUSION_MAP, occlusion_strength);
#endif
#ifdef PHYSICAL
    surface.emissive = emissive_factor;
#endif
#ifdef EMISSIVE_MAP
    surface.emissive *= is_given(EMISSIVE_UV) ? EMISSIVE_MAP.rgb : vec3(0.0);
#endif
    return surface;
}
