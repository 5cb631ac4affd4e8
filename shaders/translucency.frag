// Order-independent transparency: the nearest layer over the weighted average of those behind it
// (Bavoil and Myers 2008). It is exact for two layers, and needs no sorting.
uniform sampler2D nearest;
uniform sampler2D sums;       // of colour x opacity, and of opacity
uniform sampler2D clearness;  // the sum of log(1 - opacity)
out vec4 out_color;           // premultiplied

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec4 sum = texelFetch(sums, at, 0);
    if (sum.a == 0.0) discard;
    vec4 front = texelFetch(nearest, at, 0);
    float counted = min(front.a, 254.0 / 255.0);
    vec4 rest = sum - vec4(front.rgb, 1.0) * counted;
    float cover = clamp(1.0 - exp(texelFetch(clearness, at, 0).r) / (1.0 - counted), 0.0, 1.0);
    vec4 behind = vec4(clamp(rest.rgb / max(rest.a, 1e-3), 0.0, 1.0), 1.0) * cover;
    out_color = mix(behind, vec4(front.rgb, 1.0), front.a);
}
