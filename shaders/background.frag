in vec2 uv;
out vec4 out_color;

const vec3 LOW = vec3(0.094, 0.106, 0.133);
const vec3 HIGH = vec3(0.192, 0.216, 0.267);

void main() {
    out_color = vec4(mix(LOW, HIGH, uv.y), 1.0);
}
