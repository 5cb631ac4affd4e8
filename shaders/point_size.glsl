// The radius of a point in pixels, as viewer/scene/visibility/splats.py defines it.
uniform vec2 least_radii;  // of a plain dot, and of a splat
uniform float most_radius;
uniform float point_factor;

// `radius` is in the shape's unit ball, and 0 for a plain dot.
float radius_in_pixels(mat4 row, float radius, vec3 view_position) {
    mat3 axes = view_axes(row);
    float stretch = sqrt(max(dot(axes[0], axes[0]), max(dot(axes[1], axes[1]), dot(axes[2], axes[2]))));
    float projected = radius * stretch * point_factor * focal / (clip_from_view * vec4(view_position, 1.0)).w;
    return max(min(projected, most_radius), radius > 0.0 ? least_radii.y : least_radii.x);
}
