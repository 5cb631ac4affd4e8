// The camera. View space has x right, y up and z forward, and its origin on the view's axis.
layout(std140) uniform View {
    mat4 view_from_world;
    mat4 clip_from_view;
    vec4 sections[8];  // a point stays where dot(section, vec4(view_position, 1)) is not negative
    vec4 eye;          // w is 0 for an orthographic view, whose eye is a direction
    vec2 pixel;        // its size in clip space
    float scale;       // pixels in one window unit
    float focal;       // pixels that a unit of length covers where w is 1
    float palest_ink;  // the most luminance with which a line or a point shows against the background
};

vec3 toward_eye(vec3 view_position) {
    return eye.xyz - eye.w * view_position;
}

vec3 as_ink(vec3 light, vec3 albedo) {
    return light * min(palest_ink / max(dot(albedo, vec3(0.2126, 0.7152, 0.0722)), 1e-6), 1.0);
}
