// Tints and outlines the mask's red, and more faintly its green where that lies behind its blue.
in vec2 uv;
uniform sampler2D mask, id_buffer;
uniform vec2 reach;
uniform vec3 color;
uniform float tint;
out vec4 out_color;

void main() {
    // Each sample falls between four texels, so that the outline is smoother than the mask.
    vec3 cover = 0.25 * (texture(mask, uv + reach * vec2(1.0, 0.4)) + texture(mask, uv - reach * vec2(1.0, 0.4))
        + texture(mask, uv + reach * vec2(-0.4, 1.0)) + texture(mask, uv - reach * vec2(-0.4, 1.0))).rgb;
    vec2 outline = smoothstep(0.1, 0.85, 4.0 * cover.rg * (1.0 - cover.rg));
    // Textures and colour maps keep their colours, and get the outline alone.
    float strength = texelFetch(id_buffer, ivec2(gl_FragCoord.xy), 0).r < 0.0 ? 0.0 : tint;
    float buried = cover.b * cover.b * max(0.5 * outline.g, 0.3 * strength * cover.g);
    out_color = vec4(color, max(max(outline.r, strength * cover.r), buried));
}
