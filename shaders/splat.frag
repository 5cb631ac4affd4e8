flat in vec4 paint;  // sRGB, then the object's number

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_id;

void main() {
    out_color = vec4(paint.rgb, 1.0);
    out_id = vec4(paint.a);
}
