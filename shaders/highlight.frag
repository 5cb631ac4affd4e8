// Tints and outlines the mask's red, and more faintly its green where that lies behind its blue.
in vec2 uv;
uniform sampler2D mask, id_buffer;
uniform vec2 reach;
uniform vec3 color;
uniform float tint;
out vec4 out_color;

#ifdef CLOUD
uniform float coarse_level;  // of the mask's mipmaps, with texels about as wide as the gaps to close

// A cloud's points and the gaps between them get no outline, which would drown their colours.
bool lies_within_cloud() {
    vec2 away = 2.0 * exp2(coarse_level) / vec2(textureSize(mask, 0));
    float least = 1.0;
    for (int i = 0; i < 8; i++) {
        vec2 direction = vec2(cos(radians(45.0) * float(i)), sin(radians(45.0) * float(i)));
        least = min(least, textureLod(mask, uv + away * direction, coarse_level).r);
    }
    return least > 0.0 || texelFetch(mask, ivec2(gl_FragCoord.xy), 0).r > 0.5;
}
#endif

void main() {
    // Each sample falls between four texels, so that the outline is smoother than the mask.
    vec3 cover = 0.25 * (texture(mask, uv + reach * vec2(1.0, 0.4)) + texture(mask, uv - reach * vec2(1.0, 0.4))
        + texture(mask, uv + reach * vec2(-0.4, 1.0)) + texture(mask, uv - reach * vec2(-0.4, 1.0))).rgb;
    vec2 outline = smoothstep(0.1, 0.85, 4.0 * cover.rg * (1.0 - cover.rg));
    // Textures and colour maps keep their colours, and get the outline alone.
    float strength = texelFetch(id_buffer, ivec2(gl_FragCoord.xy), 0).r < 0.0 ? 0.0 : tint;
#ifdef CLOUD
    strength = 0.0;
    if (lies_within_cloud()) outline.r = 0.0;
#endif
    float buried = cover.b * cover.b * max(0.5 * outline.g, 0.3 * strength * cover.g);
    out_color = vec4(color, max(max(outline.r, strength * cover.r), buried));
}
