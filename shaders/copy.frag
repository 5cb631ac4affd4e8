// Stretches one picture over another, or blends it in.
in vec2 uv;
uniform sampler2D source;
uniform float weight;
out vec4 out_color;

void main() {
    out_color = vec4(texture(source, uv).rgb, weight);
}
