in vec2 uv;
uniform vec3 bottom, top;
out vec4 out_color;

void main() {
    out_color = vec4(mix(bottom, top, uv.y), 1.0);
}
