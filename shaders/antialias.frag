// Anti-aliasing in the manner of FXAA (Lottes 2009): finds steps in brightness, and blurs each along its own direction.
in vec2 uv;
uniform sampler2D source;
out vec4 out_color;

float brightness(int x, int y) {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(source, 0) - 1);
    return dot(texelFetch(source, at, 0).rgb, vec3(0.3, 0.55, 0.15));
}

void main() {
    vec4 around = vec4(brightness(-1, 0), brightness(1, 0), brightness(0, -1), brightness(0, 1));
    vec2 across = around.yw - around.xz;
    if (max(abs(across.x), abs(across.y)) < 0.05) discard;

    vec4 corners = vec4(brightness(-1, -1), brightness(1, -1), brightness(-1, 1), brightness(1, 1));
    across = 2.0 * across + vec2(dot(corners, vec4(-1, 1, -1, 1)), dot(corners, vec4(-1, -1, 1, 1)));
    vec2 along = vec2(-across.y, across.x) / max(max(abs(across.x), abs(across.y)), 1e-3);
    along /= vec2(textureSize(source, 0));
    vec3 near = textureLod(source, uv + 0.45 * along, 0.0).rgb + textureLod(source, uv - 0.45 * along, 0.0).rgb;
    vec3 far = textureLod(source, uv + 1.5 * along, 0.0).rgb + textureLod(source, uv - 1.5 * along, 0.0).rgb;
    out_color = vec4(0.33 * near + 0.17 * far, 1.0);
}
