// A material's maps. viewer/drawing/materials/keys.py defines NAME_MAP as a call of `sampled`,
// and NAME_UV, for each map that it has. The base colour is the first image.
#ifdef UV_COUNT
in vec2 image_uv[UV_COUNT];
uniform sampler2D image0, image1, image2, image3, image4, image5;
uniform vec2 mirrors0, mirrors1, mirrors2, mirrors3, mirrors4, mirrors5;
uniform vec2 repeats0;

bool is_given(vec2 uv) {
    return uv.x < 1e20;  // a huge value stands for a missing one
}

vec2 mirrored(vec2 uv, vec2 mirrors) {
    return mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), mirrors);
}

vec4 sampled(sampler2D image, vec2 mirrors, vec2 uv) {
    vec4 found = texture(image, mirrored(uv, mirrors), -0.6);  // a sharper level, as pictures are anti-aliased
    return is_given(uv) ? found : vec4(1.0);
}
#endif

vec4 base_color_texel() {
#ifdef BASE_COLOR_MAP
    vec4 found = BASE_COLOR_MAP;
#ifdef CUT_OUT
    // The nearest texel decides, as it does for a pick.
    vec2 uv = mirrored(BASE_COLOR_UV, mirrors0);
    ivec2 size = textureSize(image0, 0);
    ivec2 at = clamp(ivec2(mix(uv, fract(uv), repeats0) * vec2(size)), ivec2(0), size - 1);
    found.a = is_given(BASE_COLOR_UV) ? texelFetch(image0, at, 0).a : 1.0;
#endif
    return found;
#else
    return vec4(1.0);
#endif
}
