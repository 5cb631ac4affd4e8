// Tangent-space normal mapping.
const vec3 UNBENT = vec3(0.5, 0.5, 1.0);

#ifdef NORMAL_MAP
uniform float normal_scale;
#ifdef TANGENTS
in vec3 view_tangent, view_bitangent;
#endif

vec3 normal_texel() {
    vec3 texel = NORMAL_MAP.rgb;
    return is_given(NORMAL_UV) ? texel : UNBENT;
}

vec3 unit_or_zero(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

// `normal` points out of the front. Without the file's tangents, the frame is found from the
// derivatives of position and UV (Schueler 2006) and made orthonormal, as MikkTSpace makes it.
vec3 bent(vec3 normal, vec3 position) {
    vec2 uv_x = dFdx(NORMAL_UV), uv_y = dFdy(NORMAL_UV);
    float size = max(max(abs(uv_x.x), abs(uv_x.y)), max(max(abs(uv_y.x), abs(uv_y.y)), 1e-20));
    uv_x /= size;
    uv_y /= size;
    float orientation = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
    vec3 right = orientation * (uv_y.y * dFdx(position) - uv_x.y * dFdy(position));
    vec3 up = orientation * (uv_y.x * dFdx(position) - uv_x.x * dFdy(position));  // v runs down the image
#ifdef TANGENTS
    if (dot(view_bitangent, view_bitangent) > 1e-6) {
        right = view_tangent;
        up = view_bitangent;
    }
#endif
    vec3 tangent = unit_or_zero(right - normal * dot(right, normal));
    vec3 bitangent = cross(normal, tangent);
    bitangent *= sign(dot(bitangent, up));
    vec3 local = (2.0 * normal_texel() - 1.0) * vec3(normal_scale, normal_scale, 1.0);
    return unit_or_zero(mat3(tangent, bitangent, normal) * local);
}
#else
vec3 normal_texel() {
    return UNBENT;
}

vec3 bent(vec3 normal, vec3 position) {
    return normal;
}
#endif
