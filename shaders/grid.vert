// The square of ground that the grid lies on.
uniform mat4 clip_from_ground;
out vec2 ground;

void main() {
    ground = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = clip_from_ground * vec4(ground, 0.0, 1.0);
}
