// Fine lines and every tenth one, fading with distance and where they crowd.
in vec2 ground;
uniform vec2 first_cell;
uniform float cells;  // from the middle to the rim
uniform float width;
uniform float fine_strength;
uniform vec4 ink;
out vec4 out_color;

float lines(vec2 at, vec2 per_pixel) {
    vec2 away = abs(fract(at + 0.5) - 0.5) / per_pixel;
    vec2 cover = clamp(0.5 * width + 0.5 - away, 0.0, 1.0) * clamp(1.2 - 5.0 * width * per_pixel, 0.0, 1.0);
    return max(cover.x, cover.y);
}

void main() {
    vec2 at = first_cell + ground * cells;
    vec2 per_pixel = fwidth(ground) * cells;
    float strength = max(fine_strength * lines(at, per_pixel), lines(at / 10.0, per_pixel / 10.0));
    float fade = max(1.0 - dot(ground, ground), 0.0);
    out_color = vec4(ink.rgb, ink.a * strength * fade * fade);
}
