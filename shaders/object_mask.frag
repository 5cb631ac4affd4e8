// Marks the pixels that show a chosen object in red, and those of other objects in blue.
uniform sampler2D id_buffer;
uniform sampler2D chosen;  // one texel for each number
out vec4 out_color;

void main() {
    int number = int(abs(texelFetch(id_buffer, ivec2(gl_FragCoord.xy), 0).r));
    float is_chosen = texelFetch(chosen, ivec2(number & 4095, number >> 12), 0).r;
    out_color = vec4(is_chosen, 0.0, number > 0 ? 1.0 - is_chosen : 0.0, 0.0);
}
