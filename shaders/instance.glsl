// An object's row of the table: three rows of its matrix, then its colour, opacity and number, and
// whether that colour is solid, which hides textures and vertex colours.
#ifdef MERGED
in int object;
uniform sampler2D instance_table;

mat4 instance_row() {
    ivec2 at = ivec2((object & 1023) * 4, object >> 10);
    return mat4(texelFetch(instance_table, at, 0), texelFetch(instance_table, at + ivec2(1, 0), 0),
                texelFetch(instance_table, at + ivec2(2, 0), 0), texelFetch(instance_table, at + ivec2(3, 0), 0));
}
#else
in vec4 row_x, row_y, row_z, row_paint;

mat4 instance_row() {
    return mat4(row_x, row_y, row_z, row_paint);
}
#endif

vec3 to_view_space(mat4 row, vec3 local) {
    return (view_from_world * vec4(vec4(local, 1.0) * mat3x4(row), 1.0)).xyz;
}

mat3 view_axes(mat4 row) {
    return mat3(view_from_world) * transpose(mat3(row));
}

// Three bytes of sRGB travel as one whole number, which a float holds exactly.
vec3 unpacked(float color) {
    int bytes = int(color);
    return vec3(bytes & 255, (bytes >> 8) & 255, bytes >> 16) / 255.0;
}

#ifdef SECTIONS
out float gl_ClipDistance[8];
#endif

void cut(mat4 row, vec3 point) {
#ifdef SECTIONS
    // A face that lies in a section stays, so allow for the rounding of its corners.
    float size = length(row[0]) + length(row[1]) + length(row[2]);
    float error_bound = 5e-7 * (size * length(view_from_world[0].xyz) + length(point));
    for (int i = 0; i < 8; i++) gl_ClipDistance[i] = dot(sections[i], vec4(point, 1.0)) + error_bound;
#endif
}

// Brings a point or a line some pixels nearer, so that the surface it lies on does not swallow it.
vec4 lifted(vec3 point, float pixels) {
    vec4 clip = clip_from_view * vec4(point, 1.0);
    vec4 nearer = clip_from_view * vec4(point + normalize(toward_eye(point)) * pixels * clip.w / focal, 1.0);
    if (clip.z > -clip.w) clip.z = max(nearer.z / nearer.w - 1e-6, -1.0) * clip.w;
    return clip;
}
