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

// Places the sprite that holds a disc, and returns the disc as cone.glsl reads it.
vec4 place_disc(vec3 view_position, float radius) {
    gl_Position = clip_from_view * vec4(view_position, 1.0);
    gl_PointSize = 2.0 * radius + 1.0;
    vec2 centre = gl_Position.xy / gl_Position.w;
    // OpenGL drops a sprite whose centre lies outside the picture, though its disc may reach in.
    if (all(lessThan(abs(centre), 1.0 + radius * pixel))) gl_Position.xy = clamp(centre, -0.9999, 0.9999) * gl_Position.w;
    return vec4((centre + 1.0) / pixel, radius, view_position.z);
}
